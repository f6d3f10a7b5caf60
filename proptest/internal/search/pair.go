package search

import (
	"fmt"
	"slices"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// pair is a site and a hazard that can strike there.
type pair struct {
	site   site
	hazard trace.Hazard
	// places holds a way to the site for each situation in which it has been reached.
	places  []*place
	planned int
	struck  bool
}

// place is a situation in which a site has been reached, and one route there.
type place struct {
	situation situation
	*route
	seen, planned int
}

// sighting is a call of the run that is being taken in.
type sighting struct {
	history *history.History
	call    *history.Call
	faults  int
	made    *route
}

// route is made only if a place takes it, which few do.
func (s *sighting) route() *route {
	if s.made == nil {
		s.made = routeTo(s.history, s.call, s.faults)
	}
	return s.made
}

// siteTable is every pair that the runs so far have shown.
type siteTable struct {
	bySite   map[site][]*pair
	byHazard map[trace.Hazard][]*pair
	// waiting are the pairs that have yet to strike, and extra counts the runs spent on them.
	waiting []*pair
	extra   int
	// overtaken counts the runs of [siteTable.overtakeLateWrite], by method and operation.
	overtaken map[string]int
}

// learn takes in the calls of a run. Those after one aimed fault are the error paths, and lead to pairs of faults.
func (t *siteTable) learn(s *Search, p plan, h *history.History) {
	if p.aim != nil {
		t.noteResult(p, h)
	}
	hazards, steps := s.Space.AtCalls(), reusable(h)
	if len(hazards) == 0 || p.faults > 1 || len(steps) == 0 {
		return
	}
	var finder siteFinder
	for _, call := range h.Calls {
		during := call.During
		if during.From > steps[len(steps)-1].From {
			break
		}
		at := finder.siteOf(call)
		// Only a restart can bring a fault to New.
		if call.Repeats != nil || len(call.Faults) > 0 || during.Verb == trace.Restart && during.Number == 0 ||
			!trace.CanAimAt(call.Operation) {
			continue
		}
		found := &sighting{history: h, call: call, faults: p.faults}
		if _, known := t.bySite[at]; p.faults == 0 || !known || at.previousFaulted {
			t.note(s.dice, at, hazards, found)
		}
		if late := finder.late; late != nil && call.IsWrite() && call.At.Sub(late.At) < h.Lag {
			at.inFlight = late.Operation
			t.note(s.dice, at, hazards, found)
		}
	}
}

// note takes in a way to a site, which may be new.
func (t *siteTable) note(d trace.Dice, at site, hazards []trace.Hazard, found *sighting) {
	pairs, known := t.bySite[at]
	if !known {
		pairs = t.add(at, hazards)
	}
	during := found.call.During
	now := situationAt(found.history, during, found.call.Position)
	for _, pair := range pairs {
		if pair.hazard != trace.Races || during.Meanwhile == nil { // a pause could stop the clock for the other caller
			pair.note(d, now, found)
		}
	}
}

func (t *siteTable) add(at site, hazards []trace.Hazard) (pairs []*pair) {
	if t.bySite == nil {
		t.bySite, t.byHazard, t.overtaken = map[site][]*pair{}, map[trace.Hazard][]*pair{}, map[string]int{}
	}
	for _, hazard := range hazards {
		if hazard.CanHit(at.Call) && (at.inFlight == "" || hazard == trace.Races) {
			p := &pair{site: at, hazard: hazard}
			pairs, t.byHazard[hazard] = append(pairs, p), append(t.byHazard[hazard], p)
		}
	}
	t.bySite[at], t.waiting = pairs, append(t.waiting, pairs...)
	return pairs
}

func (p *pair) note(d trace.Dice, now situation, found *sighting) {
	i := slices.IndexFunc(p.places, func(known *place) bool { return known.situation == now })
	if i < 0 {
		p.places = append(p.places, &place{situation: now, route: found.route()})
		return
	}
	known := p.places[i]
	known.seen++
	// A short way is cheap to run and to read, but always the same way would try only one group.
	if found.faults < known.faults || found.call.Position < known.position || d.OneIn(2+known.seen/4) {
		known.route = found.route()
	}
}

func (t *siteTable) noteResult(p plan, h *history.History) {
	const maxMisses = 3
	steps := h.Played(h.Last()).Steps
	if p.step < len(steps) && slices.ContainsFunc(steps[p.step].Injections, func(in trace.Injection) bool {
		return in.At == p.aim.site.Operation
	}) {
		p.aim.struck = true
	} else if !p.aim.struck && p.aim.planned < maxMisses {
		t.waiting = append(t.waiting, p.aim)
	}
}

// ready returns the waiting pairs that there is a way to.
func (t *siteTable) ready() []*pair {
	return slices.DeleteFunc(slices.Clone(t.waiting), func(p *pair) bool { return len(p.places) == 0 })
}

// untried returns a run for a pair that has yet to strike: writes first, and error paths and later rounds last.
func (t *siteTable) untried(s *Search) (plan, bool) {
	const runsPerTrace = 20
	ready := t.ready()
	if len(ready) == 0 || t.extra >= runsPerTrace*s.planned {
		return plan{}, false
	}
	p := slices.MinFunc(ready, func(a, b *pair) int { return a.cost() - b.cost() })
	t.waiting = slices.DeleteFunc(t.waiting, func(other *pair) bool { return other == p })
	t.extra++
	return p.plan(s), true
}

// cost weighs how often a pair should be tried: the lower, the more.
func (p *pair) cost() int {
	cost := min(p.site.nth, 4)
	if p.site.ReadOnly {
		cost += 2
	}
	if p.site.previousFailed || p.site.refused || p.site.nth > 4 || p.site.inFlight != "" {
		cost += 4
	}
	return cost
}

// retry returns a further run for each hazard, at the site and in the situation where it has been tried least. What a
// fault does depends on the steps around it, so once is seldom enough.
func (t *siteTable) retry(s *Search) (plans []plan) {
	for _, hazard := range s.Space.AtCalls() {
		ready := slices.DeleteFunc(slices.Clone(t.byHazard[hazard]), func(p *pair) bool { return len(p.places) == 0 || p.planned == 0 })
		if len(ready) > 0 {
			plans = append(plans, leastOf(s.dice, ready, func(p *pair) int { return p.planned * p.cost() * p.cost() }).plan(s))
		}
	}
	return plans
}

// plan runs again the steps that led to the site, with the hazard there, and then some more.
func (p *pair) plan(s *Search) plan {
	at := leastOf(s.dice, p.places, func(at *place) int { return at.planned })
	mild := p.planned%3 == 2
	p.planned, at.planned = p.planned+1, at.planned+1

	step := len(at.trace.Steps) - 1
	t := s.Space.Inject(s.dice, at.trace, step, p.hazard, p.site.Operation, at.nth, mild)
	if endsHere := s.ComparesEnds && (p.planned == 1 || s.dice.OneIn(2)); !endsHere {
		t = s.Space.Extend(s.dice, t, 1+s.dice(min(s.Steps/2+1, 8)))
	}
	return plan{trace: t, faults: at.faults + 1, aim: p, step: step}
}

// Coverage returns how many pairs of call site and hazard there are, and describes those that were never tried.
func (s *Search) Coverage() (pairs int, untried []string) {
	for _, hazard := range s.Space.AtCalls() {
		for _, p := range s.sites.byHazard[hazard] {
			if pairs++; !p.struck {
				untried = append(untried, fmt.Sprint(hazard, " at ", p.site))
			}
		}
	}
	slices.Sort(untried)
	return pairs, untried
}

// HasSiteFor reports whether the controller makes a call that a hazard can strike.
func (s *Search) HasSiteFor(hazard trace.Hazard) bool {
	return len(s.sites.byHazard[hazard]) > 0
}
