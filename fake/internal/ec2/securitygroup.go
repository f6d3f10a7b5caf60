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
	s.addRule(g, &rule{resource: resource{created: g.created}, permission: permission{
		egress: true, ports: allTraffic, peer: peer{cidr4: "0.0.0.0/0"},
	}})
	return g
}

// addDefaultSecurityGroup gives a new VPC its first group, which lets its members reach each other (NET-06).
func (s *Service) addDefaultSecurityGroup(v *vpc) {
	g := s.addSecurityGroup(&securityGroup{
		resource: resource{created: v.created}, name: "default", description: "default VPC security group", vpc: v,
	})
	v.defaultGroups = []groupNameXML{{g.id, g.name}}
	fromItself := permission{ports: allTraffic, peer: peer{peerGroup: g.id}}
	s.addRule(g, &rule{resource: resource{created: g.created}, permission: fromItself})
}

func (v *vpc) groupNamed(name string) (*securityGroup, bool) {
	return api.Find(v.groups, func(g *securityGroup) bool { return strings.EqualFold(g.name, name) })
}

// securityGroupRef names a group by its id or, in the default VPC, by its name.
type securityGroupRef struct{ GroupID, GroupName string }

func (s *Service) findSecurityGroup(ref securityGroupRef) (*securityGroup, error) {
	if ref.GroupID != "" || ref.GroupName == "" {
		return findOne(securityGroupKind, "GroupId", ref.GroupID, s.securityGroups.find)
	}
	if g, ok := s.defaultVPC.groupNamed(ref.GroupName); ok {
		return g, nil
	}
	return nil, texts.EC2GroupNotInVPC.Err(ref.GroupName, s.defaultVPC.id)
}

type groupNameXML struct{ GroupID, GroupName string }

// groupsOf returns an instance's security groups: those that it was launched with, or else its VPC's default.
func (s *Service) groupsOf(in *instance) []groupNameXML {
	v := in.subnet.vpc
	if len(in.template.SecurityGroups) == 0 {
		return v.defaultGroups
	}
	return api.Each(in.template.SecurityGroups, func(idOrName string) groupNameXML {
		g, known := s.securityGroups.find(idOrName)
		isID := strings.HasPrefix(idOrName, securityGroupKind.prefix)
		if !isID {
			g, known = v.groupNamed(idOrName)
		}
		switch {
		case known:
			return groupNameXML{g.id, g.name}
		case isID:
			return groupNameXML{GroupID: idOrName}
		}
		return groupNameXML{GroupName: idOrName}
	})
}

// groupText is what a group's name and description, and a rule's description, may be.
var groupText = regexp.MustCompile(`^[a-zA-Z0-9. _\-:/()#,@\[\]+=&;{}!$*]{0,255}$`)

type createGroupInput struct {
	tagOnCreate
	GroupName, GroupDescription, VpcID string
}

func (in createGroupInput) Validate() error {
	switch {
	case in.GroupName == "":
		return missing("GroupName")
	case in.GroupDescription == "":
		return missing("GroupDescription")
	case strings.HasPrefix(strings.ToLower(in.GroupName), securityGroupKind.prefix):
		return texts.EC2GroupNameIsID.Err(in.GroupName)
	case strings.EqualFold(in.GroupName, "default"):
		return texts.EC2GroupNameReserved.Err(in.GroupName)
	case !groupText.MatchString(in.GroupName):
		return texts.EC2GroupName.Err()
	case !groupText.MatchString(in.GroupDescription):
		return texts.EC2GroupDescription.Err()
	}
	return nil
}

func (c call) createSecurityGroup(in *createGroupInput) (change, error) {
	v, err := findOne(vpcKind, "VpcId", cmp.Or(in.VpcID, c.defaultVPC.id), c.vpcs.find)
	if err != nil {
		return nil, err
	}
	if _, taken := v.groupNamed(in.GroupName); taken {
		return nil, texts.EC2GroupNameTaken.Err(in.GroupName, v.id)
	}
	if c.securityGroups.len() >= maxSecurityGroups {
		return nil, texts.EC2LimitReached.Err(maxSecurityGroups, "security groups")
	}
	tags, err := in.tags(securityGroupKind)
	return func() any {
		g := c.addSecurityGroup(&securityGroup{
			resource: resource{created: c.Now, tags: tags}, name: in.GroupName, description: in.GroupDescription, vpc: v,
		})
		return struct {
			Return                    bool
			GroupID, SecurityGroupArn string
			TagSet                    api.Tags
		}{true, g.id, c.arn(securityGroupKind, g.id), tags}
	}, err
}

type describeGroupsInput struct {
	listInput
	GroupName []string
}

type securityGroupXML struct {
	groupNameXML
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
		g, err := c.findSecurityGroup(securityGroupRef{GroupName: name})
		if err != nil {
			return nil, err
		}
		asked.GroupID = append(asked.GroupID, g.id)
	}
	l := tableListing(c, "SecurityGroupInfo", securityGroupKind, &c.securityGroups, func(g *securityGroup) securityGroupXML {
		return securityGroupXML{
			groupNameXML{g.id, g.name}, g.description, c.opts.Account.ID, g.vpc.id, c.arn(securityGroupKind, g.id),
			c.permissionsXML(g.rules, false), c.permissionsXML(g.rules, true), g.tags,
		}
	})
	if l.aliases = securityGroupAliases; len(in.GroupID) > 0 {
		l.limits.notWith = "securityGroupIdSet"
	}
	return l.describe(c, &asked)
}
