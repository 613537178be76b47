package interpreter

import (
	"path/filepath"
	"strings"

	"layers/internal/diag"
	"layers/internal/store"
	"layers/internal/workspace"
	"layers/primitives"
)

// takeSubmission holds the host worker's changes to the card, and records them as primitives. It reverts nothing.
func (c *card) takeSubmission(s *Submission) error {
	if err := c.begin(); err != nil {
		return err
	}
	aside, _ := filepath.Rel(c.Workspace.Root, s.File) // with no file there is nothing to set aside
	changes, diff, err := c.changesSince(c.before, filepath.ToSlash(aside))
	if err != nil {
		return err
	}
	var reasons []string
	for _, change := range changes {
		place := workspace.Place{Name: change.Path, Path: change.Path, Zone: c.env.Guard.Zone(change.Path)}
		if err := c.env.Guard.AllowCard(place, c.writes); err != nil {
			reasons = append(reasons, err.Error())
		}
	}
	if len(reasons) > 0 {
		return refuse("%s\nPut back what was there when the card was handed out, and submit again. Nothing has been reverted.", strings.Join(reasons, "\n"))
	}
	c.doing = &store.Step{} // what ENSURE looks at is part of the DELEGATE step
	c.packet, err = c.accept(s.Packet, changes, diff)
	if c.doing = nil; err != nil {
		if _, reason := err.(*diag.Failure); reason {
			err = refuse("%v", err)
		}
		return err
	}
	c.worker = s.By + " (" + workspace.HostKind + ")"
	for _, change := range changes {
		form := primitives.UpdatePatch
		if change.Created {
			form = primitives.WriteText
		} else if change.Deleted {
			form = primitives.Delete
		}
		if _, err := c.once(form.Verb, change.Path, func() (any, error) { return nil, nil }); err != nil {
			return err
		}
	}
	return nil
}
