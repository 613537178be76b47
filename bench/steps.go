package main

import (
	"fmt"
	"strconv"
	"strings"
)

const longRun = 10_000

func appendLoop() string {
	return fmt.Sprintf("FOR EACH i IN 1..%d:\n  UPDATE \"out.txt\" APPEND \"line {{i}}\\n\"", longRun)
}

// appended gives out.txt as it is after n steps.
func appended(n int) files {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, "line %d\n", i+1)
	}
	return files{"out.txt": text.String()}
}

// appending gives the command that runs a flow whose steps append n lines.
func (s *site) appending(steps string, n int) *command {
	return &command{name: "layers", args: []string{s.layers, "exec", "work"}, inputs: workspace(steps), fresh: appended(0), leaves: appended(n)}
}

func (s *site) againstDBOS(steps string, n int) (result, error) {
	dbos, err := s.own("dbos")
	if err != nil {
		return result{}, err
	}
	return s.race(s.appending(steps, n), &command{name: "dbos", args: []string{dbos, strconv.Itoa(n)}, fresh: appended(0), leaves: appended(n)})
}

func oneStep(s *site) (result, error) {
	r, err := s.againstDBOS(`UPDATE "out.txt" APPEND "line 1\n"`, 1)
	r.note = "DBOS is given an application version, which spares it hashing its own binary at each start."
	return r, err
}

func manySteps(s *site) (result, error) {
	r, err := s.againstDBOS(appendLoop(), longRun)
	r.note = "The 10,000 steps are an unlike comparison: layers makes them one synced transaction, while DBOS records each step and by default syncs few of them."
	return r, err
}

// resume has two commands take turns on one workspace: the first runs up to a question, and the second answers it.
func resume(s *site) (result, error) {
	start := s.appending(appendLoop()+"\nreply = ASK \"Go on?\" OPTIONS [\"go\", \"stop\"]\nUPDATE \"out.txt\" APPEND reply", longRun)
	start.exit = 3
	answer := &command{name: "answer", in: start.name, args: []string{s.layers, "answer", "go"}, leaves: files{"out.txt": start.leaves["out.txt"] + "go"}}
	r, err := s.race(start, answer)
	return result{ours: r.theirs, theirs: r.ours}, err
}
