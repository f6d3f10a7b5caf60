package ec2

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
)

// fleetCall spells out a request for an instant fleet from the template "web".
var fleetCall = strings.NewReplacer(
	"{fleet}", "CreateFleet Type=instant LaunchTemplateConfigs.1.LaunchTemplateSpecification.LaunchTemplateName=web "+
		"LaunchTemplateConfigs.1.LaunchTemplateSpecification.Version=$Latest",
	"{total}", "TargetCapacitySpecification.TotalTargetCapacity",
	"{on-demand}", "TargetCapacitySpecification.DefaultTargetCapacityType=on-demand",
	"{spot}", "TargetCapacitySpecification.DefaultTargetCapacityType=spot",
	"{target}", "TargetCapacitySpecification",
	"{1}", "LaunchTemplateConfigs.1.Overrides.1", "{2}", "LaunchTemplateConfigs.1.Overrides.2", "{3}", "LaunchTemplateConfigs.1.Overrides.3",
).Replace

func newFleetWorld(t *testing.T) *world {
	w := newWorld(t, Options{Quota: 10})
	w.call(`CreateLaunchTemplate LaunchTemplateName=web LaunchTemplateData.ImageId=ami-1
		LaunchTemplateData.InstanceType=t3.nano
		LaunchTemplateData.TagSpecification.1.ResourceType=instance LaunchTemplateData.TagSpecification.1.Tag.1.Key=a`)
	return w
}

func TestWhatAFleetLaunches(t *testing.T) {
	const (
		twoTypes   = "{1}.InstanceType=m5.large {1}.AvailabilityZone=us-east-1a {2}.InstanceType=c5.large {2}.AvailabilityZone=us-east-1b "
		threeTypes = "{total}=6 {spot} " + twoTypes + "{3}.InstanceType=r5.large {3}.AvailabilityZone=us-east-1c SpotOptions."
		allOf3     = "{total}=3 {on-demand} OnDemandOptions.MinTargetCapacity=3 OnDemandOptions.SingleInstanceType=true "
	)
	for name, tt := range map[string]struct {
		params           string
		failure          *capacity.LaunchFailure
		launched, errors []string
	}{
		"FLEET-02 the rest goes to the default market": {
			params:   "{total}=3 {target}.OnDemandTargetCapacity=1 {spot}",
			launched: []string{"1 on-demand t3.nano us-east-1a", "2 spot t3.nano us-east-1a"},
		},
		"FLEET-02 weights round up": {
			params: "{total}=5 {on-demand} {1}.WeightedCapacity=2", launched: []string{"3 on-demand t3.nano us-east-1a"},
		},
		"FLEET-12 every pool": {
			params:   threeTypes + "AllocationStrategy=diversified",
			launched: []string{"2 spot m5.large us-east-1a", "2 spot c5.large us-east-1b", "2 spot r5.large us-east-1c"},
		},
		"FLEET-12 so many pools": {
			params: threeTypes + "InstancePoolsToUseCount=2", launched: []string{"3 spot m5.large us-east-1a", "3 spot c5.large us-east-1b"},
		},
		"FLEET-12 the next pool stands in for one that fails": {
			params: threeTypes + "InstancePoolsToUseCount=2", failure: &capacity.LaunchFailure{InstanceType: "m5.large"},
			launched: []string{"3 spot c5.large us-east-1b", "3 spot r5.large us-east-1c"}, errors: []string{"There is no Spot capacity"},
		},
		"FLEET-03 what did launch is kept": {
			params: "{total}=5 {on-demand}", failure: &capacity.LaunchFailure{Skip: 2},
			launched: []string{"2 on-demand t3.nano us-east-1a"}, errors: []string{"We currently do not have sufficient t3.nano"},
		},
		"FLEET-03 errors come with a full result": {
			params: twoTypes + "{total}=2 {spot}", failure: &capacity.LaunchFailure{Zone: "us-east-1a", Skip: 1},
			launched: []string{"1 spot m5.large us-east-1a", "1 spot c5.large us-east-1b"}, errors: []string{"There is no Spot capacity"},
		},
		"a failure ends after its Times": {
			params: twoTypes + "{total}=2 {on-demand}", failure: &capacity.LaunchFailure{Times: 1, Message: "Why not."},
			launched: []string{"2 on-demand c5.large us-east-1b"}, errors: []string{"Why not."},
		},
		"FLEET-04 the quota counts both markets": {
			params:   "{total}=2000000000 {target}.OnDemandTargetCapacity=4 {spot}",
			launched: []string{"4 on-demand t3.nano us-east-1a", "6 spot t3.nano us-east-1a"}, errors: []string{"Max spot instance count exceeded"},
		},
		"FLEET-04 a misspelt type": {
			params: "{total}=1 {on-demand} {1}.InstanceType=m5.larg {1}.AvailabilityZone=us-east-1b",
			errors: []string{"Your requested instance type (m5.larg) is not supported in your requested Availability Zone (us-east-1b)."},
		},
		"FLEET-05 a missed minimum launches nothing": {
			params: twoTypes + allOf3, failure: &capacity.LaunchFailure{Skip: 2},
			errors: []string{"Unable to fulfill request due to MinTargetCapacity constraints.", "We currently do not have sufficient c5.large"},
		},
		"FLEET-05 another type can reach the minimum": {
			params: twoTypes + allOf3, failure: &capacity.LaunchFailure{InstanceType: "m5.large", Skip: 2},
			launched: []string{"3 on-demand c5.large us-east-1b"}, errors: []string{"Unable to fulfill request"},
		},
		"FLEET-05 one market's minimum stops the other": {
			params:  "{total}=2 {target}.OnDemandTargetCapacity=1 {spot} SpotOptions.MinTargetCapacity=1 SpotOptions.SingleAvailabilityZone=true",
			failure: &capacity.LaunchFailure{SpotOnly: true}, errors: []string{"There is no Spot capacity", "Failed to fulfill capacity."},
		},
		"FLEET-06 an override without a priority goes last": {
			params:   twoTypes + "{total}=1 {on-demand} {2}.Priority=7 OnDemandOptions.AllocationStrategy=prioritized",
			launched: []string{"1 on-demand c5.large us-east-1b"},
		},
		"FLEET-06 other strategies ignore priorities": {
			params: twoTypes + "{total}=1 {on-demand} {2}.Priority=7", launched: []string{"1 on-demand m5.large us-east-1a"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newFleetWorld(t)
			if tt.failure != nil {
				w.FailFleets(*tt.failure)
			}
			reply := w.call("%s", fleetCall("{fleet} "+tt.params))
			var launched []string
			for _, set := range reply.items("fleetInstanceSet") {
				launched = append(launched, fmt.Sprintf("%d %s %s %s",
					len(set.all("instanceIds")), set.text("lifecycle"), set.text("instanceType"), set.text("availabilityZone")))
			}
			require.Equal(t, tt.launched, launched)
			w.want(w.call("DescribeInstances").all(instances+"instanceId"), reply.all("fleetInstanceSet.instanceIds")...)
			messages := reply.all("errorSet.errorMessage")
			require.Len(t, messages, len(tt.errors))
			for i, message := range messages {
				require.Contains(t, message, tt.errors[i])
			}
		})
	}
}

