//go:build !unix

package runner

import "os/exec"

// runInGroup runs cmd. This system has no process groups, so a time-out ends the shell alone.
func runInGroup(cmd *exec.Cmd) error { return cmd.Run() }
