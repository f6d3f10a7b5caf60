package ec2

import (
	"cmp"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

type flagXML struct{ Value bool }

// vpcAttributes only read back. In a request or a reply, all but one are nil.
type vpcAttributes struct {
	DNSSupport   *flagXML `wire:"EnableDnsSupport"`
	DNSHostnames *flagXML `wire:"EnableDnsHostnames"`
	UsageMetrics *flagXML `wire:"EnableNetworkAddressUsageMetrics"`
}

func (call) describeVPCAttribute(v *vpc, in *struct{ Attribute string }) (any, error) {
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

func (call) modifyVPCAttribute(v *vpc, in *vpcAttributes) (change, error) {
	refusal := cmp.Or(
		texts.EC2OneAttribute.If(len(api.Remove([]*flagXML{in.DNSSupport, in.DNSHostnames, in.UsageMetrics}, nil)) != 1),
		texts.EC2HostnamesNeedDNS.If(in.DNSHostnames != nil && in.DNSHostnames.Value && v.noDNS),
	)
	return acknowledged(func() {
		v.noDNS = !api.ValueOr(in.DNSSupport, flagXML{!v.noDNS}).Value
		v.dnsHostnames = api.ValueOr(in.DNSHostnames, flagXML{v.dnsHostnames}).Value
		v.usageMetrics = api.ValueOr(in.UsageMetrics, flagXML{v.usageMetrics}).Value
	}), refusal
}

type subnetAttributes struct {
	MapPublicIP *flagXML `wire:"MapPublicIpOnLaunch"`
}

func (call) modifySubnetAttribute(n *subnet, in *subnetAttributes) (change, error) {
	return acknowledged(func() { n.mapPublicIP = in.MapPublicIP.Value }), texts.EC2OneAttribute.If(in.MapPublicIP == nil)
}
