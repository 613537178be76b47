package interpreter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"layers/internal/diag"
	"layers/internal/runner"
	"layers/internal/sandbox"
	"layers/internal/worker"
	"layers/internal/workspace"
)

// A Health is how one part of the set-up is.
type Health string

// With a warning, flows run; with a problem, some cannot.
const (
	Sound   Health = "ok"
	Warning Health = "warning"
	Problem Health = "problem"
)

// A Finding is what Doctor says of one part. Unless that is sound, the message ends in what to do.
type Finding struct {
	Part    string `json:"part"`
	Health  Health `json:"health"`
	Message string `json:"message"`
}

// probeTime bounds each look at a program or a server.
const probeTime = time.Minute

type doctor struct {
	*Engine
	ctx      context.Context
	config   *workspace.Config
	keys     *workspace.Keys
	findings []Finding
}

// say takes a part to be sound unless there is an error. Many errors hold their own fix.
func (d *doctor) say(part, sound string, err error, fix ...string) bool {
	if err != nil {
		d.findings = append(d.findings, Finding{part, Problem, d.keys.Redact(strings.Join(append([]string{err.Error()}, fix...), "\n"))})
	} else if sound != "" {
		d.findings = append(d.findings, Finding{part, Sound, sound})
	}
	return err == nil
}

func (d *doctor) warn(part, format string, args ...any) {
	d.findings = append(d.findings, Finding{part, Warning, fmt.Sprintf(format, args...)})
}

// Doctor examines the set-up, and calls no model. If it is told to, it runs the checks that do not act on the world.
func (e *Engine) Doctor(ctx context.Context, runChecks bool) []Finding {
	d := &doctor{Engine: e, ctx: ctx, config: e.Workspace.Config, keys: workspace.FindKeys(e.Environ, e.Workspace.Config)}
	d.configuration()
	version, err := workspace.GitVersion()
	if gitDir, branch := e.Workspace.Repository(); d.say("git", "", err) && gitDir == "" {
		d.warn("git", "this folder is in no repository, so nothing can take a worker's changes back.\nRun `git init`, and commit.")
	} else if err == nil {
		d.say("git", version+", on the branch "+branch, nil)
	}
	boxed := d.sandbox()
	if len(d.config.Checks) == 0 {
		d.warn("checks", "there are none, so no flow can run a test.\nAdd one to %s, as in `checks: {test: {run: \"go test -json ./...\", report: go-json}}`.", workspace.ConfigFile)
	}
	for _, name := range slices.Sorted(maps.Keys(d.config.Checks)) {
		if check := d.config.Checks[name]; boxed || check.Effect {
			d.check(name, check, runChecks && !check.Effect)
		}
	}
	d.workers()
	return d.findings
}

func (d *doctor) configuration() {
	const part = "configuration"
	problems, err := Lint(d.Workspace.Disk, d.Workspace.Root, nil, "")
	if list, broken := errors.AsType[diag.List](problems.Err()); broken {
		d.say(part, "", list[0], "Run `layers lint` to see all that does not load.")
	} else {
		d.say(part, workspace.ConfigFile+" and the definitions load", cmp.Or(err, d.checkRoles(d.Program())))
	}
	probe := ""
	if err = os.MkdirAll(d.store.StateDir, 0o700); err == nil {
		probe, err = os.MkdirTemp(d.store.StateDir, "probe")
	}
	if err == nil {
		err = os.Remove(probe)
	}
	const fix = "Set LAYERS_STATE_DIR to a folder of yours outside the checkout, to keep runs in."
	if inside, _ := filepath.Rel(d.Workspace.Root, d.store.StateDir); d.say(part, "", err, fix) && filepath.IsLocal(inside) {
		d.warn(part, "runs are kept inside the checkout, so a sandboxed check can create no file in the folders above them.\n%s", fix)
	}
}

// probe runs a command as a check would be run, and returns what it printed if it fails.
func (d *doctor) probe(check workspace.Check, args []string) error {
	box, err := d.newCheckSite(d.Workspace, d.keys, check).newBox()
	if err != nil {
		return err
	}
	defer box.Close()
	ctx, stop := context.WithTimeout(d.ctx, probeTime)
	defer stop()
	_, err = box.Try(ctx, box.Root, args)
	return err
}

