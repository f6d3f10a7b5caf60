package kube

import (
	"errors"
	"fmt"
	"net/http"
	"syscall"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/runner"
	"github.com/asgkit/asgkit/proptest/kube/internal/api"
)

// transport takes a client's requests to the cluster.
type transport struct {
	cluster *cluster
	live    *runner.Cluster
	// own is set for the test's own client, whose requests are not the controller's.
	own bool
}

func (t transport) RoundTrip(in *http.Request) (*http.Response, error) {
	if in.Body != nil {
		defer func() { _ = in.Body.Close() }()
	}
	response, err := t.answer(in)
	switch {
	case errors.Is(err, runner.ErrNoReply):
		return nil, fmt.Errorf("%w: %w", err, syscall.ECONNRESET)
	case err != nil && errors.Is(err, in.Context().Err()):
		return nil, err
	case errors.Is(err, runner.ErrRefused): // with no Retry-After, so that the controller hears of it
		response, err = api.Fail(apierrors.NewServiceUnavailable(err.Error()))
	case errors.Is(err, api.ErrUnsupported):
		t.live.Misuse(fmt.Errorf("kube: %w", err))
		fallthrough
	case err != nil:
		response, err = api.Fail(err)
	}
	if err == nil {
		response.Request = in
	}
	return response, err
}

func (t transport) answer(in *http.Request) (response *http.Response, err error) {
	c := t.cluster
	if response, err := c.kinds.Discover(in); response != nil || err != nil {
		return response, err
	}
	r, err := c.kinds.Parse(in)
	if err == nil {
		err = checkWrite(r, t.own)
	}
	switch {
	case err != nil:
		return nil, err
	case t.own:
		return c.serve(r, nil)
	case r.Verb == api.Watch, r.Kind.Is("Event") && !r.ReadOnly():
		// Informers and recorders make these in the background. A fault would test only client-go's retries, which are random.
		if t.live.Killed() {
			return nil, apierrors.NewUnauthorized("the controller has been killed")
		}
		return c.serve(r, nil)
	}
	call := t.describe(r)
	err = t.live.Call(in.Context(), call, func(by *history.Call) (err error) {
		response, err = c.serve(r, by) //nolint:bodyclose // the client does, and a lost reply holds nothing open
		return err
	})
	if call.LagCaches != nil { // unless that fault has struck, the controller's caches have a write before it has the reply
		t.live.Pause(in.Context(), 2*api.WatchLatency)
	}
	return response, err
}

// describe names a request as in PatchNode or UpdateRolloutStatus, and says what can strike it.
func (t transport) describe(r *api.Request) runner.Outside {
	server := t.cluster.server
	o := runner.Outside{Name: string(r.Verb) + r.Kind.Kind, Object: r.Key.Name, ReadOnly: r.ReadOnly()}
	if r.Status {
		o.Name += "Status"
	}
	if id := t.cluster.instanceOf(r); id != "" {
		o.Instances = []string{id}
	}
	if r.Conditional() {
		o.Conflict = func() { server.Touch(r) }
	}
	if !r.ReadOnly() && server.Watched(r.Kind) {
		o.LagCaches = func(d time.Duration) { server.HoldWatches(r.Kind, d) }
	}
	return o
}
