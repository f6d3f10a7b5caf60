package proptest

import (
	"slices"
	"time"

	"github.com/asgkit/asgkit/capacity"
)

// orphans holds what [NoOrphans] needs: the instances that the controller has started on and must see through.
type orphans struct {
	left map[string]leftover
	// strangers are the volumes that were there at the start, and not on the group's instances.
	strangers map[string]bool
}

type leftover struct {
	how   string
	scene *scene
}

const (
	wasDrained  = "drained"
	wasDetached = "detached"
	wasParked   = "put in standby"
)

func (r *run) drain(id string) {
	now := r.cloud.Now()
	r.locked(func() {
		r.remark(now, "the controller drains %s", id)
		r.blame.mean(id)
		r.scene.drained = append(r.scene.drained, id)
		r.orphans.left[id] = leftover{wasDrained, r.scene}
	})
}

func (r *run) undrain(id string) {
	now := r.cloud.Now()
	r.locked(func() {
		r.remark(now, "the controller puts %s back to work", id)
		r.blame.meant = slices.DeleteFunc(r.blame.meant, func(other string) bool { return other == id })
		if r.orphans.left[id].how == wasDrained {
			delete(r.orphans.left, id)
		}
	})
}

func (r *run) volumesOutside(group capacity.Group) map[string]bool {
	outside := map[string]bool{}
	if r.spec.Invariants.NoOrphans {
		for _, volume := range r.cloud.Volumes() {
			_, member := group.Instance(volume.InstanceID)
			outside[volume.ID] = !member
		}
	}
	return outside
}

// lastSent returns the controller's latest write of an operation on the group, naming the instance if one is given.
func (r *run) lastSent(operation, instanceID string) *write {
	for _, w := range slices.Backward(r.sent) {
		if w.call.Operation == operation && slices.Contains(w.call.Groups, r.group) &&
			(instanceID == "" || slices.Contains(w.named, instanceID)) {
			return w
		}
	}
	return nil
}

// noteMove takes in an activity that may move an instance out of the group, or back. The lock is held.
func (r *run) noteMove(a capacity.Activity) {
	o, s := &r.orphans, r.scene
	if !a.End.IsZero() && a.End.After(a.Start) {
		return // its start has been seen
	}
	switch how := o.left[a.InstanceID].how; {
	case a.Kind == capacity.ActivityDetach && r.lastSent("DetachInstances", a.InstanceID) != nil:
		o.left[a.InstanceID] = leftover{wasDetached, s}
	case a.Kind == capacity.ActivityEnterStandby && how != wasDrained && r.lastSent("EnterStandby", a.InstanceID) != nil:
		o.left[a.InstanceID] = leftover{wasParked, s}
	case a.Kind == capacity.ActivityAttach && how == wasDetached,
		a.Kind == capacity.ActivityExitStandby && how == wasParked:
		delete(o.left, a.InstanceID)
	}
}

// checkHook takes in the end of a wait on a hook. The lock is held.
func (r *run) checkHook(e capacity.HookEnded) {
	const fairChance = 2 * time.Minute
	longEnough := func(since time.Time) bool { return !since.IsZero() && e.At.Sub(since) >= fairChance }
	// Until faults stop, a controller with no Run may simply not have been called.
	couldAnswer := longEnough(r.calmSince) || longEnough(r.life.freeSince) && r.life.racing == 0 && !r.life.dead
	exited := r.long.over && r.able.onlyRuns()
	if r.spec.Invariants.NoOrphans && !r.spec.Invariants.IgnoreHooks && e.TimedOut && couldAnswer && !exited {
		r.accuse(NoOrphans, "%s waited on the hook %q until it timed out", e.Action.InstanceID, e.Action.Hook)
	}
}

// orphan returns a sentence about the first thing that has been left behind, or "".
func (r *run) orphan() (sentence string) {
	if !r.spec.Invariants.NoOrphans {
		return ""
	}
	group, machines, volumes := r.truth(), r.cloud.Instances(), r.cloud.Volumes()
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, machine := range machines {
		left, ok := r.orphans.left[machine.ID]
		member, _ := group.Instance(machine.ID)
		if !ok || machine.Machine != capacity.MachineRunning || member.State.IsTerminating() {
			continue
		}
		if !r.cutShort(left.scene) {
			return machine.ID + " was " + left.how + ", and is left running"
		}
	}
	deletion := r.lastSent("DeleteAutoScalingGroup", "")
	if group.Exists() || deletion == nil || r.cutShort(deletion.scene) {
		return ""
	}
	for _, volume := range volumes {
		if volume.InstanceID == "" && !r.orphans.strangers[volume.ID] {
			return "the group has been deleted, and has left the volume " + volume.ID + " behind"
		}
	}
	return ""
}

// cutShort reports whether a fault made a method fail, with nothing to come back to its work.
func (r *run) cutShort(s *scene) bool {
	return s.troubled && s.err != nil && !r.able.reconcile && !r.able.run
}
