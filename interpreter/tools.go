package interpreter

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"layers/internal/diag"
	"layers/internal/markdown"
	"layers/internal/patch"
	"layers/internal/store"
	"layers/internal/types"
	"layers/internal/worker"
	"layers/internal/workspace"
	"layers/primitives"
)

const (
	maxRefusals = 20       // on one card
	pageSize    = 48 << 10 // bytes of one reply
)

// A tool is one thing that a worker can do. Each is a primitive, through the same guards and journal as a step.
type tool struct {
	worker.Tool
	offered bool
	use     func(args toolArgs) (any, error)
}

type toolArgs map[string]any

func (a toolArgs) text(name string) string { return types.Format(a[name]) }

func (c *card) tools() []tool {
	params := func(names ...string) *types.Type {
		record := types.Record()
		for _, name := range names {
			field := types.Field{Name: name, Type: types.String}
			if name == "page" {
				field = types.Field{Name: name, Type: types.Int, Default: 1, Doc: "which page of a long reply"}
			}
			record.Fields = append(record.Fields, field)
		}
		return record
	}
	writes := len(c.writes) > 0
	return []tool{
		{worker.Tool{Name: "read", Doc: "Read a file.", Params: params("path", "page")}, true, c.read},
		{worker.Tool{Name: "list", Doc: "List the files that match a glob.", Params: params("glob", "page")}, true, c.list},
		{worker.Tool{Name: "search", Doc: "Find the lines that match a regular expression.", Params: params("pattern", "page")}, true, c.search},
		{worker.Tool{Name: "create", Doc: "Create a file that does not exist.", Params: params("path", "content")}, writes, c.create},
		{worker.Tool{Name: "edit", Doc: "Replace text that is in a file exactly once.", Params: params("path", "old", "new")}, writes, c.edit},
		{worker.Tool{Name: "patch", Doc: "Apply a unified diff. Hunks are found by their text.", Params: params("diff")}, writes, c.patch},
		{worker.Tool{Name: "move", Doc: "Move a file.", Params: params("source", "dest")}, writes, c.move},
		{worker.Tool{Name: "remove", Doc: "Move a file to the trash.", Params: params("path")}, writes, c.remove},
		{worker.Tool{Name: "check", Doc: "Run a check: " + strings.Join(c.checks, ", ") + ".", Params: params("name")}, len(c.checks) > 0, c.check},
		{worker.Tool{Name: worker.Finish, Doc: "Hand in the packet.", Params: c.stmt.Site.Packet}, true, nil},
	}
}

func (c *card) offered() (tools []worker.Tool) {
	for _, t := range c.tools() {
		if t.offered {
			tools = append(tools, t.Tool)
		}
	}
	return tools
}

// use is a worker's one way to act. Each call is a transaction of its own.
func (c *card) use(name string, args any) (worker.Reply, error) {
	fresh := !c.replaying()
	result, err := c.dispatch(name, args)
	failure, refused := err.(*diag.Failure)
	if err == nil || refused {
		err = c.settle()
	}
	if err != nil || !refused {
		return worker.Reply{Text: cmp.Or(types.Format(result), "done")}, err
	}
	if fresh {
		c.Progress(fmt.Sprintf("refused %s: %s", name, failure.Message))
	}
	if c.refusals++; c.refusals >= maxRefusals {
		err = diag.Fail(diag.KindWorker, "the %s was refused %d times on one card, last because %s", c.role.Name, maxRefusals, failure.Message)
	}
	return worker.Reply{Text: failure.Message, Refused: true}, err
}

func refusal(format string, args ...any) error { return diag.Fail(diag.KindWorker, format, args...) }

func (c *card) dispatch(name string, given any) (any, error) {
	if name == worker.Finish {
		return nil, c.finish(given)
	}
	tools := c.tools()
	at := slices.IndexFunc(tools, func(t tool) bool { return t.Name == name && t.offered })
	if at < 0 {
		return c.once("tool", name, func() (any, error) { return nil, refusal("this card has no tool %q", name) })
	}
	args, err := types.Accept(given, tools[at].Params)
	if err != nil {
		return c.once("tool", name, func() (any, error) { return nil, refusal("%s: %v", name, err) })
	}
	return tools[at].use(args.(map[string]any))
}

