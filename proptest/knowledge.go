package proptest

import (
	"cmp"
	"slices"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

// knowledge tracks what the controller has been in a position to know, going by the replies that it got. It is what
// keeps the judges fair: [SizeAgrees] says in words what this file does.
type knowledge struct {
	lag   time.Duration
	actor string // of the controller's first call; calls by any other do not pass through its cache

	doubt doubt
	// unseen is set while a size that the controller has no hand in, and no sure sight of, is in force.
	unseen bool
	// newborn is set until the controller first has the size right.
	newborn bool

	resizedAt time.Time // the last change of size
	hiddenAt  time.Time // the last that the controller was not told of
	foreignAt time.Time // the last that was not its own
	wroteAt   time.Time
	listedAt  time.Time // the moment that its list of instances is sure to be newer than

	life    int
	leaving map[string]time.Time // when each instance began to terminate
	removed map[string]bool      // instances whose termination was acknowledged to this controller
}

type doubt int

const (
	sure doubt = iota
	// unconfirmed follows a method that moved the size and then failed. The controller knows that something is amiss.
	unconfirmed
	// blind follows a change that the controller has no way to suspect.
	blind
)

// news is what one scene told the controller, or kept from it.
type news struct {
	readAt     time.Time // of a fresh read that nothing has overtaken since; zero if there is none
	glimpsed   bool      // there was a fresh read, even if too soon after a write to be trusted
	moved      bool      // the controller's own write changed the size
	hidden     bool      // something happened behind its back
	set        bool      // an absolute size was acknowledged, and nothing has overtaken it
	terminated bool      // a termination was acknowledged
	inDoubt    bool      // the last write got no answer
}

// forget is the start of a new controller, to which all that its predecessor did is someone else's doing.
func (k *knowledge) forget() {
	k.doubt, k.unseen, k.newborn = blind, true, true
	k.hiddenAt, k.foreignAt = k.resizedAt, k.resizedAt
	k.wroteAt, k.listedAt = time.Time{}, time.Time{}
	k.life++
	k.removed = map[string]bool{}
}

func (k *knowledge) hide(s *scene) {
	k.doubt = blind
	s.hidden, s.set, s.readAt = true, false, time.Time{}
}

// resized takes in a change of size. The write is nil if it was not the controller's.
func (k *knowledge) resized(e capacity.Resized, w *write, s *scene) {
	k.resizedAt = e.At
	switch {
	case w == nil || w.call.Actor != k.actor || w.life != k.life:
		k.hide(s)
		k.unseen, k.newborn, k.hiddenAt, k.foreignAt = true, false, e.At, e.At
	case w.late:
		k.hide(s)
		k.hiddenAt = e.At
	default:
		s.moved = true
	}
}

func (k *knowledge) isOwn(call fake.Call) bool {
	k.actor = cmp.Or(k.actor, call.Actor)
	return call.Actor == k.actor
}

func (k *knowledge) read(call fake.Call, group string, s *scene) {
	if !k.isOwn(call) || call.Operation != describeGroups || !answered(call) ||
		len(call.Groups) > 0 && !slices.Contains(call.Groups, group) {
		return
	}
	if !slices.Contains(call.Faults, fake.StaleRead) {
		s.glimpsed = true
		// A careful controller distrusts a read that soon after a write, and a later page may not hold the group.
		if call.At.Sub(k.wroteAt) > 2*k.lag && !call.Sent("NextToken") {
			s.readAt = call.At
		}
		return
	}
	asOf := call.At.Add(-k.lag)
	if !k.hiddenAt.Before(asOf) {
		k.hide(s)
		k.unseen = k.unseen || !k.foreignAt.Before(asOf)
	}
	if k.listedAt.After(asOf) {
		k.listedAt = asOf
	}
}

// sending fills in what the controller knew as it sent a write.
func (k *knowledge) sending(w *write) {
	k.actor = cmp.Or(k.actor, w.call.Actor)
	w.unseen = k.unseen && w.scene.readAt.IsZero() && (!k.newborn || !w.scene.glimpsed || w.scene.hidden)
	w.surprised = slices.ContainsFunc(w.named, func(id string) bool {
		since, leaving := k.leaving[id]
		return leaving && !k.removed[id] && !since.Before(k.listedAt)
	})
}

func (k *knowledge) wrote(w *write, group string) {
	call, s := w.call, w.scene
	if !k.isOwn(call) {
		return
	}
	k.wroteAt, s.inDoubt = call.At, unanswered(call)
	if !answered(call) || !slices.Contains(call.Groups, group) {
		return
	}
	s.set = s.set || call.Sent("DesiredCapacity")
	if call.Operation != terminateInGroup {
		return
	}
	s.terminated = true
	for _, id := range w.named {
		k.removed[id] = true
	}
	// When an SDK's retry finds the instance leaving by the first attempt, the controller has still counted right.
	if retried := s.moved && s.troubled && len(w.named) == 1; w.surprised && !retried {
		k.hide(s)
	}
}

const terminateInGroup = "TerminateInstanceInAutoScalingGroup"

// conclude weighs up a scene that has ended.
func (k *knowledge) conclude(s *scene, able abilities) {
	// No error reaches the harness from a goroutine of the controller's own, so there the last write speaks for it.
	unattended := able.run || s.verb.passesTime()
	refreshes := s.verb == verbRefresh || s.verb == verbReconcile || s.verb == verbRestart ||
		able.run && !able.refresh && !able.reconcile && s.verb.passesTime()
	switch {
	case s.err != nil || s.crashed || s.inDoubt && unattended:
		if s.moved {
			k.doubt, k.hiddenAt = max(k.doubt, unconfirmed), k.resizedAt
		}
	case refreshes && !s.readAt.IsZero() && !s.troubled && !s.hidden:
		k.doubt, k.unseen, k.listedAt = sure, false, s.readAt
	case s.set:
		k.doubt, k.unseen = sure, false
	case s.terminated && k.doubt == unconfirmed:
		k.doubt = sure
	}
	if k.newborn && s.belief != nil && *s.belief == capacity.Exactly(s.after.Size().Desired) && !s.hidden {
		k.doubt, k.unseen = sure, false
	}
	k.newborn = k.newborn && k.unseen
}

// checkSize is [SizeAgrees]. The lock is held.
func (r *run) checkSize(s *scene) {
	k, desired := &r.knows, s.after.Size().Desired
	excused := k.doubt != sure
	if r.spec.Invariants.StrictSize {
		excused = k.unseen
	}
	// A goroutine that has just written may be about to update the cache.
	busy := (r.able.run || s.verb.passesTime() && s.writes > 0) && s.ended.Sub(k.wroteAt) <= k.lag
	if s.belief != nil {
		if r.beliefs++; s.belief.Lo == s.belief.Hi && !excused && !busy {
			r.pinned++
		}
	}
	if s.belief == nil || s.belief.Contains(desired) || excused || busy || s.crashed ||
		!s.after.Exists() || s.after.Deleting() {
		return
	}
	r.accuse(SizeAgrees, "the controller believes that desired capacity is %v, but it is %d", *s.belief, desired)
}
