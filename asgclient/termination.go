package asgclient

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/asgkit/asgkit/capacity"
)

// termination is one call of Terminate under way. It takes a turn at writing for each request, and waits between turns,
// so that it holds up no other caller.
type termination struct {
	client    *Client
	group     string
	ids       []string
	began     time.Time
	decrement bool
	batchSize int

	results map[string]TerminateResult // of the instances that are finished with
	refused map[string]bool            // those of a refused batch, which may have ended them all the same
	lowered bool                       // desired capacity has been brought to 0, so AWS may end the rest by itself
	errs    []error
}

func newTermination(c *Client, group string, ids []string, decrement bool) *termination {
	return &termination{
		client: c, group: group, ids: ids, began: time.Now(), decrement: decrement, batchSize: capacity.MaxTerminate,
		results: map[string]TerminateResult{}, refused: map[string]bool{},
	}
}

func (t *termination) run(ctx context.Context) ([]TerminateResult, error) {
	err := checkIDs(t.ids)
	for err == nil {
		if err = t.step(ctx); len(t.results) == len(t.ids) {
			break
		}
	}
	notSent := errors.New("not sent, since an earlier request's outcome is unknown")
	if err != nil && !errors.Is(err, ErrOutcomeUnknown) {
		notSent = fmt.Errorf("not sent: %w", err)
	}
	t.finish(t.todo(), TerminateResult{Err: notSent})

	results := make([]TerminateResult, len(t.ids))
	for i, id := range t.ids {
		results[i] = t.results[id]
	}
	return results, errors.Join(append(t.errs, err)...)
}

// todo returns the instances that have no result yet.
func (t *termination) todo() []string {
	return slices.DeleteFunc(slices.Clone(t.ids), t.isFinished)
}

func (t *termination) isFinished(id string) bool {
	_, finished := t.results[id]
	return finished
}

func (t *termination) finish(ids []string, result TerminateResult) {
	for _, id := range ids {
		result.ID = id
		t.results[id] = result
	}
}

func (t *termination) finishDone(ended bool, ids ...string) {
	t.finish(ids, TerminateResult{Ended: ended || t.lowered})
}

// fail gives up on some instances, and leaves the call to go on with the others.
func (t *termination) fail(err error, ids ...string) {
	t.finish(ids, TerminateResult{Err: err})
	label := ids[0]
	if len(ids) > 1 {
		label += fmt.Sprintf(" and %d more", len(ids)-1)
	}
	t.errs = append(t.errs, fmt.Errorf("%s: %w", label, err))
}

// step sends one request, or else finds out about IDs that the client has not seen. An error ends the call.
func (t *termination) step(ctx context.Context) error {
	var b batch
	var unseen []string
	result, err := t.client.write(ctx, t.group, func(w writer) (*request, error) {
		v, err := w.recentView(ctx)
		if err != nil {
			return nil, err
		}
		if unseen = t.unseen(v); len(unseen) > 0 {
			return nil, nil
		}
		left, err := t.remaining(v)
		if len(left) == 0 {
			return nil, err
		}
		b = nextBatch(left, t.decrement, t.batchSize)
		return w.terminateRequest(b), nil
	})
	switch {
	case result == unsent && err == nil && len(unseen) > 0:
		return t.findUnseen(ctx)
	case result == unsent:
		return err
	case result == applied:
		t.finishDone(true, b.ids()...)
		return nil
	case result == partial:
		return t.afterRefusedBatch(ctx, b.ids(), err)
	}
	return t.afterFailure(ctx, b.ids(), err)
}

// remaining finishes with the instances that need no request, or can have none, and returns the others that v lists.
func (t *termination) remaining(v View) ([]Instance, error) {
	var left []Instance
	var leaving []string
	// The caller hears that these are done, so they must stay so.
	defer func() { t.depart(leaving, true) }()
	todo, unseen := t.todo(), t.unseen(v)
	for _, id := range todo {
		switch in, listed := v.Instance(id); {
		case !listed && slices.Contains(unseen, id):
		case !listed:
			t.finishDone(false, id)
		case isLeaving(in.State): // rule 3
			leaving = append(leaving, id)
			t.finishDone(t.refused[id], id)
		case !isMember(in.State):
			return nil, fmt.Errorf("%w: %s is %s", ErrNotMember, id, in.State)
		case t.decrement && !in.State.IsKnown():
			t.fail(fmt.Errorf("%w: the client cannot tell whether an instance in state %q counts toward desired capacity, "+
				"so it was left alone; try again when its state has changed, or terminate it without decrement",
				ErrConflict, in.State), id)
		default:
			left = append(left, in)
		}
	}
	return left, nil
}

func (t *termination) depart(ids []string, terminated bool) {
	t.client.locked(func() { t.client.cacheOf(t.group).depart(ids, terminated) })
}

