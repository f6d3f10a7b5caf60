package observe

import (
	"slices"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// observer follows one group.
type observer struct {
	*history.History
	strict bool
	group  string
	found  Knowledge

	position int
	now      time.Time
	number   int // of the process
	process
	writes map[*history.Call]*write

	lastEvent int    // the position of the group's latest event
	resized   moment // its latest change of size
	unseen    moment // the latest of those that was not acknowledged to this process
}

type moment struct {
	position int
	at       time.Time
}

// process is what one life of the controller has been told.
type process struct {
	// possible is the set, in the order in which the controller came to hold each member.
	possible []possibility
	// informed is set once it is expected to have a belief.
	informed bool
	// trusted is its latest read that a careful controller would take in.
	trusted *history.Call

	wroteAt, ackedAt time.Time // when it last sent a write, and when one of the size was last acknowledged
	inFlightUntil    time.Time // when every write that it has given up on will have landed
	lastTold         int       // the position of the latest reply that showed or set the size
	offBy            int       // how wrong its belief has been found
	// misled is set while its belief is untrue, and stems from a member that has been overtaken.
	misled bool
}

func (o *observer) take(fact history.Fact) {
	switch f := fact.(type) {
	case history.Begin:
		if f.Verb == trace.Restart { // to a new process, all that the last one did is someone else's doing
			o.number, o.process, o.unseen = o.number+1, process{}, o.resized
		}
	case history.Send:
		if f.IsWrite() {
			o.send(f.Call)
		}
	case history.Reply:
		o.reply(f.Call)
	case *history.Event:
		if f.Group != o.group {
			return
		}
		if resize, ok := f.Event.(capacity.Resized); ok {
			o.resize(f, resize)
		}
		o.lastEvent = o.position
	case history.Finish:
		o.finish(f.Step)
	}
}

func (o *observer) isOwn(call *history.Call) bool {
	return call != nil && !call.SecondActor && call.Process == o.number
}

func (o *observer) truth() capacity.Size {
	return o.GroupAt(o.group, o.position).Size
}

func (o *observer) reply(call *history.Call) {
	if !o.isOwn(call) {
		return
	}
	if call.Faulted() { // the pass that it is part of may be given up
		o.trusted = nil
	}
	if w := o.writes[call]; w != nil {
		o.wrote(call, w)
	} else if shown, ok := call.Shows(o.group); ok && !shown.At.Before(o.ackedAt) {
		o.read(call, shown)
	}
}

func (o *observer) read(call *history.Call, shown history.Shown) {
	p := possibility{size: shown.Size, asOf: call.Position, since: call.Position, read: call}
	// The caller dates a retry from the attempt that timed out, which may have been too soon.
	afterTimeout := call.BySDK && call.Repeats == nil
	if shown.At.Before(call.At) {
		p.asOf = o.PositionAt(shown.At)
	} else if call.Issued.Sub(o.wroteAt) > 2*o.Lag && !afterTimeout {
		o.trusted = call
	}
	p.overtaken = o.unseen.position > p.asOf && !o.unseen.at.Before(shown.At)
	p.byOthers = p.overtaken
	// A poll mostly shows what the last one did, and a set that kept each would grow for as long as the run.
	if n := len(o.possible); n > 0 && call.During.Method == "" {
		if last := o.possible[n-1]; last.size == p.size && min(last.asOf, p.asOf) > o.lastEvent {
			o.possible = o.possible[:n-1]
		}
	}
	o.possible, o.lastTold = append(o.possible, p), o.position
}

// resize takes in a change of size, which the controller hears of only if it comes before the reply to its own write.
func (o *observer) resize(event *history.Event, resize capacity.Resized) {
	call, w := event.By, o.writes[event.By]
	if w != nil {
		o.found.blameless[event] = !o.answersFor(call, w, resize)
		w.moved += resize.To.Desired - resize.From.Desired
	}
	o.resized = moment{o.position, o.now}
	own := o.isOwn(call) && w != nil
	if own && !w.replied {
		return
	}
	// If its own write has landed late, it can tell that it should look, unless it has been told something since.
	if o.unseen = o.resized; own && o.lastTold < call.Position {
		return
	}
	for i := range o.possible {
		o.possible[i].overtaken, o.possible[i].byOthers = true, o.possible[i].byOthers || !own
	}
	for _, w := range o.writes {
		w.overtaken = w.overtaken || !own
	}
}

// latest returns the members that stem from the last thing that a step, or the background if it is nil, has been told.
// What another caller reads during a step may not reach it.
func (o *observer) latest(s *history.Step) (latest []possibility) {
	for _, p := range slices.Backward(o.possible) {
		switch {
		case s != nil && p.read != nil && p.read.Owner != s && p.since > s.From, !p.until.IsZero():
		case len(latest) == 0 || p.since == latest[0].since:
			latest = append(latest, p)
		}
	}
	return latest
}

// knows reports whether a step has been told the true size, or has been told nothing and so can tell that it should look.
// What follows from a belief that has been found wrong is not blamed again.
func (o *observer) knows(s *history.Step) bool {
	return len(o.possible) == 0 || o.offBy == 0 && slices.ContainsFunc(o.latest(s), func(p possibility) bool {
		return !p.overtaken && (!o.misled || s == nil || p.since > s.From)
	})
}

func (o *observer) finish(s *history.Step) {
	if s.Verb.Resizes() && s.GroupName == o.group {
		o.found.unaware[s] = o.wasUnaware(s)
	}
	if s.Overlaps != nil && !s.Second {
		return
	}
	o.possible = slices.DeleteFunc(o.possible, func(p possibility) bool { return !p.until.IsZero() && o.now.After(p.until) })
	if s.Err == nil && !s.Crashed && (s.Overlaps == nil || s.Overlaps.Err == nil) {
		o.narrow(s)
	}
	belief, asked := s.Desired[o.group]
	if group := o.GroupAt(o.group, o.position); asked && group.Exists && !group.Deleting {
		o.judge(s, belief)
	}
}

// wasUnaware goes by a request's writes or, if it has none, by what it would have known for one.
func (o *observer) wasUnaware(s *history.Step) bool {
	truth, held := o.truth(), o.possible
	if !o.Able.Refresh { // otherwise it may go by the last refresh, whatever it has read since
		held = o.latest(s)
	}
	otherBounds := func(p possibility) bool { return p.size.Min != truth.Min || p.size.Max != truth.Max }
	if slices.ContainsFunc(held, otherBounds) || slices.ContainsFunc(o.Entries[s.From:o.position], o.isOthersResize) {
		return true
	}
	wrote := false
	for _, call := range s.Calls {
		if w := o.writes[call]; w != nil && (!w.knew || w.surprised) {
			return true
		} else if w != nil {
			wrote = true
		}
	}
	return !wrote && (!o.knows(s) || len(o.possible) == 0 && o.Able.Refresh) // it may decline until its first refresh
}

func (o *observer) isOthersResize(entry history.Entry) bool {
	event, ok := entry.Fact.(*history.Event)
	if !ok || event.Group != o.group {
		return false
	}
	_, resized := event.Event.(capacity.Resized)
	return resized && (!o.isOwn(event.By) || event.By.Unanswered() && !event.By.Applied)
}

// narrow drops what a step that has succeeded leaves no room for.
func (o *observer) narrow(s *history.Step) {
	polls := o.Able.Run && !o.Able.Refresh && !o.Able.Reconcile && s.Verb.PassesTime()
	read := o.trusted
	hasRead := read != nil && read.Position > s.From && s.Overlaps == nil && (polls || read.Owner == s)
	switch {
	case hasRead && (s.Refreshes() || polls):
		o.possible = slices.DeleteFunc(o.possible, func(p possibility) bool { return p.since < s.From })
		o.informed, o.found.refreshed[stepAndGroup{s, o.group}] = true, read.Position
	case s.Overdue && !s.Faulted() && o.resized.at.Before(o.Entries[s.From-1].During.Began):
		// Its cache has had all of the wait before to expire, so only the truth will do.
		o.possible = []possibility{{size: o.truth(), asOf: s.From, since: s.From}}
		o.informed, o.found.refreshed[stepAndGroup{s, o.group}] = true, o.Entries[s.From-1].During.From
	case hasRead && !o.Able.Refresh && !o.Able.Reconcile: // it has only its other methods' reads to go by
		o.informed = true
	}
	// After a write with no reply it could tell that it should look, and it has gone on to another without.
	if n := len(s.Calls); n > 0 && !o.ackedAt.Before(s.Began) && o.lastTold > s.From && !s.Calls[n-1].Unanswered() &&
		slices.ContainsFunc(s.Calls, o.isAcknowledged) && !o.now.Before(o.inFlightUntil) {
		truth := o.truth().Desired
		o.possible = slices.DeleteFunc(o.possible, func(p possibility) bool {
			return p.doubted && !p.overtaken && p.size.Desired != truth
		})
	}
}

// judge checks a belief. One that is found wrong joins the set, so that it is reported once.
func (o *observer) judge(s *history.Step, belief capacity.Range) {
	held := possibility{size: o.truth(), asOf: o.position, since: history.BeforeStart}
	offBy := history.OffBy(belief, held.size.Desired)
	if !o.informed && len(o.possible) == 0 && belief == capacity.Exactly(held.size.Desired) { // it has its own way to know
		o.informed, o.possible = true, []possibility{held}
	}
	holds := func(p possibility) bool { return belief.Contains(p.size.Desired) }
	if offBy == 0 {
		o.offBy = 0
	}
	if offBy == 0 && len(o.possible) > 0 && !slices.ContainsFunc(o.possible, holds) { // a write's reply may have stated it
		held.asOf, held.counted = o.possible[0].asOf, o.possible[0].counted
		o.possible = slices.Insert(o.possible, 0, held)
	}
	o.misled = offBy != 0 && slices.ContainsFunc(o.possible, holds) &&
		!slices.ContainsFunc(o.possible, func(p possibility) bool { return holds(p) && !p.overtaken })
	if offBy == 0 || !o.informed || slices.ContainsFunc(o.possible, func(p possibility) bool {
		return holds(p) && (!o.strict || p.byOthers || !p.until.IsZero())
	}) {
		return
	}
	held.size.Desired, held.overtaken, held.byOthers = held.size.Desired+offBy, true, true
	o.found.wrong[stepAndGroup{s, o.group}] = offBy != o.offBy
	o.possible, o.offBy = slices.Insert(o.possible, 0, held), offBy
}
