//go:build unix

package runner

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// runInGroup runs cmd in a process group that ends when cmd does, or when this process does, however it dies.
// The group's leader is a shell that waits on a pipe which only this process holds open, then kills the group.
func runInGroup(cmd *exec.Cmd) error {
	wait, hold, err := os.Pipe()
	if err != nil {
		return err
	}
	leader := exec.Command("/bin/sh", "-c", "trap '' INT TERM HUP; read _; kill -s KILL 0")
	leader.Stdin, leader.SysProcAttr = wait, &syscall.SysProcAttr{Setpgid: true}
	if err := errors.Join(leader.Start(), wait.Close()); err != nil {
		return errors.Join(err, hold.Close())
	}
	defer func() {
		_ = hold.Close()
		_ = leader.Wait() // it always ends by its own signal
	}()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: leader.Process.Pid}
	cmd.Cancel = func() error { return syscall.Kill(-leader.Process.Pid, syscall.SIGKILL) }
	return cmd.Run()
}
