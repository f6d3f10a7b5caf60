package proptest

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

// controllerConfig retries at once. A back-off would sleep with the controller's mutexes held, and a bubble's clock
// stops while another goroutine waits for one.
func controllerConfig(cloud *fake.Cloud) aws.Config {
	config := cloud.ConfigFor("controller")
	config.Retryer = func() aws.Retryer {
		return retry.NewStandard(func(o *retry.StandardOptions) {
			o.RateLimiter = ratelimit.None
			o.Backoff = retry.BackoffDelayerFunc(func(int, error) (time.Duration, error) { return 0, nil })
		})
	}
	return config
}

// write is one of the controller's API calls that may change something, with what the controller knew as it sent it.
type write struct {
	call   fake.Call
	scene  *scene
	life   int
	group  capacity.Group // as the call found it
	named  []string       // instance ids
	lands  time.Time
	late   bool
	unseen bool // it may overwrite a change that the controller has had no sight of
	// surprised is set if it names an instance that had begun to leave without the controller's knowledge.
	surprised bool
}

// writeBehind returns the write that made a change of size, or nil if it was none of the controller's.
func (r *run) writeBehind(e capacity.Resized) *write {
	for _, w := range slices.Backward(r.sent) {
		if w.lands.Equal(e.At) && w.call.Actor == e.Actor && slices.Contains(w.call.Groups, r.group) {
			return w
		}
		if e.At.Sub(w.lands) > longestLag {
			break
		}
	}
	return nil
}

// intercept is on the path of every API call. It plays the twists that are due, and shows the call to the judges.
func (r *run) intercept(ctx context.Context, call fake.Call, proceed func() fake.Call) {
	// What goes to the user's own handler, such as the polling of a queue, can neither move capacity nor meet a fault.
	call.ReadOnly = call.ReadOnly || call.Fallback
	if !r.admit(ctx, call) || call.Fallback {
		return
	}
	r.playTwists(ctx, call)

	group, now := r.truth(), r.cloud.Now()
	var (
		faults []fake.Fault
		w      *write
		s      *scene
		entry  int
	)
	r.locked(func() {
		s, entry, faults = r.scene, len(r.scene.notes), r.faultsFor(call)
		// The call goes in the story now, ahead of the events that it leads to.
		s.notes = append(s.notes, note{at: now, call: &call})
		if !call.ReadOnly {
			w = r.noteWrite(call, group, now, faults)
		}
	})
	served := r.serveWith(faults, call, proceed)
	r.locked(func() {
		if !r.over {
			s.notes[entry].call = &served
			r.judgeCall(served, w, s)
		}
	})
	if w != nil {
		r.clock.wake()
	}
}

// admit counts a call, and returns false if it is none of the trace's business.
func (r *run) admit(ctx context.Context, call fake.Call) bool {
	// Polling without a pause works on AWS, where calls take time. Past this many in a step, they do here too.
	const freeCalls = 1000
	var ignored, refused, stranded bool
	var calls int
	r.locked(func() {
		if ignored, refused = r.over || r.life.dead, r.life.dead; ignored {
			r.lateCalls++
			stranded = r.lateCalls > freeCalls
			return
		}
		r.lateCalls = 0
		r.scene.calls++
		if !call.ReadOnly {
			r.scene.writes++
		}
		calls = r.scene.calls
	})
	if r.clock.mode != manual {
		r.clock.progress.Add(1)
	}
	switch {
	case stranded:
		select {} // it will never take no for an answer, and must not go on burning CPU
	case refused:
		_, _ = r.cloud.Inject(aimed(refusalOfTheDead, call))
	case calls > freeCalls:
		_ = r.clock.pause(ctx, 10*time.Second)
	}
	return !ignored
}

var refusalOfTheDead = fake.Fault{Kind: fake.Refusal, Code: "AccessDenied", Message: "the controller has been killed"}

// due reports whether a twist's turn has come, and it has hits left to make.
func (s *scene) due(i int, call fake.Call) bool {
	w := s.twists[i]
	reached := s.calls >= w.nth
	if w.write {
		reached = s.writes >= w.nth
	}
	switch w.verb {
	case verbThrottle:
		return reached && s.hits[i] < w.n
	case verbLostReply:
		return reached && s.hits[i] < w.n && !call.ReadOnly
	case verbLateWrite:
		return reached && s.hits[i] == 0 && !call.ReadOnly
	case verbStaleRead:
		return reached && s.hits[i] == 0 && call.ReadOnly
	case verbShortPages:
		return reached && call.ReadOnly
	default:
		return reached && s.hits[i] == 0
	}
}

