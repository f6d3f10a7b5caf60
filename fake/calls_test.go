package fake_test

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

func TestTheLogSaysWhoSentWhatAndWhatCameOfIt(t *testing.T) {
	r := manualRig(t)
	must(t, setDesired(t.Context(), r.as("scaler"), "web", 0))
	failsWith(t, r.set(11), "ValidationError")
	r.describe("web")

	calls := r.Calls()
	equal(t, "the first call", calls[0], fake.Call{
		Seq: 1, At: epoch(), Actor: "scaler", Service: "autoscaling", Operation: "SetDesiredCapacity",
		Groups: []string{"web"}, Applied: true, Status: 200,
		Params: url.Values{
			"Action": {"SetDesiredCapacity"}, "Version": {"2011-01-01"},
			"AutoScalingGroupName": {"web"}, "DesiredCapacity": {"0"},
		},
	})
	equal(t, "the rest", fmt.Sprint(r.CallsAfter(1)),
		"[SetDesiredCapacity web -> ValidationError DescribeAutoScalingGroups web -> 200]")
	equal(t, "ReadOnly", calls[2].ReadOnly, true)
	equal(t, "calls after the last", len(r.CallsAfter(99)), 0)
	equal(t, "calls after a negative Seq", len(r.CallsAfter(-5)), 3)

	calls[0].Groups[0], calls[0].Params["DesiredCapacity"][0] = "changed", "changed"
	again := r.Calls()[0]
	equal(t, "the log after its copy was changed", again.Groups[0]+again.Params.Get("DesiredCapacity"), "web0")
}

func TestSent(t *testing.T) {
	r := manualRig(t)
	_, _ = r.client.UpdateAutoScalingGroup(t.Context(), &autoscaling.UpdateAutoScalingGroupInput{
		AutoScalingGroupName: ptr("web"), MinSize: ptr[int32](0), DesiredCapacityType: ptr("units"),
		LaunchTemplate: &types.LaunchTemplateSpecification{LaunchTemplateName: ptr("t")},
	})
	for field, want := range map[string]bool{
		"MinSize": true, "MaxSize": false, "DesiredCapacity": false, "DesiredCapacityType": true,
		"LaunchTemplate": true, "LaunchTemplate.LaunchTemplateName": true, "LaunchTemplate.Version": false, "": false,
	} {
		equal(t, field, r.lastCall().Sent(field), want)
	}
}

func TestACallsGroups(t *testing.T) {
	r := newRig(t, fake.Options{Timing: &capacity.Timing{}})
	r.seed("db", 1)
	web, db := r.member("web"), r.member("db")
	for _, test := range [][2]string{
		{asgAPI + "DescribeAutoScalingGroups", ""},
		{asgAPI + "DescribeAutoScalingGroups&AutoScalingGroupNames.member.1=web&AutoScalingGroupNames.member.2=x", "web x"},
		{asgAPI + "DescribeAutoScalingInstances&InstanceIds.member.1=" + web + "&InstanceIds.member.2=" + db, "db web"},
		{asgAPI + "DeleteTags&Tags.member.1.ResourceId=db&Tags.member.1.Key=k", "db"},
		{asgAPI + "SetInstanceProtection&AutoScalingGroupName=web&InstanceIds.member.1=" + web, "web"},
		{ec2API + "CreateTags&Tag.1.Key=k&ResourceId.1=" + db, "db"},
		{ec2API + "TerminateInstances&InstanceId.1=" + db, "db"},
		{asgAPI + "TerminateInstanceInAutoScalingGroup&ShouldDecrementDesiredCapacity=true&InstanceId=" + web, "web"},
	} {
		post(r, test[0])
		equal(t, test[0], strings.Join(r.lastCall().Groups, " "), test[1])
	}
}

func TestTheLogIsBounded(t *testing.T) {
	r := manualRig(t)
	post(r, asgAPI+"Levitate")
	r.inject(fake.Fault{Kind: fake.LateWrite, Delay: time.Minute, Times: 1})
	post(r, setWebTo5)
	for range 10_000 {
		post(r, asgAPI+"DescribeAccountLimits")
	}
	r.advance(time.Minute) // the late write has no entry left to update
	calls := r.Calls()
	equal(t, "calls, the first Seq and desired", []int{len(calls), calls[0].Seq, r.desired()}, []int{10_000, 3, 5})
	equal(t, "the last Seq", calls[9_999].Seq, 10_002)
	equal(t, "the Seq after 9,999", r.CallsAfter(9_999)[0].Seq, 10_000)
	failsWith(t, r.Unmodelled(), "Levitate")

	for range 40 {
		post(r, setWebTo5+"&X-Amz-Padding="+strings.Repeat("x", 1<<19))
	}
	if kept := len(r.Calls()); kept < 8 || kept > 32 {
		t.Errorf("the log keeps %d calls of 512 KiB; want at most 16 MiB of them, but not far less", kept)
	}
}

