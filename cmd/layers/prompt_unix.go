//go:build unix

package main

import (
	"os"

	"golang.org/x/sys/unix"
)

// dropTypedAhead discards the lines that were typed before the question was shown: an answer can only follow its question.
func dropTypedAhead(terminal *os.File) {
	for buffer := make([]byte, 4096); ; {
		if ready, _ := unix.Poll([]unix.PollFd{{Fd: int32(terminal.Fd()), Events: unix.POLLIN}}, 0); ready < 1 {
			return
		}
		if _, err := terminal.Read(buffer); err != nil {
			return
		}
	}
}
