package ec2

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

const maxTagKeyLength, maxTagValueLength = 128, 256

func checkTag(t api.Tag) error {
	return cmp.Or(
		texts.EC2TagKeyEmpty.If(t.Key == ""),
		texts.EC2TagReserved.If(t.Reserved(), t.Key),
		texts.EC2TagKeyTooLong.If(utf8.RuneCountInString(t.Key) > maxTagKeyLength, t.Key, maxTagKeyLength),
		texts.EC2TagValueTooLong.If(utf8.RuneCountInString(t.Value) > maxTagValueLength, maxTagValueLength),
	)
}

// addTags returns the tags that a resource has after a caller has added some.
func addTags(tags, added api.Tags) (api.Tags, error) {
	all, tooMany := tags.Add(added, texts.EC2TooManyTags)
	return all, cmp.Or(api.CheckEach(added, checkTag), tooMany)
}

type tagSpecification struct {
	ResourceType string
	Tags         api.Tags `wire:"Tag"`
}

func tagsOfKind(k kind, specs []tagSpecification) (tags api.Tags) {
	for _, spec := range specs {
		if spec.ResourceType == k.name {
			tags = append(tags, spec.Tags...)
		}
	}
	return tags
}

// checkTagged refuses tags for a type of resource that the call does not create. With nil, any type will do.
func checkTagged(specs []tagSpecification, resourceTypes []string) error {
	return api.CheckEach(specs, func(spec tagSpecification) error {
		return cmp.Or(
			texts.EC2TagsWithoutType.If(spec.ResourceType == ""),
			texts.EC2NotTaggable.If(resourceTypes != nil && !slices.Contains(resourceTypes, spec.ResourceType), spec.ResourceType),
			texts.EC2TagReservedOnCreate.If(slices.ContainsFunc(spec.Tags, api.Tag.Reserved)),
		)
	})
}

// newResource returns what the call is to create, with the request's tags for that kind and no id yet. It refuses tags for
// any type of resource but that and the others that the call creates.
func (c call) newResource(k kind, others ...string) (resource, error) {
	tags, err := addTags(nil, tagsOfKind(k, c.tagSpecs))
	return resource{created: c.Now, tags: tags}, cmp.Or(checkTagged(c.tagSpecs, append(others, k.name)), err)
}
