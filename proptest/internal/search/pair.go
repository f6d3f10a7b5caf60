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
	strike *trace.Strike
	// approaches holds a way to the site for each situation in which it has been reached.
	approaches []*approach
	planned    int
	struck     bool
}

// approach is a situation in which a site has been reached, and one route there.
type approach struct {
	situation situation
	*route
	seen, planned int
}

// visit is a call of the run that is being taken in.
type visit struct {
	history *history.History
	call    *history.Call
	faults  int
	made    *route
}

// route is made only if an approach takes it, which few do.
func (s *visit) route() *route {
	if s.made == nil {
		s.made = routeTo(s.history, s.call, s.faults)
	}
	return s.made
}

// siteTable is every pair that the runs so far have shown.
type siteTable struct {
	bySite   map[site][]*pair
	byStrike map[*trace.Strike][]*pair
	// waiting are the pairs that have yet to strike, and allowance is how many more runs may be spent on them.
	waiting   []*pair
	allowance int
	// spent counts the faults that each strike has had in further runs, and hits those at each spot.
	spent map[*trace.Strike]int
	hits  map[*trace.Strike]map[spot]int
	// spared holds the lines that are not searched: those that a recorded trace has struck, and those in old, which is
	// [Baseline.Lines].
	spared map[line]bool
	old    []uint32
	// overtaken counts the runs of [siteTable.overtakeLateWrite], by method and operation.
	overtaken map[string]int
}

// learn takes in the calls of a run. Those after one aimed fault are the error paths, and lead to pairs of faults.
func (t *siteTable) learn(s *Search, p plan, h *history.History) {
	if p.aim != nil {
		t.noteResult(s, p, h)
	}
	strikes, steps := s.strikes, reusable(h)
	if len(strikes) == 0 || p.faults > 1 || len(steps) == 0 {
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
		if call.Repeats != nil || len(call.Faults) > 0 || during.Verb == trace.Restart && during.Number == 0 {
			continue
		}
		found := &visit{history: h, call: call, faults: p.faults}
		if _, known := t.bySite[at]; p.faults == 0 || !known || at.previousFaulted || at.despite != "" {
			t.note(s.dice, at, strikes, found)
		}
		if late := finder.late; late != nil && call.IsWrite() && call.At.Sub(late.At) < h.Lag {
			at.inFlight = late.Operation
			t.note(s.dice, at, strikes, found)
		}
	}
}

// note takes in a way to a site, which may be new.
func (t *siteTable) note(d trace.Dice, at site, strikes []*trace.Strike, found *visit) {
	pairs, known := t.bySite[at]
	if !known {
		pairs = t.add(at, strikes)
	}
	during := found.call.During
	now := situationAt(found.history, during, found.call.Position)
	for _, pair := range pairs {
		if pair.strike.Hazard != trace.Races || during.Meanwhile == nil { // a pause could stop the clock for the other caller
			pair.note(d, now, found)
		}
	}
}

func (t *siteTable) add(at site, strikes []*trace.Strike) (pairs []*pair) {
	if t.bySite == nil {
		t.bySite, t.byStrike, t.overtaken = map[site][]*pair{}, map[*trace.Strike][]*pair{}, map[string]int{}
		t.spent, t.hits = map[*trace.Strike]int{}, map[*trace.Strike]map[spot]int{}
	}
	// A search of an old line could only find an old bug, and would find it by chance if the controller's runs vary.
	if slices.Contains(t.old, at.line().sum()) {
		t.spare(at.line())
	}
	for _, strike := range strikes {
		if strike.Verb.CanHit(at.Call) && (at.inFlight == "" || strike.Hazard == trace.Races) {
			p := &pair{site: at, strike: strike}
			pairs, t.byStrike[strike] = append(pairs, p), append(t.byStrike[strike], p)
		}
	}
	t.bySite[at], t.waiting = pairs, append(t.waiting, pairs...)
	return pairs
}

func (p *pair) note(d trace.Dice, now situation, found *visit) {
	i := slices.IndexFunc(p.approaches, func(known *approach) bool { return known.situation == now })
	if i < 0 {
		p.approaches = append(p.approaches, &approach{situation: now, route: found.route()})
		return
	}
	known := p.approaches[i]
	known.seen++
	// A short way is cheap to run and to read, but always the same way would try only one group.
	if found.faults < known.faults || found.call.Position < known.position || d.OneIn(2+known.seen/4) {
		known.route = found.route()
	}
}

func (t *siteTable) noteResult(s *Search, p plan, h *history.History) {
	const maxMisses = 3
	if hits := t.noteHits(p, h); p.isRetry {
		t.spent[p.aim.strike] += min(max(hits-1, 0), mostFollowUps)
	}
	steps := h.Played(h.Last()).Steps
	if p.step < len(steps) && slices.ContainsFunc(steps[p.step].Injections, func(in trace.Injection) bool {
		return in.At == p.aim.site.Operation
	}) {
		// An error that outlasts the retries hides what a retry does once the first try has taken effect.
		if p.aim.struck = true; p.aim.planned == 1 && slices.ContainsFunc(h.Calls, func(c *history.Call) bool {
			return c.Repeats != nil && c.Met(trace.LostReply) && p.aim.strike.Verb == trace.LostReply
		}) {
			s.queue = append(s.queue, p.aim.plan(s))
		}
	} else if !p.aim.struck && p.aim.planned < maxMisses {
		t.waiting = append(t.waiting, p.aim)
	}
}

