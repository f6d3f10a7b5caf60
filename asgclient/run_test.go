package asgclient_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/asgclient"
	"github.com/asgkit/asgkit/capacity"
)

// server is what a trace runs against: the fake, or the scripted server.
type server interface {
	http.RoundTripper
	arm(faults) // replaces the faults in force
	truth() truth
	isProtected(id string) bool
	terminations() map[string]int // how many terminate requests took effect on each instance
}

type newServer func(setup) server

// tally counts what traces exercised.
type tally struct {
	traces, steps, views, exact, width, requests, doubts, unknown, restarts int
}

func (t tally) String() string {
	return fmt.Sprintf("%d traces, %d steps, %d requests, %d outcomes looked for, %d calls left unknown, %d restarts; "+
		"%.1f%% of %d views exact, the others %.1f units wide on average",
		t.traces, t.steps, t.requests, t.doubts, t.unknown, t.restarts,
		100*float64(t.exact)/float64(max(t.views, 1)), t.views, float64(t.width)/float64(max(t.views-t.exact, 1)))
}

// run is one trace under way. It is also the client's transport, so it can check while a request is on the wire.
type run struct {
	server server
	client *asgclient.Client
	other  *autoscaling.Client // another actor
	tally  *tally

	step       step
	ids        []string        // every instance so far, gone or not, newest first
	removed    map[string]bool // those whose termination was acknowledged to this client
	otherWrote bool            // another writer has changed the size since the last quiet refresh
	mayYetLand bool            // a write has been left with an unknown outcome since then
	faultless  bool            // so far
	nested     atomic.Bool     // inside an overlapping call
	log        []string
	violation  error
}

// runTrace returns the first property that the trace violates, with the story so far.
func runTrace(t *testing.T, start newServer, s setup, steps []step, total *tally) (violation error) {
	t.Helper()
	synctest.Test(t, func(*testing.T) {
		r := &run{server: start(s), tally: total, faultless: true}
		r.other = sdkFor(r.server)
		total.traces++
		total.steps += len(steps)
		r.do(step{Op: "start"})
		for _, st := range steps {
			r.do(st)
			r.count()
		}
		r.do(step{Op: "quiet"})
		if !slices.ContainsFunc(steps, func(s step) bool { return s.Op == "other-remove" }) {
			r.checkOnce()
		}
		if r.violation != nil {
			violation = fmt.Errorf("%w\nsetup%s\n%s", r.violation, literal(reflect.ValueOf(s)), strings.Join(r.log, "\n"))
		}
	})
	return violation
}

func (r *run) fail(format string, args ...any) {
	if r.violation == nil {
		r.violation = fmt.Errorf(format, args...)
	}
}

func (r *run) view() asgclient.View {
	v, _ := r.client.View(groupName)
	return v
}

func (r *run) count() {
	if v, ok := r.client.View(groupName); ok {
		r.tally.views++
		if _, exact := v.Size.Exact(); exact {
			r.tally.exact++
		}
		r.tally.width += v.Size.Desired.Hi - v.Size.Desired.Lo
	}
}

func (r *run) do(s step) {
	if r.violation != nil {
		return
	}
	before := r.server.truth()
	for _, m := range before.members {
		if !slices.Contains(r.ids, m.id) {
			r.ids = slices.Insert(r.ids, 0, m.id)
		}
	}
	var ids []string
	for _, n := range s.Nth {
		if len(r.ids) > 0 {
			ids = append(ids, r.ids[n%len(r.ids)])
		}
	}
	r.step = s
	r.faultless = r.faultless && s.faults == faults{} && !s.Overlap && (s.For == 0 || s.Op == "sleep")
	var was asgclient.View
	if r.client != nil {
		was = r.view()
	}

	r.server.arm(faults{})
	var err error
	if !r.interfere(s, ids) {
		r.server.arm(s.faults)
		err = r.call(s, ids)
		for synctest.Wait(); r.nested.Load(); synctest.Wait() { // an overlap outlasts a caller that gives up
			time.Sleep(time.Second)
		}
	}
	if errors.Is(err, asgclient.ErrOutcomeUnknown) {
		r.tally.unknown++
	}
	r.checkGrow(s, before, err)
	r.log = append(r.log, fmt.Sprintf("\t%v, // remote %v, cached %v, error %v", s, r.server.truth(), r.view().Size, err))
	if err == nil {
		r.checkSuccess(s, ids, before, was)
	}
	r.checkView()
}

