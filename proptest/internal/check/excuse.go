package check

import (
	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
)

// excuse is why a controller cannot be expected to know a group's size, or "" for none. A verdict prints it. Where
// each begins and ends is worked out in knowledge.go.
type excuse string

const (
	notYetRead     excuse = "before its first read"
	otherWriter    excuse = "after another writer's change"
	otherBounds    excuse = "after another writer's change of min or max"
	lateWrite      excuse = "after a late write"
	lateAfterError excuse = "after a write that failed, and then landed"
	staleRead      excuse = "after a stale read"
	alreadyLeaving excuse = "after ending an instance that was leaving"
	failedWrite    excuse = "after a write and an error"
	writeUnderWay  excuse = "during a write in the background"
	alreadyWrong   excuse = "after a failure that was reported"
)

// coversWrites is false if the controller can tell that it does not know, and so should look before it writes.
func (x excuse) coversWrites() bool {
	return x != notYetRead && x != failedWrite && x != lateAfterError
}

// holdsForStrict is true of what even a cache that keeps a range cannot allow for.
func (x excuse) holdsForStrict() bool {
	return x == notYetRead || x == otherWriter || x == alreadyWrong
}

// excuses says which excuse, if any, covers each thing that a checker may judge. They are worked out once, so that no
// checker blames what follows from something that another has excused.
type excuses struct {
	forBelief map[stepAndGroup]excuse
	// forRequest covers what a Grow, Shrink or Remove did or left undone.
	forRequest map[*history.Step]excuse
	// forLowering covers a fall in desired capacity that one of the controller's calls brought about.
	forLowering map[*history.Event]excuse
	// trustedRead holds the position of the read that a refresh had no reason not to take in.
	trustedRead map[stepAndGroup]int
}

type stepAndGroup struct {
	step  *history.Step
	group string
}

func findExcuses(h *history.History, rules Rules) excuses {
	found := excuses{
		forBelief: map[stepAndGroup]excuse{}, forRequest: map[*history.Step]excuse{},
		forLowering: map[*history.Event]excuse{}, trustedRead: map[stepAndGroup]int{},
	}
	actors := ownActors(h)
	for _, group := range h.Driven {
		k := knowledge{History: h, rules: rules, group: group, actors: actors, found: &found, writes: map[*history.Call]write{}}
		for at, entry := range h.Entries {
			k.position, k.now = at, entry.At
			k.take(entry.Fact)
		}
	}
	return found
}

// ownActors returns the credentials that the controller's methods and its Run use. A call that the background makes
// under any others comes from a second actor, such as an agent on an instance, and does not pass through its cache.
func ownActors(h *history.History) map[string]bool {
	actors := map[string]bool{}
	for _, call := range h.Calls {
		if call.Owner != nil || call.FromRun || len(actors) == 0 {
			actors[call.Actor] = true
		}
	}
	return actors
}

// beginsToTerminate reports whether a change is the start of an instance's termination.
func beginsToTerminate(e capacity.InstanceChanged) bool {
	return e.Instance.State.IsTerminating() && !e.From.IsTerminating()
}
