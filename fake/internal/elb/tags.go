package elb

import (
	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// addTags returns the tags that a resource has after a caller has added some, or its own if that is refused.
func addTags(tags, added api.Tags) (api.Tags, error) {
	seen := map[string]bool{}
	for _, tag := range added {
		if seen[tag.Key] {
			return tags, texts.ELBDuplicateTagKey.Err(tag.Key)
		}
		seen[tag.Key] = true
	}
	return tags.Add(added, texts.ELBTooManyTags)
}

// tagsInput is the input of each operation on tags, in either API. The API model keeps each to its own members.
type tagsInput struct {
	ResourceArns, LoadBalancerNames, TagKeys []string
	Tags                                     api.Tags
}

func (c call) tagged(in *tagsInput) (resources []*resource, err error) {
	if len(in.ResourceArns) > 1 && c.Action != "DescribeTags" { // LB-22
		return nil, texts.ELBOneResource.Err()
	}
	for _, arn := range in.ResourceArns {
		r, err := c.byARN(arn)
		if err != nil {
			return nil, err
		}
		resources = append(resources, r)
	}
	for _, name := range in.LoadBalancerNames {
		b, err := c.classic(name)
		if err != nil {
			return nil, err
		}
		resources = append(resources, &b.resource)
	}
	return resources, nil
}

func putTags(c call, in *tagsInput) (any, error) {
	resources, err := c.tagged(in)
	for _, r := range resources { // there is at most one
		r.tags, err = addTags(r.tags, in.Tags)
	}
	return nil, err
}

func removeTags(c call, in *tagsInput) (any, error) {
	resources, err := c.tagged(in)
	for _, r := range resources {
		r.tags = r.tags.Without(in.TagKeys...).Without(api.Each(in.Tags, func(tag api.Tag) string { return tag.Key })...)
	}
	return nil, err
}

func describeTags(c call, in *tagsInput) (any, error) {
	type description struct {
		ResourceArn, LoadBalancerName string
		Tags                          api.Tags
	}
	resources, err := c.tagged(in)
	return struct{ TagDescriptions []description }{api.Each(resources, func(r *resource) description {
		if r.arn == "" {
			return description{LoadBalancerName: r.name, Tags: append(api.Tags{}, r.tags...)}
		}
		return description{ResourceArn: r.arn, Tags: append(api.Tags{}, r.tags...)}
	})}, err
}
