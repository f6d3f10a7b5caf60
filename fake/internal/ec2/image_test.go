package ec2

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestIMG02ThePublicParametersNameListedImages(t *testing.T) {
	w := newWorld(t, Options{})
	for parameter, want := range map[string]struct{ name, architecture string }{
		"ami-amazon-linux-latest/al2023-ami-kernel-default-x86_64":                     {`^al2023-ami-2023\..*20260918.*-x86_64$`, x86},
		"ami-amazon-linux-latest/al2023-ami-kernel-6.1-arm64":                          {`^al2023-ami-2023\..*-6\.1-arm64$`, arm},
		"ami-amazon-linux-latest/al2023-ami-minimal-kernel-default-x86_64":             {`^al2023-ami-minimal-`, x86},
		"ami-amazon-linux-latest/amzn2-ami-hvm-x86_64-gp2":                             {`^amzn2-ami-hvm-.*-x86_64-gp2$`, x86},
		"canonical/ubuntu/server/22.04/stable/current/amd64/hvm/ebs-gp2/ami-id":        {`^ubuntu/images/.*22\.04`, x86},
		"eks/optimized-ami/1.32/amazon-linux-2/recommended/image_id":                   {`1\.32`, x86},
		"eks/optimized-ami/1.34/amazon-linux-2023/arm64/nvidia/recommended/image_id":   {`nvidia-1\.34`, arm},
		"eks/optimized-ami/1.33/amazon-linux-2023/arm64/standard/recommended/image_id": {`1\.33`, arm},
	} {
		id, _, err := w.PublicParameter(publicParameters + parameter)
		require.NoError(t, err)
		image := w.call("DescribeImages ImageId.1=%s", id)
		require.Regexp(t, want.name, image.text("imagesSet.name"))
		w.want(image.all("imagesSet.architecture"), want.architecture)
		w.want(image.all("imagesSet.creationDate"), "2026-09-18T04:42:40.000Z")
	}
	require.Len(t, publicImages().byID, publicImages().len(), "two images share an id")
}

func TestIMG03OnlyWhatAWSCannotHavePublishedIsNotFound(t *testing.T) {
	for parameter, unmodelled := range map[string]bool{
		"eks/optimized-ami/1.33/amazon-linux-2/recommended/image_id":                    false,
		"ami-amazon-linux-latest/none":                                                  false,
		"eks/optimized-ami/1.40/amazon-linux-2023/x86_64/standard/recommended/image_id": true,
		"canonical/ubuntu/server/26.04/stable/current/amd64/hvm/ebs-gp3/ami-id":         true,
		"bottlerocket/aws-k8s-1.33/x86_64/latest/image_id":                              true,
	} {
		id, _, err := New(Options{}).PublicParameter(publicParameters + parameter)
		require.Empty(t, id, parameter)
		require.Equal(t, unmodelled, err != nil, parameter)
	}
}

func TestARegisteredImageReadsBackAndGivesInstancesItsRoot(t *testing.T) {
	w := newWorld(t, Options{})
	id := w.call(`RegisterImage Name=mine Architecture=x86_64 BootMode=uefi RootDeviceName=/dev/sda1 BlockDeviceMapping.1.DeviceName=/dev/sda1
		BlockDeviceMapping.1.Ebs.SnapshotId=snap-1 BlockDeviceMapping.1.Ebs.VolumeSize=30 BlockDeviceMapping.1.Ebs.DeleteOnTermination=false`).text("imageId")
	image := w.call("DescribeImages ImageId.1=%s", id)
	for path, want := range map[string]string{
		"bootMode": "uefi", "blockDeviceMapping.ebs.snapshotId": "snap-1", "blockDeviceMapping.ebs.deleteOnTermination": "false",
	} {
		w.want(image.all("imagesSet."+path), want)
	}
	w.Mirror(w.env.Now, w.call("RunInstances ImageId=%s MinCount=1 MaxCount=1", id).text("instancesSet.instanceId"), Terminated)
	w.want(w.call("DescribeVolumes Filter.1.Name=status Filter.1.Value.1=available").all("volumeSet.size"), "30")
}

func TestIMG08OwnersAndFiltersApplyTogether(t *testing.T) {
	w := newWorld(t, Options{})
	w.call("RegisterImage Name=al2023-ami-2023.mine-kernel-6.1-x86_64")
	for owners, want := range map[string][]string{
		"":                                  {"137112412989", "137112412989", "123456789012"},
		"Owner.1=amazon":                    {"137112412989", "137112412989"},
		"Owner.1=self Owner.2=099720109477": {"123456789012"},
		"Owner.1=000000000000":              nil,
		"ExecutableBy.1=all Owner.1=self":   nil,
	} {
		reply := w.call("DescribeImages Filter.1.Name=name Filter.1.Value.1=al2023-ami-2023.*-kernel-6.1-x86_64 %s", owners)
		w.want(reply.all("imagesSet.imageOwnerId"), want...)
	}
}

func TestIMG09ADeregisteredImageGoesInTwoSteps(t *testing.T) {
	w := newWorld(t, Options{})
	id := w.call("RegisterImage Name=mine Architecture=x86_64 RootDeviceName=/dev/sda1").text("imageId")
	const run = "RunInstances MinCount=1 MaxCount=1 ImageId=%s"
	w.want(w.call(run, id).all("instancesSet.rootDeviceName"), "/dev/sda1")
	w.call("DeregisterImage ImageId=%s", id)
	w.refused("InvalidAMIID.NotFound", run, id)
	w.want(w.call("DescribeImages ImageId.1=%s", id).all("imagesSet.imageId"))
	w.wait(deregisteredEmptyFor)
	w.refused("InvalidAMIID.NotFound", "DescribeImages ImageId.1=%s", id)
}

func TestAnImageThatWasAcceptedAsGivenCanBeDescribed(t *testing.T) {
	w := newWorld(t, Options{})
	w.refused("InvalidAMIID.NotFound", "DescribeImages ImageId.1=ami-12345678")
	w.call("CreateLaunchTemplate LaunchTemplateName=web LaunchTemplateData.ImageId=ami-12345678 LaunchTemplateData.InstanceType=m6g.large")
	w.member(1, nil)
	w.want(w.call("DescribeImages ImageId.1=ami-12345678 ImageId.2=%s", StandInImage).all("imagesSet.architecture"), arm, x86)
}

func TestIMG12OfferingsByLocation(t *testing.T) {
	w := newWorld(t, Options{})
	const call = "DescribeInstanceTypeOfferings Filter.1.Name=instance-type Filter.1.Value.1=%s %s"
	const locations = "instanceTypeOfferingSet.location"
	w.want(w.call(call, "t3.nano", "").all(locations), "us-east-1")
	w.want(w.call(call, "t3.nano", "LocationType=availability-zone").all(locations), w.zoneNames()...)
	w.want(w.call(call, "t3.nano", "LocationType=availability-zone-id Filter.2.Name=location Filter.2.Value.1=*2").all(locations), "use1-az2")
	w.want(w.call(call, "z9.none", "").all(locations))
}
