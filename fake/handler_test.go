package fake_test

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/fake"
)

const setWebTo5 = asgAPI + "SetDesiredCapacity&AutoScalingGroupName=web&DesiredCapacity=5"

func TestEveryWayToSendParameters(t *testing.T) {
	split := formRequest("AutoScalingGroupName=web&DesiredCapacity=5")
	split.URL.RawQuery = asgAPI + "SetDesiredCapacity"
	chunked := formRequest(setWebTo5)
	chunked.ContentLength = -1
	for name, request := range map[string]*http.Request{
		"form":               formRequest(setWebTo5),
		"no content type":    httptest.NewRequest(http.MethodPost, "/any/path", strings.NewReader(setWebTo5)),
		"query":              httptest.NewRequest(http.MethodGet, "/?"+setWebTo5, nil),
		"query in a POST":    httptest.NewRequest(http.MethodPost, "/?"+setWebTo5, nil),
		"query and form":     split,
		"unknown length":     chunked,
		"signed for another": signed(formRequest(setWebTo5), "execute-api"),
	} {
		t.Run(name, func(t *testing.T) {
			r := manualRig(t)
			_, body := serve(r, request)
			contains(t, body, "<SetDesiredCapacityResponse")
			equal(t, "desired", r.desired(), 5)
			equal(t, "logged", r.lastCall().Params.Get("DesiredCapacity"), "5")
		})
	}
}

func TestTheActorIsTheAccessKey(t *testing.T) {
	r := manualRig(t)
	for actor, want := range map[string]string{"": "default", "kops": "kops", "kube-system/a b,c": "kube-system/a b,c"} {
		must(t, setDesired(t.Context(), r.as(actor), "web", 4))
		equal(t, "actor", r.lastCall().Actor, want)
	}
	serve(r, httptest.NewRequest(http.MethodGet, "/?"+setWebTo5+
		"&X-Amz-Credential=link%2F20260301%2Fus-east-1%2Fautoscaling%2Faws4_request&X-Amz-Signature=0", nil))
	equal(t, "actor of a presigned URL", r.lastCall().Actor, "link")
	equal(t, "desired", r.desired(), 5)
	post(r, setWebTo5)
	equal(t, "actor of an unsigned call", r.lastCall().Actor, "")
}

func TestBadRequestsAreRefusedInTheRightEnvelope(t *testing.T) {
	const inQuery, inEC2 = "<ErrorResponse", "<Response><Errors>"
	huge := "&Padding=" + strings.Repeat("x", 1<<20)
	broken := httptest.NewRequest(http.MethodPost, "/", iotest.ErrReader(errors.New("cable cut")))
	for name, test := range map[string]struct {
		request *http.Request
		status  int
		want    []string
	}{
		"empty":           {formRequest(""), 400, []string{inQuery, "MissingAction"}},
		"no action":       {formRequest("Version=2016-11-15"), 400, []string{inEC2, "MissingAction"}},
		"no version":      {formRequest("Action=DescribeTags"), 400, []string{inQuery, "parameter Version"}},
		"unknown version": {formRequest("Action=ListRoles&Version=2010-05-08"), 400, []string{inQuery, "2010-05-08"}},
		"unknown service": {signed(formRequest("{}"), "sns"), 400, []string{inQuery, "does not model the service sns"}},
		"unknown action":  {formRequest(asgAPI + "Levitate"), 400, []string{inQuery, "Levitate"}},
		"unknown in EC2":  {formRequest(ec2API + "Levitate"), 400, []string{inEC2, "Levitate"}},
		"mistyped":        {formRequest(setWebTo5 + "x"), 400, []string{inQuery, "DesiredCapacity"}},
		"past 32 bits":    {formRequest(setWebTo5 + "000000000"), 400, []string{inQuery, "DesiredCapacity"}},
		"bad escape":      {formRequest(ec2API + "DescribeInstances&x=%zz"), 400, []string{inEC2, "form-encoded"}},
		"too large":       {formRequest(setWebTo5 + huge), 413, []string{inQuery, "1048576 bytes"}},
		"too large, EC2":  {signed(formRequest(ec2API+huge), "ec2"), 413, []string{inEC2, "1048576 bytes"}},
		"URL too large":   {httptest.NewRequest(http.MethodGet, "/?"+setWebTo5+huge, nil), 413, []string{inQuery}},
		"unreadable":      {broken, 400, []string{inQuery, "cable cut"}},
		"PUT":             {httptest.NewRequest(http.MethodPut, "/?"+setWebTo5, nil), 405, []string{inQuery, "PUT"}},
	} {
		t.Run(name, func(t *testing.T) {
			r := manualRig(t)
			status, body := serve(r, test.request)
			equal(t, "status", status, test.status)
			contains(t, body, test.want...)
			equal(t, "desired", r.desired(), 3)
			equal(t, "status in the log", r.lastCall().Status, test.status)
		})
	}
}

