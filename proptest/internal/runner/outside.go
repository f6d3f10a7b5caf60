package runner

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

// Outside describes a call to something other than AWS.
type Outside struct {
	// Name stands for it in stories and traces.
	Name     string
	ReadOnly bool
	// Instances are those that it is about.
	Instances []string
	// Object, if set, names what it is about.
	Object string
	// Conflict and LagCaches are set if those faults can hit it, and bring them about just before it is served.
	Conflict  func()
	LagCaches func(time.Duration)
}

// What an outside call returns when a fault hits it.
var (
	ErrRefused = errors.New("the call was refused")
	ErrNoReply = errors.New("the reply was lost")
)

// callFor returns Env.Call for a process or, given nil, for whichever is current. The function that it runs is given the
// call as the history has it, so that it can put what it does down to that.
func (r *run) callFor(owner *process) func(context.Context, Outside, func(*history.Call) error) error {
	return func(ctx context.Context, o Outside, f func(*history.Call) error) (err error) {
		if o.Name == "" || o.Name == trace.AnyCall || o.Name == trace.AnyWrite {
			err = fmt.Errorf("Env.Call needs a name other than %q, such as \"save status\"", o.Name)
			r.misuse(err)
			return err
		}
		if owner != nil && currentJob() == nil && ctx.Value(processKey{}) == nil {
			ctx = context.WithValue(ctx, processKey{}, owner)
		}
		call := &history.Call{
			Call:      trace.Call{Service: history.Outside, Operation: o.Name, ReadOnly: o.ReadOnly, Fallback: true},
			Instances: o.Instances, Issued: r.cloud.Now(),
		}
		call.Conditional, call.Watched = o.Conflict != nil, o.LagCaches != nil
		if o.Object != "" {
			call.Params = url.Values{"name": {o.Object}}
		}
		serve := func(faults []trace.Step) {
			meets := func(v trace.Verb) bool {
				return slices.ContainsFunc(faults, func(s trace.Step) bool { return s.Verb == v })
			}
			var fault trace.Verb
			for _, s := range faults {
				switch s.Verb {
				case trace.Conflict:
					fault = s.Verb
					o.Conflict()
				case trace.StaleCache:
					fault = s.Verb
					o.LagCaches(s.D)
				}
			}
			if meets(trace.Throttle) {
				fault, err = trace.Throttle, fmt.Errorf("%s: %w", o.Name, ErrRefused)
			} else if err = ctx.Err(); err == nil {
				err = f(call)
			}
			r.noteOutcome(call, err)
			if meets(trace.LostReply) {
				fault, err = trace.LostReply, fmt.Errorf("%s: %w", o.Name, ErrNoReply)
			}
			if fault != "" {
				r.locked(func() { call.Faults = append(call.Faults, fault) })
			}
		}
		if !r.pass(passage{Call: call, ctx: ctx, from: readStack(), serve: serve}) {
			return fmt.Errorf("%s: %w, since the controller has been killed", o.Name, ErrRefused)
		}
		return err
	}
}

func (r *run) noteOutcome(call *history.Call, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	switch {
	case r.over:
	case err == nil:
		call.Status, call.Applied = http.StatusOK, !call.ReadOnly
	default:
		call.Status, call.Code, call.Message = http.StatusBadRequest, "error", err.Error()
	}
}

// drainFor returns Env.Drain for a process or, given nil, for whichever is current.
func (r *run) drainFor(owner *process) func(string, bool) {
	return func(id string, undo bool) {
		now, place, from := r.cloud.Now(), readStack().place, currentJob()
		r.locked(func() {
			dead := r.process.dead.Load() || owner != nil && owner.dead.Load() || from != nil && from.orphaned()
			if r.open && !dead {
				r.add(now, history.Drain{ID: r.instanceID(id), Undo: undo, Place: place})
			}
		})
	}
}
