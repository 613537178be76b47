package interpreter

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"layers/internal/diag"
	"layers/internal/store"
	"layers/internal/types"
	"layers/interpreter/check"
	"layers/primitives"
)

// Exec runs a flow with arguments as they were typed, or continues the unfinished run on that subject.
// It does nothing unless all that the flow can reach loads.
func (e *Engine) Exec(ctx context.Context, name string, typed []string) (*Outcome, error) {
	program := e.Program()
	flow, err := loadFlow(program, name)
	if err != nil {
		return nil, err
	}
	args, err := bind(flow, typed)
	if err != nil {
		return nil, err
	}
	defer e.unlock()
	m := e.newMachine(ctx, &run{program: program, config: e.Workspace.Config, flow: flow, args: args})
	if err := m.begin(); err != nil {
		return nil, err
	}
	m.respell()
	header := store.Header{
		Flow: name, Started: e.Now().UnixMilli(), Config: e.Workspace.Config.Text, Definitions: program.Loaded().Texts(),
		Standing: entering(store.Standing{Status: store.Running}, flow, args),
	}
	if header.Args, err = store.Encode(args); err != nil {
		return nil, err
	}
	others, err := e.unfinished()
	if err != nil {
		return nil, err
	}
	if at := slices.IndexFunc(others, func(j *store.Journal) bool { return continues(j, flow, header) }); at >= 0 {
		note := ""
		if others[at].Header.Flow == name && !bytes.Equal(others[at].Header.Args, header.Args) {
			note = ", with the arguments that it was started with"
		}
		e.Progress(fmt.Sprintf("continuing run %s%s", others[at].ID(), note))
		return e.advance(ctx, others[at], nil)
	}
	if err := clash(header.Standing, others); err != nil {
		return nil, err
	}
	m.journal = e.store.NewRun(header)
	return m.drive()
}

func loadFlow(program *check.Program, name string) (*check.Definition, error) {
	flow := program.Definition(primitives.Flow, name)
	if flow == nil {
		for _, layer := range primitives.Layers() {
			if program.Definition(layer, name) != nil {
				return nil, refuse("%s is a %s, and only a flow can be started; CALL it from one", name, layer)
			}
		}
		return nil, refuse("there is no flow %q%s", name, diag.Hint(name, program.Names(primitives.Flow.Folder())))
	}
	problems := program.Load(check.Ref{Folder: primitives.Flow.Folder(), Name: name})
	for _, d := range flow.Reachable() {
		if d.Attempt != nil {
			problems.Add(d.File.File, d.Attempt.At, diag.Syntax, "this version cannot run ATTEMPT; TRY does the same, without taking changes back")
		}
		if d.Worktree != nil {
			problems.Add(d.File.File, d.File.Front.Span(d.Worktree), diag.Syntax, "this version cannot run a flow in a worktree")
		}
	}
	if err := problems.Err(); err != nil {
		return nil, err
	}
	if !flow.File.HasSteps {
		return nil, refuse("%s is prose: it has no ```layers block to run", flow.File.File.Path)
	}
	return flow, nil
}

// bind reads `ARG... name=value...`. What stands before an = and is no parameter's name is part of a value.
func bind(flow *check.Definition, typed []string) (map[string]any, error) {
	args, names := map[string]any{}, flow.Params.FieldNames()
	give := func(param *types.Field, text string) (err error) {
		if args[param.Name] != nil {
			return refuse("%s is given twice", param.Name)
		}
		if args[param.Name], err = types.ParseTyped(text, param.Type); err != nil {
			return refuse("%s: %v", param.Name, err)
		}
		return nil
	}
	var positional []string
	for _, text := range typed {
		name, value, named := strings.Cut(text, "=")
		if param := flow.Params.Field(name); named && param != nil {
			if err := give(param, value); err != nil {
				return nil, err
			}
		} else if near := diag.Slip(name, names); named && near != "" && len(name) > 2 {
			return nil, refuse("%s has no parameter %q; did you mean %q?", flow.Name, name, near)
		} else {
			positional = append(positional, text)
		}
	}
	for i := range flow.Params.Fields {
		switch param := &flow.Params.Fields[i]; {
		case args[param.Name] != nil:
		case len(positional) > 0:
			if err := give(param, positional[0]); err != nil {
				return nil, err
			}
			positional = positional[1:]
		case param.Default == nil:
			return nil, refuse("the argument %s is missing; the flow is %s", param.Name, flow.Signature())
		default:
			args[param.Name] = param.Default
		}
	}
	if len(positional) > 0 {
		return nil, refuse("%q is one argument too many; the flow is %s", positional[0], flow.Signature())
	}
	return args, nil
}

// respell spells each key among the arguments as its row does, so that 12 and wi-12 start the same run as WI-12.
// A table that cannot be read is left for the flow to report.
func (m *machine) respell() {
	for _, param := range m.flow.Params.Fields {
		for name := param.Type.Name; param.Type.Kind == types.KindKey && name != ""; {
			schema, _ := m.program.Table(name)
			if schema == nil || schema.File == "" {
				break
			}
			if t, err := m.env.Table(schema, nil); err == nil && t.Spelling(m.args[param.Name].(string)) != "" {
				m.args[param.Name] = t.Spelling(m.args[param.Name].(string))
				break
			}
			if name = schema.Archive; schema.Name != param.Type.Name {
				break
			}
		}
	}
}

// entering returns a run's standing once it is in a flow. A run keeps the first subject that it has.
func entering(s store.Standing, flow *check.Definition, args map[string]any) store.Standing {
	s.Flow, s.Writes = flow.Name, s.Writes || flow.Writes
	if s.Subject == "" && flow.Subject != "" {
		s.Subject, s.Keyed = types.Format(args[flow.Subject]), flow.Params.Field(flow.Subject).Type.Kind == types.KindKey
	}
	return s
}

func hasSubject(s store.Standing, subject string) bool {
	return s.Subject != "" && (s.Subject == subject || s.Keyed && types.SameKey(s.Subject, subject))
}

// continues reports whether to exec a flow is to ask for an unfinished run: one on its subject that is in the
// flow, came from it, or is where it leads. With no subject, that is a run of the same command.
func continues(j *store.Journal, flow *check.Definition, wanted store.Header) bool {
	if wanted.Standing.Subject == "" {
		return j.Header.Flow == flow.Name && bytes.Equal(j.Header.Args, wanted.Args)
	}
	return hasSubject(j.Standing, wanted.Standing.Subject) && (j.Header.Flow == flow.Name ||
		slices.ContainsFunc(flow.Reachable(), func(d *check.Definition) bool { return d.Layer == primitives.Flow && d.Name == j.Standing.Flow }))
}

// clash refuses a second run on one subject, and a second one whose workers write.
func clash(s store.Standing, others []*store.Journal) error {
	for _, j := range others {
		switch other := j.Standing; {
		case other.Ended():
		case hasSubject(other, s.Subject):
			return refuse("%s has an unfinished run of %s; carry it on with `layers resume %s`, or end it with `layers cancel %[3]s`", other.Subject, other.Flow, j.ID())
		case s.Writes && other.Writes:
			return refuse("the workers of run %s (%s) write in this checkout; finish that run, end it with `layers cancel %[1]s`, or work in another git worktree",
				j.ID(), strings.TrimSpace(other.Flow+" "+other.Subject))
		}
	}
	return nil
}
