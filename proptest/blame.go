package proptest

import (
	"slices"

	"github.com/asgkit/asgkit/capacity"
)

// blame holds what [NoCollateral] and [OncePerRemoval] need. All of this file runs with the run's lock held.
type blame struct {
	// meant are the instances that the controller was asked to remove or has drained, in that order.
	meant []string
	// counted are the instances for which desired has been lowered.
	counted map[string]bool
	// lowerings are the changes of size that the controller must answer for if AWS picks an instance.
	lowerings map[capacity.Resized]*write
	// pending is the latest decrement, until its instance is known.
	pending *decrement
	// victims counts the busy units that each scale-in has taken.
	victims map[*capacity.Cause]int
}

// decrement is one instance's share of a request that names instances. The write is nil if it was not the controller's.
type decrement struct {
	capacity.Resized
	write *write
}

func newBlame() blame {
	return blame{counted: map[string]bool{}, lowerings: map[capacity.Resized]*write{}, victims: map[*capacity.Cause]int{}}
}

func (b *blame) mean(id string) {
	if !slices.Contains(b.meant, id) {
		b.meant = append(b.meant, id)
	}
}

// busy reports whether losing an instance is a loss, for a write made in the given scene.
func (b *blame) busy(id string, s *scene) bool {
	instance, _ := s.before.Instance(id)
	return instance.State == capacity.InService && instance.Machine == capacity.MachineRunning && !instance.Unhealthy &&
		!slices.Contains(b.meant, id)
}

// intentKnown reports whether the harness can tell which instances a write was meant to remove.
func (r *run) intentKnown(w *write) bool {
	asked := w.scene.verb == verbGrow || w.scene.verb == verbRemove
	return r.able.drains || !r.able.choosesForItself() || asked && !r.able.run
}

// removesOnlyInstances reports whether a scene is a request to remove instances, with no placeholder among them.
func (r *run) removesOnlyInstances(s *scene) bool {
	return s.verb == verbRemove && !slices.ContainsFunc(s.targets, func(id string) bool { return r.known[id].ID == "" })
}

// judgeResize takes in a change of size. The write is nil if it was not the controller's.
func (r *run) judgeResize(e capacity.Resized, w *write) {
	r.judgeRepeat()
	switch {
	case e.To.Desired >= e.From.Desired || e.Reason == capacity.ReasonDelete:
	case e.Reason == capacity.ReasonRequest:
		r.blame.pending = &decrement{e, w}
	case w != nil && r.intentKnown(w):
		r.judgeLowering(e, w)
	}
}

// judgeLowering takes in a write that lowered desired capacity and named no instance.
func (r *run) judgeLowering(e capacity.Resized, w *write) {
	excused := w.unseen || w.late && r.knows.foreignAt.After(w.call.At.Add(-1))
	if !excused {
		r.blame.lowerings[e] = w
	}

	if w.scene.verb == verbRemove && !r.removesOnlyInstances(w.scene) {
		return // it is the placeholders' share
	}
	// It is put down to the instances that its step was about, and then to any that are owed.
	units, owed := e.From.Desired-e.To.Desired, slices.Concat(w.scene.targets, w.scene.drained)
	accountable := r.removesOnlyInstances(w.scene) && !excused && !w.late
	if accountable {
		owed = append(owed, r.blame.meant...)
	}
	for _, id := range owed {
		if instance, ok := r.known[id]; ok && units > 0 && !r.blame.counted[id] {
			r.blame.counted[id] = true
			units -= instance.Weight
		}
	}
	if accountable && units > 0 {
		r.accuse(OncePerRemoval, "%s lowered desired from %d to %d, which is %d more than removing %s had left to take",
			w.call.Operation, e.From.Desired, e.To.Desired, units, inWords(w.scene.targets))
	}
}

// judgeDecrement takes in the change that follows a decrement, which names its instance. Taking that from the event, and
// not from a call, keeps it right when several calls are made at once.
func (r *run) judgeDecrement(e capacity.InstanceChanged) {
	d, id := r.blame.pending, e.Instance.ID
	r.blame.pending = nil
	if d.write != nil && r.blame.counted[id] {
		r.accuseOfRecount(d, id)
	}
	r.blame.counted[id] = true
	if d.write != nil && !e.From.IsCapacity() && r.intentKnown(d.write) {
		r.blame.lowerings[d.Resized] = d.write // the decrement falls on another instance
	}
}

