package proptest

import (
	"maps"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

// checkHandsOff is [HandsOff]. The lock is held.
func (r *run) checkHandsOff(call fake.Call) {
	creates := strings.HasPrefix(call.Operation, "Create") && !strings.HasSuffix(call.Operation, "Tags")
	for _, entry := range r.spec.Invariants.HandsOff {
		field, aimed := strings.CutPrefix(entry, call.Operation+".")
		if call.Sent(field) && (aimed || !creates) {
			r.accuse(HandsOff, "%s sent %s, which the controller does not own", call.Operation, field)
		}
	}
}

// checkAsAsked is [AsAsked]. The lock is held.
func (r *run) checkAsAsked(s *scene) {
	unsettled := slices.ContainsFunc(r.sent, func(w *write) bool {
		return w.scene == s && (w.unseen || w.late) || w.late && w.lands.After(s.began)
	})
	if !r.spec.Invariants.AsAsked || s.hidden || s.crashed || unsettled || r.able.run || !s.after.Exists() {
		return
	}
	before, after := s.before.Size(), s.after.Size()
	var asked capacity.Size
	var refusal error
	switch {
	case s.verb == verbGrow:
		asked, refusal = before.Grow(s.n)
	case r.removesOnlyInstances(s) && s.err == nil:
		units := 0
		for _, id := range s.targets {
			instance, _ := s.before.Instance(id)
			doomed := instance.State.IsCapacity() && (instance.Machine != capacity.MachineRunning || s.overtook(id))
			if instance.State.IsPending() || doomed {
				return // AWS may refuse it, or has got there first
			}
			if instance.State == capacity.InService {
				units += instance.Weight
			}
		}
		if asked, refusal = before.Terminate(units, true); refusal != nil {
			return
		}
	default:
		return
	}
	// A Grow that cannot go all the way may stop anywhere short of it.
	partial := (refusal != nil || s.err != nil) && after.Desired >= before.Desired &&
		(refusal != nil || after.Desired <= asked.Desired)
	if after.Desired != asked.Desired && !partial {
		r.accuse(AsAsked, "%s took desired from %d to %d", s.title(), before.Desired, after.Desired)
	}
}

// overtook reports whether something other than a request changed an instance during the scene.
func (s *scene) overtook(id string) bool {
	return slices.ContainsFunc(s.notes, func(n note) bool {
		e, ok := n.event.(capacity.InstanceChanged)
		return ok && e.Instance.ID == id && e.Cause != nil && e.Cause.Reason != capacity.ReasonRequest
	})
}

// checkBudget is [Budget] for a step. The lock is held.
func (r *run) checkBudget(s *scene) {
	if forms[s.verb].role == roleController && s.verb != verbRestart && !s.troubled && !s.paged && !r.able.run {
		r.overBudget("one "+string(s.verb), s.calls)
	}
}

func (r *run) overBudget(who string, calls int) {
	if budget := r.spec.Invariants.Budget; budget > 0 && calls > budget {
		r.accuse(Budget, "%s made %d API calls, and the budget is %d", who, calls, budget)
	}
}

// checkComplete is [Complete].
func (r *run) checkComplete() {
	known, ok := ask(r, "Groups", r.controller.Groups)
	if !ok {
		return
	}
	var missing []string
	for _, name := range r.env.Groups {
		if group, exists := r.cloud.Group(name); exists && !group.Deleting() && !slices.Contains(known, name) {
			missing = append(missing, name)
		}
	}
	if len(missing) > 0 {
		r.fail(Complete, "the controller does not know %d of the %s: %s",
			len(missing), plural(len(r.env.Groups), "group"), inWords(missing))
	}
}

// checkOwn checks the user's rules, calling each by way of call.
func (r *run) checkOwn(rules map[Invariant]func(State) error, call func(string, func() error) error) {
	if len(rules) == 0 {
		return
	}
	state := r.state()
	for _, name := range slices.Sorted(maps.Keys(rules)) {
		if r.stopped() {
			return
		}
		if err := call("the invariant "+string(name), func() error { return rules[name](state) }); err != nil {
			r.fail(name, "%v", err)
		}
	}
}
