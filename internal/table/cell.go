package table

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"layers/internal/diag"
	"layers/internal/types"
)

const emptyCell = "—"

// split appends the spans of a line's cells to cells, padding included. As in GitHub's markdown,
// a pipe parts cells unless a backslash stands before it, even inside backticks.
func split(line string, cells []diag.Span) []diag.Span {
	line = strings.TrimRight(line, " \t\r\n")
	start := len(line) - len(strings.TrimLeft(line, " \t"))
	if start < len(line) && line[start] == '|' {
		start++
	}
	for i := start; i < len(line); i++ {
		if line[i] == '|' && line[i-1] != '\\' {
			cells, start = append(cells, diag.Span{Start: start, End: i}), i+1
		}
	}
	if start < len(line) {
		cells = append(cells, diag.Span{Start: start, End: len(line)})
	}
	return cells
}

func content(line string, cell diag.Span) string { return strings.TrimSpace(line[cell.Start:cell.End]) }

func isEmpty(cell string) bool {
	return cell == "" || cell == emptyCell || cell == "-" || cell == "–"
}

// bare takes off what people put around a key, a choice or a name: backticks, bold, or a link.
func bare(cell string) string {
	if cell == "" || !strings.ContainsRune("`*[", rune(cell[0])) {
		return cell
	}
	if label, _, found := strings.Cut(cell, "]("); found && cell[0] == '[' && strings.HasSuffix(cell, ")") {
		cell = label[1:]
	}
	if inner := strings.Trim(cell, "`"); cell == "`"+inner+"`" && !strings.Contains(inner, "`") {
		return inner
	}
	if inner := strings.Trim(cell, "*"); cell == "**"+inner+"**" && !strings.Contains(inner, "/") { // **/x/** is a glob
		return inner
	}
	return cell
}

// decode reads a cell's trimmed text as a value of its column.
func (c *Column) decode(cell string) (any, error) {
	switch {
	case isEmpty(cell) && c.Optional:
		return nil, nil
	case isEmpty(cell) && (c.Default != nil || c.Type.Kind == types.KindString):
		return c.Empty(), nil
	case isEmpty(cell):
		return nil, errors.New("it is empty")
	case c.Type.Kind == types.KindString:
		return unescape(cell), nil
	case c.Type.Kind != types.KindList:
		return types.Parse(unescape(bare(cell)), c.Type)
	}
	items := []any{}
	for _, item := range splitList(cell) {
		value, err := types.Parse(unescape(bare(item)), c.Type.Elem)
		if err != nil {
			return nil, err
		}
		items = append(items, value)
	}
	return items, nil
}

// inBrackets takes off brackets that hold all of a cell, as those of `[id]/page, app/[slug]` do not.
func inBrackets(cell string) (string, bool) {
	depth := 0
	for i := range len(cell) {
		switch cell[i] {
		case '[':
			depth++
		case ']':
			depth--
		}
		if depth <= 0 {
			if i > 0 && i == len(cell)-1 {
				return cell[1:i], true
			}
			break
		}
	}
	return cell, false
}

// splitList reads `a, b` or `[a, b]`. A comma within braces belongs to a glob such as *.{js,ts}.
func splitList(cell string) []string {
	cell, listed := inBrackets(cell)
	var items []string
	start, closes := 0, strings.LastIndexByte(cell, '}')
	for i, inside := 0, false; i <= len(cell); i++ {
		switch {
		case i == len(cell) || cell[i] == ',' && !inside:
			if item := strings.TrimSpace(cell[start:i]); !isEmpty(item) {
				if n := len(item); listed && n > 2 && item[0] == item[n-1] && (item[0] == '"' || item[0] == '\'') {
					item = item[1 : n-1]
				}
				items = append(items, item)
			}
			start = i + 1
		case cell[i] == '{' || cell[i] == '}':
			inside = cell[i] == '{' && i < closes
		}
	}
	return items
}

// encode writes a value as a cell's text. Decoding that text gives the value again.
func (c *Column) encode(value any) string {
	list, isList := value.([]any)
	if !isList {
		if text := types.Format(value); text != "" || value == nil || c.Default == nil || c.Default == "" {
			return escape(text, c.Type.Kind != types.KindString)
		}
		return nothing
	}
	if len(list) == 0 {
		if len(types.Texts(c.Default)) > 0 {
			return "[]"
		}
		return emptyCell
	}
	items := types.Texts(list)
	for i, item := range items {
		if items[i] = escape(item, true); item == "" {
			items[i] = nothing
		}
	}
	return strings.Join(items, ", ")
}

// nothing is empty text where a dash would mean the column's default, or no item at all.
const nothing = "<!---->"

// escape writes text so that it stays inside its cell and shows as itself. A name is a key, a choice or an
// item of a list, in which commas and the marks that bare removes need escaping too.
func escape(text string, name bool) string {
	if text == "" {
		return emptyCell
	}
	var b strings.Builder
	text = strings.ToValidUTF8(text, "\uFFFD")
	code, closes := false, strings.LastIndexByte(text, '}')
	for i, r := range text {
		rest := text[i+utf8.RuneLen(r):]
		edge := i == 0 || rest == ""
		if r == '`' {
			code = !code && strings.Contains(rest, "`")
		}
		switch {
		case r == '|':
			b.WriteString(`\|`)
		case r == '\n':
			b.WriteString("<br>")
		case r == '<' && (escapeAt(text[i:]) > 0 || !code && opensTag(rest)):
			b.WriteString("&lt;")
		case r == '&' && escapeAt(text[i:]) > 0:
			b.WriteString("&amp;")
		case unicode.IsControl(r) && r < 0x80, edge && unicode.IsSpace(r), isEmpty(text), r == '\\' && rest == "",
			name && (r == ',' || r == '{' && i > closes),
			name && i == 0 && (r == '[' || bare(text) != text):
			fmt.Fprintf(&b, "&#%d;", r)
		default:
			b.WriteRune(r)
		}
	}
	return b.String()
}

func opensTag(rest string) bool {
	return rest != "" && (strings.ContainsRune("/!?", rune(rest[0])) || rest[0] < utf8.RuneSelf && unicode.IsLetter(rune(rest[0])))
}

var namedEscapes = map[string]string{
	`\|`: "|", "<br>": "\n", "<br/>": "\n", "<br />": "\n", nothing: "", "&lt;": "<", "&gt;": ">", "&amp;": "&",
}

// escapeAt returns the length of the escape that text starts with, or 0.
func escapeAt(text string) int {
	if !strings.ContainsAny(text[:1], `\<&`) {
		return 0
	}
	for mark := range namedEscapes {
		if strings.HasPrefix(text, mark) {
			return len(mark)
		}
	}
	if digits, found := strings.CutPrefix(text, "&#"); found {
		if n := len(digits) - len(strings.TrimLeft(digits, "0123456789")); n > 0 && n < 8 && strings.HasPrefix(digits[n:], ";") {
			return n + len("&#;")
		}
	}
	return 0
}

func unescape(cell string) string {
	if !strings.ContainsAny(cell, `\<&`) {
		return cell
	}
	var b strings.Builder
	for cell != "" {
		n := escapeAt(cell)
		if text, named := namedEscapes[cell[:n]]; named {
			b.WriteString(text)
		} else if n > 0 {
			code, _ := strconv.Atoi(cell[len("&#") : n-1]) // escapeAt saw the digits
			b.WriteRune(rune(code))
		} else {
			b.WriteByte(cell[0])
		}
		cell = cell[max(n, 1):]
	}
	return b.String()
}
