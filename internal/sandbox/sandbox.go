// Package sandbox runs programs that cannot be trusted: it limits what they can write, and ends all that they start.
package sandbox

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"layers/internal/store"
	"layers/internal/workspace"
)

// A Box is what one program runs in. Its paths are absolute.
type Box struct {
	Config   workspace.Sandbox // whose Kind is not auto
	Root     string
	Env      workspace.Environ
	Temp     string   // a folder of its own
	Writable []string // besides Temp
	Hidden   []string // neither read nor written, even under a writable path
	Sealed   []string // never written, even under a writable path
	ReadOnly []string // as Sealed, but only where that does not keep files from being made beside them, as it does with Landlock
	Readable []string // outside the root; only a container needs to be told of them
	Mounts   []Mount  // its view of the file system, where CanMount

	lock io.Closer // on Temp
}

// A Process is a program to run in a Box.
type Process struct {
	Args           []string
	Dir            string
	Env            []string // added to the box's. In a container there are no others
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// An Exit is how a program ended.
type Exit struct {
	Code    int    // -1 if it has none
	Problem string // why it has none
}

func noExit(err error) Exit { return Exit{-1, "it could not start: " + err.Error()} }

// Resolve gives auto its meaning on this system. It fails if the sandbox that is asked for is not there.
func Resolve(config workspace.Sandbox) (workspace.Sandbox, error) {
	switch err := Native(); {
	case config.Kind == workspace.AutoSandbox && err == nil:
		config.Kind = workspace.NativeSandbox
	case config.Kind == workspace.AutoSandbox:
		config.Kind = workspace.NoSandbox
	case config.Kind == workspace.NativeSandbox && err != nil:
		return config, fmt.Errorf("%s has `sandbox: native`, and %w; use docker, or none", workspace.ConfigFile, err)
	}
	return config, nil
}

// New returns a box in which nothing is writable yet, and from which the runs and the agents' logins are hidden.
// The caller closes it.
func New(config workspace.Sandbox, root, stateDir string, env workspace.Environ) (b *Box, err error) {
	b = &Box{Root: root, Env: env}
	if b.Config, err = Resolve(config); err != nil {
		return nil, err
	}
	if b.Temp, b.lock, err = newTemp(root); err != nil {
		return nil, err
	}
	if temp, err := filepath.Abs(b.Temp); err == nil {
		b.Temp = temp
	}
	if temp, err := filepath.EvalSymlinks(b.Temp); err == nil { // the name by which a container knows it
		b.Temp = temp
	}
	b.Hidden = append([]string{stateDir}, b.logins()...)
	return b, nil
}

// Close removes the box's own folder.
func (b *Box) Close() {
	_ = store.RemoveAll(b.Temp) // what is left is the next box's to clear
	_ = b.lock.Close()
}

// Path makes a path from the configuration absolute. It may start with ~/, and is otherwise relative to the root.
func (b *Box) Path(name string) string {
	if rest, found := strings.CutPrefix(name+"/", "~/"); found {
		return filepath.Join(b.Env.Get("HOME"), rest)
	} else if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(b.Root, name)
}

// Allow makes paths from the configuration writable.
func (b *Box) Allow(names ...string) {
	for _, name := range names {
		b.Writable = append(b.Writable, b.Path(name))
	}
}

// A policy is a box as the system is told of it: paths that exist, with no links in them.
type policy struct{ Writable, Hidden, Sealed, ReadOnly []string }

func existing(names []string) (found []string) {
	for _, name := range names {
		if name, err := filepath.EvalSymlinks(name); err == nil && !slices.Contains(found, name) {
			found = append(found, name)
		}
	}
	return found
}

func within(name, dir string) bool {
	inside, err := filepath.Rel(dir, name)
	return err == nil && filepath.IsLocal(inside)
}

func withinAny(name string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return within(name, dir) })
}

// Run runs a program, and returns when nothing that it started is left. When ctx ends, so does the program.
func (b *Box) Run(ctx context.Context, p Process) Exit {
	// What lies under a writable path needs no rule, and an earlier program may have made it a link to anywhere.
	writable := slices.DeleteFunc(slices.Clone(b.Writable), func(name string) bool {
		return slices.ContainsFunc(b.Writable, func(dir string) bool { return name != dir && within(name, dir) })
	})
	rules := policy{existing(append(writable, b.Temp)), existing(b.Hidden), existing(b.Sealed), existing(b.ReadOnly)}
	o := order{Temp: b.Temp, Mounts: b.Mounts}
	switch b.Config.Kind {
	case workspace.DockerSandbox:
		return b.contain(ctx, p, rules)
	case workspace.NativeSandbox:
		o.Policy = &rules
	}
	p.Env = slices.Concat(b.Env, []string{"TMPDIR=" + b.Temp}, p.Env)
	return keep(ctx, o, p)
}

// An order is what a keeper is told, besides the program.
type order struct {
	Policy *policy // nil for no native sandbox
	Mounts []Mount
	Stop   []string // the command that ends a container, whose processes are not the keeper's own
	Temp   string   // removed if nobody is left to do that
}

// Hint returns a line for a failure whose output suggests that the box was the cause, or "". setting is the one to change.
func (b *Box) Hint(output, setting string) string {
	if b.Config.Kind == workspace.NoSandbox || !SeemsDenied(output) {
		return ""
	}
	return "\nThis ran in the sandbox. If it has to write some other path, add that to " + setting + " in " + workspace.ConfigFile + "."
}

// SeemsDenied reports whether a program's output has the words of a write that a sandbox refused.
func SeemsDenied(output string) bool {
	output = strings.ToLower(output)
	signs := []string{"permission denied", "read-only file system", "operation not permitted", "eacces", "accessdenied"}
	return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(output, sign) })
}

// Try runs a short command, and returns its standard output. If it fails, the error is what it printed.
func (b *Box) Try(ctx context.Context, dir string, args []string) (string, error) {
	var stdout, stderr strings.Builder
	if exit := b.Run(ctx, Process{Args: args, Dir: dir, Stdout: &stdout, Stderr: &stderr}); exit.Code != 0 {
		printed := strings.TrimSpace(exit.Problem + "\n" + stdout.String() + stderr.String())
		return "", fmt.Errorf("%.500s", cmp.Or(printed, fmt.Sprintf("%s ended with exit code %d", args[0], exit.Code)))
	}
	return stdout.String(), nil
}
