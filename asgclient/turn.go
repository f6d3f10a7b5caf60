package asgclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
)

// justNow is how old a read may be, and still count as made just before a write.
const justNow = time.Second

// turn is the work for one request to a group: the reads before it, the request, and finding out what it did.
type turn struct {
	*Client
	group *cache
	call  *call // of the oldest write
	began moment

	writes    []*write // those that it is working for
	retryUpTo int      // if the request may be tried again, how many attempts a write may have
}

func (t *turn) run(ctx context.Context) {
	err := errNoReturn
	defer func() {
		panicked := recover() // for the callers, as if they had made the call
		t.locked(func() {
			for _, w := range t.writes {
				switch {
				case w.finished, errors.Is(err, errPlanAgain):
				case err != nil && w.attempts < t.retryUpTo:
					w.err = err
				default:
					w.applied, w.panicked = err == nil, panicked
					t.group.finish(w, err)
				}
			}
			t.group.interrupt()
			t.nextTurn(t.group)
		})
	}()
	t.gather(ctx)
	var reason string
	if t.locked(func() { reason = t.group.reasonToSettle() }); reason == "" {
		err = t.call.take(t, ctx)
	} else {
		err = cmp.Or(t.settle(ctx, reason), errPlanAgain)
	}
}

// gather takes on every write in the queue that could share the turn's request.
func (t *turn) gather(ctx context.Context) {
	t.locked(func() {
		t.writes = filter(t.group.writes, func(w *write) bool {
			return !w.finished && ctx.Err() == nil && (w.call == t.call || t.call.shared && w.call.method == t.call.method)
		})
	})
}

// sendShared sends one request for up to limit of the turn's writes. The first caller's go whatever the room, which may
// be out of date, and another caller's join them if they all fit. It sees that no write fails for another's fault.
func (t *turn) sendShared(ctx context.Context, limit, room int, build func(units int) request) error {
	all, asked, admitted := t.writes, map[*call]int{}, map[*call]bool{}
	if len(all) == 0 {
		return nil
	}
	for _, w := range all {
		asked[w.call] += w.units
	}
	first, units := all[0], 0
	t.writes = nil
	for _, w := range all {
		if w != first && (first.alone || w.alone || len(t.writes) == limit) {
			continue
		}
		if !admitted[w.call] && (w == first || asked[w.call] <= room) {
			admitted[w.call], room = true, room-asked[w.call]
		}
		if admitted[w.call] {
			t.writes, units = append(t.writes, w), units+w.units
		}
	}
	sent := len(t.writes)
	result, err := t.send(ctx, build(units))
	atBound := errors.Is(err, ErrBelowMin) || errors.Is(err, ErrAboveMax)
	switch {
	case err == nil, result == unknown:
		return err
	case errors.Is(err, errGone) && sent == 1:
		t.locked(func() {
			t.group.depart(false, first.id)
			t.group.finish(first, t.call.ifLeft)
		})
	case atBound && len(admitted) == 1: // whoever asks for as much would get the same answer
		t.writes = filter(all, func(w *write) bool { return asked[w.call] >= units })
	case sent > 1 && (atBound || result == partial):
		for _, w := range t.writes {
			w.alone = len(t.writes) == sent // otherwise those that were done may be why
		}
		return errPlanAgain
	}
	return err
}

// need is what a write must know of its group, besides that it exists.
type need int

const (
	needSize      need = 1 << iota // from a read that was accepted in this turn, and that none disputes (rule 7)
	needInstances                  // from a read made just now
	needSettled                    // from a read that shows every write so far (rules 4 and 6)
)

// view reads the group until the client knows what is needed, and then gathers the writes that came meanwhile.
func (t *turn) view(ctx context.Context, n need) (v View, err error) {
	if v, err = t.readFor(ctx, n, forCurrentRead); err == nil {
		t.gather(ctx)
	}
	return v, err
}

// settle waits until reads show every write so far, and makes one. A group that has gone is settled.
func (t *turn) settle(ctx context.Context, reason string) error {
	if _, err := t.readFor(ctx, needSettled, reason); !errors.Is(err, ErrNotFound) {
		return err
	}
	return nil
}

func (t *turn) readFor(ctx context.Context, n need, reason string) (v View, err error) {
	g, since := t.group, t.now()
	for reads, failures := 0, 0; ; reads++ {
		var known, exists, inDoubt bool
		var pause time.Duration
		t.locked(func() {
			v, exists, inDoubt, pause = g.view(), g.exists, g.inDoubt, time.Until(g.trustAt)
			recent := n == needInstances && time.Since(g.readEnd) < justNow && !t.window.passed(v.ReadAt, time.Now())
			known = (n&needSize == 0 || g.lastAccepted > t.began.seq && !g.disputed) &&
				(n&needInstances == 0 || g.lastRead > t.began.seq || recent) && (n&needSettled == 0 || g.lastSettled > since.seq)
		})
		switch {
		case known && exists && !inDoubt:
			return v, nil
		case err != nil:
			pause = justNow << min(failures-1, 4)
		case reads > 0 && !exists && !inDoubt:
			return v, ErrNotFound
		case reads > 0:
			pause = max(pause, justNow/4)
		case n != needSettled: // a read that agrees with the cache needs no wait
			pause = 0
		}
		if err = t.sleep(ctx, pause, reason, g.name); err != nil {
			return v, err
		}
		if err = t.read(ctx, n != needSize || !exists || inDoubt, g.name); err != nil {
			mayPass := errors.As(err, new(*retry.MaxAttemptsError)) || n == needSettled && !isPermanent(err)
			if failures++; !mayPass || failures >= t.maxAttempts(0) {
				return v, fmt.Errorf("reading the group: %w", err)
			}
		}
	}
}