// sandbox tries to get out of it.
func (d *doctor) sandbox() bool {
	const part = "sandbox"
	settings, err := sandbox.Resolve(d.config.Sandbox)
	switch {
	case err != nil:
		return d.say(part, "", err)
	case d.config.Sandbox.Kind == workspace.NoSandbox:
		d.warn(part, "it is off, so code that a model wrote runs with all of your rights.\nTake `sandbox: none` out of %s.", workspace.ConfigFile)
		return true
	case settings.Kind == workspace.NoSandbox:
		d.warn(part, "%v, so code that a model wrote runs with all of your rights.\nSet `sandbox: {kind: docker, image: IMAGE}` in %s.", sandbox.Native(), workspace.ConfigFile)
		return true
	}
	const script = `: >"$TMPDIR/probe" || exit; if (: >"$0") 2>/dev/null; then rm "$0"; echo "it can write where runs are kept"; exit 1; fi`
	fix := "Use `sandbox: {kind: docker, image: IMAGE}`, or `sandbox: none`."
	if settings.Kind == workspace.DockerSandbox {
		fix = fmt.Sprintf("Check that `%s run %s` works; `engine` chooses between docker and podman.", sandbox.Engine(settings), settings.Image)
	}
	err = d.probe(workspace.Check{}, []string{"/bin/sh", "-c", script, filepath.Join(d.store.StateDir, "probe")})
	return d.say(part, strings.TrimSpace(settings.Kind+" "+settings.Image)+", and it refused a write that it should", err, fix)
}

func (d *doctor) check(name string, check workspace.Check, run bool) {
	part := "check " + name
	for _, each := range check.Parts {
		if err := d.probe(check, runner.Finder(each)); err != nil {
			d.say(part, "", err, "Install it, or fix the check's `run`.")
			return
		}
	}
	if run {
		d.tryCheck(name, check)
		return
	}
	for _, each := range check.Parts {
		if example := runner.MissingReport(d.Workspace.Root, each); example != "" {
			d.warn(part, "its command does not seem to ask for a %s report, as `%s` does.\nTry it with `layers doctor --checks`.", each.Report, example)
			return
		}
	}
	d.say(part, "its program is found", nil)
}

// tryCheck runs a check. The tests are judged as the baseline of a method would judge them.
func (d *doctor) tryCheck(name string, check workspace.Check) {
	part, site := "check "+name, d.newCheckSite(d.Workspace, d.keys, check)
	result, err := site.run(d.ctx, nil, nil)
	if err == nil && !result.Ran {
		err = fmt.Errorf("%.2000s", result.Detail)
	}
	if err == nil && (name == workspace.TestCheck || check.Report != runner.NoReport) {
		result.Doubts, err = site.diagnose(d.ctx, result, d.hasTestFiles)
	}
	if !d.say(part, "", err, "Fix the check's `run`, `report` or `timeout`.") {
		return
	}
	message := "it ran: " + result.Summary()
	const most = 10
	for _, doubt := range result.Doubts[:min(len(result.Doubts), most)] {
		message += "\n" + doubt.What + "\n" + doubt.Why
	}
	switch {
	case len(result.Doubts) > 0 && !result.Pass():
		d.say(part, "", errors.New(message))
	case len(result.Doubts) > 0:
		d.warn(part, "%s", message)
	case !result.Pass():
		d.warn(part, "%s\nWhat fails before the work begins is excused, and guards nothing.\n%.1000s", message, result.Detail)
	default:
		d.say(part, message, nil)
	}
}

func (d *doctor) hasTestFiles() bool {
	names, err := projectFiles(d.Workspace)
	return err != nil || slices.ContainsFunc(names, d.config.TestFiles().Match)
}

func (d *doctor) workers() {
	if _, found := d.config.Workers["high"]; !found {
		d.say("workers", "there is no high worker, so its cards are yours to do", nil)
	}
	for _, name := range slices.Sorted(maps.Keys(d.config.Workers)) {
		config, found := d.config.Workers[name], "its cards are yours to do"
		var err error
		if config.Kind != workspace.HostKind {
			var w worker.Worker
			if w, err = worker.New(config, d.site(d.Workspace, d.keys)); err == nil {
				ctx, stop := context.WithTimeout(d.ctx, probeTime)
				found, err = w.Examine(ctx)
				stop()
			}
		}
		d.say("worker "+name, config.Label()+": "+found, err)
	}
}
