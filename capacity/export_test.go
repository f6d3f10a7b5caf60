package capacity

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/asgkit/asgkit/capacity/internal/tree"
	"github.com/asgkit/asgkit/internal/asg"
)

// FireNext runs the one timer that is due first.
func FireNext(g Group) (Group, []Event) {
	d := g.draft()
	d.now = d.next()
	d.fireNext()
	return d.Group, d.events
}

// Serving returns the units that are in service and have warmed up.
func Serving(g Group) int { return g.tally.serving }

// MaxHealthy returns the ceiling of the latest refresh, as a percentage.
func MaxHealthy(g Group) int { return g.refresh.maxHealthy }

// CheckIndexes works out every index and total afresh from the members, and reports the first that differs.
func CheckIndexes(g Group) error {
	if g.constants == nil {
		return nil
	}
	members := slices.Collect(g.index.members.all())
	next := slices.Min(g.timers[:])
	var tokens []tokenRef
	var victims []candidate
	for i, m := range members {
		if g.member(m.ID) != m || i > 0 && members[i-1].ID >= m.ID {
			return fmt.Errorf("%s is out of place", m.ID)
		}
		// A lifetime that ends at this instant shows only once its timer has fired.
		expiring := m.due == g.now && g.expiry(m) == g.now
		if !expiring && (m.queue != g.queueFor(m) || m.due != g.due(m)) || m.stale && !g.staysStale(m) {
			return fmt.Errorf("#%d is in queue %d and due at %d, want %d and %d",
				m.Serial, m.queue, m.due, g.queueFor(m), g.due(m))
		}
		if *m.batch != (batch{m.Zone, m.Type, m.Source, m.Launched, m.Spot}) {
			return fmt.Errorf("%+v is in batch %+v", m.Instance, m.batch)
		}
		if m.isScaleInCandidate() {
			victims = append(victims, g.candidate(m))
		}
		next = min(next, m.due)
		for _, a := range m.actions {
			tokens = append(tokens, tokenRef{a.token, m.ID})
		}
	}
	if g.exists && next != g.next() {
		return fmt.Errorf("the next timer is at %d, want %d", g.next(), next)
	}
	if _, open := g.anOpenActivity(); open != (g.tally.open > 0) {
		return fmt.Errorf("%d activities are open, but finding one gave %t", g.tally.open, open)
	}
	ix := g.index
	return cmp.Or(
		checkTree("busy", ix.busy, members, byDue, func(m *member) bool { return m.activity != nil }),
		checkTree("timers", ix.timers, members, byDue, func(m *member) bool { return m.activity == nil && m.due != never }),
		checkTree("victims", ix.victims, victims, g.newRanking().order, nil),
		checkTree("queues", ix.queues, members, byQueue, func(m *member) bool { return m.queue != queueNone }),
		checkTree("spares", ix.spares, members, byReadiness, (*member).spare),
		checkTree("tokens", ix.tokens, tokens, byToken, nil),
		checkTally(g.tally, members),
	)
}

func checkTree[T comparable](name string, t tree.Tree[T], all []T, order func(a, b T) int, belongs func(T) bool) error {
	want := slices.DeleteFunc(slices.Clone(all), func(item T) bool { return belongs != nil && !belongs(item) })
	slices.SortFunc(want, order)
	if got := slices.Collect(t.All()); !slices.Equal(got, want) {
		return fmt.Errorf("the %s index holds %v, want %v", name, got, want)
	}
	return nil
}

func checkTally(got tally, members []*member) error {
	units := func(is func(*member) bool) (sum int) {
		for _, m := range members {
			if is(m) {
				sum += m.Weight
			}
		}
		return sum
	}
	instances := func(is func(*member) bool) (sum int) {
		for _, m := range members {
			if is(m) {
				sum++
			}
		}
		return sum
	}
	want := tally{
		capacity:      units(func(m *member) bool { return m.State.IsCapacity() }),
		outgoing:      units(func(m *member) bool { return m.outgoing != "" }),
		inService:     units(func(m *member) bool { return m.State == InService }),
		serving:       units((*member).serving),
		spot:          units(func(m *member) bool { return staying(m) && m.Spot }),
		listed:        instances(func(m *member) bool { return !m.State.IsWarm() }),
		warm:          instances(func(m *member) bool { return m.State.IsWarm() }),
		spare:         instances((*member).spare),
		alive:         instances(func(m *member) bool { return m.Machine.alive() }),
		open:          instances(func(m *member) bool { return m.activity != nil }),
		stale:         instances(func(m *member) bool { return m.stale }),
		staleOutgoing: instances(func(m *member) bool { return m.stale && m.outgoing != "" }),
	}
	for _, zone := range got.zones {
		here := func(m *member) bool { return staying(m) && m.Zone == zone.name }
		spare := instances(func(m *member) bool { return m.spare() && m.Zone == zone.name })
		want.zones = append(want.zones, zoneTally{zone.name, units(here), instances(here), spare})
	}
	if !reflect.DeepEqual(got, want) {
		return fmt.Errorf("the tally is %+v, want %+v", got, want)
	}
	return nil
}

