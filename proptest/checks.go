package proptest

import (
	"maps"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/fake"
)

// checkHandsOff is [HandsOff]. The lock is held.
func (r *run) checkHandsOff(call fake.Call) {
	for _, entry := range r.spec.Invariants.HandsOff {
		field, aimed := strings.CutPrefix(entry, call.Operation+".")
		if call.Sent(field) && (aimed || !strings.HasPrefix(call.Operation, "Create")) {
			r.accuse(HandsOff, "%s sent %s, which the controller does not own", call.Operation, field)
		}
	}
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
