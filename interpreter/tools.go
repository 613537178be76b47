package interpreter

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"layers/internal/diag"
	"layers/internal/runner"
	"layers/internal/sandbox"
	"layers/internal/types"
	"layers/internal/worker"
	"layers/internal/workspace"
	"layers/primitives"
)

// maxRefusals bounds the refused calls on one card.
const maxRefusals = 20

// A tool is one thing that a worker can do. Each is a primitive, through the same guards and journal as a step.
type tool struct {
	name   string
	params []string
	use    func(args toolArgs) (any, error)
	writes bool
	doc    string
}

type toolArgs map[string]any

func (a toolArgs) text(name string) string { return types.Format(a[name]) }

// tools returns those that the card allows, but for finish. Their order and their words are the same on every card.
func (c *card) tools() []tool {
	return slices.DeleteFunc([]tool{
		{"read", []string{"path", "page"}, c.read, false, "Read a file."},
		{"list", []string{"glob", "page"}, c.list, false, "List the files that match a glob, such as **/*.go."},
		{"search", []string{"pattern", "page"}, c.search, false, "Find the lines in all files that match an RE2 regular expression."},
		{"create", []string{"path", "content"}, c.create, true, "Create a file that does not exist yet."},
		{"edit", []string{"path", "old", "new"}, c.edit, true, "Replace text in a file. old must occur exactly once."},
		{"patch", []string{"diff"}, c.patch, true, "Apply a unified diff, with --- and +++ lines. Hunks are found by their text, not their line numbers."},
		{"move", []string{"source", "dest"}, c.move, true, "Move a file."},
		{"remove", []string{"path"}, c.remove, true, "Take a file away."},
		{"check", []string{"name", "test"}, c.check, false, "Run one of the card's checks. Name a test to run only that, which is quicker."},
	}, func(t tool) bool { return t.writes && len(c.writes) == 0 || t.name == "check" && len(c.checks) == 0 })
}

func (c *card) describeTools() (tools []worker.Tool) {
	for _, t := range c.tools() {
		tools = append(tools, worker.Tool{Name: t.name, Doc: t.doc, Args: t.argsType(), ReadOnly: !t.writes})
	}
	packet := types.Record(c.stmt.Site.Packet.Fields...)
	if c.takesNotes() {
		packet.Fields = append(slices.Clip(packet.Fields), types.Field{Name: notesField, Type: types.String, Optional: true, Doc: notesDoc})
	}
	return append(tools, worker.Tool{Name: worker.Finish, Doc: "Hand in the packet, which ends the card.", Args: packet, ReadOnly: true})
}

// argsType returns the type of a tool's arguments. All are text, but for the page of a long reply.
func (t tool) argsType() *types.Type {
	record := types.Record()
	for _, name := range t.params {
		field := types.Field{Name: name, Type: types.String}
		switch name {
		case "page":
			field.Type, field.Default, field.Doc = types.Int, 1, "Of a long reply, from 1."
		case "test":
			field.Default, field.Doc = "", "A test, or a group of tests, as the card names them."
		}
		record.Fields = append(record.Fields, field)
	}
	return record
}

// use is a worker's one way to act. Each call is a transaction of its own.
func (c *card) use(name string, args any) (worker.Reply, error) {
	fresh := !c.replaying()
	result, err := c.dispatch(name, args)
	failure := asFailure(err)
	if !stops(err) {
		err = c.settle()
	}
	if steps := c.ownSteps(); err == nil && failure == nil && fresh && c.config.IsModel() && name != worker.Finish && name != "check" {
		c.used(name + " " + diag.Brief(steps[len(steps)-1].Target))
	}
	if err != nil || failure == nil {
		return worker.Reply{Text: cmp.Or(types.Format(result), "done")}, err
	}
	if fresh {
		c.Progress(fmt.Sprintf("refused %s: %s", name, failure.Message))
	}
	if c.refusals++; c.refusals >= maxRefusals {
		err = refusal("the %s was refused %d times on one card, last because %s", c.role.Name, maxRefusals, failure.Message)
	}
	return worker.Reply{Text: failure.Message, Refused: true}, err
}

func refusal(format string, args ...any) error { return diag.Fail(diag.KindWorker, format, args...) }

