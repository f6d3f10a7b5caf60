package asgclient_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
)

const groupName = "workers"

// truth is the real state of the group, in plain types.
type truth struct {
	exists, deleting  bool
	min, desired, max int
	members           []member
	protected         []string
}

type member struct {
	id, state string
	weight    int
}

func (g truth) index(id string) int {
	return slices.IndexFunc(g.members, func(m member) bool { return m.id == id })
}

func (g truth) state(id string) string {
	if i := g.index(id); i >= 0 {
		return g.members[i].state
	}
	return ""
}

func (g truth) String() string {
	return fmt.Sprintf("%d/%d/%d", g.min, g.desired, g.max)
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// sdkFor returns a real SDK client, retries included, that can reach only the given transport.
func sdkFor(transport http.RoundTripper, options ...func(*autoscaling.Options)) *autoscaling.Client {
	return autoscaling.New(autoscaling.Options{
		Region:       "us-east-1",
		BaseEndpoint: aws.String("http://asgkit.invalid"),
		HTTPClient:   &http.Client{Transport: transport},
		Credentials: aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
			return aws.Credentials{AccessKeyID: "test", SecretAccessKey: "test"}, nil
		}),
		RetryMaxAttempts: 3,
		Retryer: retry.NewStandard(func(o *retry.StandardOptions) {
			o.RateLimiter = ratelimit.None
			o.Backoff = retry.BackoffDelayerFunc(func(int, error) (time.Duration, error) { return time.Millisecond, nil })
		}),
	}, options...)
}

// formOf returns a request's parameters, and leaves its body to be read again.
func formOf(r *http.Request) url.Values {
	body, _ := io.ReadAll(r.Body)
	r.Body = io.NopCloser(bytes.NewReader(body))
	form, _ := url.ParseQuery(string(body))
	return form
}

func instancesIn(form url.Values) []string {
	ids := slices.Clone(form["InstanceId"])
	for n := 1; form.Has("InstanceIds.member." + strconv.Itoa(n)); n++ {
		ids = append(ids, form.Get("InstanceIds.member."+strconv.Itoa(n)))
	}
	return ids
}

func respond(status int, body string) *http.Response {
	return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(strings.NewReader(body))}
}

func resultXML(action, result string) string {
	return fmt.Sprintf("<%[1]sResponse><%[1]sResult>%s</%[1]sResult></%[1]sResponse>", action, result)
}

// errorXML has a request id so that back-off, whose jitter follows from it, is the same in every run.
func errorXML(code, message string) string {
	return fmt.Sprintf("<ErrorResponse><Error><Code>%s</Code><Message>%s</Message></Error>"+
		"<RequestId>1</RequestId></ErrorResponse>", code, message)
}

func activityXML(id, cause string) string {
	return fmt.Sprintf("<AutoScalingGroupName>%s</AutoScalingGroupName><Description>Terminating EC2 instance: %s</Description>"+
		"<Cause>%s</Cause>", groupName, id, cause)
}

// accept is a reply of success, with an activity that has no cause for each instance.
func accept(form url.Values) *http.Response {
	var activities strings.Builder
	for _, id := range instancesIn(form) {
		activities.WriteString("<member>" + activityXML(id, "") + "</member>")
	}
	return respond(http.StatusOK, resultXML(form.Get("Action"), "<Activities>"+activities.String()+"</Activities>"))
}

func groupXML(name, arn string, created time.Time, g truth) string {
	var b strings.Builder
	fmt.Fprintf(&b, "<member><AutoScalingGroupName>%s</AutoScalingGroupName>", name)
	fmt.Fprintf(&b, "<AutoScalingGroupARN>%s</AutoScalingGroupARN>", arn)
	fmt.Fprintf(&b, "<CreatedTime>%s</CreatedTime>", created.UTC().Format(time.RFC3339))
	fmt.Fprintf(&b, "<MinSize>%d</MinSize><DesiredCapacity>%d</DesiredCapacity><MaxSize>%d</MaxSize>",
		g.min, g.desired, g.max)
	if g.deleting {
		b.WriteString("<Status>Delete in progress</Status>")
	}
	b.WriteString("<Instances>")
	for _, m := range g.members {
		fmt.Fprintf(&b, "<member><InstanceId>%s</InstanceId><LifecycleState>%s</LifecycleState>", m.id, m.state)
		if slices.Contains(g.protected, m.id) {
			b.WriteString("<ProtectedFromScaleIn>true</ProtectedFromScaleIn>")
		}
		if m.weight > 1 {
			fmt.Fprintf(&b, "<WeightedCapacity>%d</WeightedCapacity>", m.weight)
		}
		b.WriteString("</member>")
	}
	b.WriteString("</Instances></member>")
	return b.String()
}
