package diag

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the name that word is most likely a misspelling of, or "" if none is close.
func Nearest(word string, names []string) string {
	if len(word) > 100 {
		return ""
	}
	best, limit := "", utf8.RuneCountInString(word)/3+2
	for _, name := range names {
		if d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(name)); d < limit && d < len(name) {
			best, limit = name, d
		}
	}
	return best
}

// Slip returns the name that word differs from by one typing slip: letter case, one letter, or two swapped.
func Slip(word string, names []string) string {
	near := Nearest(word, names)
	a, b := []byte(strings.ToLower(word)), []byte(strings.ToLower(near))
	distance := levenshtein.ComputeDistance(string(a), string(b))
	slices.Sort(a)
	slices.Sort(b)
	if distance <= 1 || distance == 2 && slices.Equal(a, b) {
		return near
	}
	return ""
}

// Hint ends a message about an unknown word: it names the nearest legal one, or a short list of them all.
func Hint(word string, names []string) string {
	if near := Nearest(word, names); near != "" {
		return fmt.Sprintf("; did you mean %q?", near)
	}
	if len(names) == 0 || len(names) > 12 {
		return ""
	}
	return "; use " + Either(names)
}

// Either lists quoted words as alternatives.
func Either(words []string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = fmt.Sprintf("%q", word)
	}
	if n := len(quoted); n > 1 {
		return strings.Join(quoted[:n-1], ", ") + " or " + quoted[n-1]
	}
	return strings.Join(quoted, "")
}

// Brief returns the start of text's first line, for a label or a message.
func Brief(text string) string {
	const most = 100
	line, _, more := strings.Cut(strings.TrimSpace(text), "\n")
	if len(line) > most {
		line, more = strings.ToValidUTF8(line[:most], ""), true
	}
	if more {
		return strings.TrimSpace(line) + "…"
	}
	return line
}
