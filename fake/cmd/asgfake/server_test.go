package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/asgkit/asgkit/fake"
)

func TestFaultsAndTheCallLog(t *testing.T) {
	p := start(t, "-clock", "manual")
	p.createGroup("web", 0, 5)
	p.post("faults", "\ufeff"+`{"kind": "late-write", "delay": "90s", "operation": "SetDesiredCapacity", "times": 1}`)
	const set = "SetDesiredCapacity&AutoScalingGroupName=web&DesiredCapacity=4"
	if _, _, err := p.try(http.MethodPost, "/", asgAPI+set); !errors.Is(err, io.EOF) {
		t.Fatalf("the error is %v; want a closed connection", err)
	}
	sent := p.now()
	p.post("advance?by=90s", "")

	equal(t, "calls", p.send(http.MethodGet, "/_asgfake/calls?after=2", ""),
		`[{"seq":3,"at":"`+sent.Format(time.RFC3339)+`","actor":"tester","service":"autoscaling",`+
			`"operation":"SetDesiredCapacity","groups":["web"],"params":{"Action":"SetDesiredCapacity",`+
			`"AutoScalingGroupName":"web","DesiredCapacity":"4","Version":"2011-01-01"},"readOnly":false,"applied":true,`+
			`"status":200,"code":"","message":"","faults":["late-write"],"unmodelled":false}]`+"\n")
}

func TestEveryFieldOfAFaultIsListedBack(t *testing.T) {
	faults := []string{
		`{"kind":"refusal","service":"ec2","operation":"RunInstances","actor":"a","group":"g","skip":1,"every":2,` +
			`"times":3,"code":"C","message":"m","status":500}`,
		`{"kind":"stale-read","delay":"1m30s"}`,
		`{"kind":"short-pages","pageSize":4}`,
		`{"kind":"throttle","burst":5,"perSecond":0.5,"perInstance":true}`,
		`{"kind":"launch-failure","zone":"z","instanceType":"t","spotOnly":true,"failure":"quota-reached"}`,
	}
	p := start(t)
	members := map[string]any{}
	for _, fault := range faults {
		p.post("faults", fault)
		must(t, json.Unmarshal([]byte(fault), &members))
	}
	equal(t, "faults", p.send(http.MethodGet, "/_asgfake/faults", ""), "["+strings.Join(faults, ",")+"]\n")
	equal(t, "after clearing", p.send(http.MethodDelete, "/_asgfake/faults", ""), "[]\n")

	const goOnly = 2 // Match and the blank field
	equal(t, "fields that JSON can set", len(members), reflect.TypeFor[fake.Fault]().NumField()-goOnly)
}

func TestADisturbedInstanceIsReplacedAndTheEventsSaySo(t *testing.T) {
	p := start(t, "-clock", "manual")
	p.createGroup("web", 1, 5)
	p.post("advance?by=1m", "")
	id := element(p.aws("DescribeAutoScalingGroups"), "InstanceId")
	type event struct {
		Seq                                    int
		Type, Group, Instance, Machine, Reason string
		To                                     any
	}
	var before, after []event
	p.get("events", &before)

	contains(t, p.post("disturb?kind=terminate&instance="+id, ""), `"group":"web"`)
	p.post("advance?by=10m", "")
	equal(t, "in service", p.inService(), 1)
	p.get(fmt.Sprint("events?after=", len(before)), &after)
	equal(t, "the first event", after[0], event{
		Seq: len(before) + 1, Type: "instance-changed", Group: "web", Instance: id,
		Machine: "terminated", Reason: "machine lost", To: "InService",
	})
}

