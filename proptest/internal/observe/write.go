package observe

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
)

// possibility is a member of the set: a size, and the instances that go with it.
type possibility struct {
	size capacity.Size
	// asOf is the position whose instances it was shown, and counted holds the ids that it has taken off since.
	asOf    int
	counted string
	// since is the position of the call that it stems from. That is read, unless it was a write of the whole size.
	since int
	read  *history.Call

	// overtaken is set if the size has changed in a way that no reply has shown, and byOthers if someone else did that.
	overtaken, byOthers bool
	// doubted is set if it rests on a guess about a write that got no reply.
	doubted bool
	// until, if set, is when it lapses. A goroutine that has just written may be about to update the cache.
	until time.Time
}

// write is what the controller knew as it sent one, and what has come of it.
type write struct {
	knew bool
	// surplus is set if it would have AWS pick an instance in every state of the set.
	surplus bool
	// surprised is set if it is about an instance that had begun to leave unseen.
	surprised bool

	moved     int  // how far it has moved desired capacity
	replied   bool // whatever it does from now on is late
	overtaken bool // someone else has changed the size since it was sent
}

func (o *observer) send(call *history.Call) {
	if o.isOwn(call) {
		o.wroteAt = o.now
	}
	if !slices.Contains(call.Groups, o.group) {
		return
	}
	w := &write{knew: o.knows(call.Owner)}
	targets, views := call.Instances, o.possible
	desired, sets := number(call, "DesiredCapacity")
	if sets && call.Owner != nil { // a removal that sets the size counts each of its instances, though it names none
		targets, views = call.Owner.Targets, o.latest(call.Owner)
	}
	w.surprised = slices.ContainsFunc(targets, func(id string) bool {
		return o.hasLeft(id, o.position) && !o.leftByOwnCall(id) &&
			(len(views) == 0 || slices.ContainsFunc(views, func(p possibility) bool { return !o.hasLeft(id, p.asOf) }))
	})
	w.surplus = sets && !w.knew && o.offBy == 0 &&
		!slices.ContainsFunc(o.possible, func(p possibility) bool { return o.unprotectedUnits(p) <= desired })
	o.writes[call] = w
}

func (o *observer) answersFor(call *history.Call, w *write, resize capacity.Resized) bool {
	switch resize.Reason {
	case capacity.ReasonDelete:
		return true
	case capacity.ReasonRequest: // what matters is whether the instance was leaving already
		return !w.surprised && !w.replied || o.namedByAnother(call)
	default:
		return (w.knew && !w.surprised || w.surplus) && !w.overtaken
	}
}

// hasLeft reports whether an instance had been in the group by a position, and was no longer part of its capacity.
func (o *observer) hasLeft(id string, at int) bool {
	instance := o.InstanceAt(id, at)
	return instance.Group == o.group && !instance.State.IsCapacity() && !instance.State.IsWarm()
}

// leftByOwnCall reports whether this process has taken an instance out of capacity, by name.
func (o *observer) leftByOwnCall(id string) bool {
	return slices.ContainsFunc(o.Changes(id), func(i history.Instance) bool {
		return i.Since < o.position && !i.State.IsCapacity() && o.isOwn(i.By()) && slices.Contains(i.By().Instances, id)
	})
}

// namedByAnother reports whether another such write, which may have taken effect, has named one of a call's instances.
func (o *observer) namedByAnother(call *history.Call) bool {
	for other := range o.writes {
		if other != call && other.Operation == call.Operation && (other.Applied || other.Unanswered()) &&
			slices.ContainsFunc(other.Instances, func(id string) bool { return slices.Contains(call.Instances, id) }) {
			return true
		}
	}
	return false
}

// unprotectedUnits returns the capacity in service that a member shows, or zero if protection steers AWS's choice.
func (o *observer) unprotectedUnits(p possibility) (units int) {
	for instance := range o.EverIn(o.group, p.asOf) {
		if instance.Protected || o.InstanceAt(instance.ID, o.position).Protected {
			return 0
		}
		if instance.Serving() && !o.leftByOwnCall(instance.ID) {
			units += instance.Weight
		}
	}
	return min(units, p.size.Desired)
}

func (o *observer) isAcknowledged(call *history.Call) bool {
	w := o.writes[call]
	return w != nil && call.Succeeded() && bearsOnSize(call, w)
}

