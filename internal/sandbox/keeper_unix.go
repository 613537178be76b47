//go:build unix

package sandbox

// A program runs under a keeper, which is this binary started again. The keeper waits on a pipe that only its
// parent holds open. When the pipe closes, because time is up or because the parent died in any way, or when the
// program ends, the keeper kills all that the program started, and only then says how it ended.

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"layers/internal/store"
)

const (
	keeperName = "layers-keeper"
	stopTime   = 5 * time.Second // that an engine is given to end a container
)

// The keeper's files, after the standard three.
const (
	lifeline = 3 + iota
	verdict
)

// init turns any binary that can run a program, a test's too, into its keeper.
func init() {
	if len(os.Args) > 2 && os.Args[0] == keeperName {
		beKeeper(os.Args[1], os.Args[2:])
		syscall.Exit(0)
	}
}

func keep(ctx context.Context, o order, p Process) Exit {
	self, err := executable()
	if err != nil {
		return noExit(err)
	}
	wait, hold, err := os.Pipe()
	if err != nil {
		return noExit(err)
	}
	defer closeAll(wait, hold)
	hear, tell, err := os.Pipe()
	if err != nil {
		return noExit(err)
	}
	defer closeAll(hear, tell)
	text, _ := json.Marshal(o) // of strings alone
	cmd := exec.Command(self, append([]string{string(text)}, p.Args...)...)
	cmd.Args[0], cmd.Dir, cmd.Env, cmd.ExtraFiles = keeperName, p.Dir, p.Env, []*os.File{wait, tell}
	cmd.Stdin, cmd.Stdout, cmd.Stderr = p.Stdin, p.Stdout, p.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // so Ctrl-C comes only by way of ctx
	cmd.WaitDelay = time.Second                          // for a stray that the system gives no way to find, and that keeps the output open
	if o.Mounts != nil {
		enterNamespace(cmd.SysProcAttr)
	}
	if err := cmd.Start(); err != nil {
		return noExit(err)
	}
	closeAll(tell)
	unwatch := context.AfterFunc(ctx, func() { closeAll(hold) })
	defer unwatch()
	var exit Exit
	if err := cmd.Wait(); json.NewDecoder(hear).Decode(&exit) != nil {
		return Exit{-1, fmt.Sprintf("its keeper was lost: %v", err)}
	}
	return exit
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		_ = f.Close() // some are closed already
	}
}

func beKeeper(text string, args []string) {
	syscall.CloseOnExec(lifeline)
	syscall.CloseOnExec(verdict)
	var o order
	exit := noExit(errors.New("the keeper cannot read its order"))
	if json.Unmarshal([]byte(text), &o) == nil {
		exit = o.carryOut(args)
	}
	if json.NewEncoder(os.NewFile(verdict, "verdict")).Encode(exit) != nil {
		_ = store.RemoveAll(o.Temp)
	}
}

func (o order) carryOut(args []string) Exit {
	stop, stopped := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stopped()
	go func() {
		_, _ = io.Copy(io.Discard, os.NewFile(lifeline, "lifeline"))
		stopped()
	}()
	if o.Stop == nil { // an engine's helpers serve other containers too
		killOrphans := adoptOrphans()
		defer killOrphans()
	}
	if err := o.enterView(); err != nil {
		return noExit(err)
	}
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // a group of its own, and no terminal at which to answer a question
	start := cmd.Start
	if o.Policy != nil {
		start = func() error { return o.Policy.start(cmd) }
	}
	if err := start(); err != nil {
		return noExit(err)
	}
	var status syscall.WaitStatus
	running, ended := context.WithCancel(context.Background())
	go func() { // orphans are reaped too: to a test that waits for its daemon to end, a zombie would seem alive
		defer ended()
		for {
			if pid, err := syscall.Wait4(-1, &status, 0, nil); pid == cmd.Process.Pid || err == syscall.ECHILD {
				return
			}
		}
	}()
	select {
	case <-running.Done():
	case <-stop.Done():
		// An engine that is killed while it makes a container leaves it half made, so it is asked until it ends.
		for deadline := time.Now().Add(stopTime); o.Stop != nil && running.Err() == nil && time.Now().Before(deadline); {
			o.removeContainer()
		}
	}
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
	<-running.Done()
	if o.Stop != nil && (stop.Err() != nil || status.Signaled()) {
		o.removeContainer()
	}
	switch {
	case status.Signaled():
		return Exit{-1, fmt.Sprintf("it was ended by a signal: %v", status.Signal())}
	case stop.Err() != nil:
		return Exit{-1, "it was stopped"}
	}
	return Exit{Code: status.ExitStatus()}
}

// enterView makes the order's mounts. The keeper runs in init, so it stays on this thread until it has started the program.
func (o order) enterView() error {
	if o.Mounts == nil {
		return nil
	}
	dir, err := os.Getwd()
	if err != nil {
		return err
	}
	if err := mountAll(o.Mounts); err != nil {
		return err
	}
	return errors.Join(os.Chdir(dir), keepPowersBack()) // The folder that it started in may be covered now.
}

func (o order) removeContainer() {
	ctx, stop := context.WithTimeout(context.Background(), stopTime)
	defer stop()
	_ = exec.CommandContext(ctx, o.Stop[0], o.Stop[1:]...).Run() // it may have ended by itself
	time.Sleep(50 * time.Millisecond)
}
