package expression

// A named text can leave a paragraph out. A hole that is written {{? value}} is optional: if the value is empty, the
// paragraph that holds the hole is dropped, together with the blank line before it.

import (
	"strings"

	"github.com/expr-lang/expr/ast"

	"layers/internal/types"
)

const (
	optionalMark       = "?"
	optionalFunction   = "$optional"
	paragraphFunction  = "$paragraph"
	paragraphsFunction = "$paragraphs"
	paragraphBreak     = "\n\n"
)

// omitted is the value of an optional hole that is empty, and then of its paragraph.
type omitted struct{}

// optional gives what an optional hole prints. A bool only decides whether the paragraph stays.
func optional(args []any) any {
	text := types.Format(args[0])
	switch {
	case args[0] == true:
		return ""
	case args[0] == false || strings.TrimSpace(text) == "":
		return omitted{}
	}
	return text
}

func paragraph(parts ...any) (any, error) {
	for _, part := range parts {
		if _, isOmitted := part.(omitted); isOmitted {
			return omitted{}, nil
		}
	}
	return fill(parts...)
}

func joinParagraphs(paragraphs ...any) (any, error) {
	var kept []string
	for _, value := range paragraphs {
		if text, isText := value.(string); isText {
			kept = append(kept, text)
		}
	}
	return strings.Join(kept, paragraphBreak), nil
}

// emptyBlankLines takes the spaces out of each line that has nothing else, since such a line looks like the end of a
// paragraph. The first and the last line of a piece may have a hole beside them, so they stay as they are.
func emptyBlankLines(piece string) string {
	lines := strings.Split(piece, "\n")
	for i := 1; i < len(lines)-1; i++ {
		if strings.TrimSpace(lines[i]) == "" {
			lines[i] = ""
		}
	}
	return strings.Join(lines, "\n")
}

// byParagraph returns a tree that fills in a text one paragraph at a time. pieces holds the nodes of the text that
// were written out, as opposed to its holes: a blank line within a value never ends a paragraph.
func byParagraph(parts []ast.Node, pieces map[ast.Node]string) ast.Node {
	var paragraphs, current []ast.Node
	for _, part := range parts {
		piece, isPiece := pieces[part]
		if !isPiece {
			current = append(current, part)
			continue
		}
		for i, text := range strings.Split(emptyBlankLines(piece), paragraphBreak) {
			if i > 0 {
				paragraphs = append(paragraphs, callNode(paragraphFunction, current...))
				current = nil
			}
			current = append(current, &ast.StringNode{Value: text})
		}
	}
	paragraphs = append(paragraphs, callNode(paragraphFunction, current...))
	return callNode(paragraphsFunction, paragraphs...)
}
