// Package worker holds the performers of cards, but for the host, which is whoever started the run.
// A worker acts only through the tools that it is handed.
package worker

import (
	"context"
	"fmt"

	"layers/internal/workspace"
)

// Finish is the tool that hands in the packet, which is its arguments.
const Finish = "finish"

// A Reply is what a tool call gave.
type Reply struct {
	Text    string
	Refused bool // Text is the reason, and the worker may try something else
}

// A Job is one card, with all that a worker has to do it with.
//
// After a crash the worker starts the job again from the top. Its calls then get their recorded replies, so it
// must make the same ones in the same order, and take anything else that may vary through Remember.
type Job struct {
	Role string
	Card string
	// Memos holds what this worker returned from its earlier cards in the run.
	Memos []string
	// Call uses a tool. An error ends the job, and the worker returns it.
	Call func(tool string, args any) (Reply, error)
	// Remember returns what get gave the first time that the job came this way.
	Remember func(label string, get func() (string, error)) (string, error)
}

// A Worker does cards.
type Worker interface {
	// Do works until Finish accepts a packet. It returns what it wants to find in the Memos of its later jobs.
	Do(ctx context.Context, job *Job) (memo string, err error)
}

// New returns the worker that an entry of layers.yaml describes. read gives a file under the root.
func New(name string, config workspace.Worker, read func(path string) (string, error)) (Worker, error) {
	if config.Kind == workspace.ScriptKind {
		return &script{file: config.File, read: read}, nil
	}
	return nil, fmt.Errorf("the worker %q has `kind: %s`, which this version does not have; use host or script", name, config.Kind)
}
