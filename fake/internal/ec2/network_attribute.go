package ec2

import (
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

type flagXML struct{ Value bool }

// vpcAttributes only read back. In a request or a reply, all but one are nil.
type vpcAttributes struct {
	DNSSupport   *flagXML `wire:"EnableDnsSupport"`
	DNSHostnames *flagXML `wire:"EnableDnsHostnames"`
	UsageMetrics *flagXML `wire:"EnableNetworkAddressUsageMetrics"`
}

type describeVPCAttributeInput struct {
	request
	VpcID, Attribute string
}

func (s *Service) describeVPCAttribute(r reading, in describeVPCAttributeInput) (any, error) {
	v, err := findOne(vpcKind, "VpcId", in.VpcID, func(id string) (*vpc, bool) {
		v, ok := s.vpcs.find(id)
		return v, ok && v.existedAt(r.at)
	})
	if err != nil {
		return nil, err
	}
	out := struct {
		VpcID string
		vpcAttributes
	}{VpcID: v.id}
	switch in.Attribute {
	case "enableDnsSupport":
		out.DNSSupport = &flagXML{!v.noDNS}
	case "enableDnsHostnames":
		out.DNSHostnames = &flagXML{v.dnsHostnames}
	default: // the API model allows only one more
		out.UsageMetrics = &flagXML{v.usageMetrics}
	}
	return out, nil
}

type modifyVPCInput struct {
	request
	vpcAttributes
	VpcID string
}

func (s *Service) modifyVPCAttribute(_ query.Env, in modifyVPCInput) (change, error) {
	v, err := findOne(vpcKind, "VpcId", in.VpcID, s.vpcs.find)
	switch {
	case err != nil:
		return nil, err
	case len(without([]*flagXML{in.DNSSupport, in.DNSHostnames, in.UsageMetrics}, nil)) != 1:
		return nil, texts.EC2OneAttribute.Err()
	case in.DNSHostnames != nil && in.DNSHostnames.Value && v.noDNS:
		return nil, texts.EC2HostnamesNeedDNS.Err()
	}
	return func() any {
		v.noDNS = !valueOr(in.DNSSupport, flagXML{!v.noDNS}).Value
		v.dnsHostnames = valueOr(in.DNSHostnames, flagXML{v.dnsHostnames}).Value
		v.usageMetrics = valueOr(in.UsageMetrics, flagXML{v.usageMetrics}).Value
		return done()
	}, nil
}

type modifySubnetInput struct {
	request
	SubnetID    string
	MapPublicIP *flagXML `wire:"MapPublicIpOnLaunch"`
}

func (s *Service) modifySubnetAttribute(_ query.Env, in modifySubnetInput) (change, error) {
	n, err := findOne(subnetKind, "SubnetId", in.SubnetID, s.subnets.find)
	if err == nil && in.MapPublicIP == nil {
		err = texts.EC2OneAttribute.Err()
	}
	return func() any {
		n.mapPublicIP = in.MapPublicIP.Value
		return done()
	}, err
}
