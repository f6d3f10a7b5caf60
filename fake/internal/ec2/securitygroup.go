package ec2

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/query"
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
	s.securityGroups.add(g, &g.resource)
	g.vpc.groups = append(g.vpc.groups, g)
	s.addRule(g, &rule{permission: permission{egress: true, ports: allTraffic, peer: peer{cidr4: "0.0.0.0/0"}}})
	return g
}

// addDefaultSecurityGroup gives a new VPC its first group, which lets its members reach each other (NET-06).
func (s *Service) addDefaultSecurityGroup(v *vpc) {
	g := s.addSecurityGroup(&securityGroup{
		resource: resource{created: v.created}, name: "default", description: "default VPC security group", vpc: v,
	})
	v.defaultGroups = []groupNameXML{{g.id, g.name}}
	s.addRule(g, &rule{permission: permission{ports: allTraffic, peer: peer{peerGroup: g.id}}})
}

func (v *vpc) groupNamed(name string) (*securityGroup, bool) {
	i := slices.IndexFunc(v.groups, func(g *securityGroup) bool { return strings.EqualFold(g.name, name) })
	if i < 0 {
		return nil, false
	}
	return v.groups[i], true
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
	return mapped(in.template.SecurityGroups, func(idOrName string) groupNameXML {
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

func (s *Service) groupIDsOf(in *instance) []string {
	return mapped(s.groupsOf(in), func(g groupNameXML) string { return g.GroupID })
}

// groupText is what a group's name and description, and a rule's description, may be.
var groupText = regexp.MustCompile(`^[a-zA-Z0-9. _\-:/()#,@\[\]+=&;{}!$*]{0,255}$`)

type createGroupInput struct {
	request
	tagOnCreate
	GroupName, GroupDescription, VpcID string
}

func (in createGroupInput) validate() error {
	switch {
	case in.GroupName == "":
		return missing("GroupName")
	case in.GroupDescription == "":
		return missing("GroupDescription")
	case strings.HasPrefix(strings.ToLower(in.GroupName), securityGroupKind.prefix):
		return texts.EC2GroupNameIsID.Err(in.GroupName)
	case !groupText.MatchString(in.GroupName):
		return texts.EC2GroupName.Err()
	case !groupText.MatchString(in.GroupDescription):
		return texts.EC2GroupDescription.Err()
	}
	return nil
}

func (s *Service) createSecurityGroup(env query.Env, in createGroupInput) (change, error) {
	v, err := findOne(vpcKind, "VpcId", cmp.Or(in.VpcID, s.defaultVPC.id), s.vpcs.find)
	if err != nil {
		return nil, err
	}
	if _, taken := v.groupNamed(in.GroupName); taken {
		return nil, texts.EC2GroupNameTaken.Err(in.GroupName, v.id)
	}
	if s.securityGroups.len() >= maxSecurityGroups {
		return nil, texts.EC2LimitReached.Err(maxSecurityGroups, "security groups")
	}
	tags, err := in.tags(securityGroupKind)
	return func() any {
		g := s.addSecurityGroup(&securityGroup{
			resource: resource{created: env.Now, tags: tags}, name: in.GroupName, description: in.GroupDescription, vpc: v,
		})
		return struct {
			Return                    bool
			GroupID, SecurityGroupArn string
			TagSet                    []Tag
		}{true, g.id, s.arn(securityGroupKind, g.id), tags}
	}, err
}

type describeGroupsInput struct {
	listRequest
	IDs   []string `wire:"GroupId"`
	Names []string `wire:"GroupName"`
}

func (in describeGroupsInput) validate() error {
	return in.refuseIDsWithPaging("securityGroupIdSet", in.IDs)
}

type securityGroupXML struct {
	groupNameXML
	GroupDescription, OwnerID, VpcID, SecurityGroupArn string
	Ingress                                            []permissionXML `wire:"ipPermissions"`
	Egress                                             []permissionXML `wire:"ipPermissionsEgress"`
	TagSet                                             []Tag
}

func (s *Service) describeSecurityGroups(r reading, in describeGroupsInput) (any, error) {
	ids := slices.Clone(in.IDs)
	for _, name := range in.Names {
		g, err := s.findSecurityGroup(securityGroupRef{GroupName: name})
		if err != nil {
			return nil, err
		}
		ids = append(ids, g.id)
	}
	peers := func(egress bool) func(*securityGroup) []string {
		return func(g *securityGroup) (ids []string) {
			for _, r := range g.rules {
				if r.egress == egress && r.peerGroup != "" {
					ids = append(ids, r.peerGroup)
				}
			}
			return ids
		}
	}
	groups, next, err := listing[*securityGroup]{
		what: "security groups", kind: securityGroupKind, limits: networkPages,
		find: s.securityGroups.find, from: s.securityGroups.from,
		visible: func(g *securityGroup) bool { return g.existedAt(r.at) },
		filters: filters[*securityGroup]{
			tags: func(g *securityGroup) []Tag { return g.tags },
			fields: map[string]func(*securityGroup) string{
				"description": func(g *securityGroup) string { return g.description },
				"group-id":    func(g *securityGroup) string { return g.id },
				"group-name":  func(g *securityGroup) string { return g.name },
				"owner-id":    always[*securityGroup](s.opts.Account),
				"vpc-id":      func(g *securityGroup) string { return g.vpc.id },
			},
			lists: map[string]func(*securityGroup) []string{
				"ip-permission.group-id": peers(false), "egress.ip-permission.group-id": peers(true),
			},
		},
	}.list(r, in.listRequest, ids)
	return struct {
		SecurityGroupInfo []securityGroupXML
		NextToken         string
	}{mapped(groups, func(g *securityGroup) securityGroupXML {
		return securityGroupXML{
			groupNameXML{g.id, g.name}, g.description, s.opts.Account, g.vpc.id, s.arn(securityGroupKind, g.id),
			s.permissionsXML(g.rules, false), s.permissionsXML(g.rules, true), g.tags,
		}
	}), next}, err
}
