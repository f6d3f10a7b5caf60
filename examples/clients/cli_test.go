package clients

import (
	"strings"
	"testing"
	"time"

	"github.com/asgkit/asgkit/fake"
)

func newCLI(t *testing.T, cloud *fake.Cloud) tool {
	t.Helper()
	aws := newTool(t, "aws", "awscli", cloud)
	aws.args = []string{"--endpoint-url", aws.endpoint}
	aws.env = append(aws.env, "AWS_DEFAULT_OUTPUT=text", "AWS_PAGER=")
	return aws
}

func TestAWSCLI(t *testing.T) {
	t.Parallel()
	cloud := fake.New(fake.Options{Now: manualClock})
	aws := newCLI(t, cloud)

	equal(t, "account", aws.run(t, "sts get-caller-identity --query Account"), "123456789012")
	aws.run(t, `ec2 create-launch-template --launch-template-name web
		--launch-template-data {"ImageId":"ami-12345678","InstanceType":"t3.micro"}`)
	aws.run(t, `autoscaling create-auto-scaling-group --auto-scaling-group-name web --min-size 2 --max-size 9
		--desired-capacity 7 --launch-template LaunchTemplateName=web --availability-zones us-east-1a us-east-1b
		--tags Key=note,Value=<b>&amp;,PropagateAtLaunch=true`)
	check(t, cloud.Advance(time.Minute))

	ids := strings.Fields(aws.run(t, `ec2 describe-instances --page-size 5 --filters Name=tag:note,Values=<b>&amp;
		--query Reservations[].Instances[].InstanceId`))
	if len(ids) != 7 {
		t.Fatalf("EC2 lists %v, want 7 instances", ids)
	}
	aws.run(t, "autoscaling terminate-instance-in-auto-scaling-group --should-decrement-desired-capacity "+
		"--instance-id "+ids[0])
	check(t, cloud.Advance(time.Minute))
	aws.run(t, "ec2 wait instance-terminated --instance-ids "+ids[0])

	_, err := aws.try(t, "autoscaling", "set-desired-capacity", "--auto-scaling-group-name=web", "--desired-capacity=1")
	if err == nil || !strings.Contains(err.Error(), "(ValidationError)") {
		t.Errorf("a desired capacity below min gave %v, want a ValidationError", err)
	}
	_, err = aws.try(t, "ec2", "describe-instances", "--instance-ids=i-00000000")
	if err == nil || !strings.Contains(err.Error(), "(InvalidInstanceID.NotFound)") {
		t.Errorf("an unknown instance gave %v, want InvalidInstanceID.NotFound", err)
	}

	// What the CLI prints, another cloud can load.
	listing := aws.run(t, "autoscaling describe-auto-scaling-groups --output json")
	replay := fake.New(fake.Options{})
	check(t, replay.Load("listing", strings.NewReader(listing)))
	equal(t, "instances running in the replay", countInState(replay, "running"), 6)

	aws.run(t, "autoscaling delete-auto-scaling-group --auto-scaling-group-name web --force-delete")
	check(t, cloud.Advance(5*time.Minute))
	equal(t, "instances terminated", countInState(cloud, "terminated"), 7)
	check(t, cloud.Unmodelled())
}
