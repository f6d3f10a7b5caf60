package capacity

import (
	"maps"
	"slices"
)

// Spread is the capacity, in units, in each of the zones that a group keeps balanced.
type Spread map[string]int

// Choose returns the IDs of those candidates that can be terminated with decrement, by no more than units in all, without
// unbalancing the zones (TERM-17). Like a scale-in it takes each from a fullest zone (PICK-01), so every prefix of the
// result is safe too. Among those, earlier candidates come first.
//
// A candidate that is not capacity can always go. One in a zone that s lacks needs only room, and one with no weight
// is taken not to fit.
func (s Spread) Choose(candidates []Instance, units int) (ids []string) {
	s = maps.Clone(s)
	waiting := map[string][]int{} // places among the candidates, by zone
	for i, in := range candidates {
		if !in.State.IsCapacity() {
			ids = append(ids, in.ID)
		} else if in.Weight > 0 {
			waiting[in.Zone] = append(waiting[in.Zone], i)
		}
	}
	for {
		next, fullest := len(candidates), slices.Max(append(slices.Collect(maps.Values(s)), 0))
		for zone, places := range waiting {
			if held, balanced := s[zone]; len(places) > 0 && (!balanced || held == fullest) {
				next = min(next, places[0])
			}
		}
		if next == len(candidates) {
			return ids
		}
		in := candidates[next]
		if waiting[in.Zone] = waiting[in.Zone][1:]; in.Weight > units {
			continue
		}
		ids, units = append(ids, in.ID), units-in.Weight
		if _, balanced := s[in.Zone]; balanced {
			s[in.Zone] -= in.Weight
		}
	}
}
