package interpreter

// This file sets up the place in which a check runs: its sandbox, its view of the project and what is remembered of it.
// A run, `layers check` and `layers doctor` all go through it, so a check behaves the same for each.

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"layers/internal/checks"
	"layers/internal/runner"
	"layers/internal/sandbox"
	"layers/internal/store"
	"layers/internal/workspace"
)

// A checkSite is one check, and where it is to run.
type checkSite struct {
	engine *Engine
	ws     *workspace.Workspace
	keys   *workspace.Keys
	check  workspace.Check

	root    string          // the folder that holds the files under test
	loan    *workspace.Loan // nil if that is the checkout
	isSetup bool            // the check prepares a worktree, so it may take things from the checkout
	isPast  bool            // the files are those of a checkpoint
}

func (e *Engine) newCheckSite(ws *workspace.Workspace, keys *workspace.Keys, check workspace.Check) *checkSite {
	site := &checkSite{engine: e, ws: ws, keys: keys, check: check, root: ws.Path(".")}
	if ws.Worktree != nil {
		site.loan = new(ws.Loan(ws.Worktree))
	}
	return site
}

// newBox returns the check's sandbox, which has no key in its environment. The caller closes it.
func (s *checkSite) newBox() (*sandbox.Box, error) {
	settings, stateDir := s.ws.Config.Sandbox, s.engine.store.StateDir
	if s.check.Effect {
		settings.Kind = workspace.NoSandbox
	}
	box, err := sandbox.New(settings, s.root, stateDir, s.keys.Environ(workspace.Worker{}))
	if err != nil {
		return nil, err
	}
	box.Allow(append([]string{"."}, settings.Writes...)...)
	box.AllowCaches(s.check.Dirs()...)
	for _, name := range append(workspace.NewGuard(s.ws, stateDir).Protected(), ".git", store.Private) {
		box.ReadOnly = append(box.ReadOnly, box.Path(name))
	}
	if s.loan != nil && !s.isSetup {
		err = s.leadAwayFromCheckout(box)
	}
	if err != nil {
		box.Close()
		return nil, err
	}
	return box, nil
}

// leadAwayFromCheckout keeps a check that runs outside the checkout from testing the checkout's code. Where the system
// allows it, the checkout's own path shows the files under test, so that no editable install or link can lead elsewhere.
// On other systems a probe before the tests looks for what would.
func (s *checkSite) leadAwayFromCheckout(box *sandbox.Box) error {
	checkout := s.loan.Checkout
	kept := s.loan.Lent(box.Env.Get("PATH") + " " + s.check.Run)
	box.Env, box.Readable = s.loan.Environ(box.Env), kept
	isInside := s.loan.Relocate(s.loan.Folder) != s.loan.Folder
	if s.check.Effect || box.Config.Kind == workspace.DockerSandbox || isInside || !sandbox.CanMount() {
		return nil
	}
	return box.ShowAt(checkout, s.loan.Folder, append(kept, filepath.Join(checkout, ".git")))
}

func (s *checkSite) memory() checks.Memory { return checks.Memory{Dir: s.engine.store.ChecksDir()} }

// identity tells this check from all others that the checkout has had.
func (s *checkSite) identity() string {
	return fmt.Sprintf("%q %v %t", s.check.Parts, s.ws.Config.Sandbox, s.ws.Worktree != nil)
}

// suite returns what the last whole run of the check showed, or nil.
func (s *checkSite) suite() *checks.Suite {
	if s.check.Report == runner.NoReport || !s.engine.store.Used() {
		return nil
	}
	return s.memory().Suite(s.identity())
}

// run runs the check, or with a focus perhaps only a part of it. The result has no key in it.
func (s *checkSite) run(ctx context.Context, env []string, focus *checks.Focus) (*runner.Result, error) {
	box, err := s.newBox()
	if err != nil {
		return nil, err
	}
	defer box.Close()
	suite := s.suite()
	result, err := s.runIn(ctx, box, checks.Request{Env: env, Focus: focus, Suite: suite})
	if err == nil && s.check.Report != runner.NoReport && !s.isPast && s.engine.store.Used() {
		s.memory().Learn(s.identity(), suite, result)
	}
	return result, err
}

func (s *checkSite) runIn(ctx context.Context, box *sandbox.Box, request checks.Request) (*runner.Result, error) {
	request.Check, request.Box, request.Tests, request.Checkout = s.check, box, s.ws.Config.TestFiles(), s.ws.Root
	if s.isSetup {
		request.Checkout = box.Root
	}
	result, err := checks.Run(ctx, request)
	if err != nil {
		return nil, err
	}
	result.Redact(s.keys.Redact)
	return result, nil
}

