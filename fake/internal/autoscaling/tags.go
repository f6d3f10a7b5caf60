package autoscaling

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/fake/internal/ec2"
	"github.com/asgkit/asgkit/fake/internal/query"
)

const (
	mostTags     = 50
	resourceType = "auto-scaling-group"
)

func putTags(c *call, in *sdk.CreateOrUpdateTagsInput) error {
	return c.editTags(in.Tags, (*spec).putTags)
}

func deleteTags(c *call, in *sdk.DeleteTagsInput) error {
	return c.editTags(in.Tags, func(p *spec, _ string, tags []types.Tag) error {
		p.setTags(p.tagsBut(tags))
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
		g, err := c.groupToChange(&name)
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
			return invalid("Invalid resourceType: %s. Valid resource types are: %s ", *tag.ResourceType, resourceType)
		}
	}
	return nil
}

func (p *spec) putTags(group string, tags []types.Tag) error {
	byKey := map[string]types.TagDescription{}
	for _, tag := range tags {
		if strings.HasPrefix(*tag.Key, "aws:") {
			return invalid("The tag key %s begins with aws:, which is reserved.", query.Quote(*tag.Key))
		}
		byKey[*tag.Key] = describeTag(group, *tag.Key, aws.ToString(tag.Value), aws.ToBool(tag.PropagateAtLaunch))
	}
	next := slices.AppendSeq(p.tagsBut(tags), maps.Values(byKey))
	if len(next) > max(mostTags, len(p.Tags)) {
		return limitExceeded("You tried to create more tags than allowed")
	}
	p.setTags(next)
	return nil
}

func describeTag(group, key, value string, propagate bool) types.TagDescription {
	return types.TagDescription{
		ResourceId: &group, ResourceType: aws.String(resourceType), Key: &key, Value: &value, PropagateAtLaunch: &propagate,
	}
}

// tagsBut returns a copy of the spec's tags without those that have the given keys.
func (p *spec) tagsBut(tags []types.Tag) []types.TagDescription {
	return slices.DeleteFunc(slices.Clone(p.Tags), func(have types.TagDescription) bool {
		return slices.ContainsFunc(tags, func(tag types.Tag) bool { return *tag.Key == *have.Key })
	})
}

// setTags takes over the slice.
func (p *spec) setTags(tags []types.TagDescription) {
	slices.SortFunc(tags, func(a, b types.TagDescription) int { return strings.Compare(*a.Key, *b.Key) }) // GRP-20
	p.Tags, p.propagated = tags, nil
	for _, tag := range tags {
		if *tag.PropagateAtLaunch {
			p.propagated = append(p.propagated, ec2.Tag{Key: *tag.Key, Value: *tag.Value})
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
			return nil, invalid("The filter %s isn't valid. Use auto-scaling-group, key, value or propagate-at-launch.", query.Quote(name))
		case name == resourceType:
			names = filter.Values
		}
	}
	out := &sdk.DescribeTagsOutput{}
	fromGroup, _ := splitKey(p.after)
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

// readGroupFilters sorts the filters' values. It refuses both of the requests that WIRE-08 may be about.
func readGroupFilters(in *sdk.DescribeAutoScalingGroupsInput) error {
	const prefix = "The filter criteria isn't valid. "
	for _, filter := range in.Filters {
		slices.Sort(filter.Values)
		switch name := aws.ToString(filter.Name); {
		case len(in.AutoScalingGroupNames) > 0, name == resourceType, name == "auto-scaling-group-name":
			return invalid(prefix + "Filtering Auto Scaling groups by group name isn't supported.")
		case name != "tag-key" && name != "tag-value" && !strings.HasPrefix(name, "tag:"):
			return invalid(prefix + "Valid filter types for the Name attribute of filters are: tag-key, tag-value and tag:<key>.")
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
