package sandbox

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"layers/internal/workspace"
)

// Engine returns the program that runs containers.
func Engine(config workspace.Sandbox) string {
	if _, err := exec.LookPath("docker"); config.Engine == "" && err != nil {
		return "podman"
	}
	return cmp.Or(config.Engine, "docker")
}

// engineFailed is the exit code by which docker and podman say that the fault is theirs.
const engineFailed = 125

// contain runs a process in the image. An engine that is down may exit as a failed test does, so the container's
// first act is to empty a file. Its shell stays, to reap orphans.
func (b *Box) contain(ctx context.Context, p Process, rules policy) Exit {
	sign, o := filepath.Join(b.Temp, ".not-started"), order{Temp: b.Temp}
	if err := os.WriteFile(sign, []byte("\n"), 0o600); err != nil {
		return noExit(err)
	}
	p.Args = append([]string{"/bin/sh", "-c", `: >"$0"; "$@"; exit $?`, sign}, p.Args...)
	p.Args, o.Stop = b.container(p, rules)
	p.Env = slices.Concat(b.Env, p.Env)
	exit := keep(ctx, o, p)
	info, err := os.Lstat(sign)
	neverStarted := err == nil && info.Size() > 0
	if exit.Code == engineFailed || exit.Code > 0 && neverStarted {
		return Exit{-1, fmt.Sprintf("%s could not run the image %s (exit code %d); see that the engine is up and the image is pulled", o.Stop[0], b.Config.Image, exit.Code)}
	}
	return exit
}

// container returns the command that runs a process in the image, and the one that ends it. Each path has the
// same name inside as outside. A variable is passed by its name, so that its value is never command text.
func (b *Box) container(p Process, rules policy) (run, stop []string) {
	engine, name := Engine(b.Config), "layers-"+strings.ToLower(rand.Text())
	run = []string{engine, "run", "--rm", "--pull=never", "--name", name, "--workdir", p.Dir, "--entrypoint", p.Args[0],
		"--security-opt", "no-new-privileges", "--security-opt", "label=disable", "--env", "TMPDIR=" + b.Temp, "--env", "HOME=" + b.ownCache("home")}
	stop = []string{engine, "rm", "--force", name}
	if filepath.Base(engine) == "podman" { // whose root is the user who started it
		run, stop = append(run, "--user", "0:0", "--http-proxy=false"), append(stop, "--time=0")
	} else {
		run = append(run, "--user", fmt.Sprintf("%d:%d", os.Getuid(), os.Getgid()))
	}
	rules.Writable = slices.DeleteFunc(rules.Writable, func(name string) bool { return withinAny(name, rules.Hidden) })
	mount := func(names []string, options string) {
		for _, name := range names {
			run = append(run, "--volume", name+":"+name+options)
		}
	}
	mounted := func(name string) bool { return withinAny(name, rules.Writable) }
	mount(append([]string{b.ownCache("home")}, rules.Writable...), "")
	mount(slices.DeleteFunc(rules.ReadOnly, func(name string) bool { return !mounted(name) }), ":ro")
	mount(existing(b.Readable), ":ro")
	for _, hidden := range rules.Hidden {
		cover := os.DevNull
		if info, err := os.Stat(hidden); err == nil && info.IsDir() {
			cover = b.ownCache("empty")
		}
		if mounted(hidden) {
			run = append(run, "--volume", cover+":"+hidden+":ro")
		}
	}
	for _, variable := range p.Env {
		name, _, _ := strings.Cut(variable, "=")
		run = append(run, "--env", name)
	}
	return slices.Concat(run, b.Config.Args, []string{b.Config.Image}, p.Args[1:]), stop
}
