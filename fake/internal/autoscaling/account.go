package autoscaling

import (
	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// The account's one setting (HLTH-11). Its operations are newer than the oldest SDK, so they have structs of their own.
const launchBeforeTerminate = "launchBeforeTerminate"

type accountSetting struct{ Name, Value, EnforcementType *string }

func putAccountSetting(c *call, in *struct{ Name, Value string }) error {
	switch {
	case in.Name != launchBeforeTerminate:
		return texts.AccountSettingUnknown.Err(query.Quote(in.Name))
	case in.Value != "enabled" && in.Value != "disabled":
		return texts.AccountSettingValue.Err(query.Quote(in.Value))
	}
	c.changeConditions(c.Now, &injection{}, func() { c.launchBeforeTerminate = in.Value == "enabled" })
	return nil
}

type describeAccountSettingsInput struct {
	Name, NextToken *string
	MaxRecords      *int32
}

func describeAccountSettings(c *call, in *describeAccountSettingsInput) (any, error) {
	if in.Name != nil && *in.Name != launchBeforeTerminate {
		return nil, texts.AccountSettingUnknown.Err(query.Quote(*in.Name))
	}
	setting := accountSetting{aws.String(launchBeforeTerminate), aws.String("disabled"), aws.String("none")}
	if c.launchBeforeTerminate {
		setting.Value = aws.String("enabled")
	}
	_, err := c.pager(in.NextToken, in.MaxRecords, usualPages)
	return struct{ Settings []accountSetting }{[]accountSetting{setting}}, err
}

func describeAccountLimits(c *call, _ *sdk.DescribeAccountLimitsInput) (*sdk.DescribeAccountLimitsOutput, error) {
	return &sdk.DescribeAccountLimitsOutput{
		MaxNumberOfAutoScalingGroups: number(maxGroups), NumberOfAutoScalingGroups: number(len(c.groups)),
		MaxNumberOfLaunchConfigurations: number(maxConfigurations), NumberOfLaunchConfigurations: number(len(c.configurations)),
	}, nil
}