func TestTheBodyLimitIsExact(t *testing.T) {
	r := manualRig(t)
	atLimit := setWebTo5 + strings.Repeat("&", 1<<20-len(setWebTo5))
	status, _ := post(r, atLimit+"&")
	equal(t, "status one byte over", status, http.StatusRequestEntityTooLarge)
	status, _ = post(r, atLimit)
	equal(t, "status at the limit", status, http.StatusOK)
}

func TestMarkupStaysText(t *testing.T) {
	const markup = `<a/href="x">&amp;]]></a>`
	r := manualRig(t)
	r.seed(markup, 0)
	_, err := r.client.CreateOrUpdateTags(t.Context(), &autoscaling.CreateOrUpdateTagsInput{Tags: []types.Tag{{
		ResourceId: ptr(markup), ResourceType: ptr("auto-scaling-group"), PropagateAtLaunch: ptr(true),
		Key: ptr(markup), Value: ptr(markup),
	}}})
	must(t, err)
	equal(t, "tag", *r.describe(markup).Tags[0].Value, markup)

	r.inject(fake.Fault{Kind: fake.Refusal, Code: "Odd", Message: markup})
	failsWith(t, r.set(1), markup)
}

func TestRepliesCarrySeqButNotTheCloudsTime(t *testing.T) {
	r := manualRig(t)
	response, err := r.Transport().RoundTrip(formRequest(setWebTo5))
	must(t, err)
	equal(t, "Date", response.Header.Get("Date"), "")
	const id = "00000000-0000-4000-8000-000000000001"
	equal(t, "request id", response.Header.Get("X-Amzn-Requestid"), id)
	contains(t, readAll(t, response.Body), "<RequestId>"+id+"</RequestId>")
	must(t, response.Body.Close())
}

func TestAReplyOutlivesLaterCalls(t *testing.T) {
	r := manualRig(t)
	response, err := r.Transport().RoundTrip(formRequest(setWebTo5))
	must(t, err)
	post(r, asgAPI+"Levitate")
	contains(t, readAll(t, response.Body), "<SetDesiredCapacityResponse")
	must(t, response.Body.Close())
}

func TestACancelledCallIsNeverSent(t *testing.T) {
	r := manualRig(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := r.Transport().RoundTrip(formRequest(setWebTo5).WithContext(ctx)) //nolint:bodyclose // there is none
	failsAs(t, err, context.Canceled)
	equal(t, "calls", len(r.Calls()), 0)
}

func TestTheFallbackGetsRequestsIntact(t *testing.T) {
	big := strings.Repeat("x", 3<<20)
	for name, test := range map[string]struct {
		method, target, contentType, service, body string
	}{
		"another Query service": {"POST", "/", "application/x-www-form-urlencoded", "", "Action=ListRoles&Version=2010-05-08"},
		"an EC2 operation":      {"POST", "/", "application/x-www-form-urlencoded", "ec2", ec2API + "DescribeSnapshots"},
		"one that won't parse":  {"POST", "/", "", "ec2", ec2API + "DescribeSnapshots&Owner.0=self"},
		"tags on a snapshot":    {"POST", "/", "", "ec2", ec2API + "CreateTags&ResourceId.1=snap-1&Tag.1.Key=k"},
		"an STS operation":      {"GET", "/?Version=2011-06-15&Action=AssumeRole", "", "sts", ""},
		"a JSON service":        {"POST", "/", "application/x-amz-json-1.0", "dynamodb", `{"TableName": "100%"}`},
		"a large upload":        {"PUT", "/bucket/key?partNumber=1", "", "s3", big},
		"a large form":          {"POST", "/", "application/x-www-form-urlencoded", "cloudformation", big},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, fake.Options{Fallback: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				w.Header().Set("X-Echo", r.Header.Get("X-Echo"))
				w.WriteHeader(http.StatusAccepted)
				fmt.Fprint(w, r.Method, " ", r.RequestURI, " ", readAll(t, r.Body))
			})})
			r.inject(fake.Fault{Kind: fake.Refusal})
			server := httptest.NewServer(r)
			defer server.Close()

			for _, transport := range []http.RoundTripper{r.Transport(), server.Client().Transport} {
				request, err := http.NewRequestWithContext(t.Context(), test.method, server.URL+test.target,
					strings.NewReader(test.body))
				must(t, err)
				request.Header.Set("Content-Type", test.contentType)
				request.Header.Set("X-Echo", "hello")
				response, err := transport.RoundTrip(signed(request, test.service))
				must(t, err)
				if got := readAll(t, response.Body); got != test.method+" "+test.target+" "+test.body {
					t.Errorf("the fallback got %d bytes: %.100s", len(got), got)
				}
				must(t, response.Body.Close())
				equal(t, "header", response.Header.Get("X-Echo"), "hello")
				equal(t, "status", response.StatusCode, http.StatusAccepted)
				equal(t, "status in the log", r.lastCall().Status, http.StatusAccepted)
			}
			must(t, r.Unmodelled())
		})
	}
}

