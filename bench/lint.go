package main

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

func lintAll(s *site) (result, error) {
	ours, theirs := definitions(1000), workflows(1000)
	r, err := s.lint(ours, theirs, false)
	r.note = fmt.Sprintf("The definitions have 100 lines each and %d KB in all, and the workflows 98 lines and %d KB. No two are alike.", size(ours)/1000, size(theirs)/1000)
	return r, err
}

func lintOne(s *site) (result, error) {
	r, err := s.lint(definitions(1), workflows(1), true)
	r.note = "The one file is a flow, and its lint also checks the built-in definitions, roles and schemas that it reaches."
	return r, err
}

func size(corpus files) (bytes int) {
	for _, text := range corpus {
		bytes += len(text)
	}
	return bytes
}

// lint times both linters on clean files, which they are given by name or else find for themselves.
func (s *site) lint(definitions, workflows files, byName bool) (result, error) {
	actionlint, err := s.actionlint()
	if err != nil {
		return result{}, err
	}
	ours := &command{name: "layers", args: []string{s.layers, "lint"}, inputs: definitions, check: silent}
	peer := &command{name: "actionlint", args: []string{actionlint, "-shellcheck=", "-pyflakes="}, inputs: workflows, check: silent}
	if byName {
		ours.args, peer.args = slices.AppendSeq(ours.args, maps.Keys(definitions)), slices.AppendSeq(peer.args, maps.Keys(workflows))
	}
	err = errors.Join(
		files{"layers.yaml": "checks:\n  test: {run: \"go test -json ./...\", report: go-json}\n"}.write(s.folder(ours)),
		files{".git/HEAD": "ref: refs/heads/main\n"}.write(s.folder(peer)), // by which actionlint knows a project
		s.catches(*ours, "```layers\n", "```layers\nPRESENT no_such_name\n"),
		s.catches(*peer, "\njobs:\n", "\nrun-name: ${{ no_such_name }}\njobs:\n"))
	if err != nil {
		return result{}, err
	}
	return s.race(ours, peer)
}

func silent(output string) error {
	if output != "" {
		return errors.New("the lint is not clean")
	}
	return nil
}

// catches proves that a linter's silence means something: with a mistake put in every file, it must name them all.
func (s *site) catches(linter command, right, wrong string) error {
	broken := files{}
	for name, text := range linter.inputs {
		broken[name] = strings.Replace(text, right, wrong, 1)
	}
	linter.exit, linter.check = 1, func(output string) error {
		for name := range broken {
			if !strings.Contains(output, name+":") {
				return fmt.Errorf("it missed the mistake in %s", name)
			}
		}
		return nil
	}
	if err := broken.write(s.folder(&linter)); err != nil {
		return err
	}
	_, err := s.run(&linter)
	return err
}
