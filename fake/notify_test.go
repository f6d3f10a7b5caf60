package fake_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

const (
	jobsARN    = "arn:aws:sqs:us-east-1:123456789012:jobs"
	groupARN   = "arn:aws:autoscaling:us-east-1:123456789012:autoScalingGroup:ID:autoScalingGroupName/web"
	putDrain   = asgAPI + "PutLifecycleHook&AutoScalingGroupName=web&LifecycleHookName=drain"
	onEnd      = "&LifecycleTransition=autoscaling:EC2_INSTANCE_TERMINATING"
	toJobs     = "&NotificationTargetARN=" + jobsARN + "&RoleARN=arn:aws:iam::123456789012:role/hooks"
	fromEC2    = `{"source":["aws.ec2"]}`
	fromGroups = `{"source":["aws.autoscaling"]}`
)

var instanceID = regexp.MustCompile(`\bi-[0-9a-f]{17}`)

var anyID = regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\b(i|subnet)-[0-9a-f]{17}`)

// bodies returns the messages on the queue, with each id replaced by ID.
func (r queueRig) bodies() []string {
	bodies, _ := r.Messages("jobs")
	for i := range bodies {
		bodies[i] = anyID.ReplaceAllString(bodies[i], "ID")
	}
	return bodies
}

// summaries returns each event on the queue as its type, followed by those of the members that its detail has.
func (r queueRig) summaries(members ...string) (summaries []string) {
	for _, body := range r.bodies() {
		var event struct {
			Type   string `json:"detail-type"`
			Detail map[string]any
		}
		require.NoError(r.t, json.Unmarshal([]byte(body), &event))
		for _, member := range members {
			if value, ok := event.Detail[member]; ok {
				event.Type += fmt.Sprint(" ", value)
			}
		}
		summaries = append(summaries, event.Type)
	}
	return summaries
}

func TestAHookSendsATestAndThenEachWait(t *testing.T) { // NOTE-01, NOTE-04 to NOTE-07
	r := newQueueRig(t, fake.Options{Now: epoch, Timing: &capacity.Timing{}},
		`{"detail-type":["EC2 Instance-terminate Lifecycle Action"]}`)
	r.call(putDrain + onEnd + toJobs + "&NotificationMetadata=<blue>")
	r.advance(1250 * time.Millisecond)
	require.NoError(t, r.set(2))
	require.Equal(t, []string{
		`{"AccountId":"123456789012","AutoScalingGroupARN":"` + groupARN + `","AutoScalingGroupName":"web",` +
			`"Event":"autoscaling:TEST_NOTIFICATION","RequestId":"ID","Service":"AWS Auto Scaling",` +
			`"Time":"2026-03-01T12:00:00.000Z"}`,
		`{"Origin":"AutoScalingGroup","LifecycleHookName":"drain","Destination":"EC2","AccountId":"123456789012",` +
			`"RequestId":"ID","LifecycleTransition":"autoscaling:EC2_INSTANCE_TERMINATING","AutoScalingGroupName":"web",` +
			`"Service":"AWS Auto Scaling","Time":"2026-03-01T12:00:01.250Z","EC2InstanceId":"ID",` +
			`"NotificationMetadata":"<blue>","LifecycleActionToken":"ID"}`,
		`{"version":"0","id":"ID","detail-type":"EC2 Instance-terminate Lifecycle Action","source":"aws.autoscaling",` +
			`"account":"123456789012","time":"2026-03-01T12:00:01Z","region":"us-east-1","resources":["` + groupARN + `"],` +
			`"detail":{"LifecycleActionToken":"ID","AutoScalingGroupName":"web","LifecycleHookName":"drain",` +
			`"EC2InstanceId":"ID","LifecycleTransition":"autoscaling:EC2_INSTANCE_TERMINATING",` +
			`"NotificationMetadata":"<blue>","Origin":"AutoScalingGroup","Destination":"EC2","Action":"Terminate"}}`,
	}, r.bodies())

	bodies, _ := r.Messages("jobs")
	var message struct{ RequestID, LifecycleActionToken string }
	require.NoError(t, json.Unmarshal([]byte(bodies[1]), &message))
	require.Contains(t, bodies[2], message.LifecycleActionToken)
	require.Contains(t, r.call(asgAPI+"DescribeScalingActivities"), "<ActivityId>"+message.RequestID)
	r.call(asgAPI + "CompleteLifecycleAction&AutoScalingGroupName=web&LifecycleHookName=drain" +
		"&LifecycleActionResult=CONTINUE&LifecycleActionToken=" + message.LifecycleActionToken)
}

func TestAHookOfANewGroupIsTestedToo(t *testing.T) { // NOTE-01
	r := newQueueRig(t, fake.Options{Now: epoch})
	r.call(asgAPI + "CreateAutoScalingGroup&AutoScalingGroupName=new&MinSize=0&MaxSize=0&InstanceId=" + r.member("web") +
		strings.ReplaceAll("&LifecycleHookName=drain"+onEnd+toJobs, "&", "&LifecycleHookSpecificationList.member.1."))
	require.Len(t, r.bodies(), 1)
	require.Contains(t, r.bodies()[0], `"AutoScalingGroupName":"new","Event":"autoscaling:TEST_NOTIFICATION"`)
}

func TestBadHooksAreRefusedInAWSsWords(t *testing.T) { // NOTE-02, NOTE-03
	r := newQueueRig(t, fake.Options{Now: epoch})
	r.sqs("DeleteQueue", "{}")
	for params, want := range map[string]string{
		onEnd + toJobs: "Unable to publish test message to notification target " + jobsARN +
			" using IAM role arn:aws:iam::123456789012:role/hooks. Please check",
		onEnd + strings.Replace(toJobs, "jobs", "other.fifo", 1): "Unable to publish test message",
		onEnd + "&NotificationTargetARN=" + jobsARN:              "'RoleARN' parameter required when",
		onEnd + "&RoleARN=arn:aws:iam::123456789012:role/hooks":  "'NotificationTargetARN' parameter required when",
		onEnd + strings.Replace(toJobs, jobsARN, "jobs", 1):      "'NotificationTargetARN' must be a valid ARN.",
		onEnd + strings.Replace(toJobs, "sqs", "lambda", 1):      "'RoleARN' parameter should not be specified",
		onEnd + "&HeartbeatTimeout=0":                            "HeartbeatTimeout must be between 30 and 7200 seconds",
		onEnd + "&DefaultResult=MAYBE":                           "'DefaultResult' must be one of: CONTINUE, ABANDON",
		"&LifecycleTransition=autoscaling:NAP": "'LifecycleTransition' must be one of: " +
			"autoscaling:EC2_INSTANCE_LAUNCHING, autoscaling:EC2_INSTANCE_TERMINATING",
	} {
		_, body := post(r, putDrain+params)
		require.Contains(t, body, "<Code>ValidationError</Code><Message>"+want)
		require.Empty(t, r.web().Hooks())
	}
	r.call(putDrain + onEnd + strings.Replace(toJobs, "jobs", "never-heard-of", 1))
}

func TestAHookWhoseQueueHasGoneTakesItsDefaultBeforeItsTimeout(t *testing.T) { // HOOK-07
	r := newQueueRig(t, fake.Options{Now: epoch, Timing: &capacity.Timing{}})
	r.call(putDrain + onEnd + toJobs)
	require.NoError(t, r.set(2))
	require.Equal(t, 3, r.web().Counts().Instances)
	r.sqs("DeleteQueue", "{}")
	r.call(putDrain + "&HeartbeatTimeout=600") // it names no target, and so tests none
	require.NoError(t, r.set(1))
	r.advance(30 * time.Second)
	require.Equal(t, 2, r.web().Counts().Instances, "the first still waits, and the second has gone")
}

func TestLaunchesThatCannotNotifyDoNotStopTheClock(t *testing.T) { // HOOK-07
	r := newQueueRig(t, fake.Options{Now: epoch, Timing: &capacity.Timing{}})
	r.call(putDrain + "&LifecycleTransition=autoscaling:EC2_INSTANCE_LAUNCHING" + toJobs)
	r.sqs("DeleteQueue", "{}")
	require.NoError(t, r.set(4))
	r.advance(time.Minute)
	require.Equal(t, 3, r.web().Counts().InService)
	require.Greater(t, len(r.Instances()), 4, "the launch was not tried again")
}

func TestTheEndOfALaunchIsAnEvent(t *testing.T) { // NOTE-08
	r := newQueueRig(t, fake.Options{Now: epoch, Timing: &capacity.Timing{}}, fromGroups)
	require.NoError(t, r.set(4))
	require.Len(t, r.bodies(), 1)
	require.Regexp(t, regexp.QuoteMeta(`"detail-type":"EC2 Instance Launch Successful"`)+".*"+regexp.QuoteMeta(
		`"resources":["`+groupARN+`","arn:aws:ec2:us-east-1:123456789012:instance/ID"],"detail":{"Origin":"EC2",`+
			`"Destination":"AutoScalingGroup","Action":"Launch","Description":"Launching a new EC2 instance: ID",`+
			`"EndTime":"2026-03-01T12:00:00.000Z","RequestId":"ID","ActivityId":"ID",`+
			`"StartTime":"2026-03-01T12:00:00.000Z","EC2InstanceId":"ID","StatusCode":"InProgress","StatusMessage":"",`+
			`"Details":{"Availability Zone ID":"use1-az`)+`.*"Cause":"At .*","AutoScalingGroupName":"web"}}$`, r.bodies()[0])
}

func TestEventsOfGroups(t *testing.T) {
	const web, refresh = "&AutoScalingGroupName=web", "EC2 Auto Scaling Instance Refresh "
	for name, test := range map[string]struct {
		pattern string
		act     func(queueRig)
		members string
		want    []string
	}{
		"NOTE-09 a failed launch": {fromGroups, func(r queueRig) {
			r.inject(fake.Fault{Kind: fake.LaunchFailure, Times: 1, Message: "No."})
			require.NoError(t, r.set(4))
		}, "StatusCode StatusMessage", []string{
			"EC2 Instance Launch Unsuccessful Failed No. Launching EC2 instance failed.",
			"EC2 Instance Launch Successful InProgress ",
		}},
		"NOTE-05 a warm pool": {fromGroups, func(r queueRig) {
			r.call(asgAPI + "PutWarmPool&MaxGroupPreparedCapacity=4&InstanceReusePolicy.ReuseOnScaleIn=true" + web)
			for _, desired := range []int{4, 3} {
				r.advance(time.Hour)
				require.NoError(t, r.set(desired))
			}
		}, "Origin Destination", []string{
			"EC2 Instance Launch Successful EC2 WarmPool",
			"EC2 Instance Launch Successful WarmPool AutoScalingGroup",
			"EC2 Instance Terminate Successful AutoScalingGroup WarmPool",
		}},
		"NOTE-10 a refresh": {`{"detail-type":["` + refresh + `Started","` + refresh + `Checkpoint Reached","` + refresh + `Succeeded"]}`,
			func(r queueRig) {
				r.call(asgAPI + "StartInstanceRefresh&Preferences.CheckpointDelay=60" + web +
					"&Preferences.CheckpointPercentages.member.1=20&Preferences.CheckpointPercentages.member.2=100")
			}, "AutoScalingGroupName InstanceRefreshId CheckpointPercentage CheckpointDelay", []string{
				refresh + "Started web ID", refresh + "Checkpoint Reached web ID 20 60", refresh + "Succeeded web ID",
			}},
		"NOTE-16 another group's": {`{"detail":{"AutoScalingGroupName":["Web"]}}`,
			func(r queueRig) { require.NoError(t, r.set(4)) }, "", nil},
	} {
		t.Run(name, func(t *testing.T) {
			r := newQueueRig(t, fake.Options{Now: epoch}, test.pattern)
			test.act(r)
			r.advance(3 * time.Hour)
			require.Equal(t, test.want, r.summaries(strings.Fields(test.members)...))
		})
	}
}

func TestEC2ReportsEachStateAtItsTime(t *testing.T) { // NOTE-11
	const run = ec2API + "RunInstances&MinCount=1&MaxCount=1&ImageId=ami-12345678"
	newInstance := func(r *rig) string {
		return "&InstanceId.1=" + instanceID.FindString(r.call(run))
	}
	for want, act := range map[string]func(*rig){
		"pending running":                  func(r *rig) { require.NoError(t, r.set(4)) },
		"shutting-down terminated":         func(r *rig) { require.NoError(t, r.set(2)) },
		"pending shutting-down terminated": func(r *rig) { r.call(ec2API + "TerminateInstances" + newInstance(r)) },
		"pending running stopping stopped": func(r *rig) {
			id := newInstance(r)
			r.advance(time.Hour)
			r.call(ec2API + "StopInstances" + id)
		},
	} {
		r := newQueueRig(t, fake.Options{Now: epoch}, fromEC2)
		act(r.rig)
		require.Less(t, len(r.bodies()), len(strings.Fields(want)), "the last state takes time")
		r.advance(time.Hour)
		got := strings.Join(r.summaries("state"), " ")
		require.Equal(t, want, strings.ReplaceAll(got, "EC2 Instance State-change Notification ", ""))
	}

	r := queueRig{manualRig(t)}
	r.call(run)
	_, err := r.SeedQueue(fake.Queue{Name: "jobs", EventPatterns: []string{fromEC2}})
	require.NoError(t, err)
	r.advance(time.Hour)
	require.Equal(t, []string{"EC2 Instance State-change Notification running"}, r.summaries("state"),
		"a rule hears the end of a change that began before it")
}

func TestSpotNoticesAreEvents(t *testing.T) { // NOTE-12, NOTE-13
	r := queueRig{manualRig(t)}
	require.NoError(t, r.Seed(fake.Group{Name: "spot", Size: capacity.Size{Desired: 1, Max: 1}, Spot: true}))
	_, err := r.SeedQueue(fake.Queue{Name: "jobs", EventPatterns: []string{fromEC2}})
	require.NoError(t, err)
	for _, kind := range []capacity.Disturbance{capacity.DisturbSpotWarning, capacity.DisturbSpotInterruption} {
		require.NoError(t, r.Apply("spot", capacity.Disturb{InstanceID: r.member("spot"), Kind: kind}))
		require.Error(t, r.Apply("web", capacity.Disturb{InstanceID: r.member("web"), Kind: kind}))
	}
	messages, _ := r.Messages("jobs")
	require.Contains(t, messages[0], `"arn:aws:ec2:us-east-1:123456789012:instance/`+r.member("spot"))
	require.Regexp(t, `"arn:aws:ec2:us-east-1[a-f]:instance/`+r.member("spot"), messages[1])
	require.Equal(t, []string{
		"EC2 Instance Rebalance Recommendation ID", "EC2 Spot Instance Interruption Warning ID terminate",
	}, r.summaries("instance-id", "instance-action"))
}

func TestEventPatterns(t *testing.T) { // NOTE-16
	const event = `{"id":"1","account":"2","time":"2026-01-01T00:00:00Z","region":"us-east-1","detail-type":"t",
		"source":"aws.ec2","resources":["a","b"],"detail":{"state":"running","count":2,"none":null,"a.b":"c"}}`
	cloud := fake.New(fake.Options{})
	for pattern, want := range map[string]string{
		`{"source":["x","aws.ec2"],"detail":{"state":["running"]}}`: `{"Result":true}`,
		`{"resources":["b","c"]}`:                                   `{"Result":true}`,
		`{"detail":{"count":[2],"none":[null]}}`:                    `{"Result":true}`,
		`{"source":["aws.ec2"],"detail":{"state":["Running"]}}`:     `{"Result":false}`,
		`{"detail":{"a":{"b":["c"]}}}`:                              `{"Result":true}`,
		`{"detail.state":["running"],"detail":{"a.b":["c"]}}`:       `{"Result":true}`,
		`{"detail.state":["stopped"],"detail":{"a.b":["c"]}}`:       `{"Result":false}`,
		`{"detail":{"count":["2"]}}`:                                `{"Result":false}`,
		`{"absent":[null]}`:                                         `{"Result":false}`,
		`{"detail":["running"]}`:                                    `{"Result":false}`,
		`{"source":{"a":["b"]}}`:                                    `{"Result":false}`,
		`{"source":[]}`:                                             "Reason: Empty arrays are not allowed",
		`{"source":"aws.ec2"}`:                                      `Reason: \"source\" must be an object or an array`,
		`{"source":[{"like":"a"}]}`:                                 "Reason: Unrecognized match type like",
		`{"source":[{"prefix":"aws."}]}`:                            "does not model the operator prefix",
		`{"$or":[{"source":["a"]}]}`:                                "does not model the operator $or",
		`source`:                                                    "InvalidEventPatternException",
	} {
		_, body := serve(cloud, jsonRequest("AWSEvents.TestEventPattern",
			fmt.Sprintf(`{"EventPattern":%q,"Event":%q}`, pattern, event)))
		require.Contains(t, body, want, pattern)
	}
	_, body := serve(cloud, jsonRequest("AWSEvents.TestEventPattern", fmt.Sprintf(`{"EventPattern":%q,"Event":%q}`, fromEC2, `{"source":"aws.ec2"}`)))
	require.Contains(t, body, "Parameter Event is not valid.")
}

// play makes the calls of a script, each a line of "Operation body -> part of the reply". HANDLE in a body stands for
// the latest receipt handle, FIRST for the first, and TOKEN for the latest NextToken. A line of "advance 1s" moves the clock.
func (r queueRig) play(target, script string) {
	r.t.Helper()
	handles, token := []string{""}, ""
	for line := range strings.Lines(strings.TrimSpace(script)) {
		call, want, _ := strings.Cut(strings.TrimSpace(line), " -> ")
		action, body, _ := strings.Cut(call, " ")
		if d, err := time.ParseDuration(body); action == "advance" && err == nil {
			r.advance(d)
			continue
		}
		body = strings.NewReplacer("HANDLE", handles[len(handles)-1], "FIRST", handles[min(1, len(handles)-1)], "TOKEN", token).Replace(body)
		status, reply := serve(r, jsonRequest(target+"."+action, body))
		if want == "" {
			require.Equal(r.t, http.StatusOK, status, "%s\n%s", call, reply)
		}
		require.Contains(r.t, reply, want, call)
		if found := regexp.MustCompile(`"ReceiptHandle":"(.*?)"`).FindStringSubmatch(reply); found != nil {
			handles = append(handles, found[1])
		}
		if found := regexp.MustCompile(`"NextToken":"(.*?)"`).FindStringSubmatch(reply); found != nil {
			token = found[1]
		}
	}
}

func TestRulesAndTargets(t *testing.T) { // NOTE-17
	r := newQueueRig(t, fake.Options{Now: epoch, Timing: &capacity.Timing{}})
	script := strings.NewReplacer("QUEUE", `"Arn":"`+jobsARN+`"`, "PATTERN", fmt.Sprintf(`"EventPattern":%q`, fromGroups),
		"RULE", `"ResourceARN":"arn:aws:events:us-east-1:123456789012:rule/a"`).Replace
	r.play("AWSEvents", script(`
		DescribeRule {"Name":"a"} -> "ResourceNotFoundException","message":"Rule a does not exist on EventBus default."
		PutRule {"Name":"a",PATTERN,"Description":"d","Tags":[{"Key":"k","Value":"v"}]} -> :123456789012:rule/a"
		PutRule {"Name":"b",PATTERN}
		PutRule {"Name":"a",PATTERN,"State":"DISABLED"}
		DescribeRule {"Name":"a"} -> "State":"DISABLED","EventBusName":"default","Arn":"arn:aws:events:us-east-1:123456789012:rule/a","C
		TagResource {RULE,"Tags":[{"Key":"j","Value":"w"},{"Key":"l","Value":"x"}]}
		UntagResource {RULE,"TagKeys":["l"]}
		ListTagsForResource {RULE} -> {"Tags":[{"Key":"j","Value":"w"},{"Key":"k","Value":"v"}]}
		ListRules {"Limit":1} -> ","Rules":[{"Name":"a"
		ListRules {"Limit":1,"NextToken":"TOKEN"} -> {"Rules":[{"Name":"b"
		PutRule {"Name":"a b",PATTERN} -> ValidationException
		PutRule {"Name":"c","ScheduleExpression":"rate(1 day)"} -> does not model the parameter ScheduleExpression
		PutRule {"Name":"c",PATTERN,"EventBusName":"own"} -> does not model the event bus
		PutTargets {"Rule":"a","Targets":[{"Id":"1","Arn":"arn:aws:sns:us-east-1:1:t"}]} -> does not model the target
		PutTargets {"Rule":"a","Targets":[{"Id":"1",QUEUE,"InputPath":"$"}]} -> does not model the parameter InputPath
		PutTargets {"Rule":"a","Targets":[{"Id":"1",QUEUE},{"Id":"2",QUEUE},{"Id":"3",QUEUE}]} -> "FailedEntryCount":0
		PutTargets {"Rule":"a","Targets":[{"Id":"4",QUEUE},{"Id":"5",QUEUE},{"Id":"6",QUEUE}]} -> LimitExceededException
		DeleteRule {"Name":"a"} -> Rule can't be deleted since it has targets.
		RemoveTargets {"Rule":"a","Ids":["1"]}
		ListTargetsByRule {"Rule":"a"} -> {"Targets":[{"Id":"2",QUEUE},{"Id":"3",QUEUE}]}
		ListRuleNamesByTarget {"TargetArn":"`+jobsARN+`"} -> {"RuleNames":["a"]}
		DeleteRule {"Name":"b"}
		ListRules {"NamePrefix":"b"} -> {"Rules":[]}`))
	require.NoError(t, r.set(4))
	require.Empty(t, r.bodies(), "the rule is disabled")
	r.play("AWSEvents", `EnableRule {"Name":"a"}`)
	require.NoError(t, r.set(5))
	require.Len(t, r.bodies(), 2, "one for each target")

	r.play("AmazonSQS", `CreateQueue {"QueueName":"gone"}
		DeleteQueue {"QueueUrl":"gone"}`)
	r.play("AWSEvents", script(`PutTargets {"Rule":"a","Targets":[{"Id":"4",`+
		`"Arn":"arn:aws:sqs:us-east-1:123456789012:gone","DeadLetterConfig":{QUEUE}}]}`))
	require.NoError(t, r.set(6))
	require.Len(t, r.bodies(), 5, "NOTE-14: and one as a dead letter")
}
