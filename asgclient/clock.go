package asgclient

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/asgkit/asgkit/internal/clock"
)

// moment is a time, with its place among the client's reads and writes.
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

// sleep waits for d, and tells the log and any error why. The reason reads on from "waiting".
func (c *Client) sleep(ctx context.Context, d time.Duration, reason string, groups ...string) error {
	if d > 0 {
		c.log.InfoContext(ctx, "waiting "+reason, "group", strings.Join(groups, ","), "for", d.Round(time.Millisecond))
	}
	if err := clock.Sleep(ctx, d); err != nil {
		return fmt.Errorf("waiting %s: %w", reason, err)
	}
	return nil
}
