package workspace

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"
	"time"

	"layers/internal/diag"
	"layers/internal/runner"
	"layers/internal/yml"
)

// A Check is a command that flows and cards may run by name. It has several parts where a repository has several runners.
type Check struct {
	Parts      []runner.Part
	Run        string // all parts as one command line, for people to read
	Report     string // that of the first part which has one
	Timeout    time.Duration
	HasTimeout bool  // layers.yaml gives it
	Writes     Globs // the guarded files that it may change
	Effect     bool
}

// Dirs returns the folders in which the check's commands start.
func (c Check) Dirs() (dirs []string) {
	for _, part := range c.Parts {
		dirs = append(dirs, part.Dir)
	}
	return dirs
}

// NewCheck returns a check of some parts, with the default time-out.
func NewCheck(parts ...runner.Part) Check {
	check := Check{Parts: parts, Report: runner.NoReport, Timeout: 10 * time.Minute}
	var lines []string
	for _, part := range parts {
		line := part.Run
		if part.Dir != "." {
			line = "(cd " + part.Dir + " && " + line + ")"
		}
		lines = append(lines, line)
		if check.Report == runner.NoReport {
			check.Report = part.Report
		}
	}
	check.Run = strings.Join(lines, "; ")
	return check
}

// A Sandbox says what checks run in.
type Sandbox struct {
	Kind   string
	Writes []string // paths that a check may write, besides the checkout and the build caches

	Image, Engine string // of a container
	Args          []string
}

// The kinds of sandbox.
const (
	AutoSandbox   = "auto"
	NativeSandbox = "native"
	DockerSandbox = "docker"
	NoSandbox     = "none"
)

func readCheck(s *yml.Source, p yml.Pair) Check {
	fields := map[string]*yml.Node{"run": p.Value}
	if yml.IsMap(p.Value) {
		fields = s.Fields(p.Value, "run", "report", "dir", "parts", "timeout", "writes", "effect")
	}
	var parts []runner.Part
	for _, n := range yml.Items(fields["parts"]) {
		parts = append(parts, readPart(s, p.Name, n, s.Fields(n, "run", "report", "dir")))
	}
	if parts == nil {
		parts = append(parts, readPart(s, p.Name, p.Key, fields))
	} else if misplaced := cmp.Or(fields["run"], fields["report"], fields["dir"]); misplaced != nil {
		s.Report(misplaced, diag.Type, "the check %q has parts, so `run`, `report` and `dir` belong in each part", p.Name)
	}
	check := NewCheck(parts...)
	check.Writes, check.Effect, check.HasTimeout = s.Texts(fields["writes"]), s.Bool(fields["effect"]), fields["timeout"] != nil
	if n := fields["timeout"]; n != nil {
		var err error
		if check.Timeout, err = time.ParseDuration(s.Text(n)); err != nil || check.Timeout <= 0 {
			s.Report(n, diag.Type, "%q is not a length of time; write it as 90s or 10m", n.Value)
		}
	}
	return check
}

// readPart reads one command of a check. at is where a missing command is reported.
func readPart(s *yml.Source, check string, at *yml.Node, fields map[string]*yml.Node) runner.Part {
	part := runner.Part{Dir: path.Clean(s.Text(fields["dir"])), Run: s.Text(fields["run"]), Report: s.Choice(fields["report"], runner.Reports()...)}
	if strings.TrimSpace(part.Run) == "" {
		s.Report(at, diag.Type, "the check %q needs a command, as in `run: go test -json ./...`", check)
	}
	if !filepath.IsLocal(part.Dir) {
		s.Report(fields["dir"], diag.ProtectedPath, "dir must be a folder under the root, not %q", part.Dir)
	}
	return part
}

func readSandbox(s *yml.Source, n *yml.Node) Sandbox {
	fields := map[string]*yml.Node{"kind": n}
	if yml.IsMap(n) {
		fields = s.Fields(n, "kind", "writes", "image", "engine", "args")
	}
	box := Sandbox{
		Kind:   s.Choice(fields["kind"], AutoSandbox, NativeSandbox, DockerSandbox, NoSandbox),
		Writes: s.Texts(fields["writes"]), Image: s.Text(fields["image"]), Engine: s.Text(fields["engine"]), Args: s.Texts(fields["args"]),
	}
	if container := box.Kind == DockerSandbox; container && box.Image == "" || !container && (box.Image+box.Engine != "" || box.Args != nil) {
		s.Report(n, diag.Type, "a container needs both its kind and its image, as in `sandbox: {kind: docker, image: golang}`")
	}
	return box
}

// SetupCheck prepares a new worktree, if layers.yaml has it.
const SetupCheck = "setup"
