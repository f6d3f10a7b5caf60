package autoscaling

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

const (
	maxFilterValues = 5
	resourceType    = "auto-scaling-group"
)

func putTags(c *call, in *sdk.CreateOrUpdateTagsInput) error {
	if err := checkComplete(in.Tags); err != nil {
		return err
	}
	return c.editTags(in.Tags, (*spec).putTags)
}

// checkComplete refuses the tags that lack a member which the API model calls optional (WIRE-32).
func checkComplete(tags []types.Tag) error {
	var incomplete string
	for _, tag := range tags {
		if tag.PropagateAtLaunch == nil || tag.ResourceId == nil || tag.ResourceType == nil {
			incomplete += texts.IncompleteTag.With(*tag.Key, orNull(tag.PropagateAtLaunch),
				orNull(tag.ResourceId), orNull(tag.ResourceType))
		}
	}
	return texts.TagsIncomplete.If(incomplete != "", incomplete)
}

func orNull[T any](value *T) string {
	if value == nil {
		return "null"
	}
	return fmt.Sprint(*value)
}

func deleteTags(c *call, in *sdk.DeleteTagsInput) error {
	return c.editTags(in.Tags, func(p *spec, group string, tags []types.Tag) error {
		keys := api.Each(tags, func(tag types.Tag) string { return *tag.Key })
		p.setTags(group, api.Without(p.Tags, func(tag types.TagDescription) bool { return slices.Contains(keys, *tag.Key) }))
		return nil
	})
}

// editTags changes the tags of every group that the request names, or of none (WIRE-23).
func (c *call) editTags(tags []types.Tag, edit func(p *spec, group string, tags []types.Tag) error) error {
	if err := checkResourceTypes(tags); err != nil {
		return err
	}
	byGroup := map[string][]types.Tag{}
	for _, tag := range tags {
		name := aws.ToString(tag.ResourceId)
		byGroup[name] = append(byGroup[name], tag)
	}
	edited := map[*group]spec{}
	for _, name := range slices.Sorted(maps.Keys(byGroup)) {
		g, err := c.groupToChange(name)
		if err != nil {
			return err
		}
		next := *g.spec
		if err := edit(&next, name, byGroup[name]); err != nil {
			return err
		}
		edited[g] = next
	}
	for g, next := range edited {
		g.storeSpec(c.Now, &next)
	}
	return nil
}

func checkResourceTypes(tags []types.Tag) error {
	for _, tag := range tags {
		if tag.ResourceType != nil && *tag.ResourceType != resourceType {
			return texts.TagResourceType.Err(*tag.ResourceType, resourceType)
		}
	}
	return nil
}

func (p *spec) putTags(group string, tags []types.Tag) error {
	all, limit := slices.Clone(p.Tags), max(api.MaxTags, len(p.Tags)) // a loaded group may have too many already
	for _, sent := range tags {
		if strings.HasPrefix(*sent.Key, "aws:") {
			return texts.TagKeyReserved.Err(query.Quote(*sent.Key))
		}
		all = append(all, types.TagDescription{Key: sent.Key, Value: sent.Value, PropagateAtLaunch: sent.PropagateAtLaunch})
	}
	p.setTags(group, all)
	return texts.TooManyTags.If(len(p.Tags) > limit)
}

// setTags keeps the last tag with each key, completed and in order of key (GRP-20).
func (p *spec) setTags(group string, tags []types.TagDescription) {
	byKey := map[string]types.TagDescription{}
	for _, tag := range tags {
		byKey[*tag.Key] = tag
	}
	p.Tags, p.propagated = []types.TagDescription{}, nil
	for key, tag := range api.Sorted(byKey, nil) {
		value, propagates := aws.ToString(tag.Value), aws.ToBool(tag.PropagateAtLaunch)
		p.Tags = append(p.Tags, types.TagDescription{
			ResourceId: &group, ResourceType: aws.String(resourceType), Key: &key, Value: &value, PropagateAtLaunch: &propagates,
		})
		if propagates {
			p.propagated = append(p.propagated, api.Tag{Key: key, Value: value})
		}
	}
}

// tagFields are the filters of DescribeTags (WIRE-25).
var tagFields = map[string]func(types.TagDescription) string{
	resourceType:          func(t types.TagDescription) string { return *t.ResourceId },
	"key":                 func(t types.TagDescription) string { return *t.Key },
	"value":               func(t types.TagDescription) string { return *t.Value },
	"propagate-at-launch": func(t types.TagDescription) string { return strconv.FormatBool(*t.PropagateAtLaunch) },
}

func describeTags(c *call, in *sdk.DescribeTagsInput) (*sdk.DescribeTagsOutput, error) {
	p, err := c.pager(in.NextToken, in.MaxRecords, usualPages)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, filter := range in.Filters {
		slices.Sort(filter.Values)
		switch name := aws.ToString(filter.Name); {
		case tagFields[name] == nil:
			return nil, texts.TagFilterUnknown.Err(query.Quote(name))
		case name == resourceType:
			names = filter.Values
		}
	}
	out := &sdk.DescribeTagsOutput{}
	fromGroup, _ := splitKey(p.After)
	out.Tags, out.NextToken = page(p, func(yield func(string, types.TagDescription) bool) {
		for name, v := range c.views(names, fromGroup) {
			for _, tag := range v.spec.Tags {
				fails := func(f types.Filter) bool { return !admits(f, tagFields[*f.Name](tag)) }
				if !slices.ContainsFunc(in.Filters, fails) && !yield(joinKey(name, *tag.Key), tag) {
					return
				}
			}
		}
	})
	return out, nil
}

// readGroupFilters sorts the filters' values. A filter cannot be on a group's name (WIRE-08).
func readGroupFilters(in *sdk.DescribeAutoScalingGroupsInput) error {
	for _, filter := range in.Filters {
		slices.Sort(filter.Values)
		switch name := aws.ToString(filter.Name); {
		case name == resourceType, name == "auto-scaling-group-name":
			return texts.GroupFilterByName.Err()
		case name != "tag-key" && name != "tag-value" && !strings.HasPrefix(name, "tag:"):
			return texts.GroupFilterUnknown.Err()
		case len(filter.Values) > maxFilterValues:
			return texts.GroupFilterTooLong.Err(name, maxFilterValues)
		}
	}
	return nil
}

// passes reports whether the group meets each of the filters of DescribeAutoScalingGroups (WIRE-07).
func (p *spec) passes(filters []types.Filter) bool {
	for _, filter := range filters {
		meets := func(tag types.TagDescription) bool {
			switch *filter.Name {
			case "tag-key":
				return admits(filter, *tag.Key)
			case "tag-value":
				return admits(filter, *tag.Value)
			}
			return *filter.Name == "tag:"+*tag.Key && admits(filter, *tag.Value)
		}
		if !slices.ContainsFunc(p.Tags, meets) {
			return false
		}
	}
	return true
}

// admits reports whether a filter, whose values are sorted, has the value or has none.
func admits(filter types.Filter, value string) bool {
	_, found := slices.BinarySearch(filter.Values, value)
	return found || len(filter.Values) == 0
}
