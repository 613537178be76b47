package primitives

import (
	"fmt"

	"layers/internal/markdown"
	"layers/internal/workspace"
)

// WriteText is WRITE.
var WriteText = &Form{Verb: "WRITE", Layers: anyLayer, Do: writeText,
	Slots: []Slot{file(workspace.Create), text("TEXT", "text")}}

var write = []*Form{WriteText}

// writeText keeps the line ends of a file that it replaces. Text that goes unchanged from a READ into another
// file is a copy: it gets the bytes and the permissions of its source, which is what lets move be markdown.
func writeText(e *Env, a *Args) (any, error) {
	t, err := e.open(a.text(""))
	if err == nil {
		err = e.allow(t, workspace.Create)
	}
	if err != nil {
		return nil, err
	}
	old, text := "", a.text("TEXT")
	copied := e.lastRead.path != "" && e.lastRead.plain == text
	if t.doc != nil {
		old = t.doc.Text()
	}
	switch {
	case t.doc != nil && text == markdown.Plain(old):
		text = old
	case len(e.Sight.stale(t.Path)) > 0:
		return nil, fmt.Errorf("%s was not written: someone else has changed it since this run read it", t.Name)
	case t.doc == nil && copied:
		text = e.lastRead.raw
	default:
		text = markdown.Restyle(text, old)
	}
	e.Sight.see(t.Path, whole)
	if err = e.replace(t, old, text); err == nil && copied && t.doc == nil {
		e.Files.CopyMode(t.Path, e.lastRead.path)
	}
	return nil, err
}
