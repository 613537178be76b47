package workspace

import (
	"slices"

	"layers/internal/runner"
	"layers/internal/store"
	"layers/internal/types"
)

// TestCheck is the check that runs the project's tests.
const TestCheck = "test"

// DefaultPatterns returns what counts as a test file or a guarded one in a project where layers.yaml does not say.
// A script that the tests are started through decides how they run, so it is guarded.
func (c *Config) DefaultPatterns(root string) *store.Patterns {
	known := runner.KnownFiles()
	patterns := &store.Patterns{Tests: known.Tests, Manifests: known.Manifests, Guarded: slices.Concat(known.Settings, known.Manifests)}
	for _, part := range c.Checks[TestCheck].Parts {
		if root != "" {
			patterns.Guarded = append(patterns.Guarded, runner.Inspect(runner.Folder{Root: root, Dir: part.Dir}, part.Run).Scripts...)
		}
	}
	return patterns
}

// WithPatterns returns the configuration with other defaults. What layers.yaml lists stays as it is.
func (c *Config) WithPatterns(patterns *store.Patterns) *Config {
	changed := *c
	changed.Vars = map[string]any{"tests": types.ListOf(patterns.Tests), "manifests": types.ListOf(patterns.Manifests), "golden_files": types.ListOf(runner.KnownFiles().Golden)}
	for name, value := range c.givenVars {
		changed.Vars[name] = value
	}
	if !c.givesGuarded {
		changed.Guarded = patterns.Guarded
	}
	return &changed
}

// TestFiles returns vars.tests.
func (c *Config) TestFiles() Globs { return types.Texts(c.Vars["tests"]) }