func staying(m *member) bool { return m.State.IsCapacity() && m.outgoing == "" }

// CheckVictim narrows down the members rule by rule, with no index, and reports if scale-in would choose another.
func CheckVictim(g Group) error {
	var left []*member
	zones, spot := map[string]int{}, 0
	for m := range g.index.members.all() {
		if staying(m) {
			zones[m.Zone] += m.Weight
			if m.Spot {
				spot += m.Weight
			}
			if !m.Protected || m.State != InService {
				left = append(left, m)
			}
		}
	}
	spec := g.launchSpec()
	tooMuchSpot := spot > max(g.size.Desired-spec.OnDemandBase, 0)*spec.SpotPercent/100
	left = prefer(left, func(m *member) bool { return m.Spot == tooMuchSpot })
	left = prefer(left, func(m *member) bool { return !slices.Contains(g.settings.Zones, m.Zone) })
	left = keepLeast(left, func(m *member) int { return -zones[m.Zone] })
	for _, policy := range g.settings.TerminationPolicies {
		left = narrow(left, policy, spec, g.Now())
	}
	if len(g.settings.TerminationPolicies) == 0 {
		left = narrow(left, asg.PolicyDefault, spec, g.Now())
	}
	left = keepLeast(left, func(m *member) uint64 { return drawNear(g.constants.seed, saltVictim, m.Serial) })
	if got, want := g.chooseVictim(), cmp.Or(left...); got != want {
		return fmt.Errorf("the victim is %+v, want %+v", got, want)
	}
	return nil
}

func narrow(left []*member, policy string, spec *asg.LaunchSpec, now time.Time) []*member {
	switch policy {
	case asg.PolicyOldestInstance:
		return keepLeast(left, func(m *member) time.Duration { return -now.Sub(m.Launched) })
	case asg.PolicyNewestInstance:
		return keepLeast(left, func(m *member) time.Duration { return now.Sub(m.Launched) })
	case asg.PolicyClosestToNextInstanceHour:
		return keepLeast(left, func(m *member) int64 { return 3600 - (now.Unix()-m.Launched.Unix())%3600 })
	case asg.PolicyAllocationStrategy:
		left = prefer(left, func(m *member) bool { return spec.IndexOf(m.Type) < 0 })
		return keepLeast(left, func(m *member) int { return -spec.IndexOf(m.Type) })
	case asg.PolicyOldestLaunchConfiguration:
		left = prefer(left, func(m *member) bool { return m.Source.IsConfiguration })
		if len(left) > 0 && !left[0].Source.IsConfiguration {
			return left
		}
		return keepLeast(left, func(m *member) int { return m.Source.Version })
	case asg.PolicyOldestLaunchTemplate:
		return keepLeast(left, func(m *member) int {
			current := slices.ContainsFunc(spec.Choices(), func(t asg.InstanceType) bool { return t.Source.ID == m.Source.ID })
			if !current || m.Source.IsConfiguration {
				return 0
			}
			return m.Source.Version
		})
	}
	if len(spec.Types) > 1 {
		left = narrow(left, asg.PolicyAllocationStrategy, spec, now)
	}
	left = narrow(narrow(left, asg.PolicyOldestLaunchConfiguration, spec, now), asg.PolicyOldestLaunchTemplate, spec, now)
	return narrow(left, asg.PolicyClosestToNextInstanceHour, spec, now)
}

// prefer keeps the members that are as wanted, if there are any.
func prefer(members []*member, wanted func(*member) bool) []*member {
	if !slices.ContainsFunc(members, wanted) {
		return members
	}
	return slices.DeleteFunc(slices.Clone(members), func(m *member) bool { return !wanted(m) })
}

func keepLeast[K cmp.Ordered](members []*member, key func(*member) K) []*member {
	byKey := map[K][]*member{}
	for _, m := range members {
		byKey[key(m)] = append(byKey[key(m)], m)
	}
	if len(byKey) == 0 {
		return nil
	}
	return byKey[slices.Min(slices.Collect(maps.Keys(byKey)))]
}
