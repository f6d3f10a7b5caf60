package ec2

import (
	"cmp"
	"errors"
	"maps"
	"net/url"
	"slices"
	"time"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
	"github.com/asgkit/asgkit/internal/apitable"
)

var operations = map[string]api.Handler[call]{
	"DescribeInstances":      api.Handle(call.describeInstances),
	"DescribeInstanceStatus": api.Handle(call.describeInstanceStatus),
	"RunInstances":           api.Handle(call.runInstances),
	"StartInstances":         api.Handle(call.startInstances),
	"StopInstances":          api.Handle(call.stopInstances),
	"TerminateInstances":     api.Handle(call.terminateInstances),

	"CreateFleet":    api.Handle(call.createFleet),
	"DeleteFleets":   api.Handle(call.deleteFleets),
	"DescribeFleets": api.Handle(call.describeFleets),

	"CreateTags":   api.Handle(call.createTags),
	"DeleteTags":   api.Handle(call.deleteTags),
	"DescribeTags": api.Handle(call.describeTags),

	"CreateLaunchTemplate":           api.Handle(call.createLaunchTemplate),
	"CreateLaunchTemplateVersion":    onNamed(call.createLaunchTemplateVersion),
	"DeleteLaunchTemplate":           onNamed(call.deleteLaunchTemplate),
	"DeleteLaunchTemplateVersions":   onNamed(call.deleteLaunchTemplateVersions),
	"DescribeLaunchTemplates":        api.Handle(call.describeLaunchTemplates),
	"DescribeLaunchTemplateVersions": api.Handle(call.describeLaunchTemplateVersions),
	"ModifyLaunchTemplate":           onNamed(call.modifyLaunchTemplate),

	"DeleteVolume":    api.On("VolumeId", call.volume, call.deleteVolume),
	"DescribeVolumes": api.Handle(call.describeVolumes),

	"DescribeAvailabilityZones":     api.Handle(call.describeAvailabilityZones),
	"DescribeInstanceTypes":         api.Handle(call.describeInstanceTypes),
	"DescribeInstanceTypeOfferings": api.Handle(call.describeOfferings),

	"DeregisterImage": api.On("ImageId", call.image, call.deregisterImage),
	"DescribeImages":  api.Handle(call.describeImages),
	"RegisterImage":   api.Handle(call.registerImage),

	"CreateVpc":                 api.Handle(call.createVPC),
	"DeleteVpc":                 api.On("VpcId", call.vpc, call.deleteVPC),
	"DescribeVpcs":              api.Handle(call.describeVPCs),
	"DescribeVpcAttribute":      api.On("VpcId", call.vpc, call.describeVPCAttribute),
	"ModifyVpcAttribute":        api.On("VpcId", call.vpc, call.modifyVPCAttribute),
	"CreateSubnet":              api.On("VpcId", call.vpc, call.createSubnet),
	"DeleteSubnet":              api.On("SubnetId", call.subnet, call.deleteSubnet),
	"DescribeSubnets":           api.Handle(call.describeSubnets),
	"ModifySubnetAttribute":     api.On("SubnetId", call.subnet, call.modifySubnetAttribute),
	"DescribeNetworkInterfaces": api.Handle(call.describeNetworkInterfaces),

	"CreateInternetGateway":    api.Handle(call.createGateway),
	"AttachInternetGateway":    api.On("InternetGatewayId", call.gateway, call.attachGateway),
	"DetachInternetGateway":    api.On("InternetGatewayId", call.gateway, call.detachGateway),
	"DeleteInternetGateway":    api.On("InternetGatewayId", call.gateway, call.deleteGateway),
	"DescribeInternetGateways": api.Handle(call.describeGateways),

	"CreateRouteTable":             api.On("VpcId", call.vpc, call.createRouteTable),
	"DeleteRouteTable":             api.On("RouteTableId", call.routeTable, call.deleteRouteTable),
	"DescribeRouteTables":          api.Handle(call.describeRouteTables),
	"AssociateRouteTable":          api.On("RouteTableId", call.routeTable, call.associateRouteTable),
	"ReplaceRouteTableAssociation": api.On("RouteTableId", call.routeTable, call.replaceAssociation),
	"DisassociateRouteTable":       api.Handle(call.disassociateRouteTable),
	"CreateRoute":                  api.On("RouteTableId", call.routeTable, call.createRoute),
	"ReplaceRoute":                 api.On("RouteTableId", call.routeTable, call.replaceRoute),
	"DeleteRoute":                  api.On("RouteTableId", call.routeTable, call.deleteRoute),

	"CreateSecurityGroup":           api.Handle(call.createSecurityGroup),
	"DeleteSecurityGroup":           onNamed(call.deleteSecurityGroup),
	"DescribeSecurityGroups":        api.Handle(call.describeSecurityGroups),
	"DescribeSecurityGroupRules":    api.Handle(call.describeSecurityGroupRules),
	"AuthorizeSecurityGroupIngress": onNamed(call.authorize),
	"AuthorizeSecurityGroupEgress":  onNamed(call.authorize),
	"RevokeSecurityGroupIngress":    onNamed(call.revoke),
	"RevokeSecurityGroupEgress":     onNamed(call.revoke),
}

