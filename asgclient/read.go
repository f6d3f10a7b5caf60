package asgclient

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
)

// groupsPerCall is the most groups that DescribeAutoScalingGroups takes by name, or returns in a page.
const groupsPerCall = 100

// Refresh reads the named groups, 100 to a call. If some do not exist, it refreshes the rest and returns [ErrNotFound].
// With no names it reads every group in [Client.Views], and drops those that have gone.
//
// Within a window of a write to a group, or two if its outcome is unknown, a read may be older than the write. Refresh
// then updates the instances and leaves the size as it is: see [View.SizeReadAt].
func (c *Client) Refresh(ctx context.Context, groups ...string) error {
	return failed(c.refresh(ctx, groups), "refresh")
}

func (c *Client) refresh(ctx context.Context, groups []string) error {
	if err := c.check(ctx, groups...); err != nil {
		return err
	}
	c.forgetOldGroups()
	names := distinct(groups)
	if len(groups) == 0 {
		for _, v := range c.Views() {
			names = append(names, v.Name)
		}
	}
	missing, err := c.read(ctx, true, names...)
	if err != nil {
		return err
	}
	if len(groups) > 0 && len(missing) > 0 {
		return fmt.Errorf("%w: %q", ErrNotFound, missing)
	}
	return nil
}

// read reads groups by name, and returns those that it found not to exist.
func (c *Client) read(ctx context.Context, withInstances bool, names ...string) (missing []string, err error) {
	for chunk := range slices.Chunk(names, groupsPerCall) {
		var notBefore time.Time
		c.locked(func() {
			for _, name := range chunk {
				if g := c.cacheOf(name); !g.exists { // it has no size to fall back on, so an early read would be wasted
					notBefore = later(notBefore, g.trustAt)
				}
			}
		})
		input := &autoscaling.DescribeAutoScalingGroupsInput{AutoScalingGroupNames: chunk}
		if !withInstances {
			input.IncludeInstances = &withInstances
		}
		if _, err := c.describe(ctx, notBefore, input); err != nil {
			return nil, err
		}
		for _, name := range chunk {
			if _, ok := c.View(name); !ok {
				missing = append(missing, name)
			}
		}
	}
	return missing, nil
}

// describe reads every page of one listing, and only then hands it to the caches. It returns the groups by name.
func (c *Client) describe(
	ctx context.Context, notBefore time.Time, input *autoscaling.DescribeAutoScalingGroupsInput,
) (map[string]View, error) {
	var group string
	if len(input.AutoScalingGroupNames) == 1 {
		group = input.AutoScalingGroupNames[0]
	}
	if err := c.sleep(ctx, time.Until(notBefore), forStartup, group); err != nil {
		return nil, err
	}
	var start moment
	c.locked(func() { start = c.now() })

	input.MaxRecords = aws.Int32(groupsPerCall)
	listed := map[string]View{}
	pages := autoscaling.NewDescribeAutoScalingGroupsPaginator(c.api, input)
	err := eachPage(ctx, c.eachAttempt(group), pages, func(page *autoscaling.DescribeAutoScalingGroupsOutput) (bool, error) {
		for i := range page.AutoScalingGroups {
			v, err := viewOf(&page.AutoScalingGroups[i])
			if err != nil {
				return false, err
			}
			listed[v.Name] = v
		}
		return false, checkListed(page.AutoScalingGroups)
	})
	if err != nil {
		return nil, err
	}
	for _, read := range listed {
		c.observe(ctx, start, read, input.IncludeInstances == nil)
	}
	c.locked(func() {
		for _, name := range input.AutoScalingGroupNames {
			if _, ok := listed[name]; !ok {
				c.cacheOf(name).observeAbsence(start, time.Now())
			}
		}
	})
	return listed, nil
}

func (c *Client) observe(ctx context.Context, start moment, read View, withInstances bool) {
	var before, after View
	c.locked(func() {
		g := c.cacheOf(read.Name)
		if before = g.known; withInstances {
			g.observe(start, time.Now(), read)
		} else {
			g.observeSize(start, read)
		}
		after = g.known
	})
	if size, ok := after.Size.Exact(); ok && !before.Size.Contains(size) {
		c.opts.Logger.InfoContext(ctx, "size changed by another writer",
			"group", read.Name, "cached", before.Size.String(), "read", size.String())
	}
}

func (c *Client) forgetOldGroups() {
	now := time.Now()
	c.locked(func() {
		maps.DeleteFunc(c.caches, func(_ string, g *cache) bool { return g.forgettable(now) })
	})
}

// distinct returns the strings without repeats, in the order given.
func distinct(all []string) []string {
	seen := make(map[string]bool, len(all))
	return filter(all, func(s string) bool { return isNew(seen, s) })
}

func isNew(seen map[string]bool, s string) bool {
	repeated := seen[s]
	seen[s] = true
	return !repeated
}
