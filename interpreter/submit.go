package interpreter

import (
	"path/filepath"
	"slices"
	"strings"

	"layers/internal/store"
	"layers/internal/types"
	"layers/internal/workspace"
	"layers/primitives"
)

// workByHost is the host worker. It waits with the card, until a submission comes.
func (c *card) workByHost() error {
	if c.offer != nil && c.offer.submission != nil {
		return c.takeSubmission(c.offer.submission)
	}
	_, lacking := types.Accept(map[string]any{}, c.stmt.Site.Packet)
	return &store.Wait{
		Kind: store.WaitCard, Step: c.crew.first + c.number, At: c.at, Role: c.role.Name, Instruction: c.role.Instruction, Card: c.text,
		Reads: c.reads, Writes: c.writes, Checks: c.checks, Packet: types.Outline(c.stmt.Site.Packet),
		NeedsPacket: lacking != nil || !c.role.Writes && len(c.stmt.Site.Packet.Fields) > 0, // a read-only card is for its packet
	}
}

// isPacket reports whether a file is one that a packet of this run was read from. It is no part of the work.
func (m *machine) isPacket(change workspace.FileChange) bool {
	return slices.Contains(m.memosOf(workspace.HostKind), change.Path)
}

// takeSubmission holds the host worker's changes to the card, and records them as primitives. It reverts nothing.
func (c *card) takeSubmission(s *Submission) error {
	if err := c.begin(); err != nil {
		return err
	}
	c.thread.Worker = workspace.HostKind
	foreign, err := c.foreignSince(c.steps[c.crew.first-1])
	if err != nil {
		return err
	}
	changes, diff, err := c.changesSince(c.crew.before, c.writes, func(change workspace.FileChange) bool {
		if c.here().Path(change.Path) == s.File && c.env.Guard.Zone(change.Path) == workspace.Project &&
			!c.run.config.Guards(change.Path) && (change.Created || slices.Contains([]string{".json", ".yaml", ".yml"}, filepath.Ext(s.File))) {
			c.thread.Memo = change.Path
		}
		return change.Path == c.thread.Memo || c.isPacket(change) || !c.writes.Match(change.Path) && foreign(change.Path)
	})
	if err != nil {
		return err
	}
	var reasons []string
	for _, change := range changes {
		if err := c.env.Guard.AllowCard(c.env.Guard.At(change.Path), c.writes); err != nil {
			reasons = append(reasons, err.Error())
		}
	}
	if len(reasons) > 0 && s.File == "" && len(c.writes) == 0 && len(changes) == 1 && changes[0].Created {
		return refuse("%s\nIf that file is the packet, hand it in with --packet %s; otherwise take it away.", reasons[0], changes[0].Path)
	} else if len(reasons) > 0 {
		return refuse("%s\nNothing has been reverted. Put back what was there when the card was handed out, and submit again; this prints it:\n  %s\n"+
			"If the change is right, put it back for now and ask for the file in the packet, if that has a field for it. "+
			"Otherwise run `layers cancel %s`, put the file in the plan "+
			"or the flow that the card comes from, and start again. If the tests write it, have git ignore it instead.",
			strings.Join(reasons, "\n"), c.snapshots.HowToRead(c.crew.before), c.journal.ID())
	}
	c.doing = unrecorded() // what ENSURE looks at is part of the DELEGATE step
	c.packet, err = c.accept(s.Packet, changes, diff)
	if c.doing = nil; stops(err) {
		return err
	} else if err != nil {
		return refuse("%v", err)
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
