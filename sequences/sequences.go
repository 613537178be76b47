// Package sequences is layer 2, which is all markdown. A sequence is a fixed run of primitives, with no choice in it.
package sequences

import "embed"

// Files holds the built-in sequences.
//
//go:embed *.md
var Files embed.FS