func TestFLEET08ATokenIsUsedUpEvenByAnEmptyFleet(t *testing.T) {
	w := newFleetWorld(t)
	stop := w.FailFleets(capacity.LaunchFailure{})
	call := fleetCall("{fleet} {total}=1 ClientToken=a {spot}")
	first := w.call("%s", call)
	stop()
	require.Equal(t, first, w.call("%s", call))
	w.refused("IdempotentParameterMismatch", "%s", fleetCall("{fleet} {total}=1 ClientToken=a {on-demand}"))
	require.Zero(t, w.Alive())
	w.call("%s", fleetCall("{fleet} {total}=1 ClientToken=b {spot}"))
	require.Equal(t, 1, w.Alive())
}

func TestFLEET09And11AFleetsTagsAndItsEnd(t *testing.T) {
	w := newFleetWorld(t)
	reply := w.call("%s", fleetCall(`{fleet} {total}=1 {spot} {1}.KeyName=key
		TagSpecification.1.ResourceType=instance TagSpecification.1.Tag.1.Key=b
		TagSpecification.2.ResourceType=fleet TagSpecification.2.Tag.1.Key=c`))
	fleet, id := reply.text("fleetId"), reply.text("fleetInstanceSet.instanceIds")
	require.Regexp(t, `^fleet-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`, fleet)
	w.want(reply.all("fleetInstanceSet.launchTemplateAndOverrides.launchTemplateSpecification.version"), "1")
	described := w.call("DescribeInstances Filter.1.Name=tag:aws:ec2:fleet-id Filter.1.Value.1=%s", fleet)
	w.want(described.all(instances+"tagSet.key"), "a", fleetTagKey, "aws:ec2launchtemplate:id", "aws:ec2launchtemplate:version", "b")
	w.want(described.all(instances+"keyName"), "key")

	w.want(w.call("DescribeFleets").all("fleetSet.fleetId"))
	w.want(w.call("DescribeFleets FleetId.1=%s", fleet).all("fleetSet.tagSet.key"), "c")
	kept := w.call("DeleteFleets FleetId.1=%s TerminateInstances=false", fleet)
	w.want(kept.all("unsuccessfulFleetDeletionSet.error.code"), "NoTerminateInstancesNotSupported")
	w.wantState(id, Pending)
	w.call("DeleteFleets FleetId.1=%s TerminateInstances=true", fleet)
	w.wantState(id, ShuttingDown)
}
