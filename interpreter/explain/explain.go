// Package explain says what a flow can do, before anyone runs it. All of it is read from the definitions.
package explain

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"layers/internal/diag"
	"layers/internal/table"
	"layers/internal/workspace"
	"layers/interpreter/check"
	"layers/interpreter/expression"
	"layers/interpreter/syntax"
	"layers/primitives"
)

// An Explanation is of one flow, with all that it can call or hand over to. What is computed is shown as it is written.
type Explanation struct {
	Flow        string   `json:"flow"`
	Description string   `json:"description"`
	HandsOverTo []string `json:"hands_over_to"`
	Worktree    bool     `json:"worktree"`
	Asks        []Fact   `json:"asks"`
	Steers      []Fact   `json:"steers"`
	Cards       []Fact   `json:"cards"`
	Writes      []Fact   `json:"writes"`
	Runs        []Fact   `json:"runs"`
	MostCards   string   `json:"most_cards"`
	Assumes     []string `json:"assumes"` // the defaults that MostCards rests on
}

// A Fact is one thing that can happen, and the first place where it can.
type Fact struct {
	What string `json:"what"`
	At   string `json:"at"`
}

// written returns an argument on one line, without the quotes of a plain text, and a named text in place of its name.
func written(d *check.Definition, s *syntax.Stmt, word string) string {
	arg := s.Arg(word)
	if arg == nil {
		return ""
	}
	text := arg.Text
	if heading, named := strings.CutPrefix(text, `text("`); named {
		if section, err := d.File.Section(strings.TrimSuffix(heading, `")`)); err == nil {
			text = diag.Brief(d.File.File.Slice(d.File.Content(section)))
		}
	} else if arg.Expr != nil && arg.Expr.IsText() {
		text = text[1 : len(text)-1]
	}
	return oneLine(text)
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func place(d *check.Definition, s *syntax.Stmt) string {
	line, _ := d.File.File.Position(s.At.Start)
	return fmt.Sprintf("%s:%d", d.File.File.Path, line)
}

func add(facts *[]Fact, what, at string) {
	if !slices.ContainsFunc(*facts, func(f Fact) bool { return f.What == what }) {
		*facts = append(*facts, Fact{what, at})
	}
}

// An explainer gathers the facts of an Explanation.
type explainer struct {
	*Explanation
	config  *workspace.Config
	origins origins
}

// Flow explains a flow that has been loaded.
func Flow(flow *check.Definition, config *workspace.Config) *Explanation {
	e := explainer{&Explanation{Flow: flow.Name, Description: flow.File.Summary, Worktree: flow.Worktree,
		HandsOverTo: []string{}, Asks: []Fact{}, Steers: []Fact{}, Cards: []Fact{}, Writes: []Fact{}, Runs: []Fact{}}, config, originsOf(flow)}
	if _, found := config.Checks[workspace.SetupCheck]; found && flow.Worktree {
		add(&e.Runs, e.check(workspace.SetupCheck), workspace.ConfigFile)
	}
	var steers []check.Steer
	for _, d := range flow.Reachable() {
		if d.Layer == primitives.Flow && d != flow {
			e.HandsOverTo = append(e.HandsOverTo, d.Name)
		}
		steers = append(steers, d.Steered...)
		if !isMove(d) || !d.Builtin() { // the built-in's callers say more
			syntax.Walk(d.File.AllSteps(), func(s *syntax.Stmt) { e.take(d, s) })
		}
	}
	roles := map[*syntax.Stmt][]string{} // an IF is met once for each way that leads to it
	for _, steer := range steers {
		roles[steer.If] = append(roles[steer.If], steer.Roles...)
	}
	for _, steer := range steers {
		who := strings.Join(slices.Compact(slices.Sorted(slices.Values(roles[steer.If]))), " and ")
		add(&e.Steers, who+", at IF "+written(steer.In, steer.If, ""), place(steer.In, steer.If))
	}
	e.MostCards, e.Assumes = mostCards(flow, e.origins)
	return e.Explanation
}

func isMove(d *check.Definition) bool {
	return d.Name == primitives.Move && d.Layer == primitives.Sequence
}

var hole = regexp.MustCompile(`{{\w+}}`)

// text gives a quoted origin, with the holes filled that can have only one text.
func (e explainer) text(from origin) string {
	unquoted := func(o origin) string { return o.source()[1 : len(o.source())-1] }
	return strings.ReplaceAll(hole.ReplaceAllStringFunc(unquoted(from), func(name string) string {
		if found := e.origins.named(variable{from.in, strings.Trim(name, "{}")}); len(found) == 1 && found[0].isText() {
			return unquoted(found[0])
		}
		return name
	}), "{{home}}", e.config.Home)
}

// values gives what an expression can stand for, each as a text or else as the source that computes it.
func (e explainer) values(d *check.Definition, expr *expression.Expr, text func(string) string, computed string) (all []string) {
	for _, from := range e.origins.of(d, expr) {
		value := fmt.Sprintf(computed, from.source())
		if from.isText() {
			value = text(e.text(from))
		}
		if !slices.Contains(all, value) {
			all = append(all, value)
		}
	}
	return all
}

func (e explainer) files(d *check.Definition, expr *expression.Expr) []string {
	return e.values(d, expr, strings.TrimSpace, "the file that `%s` names")
}

func (e explainer) check(name string) string {
	switch c, found := e.config.Checks[name]; {
	case found && c.Effect:
		return name + ": " + oneLine(c.Run) + " (it acts on the world, outside the sandbox)"
	case found:
		return name + ": " + oneLine(c.Run)
	case strings.Contains(name, "{{"):
		return "whichever check " + name + " names"
	}
	return name + ", which " + workspace.ConfigFile + " does not have"
}

func (e explainer) card(d *check.Definition, s *syntax.Stmt) string {
	clause := func(word, before string) string {
		if s.Arg(word) == nil {
			return ""
		}
		return before + strings.Join(e.values(d, s.Arg(word).Expr, strings.TrimSpace, "`%s`"), " or ")
	}
	return s.Arg("").Text + clause("IN", ", one for each of ") + cmp.Or(clause("WRITES", "; may change "), "; read-only") +
		clause("READS", "; may read ") + clause("CHECKS", "; may run ")
}

func (e explainer) take(d *check.Definition, s *syntax.Stmt) {
	at := place(d, s)
	addEach := func(facts *[]Fact, before string, values []string) {
		for _, value := range values {
			add(facts, before+value, at)
		}
	}
	addTable := func(t *table.Schema) {
		add(&e.Writes, "the table "+t.Name+" in "+path.Join(e.config.Home, t.File), at)
	}
	switch verb := s.Form.Verb; {
	case s.Form == primitives.Ask:
		answer := "free text"
		if options := written(d, s, "OPTIONS"); options != "" && s.Site.Many {
			answer = "any of " + options
		} else if options != "" {
			answer = "one of " + options
		}
		add(&e.Asks, written(d, s, "")+" ("+answer+")", at)
	case s.Form == primitives.Delegate:
		add(&e.Cards, e.card(d, s), at)
	case s.Form == primitives.VerifyCheck:
		addEach(&e.Runs, "", e.values(d, s.Arg("CHECK").Expr, e.check, "whichever check `%s` names"))
	case s.Form == primitives.Call && isMove(d.Callees[s]):
		for _, arg := range s.Args[0].Named {
			addEach(&e.Writes, "the "+arg.Text+" of a move: ", e.files(d, arg.Expr))
		}
	case verb == primitives.Set.Verb || verb == primitives.Reset.Verb:
		add(&e.Writes, "state: "+cmp.Or(s.Site.Section, primitives.AllState), at)
	case verb != primitives.WriteText.Verb && verb != primitives.UpdatePatch.Verb:
	case s.Site.Table == nil:
		addEach(&e.Writes, "", e.files(d, s.Arg("").Expr))
	case s.Arg("IN") != nil:
		addEach(&e.Writes, "the table "+s.Site.Table.Name+" in ", e.files(d, s.Arg("IN").Expr))
	default:
		addTable(s.Site.Table)
		if s.Form.Slot("ARCHIVE") >= 0 {
			addTable(s.Site.Archive)
		}
	}
}
