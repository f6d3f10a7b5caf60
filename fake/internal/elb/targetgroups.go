package elb

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

type targetGroup struct {
	resource
	settings targetGroupSettings
	registry Registry
}

// targetGroupSettings are the members that a target group is created with, and that read back.
type targetGroupSettings struct {
	healthCheck
	Protocol, ProtocolVersion, TargetType string
	Port                                  int
	VpcID                                 string `wire:"VpcId"`
	IPAddressType                         string `wire:"IpAddressType"`
}

type healthCheck struct {
	HealthCheckEnabled                                    *bool
	HealthCheckProtocol, HealthCheckPort, HealthCheckPath string
	HealthCheckIntervalSeconds, HealthCheckTimeoutSeconds int
	HealthyThresholdCount, UnhealthyThresholdCount        int
	Matcher                                               *matcher
}

type matcher struct {
	HTTPCode string `wire:"HttpCode"`
	GrpcCode string
}

func isHTTP(protocol string) bool { return protocol == "HTTP" || protocol == "HTTPS" }

// withDefaults fills in what the API model's comments give, but for the timeout over HTTP, which is the user guide's.
func (s targetGroupSettings) withDefaults() targetGroupSettings {
	enabled := true
	defaults := healthCheck{
		HealthCheckEnabled: &enabled, HealthCheckProtocol: "TCP", HealthCheckPort: "traffic-port",
		HealthCheckIntervalSeconds: 30, HealthCheckTimeoutSeconds: 10, HealthyThresholdCount: 5, UnhealthyThresholdCount: 2,
	}
	if isHTTP(s.Protocol) {
		s.ProtocolVersion = cmp.Or(s.ProtocolVersion, "HTTP1")
		defaults.HealthCheckProtocol, defaults.HealthCheckTimeoutSeconds = "HTTP", 5
	}
	s.TargetType, s.IPAddressType = cmp.Or(s.TargetType, "instance"), cmp.Or(s.IPAddressType, "ipv4")
	s.healthCheck = s.over(defaults, s)
	return s
}

func (s targetGroupSettings) isGRPC() bool { return strings.EqualFold(s.ProtocolVersion, "GRPC") }

// over returns base with the members that h sets, for a check in the given group.
func (h healthCheck) over(base healthCheck, group targetGroupSettings) healthCheck {
	h.HealthCheckEnabled = cmp.Or(h.HealthCheckEnabled, base.HealthCheckEnabled)
	h.HealthCheckProtocol = cmp.Or(h.HealthCheckProtocol, base.HealthCheckProtocol)
	h.HealthCheckPort = cmp.Or(h.HealthCheckPort, base.HealthCheckPort)
	h.HealthCheckIntervalSeconds = cmp.Or(h.HealthCheckIntervalSeconds, base.HealthCheckIntervalSeconds)
	h.HealthCheckTimeoutSeconds = cmp.Or(h.HealthCheckTimeoutSeconds, base.HealthCheckTimeoutSeconds)
	h.HealthyThresholdCount = cmp.Or(h.HealthyThresholdCount, base.HealthyThresholdCount)
	h.UnhealthyThresholdCount = cmp.Or(h.UnhealthyThresholdCount, base.UnhealthyThresholdCount)
	if isHTTP(h.HealthCheckProtocol) {
		path, codes := "/", matcher{HTTPCode: "200"}
		if group.isGRPC() {
			path, codes = "/AWS.ALB/healthcheck", matcher{GrpcCode: "12"}
		} else if !isHTTP(group.Protocol) {
			codes.HTTPCode = "200-399"
		}
		h.HealthCheckPath, h.Matcher = cmp.Or(h.HealthCheckPath, base.HealthCheckPath, path), cmp.Or(h.Matcher, base.Matcher, &codes)
	}
	return h
}

func (s *targetGroupSettings) check() error {
	protocol, slack := s.HealthCheckProtocol, s.HealthCheckIntervalSeconds-s.HealthCheckTimeoutSeconds
	return cmp.Or(
		api.UnmodelledIf(s.TargetType != "instance" && s.TargetType != "ip", "target groups of the type %s", s.TargetType),
		api.UnmodelledIf(s.Protocol == "GENEVE", "Gateway Load Balancers, which the protocol GENEVE is for"),
		texts.ELBMembersRequired.If(s.Protocol == "" || s.Port == 0 || s.VpcID == "",
			"A target group", "a Protocol, a Port and a VpcId"),
		texts.ELBChecksAlwaysOn.If(!*s.HealthCheckEnabled, s.TargetType),
		texts.ELBBadCheckProtocol.If(!isHTTP(protocol) && (protocol != "TCP" || isHTTP(s.Protocol)), protocol, s.Protocol),
		texts.ELBBadMember.If(s.ProtocolVersion != "" && (!isHTTP(s.Protocol) || !protocolVersion.MatchString(s.ProtocolVersion)),
			"ProtocolVersion", "HTTP1, HTTP2 or GRPC, in a group for HTTP or HTTPS"),
		texts.ELBBadMember.If(s.HealthCheckPort != "traffic-port" && !inRanges(s.HealthCheckPort, "", 1, 65535),
			"HealthCheckPort", "traffic-port, or from 1 to 65535"),
		texts.ELBCheckTimeoutTooLong.If(slack < 0 || slack == 0 && isHTTP(s.Protocol)), // LB-21
		texts.ELBBadMember.If(!isHTTP(protocol) && (s.HealthCheckPath != "" || s.Matcher != nil),
			"A health check with a path or a matcher", "over HTTP or HTTPS"),
		s.checkMatcher(),
	)
}

