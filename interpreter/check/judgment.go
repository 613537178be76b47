package check

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"layers/internal/diag"
	"layers/interpreter/expression"
	"layers/interpreter/syntax"
	"layers/primitives"
)

// This file is the rule undeclared-judgment. It follows each packet through variables, calls and hand-overs.
// A variable's Word is that of everything ever assigned to it, so the steps are walked until nothing grows.

type words = map[string]*expression.Word

// A judge walks one definition, for one set of arguments.
type judge struct {
	def    *Definition
	flow   *Definition  // whose `judges` apply, and who is told
	site   *syntax.Stmt // the flow's CALL that led here, or nil in the flow itself
	scope  map[string]*slot
	slots  map[*syntax.Stmt]*slot
	result slot
	grown  bool
	caught int                   // how many CATCH blocks would take a FAIL here
	handed map[*Definition]words // the arguments that each flow has been handed so far
	done   map[sectionUse]*sectionWords
	gives  *slot // takes the value of a RETURN: the result, or what the current section gives back
}

// A Steer is an IF that a worker's word decides, with nobody asked.
type Steer struct {
	In    *Definition
	If    *syntax.Stmt
	Roles []string
}

// A sectionUse is a section, and whether a CATCH would take its FAIL.
type sectionUse struct {
	section *syntax.Section
	caught  bool
}

// sectionWords is the Words of all that any DO has passed to a section, and of what the section gives back.
type sectionWords struct {
	takes  map[string]*slot
	gives  slot
	walked bool // in this walk of the flow
}

type slot struct{ word *expression.Word }

func checkJudgments(d *Definition) {
	if len(d.roles) > 0 && d.Layer == primitives.Flow {
		(&judge{def: d, flow: d, handed: map[*Definition]words{}}).run(nil)
	}
}

func (j *judge) run(args words) *expression.Word {
	j.slots = map[*syntax.Stmt]*slot{}
	j.done = map[sectionUse]*sectionWords{}
	j.gives = &j.result
	params := map[string]*slot{}
	for _, param := range j.def.Params.Fields {
		params[param.Name] = &slot{args[param.Name]}
	}
	for j.grown = true; j.grown; {
		j.grown, j.scope = false, maps.Clone(params)
		for _, section := range j.done {
			section.walked = false
		}
		j.block(j.def.File.Body)
	}
	return j.result.word
}

func (j *judge) of(e *expression.Expr) *expression.Word {
	return e.Word(func(name string) *expression.Word {
		if s := j.scope[name]; s != nil {
			return s.word
		}
		return nil
	})
}

// maxWordDepth stops a record that is put inside itself, which is a type error anyway, from growing for ever.
const maxWordDepth = 16

func depth(w *expression.Word) (deepest int) {
	if w == nil {
		return 0
	}
	for _, field := range w.Fields {
		deepest = max(deepest, depth(field))
	}
	return deepest + 1
}

func (j *judge) add(s *slot, w *expression.Word) {
	if depth(w) > maxWordDepth {
		w = w.Flat()
	}
	if both := s.word.And(w); both != s.word {
		s.word, j.grown = both, true
	}
}

func (j *judge) declare(at *syntax.Stmt, name string) *slot {
	if j.slots[at] == nil {
		j.slots[at] = &slot{}
	}
	j.scope[name] = j.slots[at]
	return j.slots[at]
}

func (j *judge) block(steps []*syntax.Stmt) {
	for _, s := range steps {
		if s.Broken {
			continue
		}
		w := j.step(s)
		if s.Declares {
			j.declare(s, s.Var.Text)
		}
		if target := j.scope[s.Var.Text]; target != nil {
			j.add(target, w)
		}
		for _, part := range s.Parts() {
			if part.Broken { // Its steps have not been typed.
				continue
			}
			if part.Form == primitives.Catch && len(part.Args) > 0 {
				j.declare(part, part.Args[0].Text)
			}
			outer := j.caught
			if part == s && s.Part(primitives.Catch) != nil {
				j.caught++
			}
			j.block(part.Body)
			j.caught = outer
		}
	}
}

