package lsp

import (
	"context"
	"encoding/json"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"layers/internal/diag"
	"layers/internal/testenv"
	"layers/interpreter/check"
	"layers/library"
)

func TestMain(m *testing.M) {
	defer testenv.Clear()()
	m.Run()
}

type object = map[string]any

// An editor talks to a server over a pipe, about the file that it opened last.
type editor struct {
	*testing.T
	conn      jsonrpc2.Conn
	dir       string
	document  uri.URI
	file      *diag.File
	cursor    protocol.Position
	published map[uri.URI][]string
}

func newEditor(t *testing.T) *editor {
	near, far := net.Pipe()
	e := &editor{T: t, conn: jsonrpc2.NewConn(jsonrpc2.NewStream(near)), dir: filepath.Join(t.TempDir(), "내 일"), published: map[uri.URI][]string{}}
	testenv.Write(t, e.dir, testenv.Files{"layers.yaml": "checks:\n  unit-test: {run: x}\n"})
	ended := make(chan error, 1)
	go func() { ended <- Serve(context.Background(), far, far) }()
	e.conn.Go(context.Background(), func(_ context.Context, request *jsonrpc2.Request) (any, error) {
		var p struct {
			URI         uri.URI
			Diagnostics []struct{ Code string }
		}
		err := json.Unmarshal(request.Params(), &p)
		e.published[p.URI] = []string{}
		for _, d := range p.Diagnostics {
			e.published[p.URI] = append(e.published[p.URI], d.Code)
		}
		return nil, err
	})
	t.Cleanup(func() {
		e.call("shutdown", nil, nil)
		e.notify("exit", nil)
		if err := <-ended; err != nil {
			t.Error(err)
		}
		_ = near.Close() // a pipe gives no error
	})
	e.call("initialize", object{"capabilities": object{}}, nil)
	return e
}

func (e *editor) call(method string, params, result any) {
	var answer json.RawMessage
	_, err := e.conn.Call(context.Background(), method, params, &answer)
	if err == nil && result != nil {
		err = json.Unmarshal(answer, result)
	}
	if err != nil {
		e.Fatalf("%s in %s at %v: %v", method, e.document, e.cursor, err)
	}
}

func (e *editor) notify(method string, params any) {
	if err := e.conn.Notify(context.Background(), method, params); err != nil {
		e.Fatalf("%s: %v", method, err)
	}
}

func (e *editor) ask(method string, result any) {
	e.call("textDocument/"+method, object{"textDocument": object{"uri": e.document}, "position": e.cursor,
		"range": protocol.Range{Start: e.cursor, End: e.cursor}, "context": object{"diagnostics": []any{}}}, result)
}

// open opens a file that is not on the disk. The cursor is at ‸, or else at the end.
func (e *editor) open(name, text string) {
	before, after, _ := strings.Cut(text, "‸")
	lines := strings.Split(before, "\n")
	e.document, e.file = uri.File(filepath.Join(e.dir, name)), &diag.File{Text: before + after}
	e.cursor = protocol.Position{Line: uint32(len(lines) - 1), Character: uint32(len(utf16.Encode([]rune(lines[len(lines)-1]))))}
	e.notify("textDocument/didOpen", object{"textDocument": object{"uri": e.document, "text": e.file.Text}})
}

// expect takes nil for no publication at all.
func (e *editor) expect(rules []string) {
	e.Helper()
	e.ask("hover", nil) // its answer follows all that was published
	if diff := cmp.Diff(rules, e.published[e.document]); diff != "" {
		e.Errorf("%s (-want +got):\n%s", e.document.FsPath(), diff)
	}
}

func (e *editor) apply(edit protocol.TextEdit) string {
	return e.file.Text[:offsetOf(e.file, edit.Range.Start)] + edit.NewText + e.file.Text[offsetOf(e.file, edit.Range.End):]
}

func definition(layer, steps string) string {
	return "---\ntype: " + layer + "\nparams:\n  id: pool.key\n  mode: now | not yet\n---\n\n# a\n\nDoes.\n\n```layers\nitem = READ TABLE pool KEY id\n" + steps + "\n```\n"
}

