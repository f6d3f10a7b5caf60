package ec2

import (
	"net/netip"

	"github.com/asgkit/asgkit/fake/internal/api"
)

type interfaceXML struct {
	NetworkInterfaceID, InterfaceType, Status, OwnerID, RequesterID string
	Description                                                     string `wire:",keepempty"`
	SubnetID, VpcID, AvailabilityZone, AvailabilityZoneID           string
	PrivateIPAddress                                                string `wire:"privateIpAddress"`
	GroupSet                                                        []securityGroupRef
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
	l := instanceListing(c, in, "NetworkInterfaceSet", "networkInterfaceIdSet", func(in *instance) interfaceXML {
		n, account := in.subnet, c.opts.Account.ID
		return interfaceXML{
			c.ids.format(interfaceKind.prefix, in.seq), "interface", "in-use", account, "", "", n.id, n.vpc.id, n.zone.Name, n.zone.ID,
			netip.AddrFrom4(in.address).String(), c.groupsOf(in),
			interfaceAttachmentXML{c.ids.format("eni-attach-", in.seq), in.id, account, "attached", 0, true},
		}
	})
	l.kind, l.aliases = interfaceKind, map[string]string{"group-id": "group.group-id"}
	l.tags = func(*instance) api.Tags { return nil }
	l.selected = func(in *instance) bool { return c.stateOf(in) != Terminated }
	l.get = func(id string) *instance {
		if in := c.instances.at(c.ids.parse(interfaceKind.prefix, id)); in != nil && l.selected(in) {
			return in
		}
		return nil
	}
	return l.describe(c, in)
}
