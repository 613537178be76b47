//go:build !unix

package main

import "os"

// dropTypedAhead does nothing: this system has no poll to find typed-ahead lines with.
func dropTypedAhead(*os.File) {}
