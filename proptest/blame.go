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
	// othersResize is set if the latest change of size was not the controller's.
	othersResize bool
	// victims counts the busy units that each scale-in has taken.
	victims map[*capacity.Cause]int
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

// judgeLowering takes in a fall in desired capacity that the controller caused.
func (r *run) judgeLowering(e capacity.Resized, w *write) {
	if e.Reason == capacity.ReasonRequest {
		r.judgeDecrement(e, w)
		return
	}
	if !r.intentKnown(w) || e.Reason == capacity.ReasonDelete {
		return
	}
	excused := w.unseen || w.late && r.knows.foreignAt.After(w.call.At.Add(-1))
	if !excused {
		r.blame.lowerings[e] = w
	}

	// The write names no instance, so it is put down to those that its step was about, and then to any that are owed.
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

// judgeDecrement takes in one instance's share of a write that names instances.
func (r *run) judgeDecrement(e capacity.Resized, w *write) {
	if len(w.named) == 0 {
		return
	}
	wasCapacity := func(id string) bool {
		instance, _ := w.group.Instance(id)
		return instance.State.IsCapacity()
	}
	i := slices.IndexFunc(w.named, func(id string) bool { return !r.blame.counted[id] && wasCapacity(id) })
	if i >= 0 {
		r.blame.counted[w.named[i]] = true
		return
	}
	if w.surprised && !w.scene.troubled {
		return
	}
	// The instance was not capacity, so the decrement may fall on another.
	if r.intentKnown(w) {
		r.blame.lowerings[e] = w
	}
	if i = slices.IndexFunc(w.named, func(id string) bool { return !r.blame.counted[id] }); i >= 0 {
		r.blame.counted[w.named[i]] = true
		return
	}
	r.accuse(OncePerRemoval, "%s lowered desired from %d to %d for %s, for which it had been lowered already",
		w.call.Operation, e.From.Desired, e.To.Desired, inWords(w.named))
}

// judgeMove takes in a change of an instance's state.
func (r *run) judgeMove(e capacity.InstanceChanged) {
	id, cause := e.Instance.ID, e.Cause
	switch {
	case e.Instance.State == capacity.InService:
		delete(r.blame.counted, id) // it has come back from standby, or been attached again
	case cause == nil || e.From != capacity.InService:
	case cause.Reason == capacity.ReasonRequest && cause.To < cause.From && r.blame.othersResize:
		r.blame.counted[id] = true
	case cause.Reason == capacity.ReasonScaleIn && e.Instance.State != capacity.Gone:
		w, resize, othersShare := r.blame.culprit(cause)
		if w == nil || !r.blame.busy(id, w.scene) {
			return
		}
		if r.blame.victims[cause] += e.Instance.Weight; r.blame.victims[cause] > othersShare {
			r.accuse(NoCollateral, "AWS picked %s, which was busy, because %s lowered desired from %d to %d",
				id, w.call.Operation, resize.From.Desired, resize.To.Desired)
		}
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
