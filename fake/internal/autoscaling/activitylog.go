package autoscaling

import (
	"cmp"
	"slices"

	"github.com/asgkit/asgkit/capacity"
)

// leastKept is how many activities a small group keeps. A large one keeps three for each instance that it has had at
// once, which holds its whole launch and termination.
const leastKept = 5_000

// activityLog keeps a group's activities as package capacity reports them. They are worded when read.
type activityLog struct {
	// entries have consecutive ids, the first being dropped+1.
	entries []activityEntry
	dropped int
	open    int
	keep    int
}

type activityEntry struct {
	capacity.Activity
	subnet string
}

func (l *activityLog) latest() int { return l.dropped + len(l.entries) }

// find returns nil for an activity that is not in the log.
func (l *activityLog) find(id int) *activityEntry {
	if id <= l.dropped || id > l.latest() {
		return nil
	}
	return &l.entries[id-l.dropped-1]
}

// reserve makes room for a step's new activities at once, which spares a large step many copies of the log.
func (l *activityLog) reserve(events []capacity.Event) {
	newest := l.latest()
	for _, event := range events {
		if changed, ok := event.(capacity.ActivityChanged); ok {
			newest = max(newest, changed.Activity.ID)
		}
	}
	l.entries = slices.Grow(l.entries, newest-l.latest())
}

func (s *Service) recordActivity(g *group, a capacity.Activity) {
	l := &g.activities
	if a.ID <= l.latest() {
		if entry := l.find(a.ID); entry != nil {
			l.open += openCount(a) - openCount(entry.Activity)
			entry.Activity = a
		}
		return
	}
	counts := g.core.Counts()
	l.keep = max(l.keep, leastKept, 3*(counts.Instances+counts.Warm))
	l.entries = append(l.entries, s.entryFor(g, a))
	l.open += openCount(a)
	if len(l.entries) > l.keep {
		l.open -= openCount(l.entries[0].Activity)
		l.entries[0], l.entries = activityEntry{}, l.entries[1:]
		l.dropped++
	}
}

// entryFor adds to an activity what depends on the group's configuration at the time.
func (s *Service) entryFor(g *group, a capacity.Activity) activityEntry {
	if a.Problem != nil && a.Problem.Launch != nil {
		failure := *a.Problem.Launch
		failure.Message = cmp.Or(failure.Message, s.failureReason(&failure, g.spec))
		a.Problem = &capacity.Problem{Launch: &failure}
	}
	entry := activityEntry{Activity: a}
	if a.Zone == "" || a.Kind == capacity.ActivityAttach { // MOVE-50
		return entry
	}
	if s.members[a.InstanceID].group == nil {
		entry.subnet = s.subnetFor(g, a.InstanceID, a.Zone)
	} else if machine, known := s.machines.Instance(a.Start, a.InstanceID); known {
		entry.subnet = machine.Subnet
	}
	return entry
}

func openCount(a capacity.Activity) int {
	if a.End.IsZero() {
		return 1
	}
	return 0
}
