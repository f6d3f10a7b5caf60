package runner

import (
	"errors"
	"time"

	"github.com/asgkit/asgkit/proptest/internal/history"
)

// turns lets two callers go one at a time. Each stops before it starts, and before and after each API call, until the
// driver gives it a turn. The run's lock guards it.
type turns struct {
	jobs    [2]*job
	waiting [2][]chan struct{}
}

// takeTurn waits for a caller's next turn, if it is one of two that overlap.
func (r *run) takeTurn(as caller) {
	var turn chan struct{}
	r.locked(func() {
		if t := r.turns; t != nil && (as == firstCaller || as == secondCaller) {
			turn = make(chan struct{})
			t.waiting[as-firstCaller] = append(t.waiting[as-firstCaller], turn)
		}
	})
	if turn != nil {
		r.bubble.Wake()
		<-turn
	}
}

// give lets the preferred caller go on or, if that one is not waiting for a turn, the other. It reports whether one did.
func (t *turns) give(preferred int) bool {
	for _, i := range []int{preferred, 1 - preferred} {
		if len(t.waiting[i]) > 0 {
			close(t.waiting[i][0])
			t.waiting[i] = t.waiting[i][1:]
			return true
		}
	}
	return false
}

// count returns the callers that have returned, and those that have or are waiting for a turn.
func (t *turns) count() (done, stopped int) {
	for i, j := range t.jobs {
		if j.isOver() {
			done++
		}
		if j.isOver() || len(t.waiting[i]) > 0 {
			stopped++
		}
	}
	return done, stopped
}

// overlap takes a step and its meanwhile together.
func (r *run) overlap(first *history.Step) {
	if !r.controller.Concurrent {
		r.misuse(errors.New(`the trace has a "meanwhile", but Controller.Concurrent is not set`))
		return
	}
	second := &history.Step{Step: *first.Meanwhile, Number: first.Number + 1, Overlaps: first, Second: true}
	first.Overlaps = second
	steps, t := []*history.Step{first, second}, &turns{}
	var calls [2]func() error
	for i, s := range steps {
		r.begin(s)
		calls[i] = r.prepare(s)
	}
	both := first.Method + " beside " + second.Method
	r.locked(func() { r.turns, r.calling = t, both })
	for i, s := range steps {
		as := firstCaller + caller(i)
		t.jobs[i] = r.spawn(s.Method, as, s, func() error {
			if calls[i] == nil {
				return nil
			}
			r.takeTurn(as)
			return calls[i]()
		})
	}
	order := first.Order
	r.awaitMethod(t.jobs[0], both, func(limit time.Duration) bool { return r.giveTurns(t, &order, limit) })
	r.locked(func() {
		for r.turns, r.calling = nil, ""; t.give(0); {
			continue
		}
	})
	r.finish(steps...)
}

// giveTurns follows the order, and then favours the first caller, until both are done or limit has passed.
func (r *run) giveTurns(t *turns, order *[]int, limit time.Duration) (finished bool) {
	for deadline := r.cloud.Now().Add(limit); ; {
		// The caller that has the turn may stop with a mutex held, and leave the other waiting for it.
		r.bubble.YieldBesideMutex(func() (arrived bool) {
			r.locked(func() {
				_, stopped := t.count()
				arrived = stopped == len(t.jobs)
			})
			return arrived
		})
		if r.admitCall() { // one that was waiting when the overlap began
			continue
		}
		next, _ := r.catchUp()
		var given bool
		r.locked(func() {
			preferred := 0
			if len(*order) > 0 {
				preferred = (*order)[0] - 1
			}
			done, _ := t.count()
			finished = done == len(t.jobs)
			if given = !finished && t.give(preferred); given && len(*order) > 0 {
				*order = (*order)[1:]
			}
		})
		if finished || !given && !r.sleepUntil(next, deadline) {
			return finished
		}
	}
}
