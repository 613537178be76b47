package workspace

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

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
	Sandbox  string
	Answers  []string
}

// A Check is a command that flows and cards may run by name.
type Check struct {
	Run     string
	Report  string
	Timeout time.Duration
	Effect  bool
}

// A Worker says who does the cards of a tier or a role.
type Worker struct {
	Kind string
	File string // of a script
}

// The kinds of worker that this version has.
const (
	HostKind   = "host"
	ScriptKind = "script"
)

// Label says what sort of worker this is. A script is always shown as one, so that nobody takes it for a model.
func (w Worker) Label() string {
	if w.Kind == ScriptKind {
		return "scripted"
	}
	return w.Kind
}

// The channels through which a question can be answered.
const (
	ChannelTerminal = "terminal"
	ChannelScript   = "script"
)

var (
	defaultTests = []string{
		"**/*_test.go", "**/testdata/**", "**/test_*.py", "**/*_test.py", "**/*.{test,spec}.{js,jsx,ts,tsx,mjs,cjs,mts,cts}",
		"**/__tests__/**", "**/__snapshots__/**", "**/test/**", "**/tests/**", "**/*_{test,spec}.rb",
	}
	defaultManifests = []string{"**/{go.mod,package.json,pyproject.toml,setup.py,setup.cfg,requirements*.txt,Cargo.toml,Gemfile,pom.xml,build.gradle*}"}
	defaultGuarded   = append([]string{
		"**/{Makefile,GNUmakefile,makefile,*.mk,justfile,Taskfile.y*ml}", ".github/workflows/**", ".gitlab-ci.yml",
		"**/{go.sum,go.work,go.work.sum,package-lock.json,yarn.lock,pnpm-lock.yaml,.npmrc,tsconfig*.json,Cargo.lock,build.rs}",
		"**/{jest,vitest,vite,babel,playwright}.config.*", "**/{.mocharc*,pytest.ini,tox.ini,noxfile.py,conftest.py}",
	}, defaultManifests...)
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
		Guarded: defaultGuarded, Sandbox: s.Choice(top["sandbox"], "auto", "native", "docker", "none"),
		Answers: []string{ChannelTerminal, "web", "mcp", ChannelScript},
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
	}
	for _, p := range s.Pairs(top["roles"]) {
		name := s.Text(p.Value)
		if c.Roles[p.Name] = name; !slices.Contains(workers, name) && name != "high" && name != "light" {
			s.Report(p.Value, diag.UnknownName, "workers has no entry %q%s", name, diag.Hint(name, workers))
		}
	}
	s.Fields(top["budget"], "tokens", "usd", "minutes")
	c.readVars(s, top["vars"])
	if top["guarded"] != nil {
		c.Guarded = s.Texts(top["guarded"])
	}
	if channels := c.Answers; top["answers"] != nil {
		c.Answers = nil
		for _, n := range yml.Items(top["answers"]) {
			c.Answers = append(c.Answers, s.Choice(n, channels...))
		}
	}
	return c, problems.Err()
}

func readCheck(s *yml.Source, p yml.Pair) Check {
	fields := map[string]*yml.Node{"run": p.Value}
	if yml.IsMap(p.Value) {
		fields = s.Fields(p.Value, "run", "report", "timeout", "writes", "effect")
	}
	check := Check{
		Run: s.Text(fields["run"]), Report: s.Choice(fields["report"], "none", "go-json", "junit", "tap"),
		Timeout: 10 * time.Minute, Effect: s.Bool(fields["effect"]),
	}
	if strings.TrimSpace(check.Run) == "" {
		s.Report(p.Key, diag.Type, "the check %q needs a command, as in `run: go test -json ./...`", p.Name)
	}
	if n := fields["timeout"]; n != nil {
		var err error
		if check.Timeout, err = time.ParseDuration(s.Text(n)); err != nil || check.Timeout <= 0 {
			s.Report(n, diag.Type, "%q is not a length of time; write it as 90s or 10m", n.Value)
		}
	}
	return check
}

func readWorker(s *yml.Source, p yml.Pair) Worker {
	fields := s.Fields(p.Value, "kind", "file", "model", "base_url", "api", "key_env", "effort", "run")
	w := Worker{Kind: s.Choice(fields["kind"], HostKind, ScriptKind, "openai", "command", "claude", "codex"), File: s.Text(fields["file"])}
	if fields["kind"] == nil {
		s.Report(p.Key, diag.Type, "the worker %q needs a kind, as in `kind: host`", p.Name)
	}
	if w.Kind == ScriptKind && w.File == "" {
		s.Report(p.Key, diag.Type, "the worker %q needs its script, as in `file: layers/script.yaml`", p.Name)
	}
	return w
}

func (c *Config) readVars(s *yml.Source, n *yml.Node) {
	c.Vars = map[string]any{"tests": types.ListOf(defaultTests), "manifests": types.ListOf(defaultManifests)}
	c.VarsType = types.Record(types.Field{Name: "tests", Type: types.Strings}, types.Field{Name: "manifests", Type: types.Strings})
	c.VarsType.Name = "vars"
	for _, p := range s.Pairs(n) {
		if c.VarsType.Field(p.Name) != nil {
			c.Vars[p.Name] = types.ListOf(s.Texts(p.Value))
			continue
		}
		t := typeOf(s, p.Value, 0)
		value, err := types.Accept(s.Value(p.Value), t)
		if err != nil {
			s.Report(p.Key, diag.Type, "vars.%s: %v", p.Name, err)
		}
		c.Vars[p.Name], c.VarsType.Fields = value, append(c.VarsType.Fields, types.Field{Name: p.Name, Type: t})
	}
}

// typeOf infers a variable's type. A number that would not print as it was typed, such as 1.10 or 007, is text.
func typeOf(s *yml.Source, n *yml.Node, depth int) *types.Type {
	switch {
	case depth > 4:
		s.Report(n, diag.Type, "vars nest at most 4 deep")
		return types.Unknown
	case yml.IsList(n):
		elem := types.Nothing
		for _, item := range yml.Items(n) {
			elem = cmp.Or(types.Join(elem, typeOf(s, item, depth+1)), types.String)
		}
		if elem == types.Nothing {
			return types.Strings
		}
		return types.List(elem)
	case yml.IsMap(n):
		record := types.Record()
		for _, p := range s.Pairs(n) {
			record.Fields = append(record.Fields, types.Field{Name: p.Name, Type: typeOf(s, p.Value, depth+1)})
		}
		return record
	}
	if t := map[string]*types.Type{"!!int": types.Int, "!!float": types.Float, "!!bool": types.Bool}[n.ShortTag()]; t != nil {
		if value, err := types.Parse(n.Value, t); err == nil && (t == types.Bool || types.Format(value) == strings.TrimSuffix(n.Value, ".0")) {
			return t
		}
	}
	return types.String
}

// WorkerFor returns who does a role's cards at a tier. With no light worker the high one does, and with no high one the host.
func (c *Config) WorkerFor(role, tier string) (name string, w Worker) {
	for _, name := range []string{c.Roles[role], tier, "high"} {
		if w, ok := c.Workers[name]; ok {
			return name, w
		}
	}
	return HostKind, Worker{Kind: HostKind}
}
