package ec2

import (
	"cmp"
	"encoding/base64"
	"errors"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// Causes of a refused launch that a group words in its own way. Each is wrapped together with EC2's refusal.
var (
	ErrSubnetDeleted         = errors.New("the subnet has been deleted")
	ErrOtherVPC              = errors.New("a security group is in another VPC")
	ErrGroupsBesideInterface = errors.New("there are security groups beside a network interface")
)

// CheckLaunch returns EC2's refusal to launch t as that instance type in that subnet, or nil. Either may be empty. What
// the fake never knew is accepted as given.
func (s *Service) CheckLaunch(t *Template, instanceType, subnetID string) error {
	return cmp.Or(t.unlaunchable, s.checkImage(t.ImageID, instanceType), s.checkNetwork(t, subnetID))
}

// LaunchesMayFail reports, in O(1), whether a launch that once passed CheckLaunch could fail it now: whether anything
// has been deleted, or any template or parameter changed.
func (s *Service) LaunchesMayFail() bool {
	return s.deletions.entries != nil || s.templatesChanged || s.parameters != nil && s.parameters.Changed()
}

func (s *Service) checkImage(idOrAlias, instanceType string) error {
	id, err := s.resolveImage(idOrAlias)
	switch {
	case err != nil:
		return err
	case id == "":
		return texts.EC2Missing.Err("ImageId")
	case s.Deleted(id):
		return imageKind.absent(id)
	}
	if i, t := s.getImage(id), s.getType(instanceType); i != nil && t != nil && i.architecture != t.Architecture {
		return texts.EC2Architecture.Err(t.Architecture, i.architecture)
	}
	return nil
}

func (s *Service) checkNetwork(t *Template, subnetID string) error {
	if s.Deleted(subnetID) {
		return errors.Join(subnetKind.absent(subnetID), ErrSubnetDeleted)
	}
	n := s.subnets.get(subnetID)
	for _, id := range t.SecurityGroups {
		if s.Deleted(id) {
			return texts.EC2GroupNotInVPC.Err(id, cmp.Or(s.VPCOf(subnetID), s.defaultVPC.id))
		}
		if g := s.securityGroups.get(id); g != nil && n != nil && !n.adopted && g.vpc != n.vpc {
			return errors.Join(texts.EC2GroupInOtherVPC.Err(id, subnetID), ErrOtherVPC)
		}
	}
	return nil
}

// The rules below are those that EC2's API reference states in prose. EC2 checks little when a template is stored, so
// most of them refuse only a launch.

const (
	maxUserDataBytes = 16 << 10
	maxHopLimit      = 64
	maxDevices       = 128
	maxNameBytes     = 255
)

// exclusion is two members of launch template data that cannot both be given. Their parent is a structure or a list of
// structures, or the data itself if it is "".
type exclusion struct{ parent, one, other string }

var (
	templateExclusions = []exclusion{
		{"", "InstanceType", "InstanceRequirements"},
		{"InstanceRequirements", "AllowedInstanceType", "ExcludedInstanceType"},
		{"InstanceRequirements", "SpotMaxPricePercentageOverLowestPrice", "MaxSpotPriceAsPercentageOfOptimalOnDemandPrice"},
	}
	launchExclusions = []exclusion{
		{"", "HibernationOptions.Configured", "EnclaveOptions.Enabled"},
		{"Placement", "AvailabilityZone", "AvailabilityZoneId"},
		{"Placement", "GroupName", "GroupId"},
		{"NetworkInterface", "Ipv6AddressCount", "Ipv6Addresses"},
		{"NetworkInterface", "Ipv4PrefixCount", "Ipv4Prefix"},
		{"NetworkInterface", "Ipv6PrefixCount", "Ipv6Prefix"},
	}
)

// given reports whether the member at a dotted path says anything. Some clients send zeros for what was left out.
func given(n *query.Node, path string) bool {
	for name := range strings.SplitSeq(path, ".") {
		n = n.Child(name)
	}
	return n != nil && (len(n.Children) > 0 || n.Value != "" && n.Value != "0" && !strings.EqualFold(n.Value, "false"))
}

func checkExclusions(data *query.Node, exclusions []exclusion) error {
	return api.CheckEach(exclusions, func(e exclusion) error {
		parents := []*query.Node{data}
		if parent := data.Child(e.parent); parent != nil {
			parents = append([]*query.Node{parent}, parent.Children...)
		}
		hasBoth := func(n *query.Node) bool { return given(n, e.one) && given(n, e.other) }
		return texts.EC2NotBoth.If(slices.ContainsFunc(parents, hasBoth), e.one, e.other)
	})
}

// checkToStore has the rules that refuse a template.
func (in settings) checkToStore(data *query.Node) error {
	return cmp.Or(
		texts.EC2NameTooLong.If(max(len(in.ImageID), len(in.InstanceType), len(in.KeyName)) > maxNameBytes, maxNameBytes),
		checkUserData(in.UserData, texts.EC2UserDataTooLong),
		checkExclusions(data, templateExclusions),
		checkRange("HttpPutResponseHopLimit", api.ValueOr(in.MetadataOptions.HopLimit, 1), 1, maxHopLimit),
		checkTagged(in.TagSpecification, nil),
		texts.EC2TooManyDevices.If(len(in.BlockDeviceMapping) > maxDevices, maxDevices),
	)
}

func checkUserData(encoded string, tooLong texts.Text) error {
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=\r\n"))
	return cmp.Or(texts.EC2UserDataNotBase64.If(err != nil), tooLong.If(len(data) > maxUserDataBytes, maxUserDataBytes))
}

// checkToLaunch has the rules that refuse a launch, whatever else exists.
func (in settings) checkToLaunch(data *query.Node) error {
	if len(in.NetworkInterface) > 0 && len(in.SecurityGroupID)+len(in.SecurityGroup) > 0 {
		return errors.Join(texts.EC2InterfacesAndGroups.Err(), ErrGroupsBesideInterface)
	}
	return cmp.Or(
		checkExclusions(data, launchExclusions),
		in.InstanceMarketOptions.SpotOptions.check(),
		api.CheckEach(in.BlockDeviceMapping, blockDeviceMapping.checkSize),
	)
}

func (o spotOptions) persistent() bool { return o.SpotInstanceType == "persistent" }

func (o spotOptions) check() error {
	request, behaviour := o.SpotInstanceType, cmp.Or(o.InstanceInterruptionBehavior, "terminate")
	return cmp.Or(
		texts.EC2SpotRequestType.If(request != "" && o.persistent() == (behaviour == "terminate"), request, behaviour),
		texts.EC2OneTimeValidUntil.If(request == "one-time" && o.ValidUntil != nil),
		checkSpotPrice(o.MaxPrice),
	)
}

// volumeSizes are in GiB.
var volumeSizes = map[string]struct{ min, max int }{
	"gp2": {1, 16384}, "gp3": {1, 65536}, "io1": {4, 16384}, "io2": {4, 65536},
	"st1": {125, 16384}, "sc1": {125, 16384}, "standard": {1, 1024},
}

func (m blockDeviceMapping) checkSize() error {
	ebs := api.ValueOr(m.Ebs, ebsXML{})
	sizes, known := volumeSizes[ebs.VolumeType]
	outside := known && ebs.VolumeSize != 0 && (ebs.VolumeSize < sizes.min || ebs.VolumeSize > sizes.max)
	return texts.EC2VolumeSize.If(outside, ebs.VolumeType, sizes.min, sizes.max, ebs.VolumeSize)
}
