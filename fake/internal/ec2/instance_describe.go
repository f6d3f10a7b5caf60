package ec2

import (
	"time"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// instanceAt is an instance with its state at the time of a read.
type instanceAt struct {
	*instance
	state State
}

// whileNetworked returns value, or nothing for a terminated instance, which has left its network.
func (in instanceAt) whileNetworked(value string) string {
	if in.state == Terminated {
		return ""
	}
	return value
}

func (in instanceAt) lifecycle() string {
	if in.spot {
		return "spot"
	}
	return ""
}

// instancesNamedBy returns the numbers of the few instances that a filter's value can be about. It returns false for a
// filter that many can match.
func (s *Service) instancesNamedBy(filter, value string) (seqs []uint64, indexed bool) {
	switch filter {
	case "instance-id", "attachment.instance-id":
		return []uint64{api.ValueOr(s.instances.get(value), instance{}).seq}, true
	case "network-interface-id":
		seq, _ := s.ids.parse(interfaceKind.prefix, value)
		return []uint64{seq}, true
	case "volume-id", "block-device-mapping.volume-id":
		position, _ := s.ids.parse(volumeKind.prefix, value)
		return []uint64{position >> diskBits}, true
	case "private-ip-address", "private-dns-name":
		return s.instancesAt(value), true
	}
	return nil, false
}

func (s *Service) reservationID(in instanceAt) string {
	return s.ids.format("r-", in.seq-uint64(in.launchIndex))
}

func (s *Service) architecture(in instanceAt) string {
	if t, ok := s.InstanceType(in.typ); ok {
		return t.Architecture
	}
	return x86
}

// instanceListing lists what shows an instance, or a part of one.
func instanceListing[X any](c call, set, notWith string, show func(instanceAt) X) listing[instanceAt, X] {
	at := c.asOf()
	asRead := func(in *instance) instanceAt { return instanceAt{in, in.timeline.at(at)} }
	return listing[instanceAt, X]{
		set: set, kind: instanceKind, limits: pageLimits{clamp: true, notWith: notWith}, show: show,
		from:    converted(c.instances.from, asRead),
		visible: func(in instanceAt) bool { return in.existedAt(at) },
		find: func(id string) (instanceAt, bool) {
			if in, ok := c.instances.find(id); ok {
				return asRead(in), true
			}
			return instanceAt{}, false
		},
		locate: func(filter, value string, found func(uint64, instanceAt)) bool {
			seqs, indexed := c.instancesNamedBy(filter, value)
			for _, seq := range seqs {
				if in := c.instances.at(seq); in != nil {
					found(seq, asRead(in))
				}
			}
			return indexed
		},
	}
}

var instanceAliases = map[string]string{
	"instance.group-id": "group.group-id", "block-device-mapping.volume-id": "block-device-mapping.ebs.volume-id",
}

func (c call) describeInstances(in *listInput) (any, error) {
	l := instanceListing(c, "ReservationSet", "instancesSet", c.instanceXML)
	l.aliases, l.tags = instanceAliases, func(in instanceAt) api.Tags { return in.tags }
	l.fields = map[string]func(instanceAt) string{
		"availability-zone":    func(in instanceAt) string { return in.subnet.zone.Name },
		"availability-zone-id": func(in instanceAt) string { return in.subnet.zone.ID },
		"image-id":             func(in instanceAt) string { return in.template.ImageID },
		"instance-id":          func(in instanceAt) string { return in.id },
		"instance-lifecycle":   instanceAt.lifecycle,
		"instance-state-name":  func(in instanceAt) string { return string(in.state) },
		"instance-type":        func(in instanceAt) string { return in.typ },
		"owner-id":             func(instanceAt) string { return c.opts.Account.ID },
		"reservation-id":       c.reservationID,
		"subnet-id":            func(in instanceAt) string { return in.whileNetworked(in.subnet.id) },
		"vpc-id":               func(in instanceAt) string { return in.whileNetworked(in.subnet.vpc.id) },
	}
	instances, token, err := l.page(c, in)
	return api.Listed(l.set, c.reservations(instances), "NextToken", token), err
}

type reservationXML struct {
	ReservationID, OwnerID string
	Instances              []instanceXML `wire:"instancesSet"`
}

type instanceXML struct {
	InstanceID, ImageID, InstanceType, Architecture, InstanceLifecycle string
	InstanceState                                                      stateXML
	LaunchTime                                                         time.Time
	AmiLaunchIndex                                                     int32
	Placement                                                          placementXML
	SubnetID, VpcID                                                    string
	PrivateIPAddress                                                   string `wire:"privateIpAddress"`
	PrivateDNSName                                                     string `wire:"privateDnsName,keepempty"`
	KeyName, ClientToken                                               string
	IamInstanceProfile                                                 *profileXML
	GroupSet                                                           []groupNameXML
	Monitoring                                                         struct{ State string }
	RootDeviceName, RootDeviceType, VirtualizationType                 string
	BlockDeviceMapping                                                 []mappingXML
	TagSet                                                             api.Tags
}

type (
	placementXML struct{ AvailabilityZone, AvailabilityZoneID, Tenancy string }
	profileXML   struct{ Arn string }
	stateXML     struct {
		Code int
		Name State
	}
)

func (s State) xml() stateXML { return stateXML{s.code(), s} }

// reservations puts neighbours that one RunInstances call launched together.
func (s *Service) reservations(instances []instanceAt) []reservationXML {
	described := api.Each(instances, s.instanceXML)
	reservations := make([]reservationXML, 0, len(instances))
	start := 0
	for i, in := range instances {
		if id := s.reservationID(in); i == 0 || id != reservations[len(reservations)-1].ReservationID {
			reservations, start = append(reservations, reservationXML{ReservationID: id, OwnerID: s.opts.Account.ID}), i
		}
		reservations[len(reservations)-1].Instances = described[start : i+1]
	}
	return reservations
}

func (s *Service) instanceXML(in instanceAt) instanceXML {
	t, ip := in.template, in.privateIP()
	x := instanceXML{
		InstanceID: in.id, ImageID: t.ImageID, InstanceType: in.typ, Architecture: s.architecture(in),
		InstanceLifecycle: in.lifecycle(), InstanceState: in.state.xml(),
		LaunchTime: in.created.Truncate(time.Second), AmiLaunchIndex: in.launchIndex,
		Placement: placementXML{in.subnet.zone.Name, in.subnet.zone.ID, "default"},
		SubnetID:  in.whileNetworked(in.subnet.id), VpcID: in.whileNetworked(in.subnet.vpc.id),
		PrivateIPAddress: ip, PrivateDNSName: s.privateDNSName(ip),
		KeyName: t.KeyName, ClientToken: t.clientToken,
		GroupSet:       s.groupsOf(in.instance),
		RootDeviceName: t.root().Name, RootDeviceType: "ebs", VirtualizationType: "hvm",
		BlockDeviceMapping: s.mappings(in), TagSet: in.tags,
	}
	x.Monitoring.State = "disabled"
	if t.Monitored {
		x.Monitoring.State = "enabled"
	}
	if t.Profile.Arn != "" {
		x.IamInstanceProfile = &profileXML{t.Profile.Arn}
	} else if t.Profile.Name != "" {
		x.IamInstanceProfile = &profileXML{s.opts.Account.IAM("instance-profile/" + t.Profile.Name)}
	}
	return x
}

type describeInstanceStatusInput struct {
	listInput
	IncludeAllInstances bool
}

const maxStatusIDs = 100

type (
	instanceStatusXML struct {
		InstanceID, AvailabilityZone, AvailabilityZoneID string
		InstanceState                                    stateXML
		InstanceStatus, SystemStatus                     checksXML
	}
	checksXML struct {
		Status  string
		Details []checkXML
	}
	checkXML struct{ Name, Status string }
)

// checks gives the instance's checks and the system's alike.
func (in instanceAt) checks() checksXML {
	switch {
	case in.state != Running:
		return checksXML{Status: "not-applicable"}
	case in.impaired:
		return checksXML{"impaired", []checkXML{{"reachability", "failed"}}}
	}
	return checksXML{"ok", []checkXML{{"reachability", "passed"}}}
}

func (c call) describeInstanceStatus(in *describeInstanceStatusInput) (any, error) {
	if len(in.InstanceID) > maxStatusIDs {
		return nil, texts.EC2TooManyStatusIDs.Err(len(in.InstanceID), maxStatusIDs)
	}
	l := instanceListing(c, "InstanceStatusSet", "instancesSet", func(in instanceAt) instanceStatusXML {
		return instanceStatusXML{in.id, in.subnet.zone.Name, in.subnet.zone.ID, in.state.xml(), in.checks(), in.checks()}
	})
	l.selected = func(one instanceAt) bool { return in.IncludeAllInstances || one.state == Running }
	return l.describe(c, &in.listInput)
}
