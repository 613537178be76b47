package setup

import (
	"slices"
	"strings"
	"unicode/utf8"

	"layers/internal/diag"
	"layers/internal/runner"
	"layers/internal/workspace"
)

// The modes, the ways to choose models, and the tiers.
const (
	hand, assistant, pipeline = "hand", "assistant", "pipeline"
	cascade, perRole          = "cascade", "per-role"
	high, light               = "high", "light"
)

// tunesModels reports whether there is an option that only a pipeline has a use for.
func (o Options) tunesModels() bool {
	return o.Models+o.Model+o.LightModel+o.BaseURL+o.KeyEnv != "" || len(o.Roles) > 0
}

// checkOptions refuses, before any question, the options that are wrong or that would have no effect.
func (s *setup) checkOptions() error {
	all := strings.Join(append([]string{s.Home, s.Test, s.Report, s.Lint, s.Mode, s.Worker, s.Models, s.Model, s.LightModel, s.BaseURL, s.KeyEnv}, s.Roles...), " ")
	if workspace.FindKeys(s.Environ).Redact(all) != all {
		return refuse("a flag holds a key, and no key belongs in %s; --key-env takes the name of its variable", workspace.ConfigFile)
	}
	for _, flag := range []struct {
		name, value string
		legal       []string
	}{
		{"mode", s.Mode, []string{hand, assistant, pipeline}},
		{"worker", s.Worker, []string{workspace.ClaudeKind, workspace.CodexKind, workspace.OpenAIKind}},
		{"models", s.Models, []string{cascade, high, perRole}},
		{"report", s.Report, runner.Reports()},
	} {
		if flag.value != "" && !slices.Contains(flag.legal, flag.value) {
			return refuse("--%s cannot be %q%s", flag.name, flag.value, diag.Hint(flag.value, flag.legal))
		}
	}
	switch {
	case !utf8.ValidString(all):
		return refuse("a flag is not UTF-8 text")
	case s.Report != "" && s.Test == "":
		return refuse("--report says what the command of --test reports; give both")
	case s.Mode != "" && s.Mode != pipeline && (s.Worker != "" || s.tunesModels()):
		return refuse("--mode %s has no worker and no models; leave out their flags, or use --mode pipeline", s.Mode)
	case s.Ask == nil && s.Mode+s.Worker == "" && s.tunesModels():
		return refuse("the flags for models need --worker or --mode pipeline")
	case s.BaseURL != "" && s.Worker != "" && s.Worker != workspace.OpenAIKind:
		return refuse("--base-url is for --worker openai, not for %s", s.Worker)
	case len(s.Roles) > 0 && s.Models != "" && s.Models != perRole:
		return refuse("--role is for --models per-role, not for %s", s.Models)
	case s.LightModel != "" && s.Models == high:
		return refuse("--models high has no use for --light-model")
	}
	return nil
}
