package primitives

import (
	"maps"

	"layers/internal/diag"
	"layers/internal/markdown"
	"layers/internal/store"
)

// whole is the part of a file that is all of it. Any other part is a section, named by its folded heading.
const whole = ""

// A Sight remembers what the run last saw of each file, so that it never overwrites an edit that it has not seen.
//
// Others can change a file only between transactions. So a part is stale if the file, as this transaction found
// it, differs there from what an earlier one left, and the run has not looked at it since.
type Sight struct {
	known map[string]map[string]string // from earlier transactions: path, part, hash
	fresh map[string]map[string]bool   // parts read or written in this one
	files *store.Overlay
}

// NewSight returns the sight of a transaction that follows those which left known.
func NewSight(known map[string]map[string]string, files *store.Overlay) *Sight {
	return &Sight{known: known, fresh: map[string]map[string]bool{}, files: files}
}

func sectionPart(s markdown.Section) string { return "#" + markdown.Fold(s.Title) }

func fingerprints(text string) map[string]string {
	prints := map[string]string{whole: store.Hash(markdown.Plain(text))}
	doc := markdown.Parse(&diag.File{Text: text})
	for _, s := range doc.Sections {
		prints[sectionPart(s)] = store.Hash(doc.Read(s))
	}
	return prints
}

func (s *Sight) see(path, part string) {
	if s.fresh[path] == nil {
		s.fresh[path] = map[string]bool{}
	}
	if !s.fresh[path][part] {
		s.fresh[path][part] = true
		s.files.OnUndo(func() { delete(s.fresh[path], part) })
	}
}

// stale returns the parts of a file that someone else has changed unseen. The overlay has read the file.
func (s *Sight) stale(path string) map[string]bool {
	if len(s.known[path]) == 0 || s.fresh[path][whole] {
		return nil
	}
	original, _ := s.files.Original(path)
	found, stale := fingerprints(original), map[string]bool{}
	for part, hash := range s.known[path] {
		if found[part] != hash && !s.fresh[path][part] {
			stale[part] = true
		}
	}
	return stale
}

// Seen returns what to remember of the files that this transaction touched.
func (s *Sight) Seen() map[string]map[string]string {
	seen := map[string]map[string]string{}
	note := func(path string) {
		if _, touched := s.files.Original(path); !touched || seen[path] != nil {
			return
		}
		text := ""
		if doc, _ := s.files.Doc(path); doc != nil { // it has been read, so there is no error
			text = doc.Text()
		}
		prints := fingerprints(text)
		if !s.fresh[path][whole] && s.known[path][whole] == "" {
			maps.DeleteFunc(prints, func(part, _ string) bool { return !s.fresh[path][part] && s.known[path][part] == "" })
		}
		for part := range s.stale(path) {
			prints[part] = "stale"
		}
		seen[path] = prints
	}
	for path := range s.fresh {
		note(path)
	}
	for path := range s.known {
		note(path)
	}
	return seen
}
