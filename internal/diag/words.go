package diag

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// slips counts the typing slips between two words, in any letter case. Two swapped letters are one.
func slips(a, b string) int {
	x, y := []byte(strings.ToLower(a)), []byte(strings.ToLower(b))
	n := levenshtein.ComputeDistance(string(x), string(y))
	slices.Sort(x)
	if slices.Sort(y); n == 2 && slices.Equal(x, y) {
		return 1
	}
	return n
}

func nearest(word string, names []string, most int) (best string) {
	for _, name := range names {
		if len(word) > 2*len(name) {
			continue
		}
		if n := slips(word, name); n <= most && n < len(name) {
			best, most = name, n-1
		}
	}
	return best
}

// Nearest returns the name that word is most likely a misspelling of, or "" if none is close.
func Nearest(word string, names []string) string {
	return nearest(word, names, utf8.RuneCountInString(word)/3+1)
}

// Slip returns the name that word is at most one typing slip away from, or "".
func Slip(word string, names []string) string { return nearest(word, names, 1) }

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