// untried returns a run for a pair that has yet to strike: writes first, and error paths and later rounds last. One that
// only a long run has reached waits a while, since a later trace may show a shorter way.
func (t *siteTable) untried(s *Search) (plan, bool) {
	const entriesPerTrace = 40
	best := -1
	t.waiting = slices.DeleteFunc(t.waiting, func(p *pair) bool { return p.struck })
	for i, p := range t.waiting {
		if t.allowance > 0 && len(p.approaches) > 0 && !t.spared[p.site.line()] && (best < 0 || p.cost() < t.waiting[best].cost()) &&
			(s.planned >= s.wanted || p.nearest().position < entriesPerTrace*max(2, s.planned/8)) {
			best = i
		}
	}
	if best < 0 {
		return plan{}, false
	}
	p := t.waiting[best]
	t.waiting, t.allowance = slices.Delete(t.waiting, best, best+1), t.allowance-1
	return p.plan(s), true
}

func (p *pair) nearest() *approach {
	return slices.MinFunc(p.approaches, func(a, b *approach) int { return a.position - b.position })
}

// cost weighs how often a pair should be tried: the lower, the more.
func (p *pair) cost() int {
	cost := min(p.site.round, 4)
	if p.site.ReadOnly {
		cost += 2
	}
	if p.site.previousFailed || p.site.refused || p.site.round > 4 || p.site.inFlight != "" {
		cost += 4
	}
	return cost
}

// isSpent reports whether a pair has been tried often enough for the situations in which its site has been seen. A plain
// write never is: what a fault does there may turn on state of the controller's own, such as that it is the last.
func (p *pair) isSpent() bool {
	cost := p.cost()
	if p.strike.Verb == trace.StaleRead { // reads are all that it has
		cost -= 2
	}
	return p.cost() > 1 && p.planned*cost*cost >= 2*len(p.approaches)+4
}

// retry returns a further run for each hazard, at the site and in the situation where it has been tried least. What a
// fault does depends on the steps around it, so once is seldom enough.
func (t *siteTable) retry(s *Search) (plans []plan) {
	for _, strike := range s.strikes {
		ready := slices.DeleteFunc(slices.Clone(t.byStrike[strike]), func(p *pair) bool {
			return len(p.approaches) == 0 || p.planned == 0 && !p.struck || p.isSpent() && !s.isCheap()
		})
		if len(ready) > 0 && t.spent[strike] < s.planned {
			again := leastOf(s.dice, ready, func(p *pair) int { return max(p.planned, 1) * p.cost() * p.cost() }).plan(s)
			again.isRetry, t.spent[strike] = true, t.spent[strike]+1
			plans = append(plans, again)
		}
	}
	return plans
}

// plan runs again the steps that led to the site, with the hazard there, and then some more.
func (p *pair) plan(s *Search) plan {
	at := leastOf(s.dice, p.approaches, func(at *approach) int {
		if p.strike.Verb == trace.StaleRead && !at.situation.justChanged { // it would show nothing else
			return 4 * (at.planned + 1)
		}
		return at.planned
	})
	if p.planned == 0 && p.cost() > 1 {
		at = p.nearest()
	}
	once := p.planned%3 == 2 || p.planned == 1 && p.strike.Verb == trace.LostReply
	p.planned, at.planned = p.planned+1, at.planned+1

	step := len(at.trace.Steps) - 1
	t := s.Space.Inject(s.dice, at.trace, step, p.strike, p.site.Operation, at.nth, once)
	aimed := plan{trace: t, faults: at.faults + 1, aim: p, step: step}
	// What a fault leaves undone may be put right by whatever comes after it.
	if endsHere := s.ComparesEnds && (p.planned == 1 || s.dice.OneIn(2)); !endsHere {
		aimed.trace = s.Space.Extend(s.dice, t, 1+s.dice(min(s.Steps/2+1, 5)))
		if p.planned > 1 || p.cost() > 1 {
			aimed.followUps = s.sites.followUpsFor(s, p)
		}
	}
	return aimed
}

// Coverage returns how many pairs of call site and hazard there are, and describes those that were never tried.
func (s *Search) Coverage() (pairs int, untried []string) {
	for _, strike := range s.strikes {
		for _, p := range s.sites.byStrike[strike] {
			if pairs++; !p.struck {
				untried = append(untried, fmt.Sprint(strike.Hazard, " at ", p.site))
			}
		}
	}
	slices.Sort(untried)
	return pairs, untried
}

// HasNoSite reports whether a hazard has nothing to strike: no nodes, say, or none of the calls that it can hit.
func (s *Search) HasNoSite(hazard trace.Hazard) bool {
	if !s.Space.Suits(hazard) {
		return true
	}
	strikes := slices.DeleteFunc(s.Space.Strikes(), func(strike *trace.Strike) bool { return strike.Hazard != hazard })
	return len(strikes) > 0 && !slices.ContainsFunc(strikes, func(strike *trace.Strike) bool {
		return !strike.Verb.IsFault() || len(s.sites.byStrike[strike]) > 0
	})
}
