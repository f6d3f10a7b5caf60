package autoscaling

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/ec2"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
	"github.com/asgkit/asgkit/internal/asg"
)

const maxConfigurations = 200

// configuration is a launch configuration. It never changes.
type configuration struct {
	types.LaunchConfiguration
	id     asg.Source
	source *source
}

func (c *configuration) launch() launch {
	l := launch{sources: map[asg.Source]*source{c.id: c.source}}
	l.Source = c.id
	l.launchPlainly()
	return l
}

func createConfiguration(c *call, in *sdk.CreateLaunchConfigurationInput) error {
	made, err := c.newConfiguration(in)
	if err == nil {
		c.configurations[*in.LaunchConfigurationName] = made
	}
	return err
}

// newConfiguration checks a request, and returns the configuration for the caller to store.
func (c *call) newConfiguration(in *sdk.CreateLaunchConfigurationInput) (*configuration, error) {
	var described types.LaunchConfiguration
	if in.InstanceId != nil {
		instance, known := c.machines.Instance(c.Now, *in.InstanceId)
		if !known {
			return nil, texts.InstanceInvalid.Err(*in.InstanceId)
		}
		described.ImageId, described.InstanceType = &instance.ImageID, &instance.Type
	}
	overlay(&described, in)
	if err := cmp.Or(
		texts.ConfigurationExists.If(c.configurations[*in.LaunchConfigurationName] != nil, *in.LaunchConfigurationName),
		texts.ConfigurationIncomplete.If(aws.ToString(described.ImageId) == "" || aws.ToString(described.InstanceType) == ""),
		texts.TooManyConfigurations.If(len(c.configurations) >= maxConfigurations, maxConfigurations),
		checkConfiguration(in),
	); err != nil {
		return nil, err
	}
	return c.completeConfiguration(c.Now, &described), nil
}

// completeConfiguration fills in the defaults, and works out what EC2 needs to launch from the configuration.
func (s *Service) completeConfiguration(now time.Time, given *types.LaunchConfiguration) *configuration {
	name := *given.LaunchConfigurationName
	arn := s.arn("launchConfiguration:%s:launchConfigurationName/%s", uuid(s.newKey(name)), name)
	described := merged(&types.LaunchConfiguration{
		LaunchConfigurationARN: &arn, CreatedTime: &now,
		KeyName: aws.String(""), KernelId: aws.String(""), RamdiskId: aws.String(""), UserData: aws.String(""),
		SecurityGroups: []string{}, ClassicLinkVPCSecurityGroups: []string{}, BlockDeviceMappings: []types.BlockDeviceMapping{},
		EbsOptimized: aws.Bool(false), InstanceMonitoring: &types.InstanceMonitoring{Enabled: aws.Bool(true)},
	}, given)

	template := &ec2.Template{
		ImageID: *described.ImageId, InstanceType: *described.InstanceType, Spot: aws.ToString(described.SpotPrice) != "",
		SpotPrice: aws.ToString(described.SpotPrice), KeyName: *described.KeyName, SecurityGroups: described.SecurityGroups,
		Monitored: aws.ToBool(described.InstanceMonitoring.Enabled),
	}
	if profile := aws.ToString(described.IamInstanceProfile); strings.HasPrefix(profile, "arn:") {
		template.Profile.Arn = profile
	} else {
		template.Profile.Name = profile
	}
	for _, mapping := range described.BlockDeviceMappings {
		if ebs := mapping.Ebs; ebs != nil && !aws.ToBool(mapping.NoDevice) {
			template.Devices = append(template.Devices, ec2.BlockDevice{
				Name: *mapping.DeviceName, SizeGiB: toInt(ebs.VolumeSize), Type: aws.ToString(ebs.VolumeType),
				DeleteOnTermination: ebs.DeleteOnTermination, Encrypted: aws.ToBool(ebs.Encrypted),
			})
		}
	}
	template.RootEncrypted = len(template.Devices) > 0 && template.Devices[0].Encrypted
	return &configuration{
		LaunchConfiguration: *described,
		id:                  asg.Source{ID: name, Version: s.made, IsConfiguration: true},
		source:              &source{template: template, configuration: &name},
	}
}

