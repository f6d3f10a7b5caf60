package runner

import (
	"slices"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// round is the time between two passes once faults have stopped.
const round = time.Minute

// settle ends a trace. Faults stop, the consequences of the last steps play out, and the controller gets its chance to
// finish, after which what is left is recorded.
func (r *run) settle() {
	if r.stopped() {
		return
	}
	pace := r.prolong()
	r.stopFaults()
	began := r.cloud.Now()
	r.retryFailed()

	s := r.playRounds(pace)
	r.lastRefresh()
	if r.stopped() {
		return
	}
	end := r.describeEnd()
	end.Calm, end.AtRest = r.cloud.Now().Sub(began), r.atRest()
	end.LastWrites, end.Early, end.Pace = s.lastWrites, s.early, s.pace
	if groups := r.controller.Groups; groups != nil {
		end.Groups = append([]string{}, askOne(r, "Groups", groups)...)
	}
	end.HasGoal, end.Unmet = r.controller.Goal != nil, r.unmetGoal()
	r.locked(func() {
		if !r.halted && !r.closed {
			r.history.End, r.over = end, true
		}
	})
	if r.config.DescribesEnd {
		facts := r.facts()
		r.locked(func() { end.Facts, end.ResizedByOthers = facts, r.lastResizeByOthers() })
	}
}

// prolong adds rounds to the trace for as long as the controller is at work, if there are faults to strike in them. It
// returns the pace of what is to follow.
func (r *run) prolong() *history.Pace {
	pace, able := r.options.Pace, r.history.Able
	if r.striker == nil || pace == nil || !r.running() && !able.Reconcile {
		return pace
	}
	var shortage bool
	if r.locked(func() { shortage = r.world.launches != nil }); shortage {
		r.take(trace.Step{Verb: trace.AllowLaunches})
	}
	if r.playRounds(pace).idle > 0 {
		return &history.Pace{Rounds: pace.Rounds} // it has had its lull
	}
	return pace
}

// settling is how the rounds after the last step went.
type settling struct {
	lastWrites []*history.Call
	pace       history.Pace
	early      bool
	// idle counts the latest rounds in which nothing happened, with the world at rest.
	idle int
}

// playRounds goes on until the controller has no more to do, or has had its time.
func (r *run) playRounds(pace *history.Pace) (s settling) {
	began, owed := r.cloud.Now(), false
	quiet := 0 // the latest rounds with no write
	for rounds := 1; !r.stopped(); rounds++ {
		// A lull at the end of its time may be only the gap between two writes.
		if lull := len(s.lastWrites) == 0 && quiet < r.quietRounds(); !lull && r.sinceLastJob(began) >= r.config.Patience {
			break
		}
		news := r.playRound()
		if s.lastWrites = news.writes; news.acted && owed {
			s.pace.Stall = max(s.pace.Stall, s.idle)
		} else if news.acted {
			s.pace.Lull = max(s.pace.Lull, s.idle)
		}
		if quiet++; len(news.writes) > 0 {
			quiet = 0
		}
		atRest := quiet > 0 && r.atRest()
		if s.idle++; news.acted || news.changed || !atRest {
			s.idle = 0
		}
		owed = atRest && (r.unmetGoal() != nil || r.owes())
		if atRest && quiet >= r.quietRounds() && (!owed || !r.mayActAgain()) {
			s.pace.Rounds = rounds
			break
		}
		// A run that is too long ends in a round that shows why.
		tooLong := pace != nil && rounds > pace.Rounds && (owed || quiet == 0 || !r.settling)
		if tooLong || pace != nil && (s.idle > pace.Stall || s.idle > pace.Lull && !owed) {
			s.early = true
			break
		}
	}
	return s
}

// retryFailed makes again, as their callers would, the requests that a fault made fail, if something is left undone.
func (r *run) retryFailed() {
	var failed []*history.Step
	r.locked(func() {
		failed = slices.DeleteFunc(slices.Clone(r.history.Steps), func(s *history.Step) bool {
			return s.Succeeded() || !s.Faulted() || !s.Verb.Resizes() && s.Verb != trace.Do
		})
	})
	for _, s := range failed {
		if r.stopped() || !r.owes() {
			return
		}
		again := &history.Step{Step: s.Step, Label: s.Title() + ", again"}
		again.Injections, again.Meanwhile, again.Order = nil, nil, nil
		r.locked(func() { r.calls.retried = with(r.calls.retried, again, r.calls.removals[s]) })
		r.perform(again)
	}
}

// roundNews is what happened in a round: the controller's writes, whether it did anything at all, and whether the world did.
type roundNews struct {
	writes         []*history.Call
	acted, changed bool
}

// playRound gives the controller a pass, if it needs them, and a minute.
func (r *run) playRound() (news roundNews) {
	var from int
	r.locked(func() { from = len(r.history.Entries) })
	able := r.history.Able
	if able.Refresh && (able.Reconcile || r.config.JudgesEnd || r.controller.Goal != nil) {
		r.take(trace.Step{Verb: trace.Refresh})
	}
	if able.Reconcile {
		r.take(trace.Step{Verb: trace.Reconcile})
	}
	r.take(trace.Step{Verb: trace.Wait, D: round})
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, entry := range r.history.Entries[min(from, len(r.history.Entries)):] {
		switch f := entry.Fact.(type) {
		case history.Begin, history.Finish, history.RunChange:
		case history.Reply:
			news.changed = news.changed || f.Faulted()
		case history.Send:
			if f.IsWrite() || f.InHotLoop && !f.ReadOnly {
				news.writes, news.acted = append(news.writes, f.Call), true
			}
		case history.Drain:
			news.acted = true
		default:
			news.changed = true
		}
	}
	return news
}

func (r *run) running() bool {
	return r.history.Able.Run && !r.daemon.over
}

// quietRounds is how many rounds with no write show that the controller has no more to do.
func (r *run) quietRounds() int {
	switch {
	case r.history.Trace.Layout.Tracking: // the policy takes a quarter of an hour to answer a write
		return 20
	case r.running():
		return 10
	case r.history.Able.Reconcile:
		return 2
	}
	return 1
}

// atRest reports whether the cloud has nothing under way. A retry of a failed launch may still be some way off.
func (r *run) atRest() bool {
	const horizon = 3 * time.Minute
	if next, due := r.cloud.Next(); r.isWorking() {
		return false
	} else if !due {
		return true
	} else if next.Sub(r.cloud.Now()) <= horizon {
		return false
	}
	return !slices.ContainsFunc(r.history.Driven, func(name string) bool {
		group, _ := r.cloud.Group(name)
		// Two runs that are compared must not differ in whether that retry came in time.
		return isChanging(group) || r.config.DescribesEnd && group.Counts().Capacity < group.Size().Desired
	})
}

var restingStates = []capacity.State{
	capacity.InService, capacity.Standby, capacity.WarmedStopped, capacity.WarmedRunning, capacity.WarmedHibernated,
}

func isChanging(group capacity.Group) bool {
	for instance := range group.Members("") {
		if !slices.Contains(restingStates, instance.State) && !instance.State.IsRetained() {
			return true
		}
	}
	refresh, ok := group.Refresh()
	return ok && refresh.End.IsZero()
}

// mayActAgain is false only if waiting longer cannot help.
func (r *run) mayActAgain() bool {
	_, due := r.cloud.Next()
	return due || !r.history.Able.OnlyRuns() || r.history.Able.Refresh || r.running()
}

func (r *run) unmetGoal() error {
	goal := r.controller.Goal
	if goal == nil {
		return nil
	}
	state := r.state()
	return askOne(r, "Goal", func() error { return goal(state) })
}

func (r *run) owes() bool {
	if r.config.Owes == nil {
		return false
	}
	end := r.describeEnd()
	r.mu.Lock()
	defer r.mu.Unlock()
	sofar := *r.history
	sofar.End = end
	return r.config.Owes(&sofar)
}

// lastRefresh has the controller refresh, so that a belief is held to the truth after all. One that declines
// to read has a cache that is yet to expire, and is given time for that.
func (r *run) lastRefresh() {
	if !r.history.Able.Refresh {
		return
	}
	s := r.take(trace.Step{Verb: trace.Refresh})
	var declined bool
	r.locked(func() {
		believes := s.Desired != nil || s.Members != nil || s.Groups != nil
		declined = believes && !slices.ContainsFunc(s.Calls, func(c *history.Call) bool {
			_, shows := c.Shows(r.config.Group)
			return shows || c.Operation == "DescribeAutoScalingGroups" && s.Desired == nil && s.Members == nil
		})
	})
	if declined && !r.running() && !r.stopped() {
		r.take(trace.Step{Verb: trace.Wait, D: r.config.Patience})
		if !r.stopped() {
			r.perform(&history.Step{Step: trace.Step{Verb: trace.Refresh}, Overdue: true})
		}
	}
}
