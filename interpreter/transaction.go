package interpreter

import (
	"layers/internal/store"
	"layers/internal/workspace"
	"layers/primitives"
)

// begin opens a transaction, unless one is open.
func (m *machine) begin() error {
	if m.env != nil {
		return nil
	}
	if err := m.lock(m.ctx); err != nil {
		return err
	}
	if m.journal != nil && !m.journal.OnBranch() {
		return m.journal.CheckBranch()
	}
	m.open()
	return nil
}

func (m *machine) open() {
	var seen map[string]map[string]string
	if m.journal != nil {
		seen = m.journal.Seen
	}
	if m.today == nil {
		m.today = m.Program()
	}
	ws := m.here()
	files := store.NewOverlay(ws.Disk, ws.Root)
	m.env = &primitives.Env{
		Files: files, Guard: workspace.NewGuard(ws, m.store.StateDir), Sight: primitives.NewSight(seen, files),
		Library: m.today, World: m, Home: ws.Config.Home,
	}
	if m.worker != "" {
		m.env.Sight = nil
	}
	m.locateState()
}

// commit ends the transaction. The lock stays held. With none open there are no files to change, so the steps,
// such as a check that has just run, are recorded even where another branch or a conflict would stop a new one.
func (m *machine) commit() error {
	if m.env == nil {
		if err := m.lock(m.ctx); m.held == nil {
			return err
		}
		m.open()
	}
	env := m.env
	if m.apart != nil && !m.journal.Begun() {
		for name := range env.Files.Changed() {
			if env.Guard.Zone(name) == workspace.Project {
				return m.apart
			}
		}
	}
	m.standing.Millis = m.elapsed().Milliseconds()
	record := &store.Record{Shown: env.Shown, Standing: m.standing, Reload: m.reload}
	if !m.standing.Ended() {
		record.Seen = env.Sight.Seen()
	}
	if err := m.journal.Commit(record, m.steps[m.committed:], env.Files); err != nil {
		return err
	}
	m.env, m.committed, m.reload = nil, len(m.steps), nil
	if !m.cancelling() {
		m.offer = nil
	}
	m.queue(env.Shown)
	return nil
}

func (m *machine) queue(texts []string) {
	m.presented, m.unshown = append(m.presented, texts...), m.unshown+len(texts)
}

// letGo unlocks, and only then shows what was presented, so that a slow reader holds up no other run.
func (m *machine) letGo() {
	m.env = nil
	for m.unlock(); m.unshown > 0; m.unshown-- {
		m.Present(m.presented[len(m.presented)-m.unshown])
	}
}

// settle commits what has been done, and lets go of the lock. It is called on both sides of every wait.
func (m *machine) settle() error {
	if m.replaying() || m.cancelling() || m.dry {
		return nil
	}
	if m.committed < len(m.steps) || !m.journal.Begun() {
		if err := m.commit(); err != nil {
			return err
		}
	}
	m.letGo()
	return nil
}

// atomically runs the steps of a CALL. If they fail, they leave nothing behind but their record.
//
// A procedure may run a check before its first write, and a check ends the transaction. So the steps may end in a
// later transaction than they began in, and then all that has changed in that transaction is theirs.
func (m *machine) atomically(do func() error) error {
	first, traced := m.cursor, m.traced
	if !m.replaying() {
		if err := m.begin(); err != nil {
			return err
		}
	}
	began := m.env
	var err error
	if began == nil {
		err = do()
	} else {
		err = began.Files.Atomically(do)
	}
	if err != nil && m.env != nil && m.env != began {
		m.open() // This drops the overlay, with the changes in it.
	}
	if err != nil {
		m.traced = traced
		clear(m.state)
		for i := first; i < m.cursor; i++ {
			if step := m.steps[i]; primitives.IsVerb(step.Verb) && !step.Failed && step.Verb != primitives.ReadText.Verb && step.Verb != primitives.Verify.Verb {
				m.undone[i], step.Undone = true, true
			}
		}
	}
	return err
}
