package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
)

// words makes up text. Its seed is fixed, so every run has the same inputs.
type words struct {
	*rand.Rand
	nouns, verbs, adjectives []string
}

func newWords() *words {
	return &words{
		Rand: rand.New(rand.NewPCG(1, 2)),
		nouns: strings.Fields("parser cache schema release manifest index profile token queue bundle header cursor driver ledger " +
			"snapshot report archive channel client config decoder fixture gateway image journal layout metric module " +
			"packet policy record registry route scanner shard socket stream table template widget"),
		verbs: strings.Fields("check update rebuild review merge split rename measure document migrate trim publish " +
			"validate restore compare sort load retire extend repair"),
		adjectives: strings.Fields("stale shared new broken default remote empty signed nightly large public pending " +
			"nested legacy local final"),
	}
}

func pick[T any](w *words, from []T) T { return from[w.IntN(len(from))] }

func (w *words) noun() string { return pick(w, w.nouns) }

func (w *words) phrase() string {
	return fmt.Sprintf("%s the %s %s", pick(w, w.verbs), pick(w, w.adjectives), w.noun())
}

func (w *words) title() string {
	phrase := w.phrase()
	return strings.ToUpper(phrase[:1]) + phrase[1:]
}

func (w *words) sentence() string {
	return w.title() + pick(w, []string{", and then ", " before you ", ", but do not ", " if you must "}) + w.phrase() + "."
}

// name gives a file name that no other n shares.
func (w *words) name(n int) string { return fmt.Sprintf("%s-%s-%d", pick(w, w.verbs), w.noun(), n) }