func TestCompletion(t *testing.T) {
	const section = "\n```\n\n## Tell them\n\n```layers\n"
	e := newEditor(t)
	for _, c := range []struct{ layer, typed, pick, want, never string }{
		{"flow", "A‸", "ASK", "ASK", "DELETE"},
		{"procedure", "‸", "CALL", "CALL", "ASK"},
		{"sequence", "‸", "WRITE", "WRITE", "CALL"},
		{"flow", "x = ‸", "READ", "x = READ", "WRITE"},
		{"flow", "x = READ TABLE pool ‸", "WHERE", "x = READ TABLE pool WHERE", "SECTION"},
		{"flow", "x = DELEGATE coder CARD \"x\"\n  EN‸", "ENSURE", "x = DELEGATE coder CARD \"x\"\n  ENSURE", "ASK"},
		{"flow", "x = DELEGATE coder CARD \"x\" ENSURE packet.‸", "summary", "x = DELEGATE coder CARD \"x\" ENSURE packet.summary", "item"},
		{"flow", "WRITE it‸", "item", "WRITE item", "ASK"},
		{"flow", `PRESENT "한 😀 {{item.‸`, "title", `PRESENT "한 😀 {{item.title`, "item"},
		{"flow", "x = READ TABLE p‸o", "pool", "x = READ TABLE pool", "session"},
		{"flow", "CALL find-‸", "find-plan", "CALL find-plan", "tdd"},
		{"procedure", "CALL ‸", "move", "CALL move", "find-plan"},
		{"flow", "CALL find-plan(‸", "id", "CALL find-plan(id", "item"},
		{"flow", `IF item.status == "in-‸`, "in-progress", `IF item.status == "in-progress`, "item"},
		{"flow", `IF mode == "no‸t y":`, "not yet", `IF mode == "not yet":`, "done"},
		{"flow", "UPDATE TABLE pool KEY id TO {‸", "status", "UPDATE TABLE pool KEY id TO {status", "item"},
		{"flow", "SET ‸", "session", "SET session", "pool"},
		{"flow", "SET session.‸", "phase", "SET session.phase", "pool"},
		{"flow", "x = ‸", "DO", "x = DO", "TAKES"},
		{"flow", `DO "‸` + section + `PRESENT id`, "Tell them", `DO "Tell them` + section + `PRESENT id`, "item"},
		{"flow", `DO "Tell them"` + section + "TAKES {note: string}\nPRESENT ‸", "note", `DO "Tell them"` + section + "TAKES {note: string}\nPRESENT note", "item"},
		{"flow", `VERIFY CHECK "‸`, "unit-test", `VERIFY CHECK "unit-test`, "item"},
	} {
		for _, ends := range []*strings.Replacer{strings.NewReplacer(), strings.NewReplacer("\n", "\r\n", "---\ntype", diag.BOM+"---\r\ntype")} {
			e.open("layers/"+c.layer+"s/a.md", ends.Replace(definition(c.layer, c.typed)))
			var items []struct {
				Label    string
				TextEdit protocol.TextEdit
			}
			e.ask("completion", &items)
			gives := map[string]string{}
			for _, item := range items {
				gives[item.Label] = e.apply(item.TextEdit)
			}
			if gives[c.pick] != ends.Replace(definition(c.layer, c.want)) || gives[c.never] != "" {
				t.Errorf("%q: %s gives %q, and %s gives %q", c.typed, c.pick, gives[c.pick], c.never, gives[c.never])
			}
		}
	}
}

func TestQuickFixes(t *testing.T) {
	e := newEditor(t)
	for typed, want := range map[string]string{
		`PRESENT "한 😀" + item.titel`: `PRESENT "한 😀" + item.title`, "PRESNT id": "PRESENT id", "x = READ TABEL pool": "x = READ TABLE pool",
		"CALL find-pln(id: id)": "CALL find-plan(id: id)", `VERIFY item.status == "doen"`: `VERIFY item.status == "done"`,
	} {
		e.open("layers/flows/a.md", definition("flow", typed+"‸"))
		var actions []struct {
			Edit struct {
				Changes map[uri.URI][]protocol.TextEdit
			}
		}
		if e.ask("codeAction", &actions); len(actions) != 1 || e.apply(actions[0].Edit.Changes[e.document][0]) != definition("flow", want) {
			t.Errorf("%s: got %+v", typed, actions)
		}
	}
}

