package rules_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

// start is when every test begins: noon UTC on a Monday in winter.
var start = time.Date(2026, time.January, 5, 12, 0, 0, 0, time.UTC)

// session is a transcript's cloud, and the names that it has for things in it.
type session struct {
	ctx    context.Context
	cloud  *fake.Cloud
	actor  string
	names  names
	joined []string // instance ids, in the order in which they first joined a group
}

var fixture = []string{
	"ec2 CreateLaunchTemplate LaunchTemplateName=app LaunchTemplateData=(ImageId={ami} InstanceType=t3.nano)",
	"  launchTemplate.launchTemplateId = {?app}",
	"ec2 CreateLaunchTemplateVersion LaunchTemplateName=app LaunchTemplateData=(ImageId={ami} InstanceType=t3.micro)",
	"ec2 DescribeSubnets",
	"  subnetSet.availabilityZone=us-east-1a.subnetId = {?a}",
	"  subnetSet.availabilityZone=us-east-1b.subnetId = {?b}",
	"  subnetSet.availabilityZone=us-east-1c.subnetId = {?c}",
}

func newSession(ctx context.Context, seed uint64, settings string) (*session, error) {
	options := fake.Options{Seed: seed, Now: func() time.Time { return start }}
	if err := setFields(&options, settings); err != nil {
		return nil, err
	}
	s := &session{ctx: ctx, cloud: fake.New(options), actor: "default", names: predefinedNames()}
	s.cloud.Follow(s.nameThings)

	parsed := map[string][]transcript{}
	if err := parseTranscripts("fixture", "== SET-00\n"+strings.Join(fixture, "\n"), parsed); err != nil {
		return nil, err
	}
	for _, step := range parsed["SET-00"][0] {
		if err := s.take(step); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// nameThings is all that a transcript learns other than over the wire: the order in which instances joined, and the
// tokens that AWS would send in a notification.
func (s *session) nameThings(event fake.Event) {
	switch e := event.Event.(type) {
	case capacity.InstanceChanged:
		if s.nameOf(e.Instance.ID) == e.Instance.ID {
			s.joined = append(s.joined, e.Instance.ID)
			s.names[s.nameOf(e.Instance.ID)] = e.Instance.ID
		}
	case capacity.HookCalled:
		s.names["token-"+e.Action.Hook+"-"+s.nameOf(e.Action.InstanceID)] = e.Action.Token
	}
}

func (s *session) nameOf(instanceID string) string {
	for i, id := range s.joined {
		if id == instanceID {
			return "i" + strconv.Itoa(i+1)
		}
	}
	return instanceID
}

// reply is what a command returned, for its checks to look at.
type reply struct {
	status int
	// body is the whole document, and subject is the part that paths start from.
	body, subject *node
}

func found(subject *node) reply { return reply{status: http.StatusOK, subject: subject} }

// refusal returns the status, code and message of an error, or "" after a success.
func (r reply) refusal() string {
	if r.status == http.StatusOK {
		return ""
	}
	e := r.body
	if errors := e.child("Errors"); errors != nil { // EC2's envelope
		e = errors
	}
	return fmt.Sprintf("%d %s %s", r.status, e.text("Error.Code"), e.text("Error.Message"))
}

// call sends "Action [group] Key=Value ..." to a service.
func (s *session) call(service service, text string) (reply, error) {
	action, rest := firstWord(text)
	if group, after := firstWord(rest); group != "" && !strings.Contains(group, "=") {
		rest = "AutoScalingGroupName=" + group + " " + after
	}
	params, err := parseParams(rest, service.listInfix)
	if err != nil {
		return reply{}, err
	}
	params.Set("Action", action)
	params.Set("Version", service.version)
	return s.post(params)
}

type service struct {
	version   string
	listInfix string // between a list's name and an index
}

var (
	autoScalingAPI = service{"2011-01-01", ".member."}
	ec2API         = service{"2016-11-15", "."}
	// otherAPIs are called by a command of that name.
	otherAPIs = map[string]service{"ec2": ec2API, "elb": {"2012-06-01", ".member."}, "sqs": {"2012-11-05", "."}}
)

func (s *session) post(params url.Values) (reply, error) {
	request := httptest.NewRequestWithContext(s.ctx, http.MethodPost, "/", strings.NewReader(params.Encode()))
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential="+s.actor+"/20260105/us-east-1/autoscaling/aws4_request")
	response := httptest.NewRecorder()
	s.cloud.ServeHTTP(response, request)

	body, err := parseXML(response.Body)
	if err != nil {
		return reply{}, fmt.Errorf("the reply, of status %d, is not XML: %w", response.Code, err)
	}
	r := reply{status: response.Code, body: body, subject: body}
	if result := body.child(params.Get("Action") + "Result"); result != nil {
		r.subject = result
	} else if body.child("ResponseMetadata") != nil {
		r.subject = &node{}
	}
	return r, nil
}

// read makes a call that must succeed, and returns the nodes at a path of its result.
func (s *session) read(service service, text, path string) ([]*node, error) {
	r, err := s.call(service, text)
	if err != nil {
		return nil, err
	}
	if refusal := r.refusal(); refusal != "" {
		return nil, fmt.Errorf("%s: %s", text, refusal)
	}
	return r.subject.find(path), nil
}

// situation describes the group for the report of a failure.
func (s *session) situation() string {
	text := fmt.Sprintf("at %v, web is ", s.cloud.Now().Sub(start))
	group, ok := s.cloud.Group("web")
	if !ok {
		return text + "gone"
	}
	text += group.Size().String()
	for instance := range group.Members("") {
		text += fmt.Sprintf(" %s=%s", s.nameOf(instance.ID), instance.State)
	}
	return text
}
