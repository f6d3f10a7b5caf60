package asgclient

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
)

// Discover reads the groups that have all the given tags, 100 to a call, and returns their views sorted by name. An
// empty value matches any value. At least one tag is required.
//
// It refreshes those groups as [Client.Refresh] does, so a loop needs only one of the two. A known group that had the
// tags and is not listed is read by name. If it has gone, it leaves [Client.Views]; if it has only lost a tag, it stays.
func (c *Client) Discover(ctx context.Context, tags map[string]string) ([]View, error) {
	views, err := c.discover(ctx, tags)
	return views, failed(err, "discover groups tagged %v", tags)
}

func (c *Client) discover(ctx context.Context, tags tagFilter) ([]View, error) {
	if err := c.check(ctx); err != nil {
		return nil, err
	}
	if _, unnamed := tags[""]; unnamed || len(tags) == 0 {
		return nil, fmt.Errorf("%w: no tags, or a tag with no key", ErrInvalid)
	}
	c.forgetOldGroups()
	listed, err := c.describe(ctx, c.startupAt, &autoscaling.DescribeAutoScalingGroupsInput{Filters: tags.filters()})
	if err != nil {
		return nil, err
	}
	isListed := func(name string) bool { return listed[name].Name != "" }
	if _, err := c.read(ctx, true, slices.DeleteFunc(c.everMatched(tags), isListed)...); err != nil {
		return nil, err
	}
	return filter(c.Views(), func(v View) bool { return isListed(v.Name) }), nil
}

// everMatched returns the known groups that have the tags, or had them at an earlier call, sorted by name.
func (c *Client) everMatched(tags tagFilter) (names []string) {
	key := fmt.Sprintf("%q", tags)
	c.mu.Lock()
	defer c.mu.Unlock()
	for name, g := range c.caches {
		if !slices.Contains(g.discoveredBy, key) {
			if !tags.matches(g.known) {
				continue
			}
			g.discoveredBy = append(g.discoveredBy, key)
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return names
}

// tagFilter is the tags that a group must have. An empty value matches any.
type tagFilter map[string]string

func (f tagFilter) matches(v View) bool {
	for key, want := range f {
		if got, ok := v.tags[key]; !ok || want != "" && got != want {
			return false
		}
	}
	return true
}

func (f tagFilter) filters() (filters []types.Filter) {
	for _, key := range slices.Sorted(maps.Keys(f)) {
		filter := types.Filter{Name: aws.String("tag:" + key), Values: []string{f[key]}}
		if f[key] == "" {
			filter = types.Filter{Name: aws.String("tag-key"), Values: []string{key}}
		}
		filters = append(filters, filter)
	}
	return filters
}
