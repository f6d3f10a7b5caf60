package capacity

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/asgkit/asgkit/capacity/internal/tree"
	"github.com/asgkit/asgkit/internal/asg"
)

// scaleIn ends instances of the group's own choosing until it is down to desired. A weighted group stops short of
// going under (WT-03).
func (d *draft) scaleIn() {
	if d.gap() >= 0 || d.isSuspended(ProcessTerminate) {
		return
	}
	cause := d.scalingCause(ReasonScaleIn)
	for d.gap() < 0 {
		victim := d.chooseVictim()
		if victim == nil {
			d.noteAllProtected()
			break
		}
		if victim.Weight > -d.gap() {
			d.resizes = nil
			break
		}
		if !d.takeDrainSlot() {
			break
		}
		cause.noteSelected(victim.ID)
		if d.poolTakesBack(victim) {
			d.startMove(victim, asg.ActivityPoolReturn, cause)
		} else {
			d.terminate(victim, cause)
		}
	}
	cause.To = d.tally.capacity
}

// noteAllProtected records, once, that the surplus has to stay (PICK-06).
func (d *draft) noteAllProtected() {
	if overshoot := -d.gap() < d.maxWeight() && d.size.Desired > 0; overshoot || d.surplusNoted {
		return
	}
	d.surplusNoted = true
	d.note(Activity{Kind: asg.ActivityAllProtected, Status: asg.StatusCancelled, Cause: d.scalingCause(ReasonScaleIn)})
}

// isScaleInCandidate reports whether a scale-in may choose m. Pending instances are candidates like any other (PICK-11).
func (m *member) isScaleInCandidate() bool {
	return m.State.IsCapacity() && m.outgoing == "" && !m.protectionApplies()
}

// chooseVictim picks the market that is over its share, then the fullest zone, then by the policies (PICK-01, PICK-03).
// It returns nil if every instance is protected.
func (g *Group) chooseVictim() *member {
	spotFirst := g.spotSurplus(g.launchSpec()) > 0
	if victim := g.victimAmong(spotFirst); victim != nil {
		return victim
	}
	return g.victimAmong(!spotFirst)
}

// victimAmong picks among the instances of the given markets.
func (g *Group) victimAmong(spot ...bool) *member {
	var best candidate
	for _, zone := range g.tally.zones {
		for _, market := range spot {
			c, found := g.ranking.best(g.index.victims, market, zone.name, g.time())
			if found && (best.batch == nil || g.goesBefore(c, best)) {
				best = c
			}
		}
	}
	return g.member(best.id)
}

func (g *Group) goesBefore(a, b candidate) bool {
	return cmp.Or(
		compareBool(g.usesZone(a.Zone), g.usesZone(b.Zone)),
		cmp.Compare(g.tally.zone(b.Zone).units, g.tally.zone(a.Zone).units),
		g.ranking.compareFrom(a, b, hourStart(g.time())),
	) < 0
}

func (g *Group) usesZone(zone string) bool {
	return slices.Contains(g.settings.Zones, zone)
}

var terminationPolicies = []string{
	asg.PolicyDefault, asg.PolicyAllocationStrategy, asg.PolicyClosestToNextInstanceHour, asg.PolicyNewestInstance,
	asg.PolicyOldestInstance, asg.PolicyOldestLaunchConfiguration, asg.PolicyOldestLaunchTemplate,
}

// batch is all that the policies know of an instance. It never changes, and those launched together share one.
type batch struct {
	Zone, Type string
	Source     asg.Source
	Launched   time.Time
	Spot       bool
}

// candidate is an instance in the victims index. It does not point to the member, so the index is left alone while the
// member changes, and a search of a large group seldom reads anything but the tree.
type candidate struct {
	*batch
	tieBreak uint64
	id       string
}

func (g *Group) candidate(m *member) candidate {
	return candidate{m.batch, drawNear(g.constants.seed, saltVictim, m.Serial), m.ID}
}

// batchOf returns the batch for a new member.
func (d *draft) batchOf(i *Instance) *batch {
	const maxRecent = 16
	wanted := batch{i.Zone, i.Type, i.Source, i.Launched, i.Spot}
	for _, c := range d.batches {
		if *c == wanted {
			return c
		}
	}
	made := clonePointer(&wanted)
	d.batches = append(d.batches[max(len(d.batches)+1-maxRecent, 0):], made)
	return made
}

// ranking orders the victims index: by market, zone, the policies, and last by the seed.
//
// Closeness to the next instance hour changes with the time, but only by turning round. So the index is sorted by the
// second of the hour at which each instance launched, and best starts from the current second.
type ranking struct {
	policies []string
	spec     *asg.LaunchSpec
	types    []asg.InstanceType
	// hourAt is the place of the hour among the policies, or -1.
	hourAt int
}

