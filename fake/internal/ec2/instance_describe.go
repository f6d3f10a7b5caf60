package ec2

import (
	"cmp"
	"time"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// stateOf returns an instance's state at the time of the read.
func (c call) stateOf(in *instance) State { return in.timeline.at(c.asOf()) }

// whileNetworked returns value, or nothing for a terminated instance, which has left its network.
func (c call) whileNetworked(in *instance, value string) string {
	if c.stateOf(in) == Terminated {
		return ""
	}
	return value
}

func (in *instance) lifecycle() string {
	if in.spot {
		return "spot"
	}
	return ""
}

// candidates returns those of the instances that can pass the filters.
func (s *Service) candidates(instances *sequence[instance], filters []filter) source[instance] {
	return narrow(instances.from, filters, func(filter, value string, few *sequence[instance]) bool {
		var seqs []uint64
		switch filter {
		case "instance-id", "attachment.instance-id":
			seqs = []uint64{api.ValueOr(s.instances.get(value), instance{}).seq}
		case "network-interface-id":
			seqs = []uint64{s.ids.parse(interfaceKind.prefix, value)}
		case "volume-id", "block-device-mapping.volume-id":
			seqs = []uint64{s.ids.parse(volumeKind.prefix, value) >> diskBits}
		case "private-ip-address", "private-dns-name":
			seqs = s.instancesAt(value)
		default:
			return false
		}
		for _, seq := range seqs {
			few.insert(seq, instances.at(seq))
		}
		return true
	})
}

func (s *Service) reservationID(in *instance) string {
	return s.ids.format("r-", in.seq-uint64(in.launchIndex))
}

// instanceListing lists what shows an instance, or a part of one.
func instanceListing[X any](c call, in *listInput, set, notWith string, show func(*instance) X) listing[instance, X] {
	return listing[instance, X]{
		set: set, kind: instanceKind, limits: pageLimits{clamp: true, notWith: notWith}, show: show,
		get: c.instances.get, from: c.candidates(&c.instances.sequence, in.Filters),
	}
}

var instanceAliases = map[string]string{
	"instance.group-id": "group.group-id", "block-device-mapping.volume-id": "block-device-mapping.ebs.volume-id",
}

func (c call) describeInstances(in *listInput) (any, error) {
	l := instanceListing(c, in, "ReservationSet", "instancesSet", c.instanceXML)
	l.aliases, l.tags = instanceAliases, tagsOf[instance]
	l.fields = map[string]func(*instance) string{
		"availability-zone":    func(in *instance) string { return in.subnet.zone.Name },
		"availability-zone-id": func(in *instance) string { return in.subnet.zone.ID },
		"image-id":             func(in *instance) string { return in.template.ImageID },
		"instance-id":          func(in *instance) string { return in.id },
		"instance-lifecycle":   (*instance).lifecycle,
		"instance-state-name":  func(in *instance) string { return string(c.stateOf(in)) },
		"instance-type":        func(in *instance) string { return in.typ },
		"owner-id":             func(*instance) string { return c.opts.Account.ID },
		"reservation-id":       c.reservationID,
		"subnet-id":            func(in *instance) string { return c.whileNetworked(in, in.subnet.id) },
		"vpc-id":               func(in *instance) string { return c.whileNetworked(in, in.subnet.vpc.id) },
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
	IamInstanceProfile                                                 *InstanceProfile
	GroupSet                                                           []securityGroupRef
	Monitoring                                                         status
	RootDeviceName, RootDeviceType, VirtualizationType                 string
	BlockDeviceMapping                                                 []mappingXML
	TagSet                                                             api.Tags
}

type (
	placementXML struct{ AvailabilityZone, AvailabilityZoneID, Tenancy string }
	status       struct{ State string }
	stateXML     struct {
		Code int
		Name State
	}
)

func (s State) xml() stateXML { return stateXML{s.code(), s} }

// reservations puts neighbours that one RunInstances call launched together.
func (c call) reservations(instances []*instance) []reservationXML {
	described := api.Each(instances, c.instanceXML)
	reservations := make([]reservationXML, 0, len(instances))
	start := 0
	for i, in := range instances {
		if id := c.reservationID(in); i == 0 || id != reservations[len(reservations)-1].ReservationID {
			reservations, start = append(reservations, reservationXML{ReservationID: id, OwnerID: c.opts.Account.ID}), i
		}
		reservations[len(reservations)-1].Instances = described[start : i+1]
	}
	return reservations
}

func (c call) instanceXML(in *instance) instanceXML {
	t, state := in.template, c.stateOf(in)
	known, _ := c.InstanceType(in.typ)
	x := instanceXML{
		InstanceID: in.id, ImageID: t.ImageID, InstanceType: in.typ, Architecture: cmp.Or(known.Architecture, x86),
		InstanceLifecycle: in.lifecycle(), InstanceState: state.xml(),
		LaunchTime: in.created.Truncate(time.Second), AmiLaunchIndex: in.launchIndex,
		Placement: placementXML{in.subnet.zone.Name, in.subnet.zone.ID, "default"}, GroupSet: c.groupsOf(in),
		KeyName: t.KeyName, ClientToken: t.clientToken, Monitoring: status{"disabled"},
		RootDeviceName: t.root().Name, RootDeviceType: "ebs", VirtualizationType: "hvm",
		BlockDeviceMapping: []mappingXML{}, TagSet: in.tags,
	}
	if state != Terminated {
		x.SubnetID, x.VpcID = in.subnet.id, in.subnet.vpc.id
		x.PrivateIPAddress, x.PrivateDNSName = c.addressOf(in)
		x.BlockDeviceMapping = api.Each(c.volumesIn(in, state), volume.mapping)
	}
	if t.Monitored {
		x.Monitoring.State = "enabled"
	}
	if t.Profile.Arn != "" {
		x.IamInstanceProfile = &InstanceProfile{Arn: t.Profile.Arn}
	} else if t.Profile.Name != "" {
		x.IamInstanceProfile = &InstanceProfile{Arn: c.opts.Account.IAM("instance-profile/" + t.Profile.Name)}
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
func (in *instance) checks(state State) checksXML {
	switch {
	case state != Running:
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
	l := instanceListing(c, &in.listInput, "InstanceStatusSet", "instancesSet", func(in *instance) instanceStatusXML {
		state := c.stateOf(in)
		return instanceStatusXML{in.id, in.subnet.zone.Name, in.subnet.zone.ID, state.xml(), in.checks(state), in.checks(state)}
	})
	l.selected = func(one *instance) bool { return in.IncludeAllInstances || c.stateOf(one) == Running }
	return l.describe(c, &in.listInput)
}