// judgeRepeat takes in a decrement that no change has followed, so that its instance must have been leaving already.
// That happens only under the other readings in [capacity.Assumptions].
func (r *run) judgeRepeat() {
	d := r.blame.pending
	r.blame.pending = nil
	if d == nil || d.write == nil || (d.write.surprised || d.write.late) && !r.repeats(d.write) {
		return
	}
	if r.intentKnown(d.write) {
		r.blame.lowerings[d.Resized] = d.write
	}
	for _, id := range d.write.named {
		if _, leaving := r.knows.leaving[id]; leaving && !r.blame.counted[id] {
			r.blame.counted[id] = true
			return
		}
	}
	r.accuseOfRecount(d, inWords(d.write.named))
}

// repeats reports whether another of the controller's writes, which may have taken effect, names one of w's instances.
func (r *run) repeats(w *write) bool {
	return slices.ContainsFunc(r.sent, func(other *write) bool {
		return other != w && (other.call.Applied || other.late) &&
			slices.ContainsFunc(other.named, func(id string) bool { return slices.Contains(w.named, id) })
	})
}

func (r *run) accuseOfRecount(d *decrement, instances string) {
	r.accuse(OncePerRemoval, "%s lowered desired from %d to %d for %s, for which it had been lowered already",
		d.write.call.Operation, d.From.Desired, d.To.Desired, instances)
}

// judgeMove takes in a change of an instance's state.
func (r *run) judgeMove(e capacity.InstanceChanged) {
	id, cause := e.Instance.ID, e.Cause
	if d := r.blame.pending; d != nil && cause != nil && cause.Reason == capacity.ReasonRequest &&
		cause.At.Equal(d.At) && cause.From == d.From.Desired && cause.To == d.To.Desired && !e.From.IsTerminating() {
		r.judgeDecrement(e)
	}
	r.judgeRepeat()

	if e.Instance.State == capacity.InService {
		delete(r.blame.counted, id) // it has come back from standby, or been attached again
	}
	if cause == nil || cause.Reason != capacity.ReasonScaleIn || e.From != capacity.InService {
		return
	}
	w, resize, othersShare := r.blame.culprit(cause)
	if w == nil || !r.blame.busy(id, w.scene) {
		return
	}
	if r.blame.victims[cause] += e.Instance.Weight; r.blame.victims[cause] > othersShare {
		r.accuse(NoCollateral, "AWS picked %s, which was busy, because %s lowered desired from %d to %d",
			id, w.call.Operation, resize.From.Desired, resize.To.Desired)
	}
}

// culprit divides a scale-in's surplus between the controller and everyone else. It returns the controller's latest
// write that has a share in it, or nil, and the units that are not the controller's doing.
func (b *blame) culprit(cause *capacity.Cause) (latest *write, resize capacity.Resized, othersShare int) {
	surplus := func(size capacity.Size) int { return max(cause.From-size.Desired, 0) }
	share, total := 0, 0
	for _, e := range cause.Resizes {
		total = surplus(e.To)
		switch w, added := b.lowerings[e], total-surplus(e.From); {
		case added < 0:
			share = max(share+added, 0)
		case added > 0 && w != nil:
			share, latest, resize = share+added, w, e
		}
	}
	if share == 0 {
		return nil, resize, total
	}
	return latest, resize, total - share
}

// judgeTermination catches a controller that ends the wrong instance by name.
func (r *run) judgeTermination(w *write) {
	terminates := w.call.Operation == terminateInGroup || w.call.Operation == "TerminateInstances"
	if !terminates || !r.able.drains && (r.able.run || !r.removesOnlyInstances(w.scene)) {
		return
	}
	for _, id := range w.named {
		if instance, _ := w.group.Instance(id); instance.State == capacity.InService &&
			instance.Machine == capacity.MachineRunning && r.blame.busy(id, w.scene) {
			r.accuse(NoCollateral, "%s ended %s, which was busy: it had been neither drained nor named for removal",
				w.call.Operation, id)
		}
	}
}
