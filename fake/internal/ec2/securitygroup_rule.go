package ec2

import (
	"cmp"
	"fmt"
	"math"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

const (
	maxRulesInAGroup = 1000
	maxPort          = 65535
)

// rule lets traffic in from one peer, or out to it.
type rule struct {
	resource
	permission
	group       *securityGroup
	description string
}

// permission is what makes two rules of a group the same.
type permission struct {
	egress bool
	ports
	peer
}

type ports struct {
	protocol string
	from, to int // -1 where the protocol has none
}

var allTraffic = ports{"-1", -1, -1}

func (p ports) numbered() bool {
	return slices.Contains([]string{"tcp", "udp", "icmp", "icmpv6"}, p.protocol)
}

// String is as EC2 words a rule in a refusal.
func (p ports) String() string {
	switch {
	case p == allTraffic:
		return "ALL"
	case p.numbered():
		return fmt.Sprintf("%s, from port: %d, to port: %d", strings.ToUpper(p.protocol), p.from, p.to)
	}
	return "protocol: " + p.protocol
}

// peer has exactly one of its members.
type peer struct{ cidr4, cidr6, prefixList, peerGroup string }

func (s *Service) addRule(g *securityGroup, r *rule) {
	r.id, r.group = s.ids.format(ruleKind.prefix, s.rules.last+1), g
	g.rules = append(g.rules, s.rules.add(r))
}

// permissionXML is the rules that share a protocol and ports, in a request or a reply.
type permissionXML struct {
	Protocol         string `wire:"IpProtocol"`
	FromPort, ToPort *int
	Ranges           []peerXML `wire:"IpRanges"`
	Ipv6Ranges       []peerXML
	PrefixListIDs    []peerXML
	Groups           []peerXML
}

type peerXML struct {
	Cidr                                    string `wire:"CidrIp"`
	CidrIpv6, PrefixListID                  string
	GroupID, GroupName, UserID, Description string
}

var protocolNames = map[string]string{"all": "-1", "1": "icmp", "6": "tcp", "17": "udp", "58": "icmpv6"}

func (x permissionXML) ports() (ports, error) {
	protocol := strings.ToLower(x.Protocol)
	p := ports{cmp.Or(protocolNames[protocol], protocol), api.ValueOr(x.FromPort, -1), api.ValueOr(x.ToPort, -1)}
	_, notANumber := strconv.ParseUint(p.protocol, 10, 8)
	switch {
	case !p.numbered() && p.protocol != allTraffic.protocol && notANumber != nil:
		return p, texts.EC2RuleProtocol.Err(cmp.Or(x.Protocol, "null"))
	case !p.numbered():
		return ports{p.protocol, -1, -1}, nil
	case strings.HasPrefix(p.protocol, "icmp"):
		return p, cmp.Or(checkRange("FromPort", p.from, -1, math.MaxUint8), checkRange("ToPort", p.to, -1, math.MaxUint8))
	case x.FromPort == nil || x.ToPort == nil:
		return p, texts.EC2RuleNeedsPorts.Err()
	}
	return p, cmp.Or(checkRange("FromPort", p.from, 0, maxPort), checkRange("ToPort", p.to, p.from, maxPort))
}

func (s *Service) peerOf(g *securityGroup, x peerXML) (p peer, err error) {
	switch {
	case !groupText.MatchString(x.Description):
		err = texts.EC2RuleDescription.Err()
	case x.Cidr != "":
		p.cidr4, err = canonicalCIDR("CidrIp", x.Cidr, netip.Addr.Is4)
	case x.CidrIpv6 != "":
		p.cidr6, err = canonicalCIDR("CidrIpv6", x.CidrIpv6, netip.Addr.Is6)
	case x.PrefixListID != "":
		p.prefixList = x.PrefixListID
	case securityGroupKind.wellFormed(x.GroupID) && s.VPCOf(x.GroupID) == "" && !s.Deleted(x.GroupID):
		p.peerGroup = x.GroupID // accepted as given
	default:
		other, err := s.findSecurityGroup(securityGroupRef{x.GroupID, x.GroupName})
		if err != nil {
			return p, err
		}
		if other.vpc != g.vpc {
			return p, texts.EC2PeerInOtherVPC.Err(g.id, other.id)
		}
		p.peerGroup = other.id
	}
	return p, err
}

func canonicalCIDR(parameter, text string, rightFamily func(netip.Addr) bool) (string, error) {
	block, err := netip.ParsePrefix(text)
	if err != nil || !rightFamily(block.Addr()) {
		return "", texts.EC2BadCIDR.Err(query.Quote(text), parameter)
	}
	return block.Masked().String(), nil
}

type rulesInput struct {
	securityGroupRef
	Permissions []permissionXML `wire:"IpPermissions"`
	// These give one rule, in place of Permissions.
	Protocol         string `wire:"IpProtocol"`
	Cidr             string `wire:"CidrIp"`
	FromPort, ToPort *int
}

// rulesIn returns the group that a request names, and a rule for each peer of each of its permissions.
func (s *Service) rulesIn(in rulesInput, egress bool) (g *securityGroup, rules []*rule, err error) {
	if g, err = s.findSecurityGroup(in.securityGroupRef); err != nil {
		return nil, nil, err
	}
	if in.Cidr != "" {
		if len(in.Permissions) > 0 {
			return nil, nil, texts.EC2NotBoth.Err("CidrIp", "IpPermissions")
		}
		in.Permissions = []permissionXML{
			{Protocol: in.Protocol, FromPort: in.FromPort, ToPort: in.ToPort, Ranges: []peerXML{{Cidr: in.Cidr}}},
		}
	}
	for _, x := range in.Permissions {
		ports, portsErr := x.ports()
		for _, given := range slices.Concat(x.Ranges, x.Ipv6Ranges, x.PrefixListIDs, x.Groups) {
			peer, err := s.peerOf(g, given)
			if err := cmp.Or(portsErr, err); err != nil {
				return nil, nil, err
			}
			rules = append(rules, &rule{permission: permission{egress, ports, peer}, description: given.Description})
		}
	}
	return g, rules, nil
}

func (r *rule) sameAs(other *rule) bool { return r.permission == other.permission }

type authorizeInput struct {
	rulesInput
	tagOnCreate
}

func authorize(egress bool) func(call, *authorizeInput) (change, error) {
	return func(c call, in *authorizeInput) (change, error) {
		g, rules, err := c.rulesIn(in.rulesInput, egress)
		switch {
		case err != nil:
			return nil, err
		case len(rules) == 0:
			return nil, missing("IpPermissions, with an address range, a prefix list or a group")
		case len(g.rules)+len(rules) > maxRulesInAGroup:
			return nil, texts.EC2TooManyRules.Err(maxRulesInAGroup)
		}
		for i, r := range rules {
			if slices.ContainsFunc(rules[i+1:], r.sameAs) {
				return nil, texts.EC2RuleTwice.Err()
			}
			if slices.ContainsFunc(g.rules, r.sameAs) {
				return nil, texts.EC2RuleExists.Err(cmp.Or(r.cidr4, r.cidr6, r.prefixList, r.peerGroup), r.ports)
			}
		}
		tags, err := in.tags(ruleKind)
		return func() any {
			for _, r := range rules {
				r.created, r.tags = c.Now, tags
				c.addRule(g, r)
			}
			return struct {
				Return               bool
				SecurityGroupRuleSet []ruleXML
			}{true, api.Each(rules, c.ruleXML)}
		}, err
	}
}

type revokeInput struct {
	rulesInput
	RuleIDs []string `wire:"SecurityGroupRuleId"`
}

func revoke(egress bool) func(call, *revokeInput) (change, error) {
	return func(c call, in *revokeInput) (change, error) {
		g, described, err := c.rulesIn(in.rulesInput, egress)
		if err != nil {
			return nil, err
		}
		revoked, err := findAll(ruleKind, in.RuleIDs, func(id string) (*rule, bool) {
			r, ok := c.rules.find(id)
			return r, ok && r.group == g && r.egress == egress
		})
		if len(in.RuleIDs)+len(described) == 0 {
			return nil, missing("IpPermissions or SecurityGroupRuleId")
		}
		var unknown []*rule
		for _, r := range described {
			if i := slices.IndexFunc(g.rules, r.sameAs); i >= 0 {
				revoked = append(revoked, g.rules[i])
			} else {
				unknown = append(unknown, r)
			}
		}
		if len(unknown) > 0 && g.vpc != c.defaultVPC { // in the default VPC they are only reported
			return nil, texts.EC2NoSuchRule.Err()
		}
		return func() any {
			for _, r := range revoked {
				g.rules = without(g.rules, r)
				c.rules.delete(r)
			}
			return struct {
				Return  bool
				Revoked []ruleXML       `wire:"revokedSecurityGroupRuleSet"`
				Unknown []permissionXML `wire:"unknownIpPermissionSet"`
			}{true, api.Each(revoked, c.ruleXML), c.permissionsXML(unknown, egress)}
		}, err
	}
}

func (s *Service) permissionsXML(rules []*rule, egress bool) []permissionXML {
	permissions, index := []permissionXML{}, map[ports]int{}
	for _, r := range rules {
		if r.egress != egress {
			continue
		}
		if _, ok := index[r.ports]; !ok {
			none := []peerXML{}
			x := permissionXML{Protocol: r.protocol, Ranges: none, Ipv6Ranges: none, PrefixListIDs: none, Groups: none}
			if r.numbered() {
				x.FromPort, x.ToPort = &r.from, &r.to
			}
			index[r.ports], permissions = len(permissions), append(permissions, x)
		}
		x := &permissions[index[r.ports]]
		peer := peerXML{Cidr: r.cidr4, CidrIpv6: r.cidr6, PrefixListID: r.prefixList, Description: r.description}
		switch {
		case r.cidr4 != "":
			x.Ranges = append(x.Ranges, peer)
		case r.cidr6 != "":
			x.Ipv6Ranges = append(x.Ipv6Ranges, peer)
		case r.prefixList != "":
			x.PrefixListIDs = append(x.PrefixListIDs, peer)
		default:
			peer.GroupID, peer.UserID = r.peerGroup, s.opts.Account.ID
			x.Groups = append(x.Groups, peer)
		}
	}
	return permissions
}

type ruleXML struct {
	SecurityGroupRuleID, SecurityGroupRuleArn, GroupID, GroupOwnerID string
	IsEgress                                                         bool
	Protocol                                                         string `wire:"ipProtocol"`
	FromPort, ToPort                                                 int
	CidrIpv4, CidrIpv6, PrefixListID, Description                    string
	ReferencedGroupInfo                                              *peerXML
	TagSet                                                           api.Tags
}

func (s *Service) ruleXML(r *rule) ruleXML {
	x := ruleXML{
		r.id, s.arn(ruleKind, r.id), r.group.id, s.opts.Account.ID, r.egress, r.protocol, r.from, r.to,
		r.cidr4, r.cidr6, r.prefixList, r.description, nil, r.tags,
	}
	if r.peerGroup != "" {
		x.ReferencedGroupInfo = &peerXML{GroupID: r.peerGroup, UserID: s.opts.Account.ID}
	}
	return x
}

// describeSecurityGroupRules refuses a malformed group id even in a filter (NET-08).
func (c call) describeSecurityGroupRules(in *listInput) (any, error) {
	for _, f := range in.Filters {
		for _, id := range f.Values {
			if f.Name == "group-id" && !securityGroupKind.wellFormed(id) {
				return nil, securityGroupKind.absent(id)
			}
		}
	}
	return tableListing(c, "SecurityGroupRuleSet", ruleKind, &c.rules, c.ruleXML).describe(c, in)
}