func bearsOnSize(call *history.Call, w *write) bool {
	return w.moved != 0 || decrements(call) || call.Sent("DesiredCapacity") || call.Sent("MinSize") || call.Sent("MaxSize")
}

func decrements(call *history.Call) bool {
	return call.Params.Get("ShouldDecrementDesiredCapacity") == "true"
}

func number(call *history.Call, field string) (int, bool) {
	n, err := strconv.Atoi(call.Params.Get(field))
	return n, err == nil
}

// mostMembers is where the set stops telling apart members that differ only in which instances they have taken off. Each
// removal that is in doubt would otherwise double it.
const mostMembers = 256

// wrote takes the set through a write.
func (o *observer) wrote(call *history.Call, w *write) {
	w.replied = true
	if !call.Succeeded() && !call.Unanswered() || !bearsOnSize(call, w) {
		return
	}
	sets := call.Sent("DesiredCapacity")
	switch {
	case call.Succeeded():
		o.ackedAt, o.lastTold, o.informed = o.now, o.position, o.informed || sets
		if sets && len(o.possible) == 0 {
			o.possible = []possibility{{size: o.truth(), asOf: history.BeforeStart}}
		}
	case call.Applied:
		o.unseen = o.resized
	default:
		o.inFlightUntil = o.now.Add(o.Lag)
	}
	var next []possibility
	seen := map[possibility]bool{}
	keep := func(p possibility) {
		key := p
		if len(next) >= mostMembers {
			key.counted = ""
		}
		if !seen[key] && (p.until.IsZero() || !o.now.After(p.until)) {
			seen[key], next = true, append(next, p)
		}
	}
	for _, p := range o.possible {
		before := p
		switch {
		case !p.until.IsZero():
			keep(p)
			continue
		case call.Unanswered():
			p.doubted = true
			keep(p)
		case call.Owner == nil:
			before.until = o.now.Add(o.Lag)
			keep(before)
		}
		o.apply(p, call, w, keep)
	}
	// The reply to a decrement states the new size, for a controller that cares to read it. None is held to have.
	stated := possibility{size: o.truth(), asOf: o.position, since: history.BeforeStart, overtaken: true}
	if call.Succeeded() && decrements(call) && w.moved != 0 && len(next) > 0 &&
		!slices.ContainsFunc(next, func(p possibility) bool { return p.size.Desired == stated.size.Desired }) {
		next = slices.Insert(next, 0, stated)
	}
	o.possible = next
}

// apply yields what a write may make of a member, if it takes effect.
func (o *observer) apply(p possibility, call *history.Call, w *write, yield func(possibility)) {
	before := p
	switch desired, sets := number(call, "DesiredCapacity"); {
	case sets:
		if p.size = withBounds(p.size, call); call.Succeeded() {
			p.since, p.read, p.doubted, p.overtaken, p.byOthers = call.Position, nil, false, w.overtaken, w.overtaken
		}
		p.size.Desired = desired
	case call.Sent("MinSize") || call.Sent("MaxSize"):
		p.size = withBounds(p.size, call)
		p.size.Desired = p.size.Clamp(p.size.Desired)
	case decrements(call):
		unknown := false
		for _, id := range call.Instances {
			if !o.hasLeft(id, p.asOf) && !strings.Contains(p.counted, id+" ") {
				p.size.Desired, p.counted = p.size.Desired-o.InstanceAt(id, o.position).Weight, p.counted+id+" "
			}
			unknown = unknown || o.InstanceAt(id, p.asOf).ID == ""
		}
		// The reply does not say whether an instance was leaving already, and may show only that the member was wrong.
		surprised := w.surprised && p.size.Desired != before.size.Desired+w.moved
		if p.overtaken = p.overtaken || surprised; surprised {
			other := p
			other.size.Desired = before.size.Desired + w.moved
			yield(other)
		}
		if p.overtaken && (unknown || p.size.Desired < p.size.Min) {
			yield(before)
		}
	default:
		p.size.Desired += w.moved
	}
	yield(p)
}

func withBounds(size capacity.Size, call *history.Call) capacity.Size {
	if lowest, ok := number(call, "MinSize"); ok {
		size.Min = lowest
	}
	if highest, ok := number(call, "MaxSize"); ok {
		size.Max = highest
	}
	return size
}