func TestAProxyToAnotherFakeWorksAsTheFallback(t *testing.T) {
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, "answered ", r.FormValue("Action"))
	}))
	defer other.Close()
	target, err := url.Parse(other.URL)
	must(t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport = other.Client().Transport

	r := newRig(t, fake.Options{Fallback: proxy})
	equal(t, "reply", r.call(ec2API+"DescribeSnapshots"), "answered DescribeSnapshots")
	equal(t, "the log", r.lastCall().String(), "DescribeSnapshots -> 200")
}

// The fallback does not share the cloud's state, so its answer to one of the cloud's own operations would be wrong.
func TestTheFallbackDoesNotGetTheCloudsOwnOperations(t *testing.T) {
	r := newRig(t, fake.Options{Fallback: http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		t.Error("the fallback was called")
	})})
	for _, form := range []string{setWebTo5 + "&Unheard=of", setWebTo5 + "x", ec2API + "DescribeInstances&Unheard=of"} {
		status, _ := post(r, form)
		equal(t, form, status, http.StatusBadRequest)
	}
	failsWith(t, r.Unmodelled(), "Unheard")
}

func FuzzHandler(f *testing.F) {
	for _, form := range []string{
		setWebTo5,
		asgAPI + "DescribeAutoScalingGroups&AutoScalingGroupNames.member.1=web&MaxRecords=1&NextToken=x",
		asgAPI + "UpdateAutoScalingGroup&AutoScalingGroupName=web&MinSize=0&MaxSize=2000000000&DesiredCapacity=2000000000",
		asgAPI + "CreateAutoScalingGroup&AutoScalingGroupName=b&MinSize=1&MaxSize=2&InstanceId=MEMBER",
		asgAPI + "DeleteAutoScalingGroup&AutoScalingGroupName=web&ForceDelete=true",
		asgAPI + "TerminateInstanceInAutoScalingGroup&InstanceId=MEMBER&ShouldDecrementDesiredCapacity=true",
		asgAPI + "EnterStandby&AutoScalingGroupName=web&InstanceIds.member.1=MEMBER&ShouldDecrementDesiredCapacity=false",
		asgAPI + "PutWarmPool&AutoScalingGroupName=web&MinSize=2&PoolState=Stopped",
		asgAPI + "StartInstanceRefresh&AutoScalingGroupName=web&Preferences.MinHealthyPercentage=50",
		asgAPI + "PutLifecycleHook&AutoScalingGroupName=web&LifecycleHookName=h&HeartbeatTimeout=30&" +
			"LifecycleTransition=autoscaling:EC2_INSTANCE_TERMINATING",
		asgAPI + "PutScheduledUpdateGroupAction&AutoScalingGroupName=web&ScheduledActionName=s&Recurrence=*+*+*+*+*&MinSize=1",
		asgAPI + "CreateOrUpdateTags&Tags.member.1.ResourceId=web&Tags.member.1.Key=%3Ck%3E&" +
			"Tags.member.1.ResourceType=auto-scaling-group&Tags.member.1.PropagateAtLaunch=true",
		ec2API + "DescribeInstances&Filter.1.Name=tag:a&Filter.1.Value.1=*",
		ec2API + "RunInstances&ImageId=ami-1&MinCount=1&MaxCount=3",
		ec2API + "TerminateInstances&InstanceId.1=MEMBER",
		"Action=%00&Version=%ff",
	} {
		f.Add(form)
	}
	f.Fuzz(func(t *testing.T, form string) {
		r := newRig(t, fake.Options{Now: epoch, InstanceQuota: 50})
		snapshot := func() string {
			_, body := post(r, asgAPI+"DescribeAutoScalingGroups")
			state, _, _ := strings.Cut(body, "<RequestId>")
			return fmt.Sprint(state, r.Instances(), len(r.Events()))
		}
		before := snapshot()
		status, body := post(r, strings.ReplaceAll(form, "MEMBER", r.member("web")))
		call := r.lastCall()

		if status != http.StatusOK && status/100 != 4 {
			t.Fatalf("status %d: %s", status, body)
		}
		wellFormed(t, body)
		if !call.Applied {
			equal(t, "the cloud after a call that was not applied", snapshot(), before)
		}
		r.advance(10 * time.Minute)
		for _, name := range r.Groups() {
			group, _ := r.Group(name)
			must(t, group.Size().Validate())
		}
		_, body = post(r, asgAPI+"DescribeScalingActivities")
		wellFormed(t, body)
	})
}

func wellFormed(t *testing.T, body string) {
	t.Helper()
	for decoder := xml.NewDecoder(strings.NewReader(body)); ; {
		if _, err := decoder.Token(); errors.Is(err, io.EOF) {
			return
		} else if err != nil {
			t.Fatalf("%v in %q", err, body)
		}
	}
}
