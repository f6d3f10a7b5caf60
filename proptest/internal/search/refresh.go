package search

import (
	"slices"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// lastRefresh returns the position of the latest read that is likely to have filled a cache. A controller that has a
// Refresh seldom keeps what its requests read.
func lastRefresh(h *history.History, group string, before int) (int, bool) {
	for {
		read, ok := h.LastRead(group, before)
		if !ok || !h.Able.Refresh || !h.Entries[read].During.Verb.Resizes() {
			return read, ok
		}
		before = read
	}
}

// followsStaleRead reports whether a stale read may have taken back what the last refresh before a step showed.
func followsStaleRead(h *history.History, s *history.Step) bool {
	read, _ := lastRefresh(h, s.GroupName, s.From)
	return slices.ContainsFunc(h.Calls, func(c *history.Call) bool {
		return c.Position > read && c.Position < s.To && c.Lists(s.GroupName) && c.Met(trace.StaleRead)
	})
}

// missedLaunch reports whether an instance joined the group between the last refresh and the end of a step.
func missedLaunch(h *history.History, s *history.Step) bool {
	read, _ := lastRefresh(h, s.GroupName, s.From)
	for instance := range h.EverIn(s.GroupName, s.To) {
		if h.InstanceAt(instance.ID, read).ID == "" {
			return true
		}
	}
	return false
}

// targetKinds says in words what a removal named, and whether the controller's last read showed it so.
func targetKinds(h *history.History, s *history.Step) (kinds []string) {
	kindOf := func(state capacity.State) string {
		switch {
		case state == capacity.Gone:
			return "gone"
		case state.IsTerminating():
			return "leaving"
		case state.IsPending():
			return "pending"
		}
		return string(state)
	}
	read, _ := lastRefresh(h, s.GroupName, s.From)
	for _, id := range s.Targets {
		kind := "a placeholder"
		if h.IsInstance(id) {
			kind = kindOf(h.InstanceAt(id, s.From).State)
		}
		if kind == "leaving" && kindOf(h.InstanceAt(id, read).State) != kind {
			kind += " since the last read"
		}
		if kind != string(capacity.InService) { // the plain case, which a bug that needs nothing special has
			kinds = append(kinds, kind)
		}
	}
	slices.Sort(kinds)
	return slices.Compact(kinds)
}
