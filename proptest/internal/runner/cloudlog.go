package runner

import (
	"maps"
	"slices"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
	"github.com/asgkit/asgkit/proptest/internal/history"
)

// FromLogs makes a history, with no steps, of what a cloud remembers of a group: its events, and the calls that met a
// fault. It returns false if the cloud knows nothing of the group.
func FromLogs(cloud *fake.Cloud, group string) (*history.History, bool) {
	var entries []history.Entry
	for _, e := range cloud.Events() {
		if e.Group == group {
			entries = append(entries, history.Entry{At: e.When(), Fact: &history.Event{Group: group, Event: e.Event}})
		}
	}
	current, exists := cloud.Group(group)
	if !exists && len(entries) == 0 {
		return nil, false
	}
	h := &history.History{Driven: []string{group}, Began: cloud.Now()}
	size, instances := rewind(current, entries)
	h.Open(group, size, instances)

	for _, call := range cloud.Calls() {
		if len(call.Faults) > 0 && (len(call.Groups) == 0 || slices.Contains(call.Groups, group)) {
			sent := &history.Call{Faults: faultsMet(call), Code: call.Code}
			entries = append(entries, history.Entry{At: call.At, Fact: history.Send{Call: sent}})
		}
	}
	slices.SortStableFunc(entries, func(a, b history.Entry) int { return a.At.Compare(b.At) })
	for _, entry := range entries {
		h.Add(entry.At, entry.Fact)
		h.Began = h.Entries[0].At
	}
	return h, true
}

// rewind works out what a group was before its events.
func rewind(current capacity.Group, events []history.Entry) (capacity.Size, []capacity.Instance) {
	size, byID := current.Size(), map[string]capacity.Instance{}
	for instance := range current.Members("") {
		byID[instance.ID] = instance
	}
	for _, entry := range slices.Backward(events) {
		switch e := entry.Fact.(*history.Event).Event.(type) {
		case capacity.Resized:
			size = e.From
		case capacity.InstanceChanged:
			e.Instance.State = e.From
			byID[e.Instance.ID] = e.Instance
		}
	}
	maps.DeleteFunc(byID, func(_ string, i capacity.Instance) bool { return i.State == capacity.Gone })
	return size, oldestFirst(maps.Values(byID))
}
