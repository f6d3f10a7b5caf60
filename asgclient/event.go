package asgclient

import (
	"context"
	"fmt"
	"time"

	"github.com/asgkit/asgkit/internal/clock"
)

// EventKind says what an [Event] is about.
type EventKind string

// The kinds of event.
const (
	EventCall    EventKind = "call"    // one request to AWS has ended; Name is the operation
	EventWait    EventKind = "wait"    // the client has paused; Name says what for
	EventOutcome EventKind = "outcome" // a method that writes has returned; Name is the method
)

// Event is something that a client did. Kind and Name take few values, so they can label a metric.
type Event struct {
	Kind     EventKind
	Group    string // empty for a read that is not of one group
	Name     string
	Duration time.Duration
	Err      error

	_ struct{}
}

// What the client waits for. Each reads on from "waiting".
const (
	forStartup     = "for earlier writes to show in reads"
	forOutcome     = "to learn the outcome of a write"
	forCurrentRead = "for a read that shows the current state"
	forNewMember   = "to see whether an instance is a new member"
	forRetry       = "to try again"
)

func (c *Client) report(ctx context.Context, kind EventKind, group, name string, took time.Duration, err error) {
	if c.opts.Observe != nil {
		c.opts.Observe(ctx, Event{Kind: kind, Group: group, Name: name, Duration: took, Err: err})
	}
}

// sleep waits for d, and tells the log, the hook and any error why.
func (c *Client) sleep(ctx context.Context, d time.Duration, reason, group string) error {
	if d <= 0 {
		return ctx.Err()
	}
	c.opts.Logger.InfoContext(ctx, "waiting "+reason, "group", group, "for", d.Round(time.Millisecond))
	began := time.Now()
	err := clock.Sleep(ctx, d)
	if c.report(ctx, EventWait, group, reason, time.Since(began), err); err != nil {
		return fmt.Errorf("waiting %s: %w", reason, err)
	}
	return nil
}
