package autoscaling

import (
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/arn"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

const (
	granularity = "1Minute"
	maxTopics   = 10
)

func enableMetrics(c *call, g *group, in *sdk.EnableMetricsCollectionInput) error {
	if *in.Granularity != granularity {
		return texts.GranularityUnknown.Err(granularity)
	}
	return c.switchMetrics(g, in.Metrics, true)
}

func disableMetrics(c *call, g *group, in *sdk.DisableMetricsCollectionInput) error {
	return c.switchMetrics(g, in.Metrics, false)
}

// switchMetrics turns the named metrics on or off; all of them if none is named.
func (c *call) switchMetrics(g *group, names []string, on bool) error {
	if _, found := firstUnknown(names, metricTypes); found {
		return texts.MetricUnknown.Err(strings.Join(metricTypes, ", "))
	}
	before, p := g.spec.EnabledMetrics, *g.spec
	p.EnabledMetrics = []types.EnabledMetric{}
	for _, name := range metricTypes {
		enabled := on
		if !selects(names, name) {
			enabled = slices.ContainsFunc(before, func(m types.EnabledMetric) bool { return aws.ToString(m.Metric) == name })
		}
		if enabled {
			p.EnabledMetrics = append(p.EnabledMetrics, types.EnabledMetric{Metric: &name, Granularity: aws.String(granularity)})
		}
	}
	g.storeSpec(c.Now, &p)
	return nil
}

func putNotifications(_ *call, g *group, in *sdk.PutNotificationConfigurationInput) error {
	if kind, found := firstUnknown(in.NotificationTypes, notificationTypes); found {
		return texts.NotificationTypeUnknown.Err(kind)
	}
	if topic, err := arn.Parse(*in.TopicARN); err != nil || topic.Service != "sns" {
		return texts.TopicInvalid.Err(*in.TopicARN)
	}
	if _, exists := g.notifications[*in.TopicARN]; !exists && len(g.notifications) >= maxTopics {
		return texts.TooManyTopics.Err(g.name, maxTopics)
	}
	api.Put(&g.notifications, *in.TopicARN, in.NotificationTypes)
	return nil
}

func deleteNotifications(c *call, g *group, in *sdk.DeleteNotificationConfigurationInput) error {
	if _, exists := g.notifications[*in.TopicARN]; !exists {
		return texts.TopicNotFound.Err(*in.TopicARN, c.options.Account.ID)
	}
	delete(g.notifications, *in.TopicARN)
	return nil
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
	records, token := pageOf(p, found)
	return &sdk.DescribeNotificationConfigurationsOutput{NotificationConfigurations: records, NextToken: token}, nil
}
