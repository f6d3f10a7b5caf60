package elb

import (
	"cmp"
	"reflect"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// listener matters for one thing: the target groups that it forwards to are in use. It has no rules but the default.
type listener struct {
	resource
	settings listenerSettings
}

type listenerSettings struct {
	Protocol, SslPolicy string
	Port                int
	Certificates        []struct{ CertificateArn string }
	AlpnPolicy          []string
	DefaultActions      []action
}

type action struct {
	Type, TargetGroupArn string
	Order                *int
	ForwardConfig        *forwardConfig
	RedirectConfig       *struct{ Protocol, Port, Host, Path, Query, StatusCode string }
	FixedResponseConfig  *struct{ MessageBody, StatusCode, ContentType string }
}

type forwardConfig struct {
	TargetGroups                []weightedGroup
	TargetGroupStickinessConfig *stickiness
}

type weightedGroup struct {
	TargetGroupArn string
	Weight         *int
}

type stickiness struct {
	Enabled         bool
	DurationSeconds *int
}

// completed gives a forward to one target group in both of its forms.
func (a action) completed() action {
	switch weight := 1; {
	case a.ForwardConfig == nil && a.TargetGroupArn != "":
		a.ForwardConfig = &forwardConfig{[]weightedGroup{{a.TargetGroupArn, &weight}}, &stickiness{}}
	case a.ForwardConfig != nil && len(a.ForwardConfig.TargetGroups) == 1:
		a.TargetGroupArn = a.ForwardConfig.TargetGroups[0].TargetGroupArn
	}
	return a
}

// targetGroups returns the ARNs of those that the actions, which are completed, forward to.
func (s *listenerSettings) targetGroups() (arns []string) {
	for _, a := range s.DefaultActions {
		if a.ForwardConfig != nil {
			for _, g := range a.ForwardConfig.TargetGroups {
				arns = append(arns, g.TargetGroupArn)
			}
		}
	}
	return arns
}

func isSecure(protocol string) bool { return protocol == "HTTPS" || protocol == "TLS" }

func (a action) check() error {
	configured, modelled := map[string]bool{
		"forward":        a.ForwardConfig != nil && len(a.ForwardConfig.TargetGroups) > 0,
		"redirect":       a.RedirectConfig != nil,
		"fixed-response": a.FixedResponseConfig != nil,
	}[a.Type]
	return cmp.Or(
		api.UnmodelledIf(!modelled, "the listener action %s", a.Type),
		texts.ELBMembersRequired.If(!configured, "A "+a.Type+" action", "its target group or configuration"),
	)
}

func (c call) checkListener(b *loadBalancer, s *listenerSettings) error {
	return cmp.Or(
		texts.ELBMembersRequired.If(s.Protocol == "" || s.Port == 0 || len(s.DefaultActions) == 0,
			"A listener", "a Protocol, a Port and a default action"),
		texts.ELBUnsupportedProtocol.If(isHTTP(s.Protocol) != (b.request.Type == application), s.Protocol),
		texts.ELBMembersRequired.If(isSecure(s.Protocol) && len(s.Certificates) == 0, "A listener for "+s.Protocol, "a certificate"),
		texts.ELBBadMember.If(!isSecure(s.Protocol) && (len(s.Certificates) > 0 || s.SslPolicy != ""),
			"A listener with a certificate or a security policy", "for HTTPS or TLS"),
		texts.ELBBadMember.If(s.Protocol != "TLS" && len(s.AlpnPolicy) > 0, "A listener with an ALPN policy", "for TLS"),
		api.CheckEach(s.DefaultActions, action.check),
		api.CheckEach(s.targetGroups(), func(arn string) error { return c.checkForward(b, s.Protocol, arn) }),
	)
}

func (c call) checkForward(from *loadBalancer, protocol, arn string) error {
	g, err := c.targetGroup(arn)
	if err != nil {
		return err
	}
	to := g.settings.Protocol
	differ := isHTTP(to) != isHTTP(protocol) || strings.HasPrefix(protocol, "TCP_") && to != protocol
	return cmp.Or(
		texts.ELBIncompatibleProtocols.If(differ, protocol, arn),
		texts.ELBTargetGroupTaken.If(g.balancer != nil && g.balancer != from, arn),
		texts.ELBOtherVPC.If(from.place.exact && c.inOtherVPCs(g.registry.vpc, from.place.vpc), arn),
	)
}

func (c call) listenerOn(b *loadBalancer, port int) *listener {
	for _, l := range c.listeners {
		if l.balancer == b && l.settings.Port == port {
			return l
		}
	}
	return nil
}

// reroute tells each target group which load balancer, if any, forwards to it.
func (c call) reroute() {
	users := map[string]*loadBalancer{}
	for _, l := range c.listeners {
		for _, arn := range l.settings.targetGroups() {
			users[arn] = l.balancer
		}
	}
	for arn, g := range c.targetGroups {
		if g.balancer = users[arn]; g.balancer != nil {
			g.registry.setUse(c.Now, true, g.balancer.place.trafficZones())
		} else {
			g.registry.setUse(c.Now, false, nil)
		}
	}
}

type listenerXML struct {
	ListenerArn, LoadBalancerArn string
	listenerSettings
}

func (l *listener) describe() listenerXML { return listenerXML{l.arn, l.balancer.arn, l.settings} }

func (l *listener) result() any {
	return struct{ Listeners []listenerXML }{[]listenerXML{l.describe()}}
}

type createListenerInput struct {
	listenerSettings
	Tags api.Tags
}

func createListener(c call, b *loadBalancer, in *createListenerInput) (any, error) {
	in.DefaultActions = api.Each(in.DefaultActions, action.completed)
	tags, err := addTags(nil, in.Tags)
	if err := cmp.Or(c.checkListener(b, &in.listenerSettings), err); err != nil {
		return nil, err
	}
	if l := c.listenerOn(b, in.Port); l != nil {
		return l.result(), texts.ELBDuplicateListener.If(!reflect.DeepEqual(l.settings, in.listenerSettings), in.Port)
	}
	return c.addListener(b, in.listenerSettings, tags).result(), nil
}

func (c call) addListener(b *loadBalancer, settings listenerSettings, tags api.Tags) *listener {
	arn := c.newARN("listener" + strings.TrimPrefix(resourceOf(b.arn), "loadbalancer"))
	l := &listener{resource{arn: arn, tags: tags, attributes: map[string]string{}, balancer: b}, settings}
	api.Put(&c.listeners, l.arn, l)
	c.reroute()
	return l
}

func (c call) listener(arn string) (*listener, error) {
	if l := c.listeners[arn]; l != nil {
		return l, nil
	}
	return nil, cmp.Or(checkARN("listener", arn), texts.ELBListenerNotFound.Err(arn))
}

func modifyListener(c call, l *listener, in *listenerSettings) (any, error) {
	next := l.settings
	next.Protocol, next.Port = cmp.Or(in.Protocol, next.Protocol), cmp.Or(in.Port, next.Port)
	next.SslPolicy = cmp.Or(in.SslPolicy, next.SslPolicy)
	next.Certificates, next.AlpnPolicy = orElse(in.Certificates, next.Certificates), orElse(in.AlpnPolicy, next.AlpnPolicy)
	next.DefaultActions = api.Each(orElse(in.DefaultActions, next.DefaultActions), action.completed)
	if !isSecure(next.Protocol) {
		next.SslPolicy, next.Certificates = "", nil
	}
	if next.Protocol != "TLS" {
		next.AlpnPolicy = nil
	}
	other := c.listenerOn(l.balancer, next.Port)
	taken := texts.ELBDuplicateListener.If(other != nil && other != l, next.Port)
	if err := cmp.Or(c.checkListener(l.balancer, &next), taken); err != nil {
		return nil, err
	}
	l.settings = next
	c.reroute()
	return l.result(), nil
}

func orElse[T any](given, fallback []T) []T {
	if len(given) == 0 {
		return fallback
	}
	return given
}

func deleteListener(c call, l *listener, _ *api.None) (any, error) {
	delete(c.listeners, l.arn)
	c.reroute()
	return nil, nil
}

func describeListeners(c call, in *listInput) (any, error) {
	if in.LoadBalancerArn == "" && len(in.ListenerArns) == 0 {
		return nil, texts.ELBMembersRequired.Err("The request", "either a LoadBalancerArn or ListenerArns")
	}
	return page(c, in, "Listeners", c.listeners, (*listener).describe, func(missing []string) error {
		return texts.ELBListenerNotFound.Err(missing[0])
	})
}
