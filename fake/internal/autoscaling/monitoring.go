package autoscaling

import (
	"cmp"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/fake/internal/query"
)

const (
	granularity = "1Minute"
	mostTopics  = 10
)

func enableMetrics(c *call, in *sdk.EnableMetricsCollectionInput) error {
	return c.store(in.AutoScalingGroupName, func(p *spec) error {
		if *in.Granularity != granularity {
			return invalid("Granularity must be %s, not %s.", granularity, query.Quote(*in.Granularity))
		}
		return p.switchMetrics(in.Metrics, true)
	})
}

func disableMetrics(c *call, in *sdk.DisableMetricsCollectionInput) error {
	return c.store(in.AutoScalingGroupName, func(p *spec) error { return p.switchMetrics(in.Metrics, false) })
}

// switchMetrics turns the named metrics on or off; all of them if none is named.
func (p *spec) switchMetrics(names []string, on bool) error {
	before := p.EnabledMetrics
	p.EnabledMetrics = []types.EnabledMetric{}
	for _, name := range metricTypes() {
		enabled := on
		if !selects(names, name) {
			enabled = slices.ContainsFunc(before, func(m types.EnabledMetric) bool { return aws.ToString(m.Metric) == name })
		}
		if enabled {
			p.EnabledMetrics = append(p.EnabledMetrics, types.EnabledMetric{Metric: &name, Granularity: aws.String(granularity)})
		}
	}
	return checkKnown("metric", names, metricTypes())
}

func checkKnown(what string, names, known []string) error {
	for _, name := range names {
		if !slices.Contains(known, name) {
			return invalid("There is no %s %s. Valid ones are: [%s].", what, query.Quote(name), strings.Join(known, ", "))
		}
	}
	return nil
}

func putNotifications(c *call, in *sdk.PutNotificationConfigurationInput) error {
	g, err := c.groupToChange(in.AutoScalingGroupName)
	if err := cmp.Or(err, checkKnown("notification type", in.NotificationTypes, notificationTypes())); err != nil {
		return err
	}
	if _, exists := g.notifications[*in.TopicARN]; !exists && len(g.notifications) >= mostTopics {
		return limitExceeded("A group can notify at most %d topics.", mostTopics)
	}
	put(&g.notifications, *in.TopicARN, in.NotificationTypes)
	return nil
}

func deleteNotifications(c *call, in *sdk.DeleteNotificationConfigurationInput) error {
	g, err := c.groupToChange(in.AutoScalingGroupName)
	if err == nil {
		delete(g.notifications, *in.TopicARN)
	}
	return err
}

func describeNotifications(
	c *call, in *sdk.DescribeNotificationConfigurationsInput,
) (*sdk.DescribeNotificationConfigurationsOutput, error) {
	p, err := c.pager(in.NextToken, in.MaxRecords, usualPages)
	if err != nil {
		return nil, err
	}
	found := map[string]types.NotificationConfiguration{}
	for name, v := range c.views(in.AutoScalingGroupNames, "") {
		for topic, kinds := range v.group.notifications {
			for _, kind := range kinds {
				found[joinKey(name, joinKey(topic, kind))] = types.NotificationConfiguration{
					AutoScalingGroupName: &name, TopicARN: &topic, NotificationType: &kind,
				}
			}
		}
	}
	out := &sdk.DescribeNotificationConfigurationsOutput{}
	out.NotificationConfigurations, out.NextToken = pageOf(p, found)
	return out, nil
}