func TestOnlyOurFilesGetDiagnostics(t *testing.T) {
	e, wrong := newEditor(t), definition("flow", "PRESENT nothing")
	for _, c := range []struct {
		name, text string
		rules      []string
	}{
		{"README.md", "# x\n\n```layers\nWRONG\n```\n", nil},
		{"docs/flows/a.md", "# Not ours\n", nil},
		{"docs/roles/a.md", "---\ntype: guide\n---\n", nil},
		{"other.yaml", "[", nil},
		{"docs/loose.md", wrong, []string{"unknown-name"}},
		{"../no workspace/flows/a.md", wrong, []string{"unknown-name"}},
		{"layers/flows/a.md", wrong, []string{"unknown-name"}},
		{"layers/roles/a.md", "---\ntype: role\na: [\n---\n", []string{"syntax"}},
		{"layers.yaml", "chekcs: {}\n", []string{"unknown-name"}},
	} {
		e.open(c.name, c.text)
		e.expect(c.rules)
		if e.notify("textDocument/didClose", object{"textDocument": object{"uri": e.document}}); c.rules != nil {
			c.rules = []string{}
		}
		e.expect(c.rules)
	}
}

func TestASaveSeesWhatChangedOnTheDisk(t *testing.T) {
	e := newEditor(t)
	e.open("layers/flows/a.md", "---\ntype: flow\n---\n# a\n\nDoes.\n\n```layers\nWRITE \"{{home}}/notes/a.md\" TEXT \"\"\n```\n")
	for _, c := range []struct {
		owns  string
		rules []string
	}{{"others/*", []string{}}, {"notes/*", []string{"protected-path"}}, {"x", []string{}}} {
		testenv.Write(t, e.dir, testenv.Files{"layers/sequences/b.md": "# b\n\n---\ntype: sequence\nowns: [" + c.owns + "]\n---\n```layers\nRETURN\n```\n"})
		e.notify("textDocument/didSave", object{"textDocument": object{"uri": e.document}})
		e.expect(c.rules)
	}
}

func TestOddNotificationsDoNotEndTheServer(t *testing.T) {
	e := newEditor(t)
	for _, method := range []string{"$/cancelRequest", "workspace/didChangeConfiguration", "no/such", "textDocument/didChange"} {
		e.notify(method, object{"textDocument": 1})
	}
	e.open("layers/flows/a.md", definition("flow", "PRESENT nothing"))
	e.expect([]string{"unknown-name"})
}

// TestEveryBuiltin opens each where go to definition leaves it, and asks all there is at places spread over it, whole and cut off.
func TestEveryBuiltin(t *testing.T) {
	const stride = 6007
	e, offset := newEditor(t), 0
	refs, _ := check.Everything(library.Builtin{})
	e.dir = ""
	for _, ref := range refs {
		file, _ := library.Builtin{}.Open(ref.Folder, ref.Name)
		name, err := layOut(ref.Folder+"/"+ref.Name+".md", file.Text)
		if laid, _ := os.ReadFile(name); err != nil || string(laid) != file.Text {
			t.Fatalf("%s is not laid out: %v", name, err)
		}
		e.open(name, file.Text)
		if e.ask("hover", nil); len(e.published[e.document]) > 0 {
			t.Errorf("%s has %v", name, e.published[e.document])
		}
		text := []rune(file.Text)
		for ; offset < len(text); offset += stride {
			line := max(0, slices.Index(text[offset:], '\n'))
			for _, rest := range [][]rune{text[offset:], text[offset+line:]} {
				e.open(name, string(text[:offset])+"‸"+string(rest))
				for _, method := range []string{"completion", "hover", "definition", "codeAction"} {
					e.ask(method, nil)
				}
			}
		}
		offset -= len(text)
	}
}
