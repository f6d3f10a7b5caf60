package ec2

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

const maxSecurityGroups = 10_000

// securityGroup keeps rules only so that they read back and hold other groups: nothing here carries traffic.
type securityGroup struct {
	resource
	name, description string
	vpc               *vpc
	rules             []*rule
}

// addSecurityGroup adds a group with the rule that lets all IPv4 traffic out (NET-08).
func (s *Service) addSecurityGroup(g *securityGroup) *securityGroup {
	g.id = s.ids.format(securityGroupKind.prefix, s.securityGroups.last+1)
	s.securityGroups.add(g)
	g.vpc.groups = append(g.vpc.groups, g)
	s.addRule(g, resource{created: g.created}, &rule{permission: permission{true, allTraffic, peer{CidrIpv4: "0.0.0.0/0"}}})
	return g
}

// addDefaultSecurityGroup gives a new VPC its first group, which lets its members reach each other (NET-06).
func (s *Service) addDefaultSecurityGroup(v *vpc) {
	g := s.addSecurityGroup(&securityGroup{
		resource: resource{created: v.created}, name: "default", description: "default VPC security group", vpc: v,
	})
	v.defaultGroups = []securityGroupRef{{g.id, g.name}}
	s.addRule(g, resource{created: g.created}, &rule{permission: permission{false, allTraffic, peer{peerGroup: g.id}}})
}

func (v *vpc) groupNamed(name string) *securityGroup {
	g, _ := api.Find(v.groups, func(g *securityGroup) bool { return strings.EqualFold(g.name, name) })
	return g
}

// securityGroupRef names a group by its id or, in the default VPC, by its name.
type securityGroupRef struct{ GroupID, GroupName string }

func (ref securityGroupRef) find(c call) (*securityGroup, error) {
	if ref.GroupID != "" || ref.GroupName == "" {
		return findOne(c, securityGroupKind, "GroupId", ref.GroupID, c.securityGroups.get)
	}
	g := c.defaultVPC.groupNamed(ref.GroupName)
	return g, texts.EC2GroupNotInVPC.If(g == nil, ref.GroupName, c.defaultVPC.id)
}

// groupsOf returns an instance's security groups: those that it was launched with, or else its VPC's default.
func (s *Service) groupsOf(in *instance) []securityGroupRef {
	v := in.subnet.vpc
	if len(in.template.SecurityGroups) == 0 {
		return v.defaultGroups
	}
	return api.Each(in.template.SecurityGroups, func(idOrName string) securityGroupRef {
		if strings.HasPrefix(idOrName, securityGroupKind.prefix) {
			return securityGroupRef{idOrName, api.ValueOr(s.securityGroups.get(idOrName), securityGroup{}).name}
		}
		g := api.ValueOr(v.groupNamed(idOrName), securityGroup{name: idOrName})
		return securityGroupRef{g.id, g.name}
	})
}

// groupText is what a group's name and description, and a rule's description, may be.
var groupText = regexp.MustCompile(`^[a-zA-Z0-9. _\-:/()#,@\[\]+=&;{}!$*]{0,255}$`)

type createGroupInput struct{ GroupName, GroupDescription, VpcID string }

func (in createGroupInput) Validate() error {
	return cmp.Or(
		texts.EC2Missing.If(in.GroupName == "", "GroupName"),
		texts.EC2Missing.If(in.GroupDescription == "", "GroupDescription"),
		texts.EC2GroupNameIsID.If(strings.HasPrefix(strings.ToLower(in.GroupName), securityGroupKind.prefix), in.GroupName),
		texts.EC2GroupNameReserved.If(strings.EqualFold(in.GroupName, "default"), in.GroupName),
		texts.EC2GroupName.If(!groupText.MatchString(in.GroupName)),
		texts.EC2GroupDescription.If(!groupText.MatchString(in.GroupDescription)),
	)
}

func (c call) createSecurityGroup(in *createGroupInput) (change, error) {
	v, err := c.vpc(cmp.Or(in.VpcID, c.defaultVPC.id))
	if err == nil && v.groupNamed(in.GroupName) != nil {
		err = texts.EC2GroupNameTaken.Err(in.GroupName, v.id)
	}
	r, tagsErr := c.newResource(securityGroupKind)
	full := texts.EC2LimitReached.If(c.securityGroups.len() >= maxSecurityGroups, maxSecurityGroups, "security groups")
	return func() any {
		g := c.addSecurityGroup(&securityGroup{resource: r, name: in.GroupName, description: in.GroupDescription, vpc: v})
		return struct {
			Return                    bool
			GroupID, SecurityGroupArn string
			TagSet                    api.Tags
		}{true, g.id, c.arn(securityGroupKind, g.id), g.tags}
	}, cmp.Or(err, full, tagsErr)
}

type describeGroupsInput struct {
	listInput
	GroupName []string
}

type securityGroupXML struct {
	securityGroupRef
	GroupDescription, OwnerID, VpcID, SecurityGroupArn string
	Ingress                                            []permissionXML `wire:"ipPermissions"`
	Egress                                             []permissionXML `wire:"ipPermissionsEgress"`
	TagSet                                             api.Tags
}

var securityGroupAliases = map[string]string{
	"description":                   "group-description",
	"ip-permission.group-id":        "ip-permissions.groups.group-id",
	"egress.ip-permission.group-id": "ip-permissions-egress.groups.group-id",
}

func (c call) describeSecurityGroups(in *describeGroupsInput) (any, error) {
	asked := in.listInput
	for _, name := range in.GroupName {
		g, err := securityGroupRef{GroupName: name}.find(c)
		if err != nil {
			return nil, err
		}
		asked.GroupID = append(asked.GroupID, g.id)
	}
	l := tableListing("SecurityGroupInfo", securityGroupKind, &c.securityGroups, func(g *securityGroup) securityGroupXML {
		return securityGroupXML{
			securityGroupRef{g.id, g.name}, g.description, c.opts.Account.ID, g.vpc.id, c.arn(securityGroupKind, g.id),
			c.permissionsXML(g.rules, false), c.permissionsXML(g.rules, true), g.tags,
		}
	})
	if l.aliases = securityGroupAliases; len(in.GroupID) > 0 {
		l.limits.notWith = "securityGroupIdSet"
	}
	return l.describe(c, &asked)
}