// afterRefusedBatch finds out what a refused batch did. Nothing public says that a batch is all or nothing, or how its
// refusals are worded, so a read decides. If some instances turn out to be done, they may be why, and the rest go again.
func (t *termination) afterRefusedBatch(ctx context.Context, ids []string, why error) error {
	for _, id := range ids {
		t.refused[id] = true
	}
	_, err := t.client.write(ctx, t.group, func(w writer) (*request, error) { // it has settled, by rule 4
		v, err := w.recentView(ctx)
		if err == nil {
			_, err = t.remaining(v)
		}
		return nil, err
	})
	switch {
	case err != nil:
		err = fmt.Errorf("%w; then %w", why, err)
		t.finish(slices.DeleteFunc(ids, t.isFinished), TerminateResult{Err: err})
		return err
	case slices.ContainsFunc(ids, t.isFinished):
		return nil
	}
	return t.afterFailure(ctx, ids, why)
}

// afterFailure decides how to go on after a request that is not known to have ended any of its instances.
func (t *termination) afterFailure(ctx context.Context, ids []string, why error) error {
	switch {
	case errors.Is(why, ErrBelowMin):
		lowered, err := t.lowerToZero(ctx)
		if !lowered {
			t.fail(why, ids...)
		}
		return err
	case !mayConcernOneInstance(why):
		t.finish(ids, TerminateResult{Err: why})
		return why
	case len(ids) > 1:
		t.batchSize = 1
	case errors.Is(why, errGone):
		t.depart(ids, false)
		t.finishDone(false, ids...)
	default:
		t.fail(why, ids...)
	}
	return nil
}

// mayConcernOneInstance reports whether AWS, having failed a request with err, may still end other instances.
func mayConcernOneInstance(err error) bool {
	answer, ok := refusal(err)
	return ok && !errors.Is(err, ErrNotFound) && !errors.Is(err, ErrDeleting) &&
		(answer.ErrorCode() == "ValidationError" || errors.Is(err, ErrBusy) || errors.Is(err, ErrConflict))
}

// lowerToZero sets desired capacity to 0 if AWS refused a decrement only because it would go past that. The instances
// then need none, and nothing is launched in between.
func (t *termination) lowerToZero(ctx context.Context) (lowered bool, _ error) {
	if !t.decrement {
		return false, nil
	}
	todo := t.todo()
	result, err := t.client.write(ctx, t.group, func(w writer) (*request, error) {
		v, err := w.view(ctx)
		if err == nil && v.overshotBy(todo) {
			v, err = w.currentView(ctx)
		}
		if lowered = err == nil && v.overshotBy(todo); !lowered || v.Size.Desired.Hi == 0 {
			return nil, err
		}
		return w.setDesiredRequest(0), nil
	})
	if result == unknown {
		t.finish(todo, TerminateResult{Err: err})
		return true, err
	}
	t.lowered = lowered && err == nil
	t.decrement = !t.lowered
	return t.lowered, err
}

// unseen returns the IDs still to do that are neither listed nor known to have gone.
func (t *termination) unseen(v View) (unseen []string) {
	t.client.locked(func() {
		departures := t.client.cacheOf(t.group).departures
		for _, id := range t.todo() {
			_, listed := v.Instance(id)
			if _, departed := departures[id]; !listed && !departed {
				unseen = append(unseen, id)
			}
		}
	})
	return unseen
}

// findUnseen reads until each ID is a member, belongs elsewhere or has gone. An instance that existed when the caller
// named it has gone if reads a window later find it nowhere.
func (t *termination) findUnseen(ctx context.Context) error {
	c := t.client
	for {
		conclusive := c.window.passed(t.began, time.Now())
		v, err := c.reread(ctx, t.group)
		unseen := t.unseen(v)
		if err != nil || len(unseen) == 0 {
			return err
		}
		places, err := c.locate(ctx, unseen)
		if err != nil {
			return err
		}
		var gone []string
		for _, id := range unseen {
			switch p, found := places[id]; {
			case found && (p.group != t.group || !isMember(p.state)):
				return fmt.Errorf("%w: %s is %s in %q", ErrNotMember, id, p.state, p.group)
			case !conclusive:
			case found && !isLeaving(p.state):
				t.fail(fmt.Errorf("%w: it is %s, but the group does not list it yet", ErrBusy, p.state), id)
			default:
				gone = append(gone, id)
			}
		}
		if conclusive {
			t.depart(gone, false)
			t.finishDone(false, gone...)
			return nil
		}
		reason := fmt.Sprintf("to see whether %s is a new member", unseen[0])
		if err := c.sleep(ctx, time.Until(c.window.after(t.began)), reason, t.group); err != nil {
			return err
		}
	}
}
