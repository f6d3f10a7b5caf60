package proptest

import (
	"net/http"
	"slices"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

// round is the time between two passes once faults have stopped.
const round = time.Minute

// settle ends a trace. Faults stop, the consequences of the last steps play out, and the controller gets its chance to
// finish, after which the invariants about the end are judged.
func (r *run) settle() {
	if r.stopped() {
		return
	}
	r.allowLaunches()
	r.lift(&r.standing.drain)
	began := r.cloud.Now()
	r.locked(func() { r.calmSince = began })

	var last []fake.Call
	for quiet := 0; !r.stopped(); {
		// A lull at the end of its time may be only the gap between two writes.
		if lull := len(last) == 0 && quiet < r.quietRounds(); !lull && r.cloud.Now().Sub(began) >= r.spec.Patience {
			break
		}
		if last = r.playRound(); len(last) > 0 {
			quiet = -1
		}
		if quiet++; quiet >= r.quietRounds() && r.atRest() && (r.finished() || !r.mayActAgain()) {
			break
		}
	}
	r.lastLook()
	r.judgeEnd(last)
}

// playRound gives the controller a pass, if it needs them, and a minute. It returns the writes that were made.
func (r *run) playRound() (writes []fake.Call) {
	var sent int
	r.locked(func() { sent = len(r.sent) })
	for _, next := range []struct {
		wanted bool
		step   step
	}{
		{r.able.refresh && (r.able.reconcile || r.judgesTheEnd()), step{verb: verbRefresh}},
		{r.able.reconcile, step{verb: verbReconcile}},
		{true, step{verb: verbWait, d: round}},
	} {
		if next.wanted && !r.stopped() {
			r.perform(next.step, 0)
		}
	}
	r.locked(func() {
		for _, w := range r.sent[sent:] {
			writes = append(writes, w.call)
		}
	})
	return writes
}

func (r *run) judgesTheEnd() bool {
	return r.controller.Goal != nil || r.spec.Invariants.Quiet || r.spec.Invariants.NoOrphans
}

func (r *run) running() bool {
	return r.able.run && !r.long.over
}

// quietRounds is how many rounds with no write show that the controller has no more to do.
func (r *run) quietRounds() int {
	switch {
	case r.running():
		return 10
	case r.able.reconcile:
		return 2
	}
	return 1
}

// atRest reports whether the cloud has nothing under way. A retry of a failed launch may still be some way off.
func (r *run) atRest() bool {
	const horizon = 3 * time.Minute
	if next, due := r.cloud.Next(); !due {
		return true
	} else if next.Sub(r.cloud.Now()) <= horizon {
		return false
	}
	for instance := range r.truth().Members("") {
		if state := instance.State; state.IsPending() || state.IsTerminating() && state != capacity.TerminatingRetained {
			return false
		}
	}
	return true
}

func (r *run) finished() bool {
	return r.unmetGoal() == nil && r.orphan() == ""
}

// mayActAgain is false only if waiting longer cannot help.
func (r *run) mayActAgain() bool {
	_, due := r.cloud.Next()
	return due || !r.able.onlyRuns() || r.able.refresh || r.running()
}

func (r *run) unmetGoal() error {
	goal, state := r.controller.Goal, r.state()
	if goal == nil {
		return nil
	}
	unmet, _ := ask(r, "Goal", func() error { return goal(state) })
	return unmet
}

// lastLook has the controller refresh, so that a belief that has been excused is judged after all. One that declines to
// read has a cache that is yet to expire, and is given time, after which it has no excuse.
func (r *run) lastLook() {
	if !r.able.refresh || r.stopped() {
		return
	}
	r.perform(step{verb: verbRefresh}, 0)
	var waitForCache bool
	r.locked(func() { waitForCache = !r.scene.listed && (r.knows.doubt != sure || r.controller.Groups != nil) })
	if waitForCache && !r.stopped() && !r.running() {
		waited := r.cloud.Now()
		r.perform(step{verb: verbWait, d: r.spec.Patience}, 0)
		r.perform(step{verb: verbRefresh}, 0)
		r.locked(func() {
			if s := r.scene; s.verb == verbRefresh && s.err == nil && !s.troubled && !r.knows.resizedAt.After(waited) {
				r.knows.doubt, r.knows.unseen = sure, false
				r.checkSize(s)
			}
		})
	}
}

// judgeEnd is given the writes of the last round.
func (r *run) judgeEnd(writes []fake.Call) {
	if r.stopped() {
		return
	}
	r.checkComplete()
	if orphan := r.orphan(); orphan != "" {
		r.fail(NoOrphans, "%s", orphan)
	}
	after := brief(r.cloud.Now().Sub(r.calmSince).Truncate(time.Minute)) + " after faults stopped"
	refused := slices.IndexFunc(writes, func(call fake.Call) bool { return call.Status >= http.StatusBadRequest })
	switch unmet := r.unmetGoal(); {
	case unmet != nil && r.long.over && r.able.onlyRuns():
		r.fail(Converges, "Run has returned, and the goal is not met: %v", unmet)
	case unmet != nil:
		r.fail(Converges, "the goal is not met %s: %v", after, unmet)
	case refused >= 0 && r.controller.Goal != nil:
		r.fail(Converges, "the controller is still sending a refused %s %s", writes[refused].Operation, after)
	}
	if len(writes) > 0 && r.spec.Invariants.Quiet {
		r.fail(Quiet, "the controller is still sending %s %s", writes[0].Operation, after)
	}
}
