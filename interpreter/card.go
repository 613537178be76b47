package interpreter

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"layers/internal/diag"
	"layers/internal/store"
	"layers/internal/types"
	"layers/internal/worker"
	"layers/internal/workspace"
	"layers/interpreter/check"
	"layers/interpreter/syntax"
	"layers/primitives"
)

// A card is one DELEGATE, with its clauses evaluated. In the journal it is a snapshot, the worker's own steps,
// and then the DELEGATE step, which holds the packet.
type card struct {
	*machine
	stmt          *syntax.Stmt
	role          *check.Role
	text, tier    string
	reads, writes workspace.Globs // reads is nil if it is not limited
	checks        []string

	before          string // the snapshot at hand-out
	packet          map[string]any
	refusals        int
	performer, memo string // the worker, and what it keeps for its later cards
}

func (m *machine) delegate(s *syntax.Stmt) (any, error) {
	each := s.Arg("FOR EACH")
	if each == nil {
		return m.handOut(s)
	}
	list, err := m.value(s, "IN")
	items, _ := list.([]any)
	packets := make([]any, len(items))
	for i := 0; err == nil && i < len(items); i++ {
		m.frame.variables[each.Text] = items[i]
		packets[i], err = m.handOut(s)
	}
	return packets, err
}

func (m *machine) newCard(s *syntax.Stmt) (*card, error) {
	values := map[string]any{}
	for _, word := range []string{"CARD", "READS", "WRITES", "CHECKS", "TIER"} {
		var err error
		if values[word], err = m.value(s, word); err != nil {
			return nil, err
		}
	}
	c := &card{machine: m, stmt: s, role: m.program.Role(s.Arg("").Text), text: types.Format(values["CARD"])}
	c.writes, c.checks, c.tier = types.Texts(values["WRITES"]), types.Texts(values["CHECKS"]), cmp.Or(types.Format(values["TIER"]), c.role.Tier)
	if values["READS"] != nil {
		c.reads = types.Texts(values["READS"])
	}
	for _, name := range c.checks {
		check, err := m.findCheck(name)
		if err == nil && check.Effect {
			err = fmt.Errorf("the check %s acts on the world, so it can be on no card", name)
		}
		if err != nil {
			return nil, refusal("%v", err)
		}
	}
	return c, nil
}

// handOut has a card done. One that the journal has the packet of never reaches a worker again, so the journal
// does not depend on how workers behave.
func (m *machine) handOut(s *syntax.Stmt) (any, error) {
	c, err := m.newCard(s)
	if err != nil {
		return nil, err
	}
	verb := primitives.Delegate.Verb
	if done := slices.IndexFunc(m.steps[m.cursor:], func(step *store.Step) bool { return step.Verb == verb }); done >= 0 {
		m.cursor += done
	} else if err = c.work(); stops(err) {
		m.worker = ""
		return nil, err
	}
	packet, err := m.once(verb, c.role.Name, func() (any, error) {
		m.doing.Worker, m.doing.Memo, m.doing.Shown = c.performer, c.memo, c.text
		if changed := types.Format(c.packet["changed"]); changed != "" {
			m.doing.Note = "changed " + changed
		}
		return c.packet, err
	})
	if m.worker = ""; stops(err) {
		return nil, err
	}
	if step := m.steps[m.cursor-1]; step.Memo != "" {
		m.memos[step.Worker] = append(m.memos[step.Worker], step.Memo)
	}
	clear(m.state)
	return packet, cmp.Or(m.settle(), err)
}

// work gets the card's packet from its worker, whom today's configuration chooses.
func (c *card) work() (err error) {
	if c.before, err = c.snapshot(c.writes); err != nil {
		return err
	}
	name, config := c.Workspace.Config.WorkerFor(c.role.Name, c.tier)
	if c.offer != nil || config.Kind == workspace.HostKind {
		c.cursor = len(c.steps) // past anything that another worker began
		return c.workByHost()
	}
	performer, err := worker.New(name, config, c.readFile)
	if err == nil {
		err = c.settle()
	}
	if err != nil {
		return err
	}
	c.performer, c.worker = name, name+" ("+config.Label()+")"
	c.Progress(fmt.Sprintf("%s, by the %s worker: %s", c.role.Name, config.Label(), diag.Brief(c.text)))
	c.memo, err = performer.Do(c.ctx, &worker.Job{Role: c.role.Name, Card: c.text, Memos: c.memos[name], Call: c.use, Remember: c.remember})
	return err
}

func (c *card) readFile(name string) (string, error) {
	text, err := c.env.Perform(primitives.ReadText.With(name))
	if err != nil {
		return "", errors.New(err.Error()) // no failure of the flow: the run stops until the file is there
	}
	return text.(string), nil
}

func (c *card) remember(label string, get func() (string, error)) (string, error) {
	text, err := c.once("worker", label, func() (any, error) { return get() })
	if err != nil {
		return "", err
	}
	return text.(string), c.settle()
}

// accept validates what a worker hands back, and adds what it was seen to change. A Failure is the reason to give the worker.
func (c *card) accept(given any, changes []workspace.FileChange, diff string) (map[string]any, error) {
	if given == nil {
		given = map[string]any{}
	}
	value, err := types.Accept(given, c.stmt.Site.Packet)
	if err != nil {
		return nil, refusal("the packet is not valid: %v", err)
	}
	changed := []any{}
	for _, change := range changes {
		changed = append(changed, change.Path)
	}
	packet := value.(map[string]any)
	packet["changed"], packet["diff"] = changed, diff

	variables := maps.Clone(c.frame.variables)
	variables[check.PacketVariable] = packet
	var reasons []string
	for i, ensure := range c.stmt.Exprs("ENSURE") {
		holds, err := c.evaluator.Eval(ensure, variables)
		if holds == false {
			holds, err = c.evaluator.Eval(c.stmt.Exprs("BECAUSE")[i], variables)
			reasons = append(reasons, types.Format(holds))
		}
		if err != nil {
			return nil, err
		}
	}
	if len(reasons) > 0 {
		return nil, refusal("%s", strings.Join(reasons, "\n"))
	}
	return packet, nil
}
