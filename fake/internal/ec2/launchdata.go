package ec2

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
	"github.com/asgkit/asgkit/internal/apitable"
)

const maxLaunchDataBytes = 256 << 10

// Launch template data is kept as the parameters that were sent, and turned into XML by the API model. So all of it
// reads back, though the fake acts only on the few members in settings.

// appendData checks the type of what is at and below n, and appends it as a reply spells it. item names a list's items.
func appendData(buf []byte, name, item string, shape *apitable.Shape, n *query.Node) (_ []byte, err error) {
	model := apitable.EC2()
	switch shape.Type {
	case "structure":
		err = query.DecodeEC2Node(n, &struct{}{})
		buf = fmt.Appendf(buf, "<%s>", name)
		for i := 0; err == nil && i < len(n.Children); i++ {
			member := shape.Member(n.Children[i].Name)
			if member == nil {
				return nil, query.Unmodelled("the parameter %s", n.Children[i].Path)
			}
			buf, err = appendData(buf, member.Reply, member.ReplyItem, model[member.Shape], n.Children[i])
		}
	case "list":
		var items []*query.Node
		err = query.DecodeEC2Node(n, &items)
		buf = fmt.Appendf(buf, "<%s>", name)
		for i := 0; err == nil && i < len(items); i++ {
			buf, err = appendData(buf, item, "", model[shape.Item], items[i])
		}
	default:
		text, err := scalar(shape, n)
		return query.AppendElement(buf, name, text), err
	}
	return fmt.Appendf(buf, "</%s>", name), err
}

// scalar returns a value in a form that every client can read.
func scalar(shape *apitable.Shape, n *query.Node) (string, error) {
	switch shape.Type {
	case "boolean":
		return reformat[bool](n)
	case "integer", "long":
		return reformat[int](n)
	case "double":
		return reformat[float64](n)
	case "timestamp":
		var t time.Time
		err := query.DecodeEC2Node(n, &t)
		return t.Format(time.RFC3339Nano), err
	default:
		return reformat[string](n)
	}
}

func reformat[T any](n *query.Node) (string, error) {
	var value T
	err := query.DecodeEC2Node(n, &value)
	return fmt.Sprint(value), err
}

// overlay returns the members of base and top. One that both have comes whole from top.
func overlay(base, top *query.Node) *query.Node {
	if base == nil || top.Value != "" {
		return top
	}
	kept := slices.DeleteFunc(slices.Clone(base.Children), func(n *query.Node) bool { return top.Child(n.Name) != nil })
	return &query.Node{Children: append(kept, top.Children...)}
}

type instanceMarket struct {
	MarketType  string
	SpotOptions spotOptions
}

type spotOptions struct {
	MaxPrice, SpotInstanceType, InstanceInterruptionBehavior string
	ValidUntil                                               *time.Time
}

// settings are the members of launch template data that show in an instance, or that EC2 has rules for.
type settings struct {
	ImageID, InstanceType, KeyName, UserData string
	DisableAPITermination                    bool `wire:"DisableApiTermination"`
	DisableAPIStop                           bool `wire:"DisableApiStop"`
	SecurityGroupID, SecurityGroup           []string
	MetadataOptions                          struct {
		HopLimit *int `wire:"HttpPutResponseHopLimit"`
	}
	IamInstanceProfile    InstanceProfile
	InstanceMarketOptions instanceMarket
	Monitoring            struct{ Enabled bool }
	Placement             struct{ AvailabilityZone, AvailabilityZoneID string }
	TagSpecification      []tagSpecification
	BlockDeviceMapping    []blockDeviceMapping
	NetworkInterface      []networkInterface
}

// InstanceProfile names an IAM instance profile in either way.
type InstanceProfile struct{ Arn, Name string }

type networkInterface struct {
	DeviceIndex     int
	SubnetID        string
	SecurityGroupID []string
}

type blockDeviceMapping struct {
	DeviceName string
	NoDevice   *string
	Ebs        *ebsXML
}

// newTemplate checks launch template data, and returns a version that has no name or number yet.
func newTemplate(data *query.Node) (*Template, error) {
	xml, err := appendData(nil, "launchTemplateData", "", apitable.EC2()["RequestLaunchTemplateData"], data)
	var in settings
	err = cmp.Or(err, query.DecodeEC2Node(data, &in))
	tooLong := texts.EC2LaunchDataTooLong.If(len(xml) > maxLaunchDataBytes, maxLaunchDataBytes)
	if err := cmp.Or(err, tooLong, in.checkToStore(data)); err != nil {
		return nil, err
	}
	t := &Template{
		ByRequirements: data.Child("InstanceRequirements") != nil,

		ImageID: in.ImageID, InstanceType: in.InstanceType, Spot: in.InstanceMarketOptions.MarketType == "spot",
		SpotPrice: in.InstanceMarketOptions.SpotOptions.MaxPrice,

		persistentSpot: in.InstanceMarketOptions.SpotOptions.persistent(), unlaunchable: in.checkToLaunch(data),

		data: data, xml: query.XML(xml[len("<launchTemplateData>") : len(xml)-len("</launchTemplateData>")]),
		KeyName: in.KeyName, Profile: in.IamInstanceProfile, SecurityGroups: append(in.SecurityGroupID, in.SecurityGroup...),
		zone:        cmp.Or(in.Placement.AvailabilityZone, in.Placement.AvailabilityZoneID),
		NoTerminate: in.DisableAPITermination, noStop: in.DisableAPIStop, Monitored: in.Monitoring.Enabled,
	}
	for _, n := range in.NetworkInterface {
		if n.DeviceIndex == 0 {
			t.subnetID, t.SecurityGroups = n.SubnetID, append(t.SecurityGroups, n.SecurityGroupID...)
		} else {
			t.secondary = append(append(t.secondary, n.SubnetID), n.SecurityGroupID...)
		}
	}
	for _, m := range in.BlockDeviceMapping {
		if m.Ebs != nil && m.NoDevice == nil { // not instance store, nor one of the image's devices left out
			t.Devices = append(t.Devices, m.Ebs.device(m.DeviceName))
			err = cmp.Or(err, texts.EC2NegativeVolume.If(m.Ebs.VolumeSize < 0, query.Quote(m.DeviceName)))
		}
	}
	t.RootEncrypted = t.root().Encrypted
	return t, cmp.Or(err, t.addTags(in.TagSpecification))
}

// addTags adds to the tags that instances and their volumes are launched with.
func (t *Template) addTags(specs []tagSpecification) error {
	instanceTags, instanceErr := addTags(t.instanceTags, tagsOfKind(instanceKind, specs))
	volumeTags, volumeErr := addTags(t.volumeTags, tagsOfKind(volumeKind, specs))
	t.instanceTags, t.volumeTags = instanceTags, volumeTags
	return cmp.Or(instanceErr, volumeErr)
}

// overlaid returns the settings of one launch: those of the version, with data laid over them and more tags.
func (t *Template) overlaid(data *query.Node, specs []tagSpecification) (*Template, error) {
	merged, err := newTemplate(overlay(t.data, data))
	if err != nil {
		return nil, err
	}
	merged.ID, merged.Name, merged.Version = t.ID, t.Name, t.Version
	return merged, merged.addTags(specs)
}