func TestAHookCanBeAnsweredFromItsEvent(t *testing.T) {
	p := start(t, "-instant")
	p.createGroup("web", 0, 5)
	p.aws("PutLifecycleHook&AutoScalingGroupName=web&LifecycleHookName=boot" +
		"&LifecycleTransition=autoscaling:EC2_INSTANCE_LAUNCHING")
	p.aws("SetDesiredCapacity&AutoScalingGroupName=web&DesiredCapacity=1")
	var events []struct{ Type, Hook, Token string }
	p.get("events", &events)
	for _, e := range events {
		if e.Type == "hook-called" {
			p.aws("CompleteLifecycleAction&AutoScalingGroupName=web&LifecycleActionResult=CONTINUE" +
				"&LifecycleHookName=" + e.Hook + "&LifecycleActionToken=" + e.Token)
		}
	}
	equal(t, "in service", p.inService(), 1)

	p.aws("StartInstanceRefresh&AutoScalingGroupName=web")
	p.aws("DeleteAutoScalingGroup&AutoScalingGroupName=web&ForceDelete=true")
	p.post("advance?by=3h", "")
	p.get("events", &events)
	types := map[string]bool{}
	for _, e := range events {
		types[e.Type] = true
	}
	equal(t, "types of event", sortedKeys(types),
		"activity-changed, deleted, hook-called, hook-ended, instance-changed, refresh-changed, resized")
}

func TestBadControlRequestsNameTheCauseAndChangeNothing(t *testing.T) {
	p := start(t, "-clock", "manual", "-load", listingFile)
	snapshot := func() string {
		return p.send(http.MethodGet, "/_asgfake/health", "") + p.send(http.MethodGet, "/_asgfake/faults", "") +
			p.send(http.MethodGet, "/_asgfake/events", "")
	}
	before := snapshot()
	const member = "instance=i-0aaaaaaaaaaaaaaa1"
	for _, test := range []struct {
		request, body string
		status        int
		want          string
	}{
		{"GET ", "", 404, "advance, alarm, calls, disturb, events, faults, health, metric, reset"},
		{"POST rewind", "", 404, `no route "rewind"`},
		{"GET advance?by=1s", "", 405, "advance takes POST"},
		{"PUT faults", "", 405, "DELETE, GET, POST"},
		{"POST advance", "by=1s", 400, "query parameter by must be a duration"},
		{"POST advance?by=90", "", 400, "with a unit"},
		{"POST advance?by=-1s", "", 400, "backwards"},
		{"POST advance?by=2000000h", "", 400, "cannot advance"},
		{"POST advance?by=1s&by=2s", "", 400, "more than once"},
		{"POST advance?by=%zz", "", 400, "malformed"},
		{"POST reset?hard=1", "", 400, `unknown parameter "hard"`},
		{"GET calls?after=x", "", 400, "after must be"},
		{"GET events?after=-1", "", 400, "after must be"},
		{"POST faults", "", 400, "not a JSON object"},
		{"POST faults", `{"kind": "refusal"`, 400, "unexpected EOF"},
		{"POST faults", `{"kind": "refusal"} {}`, 400, "more after"},
		{"POST faults", `{"kind": "gremlins"}`, 400, "lost-reply"},
		{"POST faults", `{"kind": "refusal", "tmies": 1}`, 400, "tmies"},
		{"POST faults", `{"kind": "refusal", "times": "1"}`, 400, "times cannot be a JSON string"},
		{"POST faults", `{"kind": "refusal", "operation": "Terminate"}`, 400, `no operation "Terminate"`},
		{"POST faults", `{"kind": "latency", "delay": 5}`, 400, "delay must be text"},
		{"POST faults", `{"kind": "latency", "delay": "soon"}`, 400, "delay must be a duration"},
		{"POST faults", strings.Repeat(" ", 1<<17), 400, "65536 bytes"},
		{"POST alarm?group=web", "", 400, "group and policy"},
		{"POST alarm?group=none&policy=p", "", 404, `group "none"`},
		{"POST alarm?group=none&policy=p&breach=NaN", "", 400, "breach must be a finite number"},
		{"POST metric?group=none&value=1", "", 404, `group "none"`},
		{"POST metric?group=none&value=1&load=2", "", 400, "either value, or load"},
		{"POST metric?group=none&load=lots", "", 400, "load must be a finite number"},
		{"POST disturb", "", 400, "instance is missing"},
		{"POST disturb?instance=i-0&kind=stop", "", 404, `"i-0"`},
		{"POST disturb?" + member, "", 400, "spot-interruption"},
		{"POST disturb?kind=spot-interruption&" + member, "", 400, "not a Spot instance"},
	} {
		method, route, _ := strings.Cut(test.request, " ")
		status, reply, err := p.try(method, "/_asgfake/"+route, test.body)
		must(t, err)
		equal(t, test.request, status, test.status)
		var refusal struct{ Error string }
		must(t, json.Unmarshal([]byte(reply), &refusal))
		contains(t, refusal.Error, test.want)
	}
	equal(t, "the cloud afterwards", snapshot(), before)
}

