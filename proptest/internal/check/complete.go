package check

import (
	"slices"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

var _ = define(invariant{name: "Complete", rank: 100, find: complete})

// complete finds the first time that the controller has listed groups, or has had its last chance to, and has the wrong ones.
func complete(e *evidence) []history.Finding {
	for s := range finished(e.History) {
		lists := slices.ContainsFunc(s.Calls, func(call *history.Call) bool { return call.Operation == "DescribeAutoScalingGroups" })
		if s.Verb != trace.Restart && lists && s.Succeeded() && !s.Faulted() && s.Overlaps == nil {
			if f, ok := e.wrongGroups(s.Groups, s.To); ok {
				f.Step = s
				return []history.Finding{f}
			}
		}
	}
	if e.End != nil {
		if f, ok := e.wrongGroups(e.End.Groups, e.atEnd()); ok {
			return []history.Finding{f}
		}
	}
	return nil
}

func (e *evidence) wrongGroups(known []string, at int) (history.Finding, bool) {
	if known == nil {
		return history.Finding{}, false
	}
	if e.Untagged != "" && slices.Contains(known, e.Untagged) {
		return finding(at, "untagged", "the controller takes %s for its own, though it lacks the tags", e.Untagged), true
	}
	all := slices.Sorted(slices.Values(slices.Concat(e.Driven, e.Neighbours)))
	all = slices.DeleteFunc(all, func(name string) bool { return name == e.Untagged })
	missing := slices.DeleteFunc(slices.Clone(all), func(name string) bool {
		group := e.GroupAt(name, at)
		return !group.Exists || group.Deleting || slices.Contains(known, name)
	})
	return finding(at, "missing", "the controller does not know %d of the %s: %s",
		len(missing), history.Plural(len(all), "group"), history.InWords(missing)), len(missing) > 0
}
