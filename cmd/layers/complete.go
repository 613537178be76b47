package main

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"layers/internal/diag"
	"layers/internal/store"
	"layers/internal/workspace"
	"layers/interpreter"
)

// A source gives the words that can follow a command's arguments so far. On an error it gives what it has.
type source func(ctx context.Context, e *interpreter.Engine, args []string, typed string) []interpreter.Word

// complete teaches the shell the arguments of the commands. One that is not named here takes paths, or nothing.
func (c *cli) complete(root *cobra.Command) {
	sources := map[string]source{
		"exec": flowsAndArguments, "explain": first(flowsAndArguments), "answer": answers, "table": first(tables),
		"submit": first(runs(store.WaitCard)), "resume": first(runs("")), "cancel": first(runs("")), "show": first(allRuns),
	}
	for _, command := range root.Commands() {
		if words := sources[command.Name()]; words != nil {
			command.ValidArgsFunction = c.completion(words)
		}
		if command.Flags().Lookup("worker") != nil && command.ValidArgsFunction != nil {
			_ = command.RegisterFlagCompletionFunc("worker", c.completion(workers)) // the flag is there
		}
	}
	_ = root.MarkPersistentFlagDirname("directory") // and so is this
}

func (c *cli) completion(words source) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, typed string) (offered []string, directive cobra.ShellCompDirective) {
		directive = cobra.ShellCompDirectiveNoFileComp | cobra.ShellCompDirectiveKeepOrder
		e, err := c.engine()
		if err != nil {
			return nil, directive
		}
		ctx, stop := context.WithTimeout(cmd.Context(), 2*time.Second) // the shell must not hang on the workspace lock
		defer stop()
		unfinished := true
		for _, word := range words(ctx, e, args, typed) {
			// A model may have written an option, and some shells expand what they are offered.
			if strings.HasPrefix(word.Text, typed) && word.Text != "" && word.Text == diag.VisibleLine(word.Text) && !strings.ContainsAny(word.Text, "$`<>") {
				offered = append(offered, cobra.CompletionWithDesc(word.Text, diag.VisibleLine(diag.Brief(word.About))))
				unfinished = unfinished && strings.HasSuffix(word.Text, "=")
			}
		}
		if unfinished && offered != nil {
			directive |= cobra.ShellCompDirectiveNoSpace
		}
		return offered, directive
	}
}

// first is for a command with one argument.
func first(words source) source {
	return func(ctx context.Context, e *interpreter.Engine, args []string, typed string) []interpreter.Word {
		if len(args) > 0 {
			return nil
		}
		return words(ctx, e, args, typed)
	}
}

func flowsAndArguments(ctx context.Context, e *interpreter.Engine, args []string, typed string) (words []interpreter.Word) {
	if len(args) > 0 {
		return e.Arguments(ctx, args[0], args[1:], typed)
	}
	for _, entry := range interpreter.List(e.Program()) {
		if entry.Offered() {
			words = append(words, interpreter.Word{Text: entry.Name, About: entry.Description})
		}
	}
	return words
}

func tables(_ context.Context, e *interpreter.Engine, _ []string, _ string) (words []interpreter.Word) {
	for _, schema := range e.Program().AllTables() {
		words = append(words, interpreter.Word{Text: schema.Name, About: schema.File})
	}
	return words
}

func workers(_ context.Context, e *interpreter.Engine, _ []string, _ string) (words []interpreter.Word) {
	config := e.Workspace.Config
	names := append(slices.Collect(maps.Keys(config.Workers)), workspace.HostKind, workspace.ClaudeKind, workspace.CodexKind)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if w, err := config.Worker(name); err == nil {
			words = append(words, interpreter.Word{Text: name, About: w.Label()})
		}
	}
	return words
}

// waiting returns this branch's unfinished runs with a kind of wait, or with any.
func waiting(ctx context.Context, e *interpreter.Engine, kind store.WaitKind) []interpreter.Summary {
	found, _ := e.Status(ctx)
	return slices.DeleteFunc(found, func(s interpreter.Summary) bool {
		return !s.Here || kind != "" && (s.Waiting == nil || s.Waiting.Kind != kind)
	})
}

// runNames gives each run's id, and its subject if that is one word.
func runNames(found []interpreter.Summary) (words []interpreter.Word) {
	for _, s := range found {
		words = append(words, interpreter.Word{Text: s.Run, About: strings.TrimSpace(s.Flow+" "+s.Subject) + ": " + string(s.Status)})
		if subject := (interpreter.Word{Text: s.Subject, About: s.Flow}); !strings.Contains(s.Subject, " ") &&
			!slices.ContainsFunc(words, func(w interpreter.Word) bool { return w.Text == s.Subject }) {
			words = append(words, subject)
		}
	}
	return words
}

func runs(kind store.WaitKind) source {
	return func(ctx context.Context, e *interpreter.Engine, _ []string, _ string) []interpreter.Word {
		return runNames(waiting(ctx, e, kind))
	}
}

func allRuns(ctx context.Context, e *interpreter.Engine, _ []string, _ string) []interpreter.Word {
	finished, _ := e.Finished(ctx, 20)
	return runNames(append(waiting(ctx, e, ""), finished...))
}

// answers gives the options of the run that is named, or of the only one that asks. Where several do, it gives those.
func answers(ctx context.Context, e *interpreter.Engine, args []string, typed string) (words []interpreter.Word) {
	asking := slices.DeleteFunc(waiting(ctx, e, store.WaitAsk), func(s interpreter.Summary) bool {
		return len(args) > 1 || len(args) == 1 && args[0] != s.Run && !strings.EqualFold(args[0], s.Subject)
	})
	if len(asking) == 1 {
		question, chosen := asking[0].Waiting, ""
		if question.Many {
			chosen = typed[:strings.LastIndex(typed, ",")+1]
		}
		for _, option := range question.Options {
			words = append(words, interpreter.Word{Text: chosen + option, About: question.Question})
		}
	}
	if len(args) == 0 && (words == nil || typed != "") {
		words = append(words, runNames(asking)...)
	}
	return words
}
