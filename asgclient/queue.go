package asgclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/asgkit/asgkit/internal/handoff"
)

// errPlanAgain leaves a turn's writes in the queue for the next turn.
var errPlanAgain = errors.New("plan again")

// errNoReturn stands if a call to the SDK panics, or ends its goroutine.
var errNoReturn = errors.New("the call to the SDK did not return")

// call is one call of a method that writes.
type call struct {
	ctx      context.Context
	method   string
	shared   bool  // calls of this method can share a request
	searched bool  // for its instances that the group does not list
	ifLeft   error // the outcome for an instance that is leaving or has gone
	// take takes a turn. Its result is the outcome of the writes that the turn still has.
	take func(*turn, context.Context) error
}

// write is one change that a caller waits for: to the group, or to one instance.
type write struct {
	call *call
	done chan struct{}
	id   string

	// Only turns touch these:
	units    int  // by which it moves desired capacity
	attempts int  // requests that have carried it
	alone    bool // it is to share no request
	lowered  bool // desired capacity has been brought to 0 for it, so it needs no decrement

	// Under Client.mu, until it is finished:
	finished bool
	inDoubt  bool  // it has been sent, and what became of it is not known
	applied  bool  // it took effect, and was not just found to be needless
	err      error // its outcome, and before that its last failure
	panicked any
}

func isOpen(w *write) bool { return !w.finished }

// queue holds the writes to one group, oldest first (rule 1). It is guarded by Client.mu.
type queue struct {
	writes     []*write
	unfinished int
	interrupt  func() // ends the turn that is under way, if there is one

	// From one attempt to the next, and only for turns: the SDK's releases of a rate limiter's token and of a retry's cost.
	token, refund func(error) error
}

func (q *queue) finish(w *write, err error) {
	if w.finished {
		return
	}
	if w.inDoubt && err != nil {
		err = fmt.Errorf("%w: %w", ErrOutcomeUnknown, err)
	}
	w.finished, w.err = true, err
	close(w.done)
	if q.unfinished--; q.unfinished == 0 {
		q.interrupt()
	}
}

// write submits a call's one write, unless its arguments are invalid.
func (c *Client) write(group string, by call, w *write, invalid error) (err error) {
	defer c.conclude(&err, group, by, time.Now())
	if w.err = cmp.Or(invalid, c.check(by.ctx, nil, group)); w.err == nil {
		c.submit(group, by, w)
	}
	return w.err
}

func (c *Client) conclude(err *error, group string, by call, began time.Time) {
	explain(err, "%s in %q", by.method, group)
	c.report(by.ctx, EventOutcome, group, by.method, time.Since(began), *err)
}

// submit queues a call's writes, and returns when each is finished, by a turn or by the end of the call's context.
func (c *Client) submit(group string, by call, writes ...*write) {
	by.ctx = handoff.Note(by.ctx)
	var g *cache
	c.locked(func() {
		g = c.cacheOf(group)
		for _, w := range writes {
			w.call, w.done = &by, make(chan struct{})
		}
		g.writes, g.unfinished = append(g.writes, writes...), g.unfinished+len(writes)
		if g.interrupt == nil {
			c.nextTurn(g)
		}
	})
	defer context.AfterFunc(by.ctx, func() {
		c.locked(func() {
			reason := "for AWS"
			if time.Now().Before(g.trustAt) && g.inFlight == nil {
				reason = forStartup
			}
			for _, w := range writes {
				g.finish(w, errors.Join(w.err, fmt.Errorf("waiting %s: %w", reason, by.ctx.Err())))
			}
		})
	})()
	for _, w := range writes {
		if <-w.done; w.panicked != nil {
			panic(w.panicked)
		}
	}
}

// nextTurn starts a turn for the oldest write, if there is one. A turn has a goroutine and a context of its own, so
// that any caller can leave without failing the others. The caller holds c.mu.
func (c *Client) nextTurn(g *cache) {
	g.writes = filter(g.writes, isOpen)
	if g.interrupt = nil; len(g.writes) == 0 {
		return
	}
	t := &turn{Client: c, group: g, call: g.writes[0].call, began: c.now()}
	ctx, cancel := context.WithCancel(context.WithoutCancel(t.call.ctx))
	g.interrupt = cancel
	go t.run(ctx)
}
