package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// hides reports whether a terminal would act on a character, or let it reorder the text around it.
func hides(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' && r != '\n' && r != '\t' || r == 0x7f
	}
	return unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)
}

// visible writes out each character that could alter the terminal, or hide part of what a person is approving.
func visible(text string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, hides) {
		return text
	}
	var b strings.Builder
	for _, r := range strings.ReplaceAll(text, "\r\n", "\n") {
		if hides(r) {
			b.WriteString(strings.Trim(fmt.Sprintf("%+q", r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

func asLine(text string) string { return strings.TrimSuffix(visible(text), "\n") + "\n" }

// print writes a line to standard output. An error shows when that is flushed.
func (c *cli) print(text string) { _, _ = c.out.WriteString(asLine(text)) }

// note writes a line to standard error.
func note(text string) { _, _ = os.Stderr.WriteString(asLine(text)) }

// note keeps the two streams in order.
func (c *cli) note(text string) {
	_ = c.out.Flush() // an error stays with the writer
	note(text)
}

func (c *cli) printJSON(value any) error {
	encoder := json.NewEncoder(c.out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

func width(text string) int {
	if strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return uniseg.StringWidth(text)
	}
	return len(text)
}

// printColumns lines cells up by the room that they take on a screen. It changes them.
func (c *cli) printColumns(rows [][]string) {
	const widest = 60 // a longer cell pushes on its own row, not on every row
	var widths []int
	for _, row := range rows {
		for i := range row {
			if row[i] = visible(row[i]); strings.ContainsAny(row[i], "\n\t") {
				row[i] = strings.Join(strings.Fields(row[i]), " ")
			}
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], min(width(row[i]), widest))
		}
	}
	for _, row := range rows {
		gap := 0
		for i, cell := range row {
			if cell != "" {
				_, _ = c.out.WriteString(strings.Repeat(" ", gap))
				_, _ = c.out.WriteString(cell)
				gap = 0
			}
			gap += max(widths[i]-width(cell), 0) + 2
		}
		_ = c.out.WriteByte('\n')
	}
}

func indent(text string) string {
	return "  " + strings.ReplaceAll(strings.TrimRight(text, "\n"), "\n", "\n  ")
}