// interfere carries out a step that is not the client's. AWS may refuse it, and then nothing has happened.
func (r *run) interfere(s step, ids []string) bool {
	ctx, name := context.Background(), aws.String(groupName)
	id := aws.String(strings.Join(ids, ""))
	switch s.Op {
	case "unhealthy":
		_, _ = r.other.SetInstanceHealth(ctx, &autoscaling.SetInstanceHealthInput{
			InstanceId: id, HealthStatus: aws.String("Unhealthy"), ShouldRespectGracePeriod: aws.Bool(false),
		})
	case "standby":
		_, _ = r.other.EnterStandby(ctx, &autoscaling.EnterStandbyInput{
			AutoScalingGroupName: name, InstanceIds: ids, ShouldDecrementDesiredCapacity: aws.Bool(false),
		})
	case "other-set":
		_, _ = r.other.SetDesiredCapacity(ctx, &autoscaling.SetDesiredCapacityInput{
			AutoScalingGroupName: name, DesiredCapacity: aws.Int32(int32(s.N)),
		})
	case "other-bounds":
		_, _ = r.other.UpdateAutoScalingGroup(ctx, &autoscaling.UpdateAutoScalingGroupInput{
			AutoScalingGroupName: name, MinSize: aws.Int32(int32(s.Min)), MaxSize: aws.Int32(int32(s.Max)),
		})
	case "other-remove":
		_, _ = r.other.TerminateInstanceInAutoScalingGroup(ctx, &autoscaling.TerminateInstanceInAutoScalingGroupInput{
			InstanceId: id, ShouldDecrementDesiredCapacity: aws.Bool(true),
		})
	default:
		return false
	}
	r.otherWrote = r.otherWrote || strings.HasPrefix(s.Op, "other-")
	return true
}

func (r *run) call(s step, ids []string) error {
	ctx := context.Background()
	if s.For > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, s.For)
		defer cancel()
	}
	switch s.Op {
	case "sleep":
		time.Sleep(s.For)
		return nil
	case "restart":
		r.tally.restarts++
		fallthrough
	case "start":
		r.client, r.removed = asgclient.New(sdkFor(r), asgclient.Options{Observe: r.observe}), map[string]bool{}
		return r.client.Refresh(ctx, groupName)
	case "quiet":
		r.step.Overlap = false
		time.Sleep(2*window + time.Millisecond)
		return r.client.Refresh(ctx, groupName)
	case "refresh":
		return r.client.Refresh(ctx, "another", groupName) // two names, so that a short page matters
	case "grow":
		return r.client.Grow(ctx, groupName, s.N)
	case "set":
		return r.client.SetDesired(ctx, groupName, s.N)
	case "remove":
		return r.client.TerminateAndDecrement(ctx, groupName, ids...)
	case "replace":
		return r.client.TerminateAndReplace(ctx, groupName, ids...)
	case "protect":
		return r.client.Protect(ctx, groupName, ids...)
	case "unprotect":
		return r.client.Unprotect(ctx, groupName, ids...)
	case "cancel":
		_, err := r.client.CancelUnlaunched(ctx, groupName, s.N)
		return err
	case "delete":
		return r.client.Delete(ctx, groupName, asgclient.DeleteOptions{Force: true})
	}
	return r.client.Update(ctx, groupName, map[string]capacity.SizeUpdate{
		"update-min":  {Min: &s.Min},
		"update-max":  {Max: &s.Max},
		"update-both": {Min: &s.Min, Max: &s.Max},
		"update-all":  {Min: &s.Min, Desired: &s.N, Max: &s.Max},
	}[s.Op])
}

func (r *run) observe(_ context.Context, e asgclient.Event) {
	if e.Kind == asgclient.EventWait && strings.Contains(e.Name, "outcome") {
		r.tally.doubts++
	}
}

func (r *run) RoundTrip(request *http.Request) (*http.Response, error) {
	r.tally.requests++
	form := formOf(request)
	isRead := strings.HasPrefix(form.Get("Action"), "Describe")
	overlap := r.step.Overlap && !r.nested.Load()
	if overlap && !isRead { // a read overtakes a write that is slow to arrive
		r.overlap(func(ctx context.Context) { _ = r.client.Refresh(ctx) })
	}
	if r.step.Op == "grow" && !isRead && !r.otherWrote {
		if g := r.server.truth(); form.Get("DesiredCapacity") != strconv.Itoa(g.desired+r.step.N) {
			r.fail("grow: asked for %s to grow %v by %d", form.Get("DesiredCapacity"), g, r.step.N)
		}
	}
	response, err := r.server.RoundTrip(request)
	r.checkView()
	if overlap && r.step.Op == "refresh" { // a write overtakes a read that is slow to return
		r.overlap(func(ctx context.Context) { _ = r.client.Grow(ctx, groupName, 1) })
	}
	return response, err
}