var protocolVersion = regexp.MustCompile(`^(?i:HTTP1|HTTP2|GRPC)$`)

func (s *targetGroupSettings) checkMatcher() error {
	given := api.ValueOr(s.Matcher, matcher{HTTPCode: "200"})
	name, codes, other, lowest, highest := "HttpCode", given.HTTPCode, given.GrpcCode, 200, 499
	if s.isGRPC() && other != "" {
		name, codes, other, lowest, highest = "GrpcCode", other, codes, 0, 99
	} else if !isHTTP(s.Protocol) {
		highest = 599
	}
	allowed := fmt.Sprintf("a %s of values from %d to %d", name, lowest, highest)
	return texts.ELBBadMember.If(other != "" || !inRanges(codes, ",-", lowest, highest), "The matcher", allowed)
}

// inRanges reports whether text is numbers within the bounds, with any of the separators between them.
func inRanges(text, separators string, lowest, highest int) bool {
	numbers := strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(separators, r) })
	return len(numbers) > 0 && !slices.ContainsFunc(numbers, func(number string) bool {
		n, err := strconv.Atoi(strings.TrimSpace(number))
		return err != nil || n < lowest || n > highest
	})
}

func (g *targetGroup) configure(settings targetGroupSettings) {
	g.settings = settings
	g.registry.setChecks(settings.HealthCheckIntervalSeconds, settings.HealthyThresholdCount, settings.UnhealthyThresholdCount)
}

type targetGroupXML struct {
	TargetGroupArn, TargetGroupName string
	targetGroupSettings
	LoadBalancerArns []string
}

func (g *targetGroup) describe() targetGroupXML {
	if g.balancer == nil {
		return targetGroupXML{g.arn, g.name, g.settings, []string{}}
	}
	return targetGroupXML{g.arn, g.name, g.settings, []string{g.balancer.arn}}
}

func (g *targetGroup) result() any {
	return struct{ TargetGroups []targetGroupXML }{[]targetGroupXML{g.describe()}}
}

type createTargetGroupInput struct {
	Name string
	targetGroupSettings
	Tags api.Tags
}

func createTargetGroup(c call, in *createTargetGroupInput) (any, error) {
	settings := in.withDefaults()
	tags, err := addTags(nil, in.Tags)
	noVPC := texts.ELBVPCNotFound.If(c.machines.Deleted(settings.VpcID), settings.VpcID)
	if err := cmp.Or(checkName(in.Name), settings.check(), err, noVPC); err != nil {
		return nil, err
	}
	if g := named(c.targetGroups, in.Name); g != nil {
		return g.result(), texts.ELBDuplicateTargetGroup.If(!reflect.DeepEqual(g.settings, settings), in.Name)
	}
	g := c.addTargetGroup(in.Name, settings)
	g.tags = tags
	return g.result(), nil
}

func (c call) addTargetGroup(name string, settings targetGroupSettings) *targetGroup {
	g := &targetGroup{
		resource: resource{arn: c.newARN("targetgroup/" + name), name: name, attributes: targetGroupDefaults(settings.Protocol)},
		registry: Registry{
			service: c.Service, port: settings.Port, vpc: settings.VpcID, byIP: settings.TargetType == "ip",
			deregistration: DefaultDeregistration,
		},
	}
	g.configure(settings)
	api.Put(&c.targetGroups, g.arn, g)
	api.Put(&c.registries, g.arn, &g.registry)
	return g
}

func (c call) targetGroup(arn string) (*targetGroup, error) {
	if g := c.targetGroups[arn]; g != nil {
		return g, nil
	}
	return nil, cmp.Or(checkARN("targetgroup", arn), texts.ELBTargetGroupNotFound.Err(arn))
}

func modifyTargetGroup(_ call, g *targetGroup, in *healthCheck) (any, error) {
	settings := g.settings
	settings.healthCheck = in.over(settings.healthCheck, settings)
	if err := settings.check(); err != nil {
		return nil, err
	}
	g.configure(settings)
	return g.result(), nil
}

// deleteTargetGroup is not held up by a group that has it attached (LB-09).
func deleteTargetGroup(c call, in *struct{ TargetGroupArn string }) (any, error) {
	switch g := c.targetGroups[in.TargetGroupArn]; {
	case g == nil:
		return nil, checkARN("targetgroup", in.TargetGroupArn)
	case g.balancer != nil:
		return nil, texts.ELBTargetGroupInUse.Err(g.arn)
	default:
		c.removeTargetGroup(g)
		return nil, nil
	}
}

func (c call) removeTargetGroup(g *targetGroup) {
	delete(c.targetGroups, g.arn)
	c.registries[g.arn] = nil
}

func describeTargetGroups(c call, in *listInput) (any, error) {
	return page(c, in, "TargetGroups", c.targetGroups, (*targetGroup).describe, func([]string) error {
		return texts.ELBTargetGroupsNotFound.Err()
	})
}