func TestUnmodelledCallsAreNamedAndNotRetried(t *testing.T) {
	r := manualRig(t)
	failsWith(t, r.set(11), "ValidationError")
	must(t, r.Unmodelled())

	client := autoscaling.NewFromConfig(r.Config())
	_, err := client.GetPredictiveScalingForecast(t.Context(), &autoscaling.GetPredictiveScalingForecastInput{
		AutoScalingGroupName: ptr("web"), PolicyName: ptr("p"), StartTime: ptr(epoch()), EndTime: ptr(epoch()),
	})
	failsWith(t, err, "asgkit does not model")
	equal(t, "Unmodelled", r.lastCall().Unmodelled, true)
	post(r, ec2API+"DescribeHosts")
	failsWith(t, r.Unmodelled(), "(2)", "GetPredictiveScalingForecast", "DescribeHosts")
}

func TestAnInterceptorsCallsShareNothing(t *testing.T) {
	r := manualRig(t)
	spoil := func(call fake.Call) {
		equal(t, "desired and groups", append(call.Params["DesiredCapacity"], call.Groups...), []string{"5", "web"})
		call.Params["DesiredCapacity"][0], call.Groups[0] = "9", "other"
		delete(call.Params, "AutoScalingGroupName")
	}
	for range 2 {
		r.Intercept(func(_ context.Context, call fake.Call, proceed func() fake.Call) {
			spoil(call)
			spoil(proceed())
		})
	}
	must(t, r.set(5))
	spoil(r.lastCall())
	equal(t, "desired", r.desired(), 5)
}

func TestInterceptorsNest(t *testing.T) {
	r := manualRig(t)
	var seen []string
	tell := func(name string) func(context.Context, fake.Call, func() fake.Call) {
		return func(_ context.Context, call fake.Call, proceed func() fake.Call) {
			seen = append(seen, fmt.Sprint(name, " before ", call, " at ", r.desired()))
			proceed()
			seen = append(seen, fmt.Sprint(name, " after ", proceed(), " at ", r.desired()))
		}
	}
	removeOuter := r.Intercept(tell("outer"))
	removeInner := r.Intercept(tell("inner"))
	r.Intercept(nil)()
	must(t, r.set(4))
	removeOuter()
	removeOuter()
	must(t, r.set(5))
	removeInner()
	must(t, r.set(6))

	equal(t, "seen", seen, []string{
		"outer before SetDesiredCapacity web at 3",
		"inner before SetDesiredCapacity web at 3",
		"inner after SetDesiredCapacity web -> applied at 4",
		"outer after SetDesiredCapacity web -> applied at 4",
		"inner before SetDesiredCapacity web at 4",
		"inner after SetDesiredCapacity web -> applied at 5",
	})
	equal(t, "calls", len(r.Calls()), 3)
}

func TestTheWorldCanMoveBetweenAReadAndItsReply(t *testing.T) {
	r := manualRig(t)
	must(t, r.set(5))
	remove := r.Intercept(func(_ context.Context, _ fake.Call, proceed func() fake.Call) {
		proceed()
		r.advance(time.Minute)
		must(t, r.Apply("web", capacity.SetDesired{Desired: 9}))
	})
	seen := r.describe("web")
	remove()
	equal(t, "instances and desired in the reply", []int{len(seen.Instances), int(*seen.DesiredCapacity)}, []int{3, 5})
	equal(t, "instances now", len(r.describe("web").Instances), 5)
}

func TestABlockedInterceptorHoldsOnlyItsOwnCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, fake.Options{})
		r.Intercept(func(ctx context.Context, call fake.Call, _ func() fake.Call) {
			if call.Actor == "slow" {
				<-ctx.Done()
			}
		})
		ctx, cancel := context.WithCancel(t.Context())
		done := make(chan error)
		go func() { done <- setDesired(ctx, r.as("slow"), "web", 9) }()
		synctest.Wait()
		must(t, r.set(4))
		cancel()
		failsAs(t, <-done, context.Canceled)
		equal(t, "desired, since the cancelled call had already been sent", r.desired(), 9)
	})
}

func TestARefusalThatEndsSomeInstancesIsApplied(t *testing.T) {
	r := manualRig(t)
	form := ec2API + "TerminateInstances"
	for i, params := range []string{"us-east-1a&DisableApiTermination=true", "us-east-1b"} {
		reply := r.call(ec2API + "RunInstances&ImageId=ami-1&MinCount=1&MaxCount=1&Placement.AvailabilityZone=" + params)
		form += fmt.Sprintf("&InstanceId.%d=%s", i+1, instanceID.FindString(reply))
		post(r, form+"&DryRun=true")
		equal(t, "Applied in a dry run", r.lastCall().Applied, false)
		post(r, form)
		equal(t, "code", r.lastCall().Code, "OperationNotPermitted")
		equal(t, "Applied", r.lastCall().Applied, i == 1)
	}
}

