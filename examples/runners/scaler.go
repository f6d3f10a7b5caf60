// Package runners is a complete autoscaler for CI runners, built on asgclient. It grows a group to fit a queue of jobs,
// replaces instances whose runner has died, and shrinks the group as far as zero without ending a job.
//
// Three habits keep jobs safe. Every instance is protected from scale-in, so AWS never chooses one to end. An instance is
// ended only after one listing has shown its runner both cordoned and empty. And each pass works from what it reads, so a
// pass may fail, or the process die, at any point.
package runners

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"time"

	"github.com/asgkit/asgkit/asgclient"
	"github.com/asgkit/asgkit/capacity"
)

// Scheduler is the service that hands jobs to runners. The scaler takes every cordon in its group for its own.
type Scheduler interface {
	// Waiting returns how many jobs have no runner.
	Waiting(ctx context.Context) (int, error)
	// Runners returns the runners that have registered, by instance ID.
	Runners(ctx context.Context) (map[string]Runner, error)
	// Cordon stops a runner from taking new jobs, and Uncordon lets it again.
	Cordon(ctx context.Context, instanceID string) error
	Uncordon(ctx context.Context, instanceID string) error
}

// Runner is the agent on one instance.
type Runner struct {
	Ready, Cordoned bool
	Jobs            int
}

// Options configures a [Scaler]. The zero value works.
type Options struct {
	// Slots is how many jobs a runner takes at once. Zero means one.
	Slots int
	// Interval is the pause between passes. Zero means 30 seconds. Keep it above two of the client's windows, so that a
	// terminate whose outcome is unknown shows before its runner could be uncordoned.
	Interval time.Duration
	// KeepFor is how long capacity is kept after it was last needed. Zero means five minutes.
	KeepFor time.Duration
	// Cooldown is the least time between two scale-ins. Zero means two minutes.
	Cooldown time.Duration
	// DeadAfter is how long an instance may be in service without a ready runner. Zero means five minutes.
	DeadAfter time.Duration
	// Logger receives the errors of passes. Nil logs nothing.
	Logger *slog.Logger
}

// Scaler sizes one group, whose instances each count as one unit. It takes min and max from the group.
type Scaler struct {
	client    *asgclient.Client
	group     string
	scheduler Scheduler
	opts      Options

	// A restart forgets these, which only delays a scale-in or a replacement.
	lastNeeded   map[int]time.Time // by number of instances
	unreadySince map[string]time.Time
	lastScaleIn  time.Time
}

// New returns a scaler for a group. It does no I/O.
func New(client *asgclient.Client, group string, scheduler Scheduler, opts Options) *Scaler {
	opts.Slots = cmp.Or(opts.Slots, 1)
	opts.Interval = cmp.Or(opts.Interval, 30*time.Second)
	opts.KeepFor = cmp.Or(opts.KeepFor, 5*time.Minute)
	opts.Cooldown = cmp.Or(opts.Cooldown, 2*time.Minute)
	opts.DeadAfter = cmp.Or(opts.DeadAfter, 5*time.Minute)
	opts.Logger = cmp.Or(opts.Logger, slog.New(slog.DiscardHandler))
	return &Scaler{client: client, group: group, scheduler: scheduler, opts: opts, lastScaleIn: time.Now()}
}

// Run makes passes until the context ends. What one pass fails to do is left to the next.
func (s *Scaler) Run(ctx context.Context) error {
	if o := s.opts; o.Slots < 0 || min(o.Interval, o.KeepFor, o.Cooldown, o.DeadAfter) < 0 {
		return fmt.Errorf("runners: an option is negative: %+v", o)
	}
	for {
		if err := s.pass(ctx); err != nil && ctx.Err() == nil {
			s.opts.Logger.WarnContext(ctx, "pass failed", "group", s.group, "error", err)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(s.opts.Interval):
		}
	}
}

func (s *Scaler) pass(ctx context.Context) error {
	f, err := s.read(ctx)
	if err != nil {
		return err
	}
	need := min(f.need(s.opts.Slots), f.size.Max)
	keep, dead := s.recentPeak(f, need), s.dead(f)
	spare := f.spare(keep)

	// None of these waits for another to succeed: a cordon that fails must not hold up growth.
	return errors.Join(
		s.grow(ctx, need-f.size.Desired),
		s.protect(ctx, f),
		s.setCordons(ctx, f, slices.Concat(spare, dead)),
		s.replace(ctx, f.drained(dead)),
		s.shrink(ctx, f, keep, f.drained(spare)),
	)
}