// Operations returns the names of the operations that are modelled, sorted.
func Operations() []string { return slices.Sorted(maps.Keys(operations)) }

var ec2API = api.API{Title: "EC2", Model: apitable.EC2, Refuse: refuse, Dialect: query.EC2, AppendXML: query.AppendEC2Result}

// call is one request being carried out.
type call struct {
	*Service
	api.Call
	dryRun      bool
	clientToken string
	tagSpecs    []tagSpecification // for what the call creates
}

// asOf is the time that a read sees, which is earlier than now if it is stale.
func (c call) asOf() time.Time { return c.Now.Add(-c.Stale) }

// change is the output of a write's handler: it carries out a write that has passed every check, and returns the real
// output. Splitting a write in two is what makes a refused call, and a dry run, change nothing.
type change func() (output any)

// acknowledged is a change that has nothing to report.
func acknowledged(apply func()) change {
	return func() any {
		apply()
		return struct{ Return bool }{true}
	}
}

// idleFlags make no difference. Nothing here has an operating system to wait for, is managed by another service, is
// deprecated or disabled, or is missing from a region.
var idleFlags = []string{
	"Force", "SkipOsShutdown", "Hibernate", "IncludeManagedResources", "IncludeDeprecated", "IncludeDisabled",
	"IncludeUnsupportedInRegion", "AllAvailabilityZones",
}

// Prepare decodes a request. It touches no state, so it needs no lock.
func (s *Service) Prepare(action string, params url.Values) (query.Operation, error) {
	r, c := ec2API.Query(action, params), call{Service: s}
	r.Take("DryRun", &c.dryRun)
	r.Take("ClientToken", &c.clientToken)
	r.Take("TagSpecification", &c.tagSpecs)
	var ignored bool
	for _, flag := range idleFlags {
		r.Take(flag, &ignored)
	}
	token, tokenErr := tokenOf(action, c.clientToken, params)
	operation, err := api.Prepare(r, operations, func(served api.Call, run api.Run[call]) (any, error) {
		c.Call = served
		return c.serve(token, run)
	})
	return operation, cmp.Or(err, tokenErr)
}

func (c call) serve(token clientToken, run api.Run[call]) (any, error) {
	c.forget(c.Now)
	if first, ok := c.tokens.entries[token.key]; ok && !c.dryRun {
		return first.output, texts.EC2TokenMismatch.If(first.token != token)
	}
	output, err := run(c)
	apply, isWrite := output.(change)
	switch {
	case errors.Is(err, ErrPartlyApplied):
		apply()
		return nil, err
	case err != nil:
		return nil, api.RefusalIn(err)
	case c.dryRun:
		return nil, texts.EC2DryRun.Err()
	case isWrite:
		output = apply()
		c.remember(token, output)
	}
	return output, nil
}

// onNamed makes the handler of an operation on a resource that its input names in either of two ways.
func onNamed[T any, In interface{ find(call) (*T, error) }](run func(call, *T, *In) (change, error)) api.Handler[call] {
	return api.Handle(func(c call, in *In) (change, error) {
		item, err := (*in).find(c)
		if err != nil {
			return nil, err
		}
		return run(c, item, in)
	})
}
