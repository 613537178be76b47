package scenario

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"layers/internal/diag"
	"layers/internal/runner"
	"layers/internal/types"
	"layers/internal/worker"
	"layers/internal/yml"
)

// The kinds of entry that move a story on.
const (
	kindExec    = "exec"
	kindAsk     = "ask"
	kindCard    = "card"
	kindCheck   = "check"
	kindCancel  = "cancel"
	kindDone    = "done"
	kindFailed  = "failed"
	kindRefused = "refused"
	kindEnd     = "end"
)

// moves has the other keys that each of those takes. The rest of the kinds are in asides.
var moves = map[string]string{
	kindExec: "", kindCancel: "", kindDone: "", kindFailed: "", kindRefused: "", kindEnd: "",
	kindAsk:   "options has lacks answer",
	kindCard:  "tier effort context has lacks calls packet fails",
	kindCheck: "with pass fail skip broken ran code output partial hung reused focus",
}

// An entry is one line of a story. Its first key is its kind.
type entry struct {
	kind  string
	file  *diag.File
	at    diag.Span
	texts []string // what its kind is given
	text  string   // the first of those

	has, lacks, options []string
	given               map[string]any // each key that is there, with its value
	calls               []call
	result              runner.Result // of a check
}

// A call is one that a worker makes.
type call struct {
	tool    string
	args    any
	at      diag.Span
	refused *string // a part of the reason, if it is meant to be refused
}

// value returns what a key is given, as text.
func (e *entry) value(key string) string { return types.Format(e.given[key]) }

func (e *entry) gives(key string) bool {
	_, found := e.given[key]
	return found
}

func readEntry(source *yml.Source, n *yml.Node) *entry {
	e := &entry{file: source.File, at: source.Span(n), given: map[string]any{}}
	var pairs []yml.Pair
	if !yml.IsMap(n) {
		e.kind = source.Text(n)
	} else if pairs = source.Pairs(n); len(pairs) > 0 {
		e.kind, e.at = pairs[0].Name, source.Span(pairs[0].Key)
	}
	keys, known := moves[e.kind]
	if a, isAside := asides()[e.kind]; isAside {
		keys = a.keys
	} else if !known {
		kinds := slices.AppendSeq(slices.Collect(maps.Keys(moves)), maps.Keys(asides()))
		slices.Sort(kinds)
		source.Problems.Add(e.file, e.at, diag.UnknownName, "an entry cannot start with %q%s", e.kind, diag.Hint(e.kind, kinds))
		return e
	}
	fields := map[string]*yml.Node{}
	if pairs != nil {
		fields = source.Fields(n, append(strings.Fields(keys), e.kind)...)
	}
	if e.kind != kindDone {
		e.texts = source.Texts(fields[e.kind])
	}
	if len(e.texts) > 0 && strings.TrimSpace(e.texts[0]) != "" {
		e.text = e.texts[0]
	} else if !slices.Contains([]string{kindDone, kindFailed, kindRefused, kindCancel, kindAsk, kindEnd}, e.kind) {
		source.Problems.Add(e.file, e.at, diag.Syntax, "%s needs a value", e.kind)
	}
	e.has, e.lacks, e.options = source.Texts(fields["has"]), source.Texts(fields["lacks"]), source.Texts(fields["options"])
	switch {
	case e.kind == kindExec && !yml.IsList(fields[kindExec]):
		e.texts = words(e.text)
	case e.kind == kindCard:
		e.readCalls(source, fields)
	case e.kind == kindCheck:
		e.readResult(source, fields)
	case slices.Contains([]string{"write", "edit", "remove", "file", "absent"}, e.kind):
		if at := slices.IndexFunc(e.texts, func(name string) bool { return !isLocal(name) }); at >= 0 {
			source.Report(fields[e.kind], diag.ProtectedPath, "%q is no path under the root; write it as dir/name", e.texts[at])
		}
	}
	if len(e.texts) > 1 && slices.Contains([]string{"write", "edit", "remove", "file", "table", kindCard, kindCheck}, e.kind) {
		source.Report(fields[e.kind], diag.Type, "%s takes one value; give each its own entry", e.kind)
	}
	source.Pairs(fields["with"]) // which must be a map
	for _, p := range pairs[min(len(pairs), 1):] {
		if yml.IsNull(p.Value) {
			source.Report(p.Key, diag.Syntax, "%s needs a value", p.Name)
		}
	}
	for _, p := range pairs { // last, since this changes the nodes
		if !yml.IsNull(p.Value) || p.Name != kindDone {
			e.given[p.Name] = source.Value(p.Value)
		}
	}
	return e
}

