package interpreter

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"layers/internal/diag"
	"layers/internal/types"
	"layers/internal/worker"
	"layers/internal/workspace"
	"layers/primitives"
)

// maxRefusals bounds the refused calls on one card.
const maxRefusals = 20

// A tool is one thing that a worker can do. Each is a primitive, through the same guards and journal as a step.
type tool struct {
	params  []string
	offered bool
	use     func(args toolArgs) (any, error)
}

type toolArgs map[string]any

func (a toolArgs) text(name string) string { return types.Format(a[name]) }

func (c *card) tool(name string) tool {
	writes := len(c.writes) > 0
	return map[string]tool{
		"read":   {[]string{"path", "page"}, true, c.read},
		"list":   {[]string{"glob", "page"}, true, c.list},
		"search": {[]string{"pattern", "page"}, true, c.search},
		"create": {[]string{"path", "content"}, writes, c.create},
		"edit":   {[]string{"path", "old", "new"}, writes, c.edit},
		"patch":  {[]string{"diff"}, writes, c.patch},
		"move":   {[]string{"source", "dest"}, writes, c.move},
		"remove": {[]string{"path"}, writes, c.remove},
		"check":  {[]string{"name"}, len(c.checks) > 0, c.check},
	}[name]
}

// argsType returns the type of a tool's arguments. All are text, but for the page of a long reply.
func (t tool) argsType() *types.Type {
	record := types.Record()
	for _, name := range t.params {
		field := types.Field{Name: name, Type: types.String}
		if name == "page" {
			field.Type, field.Default = types.Int, 1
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
	if name == worker.Finish {
		return nil, c.finish(given)
	}
	t := c.tool(name)
	args, err := types.Accept(given, t.argsType())
	if !t.offered {
		err = errors.New("this card has no tool of that name")
	}
	if err != nil {
		return c.once("tool", name, func() (any, error) { return nil, refusal("%v", err) })
	}
	return t.use(args.(map[string]any))
}

// finish counts as the worker's only those changes that its tools could have made.
func (c *card) finish(given any) error {
	packet, err := c.once(worker.Finish, "", func() (any, error) {
		changes, diff, err := c.changesSince(c.before, c.writes, func(f workspace.FileChange) bool { return !c.writes.Match(f.Path) })
		if err != nil {
			return nil, err
		}
		return c.accept(given, changes, diff)
	})
	c.packet, _ = packet.(map[string]any)
	return err
}

func (c *card) check(args toolArgs) (any, error) {
	name := args.text("name")
	if !slices.Contains(c.checks, name) {
		return c.once(primitives.Verify.Verb, name, func() (any, error) { return nil, refusal("the check %q is not on this card", name) })
	}
	result, err := c.perform(primitives.VerifyCheck.With(name), name, nil)
	if pass, detail := primitives.Verdict(result); !pass {
		return "the check failed:\n" + detail, err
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
	return place.Zone != workspace.Reserved && (c.reads == nil || c.reads.Match(place.Path) || c.writes.Match(place.Path))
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