func deleteConfiguration(c *call, in *sdk.DeleteLaunchConfigurationInput) error {
	name := *in.LaunchConfigurationName
	if c.configurations[name] == nil {
		return texts.ConfigurationToDeleteNotFound.Err(name)
	}
	for _, group := range c.names {
		if aws.ToString(c.groups[group].spec.LaunchConfigurationName) == name {
			return texts.ConfigurationInUse.Err(name, group)
		}
	}
	delete(c.configurations, name)
	return nil
}

func describeConfigurations(c *call, in *sdk.DescribeLaunchConfigurationsInput) (*sdk.DescribeLaunchConfigurationsOutput, error) {
	p, err := c.pager(in.NextToken, in.MaxRecords, usualPages)
	if err := cmp.Or(err, checkCount("launch configuration names", in.LaunchConfigurationNames, maxNames)); err != nil {
		return nil, err
	}
	found := map[string]types.LaunchConfiguration{}
	for name, configuration := range c.configurations {
		if selects(in.LaunchConfigurationNames, name) {
			found[name] = configuration.LaunchConfiguration
		}
	}
	records, token := pageOf(p, found)
	return &sdk.DescribeLaunchConfigurationsOutput{LaunchConfigurations: records, NextToken: token}, nil
}

// checkConfiguration applies the rules that the API model states in prose for a launch configuration.
func checkConfiguration(in *sdk.CreateLaunchConfigurationInput) error {
	// How strict AWS is about padding is not known, so it may be left off.
	_, notBase64 := base64.RawStdEncoding.DecodeString(strings.TrimRight(aws.ToString(in.UserData), "=\r\n"))
	tenancy := api.ValueOr(in.PlacementTenancy, "default")
	return cmp.Or(
		texts.UserDataNotBase64.If(notBase64 != nil),
		texts.TenancyUnknown.If(tenancy != "default" && tenancy != "dedicated", query.Quote(tenancy)),
		api.CheckEach(in.BlockDeviceMappings, checkDevice),
		checkSpotPrice("SpotPrice", in.SpotPrice),
	)
}

// volumeLimits are the sizes in GiB, and the IOPS, that a type of volume can have.
type volumeLimits struct{ minSize, maxSize, minIOPS, maxIOPS int32 }

var volumeTypes = map[string]volumeLimits{
	"standard": {1, 1024, 0, 0}, "gp2": {1, 16384, 0, 0}, "gp3": {1, 16384, 3000, 16000}, "io1": {4, 16384, 100, 64000},
	"st1": {125, 16384, 0, 0}, "sc1": {125, 16384, 0, 0},
}

// checkDevice leaves alone a volume with no type, and asks for no size: the image may give both.
func checkDevice(device types.BlockDeviceMapping) error {
	digits, isEphemeral := strings.CutPrefix(aws.ToString(device.VirtualName), "ephemeral")
	_, notNumber := strconv.ParseUint(digits, 10, 16)
	ebs := merged(nil, device.Ebs)
	kind := aws.ToString(ebs.VolumeType)
	limits, known := volumeTypes[kind]
	switch size, iops := ebs.VolumeSize, ebs.Iops; {
	case device.VirtualName != nil && (!isEphemeral || notNumber != nil):
		return texts.VirtualNameInvalid.Err(query.Quote(*device.VirtualName))
	case kind == "":
	case !known:
		return texts.VolumeTypeUnknown.Err(strings.Join(slices.Sorted(maps.Keys(volumeTypes)), ", "), query.Quote(kind))
	case size != nil && (*size < limits.minSize || *size > limits.maxSize):
		return texts.VolumeOutOfRange.Err("size", kind, limits.minSize, limits.maxSize, *size)
	case iops == nil && kind == "io1", iops != nil && limits.maxIOPS == 0:
		return texts.VolumeIOPS.Err()
	case iops != nil && (*iops < limits.minIOPS || *iops > limits.maxIOPS):
		return texts.VolumeOutOfRange.Err("IOPS", kind, limits.minIOPS, limits.maxIOPS, *iops)
	}
	return nil
}

// checkSubnetGiven refuses a new group that has no subnet, if its launch configuration asks for what needs one.
func (s *Service) checkSubnetGiven(spec *spec) error {
	c := s.configurations[aws.ToString(spec.LaunchConfigurationName)]
	needsOne := c != nil && (aws.ToBool(c.AssociatePublicIpAddress) || aws.ToString(c.PlacementTenancy) == "dedicated")
	return texts.ConfigurationNeedsSubnet.If(needsOne && *spec.VPCZoneIdentifier == "", aws.ToString(spec.LaunchConfigurationName))
}
