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
	"CreateLaunchTemplateVersion":    api.Handle(call.createLaunchTemplateVersion),
	"DeleteLaunchTemplate":           api.Handle(call.deleteLaunchTemplate),
	"DeleteLaunchTemplateVersions":   api.Handle(call.deleteLaunchTemplateVersions),
	"DescribeLaunchTemplates":        api.Handle(call.describeLaunchTemplates),
	"DescribeLaunchTemplateVersions": api.Handle(call.describeLaunchTemplateVersions),
	"ModifyLaunchTemplate":           api.Handle(call.modifyLaunchTemplate),

	"DeleteVolume":    on("VolumeId", volumeKind, call.findVolume, call.deleteVolume),
	"DescribeVolumes": api.Handle(call.describeVolumes),

	"DescribeAvailabilityZones":     api.Handle(call.describeAvailabilityZones),
	"DescribeInstanceTypes":         api.Handle(call.describeInstanceTypes),
	"DescribeInstanceTypeOfferings": api.Handle(call.describeOfferings),

	"DeregisterImage": on("ImageId", imageKind, call.findImage, call.deregisterImage),
	"DescribeImages":  api.Handle(call.describeImages),
	"RegisterImage":   api.Handle(call.registerImage),

	"CreateVpc":                 api.Handle(call.createVPC),
	"DeleteVpc":                 onVPC(call.deleteVPC),
	"DescribeVpcs":              api.Handle(call.describeVPCs),
	"DescribeVpcAttribute":      onVPC(call.describeVPCAttribute),
	"ModifyVpcAttribute":        onVPC(call.modifyVPCAttribute),
	"CreateSubnet":              onVPC(call.createSubnet),
	"DeleteSubnet":              onSubnet(call.deleteSubnet),
	"DescribeSubnets":           api.Handle(call.describeSubnets),
	"ModifySubnetAttribute":     onSubnet(call.modifySubnetAttribute),
	"DescribeNetworkInterfaces": api.Handle(call.describeNetworkInterfaces),

	"CreateInternetGateway":    api.Handle(call.createGateway),
	"AttachInternetGateway":    onGateway(call.attachGateway),
	"DetachInternetGateway":    onGateway(call.detachGateway),
	"DeleteInternetGateway":    onGateway(call.deleteGateway),
	"DescribeInternetGateways": api.Handle(call.describeGateways),

	"CreateRouteTable":             onVPC(call.createRouteTable),
	"DeleteRouteTable":             onRouteTable(call.deleteRouteTable),
	"DescribeRouteTables":          api.Handle(call.describeRouteTables),
	"AssociateRouteTable":          onRouteTable(call.associateRouteTable),
	"ReplaceRouteTableAssociation": onRouteTable(call.replaceAssociation),
	"DisassociateRouteTable":       api.Handle(call.disassociateRouteTable),
	"CreateRoute":                  onRouteTable(call.createRoute),
	"ReplaceRoute":                 onRouteTable(call.replaceRoute),
	"DeleteRoute":                  onRouteTable(call.deleteRoute),

	"CreateSecurityGroup":           api.Handle(call.createSecurityGroup),
	"DeleteSecurityGroup":           api.Handle(call.deleteSecurityGroup),
	"DescribeSecurityGroups":        api.Handle(call.describeSecurityGroups),
	"DescribeSecurityGroupRules":    api.Handle(call.describeSecurityGroupRules),
	"AuthorizeSecurityGroupIngress": api.Handle(authorize(false)),
	"AuthorizeSecurityGroupEgress":  api.Handle(authorize(true)),
	"RevokeSecurityGroupIngress":    api.Handle(revoke(false)),
	"RevokeSecurityGroupEgress":     api.Handle(revoke(true)),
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

// Prepare decodes a request. It touches no state, so it needs no lock.
func (s *Service) Prepare(action string, params url.Values) (query.Operation, error) {
	r, c := ec2API.Query(action, params), call{Service: s}
	r.Take("DryRun", &c.dryRun)
	r.Take("ClientToken", &c.clientToken)
	r.Take("IncludeManagedResources", new(bool)) // no other service manages anything here
	token, tokenErr := tokenOf(action, c.clientToken, params)
	operation, err := api.Prepare(r, operations, func(served api.Call, run api.Run[call]) (any, error) {
		c.Call = served
		return c.serve(token, run)
	})
	return operation, cmp.Or(err, tokenErr)
}

func (c call) serve(token clientToken, run api.Run[call]) (any, error) {
	c.forget(c.Now)
	if first, ok := c.tokens.uses[token.key]; ok && !c.dryRun {
		return first.replay(token)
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
		c.tokens.remember(token, output)
	}
	return output, nil
}

// on makes the handler of an operation on the resource whose id a member holds.
func on[T, In, Out any](
	member string, k kind, find func(call, string) (T, bool), run func(call, T, *In) (Out, error),
) api.Handler[call] {
	return api.On(member, func(c call, id string) (T, error) {
		return findOne(k, member, id, func(id string) (T, bool) { return find(c, id) })
	}, run)
}

func onVPC[In, Out any](run func(call, *vpc, *In) (Out, error)) api.Handler[call] {
	return on("VpcId", vpcKind, func(c call, id string) (*vpc, bool) { return c.vpcs.findAt(c.asOf(), id) }, run)
}

func onSubnet[In, Out any](run func(call, *subnet, *In) (Out, error)) api.Handler[call] {
	return on("SubnetId", subnetKind, func(c call, id string) (*subnet, bool) { return c.subnets.find(id) }, run)
}

func onGateway[In any](run func(call, *gateway, *In) (change, error)) api.Handler[call] {
	return on("InternetGatewayId", gatewayKind, func(c call, id string) (*gateway, bool) { return c.gateways.find(id) }, run)
}

func onRouteTable[In any](run func(call, *routeTable, *In) (change, error)) api.Handler[call] {
	return on("RouteTableId", routeTableKind, func(c call, id string) (*routeTable, bool) { return c.routeTables.find(id) }, run)
}