const secondsPerHour = 3600

func (g *Group) newRanking() *ranking {
	r := &ranking{spec: g.launchSpec(), types: g.launchSpec().Choices()}
	listed := g.settings.TerminationPolicies
	if len(listed) == 0 {
		listed = []string{asg.PolicyDefault}
	}
	for _, policy := range listed {
		switch {
		case policy != asg.PolicyDefault:
			r.policies = append(r.policies, policy)
		case len(r.types) > 1:
			r.policies = append(r.policies, asg.PolicyAllocationStrategy)
			fallthrough
		default:
			r.policies = append(r.policies,
				asg.PolicyOldestLaunchConfiguration, asg.PolicyOldestLaunchTemplate, asg.PolicyClosestToNextInstanceHour)
		}
	}
	r.hourAt = slices.Index(r.policies, asg.PolicyClosestToNextInstanceHour)
	return r
}

func (r *ranking) order(a, b candidate) int {
	if a.batch == b.batch {
		return cmp.Compare(a.tieBreak, b.tieBreak)
	}
	if order := comparePlace(a, b.Spot, b.Zone); order != 0 {
		return order
	}
	return r.compareFrom(a, b, 0)
}

// compareFrom says which of two instances the policies end first at the given second of the hour.
func (r *ranking) compareFrom(a, b candidate, second int64) int {
	if order := r.compareBy(r.policies, a, b, second); order != 0 {
		return order
	}
	return cmp.Compare(a.tieBreak, b.tieBreak)
}

func (r *ranking) compareBy(policies []string, a, b candidate, second int64) (order int) {
	for _, policy := range policies {
		switch policy {
		case asg.PolicyOldestInstance:
			order = a.Launched.Compare(b.Launched)
		case asg.PolicyNewestInstance:
			order = b.Launched.Compare(a.Launched)
		case asg.PolicyClosestToNextInstanceHour:
			order = cmp.Compare(secondsFrom(second, a), secondsFrom(second, b))
		case asg.PolicyAllocationStrategy:
			order = cmp.Compare(r.priority(b), r.priority(a))
		case asg.PolicyOldestLaunchConfiguration:
			order = compareBool(b.Source.IsConfiguration, a.Source.IsConfiguration)
			if order == 0 && a.Source.IsConfiguration {
				order = cmp.Compare(a.Source.Version, b.Source.Version)
			}
		case asg.PolicyOldestLaunchTemplate:
			if a.Source != b.Source {
				order = cmp.Compare(r.versionInUse(a), r.versionInUse(b))
			}
		}
		if order != 0 {
			break
		}
	}
	return order
}

// best returns the instance that the policies end first in one market and zone.
func (r *ranking) best(victims tree.Tree[candidate], spot bool, zone string, now time.Time) (candidate, bool) {
	first := victims.Seek(func(c candidate) bool { return comparePlace(c, spot, zone) >= 0 })
	if first.batch == nil || comparePlace(first, spot, zone) != 0 {
		return candidate{}, false
	}
	if r.hourAt < 0 {
		return first, true
	}
	beforeHour := func(c candidate) int {
		return cmp.Or(comparePlace(c, spot, zone), r.compareBy(r.policies[:r.hourAt], c, first, 0))
	}
	second := hourStart(now)
	next := victims.Seek(func(c candidate) bool {
		return cmp.Or(beforeHour(c), cmp.Compare(secondsFrom(0, c), second)) >= 0
	})
	if next.batch != nil && beforeHour(next) == 0 {
		return next, true
	}
	return first, true
}

func (r *ranking) priority(c candidate) int {
	if at := r.spec.IndexOf(c.Type); at >= 0 {
		return at
	}
	return len(r.types)
}

// versionInUse returns the version of c's template, or -1 if the group no longer launches from that template.
func (r *ranking) versionInUse(c candidate) int {
	sameTemplate := func(t asg.InstanceType) bool { return t.Source.ID == c.Source.ID }
	if !c.Source.IsConfiguration && slices.ContainsFunc(r.types, sameTemplate) {
		return c.Source.Version
	}
	return -1
}

func comparePlace(c candidate, spot bool, zone string) int {
	return cmp.Or(compareBool(c.Spot, spot), strings.Compare(c.Zone, zone))
}

// hourStart returns the first second of the hour at which an instance's next hour can begin.
func hourStart(now time.Time) int64 {
	return wrapHour(now.Unix() + 1)
}

// secondsFrom returns how long after the given second of the hour c's next hour begins.
func secondsFrom(second int64, c candidate) int64 {
	return wrapHour(c.Launched.Unix() - second)
}

func wrapHour(seconds int64) int64 {
	return (seconds%secondsPerHour + secondsPerHour) % secondsPerHour
}
