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
	IsEgress bool
	ports
	peer
}

type ports struct {
	Protocol         string `wire:"ipProtocol"`
	FromPort, ToPort int    // -1 where the protocol has none
}

var allTraffic = ports{"-1", -1, -1}

func (p ports) numbered() bool {
	return slices.Contains([]string{"tcp", "udp", "icmp", "icmpv6"}, p.Protocol)
}

// String is as EC2 words a rule in a refusal.
func (p ports) String() string {
	switch {
	case p == allTraffic:
		return "ALL"
	case p.numbered():
		return fmt.Sprintf("%s, from port: %d, to port: %d", strings.ToUpper(p.Protocol), p.FromPort, p.ToPort)
	}
	return "protocol: " + p.Protocol
}

// peer has exactly one of its members.
type peer struct{ CidrIpv4, CidrIpv6, PrefixListID, peerGroup string }

func (s *Service) addRule(g *securityGroup, made resource, r *rule) {
	made.id = s.ids.format(ruleKind.prefix, s.rules.last+1)
	r.resource, r.group = made, g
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
	_, notANumber := strconv.ParseUint(p.Protocol, 10, 8)
	switch {
	case !p.numbered() && p.Protocol != allTraffic.Protocol && notANumber != nil:
		return p, texts.EC2RuleProtocol.Err(cmp.Or(x.Protocol, "null"))
	case !p.numbered():
		return ports{p.Protocol, -1, -1}, nil
	case strings.HasPrefix(p.Protocol, "icmp"):
		return p, cmp.Or(checkRange("FromPort", p.FromPort, -1, math.MaxUint8), checkRange("ToPort", p.ToPort, -1, math.MaxUint8))
	case x.FromPort == nil || x.ToPort == nil:
		return p, texts.EC2RuleNeedsPorts.Err()
	}
	return p, cmp.Or(checkRange("FromPort", p.FromPort, 0, maxPort), checkRange("ToPort", p.ToPort, p.FromPort, maxPort))
}

func (c call) peerOf(g *securityGroup, x peerXML) (p peer, err error) {
	switch {
	case !groupText.MatchString(x.Description):
		err = texts.EC2RuleDescription.Err()
	case x.Cidr != "":
		p.CidrIpv4, err = canonicalCIDR("CidrIp", x.Cidr, netip.Addr.Is4)
	case x.CidrIpv6 != "":
		p.CidrIpv6, err = canonicalCIDR("CidrIpv6", x.CidrIpv6, netip.Addr.Is6)
	case x.PrefixListID != "":
		p.PrefixListID = x.PrefixListID
	case securityGroupKind.wellFormed(x.GroupID) && c.VPCOf(x.GroupID) == "" && !c.Deleted(x.GroupID):
		p.peerGroup = x.GroupID // accepted as given
	default:
		other, err := securityGroupRef{x.GroupID, x.GroupName}.find(c)
		if err != nil {
			return p, err
		}
		return peer{peerGroup: other.id}, texts.EC2PeerInOtherVPC.If(other.vpc != g.vpc, g.id, other.id)
	}
	return p, err
}

func canonicalCIDR(parameter, text string, rightFamily func(netip.Addr) bool) (string, error) {
	block, err := netip.ParsePrefix(text)
	return block.Masked().String(), texts.EC2BadCIDR.If(err != nil || !rightFamily(block.Addr()), query.Quote(text), parameter)
}

type rulesInput struct {
	securityGroupRef
	Permissions []permissionXML `wire:"IpPermissions"`
	// These give one rule, in place of Permissions.
	Protocol         string `wire:"IpProtocol"`
	Cidr             string `wire:"CidrIp"`
	FromPort, ToPort *int
}

// aboutEgress tells apart the two directions, whose operations are alike.
func (c call) aboutEgress() bool { return strings.HasSuffix(c.Action, "Egress") }

// rulesIn returns a rule for each peer of each of a request's permissions.
func (c call) rulesIn(g *securityGroup, in rulesInput) (rules []*rule, err error) {
	if in.Cidr != "" {
		if len(in.Permissions) > 0 {
			return nil, texts.EC2NotBoth.Err("CidrIp", "IpPermissions")
		}
		in.Permissions = []permissionXML{
			{Protocol: in.Protocol, FromPort: in.FromPort, ToPort: in.ToPort, Ranges: []peerXML{{Cidr: in.Cidr}}},
		}
	}
	for _, x := range in.Permissions {
		ports, portsErr := x.ports()
		for _, given := range slices.Concat(x.Ranges, x.Ipv6Ranges, x.PrefixListIDs, x.Groups) {
			peer, err := c.peerOf(g, given)
			if err := cmp.Or(portsErr, err); err != nil {
				return nil, err
			}
			rules = append(rules, &rule{permission: permission{c.aboutEgress(), ports, peer}, description: given.Description})
		}
	}
	return rules, nil
}

