package check

import (
	"iter"
	"slices"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
	"github.com/asgkit/asgkit/proptest/internal/workload"
)

// moment is the workload as it has been since the entry before a position.
type moment struct {
	at  int
	now time.Time
	// free is when the controller was last kept from acting, and changed is set if that entry was about a group.
	free    time.Time
	changed bool

	waiting []workload.Job // longest first
	nodes   map[string]*nodeLoad
}

type nodeLoad struct {
	workload.Node
	jobs int
	// emptied is when its last job left it.
	emptied time.Time
}

// moments yields the workload before each entry, but for some of the routine ones.
func (e *evidence) moments() iter.Seq[*moment] {
	return func(yield func(*moment) bool) {
		m := &moment{free: e.Began, changed: true, nodes: map[string]*nodeLoad{}}
		for _, id := range e.IDs {
			m.nodes[id] = &nodeLoad{Node: e.NodeAt(id, history.BeforeStart)}
		}
		var running, slowed bool
		for at, entry := range e.Entries {
			if m.changed {
				slowed = e.isSlowed(at - 1)
			}
			if isRoutine(entry.Fact) && !m.changed && at < e.Last() && entry.At.Sub(m.now) < time.Minute/2 {
				continue
			}
			m.at, m.now = at, entry.At
			s := entry.During
			called := running || s != nil && s.Settling && !e.Able.Run
			if slowed || !called || hinders(entry.Fact) || len(s.Lasting) > 0 || s.Shortage || s.Verb == trace.Restart || e.isHeldAt(at) {
				m.free = entry.At
			}
			if !yield(m) {
				return
			}
			_, m.changed = entry.Fact.(*history.Event)
			switch f := entry.Fact.(type) {
			case history.RunChange:
				running = f.Err == nil // a Run that has chosen to stop has no excuse
			case history.Finish:
				running = running && !f.Crashed
			case *history.Work:
				m.take(f.Event)
			}
		}
	}
}

func (m *moment) take(e workload.Event) {
	n := m.nodes[e.Node.InstanceID]
	if n == nil {
		n = &nodeLoad{}
	}
	switch n.Node = e.Node; e.Kind {
	case workload.JobStarted:
		m.waiting, n.jobs = slices.DeleteFunc(m.waiting, func(j workload.Job) bool { return j.ID == e.Job.ID }), n.jobs+1
	case workload.JobRequeued, workload.JobFinished, workload.JobLost:
		n.jobs, n.emptied = n.jobs-1, e.At
	default:
	}
	if e.Kind == workload.JobArrived || e.Kind == workload.JobRequeued {
		m.waiting = append(m.waiting, e.Job)
	}
}

// isRoutine is true of a call that met no fault. A polling loop's history is little else.
func isRoutine(fact history.Fact) bool {
	_, sent := fact.(history.Send)
	reply, answered := fact.(history.Reply)
	return sent || answered && !reply.Faulted()
}

// hinders reports whether a fact is a hazard's blow, after which the controller is due all its time again.
func hinders(fact history.Fact) bool {
	switch f := fact.(type) {
	case history.Reply:
		return f.Faulted()
	case history.Begin:
		return f.Verb.Hazard() != ""
	case history.Remark:
		return true
	case *history.Work:
		return f.Kind == workload.NodeStillborn
	case *history.Event:
		_, resized := f.Event.(capacity.Resized)
		return resized && f.By == nil
	}
	return false
}

// isHeldAt reports whether the harness is holding the controller's calls at a position. Its remark comes once it lets go.
func (e *evidence) isHeldAt(at int) bool {
	return slices.ContainsFunc(e.Entries[at].During.Injections, passesTime) && e.heldUp(at)
}

func passesTime(in trace.Injection) bool { return in.Verb.PassesTime() }

// leftBy puts a finding down to the last call about its instance, if that has stood for half of a limit. A later one is
// only the controller at work.
func (e *evidence) leftBy(f history.Finding, id string, limit time.Duration) (blamed history.Finding, ok bool) {
	call := e.lastCallAbout(id, f.At)
	if call == nil || e.Entries[f.At].At.Sub(call.At) < limit/2 {
		return f, false
	}
	f.Place = call.Place
	return f.ByCall(call), true
}

// atListing puts a finding down to the read from which the controller takes an instance to be capacity.
func (e *evidence) atListing(f history.Finding) history.Finding {
	if i := slices.IndexFunc(e.Calls, func(c *history.Call) bool { return len(c.Shown) > 0 && c.Caller() != "New" }); i >= 0 {
		f.Place, f.Calls = e.Calls[i].Place, e.Calls[i:i+1]
	}
	return f
}

func (e *evidence) lastCallAbout(id string, until int) *history.Call {
	for _, call := range slices.Backward(e.CallsBefore(until)) {
		if movesOn(call) && slices.Contains(call.Instances, id) {
			return call
		}
	}
	return nil
}

// isSlowed reports whether a group is waiting for AWS because of a hazard: to try a launch again, or for a slow instance.
func (e *evidence) isSlowed(at int) bool {
	for _, group := range e.Driven {
		for i := range e.EverIn(group, at) {
			if e.Trace.Layout.SlowBoots && i.State.IsPending() || e.Trace.Layout.SlowTerminations && i.State.IsTerminating() {
				return true
			}
		}
		if e.IsShort(group, at) {
			return true
		}
	}
	return false
}

// service measures how well the workload was served.
func (e *evidence) service() (s history.Service) {
	last := e.Began
	for m := range e.moments() {
		if m.now.After(last) {
			for _, n := range m.nodes {
				if n.Ready() && n.jobs == 0 {
					s.Idle += m.now.Sub(last)
				}
			}
			last = m.now
		}
		if work, ok := e.Entries[m.at].Fact.(*history.Work); ok && work.Kind == workload.JobLost {
			s.Lost++
		} else if ok && work.Kind == workload.JobStarted && work.Job.Evictions == 0 {
			s.Waits = append(s.Waits, work.At.Sub(work.Job.Queued))
		}
		for _, j := range m.waiting {
			if m.at == e.Last() && j.Evictions == 0 {
				s.Waits = append(s.Waits, m.now.Sub(j.Queued))
			}
		}
	}
	return s
}

// roundedUp words a time that is over a limit, so that it never reads as the limit itself.
func roundedUp(d time.Duration) string {
	return trace.Brief((d + time.Second - 1).Truncate(time.Second))
}

func latest(times ...time.Time) time.Time {
	return slices.MaxFunc(times, time.Time.Compare)
}

// overdue makes an invariant of a judge that returns its first finding or, if it has none, whether one may yet come.
func overdue(
	name string, rank int, on func(Rules) bool, judge func(*evidence) (found []history.Finding, pending bool),
) invariant {
	return invariant{
		name: name, rank: rank, on: on,
		find: func(e *evidence) []history.Finding {
			found, _ := judge(e)
			return found
		},
		owed: func(e *evidence) []history.Finding {
			if _, pending := judge(e); pending {
				return []history.Finding{{}}
			}
			return nil
		},
	}
}
