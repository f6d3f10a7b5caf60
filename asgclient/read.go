package asgclient

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

// groupsPerCall is the most groups that DescribeAutoScalingGroups takes by name, or returns in a page.
const groupsPerCall = 100

// Refresh reads the named groups, 100 to a call. If some do not exist, it refreshes the rest and returns [ErrNotFound].
// With no names it reads every group in [Client.Views], and drops those that have gone.
//
// Within a window of a write to a group, or two if its outcome is unknown, a read may be older than the write. Refresh
// then updates the instances and leaves the size as it is: see [View.SizeReadAt].
func (c *Client) Refresh(ctx context.Context, groups ...string) (err error) {
	defer explain(&err, "refresh")
	names := c.sweep(func(g *cache) bool { return g.exists })
	if len(groups) > 0 {
		names = distinct(groups)
	}
	if err := c.read(ctx, true, names...); err != nil {
		return err
	}
	if missing := filter(distinct(groups), func(name string) bool { _, ok := c.View(name); return !ok }); len(missing) > 0 {
		return fmt.Errorf("%w: %q", ErrNotFound, missing)
	}
	return nil
}

// Discover reads the groups that have all the given tags, 100 to a call, and returns their views sorted by name. An
// empty value matches any value. At least one tag is required.
//
// It refreshes those groups as [Client.Refresh] does, so a loop needs only one of the two. A known group that had the
// tags and is not listed is read by name. If it has gone, it leaves [Client.Views]; if it has only lost a tag, it stays.
func (c *Client) Discover(ctx context.Context, tags map[string]string) (_ []View, err error) {
	defer explain(&err, "discover groups tagged %v", tags)
	if _, unnamed := tags[""]; unnamed || len(tags) == 0 {
		return nil, fmt.Errorf("%w: no tags, or a tag with no key", ErrInvalid)
	}
	if err := c.check(ctx, nil); err != nil {
		return nil, err
	}
	input, keys := &autoscaling.DescribeAutoScalingGroupsInput{}, slices.Sorted(maps.Keys(tags))
	for _, key := range keys {
		filter := types.Filter{Name: aws.String("tag:" + key), Values: []string{tags[key]}}
		if tags[key] == "" {
			filter = types.Filter{Name: aws.String("tag-key"), Values: []string{key}}
		}
		input.Filters = append(input.Filters, filter)
	}
	listed, err := c.describe(ctx, c.startupAt, input)
	if err != nil {
		return nil, err
	}
	query := fmt.Sprintf("%q", tags)
	unlisted := c.sweep(func(g *cache) bool {
		if !slices.Contains(g.discoveredBy, query) && !slices.ContainsFunc(keys, func(key string) bool {
			got, tagged := g.known.tags[key]
			return !tagged || tags[key] != "" && got != tags[key]
		}) {
			g.discoveredBy = append(g.discoveredBy, query)
		}
		return slices.Contains(g.discoveredBy, query) && listed[g.name].Name == ""
	})
	if err := c.read(ctx, true, unlisted...); err != nil {
		return nil, err
	}
	return filter(c.Views(), func(v View) bool { return listed[v.Name].Name != "" }), nil
}

// sweep forgets the groups that went long ago, and returns the sorted names of those others that are wanted.
func (c *Client) sweep(wanted func(*cache) bool) (names []string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for name, g := range c.caches {
		if wanted(g) {
			names = append(names, name)
		}
		if !g.exists && g.interrupt == nil && time.Since(later(g.trustAt, g.goneAt)) > retention {
			delete(c.caches, name) // a new cache would do as well
		}
	}
	return slices.Sorted(slices.Values(names))
}

// read reads groups by name.
func (c *Client) read(ctx context.Context, withInstances bool, names ...string) error {
	if err := c.check(ctx, nil, names...); err != nil {
		return err
	}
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
			return err
		}
	}
	return nil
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
	start, listed := c.now(), map[string]View{}
	input.MaxRecords = aws.Int32(groupsPerCall)
	pages := autoscaling.NewDescribeAutoScalingGroupsPaginator(c.api, input)
	err := eachPage(ctx, c.eachAttempt(group), pages, func(page *autoscaling.DescribeAutoScalingGroupsOutput) (bool, error) {
		for _, g := range page.AutoScalingGroups {
			if g.AutoScalingGroupName == nil || g.MinSize == nil || g.DesiredCapacity == nil || g.MaxSize == nil {
				return false, fmt.Errorf("the reply lists group %q without its name or size", aws.ToString(g.AutoScalingGroupName))
			}
			listed[*g.AutoScalingGroupName] = viewOf(g)
		}
		return false, checkListed(page.AutoScalingGroups)
	})
	if err != nil {
		return nil, err
	}
	for _, name := range distinct(slices.AppendSeq(slices.Clone(input.AutoScalingGroupNames), maps.Keys(listed))) {
		var before, after View
		c.locked(func() {
			g := c.cacheOf(name)
			before = g.known
			g.observe(start, listed[name], input.IncludeInstances == nil)
			after = g.known
		})
		if size, ok := after.Size.Exact(); ok && !before.Size.Contains(size) {
			c.opts.Logger.InfoContext(ctx, "size changed by another writer", "group", name, "cached", before.Size, "read", size)
		}
	}
	return listed, nil
}
