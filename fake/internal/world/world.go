// Package world is the state of a cloud: its services, connected to one another, and the lock and clock under which they
// change. It knows nothing of HTTP, of the call log or of faults.
package world

import (
	"slices"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/autoscaling"
	"github.com/asgkit/asgkit/fake/internal/ec2"
	"github.com/asgkit/asgkit/fake/internal/elb"
	"github.com/asgkit/asgkit/fake/internal/eventbridge"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/sqs"
	"github.com/asgkit/asgkit/fake/internal/ssm"
)

// Options are fake.Options, checked and with the defaults filled in.
type Options struct {
	Account       query.Account
	Quota         int
	InstanceTypes []ec2.InstanceType
	Timing        capacity.Timing
	Assume        capacity.Assumptions
	Now           func() time.Time // nil for time.Now
}

// World is everything that a reset discards. Reach it through [Keeper.Visit].
type World struct {
	Groups    *autoscaling.Service
	Machines  *ec2.Service
	Balancers *elb.Service
	Queues    *sqs.Service
	Bus       *eventbridge.Service
	Events    History[Event]

	account    query.Account
	parameters *ssm.Service
	notifier   *autoscaling.Notifier
	timers     []timer
	postponed  postponed
	now        time.Time // what the timers have caught up with
	causes     causes
	followers  *followers
	detached   map[string]formerMember // by instance id
	watching   bool                    // EC2 reports its changes
}

// newWorld does next to nothing for each service, since a property test makes a cloud for every case.
func newWorld(o *Options, f *followers) *World {
	a := o.Account
	w := &World{account: a, followers: f, Queues: sqs.New(a)}
	w.Machines = ec2.New(ec2.Options{
		Account: a, Quota: o.Quota, InstanceTypes: o.InstanceTypes,
		Boot: o.Timing.Boot, Shutdown: o.Timing.Shutdown,
	})
	w.parameters = ssm.New(a, w.Machines)
	w.Machines.UseParameters(w.parameters)
	w.Balancers = elb.New(a, w.Machines)
	w.Groups = autoscaling.New(autoscaling.Options{
		Account: a, Quota: o.Quota,
		Timing: o.Timing, Assume: o.Assume, Observe: w.observe, Balancers: w.Balancers,
	}, w.Machines)
	w.Bus = eventbridge.New(a, w.Queues, w.watchMachines)
	w.notifier = w.Groups.Notify(w.Queues, w.Bus)
	w.timers = []timer{w.Groups, w.notifier, &w.postponed}
	return w
}

// timer is something that changes by itself, on the cloud's clock.
type timer interface {
	// Next returns when it next has something to do.
	Next() (time.Time, bool)
	// CatchUp does all that is due by now. The groups have reached now already, and may be given commands.
	CatchUp(now time.Time)
}

// Next returns when something next changes by itself. The end of a long poll does not count.
func (w *World) Next() (time.Time, bool) {
	first, due := w.firstDue(false)
	return due, first != nil
}

// firstDue returns the timer that is due first, or nil.
func (w *World) firstDue(withPolls bool) (first timer, due time.Time) {
	for _, t := range w.timers {
		if next, ok := t.Next(); ok && (first == nil || next.Before(due)) {
			first, due = t, next
		}
	}
	if next, ok := w.Queues.Next(); withPolls && ok && (first == nil || next.Before(due)) {
		return w.Queues, next
	}
	return first, due
}

// catchUp runs everything that is due by now, in order of time.
func (w *World) catchUp(now time.Time) {
	for first, due := w.firstDue(true); first != nil && !due.After(now); first, due = w.firstDue(true) {
		if due.After(w.now) {
			w.now = due
		}
		w.Groups.CatchUp(w.now)
		first.CatchUp(w.now)
	}
	w.now = now
	w.Groups.CatchUp(now)
}

// Postpone has run called at the given time, after all that was postponed to that time before.
func (w *World) Postpone(due time.Time, run func()) {
	i := len(w.postponed)
	for i > 0 && w.postponed[i-1].due.After(due) {
		i--
	}
	w.postponed = slices.Insert(w.postponed, i, task{due, run})
}

type task struct {
	due time.Time
	run func()
}

type postponed []task // in order of time

func (p *postponed) Next() (time.Time, bool) {
	if len(*p) == 0 {
		return time.Time{}, false
	}
	return (*p)[0].due, true
}

// CatchUp runs only the first task, so that the groups can act between two that are due together.
func (p *postponed) CatchUp(time.Time) {
	first := (*p)[0]
	(*p)[0], *p = task{}, (*p)[1:]
	first.run()
}