func (r *run) overlap(call func(context.Context)) {
	r.nested.Store(true)
	time.Sleep(window + time.Second)
	call(context.Background())
	time.Sleep(window + time.Second)
	r.nested.Store(false)
}

// checkView holds at every moment.
func (r *run) checkView() {
	v, g := r.view(), r.server.truth()
	if g.exists && !r.otherWrote && !v.Size.Contains(capacity.Size{Min: g.min, Desired: g.desired, Max: g.max}) {
		r.fail("within: the remote size is %v, but the cache says %v", g, v.Size)
	}
	for _, in := range v.Instances() {
		if r.removed[in.ID] && !in.State.IsTerminating() {
			r.fail("stays removed: %s is back as %s", in.ID, in.State)
		}
	}
}

// checkGrow holds of a sole writer: a Grow counts once if it returns nil, and not at all after an error that is definite.
func (r *run) checkGrow(s step, before truth, err error) {
	if s.Op != "grow" || r.otherWrote || r.mayYetLand {
		r.mayYetLand = r.mayYetLand && s.Op != "quiet" || errors.Is(err, asgclient.ErrOutcomeUnknown)
		return
	}
	switch desired := r.server.truth().desired; {
	case errors.Is(err, asgclient.ErrOutcomeUnknown):
		r.mayYetLand = true
		if s.For == 0 {
			r.fail("finishes: a grow with no deadline gave %v", err)
		}
	case err == nil && desired != before.desired+s.N, err != nil && desired != before.desired:
		r.fail("grow: desired went from %d to %d, and the error is %v", before.desired, desired, err)
	}
}

// checkOnce holds if no other actor terminates instances.
func (r *run) checkOnce() {
	counts := r.server.terminations()
	for _, id := range r.ids {
		if counts[id] > 1 {
			r.fail("once: %s was terminated %d times", id, counts[id])
		}
	}
}

// checkSuccess holds after a step that returned no error.
func (r *run) checkSuccess(s step, ids []string, before truth, was asgclient.View) {
	_, exact := r.view().Size.Desired.Exact()
	switch s.Op {
	case "quiet":
		r.otherWrote = false
		if _, exact := r.view().Size.Exact(); !exact {
			r.fail("tight: a quiet refresh left %v", r.view().Size)
		}
	case "set", "grow", "update-all":
		if !exact {
			r.fail("tight: an acknowledged %s left %v", s.Op, r.view().Size)
		}
	case "protect", "unprotect":
		for _, m := range r.server.truth().members {
			in, listed := r.view().Instance(m.id)
			if on := s.Op == "protect"; slices.Contains(ids, m.id) && m.state == "InService" && !r.removed[m.id] &&
				(r.server.isProtected(m.id) != on || listed && in.Protected != on) {
				r.fail("protection: after %s, %s is protected: %v, and in the view: %v", s.Op, m.id, r.server.isProtected(m.id), in.Protected)
			}
		}
	case "remove", "replace":
		for _, id := range ids {
			r.removed[id] = true
			if state := r.server.truth().state(id); state != "" && !capacity.State(state).IsTerminating() {
				r.fail("done: %s is still %s", id, state)
			}
		}
		if s.Op == "remove" && !exact && r.faultless && r.replyStatesCapacity(ids, before, was) {
			r.fail("tight: terminating instances in service left %v", r.view().Size)
		}
	}
}

// replyStatesCapacity reports whether a terminate was of the kind whose reply must close the range.
func (r *run) replyStatesCapacity(ids []string, before truth, was asgclient.View) bool {
	var d dialect
	if scripted, ok := r.server.(*scriptedServer); ok {
		d = scripted.dialect
	}
	if d.Causes == "foreign" || len(ids) > 1 && (d.Causes == "unchained" || d.IgnoresWeight) || r.otherWrote {
		return false
	}
	for _, id := range ids {
		// If the client had to wait for news of an instance, the instance may have left service meanwhile.
		if in, _ := was.Instance(id); before.state(id) != "InService" || in.State != capacity.InService {
			return false
		}
	}
	return len(ids) > 0
}