// step returns the Word of a statement's result. What a person answers or a file holds is nobody's.
func (j *judge) step(s *syntax.Stmt) *expression.Word {
	switch s.Form {
	case primitives.Assign:
		return j.of(s.Args[0].Expr)
	case primitives.Verify:
		verdict := j.of(s.Arg("").Expr).Flat()
		if because := s.Arg("BECAUSE"); because != nil && j.of(because.Expr) != nil {
			verdict = verdict.And(&expression.Word{Fields: words{"detail": j.of(because.Expr).Flat()}})
		}
		return verdict
	case primitives.Delegate:
		packet := &expression.Word{Fields: words{}}
		for _, f := range s.Site.Packet.Fields {
			packet.Fields[f.Name] = &expression.Word{Roles: []string{s.Arg("").Text}}
		}
		return packet
	case primitives.If:
		j.checkBranches(s, false)
		if j.flow.judges != nil {
			j.checkBranches(s, true)
		}
	case primitives.ForEach:
		w := j.of(s.Arg("IN").Expr)
		j.add(j.declare(s, s.Arg("").Text), w)
	case primitives.Repeat:
		if counter := s.Arg("AS"); counter != nil {
			j.declare(s, counter.Text)
		}
	case primitives.Return:
		if len(s.Args) > 0 {
			j.add(j.gives, j.of(s.Args[0].Expr))
		}
	case primitives.Call, primitives.Next:
		return j.invoke(s)
	case primitives.Do:
		return j.do(s)
	}
	if fallback := s.Arg("DEFAULT"); fallback != nil {
		return j.of(fallback.Expr)
	}
	return nil
}

// do follows Words into a section and out of it. Each walk of the flow walks a section once, so a Word that a later
// DO passes in is followed in the next walk.
func (j *judge) do(s *syntax.Stmt) *expression.Word {
	use := sectionUse{s.Section, j.caught > 0}
	section := j.done[use]
	if section == nil {
		section = &sectionWords{takes: map[string]*slot{}}
		j.done[use] = section
	}
	var with *expression.Word
	if arg := s.Arg("WITH"); arg != nil {
		with = j.of(arg.Expr)
	}
	for _, field := range s.Site.Takes.Fields {
		if section.takes[field.Name] == nil {
			section.takes[field.Name] = &slot{}
		}
		j.add(section.takes[field.Name], with.Field(field.Name))
	}
	if section.walked {
		return section.gives.word
	}
	section.walked = true

	outerScope, outerGives := j.scope, j.gives
	j.scope, j.gives = maps.Clone(section.takes), &section.gives
	for _, param := range j.def.Params.Fields {
		j.scope[param.Name] = outerScope[param.Name]
	}
	j.block(s.Section.Body)
	j.scope, j.gives = outerScope, outerGives
	return section.gives.word
}

func (j *judge) invoke(s *syntax.Stmt) *expression.Word {
	callee, args := j.def.Callees[s], words{}
	for _, arg := range s.Args[0].Named {
		if w := j.of(arg.Expr); w != nil {
			args[arg.Text] = w
		}
	}
	if callee == nil || len(args) == 0 {
		return nil
	}
	if s.Form == primitives.Call {
		inner := &judge{def: callee, flow: j.flow, site: cmp.Or(j.site, s), handed: j.handed, caught: j.caught}
		return inner.run(args)
	}
	next := &judge{def: callee, flow: callee, handed: j.handed}
	if j.handed[callee] == nil {
		j.handed[callee] = words{}
	}
	for name, w := range args {
		known := slot{j.handed[callee][name]}
		next.add(&known, w)
		j.handed[callee][name] = known.word
	}
	if next.grown {
		next.run(j.handed[callee])
	}
	return nil
}

// checkBranches looks at each branch from the first condition on a worker's word down: all of them depend on it.
// It takes either the roles that the flow lists as judges, or the others.
func (j *judge) checkBranches(s *syntax.Stmt, judged bool) {
	var steered *syntax.Stmt
	var roles []string
	for _, part := range s.Parts() {
		if steered == nil && !part.Broken && part.Form != primitives.Else {
			for _, role := range j.of(part.Args[0].Expr).Whose() {
				if slices.Contains(j.flow.judges, role) == judged {
					steered, roles = part, append(roles, role)
				}
			}
		}
		if steered == nil || len(part.Body) == 0 || part.Body[0].Broken || part.Body[0].Form == primitives.Ask {
			continue
		}
		switch fails := part.Body[0].Form == primitives.Fail; {
		case fails && j.caught == 0:
			continue
		case judged || fails: // the rule allows a FAIL, but with a CATCH the run goes on
			j.flow.Steered = append(j.flow.Steered, Steer{j.def, steered, roles})
		default:
			j.report(steered, strings.Join(roles, ", "))
		}
		return
	}
}

func (j *judge) report(steered *syntax.Stmt, roles string) {
	file := j.flow.File.File
	if j.site == nil {
		j.flow.problems.Add(file, steered.At, diag.UndeclaredJudgment,
			"the word of %s steers this IF; begin each branch with ASK or FAIL, or list the role under `judges:`", roles)
		return
	}
	line, _ := j.def.File.File.Position(steered.At.Start)
	j.flow.problems.Add(file, j.site.At, diag.UndeclaredJudgment,
		"through this CALL the word of %s steers the IF at %s:%d; have the person decide, or list the role under `judges:`",
		roles, j.def.File.File.Path, line)
}