// finish counts as the worker's only those changes that its tools could have made.
func (c *card) finish(given any) error {
	packet, err := c.once(worker.Finish, "", func() (any, error) {
		changes, diff, err := c.changesSince(c.before, "")
		if err != nil {
			return nil, err
		}
		return c.accept(given, slices.DeleteFunc(changes, func(f workspace.FileChange) bool { return !c.writes.Match(f.Path) }), diff)
	})
	c.packet, _ = packet.(map[string]any)
	return err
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
	if ignored, err := files.Ignores(place.Path); err != nil || !ignored {
		return err
	}
	return refusal("git ignores %s, and the card does not name it", place.Name)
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

// page cuts long text at line ends, and always says that there is more.
func page(text string, args toolArgs) (any, error) {
	var pages []string
	for len(text) > pageSize {
		end := cmp.Or(strings.LastIndexByte(text[:pageSize], '\n')+1, len(strings.ToValidUTF8(text[:pageSize], "")), pageSize)
		pages, text = append(pages, text[:end]), text[end:]
	}
	pages = append(pages, text)
	switch n := args["page"].(int); {
	case n < 1 || n > len(pages):
		return nil, refusal("there is no page %d; the last is %d", n, len(pages))
	case len(pages) == 1:
		return cmp.Or(text, "(nothing)"), nil
	default:
		return fmt.Sprintf("%s\n[page %d of %d]", pages[n-1], n, len(pages)), nil
	}
}

func (c *card) read(args toolArgs) (any, error) {
	name := args.text("path")
	text, err := c.perform(primitives.ReadText.With(name), name, func() error { return c.mayRead(name) })
	if err != nil {
		return nil, err
	}
	return page(text.(string), args)
}

// survey reads over every file that the card may, as one READ.
func (c *card) survey(target string, args toolArgs, look func(name string, place workspace.Place, out *strings.Builder)) (any, error) {
	return c.once(primitives.ReadText.Verb, target, func() (any, error) {
		files, err := c.files()
		if err != nil {
			return nil, err
		}
		names, err := files.Files()
		if err != nil {
			return nil, err
		}
		var out strings.Builder
		for _, name := range names {
			if place, err := c.env.Guard.Locate(name); err == nil && c.covers(place) && (place.Path == name || c.visible(place) == nil) {
				look(name, place, &out)
			}
		}
		return page(out.String(), args)
	})
}

func (c *card) list(args toolArgs) (any, error) {
	glob := workspace.Globs{args.text("glob")}
	return c.survey(glob[0], args, func(name string, _ workspace.Place, out *strings.Builder) {
		if glob.Match(name) {
			out.WriteString(name + "\n")
		}
	})
}

func (c *card) search(args toolArgs) (any, error) {
	pattern, err := regexp.Compile(args.text("pattern"))
	if err != nil {
		return nil, refusal("%v", err)
	}
	return c.survey("/"+pattern.String()+"/", args, func(name string, place workspace.Place, out *strings.Builder) {
		text, _, err := store.ReadFile(c.Workspace.Disk, filepath.Join(c.Workspace.Root, place.Path))
		if err != nil || strings.Contains(text, "\x00") {
			return // not text
		}
		for i, line := range strings.Split(markdown.Plain(text), "\n") {
			if pattern.MatchString(line) {
				fmt.Fprintf(out, "%s:%d: %s\n", name, i+1, line)
			}
		}
	})
}

func (c *card) create(args toolArgs) (any, error) {
	name := args.text("path")
	return c.perform(primitives.WriteText.With(name, args.text("content")), name, func() error {
		if err := c.mayWrite(name); err != nil {
			return err
		}
		if exists, _ := c.env.Exists(name); exists { // mayWrite has located it
			return refusal("%s exists, and a whole file is never overwritten; use edit or patch", name)
		}
		return nil
	})
}

func (c *card) edit(args toolArgs) (any, error) {
	name := args.text("path")
	return c.perform(primitives.UpdateReplace.With(name, args.text("old"), args.text("new")), name, func() error { return c.mayWrite(name) })
}

// patch changes all of its files, or none.
func (c *card) patch(args toolArgs) (any, error) {
	files, err := patch.Parse(args.text("diff"))
	if err != nil {
		return nil, refusal("%v", err)
	}
	return nil, c.atomically(func() (err error) {
		for i := 0; err == nil && i < len(files); i++ {
			switch f := files[i]; {
			case f.New == "" || f.Old != "" && f.Old != f.New:
				err = refusal("each file of a patch needs its --- and +++ lines, with one name; to take a file away use remove, and to rename it move")
			case f.Old != "":
				_, err = c.perform(primitives.UpdatePatch.With(f.New, f.Text), f.New, func() error { return c.mayWrite(f.New) })
			default:
				content, unfit := f.Apply("")
				if unfit != nil {
					return refusal("in %s, %v", f.New, unfit)
				}
				_, err = c.create(toolArgs{"path": f.New, "content": content})
			}
		}
		return err
	})
}

func (c *card) move(args toolArgs) (any, error) {
	return c.runMove(args.text("source"), args.text("dest"), false)
}

func (c *card) remove(args toolArgs) (any, error) {
	name := args.text("path")
	return c.runMove(name, path.Join(workspace.Trash, c.journal.ID(), strconv.Itoa(c.cursor), path.Base(name)), true)
}

// runMove calls the sequence move, which is the only way to DELETE for a worker too.
func (c *card) runMove(source, dest string, trash bool) (any, error) {
	_, err := c.once("tool", "move "+source, func() (any, error) {
		if c.env.Trash = trash; trash {
			return nil, c.mayWrite(source)
		}
		return nil, cmp.Or(c.mayWrite(source), c.mayWrite(dest))
	})
	if err != nil {
		return nil, err
	}
	return c.callWhole(c.program.Definition(primitives.Sequence, primitives.Move), map[string]any{"source": source, "dest": dest})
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
