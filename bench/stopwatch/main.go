// Command stopwatch runs its arguments as a command whose output all goes to standard error. Then it prints the
// command's exit code, its time in nanoseconds and its peak memory in bytes.
//
// Linux counts a parent's size into the peak of each process that it starts. The benchmark is large, so it leaves
// the starting to this program, which is smaller than anything that it measures.
package main

import (
	"fmt"
	"log"
	"os"
	"runtime"
	"syscall"
	"time"
)

func main() {
	if len(os.Args) < 2 {
		log.Fatal("usage: stopwatch PROGRAM [ARG...]")
	}
	start := time.Now()
	process, err := os.StartProcess(os.Args[1], os.Args[1:], &os.ProcAttr{Files: []*os.File{os.Stdin, os.Stderr, os.Stderr}})
	if err != nil {
		log.Fatal(err)
	}
	state, err := process.Wait()
	took := time.Since(start)
	if err != nil {
		log.Fatal(err)
	}
	peak := state.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" { // which alone counts bytes
		peak <<= 10
	}
	fmt.Println(state.ExitCode(), took.Nanoseconds(), peak)
}
