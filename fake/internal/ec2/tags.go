package ec2

import (
	"cmp"
	"slices"
	"unicode/utf8"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

const maxTagKeyLength, maxTagValueLength = 128, 256

func checkTag(t api.Tag) error {
	switch {
	case t.Key == "":
		return texts.EC2TagKeyEmpty.Err()
	case t.Reserved():
		return texts.EC2TagReserved.Err(t.Key)
	case utf8.RuneCountInString(t.Key) > maxTagKeyLength:
		return texts.EC2TagKeyTooLong.Err(query.Quote(t.Key), maxTagKeyLength)
	case utf8.RuneCountInString(t.Value) > maxTagValueLength:
		return texts.EC2TagValueTooLong.Err(maxTagValueLength)
	}
	return nil
}

// addTags returns the tags that a resource has after a caller has added some.
func addTags(tags, added api.Tags) (api.Tags, error) {
	for _, t := range added {
		if err := checkTag(t); err != nil {
			return nil, err
		}
	}
	return tags.Add(added, texts.EC2TooManyTags)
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
	for _, spec := range specs {
		switch {
		case spec.ResourceType == "":
			return texts.EC2TagsWithoutType.Err()
		case resourceTypes != nil && !slices.Contains(resourceTypes, spec.ResourceType):
			return texts.EC2NotTaggable.Err(spec.ResourceType)
		case slices.ContainsFunc(spec.Tags, api.Tag.Reserved):
			return texts.EC2TagReservedOnCreate.Err()
		}
	}
	return nil
}

// newResource returns what the call is to create, with the request's tags for that kind and no id yet. It refuses tags for
// any type of resource but that and the others that the call creates.
func (c call) newResource(k kind, others ...string) (resource, error) {
	tags, err := addTags(nil, tagsOfKind(k, c.tagSpecs))
	return resource{created: c.Now, tags: tags}, cmp.Or(checkTagged(c.tagSpecs, append(others, k.name)), err)
}