func TestACallSaysWhichStatesItsReplyShowed(t *testing.T) {
	r := manualRig(t)
	r.seed("db", 2)
	r.seed("empty", 0)
	r.advance(time.Minute)
	must(t, r.set(5))
	var shown []string
	r.Intercept(func(_ context.Context, _ fake.Call, proceed func() fake.Call) {
		shown = nil
		for _, s := range proceed().Shown {
			shown = append(shown, fmt.Sprint(s.Name, " ", s.Group.Size().Desired, " ", s.At.Sub(epoch())))
		}
	})
	const groups, instances = asgAPI + "DescribeAutoScalingGroups", asgAPI + "DescribeAutoScalingInstances"
	for form, want := range map[string][]string{
		groups:                   {"db 2 1m0s", "empty 0 1m0s", "web 5 1m0s"},
		groups + "&MaxRecords=1": {"db 2 1m0s"},
		groups + "&AutoScalingGroupNames.member.1=gone": nil,
		instances: {"db 2 1m0s", "web 5 1m0s"},
		instances + "&InstanceIds.member.1=" + r.member("db"): {"db 2 1m0s"},
		asgAPI + "DescribeScalingActivities":                  nil,
	} {
		r.call(form)
		equal(t, form, shown, want)
	}
	r.inject(fake.Fault{Kind: fake.StaleRead, Delay: 10 * time.Second})
	r.describe("web")
	equal(t, "a stale read", shown, []string{"web 3 50s"})
	equal(t, "in the log", len(r.lastCall().Shown), 0)
}

func TestSecretsAreRedactedWhereverACallIsShown(t *testing.T) {
	const secret, iam = "U0VDUkVUU0VDUkVU", "Version=2010-05-08&Action="
	var forwarded string
	r := newRig(t, fake.Options{Fallback: http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		forwarded = r.FormValue("Password")
	})})
	var seen []fake.Call
	r.Intercept(func(_ context.Context, call fake.Call, proceed func() fake.Call) {
		seen = append(seen, call, proceed())
	})
	r.inject(fake.Fault{Kind: fake.LostReply, Match: func(call fake.Call) bool { seen = append(seen, call); return false }})
	const configuration = asgAPI + "CreateLaunchConfiguration&LaunchConfigurationName=c&ImageId=ami-12345678&InstanceType=m5.large"
	for _, form := range []string{
		configuration + "&UserData=",
		configuration + "&UserData=%00", // the refusal repeats it
		configuration + "&UserData=" + strings.Repeat(secret, 2000),
		ec2API + "CreateLaunchTemplate&LaunchTemplateName=t&LaunchTemplateData.UserData=",
		ec2API + "ModifyInstanceAttribute&UserData.Value=",
		asgAPI + "DescribeAutoScalingGroups&X-Amz-Security-Token=",
		asgAPI + "DescribeAutoScalingGroups&Signature=",
		"Version=2011-06-15&Action=AssumeRoleWithWebIdentity&WebIdentityToken=",
		"Version=2010-05-15&Action=CreateStack&Parameters.member.1.ParameterKey=DBPassword&Parameters.member.1.ParameterValue=",
		iam + "CreateLoginProfile&Password=",
	} {
		if _, reply := post(r, form+secret); strings.Contains(reply, secret) {
			t.Errorf("the caller is told %.300s", reply)
		}
	}
	serve(r, jsonRequest("AmazonSSM.PutParameter", `{"Name":"a","Type":"SecureString","Value":"`+secret+`"}`))
	for _, call := range append(seen, r.Calls()...) {
		shown := fmt.Sprint(call.Params, call.Message)
		if strings.Contains(shown, secret) || !strings.Contains(shown, "[redacted ") {
			t.Errorf("%s shows %.300s", call.Operation, shown)
		}
	}
	equal(t, "what the fallback got", forwarded, secret)
	contains(t, r.call(asgAPI+"DescribeLaunchConfigurations"), secret)
}

func TestARedactedRefusalStillNamesItsCause(t *testing.T) {
	r := manualRig(t)
	const configuration = asgAPI + "CreateLaunchConfiguration&LaunchConfigurationName=c&ImageId=ami-12345678&InstanceType=m5.large"
	long := strings.Repeat("c2VjcmV0", 3000)
	for params, want := range map[string]string{
		"&UserData=" + long:         "Value '[redacted]' at 'userData' failed to satisfy constraint",
		"&UserData=%00" + long:      `The value "[redacted]"... for UserData has a character`,
		"&UserData=%00a":            "The value [redacted] for UserData has a character",
		"&UserData=a&EbsOptimized=": `The value "" for EbsOptimized is not valid`,
		// One secret begins as the other does.
		"&UserData=" + long + "&Signature=" + long[:40] + "x": "Value '[redacted]' at",
	} {
		_, reply := post(r, configuration+params)
		contains(t, reply, want)
		contains(t, r.lastCall().Message, want)
	}
}

func TestRedactedRequestsCanBeToldApart(t *testing.T) {
	r := manualRig(t)
	var shown []string
	for _, password := range []string{"one", "two", "one", ""} {
		post(r, "Version=2010-05-08&Action=ChangePassword&ClientToken=c&NextToken=n&SecretId=s&NewPassword="+password)
		params := r.lastCall().Params
		shown = append(shown, params.Get("ClientToken")+params.Get("NextToken")+params.Get("SecretId")+params.Get("NewPassword"))
	}
	equal(t, "shown", shown, []string{"cns[redacted 1]", "cns[redacted 2]", "cns[redacted 1]", "cns"})
}
