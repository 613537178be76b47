package workspace

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"layers/internal/diag"
	"layers/internal/types"
	"layers/internal/yml"
)

// ConfigFile marks the root of a workspace.
const ConfigFile = "layers.yaml"

// A Config is layers.yaml.
type Config struct {
	Text     string
	Home     string
	Checks   map[string]Check
	Workers  map[string]Worker
	Roles    map[string]string // a role's name to a worker's
	Vars     map[string]any
	VarsType *types.Type
	Guarded  []string
	Sandbox  Sandbox
	Budget   Budget
	Answers  []string

	givenVars    map[string]any // those that layers.yaml has
	givesGuarded bool
}

// The channels through which a question can be answered.
const (
	ChannelTerminal = "terminal"
	ChannelWeb      = "web"
	ChannelMCP      = "mcp"
	ChannelScript   = "script"
)

// ReadConfig parses layers.yaml. An empty text is valid.
func ReadConfig(text string) (*Config, error) {
	var problems diag.List
	s := &yml.Source{}
	if text != "" {
		s = yml.ParseFile(ConfigFile, text, &problems)
	}
	top := s.Fields(s.Root, "home", "checks", "workers", "roles", "budget", "vars", "guarded", "sandbox", "answers")
	c := &Config{
		Text: text, Home: path.Clean(cmp.Or(s.Text(top["home"]), "layers")),
		Checks: map[string]Check{}, Workers: map[string]Worker{}, Roles: map[string]string{},
		Sandbox: readSandbox(s, top["sandbox"]), Budget: readBudget(s, top["budget"]),
		Answers: []string{ChannelTerminal, ChannelWeb, ChannelMCP, ChannelScript},
	}
	if path.IsAbs(c.Home) || c.Home == ".." || strings.HasPrefix(c.Home, "../") {
		s.Report(top["home"], diag.ProtectedPath, "the home must be a folder under the root, not %q", c.Home)
	}
	for _, p := range s.Pairs(top["checks"]) {
		c.Checks[p.Name] = readCheck(s, p)
	}
	var workers []string
	for _, p := range s.Pairs(top["workers"]) {
		c.Workers[p.Name], workers = readWorker(s, p), append(workers, p.Name)
		if err := c.Budget.Admits(c.Workers[p.Name]); err != nil {
			s.Report(p.Key, diag.Type, "%v", err)
		}
	}
	for _, p := range s.Pairs(top["roles"]) {
		name := s.Text(p.Value)
		if c.Roles[p.Name] = name; !slices.Contains(workers, name) && name != "high" && name != "light" {
			s.Report(p.Value, diag.UnknownName, "workers has no entry %q%s", name, diag.Hint(name, workers))
		}
	}
	c.readVars(s, top["vars"])
	if top["guarded"] != nil {
		c.Guarded, c.givesGuarded = s.Texts(top["guarded"]), true
	}
	if channels := c.Answers; top["answers"] != nil {
		c.Answers = nil
		for _, n := range yml.Items(top["answers"]) {
			c.Answers = append(c.Answers, s.Choice(n, channels...))
		}
	}
	return c.WithPatterns(c.DefaultPatterns("")), problems.Err()
}