func (r *rule) sameAs(other *rule) bool { return r.permission == other.permission }

func (c call) authorize(g *securityGroup, in *rulesInput) (change, error) {
	rules, err := c.rulesIn(g, *in)
	err = cmp.Or(
		err,
		texts.EC2Missing.If(len(rules) == 0, "IpPermissions, with an address range, a prefix list or a group"),
		texts.EC2TooManyRules.If(len(g.rules)+len(rules) > maxRulesInAGroup, maxRulesInAGroup),
	)
	for i := 0; err == nil && i < len(rules); i++ {
		r := rules[i]
		err = cmp.Or(
			texts.EC2RuleTwice.If(slices.ContainsFunc(rules[i+1:], r.sameAs)),
			texts.EC2RuleExists.If(slices.ContainsFunc(g.rules, r.sameAs), r.CidrIpv4+r.CidrIpv6+r.PrefixListID+r.peerGroup, r.ports),
		)
	}
	made, tagsErr := c.newResource(ruleKind)
	return func() any {
		for _, r := range rules {
			c.addRule(g, made, r)
		}
		return struct {
			Return               bool
			SecurityGroupRuleSet []ruleXML
		}{true, api.Each(rules, c.ruleXML)}
	}, cmp.Or(err, tagsErr)
}

type revokeInput struct {
	rulesInput
	RuleIDs []string `wire:"SecurityGroupRuleId"`
}

func (c call) revoke(g *securityGroup, in *revokeInput) (change, error) {
	described, err := c.rulesIn(g, in.rulesInput)
	revoked, idsErr := findAll(c, ruleKind, in.RuleIDs, func(id string) *rule {
		r, _ := api.Find(g.rules, func(r *rule) bool { return r.id == id && r.IsEgress == c.aboutEgress() })
		return r
	})
	var unknown []*rule
	for _, r := range described {
		if i := slices.IndexFunc(g.rules, r.sameAs); i >= 0 {
			revoked = append(revoked, g.rules[i])
		} else {
			unknown = append(unknown, r)
		}
	}
	refusal := cmp.Or(
		err,
		texts.EC2Missing.If(len(in.RuleIDs)+len(described) == 0, "IpPermissions or SecurityGroupRuleId"),
		texts.EC2NoSuchRule.If(len(unknown) > 0 && g.vpc != c.defaultVPC), // in the default VPC they are only reported
		idsErr,
	)
	return func() any {
		for _, r := range revoked {
			g.rules = api.Remove(g.rules, r)
			c.rules.delete(r)
		}
		return struct {
			Return  bool
			Revoked []ruleXML       `wire:"revokedSecurityGroupRuleSet"`
			Unknown []permissionXML `wire:"unknownIpPermissionSet"`
		}{true, api.Each(revoked, c.ruleXML), c.permissionsXML(unknown, c.aboutEgress())}
	}, refusal
}

func (s *Service) permissionsXML(rules []*rule, egress bool) []permissionXML {
	permissions, index := []permissionXML{}, map[ports]int{}
	for _, r := range rules {
		if r.IsEgress != egress {
			continue
		}
		if _, ok := index[r.ports]; !ok {
			none := []peerXML{}
			x := permissionXML{Protocol: r.Protocol, Ranges: none, Ipv6Ranges: none, PrefixListIDs: none, Groups: none}
			if r.numbered() {
				x.FromPort, x.ToPort = &r.FromPort, &r.ToPort
			}
			index[r.ports], permissions = len(permissions), append(permissions, x)
		}
		x := &permissions[index[r.ports]]
		peer := peerXML{Cidr: r.CidrIpv4, CidrIpv6: r.CidrIpv6, PrefixListID: r.PrefixListID, Description: r.description}
		switch {
		case r.CidrIpv4 != "":
			x.Ranges = append(x.Ranges, peer)
		case r.CidrIpv6 != "":
			x.Ipv6Ranges = append(x.Ipv6Ranges, peer)
		case r.PrefixListID != "":
			x.PrefixListIDs = append(x.PrefixListIDs, peer)
		default:
			peer.GroupID, peer.UserID = r.peerGroup, s.opts.Account.ID
			x.Groups = append(x.Groups, peer)
		}
	}
	return permissions
}

type ruleXML struct {
	permission
	SecurityGroupRuleID, SecurityGroupRuleArn, GroupID, GroupOwnerID, Description string
	ReferencedGroupInfo                                                           *peerXML
	TagSet                                                                        api.Tags
}

func (s *Service) ruleXML(r *rule) ruleXML {
	x := ruleXML{r.permission, r.id, s.arn(ruleKind, r.id), r.group.id, s.opts.Account.ID, r.description, nil, r.tags}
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
	return tableListing("SecurityGroupRuleSet", ruleKind, &c.rules, c.ruleXML).describe(c, in)
}
