package asgclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"slices"

	"github.com/asgkit/asgkit/capacity"
)

// errUnaccounted is a reply that leaves out part of what was asked.
var errUnaccounted = errors.New("AWS accepted the request, but neither its reply nor a read shows the change")

// outcome is what a write's reply, or the lack of one, says of its effect.
type outcome string

const (
	unsent  outcome = ""
	applied outcome = "applied" // as predicted
	refused outcome = "refused" // no effect
	partial outcome = "partial" // finished, but for any part of the prediction
	unknown outcome = "unknown" // may take effect until the window has passed
)

func appliedIf(shown bool) outcome {
	if shown {
		return applied
	}
	return refused
}

// request is one write to AWS. All of its functions but call run under the lock.
type request struct {
	// predict gives the size once AWS has accepted the request. It is nil if the request cannot change the size.
	predict func(capacity.SizeRange) (capacity.SizeRange, error)
	call    func(context.Context, option) error
	// acknowledged, if set, records what else a reply of success proves.
	acknowledged func(*cache)
	// verify tells from a settled cache what became of a write whose reply left it in doubt. If the result is unsent,
	// the next turn is to judge the write afresh.
	verify func(*cache, *write, outcome) outcome
	// divisible is set if part of the request may take effect although the whole is refused.
	divisible bool
}

// send makes one attempt at a request for the turn's writes. If the reply leaves a doubt, it reads to find out, and
// finishes those that took effect. The error is the outcome of the rest.
func (t *turn) send(ctx context.Context, r request) (result outcome, err error) {
	if t.locked(func() { err = t.begin(r) }); err != nil {
		return unsent, err
	}
	if result, err = t.attempt(ctx, r); result == applied || result == refused {
		return result, err
	}
	if unsettled := t.settle(ctx, forOutcome); unsettled != nil {
		t.retryUpTo = 0
		return unknown, fmt.Errorf("%w; then %w", err, unsettled)
	}
	t.locked(func() {
		t.writes = filter(t.writes, func(w *write) bool {
			if w.finished {
				return false
			}
			verdict := r.verify(t.group, w, result)
			if w.inDoubt = verdict == unknown; w.inDoubt {
				t.group.finish(w, fmt.Errorf("%w; then another writer changed the size", err))
			} else if verdict == applied {
				w.applied = true
				t.group.finish(w, nil)
			}
			return verdict == refused
		})
	})
	return result, err
}

// begin widens the range for a request (rule 2), unless one of its callers has left since it was planned.
func (t *turn) begin(r request) error {
	if len(t.writes) == 0 || slices.ContainsFunc(t.writes, func(w *write) bool { return w.finished }) {
		return errPlanAgain
	}
	if r.predict != nil {
		after, err := r.predict(t.group.known.Size)
		if err != nil {
			return err
		}
		t.group.inFlight = &after
	}
	for _, w := range t.writes {
		w.inDoubt = true
	}
	return nil
}

// outcomeOf works out what a call's error says of its effect.
func outcomeOf(err error, sent, divisible bool) outcome {
	_, status := refusal(err)
	asAWhole := status == http.StatusForbidden || errors.Is(err, ErrThrottled) || errors.Is(err, ErrNotFound) ||
		errors.Is(err, ErrDeleting)
	switch {
	case err == nil:
		return applied
	case errors.Is(err, errUnaccounted), status != 0 && divisible && !asAWhole:
		return partial
	case sent && status == 0:
		return unknown
	}
	return refused
}

// record tells the cache, the writes and the log how an attempt ended.
func (t *turn) record(ctx context.Context, r request, result outcome, err error) {
	g := t.group
	var size capacity.SizeRange
	t.locked(func() {
		now := t.now()
		g.endWrite(now, result)
		switch {
		case r.acknowledged != nil && (err == nil || errors.Is(err, errUnaccounted)):
			r.acknowledged(g)
		case errors.Is(err, ErrNotFound):
			g.markGone(now)
		}
		for _, w := range t.writes {
			if w.inDoubt = result == unknown || result == partial; !w.finished {
				w.err = cmp.Or(err, w.err)
			}
		}
		size = g.known.Size
	})
	level := slog.LevelDebug
	if _, exact := size.Desired.Exact(); result == unknown {
		level = slog.LevelWarn
	} else if result != refused && !exact {
		level = slog.LevelInfo
	}
	t.opts.Logger.Log(ctx, level, t.call.method, "group", g.name, "outcome", string(result), "size", size.String(), "error", err)
}