func TestAnAlarmRunsAStoredPolicy(t *testing.T) {
	p := start(t, "-clock", "manual", "-instant")
	p.createGroup("web", 0, 9)
	const put = "PutScalingPolicy&AutoScalingGroupName=web&AdjustmentType=ChangeInCapacity&PolicyName="
	p.aws(put + "simple&ScalingAdjustment=1")
	p.aws(put + "off&ScalingAdjustment=1&Enabled=false")
	p.aws(put + "steps&PolicyType=StepScaling" + strings.ReplaceAll("&1.MetricIntervalLowerBound=0"+
		"&1.MetricIntervalUpperBound=10&1.ScalingAdjustment=2&2.MetricIntervalLowerBound=10&2.ScalingAdjustment=5",
		"&", "&StepAdjustments.member."))

	for _, step := range []struct {
		query string
		want  int
	}{{"off", 0}, {"simple&name=busy", 1}, {"simple", 1}, {"steps&breach=12.5", 6}} { // the second simple is in cooldown
		p.post("alarm?group=web&policy="+step.query, "")
		equal(t, step.query, p.inService(), step.want)
	}
	contains(t, p.aws("DescribeScalingActivities"), "alarm busy in state ALARM triggered policy simple")
}

func TestALongPollEndsWhenTheClockIsAdvancedOrTheCloudReset(t *testing.T) {
	const sqs = "Version=2012-11-05&QueueUrl=jobs&Action="
	for route, want := range map[string]string{"advance?by=20s": "<ReceiveMessageResult>", "reset": "NonExistentQueue"} {
		p := start(t, "-clock", "manual")
		p.send(http.MethodPost, "/", "Version=2012-11-05&Action=CreateQueue&QueueName=jobs")
		replied := make(chan string)
		go func() {
			_, reply, _ := p.try(http.MethodPost, "/", sqs+"ReceiveMessage&WaitTimeSeconds=20")
			replied <- reply
		}()
		for calls := []any{}; len(calls) < 2; time.Sleep(time.Millisecond) {
			p.get("calls", &calls)
		}
		p.post(route, "")
		contains(t, <-replied, want)
	}
}

func TestAMetricOrALoadMovesATrackingPolicy(t *testing.T) {
	p := start(t, "-clock", "manual", "-instant")
	p.createGroup("web", 2, 9)
	p.aws("PutScalingPolicy&AutoScalingGroupName=web&PolicyName=cpu&PolicyType=TargetTrackingScaling" +
		"&TargetTrackingConfiguration.TargetValue=50" +
		"&TargetTrackingConfiguration.PredefinedMetricSpecification.PredefinedMetricType=ASGAverageCPUUtilization")
	for _, step := range []struct {
		query string
		want  int
	}{{"load=300&max=100", 6}, {"value=none", 6}, {"name=Other&value=80", 6}, {"name=ASGAverageCPUUtilization&value=80", 9}} {
		p.post("metric?group=web&"+step.query, "")
		p.post("advance?by=2h", "")
		equal(t, step.query, p.inService(), step.want)
	}
}
