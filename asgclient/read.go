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
// then updates the instances and leaves the size as it is.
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
	var missing []string
	for chunk := range slices.Chunk(names, groupsPerCall) {
		absent, err := c.read(ctx, chunk...)
		if err != nil {
			return err
		}
		missing = append(missing, absent...)
	}
	if len(groups) > 0 && len(missing) > 0 {
		return fmt.Errorf("%w: %q", ErrNotFound, missing)
	}
	return nil
}

// Discover reads the groups that have all the given tags, 100 to a call, and returns their views sorted by name. An
// empty value matches any value. It refreshes those groups as [Client.Refresh] does, so a loop needs only one of the
// two. At least one tag is required.
func (c *Client) Discover(ctx context.Context, tags map[string]string) ([]View, error) {
	views, err := c.discover(ctx, tags)
	return views, failed(err, "discover groups tagged %v", tags)
}

func (c *Client) discover(ctx context.Context, tags map[string]string) ([]View, error) {
	if err := c.check(ctx); err != nil {
		return nil, err
	}
	if _, unnamed := tags[""]; unnamed || len(tags) == 0 {
		return nil, fmt.Errorf("%w: no tags, or a tag with no key", ErrInvalid)
	}
	c.forgetOldGroups()
	var input autoscaling.DescribeAutoScalingGroupsInput
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		filter := types.Filter{Name: aws.String("tag:" + key), Values: []string{tags[key]}}
		if tags[key] == "" {
			filter = types.Filter{Name: aws.String("tag-key"), Values: []string{key}}
		}
		input.Filters = append(input.Filters, filter)
	}
	listed, err := c.describe(ctx, c.startupAt, &input)
	if err != nil {
		return nil, err
	}
	var views []View
	for name := range listed {
		if v, ok := c.View(name); ok {
			views = append(views, v)
		}
	}
	sortViews(views)
	return views, nil
}

// read reads up to 100 groups by name, and returns those that it found not to exist.
func (c *Client) read(ctx context.Context, names ...string) (missing []string, err error) {
	var notBefore time.Time
	c.locked(func() {
		for _, name := range names {
			if g := c.cacheOf(name); !g.exists { // it has no size to fall back on, so an early read would be wasted
				notBefore = later(notBefore, g.trustAt)
			}
		}
	})
	if _, err := c.describe(ctx, notBefore, &autoscaling.DescribeAutoScalingGroupsInput{
		AutoScalingGroupNames: names,
	}); err != nil {
		return nil, err
	}
	for _, name := range names {
		if _, ok := c.View(name); !ok {
			missing = append(missing, name)
		}
	}
	return missing, nil
}

// describe reads every page of one listing, and only then hands it to the caches. It returns the groups by name.
func (c *Client) describe(
	ctx context.Context, notBefore time.Time, input *autoscaling.DescribeAutoScalingGroupsInput,
) (map[string]View, error) {
	if err := sleep(ctx, time.Until(notBefore)); err != nil {
		return nil, fmt.Errorf("waiting for earlier writes to show in reads: %w", err)
	}
	var start moment
	c.locked(func() { start = c.now() })

	input.MaxRecords = aws.Int32(groupsPerCall)
	listed := map[string]View{}
	for pages := autoscaling.NewDescribeAutoScalingGroupsPaginator(c.api, input); pages.HasMorePages(); {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, classify(err)
		}
		for i := range page.AutoScalingGroups {
			v, err := viewOf(&page.AutoScalingGroups[i])
			if err != nil {
				return nil, err
			}
			listed[v.Name] = v
		}
	}

	for _, read := range listed {
		c.observe(ctx, start, read)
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

func (c *Client) observe(ctx context.Context, start moment, read View) {
	var before, after View
	c.locked(func() {
		g := c.cacheOf(read.Name)
		before = g.known
		g.observe(start, time.Now(), read)
		after = g.known
	})
	if size, ok := after.Size.Exact(); ok && !before.Size.Contains(size) {
		c.log.InfoContext(ctx, "size changed by another writer",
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
	return slices.DeleteFunc(slices.Clone(all), func(s string) bool {
		repeated := seen[s]
		seen[s] = true
		return repeated
	})
}
