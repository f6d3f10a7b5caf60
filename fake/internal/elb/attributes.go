package elb

import (
	"maps"
	"strconv"
	"time"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// The bounds of the deregistration delay (LB-16).
const (
	// DefaultDeregistration is a new target group's.
	DefaultDeregistration = 300 * time.Second
	maxDeregistration     = time.Hour
)

// The attributes that have an effect. The others, of any name, are stored and read back.
const (
	deregistrationKey     = "deregistration_delay.timeout_seconds"
	deletionProtectionKey = "deletion_protection.enabled"
)

// targetGroupDefaults and loadBalancerDefaults are from the API model's comments.
func targetGroupDefaults(protocol string) map[string]string {
	defaults := map[string]string{
		deregistrationKey:                   "300",
		"stickiness.enabled":                "false",
		"load_balancing.cross_zone.enabled": "use_load_balancer_configuration",

		"target_group_health.dns_failover.minimum_healthy_targets.count":                 "1",
		"target_group_health.dns_failover.minimum_healthy_targets.percentage":            "off",
		"target_group_health.unhealthy_state_routing.minimum_healthy_targets.count":      "1",
		"target_group_health.unhealthy_state_routing.minimum_healthy_targets.percentage": "off",
	}
	if isHTTP(protocol) {
		maps.Copy(defaults, map[string]string{
			"load_balancing.algorithm.type":               "round_robin",
			"load_balancing.algorithm.anomaly_mitigation": "off",
			"slow_start.duration_seconds":                 "0",
			"stickiness.type":                             "lb_cookie",
			"stickiness.lb_cookie.duration_seconds":       "86400",
			"stickiness.app_cookie.duration_seconds":      "86400",
		})
		return defaults
	}
	maps.Copy(defaults, map[string]string{
		"stickiness.type":           "source_ip",
		"proxy_protocol_v2.enabled": "false",

		"deregistration_delay.connection_termination.enabled":          "false",
		"target_health_state.unhealthy.connection_termination.enabled": "true",
		"target_health_state.unhealthy.draining_interval_seconds":      "0",
	})
	return defaults
}

func loadBalancerDefaults(balancerType string) map[string]string {
	defaults := map[string]string{
		deletionProtectionKey:               "false",
		"load_balancing.cross_zone.enabled": strconv.FormatBool(balancerType == application),
		"access_logs.s3.enabled":            "false",
		"zonal_shift.config.enabled":        "false",
	}
	if balancerType == application {
		maps.Copy(defaults, map[string]string{
			"idle_timeout.timeout_seconds":            "60",
			"client_keep_alive.seconds":               "3600",
			"routing.http2.enabled":                   "true",
			"routing.http.desync_mitigation_mode":     "defensive",
			"routing.http.xff_header_processing.mode": "append",
		})
	}
	return defaults
}

type attributeList struct{ Attributes api.Tags }

func describeAttributes[R record](_ call, r R, _ *api.None) (any, error) {
	return attributeList{api.TagsOf(r.base().attributes)}, nil
}

// modifyAttributes stores all of the attributes or none. It leaves alone the drains that have begun.
func modifyAttributes[R record](c call, r R, in *attributeList) (any, error) {
	for _, a := range in.Attributes {
		seconds, err := strconv.Atoi(a.Value)
		switch limit := int(maxDeregistration / time.Second); {
		case a.Key == "":
			return nil, texts.ELBMembersRequired.Err("An attribute", "a Key")
		case a.Key == deregistrationKey && (err != nil || seconds < 0 || seconds > limit):
			return nil, texts.ELBBadAttribute.Err(a.Key, "from 0 to 3600", a.Value)
		case a.Key == deletionProtectionKey && a.Value != "true" && a.Value != "false":
			return nil, texts.ELBBadAttribute.Err(a.Key, "true or false", a.Value)
		}
	}
	for _, a := range in.Attributes {
		r.base().attributes[a.Key] = a.Value
	}
	if g := c.targetGroups[r.base().arn]; g != nil {
		seconds, _ := strconv.Atoi(g.attributes[deregistrationKey]) // only a number is stored
		g.registry.deregistration = time.Duration(seconds) * time.Second
	}
	return describeAttributes(c, r, nil)
}
