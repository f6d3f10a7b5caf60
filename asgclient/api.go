package asgclient

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/smithy-go/middleware"
)

// API is the part of *autoscaling.Client that a [Client] uses. A wrapper must pass each call's options on, since they
// are what stops the SDK from sending a write twice.
type API interface {
	sdk.DescribeAutoScalingGroupsAPIClient
	sdk.DescribeAutoScalingInstancesAPIClient
	sdk.DescribeScalingActivitiesAPIClient
	SetDesiredCapacity(context.Context, *sdk.SetDesiredCapacityInput, ...option) (*sdk.SetDesiredCapacityOutput, error)
	SetInstanceProtection(context.Context, *sdk.SetInstanceProtectionInput, ...option) (*sdk.SetInstanceProtectionOutput, error)
	UpdateAutoScalingGroup(context.Context, *sdk.UpdateAutoScalingGroupInput, ...option) (*sdk.UpdateAutoScalingGroupOutput, error)
	DeleteAutoScalingGroup(context.Context, *sdk.DeleteAutoScalingGroupInput, ...option) (*sdk.DeleteAutoScalingGroupOutput, error)
	TerminateInstanceInAutoScalingGroup(context.Context, *sdk.TerminateInstanceInAutoScalingGroupInput, ...option) (
		*sdk.TerminateInstanceInAutoScalingGroupOutput, error)
}

type option = func(*sdk.Options)

// eachAttempt returns the option that limits and reports every attempt of an SDK call.
func (c *Client) eachAttempt(group string) option {
	handle := func(ctx context.Context, in middleware.FinalizeInput, next middleware.FinalizeHandler) (
		middleware.FinalizeOutput, middleware.Metadata, error,
	) {
		began := time.Now()
		limited, cancel := context.WithTimeout(ctx, c.opts.AttemptTimeout)
		defer cancel()
		out, metadata, err := next.HandleFinalize(limited, in)
		if err != nil && limited.Err() != nil && ctx.Err() == nil { // the SDK retries a timeout, but no cancellation
			err = fmt.Errorf("no reply within %v: %w", c.opts.AttemptTimeout, os.ErrDeadlineExceeded)
		}
		c.report(ctx, EventCall, group, middleware.GetOperationName(ctx), time.Since(began), err)
		return out, metadata, err
	}
	return sdk.WithAPIOptions(func(stack *middleware.Stack) error {
		return stack.Finalize.Insert(middleware.FinalizeMiddlewareFunc("asgclient.Attempt", handle), "Retry", middleware.After)
	})
}

type paginator[Page any] interface {
	HasMorePages() bool
	NextPage(context.Context, ...option) (*Page, error)
}

// eachPage hands the pages of a listing to take, until it has had enough or there are no more.
func eachPage[Page any](ctx context.Context, o option, pages paginator[Page], take func(*Page) (enough bool, err error)) error {
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx, o)
		if err != nil {
			return classify(err)
		}
		if enough, err := take(page); enough || err != nil {
			return err
		}
	}
	return nil
}

// checkListed refuses a reply that lacks its list, which the SDK gives as a nil slice and no error. A listing of nothing
// has an empty list.
func checkListed[T any](list []T) error {
	if list == nil {
		return errors.New("the reply is empty")
	}
	return nil
}
