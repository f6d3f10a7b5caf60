package autoscaling

import (
	"slices"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/internal/asg"
)

// minKept is how many activities a small group keeps. A large one keeps three for each instance that it has had at
// once, which holds its whole launch and termination.
const minKept = 5_000

// activityLog keeps a group's activities as package capacity reports them. They are worded when read.
type activityLog struct {
	// entries have consecutive ids, the first being dropped+1.
	entries []activityEntry
	dropped int
	open    int
	keep    int
	// lastEnded is the greatest of the entries' ended.
	lastEnded int64
}

type activityEntry struct {
	capacity.Activity
	subnet string
	// began and ended are values of the service's count of activity changes, which orders those of one instant too.
	began, ended int64
}

// openAt reports whether the activity had yet to end when that count was reached.
func (e *activityEntry) openAt(changes int64) bool { return e.ended == 0 || e.ended > changes }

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
		if changed, ok := event.(capacity.Activity); ok {
			newest = max(newest, changed.ID)
		}
	}
	l.entries = slices.Grow(l.entries, newest-l.latest())
}

func (s *Service) recordActivity(g *group, a capacity.Activity) {
	l := &g.activities
	s.activityChanges++
	if a.ID > l.latest() {
		s.addActivity(g, a)
	} else if entry := l.find(a.ID); entry != nil {
		entry.Activity = a
	}
	if entry := l.find(a.ID); entry != nil && entry.ended == 0 && !a.End.IsZero() {
		entry.ended, l.lastEnded = s.activityChanges, s.activityChanges
		l.open--
	}
}

func (s *Service) addActivity(g *group, a capacity.Activity) {
	l := &g.activities
	counts := g.core.Counts()
	l.keep = max(l.keep, minKept, 3*(counts.Instances+counts.Warm))
	l.entries = append(l.entries, s.entryFor(g, a))
	l.open++
	if len(l.entries) > l.keep {
		if l.entries[0].ended == 0 {
			l.open--
		}
		l.entries[0], l.entries = activityEntry{}, l.entries[1:]
		l.dropped++
	}
}

// entryFor adds to an activity what depends on the group's configuration at the time.
func (s *Service) entryFor(g *group, a capacity.Activity) activityEntry {
	if a.Failure != nil && a.Failure.Message == "" {
		failure := *a.Failure
		_, failure.Message = s.launchError(&failure, g.spec)
		a.Failure = &failure
	}
	entry := activityEntry{Activity: a, began: s.activityChanges}
	if a.Zone == "" || a.Kind == asg.ActivityAttach { // MOVE-50
		return entry
	}
	if s.members[a.InstanceID].group == nil {
		entry.subnet = s.subnetFor(g, a.InstanceID, a.Zone)
	} else if machine, known := s.machines.Instance(a.Start, a.InstanceID); known {
		entry.subnet = machine.Subnet
	}
	return entry
}
