package capacity_test

import (
	"maps"
	"reflect"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/internal/asg"
)

// replay is what someone who hears only the events knows of a group.
type replay struct {
	*rapid.T
	now       time.Time
	size      capacity.Size
	instances map[string]capacity.Instance
	open      map[int]capacity.Activity
	latest    int
	waits     map[string]string // token to instance
	refresh   capacity.Refresh
	deleted   bool
}

func TestEventsReplayToTheState(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		l := replay{
			T: t, now: epoch,
			instances: map[string]capacity.Instance{}, open: map[int]capacity.Activity{}, waits: map[string]string{},
		}
		scripts.Draw(t, "group").play(t, func(s step) {
			for _, e := range s.events {
				if l.deleted || e.When().Before(l.now) || e.When().After(s.after.Now()) {
					t.Fatalf("out of order: %#v", e)
				}
				l.now = e.When()
				l.hear(e)
			}
			l.compare(s.after)
		})
	})
}

func (l *replay) hear(event capacity.Event) {
	switch e := event.(type) {
	case capacity.Resized:
		if e.From != l.size || e.To == e.From || e.Reason == "" {
			l.Fatalf("the size was %v: %+v", l.size, e)
		}
		l.size = e.To
	case capacity.InstanceChanged:
		l.hearInstance(e)
	case capacity.Activity:
		l.hearActivity(e)
	case capacity.HookCalled:
		if l.waits[e.Action.Token] != "" {
			l.Fatalf("a token was used twice: %+v", e)
		}
		l.waits[e.Action.Token] = e.Action.InstanceID
	case capacity.HookEnded:
		if l.waits[e.Action.Token] != e.Action.InstanceID {
			l.Fatalf("a wait ended that had not begun: %+v", e)
		}
		delete(l.waits, e.Action.Token)
	case capacity.Refresh:
		l.hearRefresh(e)
	case asg.Deleted:
		l.deleted = true
	default:
		l.Fatalf("unknown event %#v", e)
	}
}

func (l *replay) hearInstance(e capacity.InstanceChanged) {
	before, after := l.instances[e.Instance.ID], e.Instance
	switch {
	case e.Cause == nil || e.Cause.Reason == "" || e.Cause.At.After(e.At):
		l.Fatalf("no cause: %+v", e)
	case e.From != before.State || after == before:
		l.Fatalf("the instance was %+v: %+v", before, e)
	case before.State.IsTerminating() && !after.State.IsTerminating() && after.State != capacity.Gone,
		before.Machine == capacity.MachineTerminated && after.Machine != capacity.MachineTerminated:
		l.Fatalf("%+v came back as %+v", before, after)
	}
	if l.instances[after.ID] = after; after.State == capacity.Gone {
		delete(l.instances, after.ID)
	}
}

// hearActivity checks that each activity starts once and ends once.
func (l *replay) hearActivity(a capacity.Activity) {
	before, known := l.open[a.ID]
	final := slices.Contains(
		[]asg.ActivityStatus{asg.StatusSuccessful, asg.StatusFailed, asg.StatusCancelled}, a.Status)
	switch {
	case a.Cause == nil || final == a.End.IsZero():
		l.Fatalf("malformed: %+v", a)
	case !known && (a.ID <= l.latest || !a.Start.Equal(l.now)):
		l.Fatalf("activity %d is neither open nor new: %+v", a.ID, a)
	case known && (a.Status == before.Status || a.Kind != before.Kind || a.InstanceID != before.InstanceID):
		l.Fatalf("%+v became %+v", before, a)
	}
	l.latest = max(l.latest, a.ID)
	if l.open[a.ID] = a; final {
		delete(l.open, a.ID)
	}
}

func (l *replay) hearRefresh(r capacity.Refresh) {
	before, over := l.refresh, l.refresh.ID == 0 || !l.refresh.End.IsZero()
	switch {
	case over && r.ID != before.ID+1, !over && r.ID != before.ID, r.Percent < 0 || r.Percent > 100 || r.Remaining < 0,
		!over && r.Rollback == nil && r.Percent < before.Percent:
		l.Fatalf("%+v became %+v", before, r)
	}
	l.refresh = r
}

func (l *replay) compare(g capacity.Group) {
	instances, open, waits := map[string]capacity.Instance{}, map[int]capacity.Activity{}, map[string]string{}
	for i := range g.Members("") {
		instances[i.ID] = i
		if a, ok := g.OpenActivity(i.ID); ok {
			open[a.ID] = a
		}
	}
	for a := range g.LifecycleActions() {
		waits[a.Token] = a.InstanceID
	}
	refresh, _ := g.Refresh()
	switch {
	case l.size != g.Size() || l.deleted == g.Exists():
		l.Fatalf("the events give size %v and deleted %t", l.size, l.deleted)
	case !maps.Equal(l.instances, instances):
		l.Fatalf("the events give %+v\nthe group has %+v", l.instances, instances)
	case !reflect.DeepEqual(l.open, open):
		l.Fatalf("the events give %+v\nthe group has %+v", l.open, open)
	case !maps.Equal(l.waits, waits):
		l.Fatalf("the events give %+v\nthe group has %+v", l.waits, waits)
	case !reflect.DeepEqual(l.refresh, refresh):
		l.Fatalf("the events give %+v\nthe group has %+v", l.refresh, refresh)
	}
}
