package interpreter

import (
	"cmp"
	"context"
	"errors"

	"layers/internal/diag"
	"layers/internal/store"
	"layers/internal/workspace"
)

// maxRetries bounds how often a transaction runs again because a file changed under it.
const maxRetries = 20

// drive takes the run to its next wait or its end, and lets go of it.
func (m *machine) drive() (*Outcome, error) {
	j := m.journal
	defer j.Release()
	defer func(dir string) { _ = store.RemoveAll(dir) }(m.pastDir()) // The next check on a checkpoint writes over what is left.
	ctx, stop := untilCancelled(m.ctx, j)
	defer stop()
	m.ctx = ctx
	m.began, m.earlier = m.Engine.Now(), j.Standing.Millis
	var err error
	if j.Standing.Ended() { // its last process died before it could say so
		m.queue(j.Shown)
	}
	for tries := 0; !j.Standing.Ended(); tries++ {
		if err = m.evaluate(); !errors.Is(err, store.ErrChanged) || tries == maxRetries {
			break
		}
		m = m.newMachine(m.ctx, m.run)
	}
	if j.Standing.Ended() && err == nil {
		err = m.leave()
	}
	if j.Standing.Ended() && err == nil {
		err = errors.Join(m.Workspace.Disk.RemoveAll(workspace.SnapshotDir(j.Dir())), m.store.Retire(j.ID(), m.Engine.Now()))
	}
	if m.letGo(); err != nil && (!j.Begun() || m.reload != nil && IsMisuse(err)) {
		return nil, err
	}
	o := outcome(j)
	o.Presented = append(o.Presented, m.presented...)
	if refusal, ok := errors.AsType[*Refusal](err); ok && o.Waiting != nil {
		o.Error = &diag.Failure{Kind: KindRefused, Message: refusal.Reason}
	} else if err != nil && m.ctx.Err() != nil && j.Cancelled() { // which another process sees through
		o.Status, o.Waiting, o.Error = store.Failed, nil, &diag.Failure{Kind: diag.KindCancelled, Message: errCancelled.Error()}
	} else if err != nil {
		if errors.Is(err, context.Canceled) {
			err = errors.New("interrupted")
		}
		o.Status, o.Waiting, o.Error = store.Waiting, &store.Wait{Kind: store.WaitResume}, &diag.Failure{Kind: KindStopped, Message: m.keys().Redact(err.Error())}
	}
	return o, nil
}

// evaluate runs the flow, and commits where that leaves it. After an error, all since the last commit is dropped.
func (m *machine) evaluate() (err error) {
	m.standing, m.past = cmp.Or(m.reload, &m.journal.Header).Standing, nil
	m.standing.Worker = cmp.Or(m.Worker, m.journal.Standing.Worker)
	if m.steps, err = m.journal.Steps(); err != nil {
		return err
	}
	m.committed = len(m.steps)
	var result any
	if err = m.load(); err == nil {
		result, err = m.flows()
	}
	wait, waits := errors.AsType[*store.Wait](err)
	switch s := &m.standing; {
	case m.cancelling() && m.ctx.Err() == nil:
		return m.commitCancel(err)
	case stops(err) && !waits:
		return err
	case m.cursor < len(m.steps):
		if waits || err == nil {
			return m.misfit("its end")
		}
		return m.misfit("a failure: " + err.Error())
	case waits:
		if s.Status, s.Wait = store.Waiting, wait; m.committed == len(m.steps) && m.journal.Begun() && waitsFor(m.journal, wait.Kind) &&
			s.Worker == m.journal.Standing.Worker && m.reload == nil {
			return nil // it is where it was
		}
	case err != nil:
		s.Status, s.Failure = store.Failed, asFailure(err)
	default:
		s.Status = store.Done
		if s.Result, err = store.Encode(result); err != nil {
			return err
		}
	}
	return m.commit()
}

// commitCancel ends the run whatever has become of it, since cancel is also the way out of a run that cannot go on.
func (m *machine) commitCancel(err error) error {
	failure := &diag.Failure{Kind: diag.KindCancelled, Message: errCancelled.Error()}
	if stops(err) && !errors.Is(err, errCancelled) {
		m.steps, m.env, m.standing = m.steps[:m.committed], nil, m.journal.Standing
		failure.Message += ", and no FINALLY ran: " + err.Error()
	} else if asFailure(err) != nil && m.cancelled {
		failure.Message += ", and a FINALLY failed: " + err.Error()
	}
	m.standing.Status, m.standing.Wait, m.standing.Failure = store.Failed, nil, failure
	return m.commit()
}
