package check

import (
	"slices"
	"strings"

	"layers/internal/diag"
	"layers/internal/types"
	"layers/internal/workspace"
	"layers/internal/yml"
	"layers/interpreter/syntax"
	"layers/library"
	"layers/primitives"
)

// A Definition is a flow, a procedure or a sequence.
type Definition struct {
	Name     string
	Layer    primitives.Layer
	File     *syntax.File
	Params   *types.Type // a record, in positional order
	Returns  *types.Type // nil if it returns nothing
	Owns     workspace.Globs
	Subject  string
	Worktree bool // a run of it has one, unless the person says otherwise
	Inner    bool // other flows hand over to it, and it is not offered to people

	// What checking its steps finds.
	Callees map[*syntax.Stmt]*Definition // of each CALL and NEXT
	Steered []Steer                      // where its judges steer it
	Writes  bool                         // it hands out cards that write, or takes changes back
	UsesGit bool                         // it calls a function that needs the run's snapshots

	judges     []string
	reaches    []*Definition // that it calls or hands over to
	types      *types.Reader
	checked    bool
	paramPairs []yml.Pair
	roles      []string // that it hands cards to
	warnings   diag.List
	problems   diag.List
}

// Builtin reports whether the definition is part of the program, and not of a home.
func (d *Definition) Builtin() bool {
	return strings.HasPrefix(d.File.File.Path, library.BuiltinPrefix)
}

func (d *Definition) ref() Ref { return Ref{d.Layer.Folder(), d.Name} }

// Reachable returns the definition and all that it can call or hand over to.
func (d *Definition) Reachable() []*Definition {
	all, seen := []*Definition{d}, map[*Definition]bool{d: true}
	for i := 0; i < len(all); i++ {
		for _, next := range all[i].reaches {
			if !seen[next] {
				seen[next] = true
				all = append(all, next)
			}
		}
	}
	return all
}

// Definition returns a definition with its signature loaded, or nil if there is none.
func (p *Program) Definition(layer primitives.Layer, name string) *Definition {
	p.mu.Lock()
	defer p.mu.Unlock()
	ref := Ref{layer.Folder(), name}
	d, tried := p.definitions[ref]
	if tried {
		return d
	}
	if file := p.file(ref); file != nil {
		d = &Definition{Name: name, Layer: layer, File: file, Params: types.Record()}
		if file.HasSteps {
			p.readSignature(d)
		}
	}
	p.definitions[ref] = d
	return d
}

// frontMatter checks a file's type and keys, and returns the values that it gives. Unknown keys pass, since
// people add their own, unless they are a slip for a known one.
func frontMatter(file *syntax.File, known ...string) map[string]*yml.Node {
	known = append(known, "type")
	values := map[string]*yml.Node{}
	for _, p := range file.Fields {
		if slices.Contains(known, p.Name) {
			values[p.Name] = file.Field(p.Name)
		} else if near := diag.Slip(p.Name, known); near != "" {
			file.Front.Report(p.Key, diag.UnknownName, "unknown key %q; did you mean %q?", p.Name, near)
			file.Front.Broken = true // or all that it declares would be unknown
		}
	}
	return values
}

// requireType reports a file whose type disagrees with its folder.
func requireType(file *syntax.File, want string) {
	if n := file.Field("type"); n != nil && !strings.EqualFold(file.Front.Text(n), want) {
		file.Front.Report(n, diag.LayerContract, "the type is %q, but the file is in the folder %ss; change one of them", n.Value, want)
	}
}

func (p *Program) readSignature(d *Definition) {
	source := d.File.Front
	front := frontMatter(d.File, "params", "returns", "types", "owns", "subject", "judges", "worktree", "inner")
	requireType(d.File, d.Layer.String())
	d.types = p.typeReader(d.File, front["types"])
	d.paramPairs = source.Pairs(front["params"])
	for _, pair := range d.paramPairs {
		param, _ := d.types.Field(pair)
		if problem := badVariable(param.Name); problem != "" {
			source.Report(pair.Key, diag.Syntax, "%s", problem)
		}
		if param.Optional {
			param.AllowEmpty()
		}
		d.Params.Fields = append(d.Params.Fields, param)
	}
	if front["returns"] != nil {
		d.Returns = d.types.Type(front["returns"])
	}
	d.Owns = source.Texts(front["owns"])
	d.Subject = source.Text(front["subject"])
	d.judges = source.Texts(front["judges"])
	d.Worktree = source.Bool(front["worktree"])
	d.Inner = source.Bool(front["inner"])
	for _, key := range []string{"subject", "judges", "worktree", "inner"} {
		if front[key] != nil && d.Layer != primitives.Flow {
			source.Report(front[key], diag.LayerContract, "only a flow has %s", key)
		}
	}
	if d.Subject != "" && d.Params.Field(d.Subject) == nil {
		source.Report(front["subject"], diag.UnknownName, "the subject %q is not a parameter%s", d.Subject, diag.Hint(d.Subject, d.Params.FieldNames()))
	}
	for _, n := range yml.Items(front["judges"]) {
		if p.role(n.Value) == nil {
			source.Report(n, diag.UnknownName, "unknown role %q%s", n.Value, diag.Hint(n.Value, p.Names(library.Roles)))
		}
	}
}

// Signature writes a definition's parameters as its front matter does.
func (d *Definition) Signature() string {
	var params []string
	for _, f := range d.Params.Fields {
		param := f.Name + ": " + f.Type.String()
		if f.Default != nil {
			value, _ := yml.DumpLine(f.Default) // it was read from YAML
			param += " = " + value
		}
		params = append(params, param)
	}
	return d.Name + "(" + strings.Join(params, ", ") + ")"
}
