// Package procedures is layer 3, which is all markdown. A procedure decides, and happens whole or not at all.
package procedures

import "embed"

// Files holds the built-in procedures.
//
//go:embed *.md
var Files embed.FS
