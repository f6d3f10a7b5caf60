package fake_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/aws/smithy-go"
	"github.com/google/go-cmp/cmp"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

const (
	asgAPI = "Version=2011-01-01&Action="
	ec2API = "Version=2016-11-15&Action="
)

func epoch() time.Time { return time.Date(2026, time.March, 1, 12, 0, 0, 0, time.UTC) }

// rig is a cloud that holds the group "web" at 0/3/10, and a client of it that makes one attempt.
type rig struct {
	*fake.Cloud
	t      testing.TB
	client *autoscaling.Client
}

func newRig(t testing.TB, options fake.Options) *rig {
	t.Helper()
	cloud := fake.New(options)
	r := &rig{Cloud: cloud, t: t, client: autoscaling.NewFromConfig(cloud.Config(), noRetries)}
	r.seed("web", 3)
	return r
}

func manualRig(t testing.TB) *rig {
	t.Helper()
	return newRig(t, fake.Options{Now: epoch})
}

func noRetries(o *autoscaling.Options) { o.Retryer = aws.NopRetryer{} }

func (r *rig) as(actor string) *autoscaling.Client {
	return autoscaling.NewFromConfig(r.ConfigFor(actor), noRetries)
}

func (r *rig) seed(name string, desired int) {
	r.t.Helper()
	must(r.t, r.Seed(fake.Group{Name: name, Size: capacity.Size{Desired: desired, Max: max(10, desired)}}))
}

func (r *rig) inject(f fake.Fault) (remove func()) {
	r.t.Helper()
	remove, err := r.Inject(f)
	must(r.t, err)
	return remove
}

func (r *rig) advance(d time.Duration) {
	r.t.Helper()
	must(r.t, r.Advance(d))
}

func (r *rig) set(desired int) error {
	return setDesired(r.t.Context(), r.client, "web", desired)
}

func (r *rig) web() capacity.Group {
	r.t.Helper()
	group, ok := r.Group("web")
	require.True(r.t, ok, "the group web is gone")
	return group
}

func (r *rig) desired() int { return r.web().Size().Desired }

func (r *rig) describe(name string) types.AutoScalingGroup {
	r.t.Helper()
	out, err := r.client.DescribeAutoScalingGroups(r.t.Context(),
		&autoscaling.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: []string{name}})
	must(r.t, err)
	require.Len(r.t, out.AutoScalingGroups, 1)
	return out.AutoScalingGroups[0]
}

// member returns the id of one of a group's instances.
func (r *rig) member(group string) string {
	r.t.Helper()
	for _, instance := range r.Instances() {
		if instance.Group == group {
			return instance.ID
		}
	}
	r.t.Fatalf("%s has no instances", group)
	return ""
}

// call sends a form that must succeed, with no SDK.
func (r *rig) call(form string) string {
	status, body := post(r, form)
	require.Equal(r.t, http.StatusOK, status, "%s: %s", form, body)
	return body
}

func (r *rig) lastCall() fake.Call {
	calls := r.Calls()
	return calls[len(calls)-1]
}

func setDesired(ctx context.Context, client *autoscaling.Client, group string, desired int) error {
	_, err := client.SetDesiredCapacity(ctx, &autoscaling.SetDesiredCapacityInput{
		AutoScalingGroupName: &group, DesiredCapacity: aws.Int32(int32(desired)),
	})
	return err
}

func formRequest(form string) *http.Request {
	request := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(form))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded; charset=utf-8")
	return request
}

func signed(request *http.Request, service string) *http.Request {
	request.Header.Set("Authorization",
		"AWS4-HMAC-SHA256 Credential=raw/20260301/us-east-1/"+service+"/aws4_request, SignedHeaders=host, Signature=0")
	return request
}

func serve(h http.Handler, request *http.Request) (status int, body string) {
	recorder := httptest.NewRecorder()
	h.ServeHTTP(recorder, request)
	return recorder.Code, recorder.Body.String()
}

func post(h http.Handler, form string) (status int, body string) {
	return serve(h, formRequest(form))
}

func readAll(t testing.TB, r io.Reader) string {
	t.Helper()
	data, err := io.ReadAll(r)
	must(t, err)
	return string(data)
}

// codeOf returns the code of an API error, "" for nil, and the whole text of any other error.
func codeOf(err error) string {
	var api smithy.APIError
	switch {
	case err == nil:
		return ""
	case errors.As(err, &api):
		return api.ErrorCode()
	}
	return err.Error()
}

func must(t testing.TB, err error) {
	t.Helper()
	require.NoError(t, err)
}

func equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(fake.Call{})); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func contains(t testing.TB, text string, fragments ...string) {
	t.Helper()
	for _, fragment := range fragments {
		require.Contains(t, text, fragment)
	}
}

func failsWith(t testing.TB, err error, fragments ...string) {
	t.Helper()
	require.Error(t, err)
	contains(t, err.Error(), fragments...)
}

func failsAs(t testing.TB, err, want error) {
	t.Helper()
	require.ErrorIs(t, err, want)
}