// words splits a command line at the spaces that are in no quotes.
func words(line string) []string {
	word, quoted := regexp.MustCompile(`(?:"[^"]*"|'[^']*'|\S)+`), regexp.MustCompile(`"([^"]*)"|'([^']*)'`)
	all := word.FindAllString(line, -1)
	for i := range all {
		all[i] = quoted.ReplaceAllString(all[i], "$1$2")
	}
	return all
}

func (e *entry) readCalls(source *yml.Source, fields map[string]*yml.Node) {
	for _, n := range yml.Items(fields["calls"]) {
		pairs := source.Pairs(n)
		if len(pairs) == 0 || len(pairs) > 2 || len(pairs) == 2 && pairs[1].Name != kindRefused {
			source.Report(n, diag.Syntax, "a call is a tool with its arguments, as in `read: {path: a.go}`, and then perhaps `refused: REASON`")
			continue
		}
		c := call{tool: pairs[0].Name, at: source.Span(pairs[0].Key), args: source.Value(pairs[0].Value)}
		if len(pairs) == 2 {
			c.refused = new(source.Text(pairs[1].Value))
		}
		e.calls = append(e.calls, c)
	}
	if fields["fails"] != nil {
		source.Choice(fields["fails"], string(diag.KindWorker), string(diag.KindBudget))
	} else if n := len(e.calls); n == 0 || e.calls[n-1].tool != worker.Finish || e.calls[n-1].refused != nil {
		e.calls = append(e.calls, call{tool: worker.Finish, at: e.at, args: source.Value(fields["packet"])})
	}
}

// readResult takes tests as a list of names, or as such lists by suite.
func (e *entry) readResult(source *yml.Source, fields map[string]*yml.Node) {
	r := runner.Result{Ran: fields["ran"] == nil || source.Bool(fields["ran"]), Broken: source.Texts(fields["broken"]), Stdout: source.Text(fields["output"])}
	for _, status := range []runner.Status{runner.Pass, runner.Fail, runner.Skip} {
		suites := []yml.Pair{{Name: "test", Value: fields[string(status)]}}
		if n := suites[0].Value; n != nil && n.ShortTag() == "!!bool" {
			source.Report(n, diag.Type, "%s takes the names of tests; for a check that just fails, write `code: 1`", status)
		} else if yml.IsMap(n) {
			suites = source.Pairs(suites[0].Value)
		}
		for _, suite := range suites {
			for _, name := range source.Texts(suite.Value) {
				test := runner.Test{Suite: suite.Name, Name: name, Status: status}
				if status == runner.Fail {
					test.Message = r.Stdout
				}
				r.Tests = append(r.Tests, test)
			}
		}
	}
	r.Built = r.Broken == nil
	r.Reused = source.Bool(fields["reused"])
	r.Partial, r.Hung = source.Bool(fields["partial"]), source.Texts(fields["hung"])
	if !r.Pass() {
		r.Code = 1
	}
	if n := fields["code"]; n != nil {
		var err error
		if r.Code, err = strconv.Atoi(source.Text(n)); err != nil {
			source.Report(n, diag.Type, "an exit code is a whole number")
		}
	}
	if !r.Pass() {
		r.Detail = cmp.Or(r.Stdout, r.Summary())
	}
	e.result = r
}