// playTwists moves the world just before a call.
func (r *run) playTwists(ctx context.Context, call fake.Call) {
	var moves []step
	r.locked(func() {
		for i, w := range r.scene.twists {
			if forms[w.verb].role == roleWorld && r.scene.due(i, call) {
				r.scene.hits[i]++
				r.fired[races]++
				moves = append(moves, w.step)
			}
		}
		r.life.racing += len(moves)
	})
	for _, move := range moves {
		var text string
		began := r.cloud.Now()
		if move.verb.passesTime() {
			r.holdCall(ctx, move)
			text = brief(r.cloud.Now().Sub(began).Round(100*time.Millisecond)) + " passes"
		} else {
			text = labelOf(move, r.disturb(move))
		}
		now := r.cloud.Now()
		r.locked(func() {
			if now.After(began) || !move.verb.passesTime() {
				r.remark(now, "%s%s", racePrefix, text)
			}
			r.life.racing--
			r.life.hinder(now)
		})
		r.clock.wake()
	}
}

const racePrefix = "before the next call: "

// faultsFor returns the faults that the scene's twists have for a call: short pages, and at most one other.
func (r *run) faultsFor(call fake.Call) (faults []fake.Fault) {
	s, struck := r.scene, false
	for i, w := range s.twists {
		if forms[w.verb].role != roleFault || !s.due(i, call) || struck && w.verb != verbShortPages {
			continue
		}
		s.hits[i]++
		struck = struck || w.verb != verbShortPages
		fault, name := faultOf(w.step)
		if early := time.Millisecond - time.Duration(len(r.sent)); w.verb == verbLateWrite && w.d > early {
			fault.Delay -= early // each lands at a nanosecond of its own, by which its effects are known
		}
		faults = append(faults, fault)
		r.fired[name]++
		if w.verb == verbCrash {
			s.crashed, s.troubled, r.life.dead = true, true, true
			r.life.cancel()
			r.clock.wake()
		}
	}
	return faults
}

func faultOf(s step) (fake.Fault, hazard) {
	switch s.verb {
	case verbThrottle:
		return fake.Fault{Kind: fake.Refusal}, throttling
	case verbLostReply:
		return fake.Fault{Kind: fake.LostReply}, lostReplies
	case verbLateWrite:
		return fake.Fault{Kind: fake.LateWrite, Delay: s.d}, lateWrites
	case verbStaleRead:
		return fake.Fault{Kind: fake.StaleRead, Delay: s.d}, staleReads
	case verbShortPages:
		return fake.Fault{Kind: fake.ShortPages, PageSize: s.n}, shortPages
	default:
		return refusalOfTheDead, restarts
	}
}

// aimed narrows a fault to one call, as nearly as can be told among calls that are made at once.
func aimed(fault fake.Fault, call fake.Call) fake.Fault {
	fault.Times, fault.Actor = 1, call.Actor
	fault.Match = func(other fake.Call) bool { return other.Operation == call.Operation }
	return fault
}

func (r *run) serveWith(faults []fake.Fault, call fake.Call, proceed func() fake.Call) fake.Call {
	for _, fault := range faults {
		remove, err := r.cloud.Inject(aimed(fault, call))
		if err != nil {
			r.fail(Misuse, "%v", err)
			continue
		}
		defer remove()
	}
	return proceed()
}

func (r *run) noteWrite(call fake.Call, group capacity.Group, now time.Time, faults []fake.Fault) *write {
	w := &write{call: call, scene: r.scene, life: r.life.number, group: group, named: instancesIn(call), lands: now}
	for _, fault := range faults {
		if fault.Kind == fake.LateWrite {
			w.lands, w.late = now.Add(fault.Delay), true
		}
	}
	r.knows.sending(w)
	r.sent = append(r.sent, w)
	r.checkHandsOff(call)
	return w
}

// judgeCall takes in a call that has been served. The write is nil for a read. The lock is held.
func (r *run) judgeCall(call fake.Call, w *write, s *scene) {
	r.calls++
	r.life.calls++
	if s.verb != verbRestart {
		r.worked++
	}
	if call.Unmodelled {
		r.unmodelled[call.Operation] = true
	}
	for _, kind := range call.Faults {
		if kind == fake.ShortPages {
			s.paged = true
		} else {
			s.troubled, r.life.troubled = true, true
			r.life.hinder(call.At)
		}
	}
	if w == nil {
		s.listed = s.listed || call.Operation == describeGroups
		r.knows.read(call, r.group, s)
		return
	}
	w.call = call
	r.knows.wrote(w, r.group)
	if call.Applied {
		r.applied++
		r.judgeTermination(w)
	}
}

const describeGroups = "DescribeAutoScalingGroups"

// answered reports whether the caller got a successful reply.
func answered(call fake.Call) bool {
	return call.Status == http.StatusOK && !unanswered(call)
}

// unanswered reports whether the caller was left in doubt about the outcome.
func unanswered(call fake.Call) bool {
	return slices.Contains(call.Faults, fake.LostReply) || slices.Contains(call.Faults, fake.LateWrite)
}

// instancesIn returns the instance ids that a call names, in either service's form.
func instancesIn(call fake.Call) []string {
	var ids []string
	for _, key := range slices.Sorted(maps.Keys(call.Params)) {
		if strings.HasPrefix(key, "InstanceId") {
			ids = append(ids, call.Params.Get(key))
		}
	}
	return ids
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
