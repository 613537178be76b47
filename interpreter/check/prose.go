package check

import "layers/internal/diag"

// markProse is the rule prose-definition. A file with no steps cannot run, and nothing else in it is our business.
func markProse(d *Definition) {
	if len(d.File.Problems) > 0 && d.File.Sections == nil && d.File.Doc.Front == (diag.Span{}) {
		return // it could not be read at all
	}
	warning := diag.New(d.File.File, diag.Span{}, diag.ProseDefinition, "this %s has no ```layers block, so it cannot run", d.Layer)
	warning.Warning = true
	d.File.Problems = diag.List{warning}
}