// passingVariables are those that differ from one shell or terminal to the next, and that no test should depend on.
var passingVariables = []string{"_", "PWD", "OLDPWD", "SHLVL", "COLUMNS", "LINES", "WINDOWID", "TERM_SESSION_ID", "TMUX_PANE", "SSH_TTY", "SSH_CLIENT", "SSH_CONNECTION"}

// resultKey returns a text that changes whenever the check's result may, as far as we can see: the project files, the
// installed dependencies, the .env files and the environment.
func (s *checkSite) resultKey(files string, env []string) string {
	variables := slices.DeleteFunc(slices.Concat(s.keys.Environ(workspace.Worker{}), env), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(passingVariables, name)
	})
	slices.Sort(variables)
	stamp := workspace.StampIgnored(cmp.Or(workspace.Top(s.ws.Root), s.ws.Root))
	if s.loan != nil {
		stamp += s.loan.StampOwn()
	}
	return fmt.Sprintf("%s %s %q %s", s.identity(), files, variables, stamp)
}

// recall returns what the check showed on the very same files, or nil. A whole run serves for any focus.
func (s *checkSite) recall(files string, env []string, focus *checks.Focus, run string) *runner.Result {
	key, now := s.resultKey(files, env), s.engine.Now()
	result := s.memory().Result(key, run, now)
	if result == nil && focus != nil {
		result = s.memory().Result(key+fmt.Sprintf("%q", focus.Tests), run, now)
	}
	return result
}

func (s *checkSite) remember(files string, env []string, focus *checks.Focus, run string, result *runner.Result) {
	if !result.Ran || result.Partial && focus.Always { // Such a selection lacks the neighbours that a gate asks for.
		return
	}
	key := s.resultKey(files, env)
	if result.Partial {
		key += fmt.Sprintf("%q", focus.Tests)
	}
	s.memory().KeepResult(key, run, s.engine.Now(), result)
}

// diagnose returns the reasons why a whole run of the check may be no good baseline.
func (s *checkSite) diagnose(ctx context.Context, result *runner.Result, hasTestFiles func() bool) ([]runner.Doubt, error) {
	settings, err := sandbox.Resolve(s.ws.Config.Sandbox)
	if err != nil {
		return nil, err
	}
	c := checks.Circumstances{InWorktree: s.loan != nil, InSandbox: settings.Kind != workspace.NoSandbox}
	c.HasTestFiles = result.Count(runner.Pass) > 0 || hasTestFiles()
	canCompare := settings.Kind != workspace.DockerSandbox && (c.InWorktree || c.InSandbox)
	if result.Ran && result.Count(runner.Fail) > 0 && canCompare && sandbox.CanMount() {
		c.OnlyHere, err = s.compareOutside(ctx, result)
	}
	return checks.Doubts(result, c), err
}

// compareOutside says of each failing test whether it passes in the checkout when it may write anywhere. What is found is
// remembered, so the tests run there only when one fails that did not before.
func (s *checkSite) compareOutside(ctx context.Context, result *runner.Result) (map[string]bool, error) {
	suite := cmp.Or(s.suite(), &checks.Suite{Seconds: result.Seconds, Tests: result.Tests})
	onlyHere := map[string]bool{}
	var untried []string
	for _, test := range result.Tests {
		answer, wasTried := suite.OnlyHere[test.ID()]
		if test.Status == runner.Fail && wasTried {
			onlyHere[test.ID()] = answer
		} else if test.Status == runner.Fail {
			untried = append(untried, test.ID())
		}
	}
	if untried == nil {
		return onlyHere, nil
	}
	s.engine.Progress(fmt.Sprintf("trying %d failing tests in your checkout, with all that they write thrown away", len(untried)))
	outside, err := s.runOutside(ctx, checks.Request{Focus: &checks.Focus{Tests: untried}, Suite: suite})
	if err != nil || !outside.Ran {
		return onlyHere, err
	}
	for _, fate := range runner.Follow(untried, nil, outside) {
		onlyHere[fate.Was] = fate.Status == runner.Pass
	}
	if s.engine.store.Used() {
		suite.OnlyHere = onlyHere
		s.memory().KeepSuite(s.identity(), suite)
	}
	return onlyHere, nil
}

// runOutside runs the check in the checkout, much as the person would. It may write the checkout, the home directory and
// the temporary folders, but none of that is kept.
func (s *checkSite) runOutside(ctx context.Context, request checks.Request) (*runner.Result, error) {
	checkout := *s.engine.Workspace
	checkout.Config = s.ws.Config
	outside := s.engine.newCheckSite(&checkout, s.keys, s.check)
	box, err := outside.newBox()
	if err != nil {
		return nil, err
	}
	defer box.Close()
	box.Pretend(box.Path("~"), "/tmp", "/var/tmp", os.TempDir(), cmp.Or(workspace.Top(s.ws.Root), s.ws.Root))
	return outside.runIn(ctx, box, request)
}
