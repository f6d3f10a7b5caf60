package ec2

type describeInterfacesInput struct {
	listRequest
	managedRequest
	IDs []string `wire:"NetworkInterfaceId"`
}

func (in describeInterfacesInput) validate() error {
	return in.refuseIDsWithPaging("networkInterfaceIdSet", in.IDs)
}

func (s *Service) interfaceID(in instanceAt) string {
	return s.ids.format(interfaceKind.prefix, in.seq)
}

type interfaceXML struct {
	NetworkInterfaceID, InterfaceType, Status, OwnerID    string
	Description                                           string `wire:",keepempty"`
	SubnetID, VpcID, AvailabilityZone, AvailabilityZoneID string
	PrivateIPAddress                                      string `wire:"privateIpAddress"`
	GroupSet                                              []groupNameXML
	Attachment                                            interfaceAttachmentXML
}

type interfaceAttachmentXML struct {
	AttachmentID, InstanceID, InstanceOwnerID, Status string
	DeviceIndex                                       int
	DeleteOnTermination                               bool
}

// describeNetworkInterfaces lists each instance's primary interface, which is how a caller learns what holds a subnet
// or a security group. An interface has no record of its own, and goes when its instance has terminated.
func (s *Service) describeNetworkInterfaces(r reading, in describeInterfacesInput) (any, error) {
	l := s.instanceListing(r.at)
	l.what, l.kind = "network interfaces", interfaceKind
	l.visible = func(in instanceAt) bool { return in.existedAt(r.at) && in.state != Terminated }
	l.find = func(id string) (instanceAt, bool) {
		seq, ok := s.ids.parse(interfaceKind.prefix, id)
		if in := s.instances.at(seq); ok && in != nil {
			return instanceAt{in, in.timeline.at(r.at)}, true
		}
		return instanceAt{}, false
	}
	l.filters = filters[instanceAt]{
		tags:  func(instanceAt) []Tag { return nil },
		lists: map[string]func(instanceAt) []string{"group-id": func(in instanceAt) []string { return s.groupIDsOf(in.instance) }},
		fields: map[string]func(instanceAt) string{
			"attachment.instance-id":       func(in instanceAt) string { return in.id },
			"attachment.instance-owner-id": always[instanceAt](s.opts.Account),
			"availability-zone":            func(in instanceAt) string { return in.subnet.zone.Name },
			"description":                  always[instanceAt](""),
			"interface-type":               always[instanceAt]("interface"),
			"network-interface-id":         s.interfaceID,
			"private-ip-address":           instanceAt.privateIP,
			"requester-id":                 always[instanceAt](""),
			"status":                       always[instanceAt]("in-use"),
			"subnet-id":                    func(in instanceAt) string { return in.subnet.id },
			"vpc-id":                       func(in instanceAt) string { return in.subnet.vpc.id },
		},
	}
	instances, next, err := l.list(r, in.listRequest, in.IDs)
	return struct {
		NetworkInterfaceSet []interfaceXML
		NextToken           string
	}{mapped(instances, func(in instanceAt) interfaceXML {
		n := in.subnet
		return interfaceXML{
			s.interfaceID(in), "interface", "in-use", s.opts.Account, "", n.id, n.vpc.id, n.zone.Name, n.zone.ID,
			in.privateIP(), s.groupsOf(in.instance),
			interfaceAttachmentXML{s.ids.format("eni-attach-", in.seq), in.id, s.opts.Account, "attached", 0, true},
		}
	}), next}, err
}
