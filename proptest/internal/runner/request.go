package runner

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// prepare returns the call of the controller's method for a step, or nil if there is none to make.
func (r *run) prepare(s *history.Step) (call func() error) {
	c, g, method := r.controller, r.methods[s.GroupName], ""
	ctx := context.WithValue(r.process.ctx, stepKey{}, s)
	var place history.Place
	switch {
	case s.Verb == trace.Grow && g.Grow != nil:
		method, place, call = "Grow", PlaceOf(g.Grow), func() error { return g.Grow(ctx, s.N) }
	case s.Verb == trace.Shrink && g.Shrink != nil:
		method, place, call = "Shrink", PlaceOf(g.Shrink), func() error { return g.Shrink(ctx, s.N) }
	case s.Verb == trace.Remove && (g.Remove != nil || g.RemoveBatch != nil):
		place = cmp.Or(PlaceOf(g.Remove), PlaceOf(g.RemoveBatch))
		if method, call = r.prepareRemove(ctx, s, g); call == nil {
			r.locked(func() { s.Skipped = true })
			return nil
		}
	case s.Verb == trace.Refresh && c.Refresh != nil:
		method, place, call = "Refresh", PlaceOf(c.Refresh), func() error { return c.Refresh(ctx) }
	case s.Verb == trace.Reconcile && c.Reconcile != nil:
		target := r.target // only the driver writes it
		method, place, call = "Reconcile", c.Place, func() error { return c.Reconcile(ctx, target) }
	case s.Verb == trace.Do && c.Actions[s.Name] != nil:
		method, place, call = "action "+s.Name, PlaceOf(c.Actions[s.Name]), func() error { return c.Actions[s.Name](ctx, s.N) }
	}
	if place == (history.Place{}) { // a method value, which New has named
		place = r.config.Place
		place.Via = strings.TrimSuffix(method, "Batch")
	}
	r.locked(func() { s.Method, s.Place, s.Unfit = method, place, call == nil && !r.halted })
	return call
}

func (r *run) prepareRemove(ctx context.Context, s *history.Step, g GroupMethods) (method string, call func() error) {
	ids, retried := r.calls.retried[s]
	if !retried {
		ids = trace.Choose(slices.DeleteFunc(r.removable(s.GroupName), r.isOperators), s.Picks)
	}
	if len(ids) == 0 {
		return "", nil
	}
	r.locked(func() {
		for _, member := range ids {
			s.Targets = append(s.Targets, r.instanceID(member))
		}
		r.calls.noteRemoval(s, ids)
	})
	if g.RemoveBatch != nil && (len(ids) > 1 || g.Remove == nil) {
		return "RemoveBatch", func() error { return g.RemoveBatch(ctx, slices.Clone(ids)) }
	}
	return "Remove", func() error {
		for _, id := range ids {
			if err := g.Remove(ctx, id); err != nil {
				return err
			}
		}
		return nil
	}
}

// removable returns the ids that a remove picks from: real instances from the oldest, and then any others.
func (r *run) removable(name string) []string {
	members := r.methods[name].Members
	if members == nil {
		group, _ := r.cloud.Group(name)
		ids := listed(group)
		r.locked(func() {
			if gone := r.world.lastGone[name]; gone != "" && !slices.Contains(ids, gone) {
				ids = slices.Insert(ids, (len(ids)+1)/2, gone) // clear of the ends, which are picked most
			}
		})
		return ids
	}
	ids := slices.Clone(askOne(r, "Members", members))
	r.mu.Lock()
	defer r.mu.Unlock()
	h := r.history
	age := func(id string) int { return cmp.Or(h.InstanceAt(r.instanceID(id), h.Last()).Serial, 1<<30) }
	slices.SortFunc(ids, func(a, b string) int { return cmp.Or(cmp.Compare(age(a), age(b)), cmp.Compare(a, b)) })
	return ids
}

// instanceID sees through a Kubernetes provider id, such as aws:///us-east-1a/i-0123. The lock is held.
func (r *run) instanceID(member string) string {
	if id := member[strings.LastIndex(member, "/")+1:]; r.history.IsInstance(id) {
		return id
	}
	return member
}

// ask runs several of the user's functions that only answer, in one job. Each goes through asking, with its name.
func (r *run) ask(questions func(asking func(name string, f func()))) {
	if r.stopped() {
		return
	}
	_ = r.invoke("the controller", asker, func() error {
		questions(func(name string, f func()) {
			r.locked(func() { r.calling = name })
			r.guard(name, f)
		})
		return nil
	})
}

// askOne is ask for one function. It returns the zero value if that does not return.
func askOne[T any](r *run, name string, f func() T) (answer T) {
	answers := make(chan T, 1)
	r.ask(func(asking func(string, func())) { asking(name, func() { answers <- f() }) })
	select {
	case answer = <-answers:
	default:
	}
	return answer
}

// askBeliefs records what the controller believes after a step: its sizes, and after a refresh what it has listed.
func (r *run) askBeliefs(s *history.Step) {
	first, groups := r.methods[r.config.Group], r.controller.Groups
	lists := s.Refreshes() && (first.Members != nil || groups != nil)
	if first.Desired == nil && !lists {
		return
	}
	methods := r.methods
	r.ask(func(asking func(string, func())) {
		var desired map[string]capacity.Range
		var members map[string][]string
		var known []string
		for _, name := range r.history.Driven {
			g := methods[name]
			if g.Desired != nil {
				asking("Desired", func() { desired = with(desired, name, g.Desired()) })
			}
			if g.Members != nil && lists {
				asking("Members", func() { members = with(members, name, slices.Clone(g.Members())) })
			}
		}
		if groups != nil && lists {
			asking("Groups", func() { known = append([]string{}, groups()...) })
		}
		r.locked(func() {
			if r.over {
				return
			}
			for _, ids := range members {
				for i, id := range ids {
					ids[i] = r.instanceID(id)
				}
			}
			s.Desired, s.Members, s.Groups = desired, members, known
		})
	})
}

// with sets a key in a map that may be nil.
func with[K comparable, V any](m map[K]V, key K, value V) map[K]V {
	if m == nil {
		m = map[K]V{}
	}
	m[key] = value
	return m
}

// checkOwnRules checks the user's rules after a step.
func (r *run) checkOwnRules() {
	if always, own := r.config.Always, r.controller.Invariants; len(always)+len(own) > 0 {
		state := r.state()
		r.ask(func(func(string, func())) {
			r.checkRules(always, state, nil)
			r.checkRules(own, state, nil)
		})
	}
}

// checkRules records each rule that fails, unless it failed when last checked too. The event, if any, is the occasion.
func (r *run) checkRules(rules map[string]func(State) error, state State, event *history.Event) {
	for _, name := range slices.Sorted(maps.Keys(rules)) {
		var err error
		r.guard("the invariant "+name, func() { err = rules[name](state) })
		now := r.cloud.Now()
		r.locked(func() {
			if err != nil && !r.brokenRules[name] {
				r.add(now, history.Problem{Invariant: name, Message: err.Error(), By: event})
			}
			r.brokenRules = with(r.brokenRules, name, err != nil)
		})
	}
}
