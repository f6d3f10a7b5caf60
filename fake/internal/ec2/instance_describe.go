package ec2

import (
	"iter"
	"maps"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"time"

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

// privateIP is drawn from 10.0.0.0/8 whatever the subnet, so that it is unique even in a group too large for its own.
func (in instanceAt) privateIP() string {
	n := in.seq + 3 // a network's first four addresses are reserved
	return in.whileNetworked(netip.AddrFrom4([4]byte{10, byte(n >> 16), byte(n >> 8), byte(n)}).String())
}

func (in instanceAt) lifecycle() string {
	if in.spot {
		return "spot"
	}
	return ""
}

// privateDNSName returns the name that goes with an instance's private address, if it has one.
func (s *Service) privateDNSName(ip string) string {
	switch host := strings.ReplaceAll(ip, ".", "-"); {
	case ip == "":
		return ""
	case s.opts.Region == "us-east-1":
		return "ip-" + host + ".ec2.internal"
	default:
		return "ip-" + host + "." + s.opts.Region + ".compute.internal"
	}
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

// instanceListing has the filters that DescribeInstances and DescribeInstanceStatus share.
func (s *Service) instanceListing(at time.Time) listing[instanceAt] {
	return listing[instanceAt]{
		what: "instances", kind: instanceKind, limits: pageLimits{min: 5, max: 1000, clamp: true},
		filters: filters[instanceAt]{fields: map[string]func(instanceAt) string{
			"availability-zone":    func(in instanceAt) string { return in.subnet.zone.Name },
			"availability-zone-id": func(in instanceAt) string { return in.subnet.zone.ID },
			"instance-state-code":  func(in instanceAt) string { return strconv.Itoa(in.state.code()) },
			"instance-state-name":  func(in instanceAt) string { return string(in.state) },
		}},
		find: func(id string) (instanceAt, bool) {
			in, ok := s.instances.find(id)
			if !ok {
				return instanceAt{}, false
			}
			return instanceAt{in, in.timeline.at(at)}, true
		},
		from: func(start uint64) iter.Seq2[uint64, instanceAt] {
			return converted(s.instances.from(start), func(in *instance) instanceAt {
				return instanceAt{in, in.timeline.at(at)}
			})
		},
		visible: func(in instanceAt) bool { return in.existedAt(at) },
	}
}

// managedRequest accepts a flag that makes no difference, since no other service manages anything here.
type managedRequest struct{ IncludeManagedResources bool }

type describeInstancesInput struct {
	listRequest
	managedRequest
	IDs []string `wire:"InstanceId"`
}

func (in describeInstancesInput) validate() error {
	return in.refuseIDsWithPaging("instancesSet", in.IDs)
}

func (s *Service) describeInstances(r reading, in describeInstancesInput) (any, error) {
	l := s.instanceListing(r.at)
	l.filters.tags = func(in instanceAt) []Tag { return in.tags }
	l.filters.lists = map[string]func(instanceAt) []string{
		"instance.group-id": func(in instanceAt) []string { return s.groupIDsOf(in.instance) },
		"block-device-mapping.volume-id": func(in instanceAt) []string {
			return mapped(s.mappings(in), func(m mappingXML) string { return m.Ebs.VolumeID })
		},
	}
	maps.Copy(l.filters.fields, map[string]func(instanceAt) string{
		"architecture":       s.architecture,
		"client-token":       func(in instanceAt) string { return in.template.clientToken },
		"image-id":           func(in instanceAt) string { return in.template.ImageID },
		"instance-id":        func(in instanceAt) string { return in.id },
		"instance-lifecycle": instanceAt.lifecycle,
		"instance-type":      func(in instanceAt) string { return in.typ },
		"key-name":           func(in instanceAt) string { return in.template.KeyName },
		"owner-id":           always[instanceAt](s.opts.Account),
		"private-dns-name":   func(in instanceAt) string { return s.privateDNSName(in.privateIP()) },
		"private-ip-address": instanceAt.privateIP,
		"reservation-id":     s.reservationID,
		"subnet-id":          func(in instanceAt) string { return in.whileNetworked(in.subnet.id) },
		"vpc-id":             func(in instanceAt) string { return in.whileNetworked(in.subnet.vpc.id) },
	})
	instances, next, err := l.list(r, in.listRequest, in.IDs)
	return struct {
		ReservationSet []reservationXML
		NextToken      string
	}{s.reservations(instances), next}, err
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
	TagSet                                                             []Tag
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
	described := mapped(instances, s.instanceXML)
	reservations := make([]reservationXML, 0, len(instances))
	start := 0
	for i, in := range instances {
		if id := s.reservationID(in); i == 0 || id != reservations[len(reservations)-1].ReservationID {
			reservations, start = append(reservations, reservationXML{ReservationID: id, OwnerID: s.opts.Account}), i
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
		x.IamInstanceProfile = &profileXML{"arn:aws:iam::" + s.opts.Account + ":instance-profile/" + t.Profile.Name}
	}
	return x
}

type describeInstanceStatusInput struct {
	describeInstancesInput
	IncludeAllInstances bool
}

const maxStatusIDs = 100

func (in describeInstanceStatusInput) validate() error {
	if len(in.IDs) > maxStatusIDs {
		return texts.EC2TooManyStatusIDs.Err(len(in.IDs), maxStatusIDs)
	}
	return in.describeInstancesInput.validate()
}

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

func (s *Service) describeInstanceStatus(r reading, in describeInstanceStatusInput) (any, error) {
	l := s.instanceListing(r.at)
	l.what = "instance statuses"
	for _, name := range []string{"instance-status", "system-status"} {
		l.filters.fields[name+".status"] = func(in instanceAt) string { return in.checks().Status }
	}
	if !in.IncludeAllInstances {
		in.Filters = append(slices.Clip(in.Filters), filter{"instance-state-name", []string{string(Running)}})
	}
	instances, next, err := l.list(r, in.listRequest, in.IDs)
	return struct {
		InstanceStatusSet []instanceStatusXML
		NextToken         string
	}{mapped(instances, func(in instanceAt) instanceStatusXML {
		return instanceStatusXML{in.id, in.subnet.zone.Name, in.subnet.zone.ID, in.state.xml(), in.checks(), in.checks()}
	}), next}, err
}