func (c *card) dispatch(name string, given any) (any, error) {
	at := slices.IndexFunc(c.tools(), func(t tool) bool { return t.name == name })
	_, isRecord := given.(map[string]any)
	var err error
	switch {
	case at < 0 && name != worker.Finish:
		err = errors.New("this card has no tool of that name")
	case !isRecord && given != nil:
		err = errors.New("the arguments must be one JSON object")
	case at >= 0 && c.tools()[at].writes && c.keys().Marks(types.Format(given)):
		err = fmt.Errorf("%s stands for a worker's key, which may be neither written nor matched; leave that text alone", workspace.HiddenKey)
	case at < 0:
		return nil, c.finish(given)
	default:
		t := c.tools()[at]
		if given, err = types.Accept(given, t.argsType()); err == nil {
			return t.use(given.(map[string]any))
		}
	}
	return c.once("tool", diag.Brief(name), func() (any, error) { return nil, refusal("%v", err) })
}

// finish counts as the worker's only those changes that its tools could have made.
func (c *card) finish(given any) error {
	if fields, _ := given.(map[string]any); c.takesNotes() {
		c.thread.Notes = fmt.Sprintf("%.2000s", types.Format(fields[notesField]))
		delete(fields, notesField)
	}
	packet, err := c.once(worker.Finish, "", func() (any, error) {
		if len(c.writes) == 0 && !c.unconfined() {
			return c.accept(given, nil, "")
		}
		var strays []string
		changes, diff, err := c.changesSince(c.crew.before, c.writes, func(f workspace.FileChange) bool {
			if c.unconfined() && c.env.Guard.AllowCard(c.env.Guard.At(f.Path), c.writes) != nil {
				strays = append(strays, f.Path)
			}
			return !c.writes.Match(f.Path)
		})
		if err == nil && strays != nil {
			err = refusal("%s changed, which the card does not allow; nothing has been put back", listed(strays))
		}
		if err != nil {
			return nil, err
		}
		return c.accept(given, changes, diff)
	})
	c.packet, _ = packet.(map[string]any)
	return err
}

// unconfined reports whether the worker is a program that nothing keeps from writing by its own means.
func (c *card) unconfined() bool {
	return c.config.Kind == workspace.CommandKind && (c.run.config.Sandbox.Kind == workspace.NoSandbox || sandbox.Native() != nil)
}

func (c *card) check(args toolArgs) (any, error) {
	name := args.text("name")
	if !slices.Contains(c.checks, name) {
		return c.once(primitives.Verify.Verb, name, func() (any, error) { return nil, refusal("the check %q is not on this card", name) })
	}
	var focus any
	if test := args.text("test"); test != "" {
		focus = map[string]any{"tests": []any{test}, "always": true}
	}
	const reuse = false // It runs, and the gate may then reuse its result.
	result, err := c.perform(primitives.VerifyCheck.With(name, nil, focus, reuse), name, nil)
	if pass, detail := primitives.Verdict(result); !pass {
		return "the check failed:\n" + runner.Clipped(detail, c.job.Page), err
	}
	if fields, _ := result.(map[string]any); focus != nil && fields["report"] != runner.NoReport {
		tests, _ := fields["tests"].([]any)
		if runner.Named(primitives.TestsOf(tests), args.text("test")) == nil {
			return "the check passed, but it has no test of that name", err
		}
	}
	return "the check passed", err
}

// visible refuses what git ignores, which is where secrets are kept, unless the card names that very file.
func (c *card) visible(place workspace.Place) error {
	if c.reads.Names(place.Path) || c.writes.Names(place.Path) {
		return nil
	}
	files, err := c.files()
	if err != nil {
		return err
	}
	if ignored, err := files.Ignores(place.Path); err != nil {
		return refusal("%v", err)
	} else if ignored {
		return refusal("git ignores %s, and the card does not name it", place.Name)
	}
	return nil
}

func (c *card) covers(place workspace.Place) bool {
	return place.Zone != workspace.Reserved && (c.reads == nil || c.reads.Match(place.Path) || place.Zone == workspace.Project && c.writes.Match(place.Path))
}

func (c *card) mayRead(name string) error {
	place, err := c.env.Guard.Locate(name)
	if err != nil {
		return refusal("%v", err)
	}
	if !c.covers(place) {
		return refusal("%s is not among the files that this card may read", name)
	}
	return c.visible(place)
}

func (c *card) mayWrite(name string) error {
	place, err := c.env.Guard.Locate(name)
	if err == nil {
		err = c.env.Guard.AllowCard(place, c.writes)
	}
	if err != nil {
		return refusal("%v", err)
	}
	return c.visible(place)
}
