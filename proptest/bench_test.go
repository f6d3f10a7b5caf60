package proptest_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest"
)

// searchMany searches once for each iteration, on a new seed. A benchmark has no *testing.T for synctest, and an empty
// one serves, since Search reports nothing to it.
func searchMany(b *testing.B, spec proptest.Spec, wantFailure bool) (traces, steps, calls float64) {
	b.Helper()
	for spec.Seed = 1; b.Loop(); spec.Seed++ {
		result := proptest.Search(new(testing.T), spec)
		if (result.Failure != nil) != wantFailure {
			b.Fatalf("seed %d: %v", spec.Seed, result)
		}
		traces, steps, calls = traces+float64(result.Traces+result.Variations), steps+float64(result.Steps), calls+float64(result.Calls)
	}
	return traces, steps, calls
}

// One operation is a whole default Check that passes.
func BenchmarkCheck(b *testing.B) {
	hazardous := clientSpec()
	hazardous.Hazards = proptest.AllHazards()
	parallel := hazardous
	parallel.Parallel = true
	for _, c := range []struct {
		name string
		spec proptest.Spec
	}{{"plain", plainSpec(true)}, {"asgclient-all-hazards", hazardous}, {"asgclient-all-hazards-parallel", parallel}} {
		b.Run(c.name, func(b *testing.B) {
			traces, steps, calls := searchMany(b, c.spec, false)
			b.ReportMetric(traces/b.Elapsed().Seconds(), "runs/s")
			b.ReportMetric(steps/b.Elapsed().Seconds(), "steps/s")
			b.ReportMetric(calls/b.Elapsed().Seconds(), "calls/s")
		})
	}
}

// recording is a transport that keeps every reply, or with no next, gives them again in order.
type recording struct {
	next    http.RoundTripper
	replies []http.Response
	bodies  [][]byte
}

func (r *recording) RoundTrip(request *http.Request) (*http.Response, error) {
	if r.next != nil {
		reply, err := r.next.RoundTrip(request)
		if err != nil {
			return nil, err
		}
		body, err := io.ReadAll(reply.Body)
		r.replies, r.bodies, reply.Body = append(r.replies, *reply), append(r.bodies, body), io.NopCloser(bytes.NewReader(body))
		return reply, err
	}
	_, err := io.Copy(io.Discard, request.Body)
	reply := r.replies[0]
	reply.Body, r.replies, r.bodies = io.NopCloser(bytes.NewReader(r.bodies[0])), r.replies[1:], r.bodies[1:]
	return &reply, err
}

// The ratio is of a whole default Check to the controller's own work in it: the same methods, making the same SDK calls,
// answered with canned bytes.
func BenchmarkCheckBesideCannedBytes(b *testing.B) {
	for _, largest := range []int{10, 100} {
		spec := plainSpec(true)
		spec.Groups.Largest = largest
		b.Run(fmt.Sprint("largest-", largest), func(b *testing.B) { besideCannedBytes(b, spec) })
	}
}

func besideCannedBytes(b *testing.B, spec proptest.Spec) {
	type run struct {
		env     proptest.Env
		replies *recording
		methods []func(proptest.Controller)
	}
	var runs []*run
	ctx, recorded := context.Background(), spec
	recorded.New = func(ctx context.Context, env proptest.Env) (proptest.Controller, error) {
		r := &run{replies: &recording{next: env.Cloud.Transport()}}
		env.Config.HTTPClient = &http.Client{Transport: r.replies}
		r.env, runs = env, append(runs, r)
		c, err := spec.New(ctx, env)
		call := func(method func(context.Context, proptest.Controller) error) error {
			r.methods = append(r.methods, func(c proptest.Controller) { _ = method(context.Background(), c) })
			return method(ctx, c)
		}
		return proptest.Controller{
			Desired: c.Desired,
			Grow: func(_ context.Context, n int) error {
				return call(func(ctx context.Context, c proptest.Controller) error { return c.Grow(ctx, n) })
			},
			Remove: func(_ context.Context, id string) error {
				return call(func(ctx context.Context, c proptest.Controller) error { return c.Remove(ctx, id) })
			},
			Refresh: func(context.Context) error {
				return call(func(ctx context.Context, c proptest.Controller) error { return c.Refresh(ctx) })
			},
		}, err
	}
	require.Nil(b, proptest.Search(new(testing.T), recorded).Failure)

	var harness, canned time.Duration
	for b.Loop() {
		began := time.Now()
		require.Nil(b, proptest.Search(new(testing.T), spec).Failure)
		harness, began = harness+time.Since(began), time.Now()
		for _, r := range runs {
			replies, env := &recording{replies: r.replies.replies, bodies: r.replies.bodies}, r.env
			env.Config.HTTPClient, env.Config.APIOptions = &http.Client{Transport: replies}, nil
			c, err := spec.New(ctx, env)
			require.NoError(b, err)
			for _, method := range r.methods {
				method(c)
			}
			require.Empty(b, replies.replies)
		}
		canned += time.Since(began)
	}
	b.ReportMetric(harness.Seconds()/canned.Seconds(), "ratio")
}

// One operation finds a bug and shrinks it.
func BenchmarkFindAndShrink(b *testing.B) {
	race := providerSpec(true)
	race.Hazards = proptest.Hazards{Races: true, LaunchFailures: true}
	for _, c := range []struct {
		name string
		spec proptest.Spec
	}{{"drift", driftSpec()}, {"race", race}} {
		b.Run(c.name, func(b *testing.B) {
			traces, _, _ := searchMany(b, c.spec, true)
			b.ReportMetric(traces/float64(b.N), "runs/op")
		})
	}
}

// driftSpec is a cache that subtracts one at every terminate.
func driftSpec() proptest.Spec {
	return specOf(func(a api, env proptest.Env) proptest.Controller {
		group, _ := env.Cloud.Group(env.Group)
		size := group.Size().Desired
		return proptest.Controller{
			Remove: func(ctx context.Context, id string) error {
				err := a.terminate(ctx, id)
				if err == nil {
					size--
				}
				return err
			},
			Desired: func() capacity.Range { return capacity.Exactly(size) },
		}
	})
}