func (s *Scaler) read(ctx context.Context) (f fleet, err error) {
	if err := s.client.Refresh(ctx, s.group); err != nil {
		return f, err
	}
	f.View, _ = s.client.View(s.group)
	var exact bool
	if f.size, exact = f.Size.Exact(); !exact {
		return f, fmt.Errorf("the size is not settled yet: %v", f.Size)
	}
	if slices.ContainsFunc(f.Instances(), func(i asgclient.Instance) bool { return i.Weight != 1 }) {
		return f, errors.New("the group has weights, which this scaler does not support")
	}
	if f.runners, err = s.scheduler.Runners(ctx); err != nil {
		return f, fmt.Errorf("list runners: %w", err)
	}
	if f.waiting, err = s.scheduler.Waiting(ctx); err != nil {
		return f, fmt.Errorf("count waiting jobs: %w", err)
	}
	return f, nil
}

// recentPeak returns the most instances that have been needed within KeepFor.
func (s *Scaler) recentPeak(f fleet, need int) (peak int) {
	if s.lastNeeded == nil { // the last process may have needed them all
		s.lastNeeded = map[int]time.Time{f.size.Desired: time.Now()}
	}
	s.lastNeeded[need] = time.Now()
	for n, at := range s.lastNeeded {
		if time.Since(at) < s.opts.KeepFor {
			peak = max(peak, n)
		}
	}
	return max(peak, f.size.Min)
}

// dead returns the instances that have been in service without a ready runner for DeadAfter.
func (s *Scaler) dead(f fleet) (ids []string) {
	since := map[string]time.Time{}
	for _, i := range f.inService() {
		if !f.runners[i.ID].Ready {
			if since[i.ID] = cmp.Or(s.unreadySince[i.ID], time.Now()); time.Since(since[i.ID]) >= s.opts.DeadAfter {
				ids = append(ids, i.ID)
			}
		}
	}
	s.unreadySince = since
	return ids
}

func (s *Scaler) grow(ctx context.Context, by int) error {
	if by <= 0 {
		return nil
	}
	return s.client.Grow(ctx, s.group, by)
}

func (s *Scaler) protect(ctx context.Context, f fleet) error {
	var ids []string
	for _, i := range f.inService() {
		if !i.Protected {
			ids = append(ids, i.ID)
		}
	}
	if len(ids) == 0 {
		return nil
	}
	return s.client.Protect(ctx, s.group, ids...)
}

// setCordons cordons the runners that are to go or are going, and puts any other in service back to work.
func (s *Scaler) setCordons(ctx context.Context, f fleet, toGo []string) (err error) {
	for _, i := range f.Instances() {
		runner, registered := f.runners[i.ID]
		switch goes := slices.Contains(toGo, i.ID); {
		case registered && !runner.Cordoned && (goes || i.State.IsTerminating() && runner.Ready):
			err = errors.Join(err, s.scheduler.Cordon(ctx, i.ID))
		case runner.Cordoned && !goes && i.State == capacity.InService:
			err = errors.Join(err, s.scheduler.Uncordon(ctx, i.ID))
		}
	}
	return err
}

func (s *Scaler) replace(ctx context.Context, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	return s.client.TerminateAndReplace(ctx, s.group, ids...)
}

// shrink gives up capacity above keep: first what has not been launched, and then the drained instances.
func (s *Scaler) shrink(ctx context.Context, f fleet, keep int, drained []string) (err error) {
	unlaunched, ids := min(f.Unlaunched(), f.size.Desired-keep), f.Removable(drained...)
	switch {
	case f.excess() > 0: // desired capacity is lower already, so nothing takes their place
		return s.replace(ctx, drained)
	case time.Since(s.lastScaleIn) < s.opts.Cooldown:
		return nil
	case unlaunched > 0:
		_, err = s.client.CancelUnlaunched(ctx, s.group, unlaunched)
	case len(ids) > 0:
		err = s.client.TerminateAndDecrement(ctx, s.group, ids...)
	default:
		return nil
	}
	s.lastScaleIn = time.Now() // even after an error, since part of it may have been done
	return err
}
