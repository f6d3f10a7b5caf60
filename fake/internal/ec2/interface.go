package ec2

import "github.com/asgkit/asgkit/fake/internal/api"

type interfaceXML struct {
	NetworkInterfaceID, InterfaceType, Status, OwnerID, RequesterID string
	Description                                                     string `wire:",keepempty"`
	SubnetID, VpcID, AvailabilityZone, AvailabilityZoneID           string
	PrivateIPAddress                                                string `wire:"privateIpAddress"`
	GroupSet                                                        []groupNameXML
	Attachment                                                      interfaceAttachmentXML
}

type interfaceAttachmentXML struct {
	AttachmentID, InstanceID, InstanceOwnerID, Status string
	DeviceIndex                                       int
	DeleteOnTermination                               bool
}

// describeNetworkInterfaces lists each instance's primary interface, which is how a caller learns what holds a subnet
// or a security group. An interface has no record of its own, and goes when its instance has terminated.
func (c call) describeNetworkInterfaces(in *listInput) (any, error) {
	l := instanceListing(c, "NetworkInterfaceSet", "networkInterfaceIdSet", func(in instanceAt) interfaceXML {
		n, account := in.subnet, c.opts.Account.ID
		return interfaceXML{
			c.ids.format(interfaceKind.prefix, in.seq), "interface", "in-use", account, "", "", n.id, n.vpc.id, n.zone.Name, n.zone.ID,
			in.privateIP(), c.groupsOf(in.instance),
			interfaceAttachmentXML{c.ids.format("eni-attach-", in.seq), in.id, account, "attached", 0, true},
		}
	})
	l.kind, l.aliases = interfaceKind, map[string]string{"group-id": "group.group-id"}
	l.tags = func(instanceAt) api.Tags { return nil }
	l.visible = func(in instanceAt) bool { return in.existedAt(c.asOf()) && in.state != Terminated }
	l.find = func(id string) (instanceAt, bool) {
		seq, ok := c.ids.parse(interfaceKind.prefix, id)
		if in := c.instances.at(seq); ok && in != nil {
			return instanceAt{in, in.timeline.at(c.asOf())}, true
		}
		return instanceAt{}, false
	}
	return l.describe(c, in)
}
