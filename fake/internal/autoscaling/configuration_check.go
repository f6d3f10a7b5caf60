package autoscaling

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// checkConfiguration applies the rules that the API model states in prose for a launch configuration.
func checkConfiguration(in *sdk.CreateLaunchConfigurationInput) error {
	// How strict AWS is about padding is not known, so it may be left off.
	if _, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(aws.ToString(in.UserData), "=\r\n")); err != nil {
		return texts.UserDataNotBase64.Err()
	}
	if tenancy := in.PlacementTenancy; tenancy != nil && *tenancy != "default" && *tenancy != "dedicated" {
		return texts.TenancyUnknown.Err(query.Quote(*tenancy))
	}
	for _, mapping := range in.BlockDeviceMappings {
		if err := cmp.Or(checkVirtualName(mapping.VirtualName), checkVolume(merged(nil, mapping.Ebs))); err != nil {
			return err
		}
	}
	return checkSpotPrice("SpotPrice", in.SpotPrice)
}

func checkVirtualName(name *string) error {
	digits, isEphemeral := strings.CutPrefix(aws.ToString(name), "ephemeral")
	if _, err := strconv.ParseUint(digits, 10, 16); name != nil && (!isEphemeral || err != nil) {
		return texts.VirtualNameInvalid.Err(query.Quote(*name))
	}
	return nil
}

// volumeLimits are the sizes in GiB, and the IOPS, that a type of volume can have.
type volumeLimits struct{ minSize, maxSize, minIOPS, maxIOPS int32 }

var volumeTypes = map[string]volumeLimits{
	"standard": {1, 1024, 0, 0}, "gp2": {1, 16384, 0, 0}, "gp3": {1, 16384, 3000, 16000}, "io1": {4, 16384, 100, 64000},
	"st1": {125, 16384, 0, 0}, "sc1": {125, 16384, 0, 0},
}

// checkVolume leaves alone a volume with no type, and asks for no size: the image may give both.
func checkVolume(ebs *types.Ebs) error {
	kind := aws.ToString(ebs.VolumeType)
	limits, known := volumeTypes[kind]
	switch size, iops := ebs.VolumeSize, ebs.Iops; {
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
	if c != nil && *spec.VPCZoneIdentifier == "" &&
		(aws.ToBool(c.AssociatePublicIpAddress) || aws.ToString(c.PlacementTenancy) == "dedicated") {
		return texts.ConfigurationNeedsSubnet.Err(*c.LaunchConfigurationName)
	}
	return nil
}
