package runner

// This file reads just enough of a makefile to see what a target runs. It follows no include and takes no conditional
// into account, so whoever uses a recipe must be able to do without it.

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// A makefile is the rules and variables of the file that make would read in a folder.
type makefile struct {
	rules     map[string]*makeRule
	variables map[string]string
	exported  []string
}

type makeRule struct {
	prerequisites string
	recipe        []string
}

var (
	makeAssignment = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(export\s+)?([\w.-]+)\s*(\?=|\+=|:{0,2}=)\s*([^#]*)`)
	})
	makeRuleLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([^\s#:=][^#:=]*)::?([^=#;]*)(?:;(.*)|#.*)?$`) })
)

// makeTargets returns the folder and the targets of a simple command that runs make.
func makeTargets(words []string) (dir string, targets []string, isMake bool) {
	if program := path.Base(words[0]); program != "make" && program != "gmake" {
		return "", nil, false
	}
	dir = "."
	for i := 1; i < len(words); i++ {
		if words[i] == "-C" && i+1 < len(words) {
			i++
			dir = words[i]
		} else if !strings.HasPrefix(words[i], "-") && !strings.Contains(words[i], "=") {
			targets = append(targets, words[i])
		}
	}
	return dir, targets, true
}

func readMakefile(f Folder) *makefile {
	m := &makefile{rules: map[string]*makeRule{}, variables: map[string]string{"MAKE": "make", "CURDIR": "$$PWD", "PWD": "$$PWD"}}
	text := cmp.Or(f.Read("GNUmakefile"), f.Read("makefile"), f.Read("Makefile"))
	text = strings.NewReplacer("\\\r\n", " ", "\\\n", " ", "\r\n", "\n").Replace(text)
	var current []*makeRule
	for line := range strings.SplitSeq(text, "\n") {
		if command, isRecipe := strings.CutPrefix(line, "\t"); isRecipe {
			for _, rule := range current {
				rule.recipe = append(rule.recipe, command)
			}
		} else if parts := makeAssignment().FindStringSubmatch(line); parts != nil {
			m.assign(parts[2], parts[3], strings.TrimSpace(parts[4]), parts[1] != "")
		} else if parts := makeRuleLine().FindStringSubmatch(line); parts != nil {
			current = m.addRule(strings.Fields(parts[1]), parts[2], parts[3])
		}
	}
	return m
}

func (m *makefile) assign(name, operator, value string, isExported bool) {
	old, isSet := m.variables[name]
	switch {
	case operator == "+=":
		m.variables[name] = strings.TrimSpace(old + " " + value)
	case operator != "?=" || !isSet:
		m.variables[name] = value
	}
	if isExported {
		m.exported = appendNew(m.exported, name)
	}
}

func (m *makefile) addRule(targets []string, prerequisites, command string) (rules []*makeRule) {
	for _, target := range targets {
		if m.rules[target] == nil {
			m.rules[target] = &makeRule{}
		}
		rule := m.rules[target]
		rule.prerequisites += " " + prerequisites
		if command != "" {
			rule.recipe = append(rule.recipe, command)
		}
		rules = append(rules, rule)
	}
	return rules
}

// maxExpansions bounds the variables that are filled in for one text, since a variable may hold itself.
const maxExpansions = 200

// expand fills in the variables of a text, which makes it shell text. exact is false if the text uses a function of make.
func (m *makefile) expand(text string) (shell string, exact bool) {
	exact = true
	for range maxExpansions {
		before, after, found := strings.Cut(text, "$")
		shell += before
		if !found || after == "" {
			return shell, exact
		}
		name, rest := makeReference(after)
		value, isSet := m.variables[name]
		command, isShell := strings.CutPrefix(name, "shell ")
		switch {
		case name == "$":
			shell, text = shell+"$", rest
		case isShell:
			text = "$$(" + command + ")" + rest
		case isSet:
			text = value + rest
		default: // make takes it from the environment, where it is most likely not set.
			exact = exact && !strings.ContainsAny(name, " :@<^*")
			text = rest
		}
	}
	return shell, false
}

// makeReference splits the text after a dollar sign into the name that it refers to, and the rest.
func makeReference(text string) (name, rest string) {
	if text[0] != '(' && text[0] != '{' {
		return text[:1], text[1:]
	}
	depth := 0
	for i, r := range text {
		switch r {
		case '(', '{':
			depth++
		case ')', '}':
			depth--
		}
		if depth == 0 {
			return text[1:i], text[i+1:]
		}
	}
	return text, ""
}

// commands returns the lines of a target's own recipe as shell text.
func (m *makefile) commands(target string) (lines []string, exact bool) {
	exact = true
	for _, line := range m.rules[target].recipe {
		shell, isExact := m.expand(line)
		exact = exact && isExact
		shell = strings.TrimLeft(shell, "@-+ \t")
		if shell != "" && !strings.HasPrefix(shell, "#") {
			lines = append(lines, strings.Join(strings.Fields(shell), " "))
		}
	}
	return lines, exact
}

// inOrder returns some targets with all that they need, in the order in which make would run them.
func (m *makefile) inOrder(targets []string) (ordered []string) {
	seen := map[string]bool{}
	var visit func(target string)
	visit = func(target string) {
		if seen[target] || m.rules[target] == nil {
			return
		}
		seen[target] = true
		prerequisites, _ := m.expand(m.rules[target].prerequisites)
		for prerequisite := range strings.FieldsSeq(prerequisites) {
			visit(prerequisite)
		}
		ordered = append(ordered, target)
	}
	for _, target := range targets {
		visit(target)
	}
	return ordered
}

// script returns all that some targets run, as one shell script.
func (m *makefile) script(targets []string) string {
	var script []string
	for _, target := range m.inOrder(targets) {
		lines, _ := m.commands(target)
		script = append(script, slices.DeleteFunc(lines, func(line string) bool { return parseCalls(line) == nil })...)
	}
	return strings.Join(script, "\n")
}

// notForTests matches the targets and commands that a run of the tests does without. They lint, rewrite files or use the network.
var notForTests = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(echo|printf) |lint|vet|fmt|format|check|install|deps|setup|env|tools|download|tidy|clean|sync`)
})

// plainCommand returns one command line that does what a target does up to its runner, so that arguments can reach the
// runner. It returns "" unless the target starts just one runner, in a way that is understood in full.
func (m *makefile) plainCommand(f Folder, target string) string {
	var steps []string
	found := ""
	for _, name := range m.exported {
		value, exact := m.expand(m.variables[name])
		if !exact {
			return ""
		}
		steps = append(steps, "export "+name+`="`+value+`"`)
	}
	for _, each := range m.inOrder([]string{target}) {
		lines, exact := m.commands(each)
		at := slices.IndexFunc(lines, func(line string) bool { return Inspect(f, line).Runner != nil })
		if at < 0 {
			if len(lines) > 0 && !notForTests().MatchString(each) {
				steps = append(steps, "make "+each)
			}
			continue
		}
		if found != "" || !exact || !Inspect(f, strings.Join(lines, "\n")).takesArgs {
			return ""
		}
		for _, line := range lines[:at] {
			if !notForTests().MatchString(line) {
				steps = append(steps, "("+line+")") // make gives each line a shell of its own.
			}
		}
		found = strings.Join(append(steps, lines[at]), " && ")
	}
	return found
}
