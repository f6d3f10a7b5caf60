package asgclient

import (
	"context"
	"time"
)

// moment is when a read began.
type moment struct {
	at  time.Time
	seq uint64
}

// window is the bound on lag.
type window time.Duration

// after returns the first time at which what happened at t is sure to be visible, or what was sent at t to have landed.
func (w window) after(t time.Time) time.Time {
	if w == 0 {
		return t
	}
	return t.Add(time.Duration(w)).Add(time.Nanosecond) // a lag of exactly w is allowed
}

// passed reports whether a read that begins at start is sure to show what happened at t.
func (w window) passed(t, start time.Time) bool {
	return !start.Before(w.after(t))
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func sleep(ctx context.Context, d time.Duration) error {
	if d <= 0 {
		return ctx.Err()
	}
	timer := time.NewTimer(d)
	defer timer.Stop()
	select {
	case <-timer.C:
	case <-ctx.Done():
	}
	return ctx.Err()
}
