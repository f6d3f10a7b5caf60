package check

import (
	"slices"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// intent is what the controller was asked to remove, or has said that it means to.
type intent struct {
	able  trace.Abilities
	marks map[string][]mark
	order []string // of the instances, by their first marks
}

// mark is a point from which an instance is meant to go, or with neither field set, to stay.
type mark struct {
	at             int
	named, drained bool
}

func readIntent(h *history.History) intent {
	in := intent{able: h.Able, marks: map[string][]mark{}}
	for at, entry := range h.Entries {
		switch f := entry.Fact.(type) {
		case history.Begin:
			if f.Verb == trace.Remove && !f.Skipped {
				for _, id := range f.Targets {
					in.mark(id, mark{at: at, named: true, drained: in.drained(id, at)})
				}
			}
		case history.Drain:
			in.mark(f.ID, mark{at: at, drained: !f.Undo})
		}
	}
	return in
}

func (in *intent) mark(id string, m mark) {
	if in.marks[id] == nil {
		in.order = append(in.order, id)
	}
	in.marks[id] = append(in.marks[id], m)
}

func (in *intent) markAt(id string, at int) mark {
	for _, m := range slices.Backward(in.marks[id]) {
		if m.at <= at {
			return m
		}
	}
	return mark{}
}

// drained reports whether the controller has emptied an instance by a position.
func (in *intent) drained(id string, at int) bool {
	return in.markAt(id, at).drained
}

// meant reports whether an instance has been drained, or named for removal, by a position.
func (in *intent) meant(id string, at int) bool {
	m := in.markAt(id, at)
	return m.named || m.drained
}

// intentKnown reports whether the harness can tell which instances a call was meant to remove.
func (in *intent) intentKnown(call *history.Call) bool {
	return in.able.Drains || !in.able.ChoosesForItself() || call.Owner != nil && call.Owner.Verb.Resizes()
}

// placeholders counts the targets of a step that are no instance.
func (e *evidence) placeholders(s *history.Step) (n int) {
	for _, id := range s.Targets {
		if !e.IsInstance(id) {
			n++
		}
	}
	return n
}
