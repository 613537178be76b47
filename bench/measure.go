package main

import (
	"fmt"
	"slices"
	"syscall"
	"time"
)

// A race has at least minRounds, and more while its budget lasts, so that short work is repeated more often.
const (
	minRounds = 5
	maxRounds = 301
	budget    = 4 * time.Second

	// slowRounds is how often work is done that takes tens of seconds.
	slowRounds = 3
)

// A sample is what a piece of work cost. A field that was not measured is zero.
type sample struct {
	time  time.Duration
	peak  int64 // resident bytes
	syncs int
	text  int // bytes that a model reads
	runs  int // of a whole test suite
}

// A trial does a piece of work once, and fails unless the work had its effect.
type trial func() (sample, error)

// A result is a job's figures.
type result struct {
	ours, theirs sample
	note         string
	skipped      bool // a program that the job needs is missing
}

// race runs two trials in turn, so that a change in the machine's load falls on both. The first round is not
// counted: it fills the caches, and leaves a workspace or a database that has been used. The peer may be nil.
func race(ours, peer trial) (result, error) {
	syscall.Sync() // or the first timed sync would pay for writing the inputs
	var samples [2][]sample
	var start time.Time
	for round := 0; round <= minRounds || round <= maxRounds && time.Since(start) < budget; round++ {
		if round == 1 {
			samples, start = [2][]sample{}, time.Now()
		}
		for side, try := range []trial{ours, peer} {
			if try == nil {
				continue
			}
			s, err := try()
			if err != nil {
				return result{}, err
			}
			samples[side] = append(samples[side], s)
		}
	}
	return result{ours: summary(samples[0]), theirs: summary(samples[1])}, nil
}

// slowRace is race for work that takes tens of seconds. It has fewer rounds, and counts each of them.
func slowRace(ours, peer trial) (result, error) {
	var samples [2][]sample
	for range slowRounds {
		for side, try := range []trial{ours, peer} {
			syscall.Sync() // or one side would pay for what the other has written
			s, err := try()
			if err != nil {
				return result{}, err
			}
			samples[side] = append(samples[side], s)
		}
	}
	note := fmt.Sprintf("The time in checks and that of a worktree are medians of %d runs.", slowRounds)
	return result{ours: summary(samples[0]), theirs: summary(samples[1]), note: note}, nil
}

// summary gives the median time, and the worst of the other figures.
func summary(samples []sample) (all sample) {
	var times []time.Duration
	for _, s := range samples {
		times, all.peak, all.syncs = append(times, s.time), max(all.peak, s.peak), max(all.syncs, s.syncs)
	}
	if slices.Sort(times); len(times) > 0 {
		all.time = times[len(times)/2]
	}
	return all
}
