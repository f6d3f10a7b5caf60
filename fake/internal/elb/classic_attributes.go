package elb

import (
	"cmp"
	"strconv"
	"time"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

const defaultDrainingTimeout = 300

// classicAttributes are stored and read back. Only ConnectionDraining has an effect.
type classicAttributes struct {
	ConnectionDraining     *connectionDraining
	CrossZoneLoadBalancing *crossZone
	ConnectionSettings     *connectionSettings
	AccessLog              *accessLog
	AdditionalAttributes   api.Tags
}

type connectionDraining struct {
	Enabled bool
	Timeout int
}

type crossZone struct{ Enabled bool }

type connectionSettings struct{ IdleTimeout int }

type accessLog struct {
	Enabled                      bool
	S3BucketName, S3BucketPrefix string
	EmitInterval                 *int
}

// defaultClassicAttributes are those of the API model's example (LB-17).
func defaultClassicAttributes() classicAttributes {
	return classicAttributes{
		ConnectionDraining: &connectionDraining{Timeout: defaultDrainingTimeout}, CrossZoneLoadBalancing: &crossZone{},
		ConnectionSettings: &connectionSettings{IdleTimeout: 60}, AccessLog: &accessLog{},
	}
}

// setDraining makes each drain last the whole timeout, which on AWS is only its limit (LB-17).
func (b *classicBalancer) setDraining(draining connectionDraining) {
	b.settings.ConnectionDraining, b.registry.deregistration = &draining, 0
	if draining.Enabled {
		b.registry.deregistration = time.Duration(draining.Timeout) * time.Second
	}
}

type classicAttributesXML struct {
	LoadBalancerName       string
	LoadBalancerAttributes classicAttributes
}

func describeClassicAttributes(_ call, b *classicBalancer, _ *api.None) (any, error) {
	return classicAttributesXML{LoadBalancerAttributes: b.settings}, nil
}

func modifyClassicAttributes(_ call, b *classicBalancer, in *classicAttributesXML) (any, error) {
	given, has := &in.LoadBalancerAttributes, &b.settings
	draining := *cmp.Or(given.ConnectionDraining, has.ConnectionDraining)
	draining.Timeout = cmp.Or(draining.Timeout, has.ConnectionDraining.Timeout)
	if draining.Timeout < 1 || draining.Timeout > int(maxDeregistration/time.Second) {
		return nil, texts.ELBBadAttribute.Err("ConnectionDraining.Timeout", "from 1 to 3600", strconv.Itoa(draining.Timeout))
	}
	if minutes := api.ValueOr(api.ValueOr(given.AccessLog, accessLog{}).EmitInterval, 60); minutes != 5 && minutes != 60 {
		return nil, texts.ELBBadAttribute.Err("AccessLog.EmitInterval", "5 or 60", strconv.Itoa(minutes))
	}
	b.setDraining(draining)
	has.CrossZoneLoadBalancing = cmp.Or(given.CrossZoneLoadBalancing, has.CrossZoneLoadBalancing)
	has.ConnectionSettings = cmp.Or(given.ConnectionSettings, has.ConnectionSettings)
	has.AccessLog = cmp.Or(given.AccessLog, has.AccessLog)
	has.AdditionalAttributes = orElse(given.AdditionalAttributes, has.AdditionalAttributes)
	return classicAttributesXML{b.name, *given}, nil
}
