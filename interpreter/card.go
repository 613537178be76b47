package interpreter

import (
	"cmp"
	"context"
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

// The terms of a card are its clauses, evaluated.
type terms struct {
	role          *check.Role
	text, tier    string
	reads, writes workspace.Globs // reads is nil if it is not limited
	checks        []string
}

// A card is one piece of work for one worker.
type card struct {
	*machine
	terms
	crew     *crew
	stmt     *syntax.Stmt
	number   int           // its lane
	item     any           // of a FOR EACH
	recorded []*store.Step // before this machine started
	ended    bool
	packet   map[string]any

	config   workspace.Worker
	job      *worker.Job
	thread   store.Thread
	refusals int
	lost     *store.Usage // of a model call that gave no turn
}

func (c *card) bind() {
	if each := c.stmt.Arg("FOR EACH"); each != nil {
		c.frame.variables[each.Text] = c.item
	}
}

func (c *card) evaluate() error {
	values := map[string]any{}
	for _, word := range []string{"CARD", "READS", "WRITES", "CHECKS", "TIER"} {
		var err error
		if values[word], err = c.value(c.stmt, word); err != nil {
			return err
		}
	}
	c.role, c.text = c.program.Role(c.stmt.Arg("").Text), c.keys().Redact(types.Format(values["CARD"]))
	c.writes, c.checks, c.tier = types.Texts(values["WRITES"]), types.Texts(values["CHECKS"]), cmp.Or(types.Format(values["TIER"]), c.role.Tier)
	if values["READS"] != nil {
		c.reads = types.Texts(values["READS"])
	}
	for _, name := range c.checks {
		check, err := findCheck(c.run.config, name)
		if err == nil && check.Effect {
			err = fmt.Errorf("the check %s acts on the world, so it can be on no card", name)
		}
		if err != nil {
			return refusal("%v", err)
		}
	}
	return nil
}

// Limits says what a card lets its worker do.
func Limits(reads, writes workspace.Globs, checks []string) string {
	limits := "You may change nothing."
	if len(writes) > 0 {
		limits = "You may change: " + writes.String()
	}
	if reads != nil {
		limits += "\nYou may read: " + reads.String()
	}
	if len(checks) > 0 {
		limits += "\nYou may run the checks: " + strings.Join(checks, ", ")
	}
	return limits
}

// ownSteps returns the card's own steps, as far as it has come.
func (c *card) ownSteps() []*store.Step { return c.steps[c.crew.first:c.cursor] }

// carryOut gets the card's packet, or the Failure that it ends in, and ends its lane with that.
func (c *card) carryOut(ctx context.Context, config workspace.Worker) error {
	return c.turn(func() (failure error) {
		c.fork(ctx)
		if c.config = config; config.Kind == workspace.HostKind {
			failure = c.workByHost()
		} else if failure = cmp.Or(c.crew.stopped, ctx.Err()); failure == nil {
			if failure = c.work(); stops(failure) {
				c.crew.stopped = cmp.Or(c.crew.stopped, failure)
				failure = cmp.Or(c.chargeLost(), failure)
			}
		}
		if stops(failure) {
			return failure
		}
		c.cursor = len(c.steps) // a worker that ran out of time may not have come as far as it had before
		if _, err := c.once(primitives.Delegate.Verb, c.role.Name, func() (any, error) {
			c.doing.Thread, c.doing.Shown = &c.thread, c.text
			if changed := types.Format(c.packet["changed"]); changed != "" {
				c.doing.Note = "changed " + changed
			}
			return c.packet, failure
		}); stops(err) {
			return err
		}
		if err := c.settle(); err != nil {
			return err
		}
		return c.crew.end(c, slices.Clone(c.ownSteps()))
	})
}

// work has a worker do the card, or go on with it.
func (c *card) work() error {
	performer, err := c.hire(c.config)
	if err != nil {
		return err
	}
	c.worker = c.config.Name + " (" + c.config.Label() + ")"
	c.job = &worker.Job{
		Desk: desk{c}, Role: c.role.Name, Instruction: c.role.Instruction, Effort: c.role.Effort, Tier: c.tier, Context: c.role.Context,
		Card: c.text, Limits: Limits(c.reads, c.writes, c.checks), Tools: c.describeTools(), Page: pageSize,
	}
	if err := c.takeUp(performer); err != nil || c.packet != nil {
		return err
	}
	c.task, c.performer = diag.Brief(c.text), c.role.Name
	c.Progress(fmt.Sprintf("%s, by the %s worker: %s", c.role.Name, c.config.Label(), c.task))
	c.begins("working")
	outer := c.ctx
	ctx, stop := c.inTime()
	defer func() { stop(); c.ctx = outer }()
	c.ctx = ctx // for the card's checks too
	c.letGo()   // a resume comes here with the lock
	var result worker.Result
	err = c.aside(func() (err error) {
		result, err = performer.Do(ctx, c.job)
		return err
	})
	if errors.Is(err, context.DeadlineExceeded) && ctx.Err() != nil {
		err = context.Cause(ctx)
	}
	if c.thread.Memo, c.thread.Tokens = result.Memo, result.Tokens; c.config.IsModel() && c.role.Context == check.Fresh {
		c.thread.Memo = ""
	}
	return err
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
