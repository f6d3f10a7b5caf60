package ec2

import (
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

const (
	maxTags           = 50 // not counting AWS's own
	maxTagsInADelete  = 1000
	maxTagKeyLength   = 128
	maxTagValueLength = 256
)

// Tag is a key and its value.
type Tag struct {
	Key   string
	Value string `wire:",keepempty"`
}

func (t Tag) reserved() bool { return strings.HasPrefix(strings.ToLower(t.Key), "aws:") }

// mergeTags returns a new slice sorted by key, or nil. A later value for a key wins.
func mergeTags(lists ...[]Tag) []Tag {
	values := map[string]string{}
	for _, t := range slices.Concat(lists...) {
		values[t.Key] = t.Value
	}
	var merged []Tag
	for _, key := range slices.Sorted(maps.Keys(values)) {
		merged = append(merged, Tag{key, values[key]})
	}
	return merged
}

func withoutTags(tags []Tag, drop func(Tag) bool) []Tag {
	return slices.DeleteFunc(slices.Clone(tags), drop)
}

func checkTag(t Tag) error {
	switch {
	case t.Key == "":
		return texts.EC2TagKeyEmpty.Err()
	case t.reserved():
		return texts.EC2TagReserved.Err(t.Key)
	case utf8.RuneCountInString(t.Key) > maxTagKeyLength:
		return texts.EC2TagKeyTooLong.Err(query.Quote(t.Key), maxTagKeyLength)
	case utf8.RuneCountInString(t.Value) > maxTagValueLength:
		return texts.EC2TagValueTooLong.Err(maxTagValueLength)
	}
	return nil
}

// addTags returns the tags that a resource has after a caller has added some.
func addTags(tags, added []Tag) ([]Tag, error) {
	for _, t := range added {
		if err := checkTag(t); err != nil {
			return nil, err
		}
	}
	merged := mergeTags(tags, added)
	if len(withoutTags(merged, Tag.reserved)) > maxTags {
		return nil, texts.EC2TooManyTags.Err(maxTags)
	}
	return merged, nil
}

type tagSpecification struct {
	ResourceType string
	Tags         []Tag `wire:"Tag"`
}

func tagsOfKind(k kind, specs []tagSpecification) (tags []Tag) {
	for _, spec := range specs {
		if spec.ResourceType == k.name {
			tags = append(tags, spec.Tags...)
		}
	}
	return tags
}

func tagsFor(k kind, specs []tagSpecification) ([]Tag, error) {
	return addTags(nil, tagsOfKind(k, specs))
}

// checkTagged refuses tags for a type of resource that the call does not create. With nil, any type will do.
func checkTagged(specs []tagSpecification, resourceTypes []string) error {
	for _, spec := range specs {
		switch {
		case spec.ResourceType == "":
			return texts.EC2TagsWithoutType.Err()
		case resourceTypes != nil && !slices.Contains(resourceTypes, spec.ResourceType):
			return texts.EC2NotTaggable.Err(spec.ResourceType)
		case slices.ContainsFunc(spec.Tags, Tag.reserved):
			return texts.EC2TagReservedOnCreate.Err()
		}
	}
	return nil
}

// tagOnCreate is embedded in the inputs that create resources.
type tagOnCreate struct{ TagSpecification []tagSpecification }

// tags is for a call that creates only that kind.
func (in tagOnCreate) tags(k kind) ([]Tag, error) {
	if err := checkTagged(in.TagSpecification, []string{k.name}); err != nil {
		return nil, err
	}
	return tagsFor(k, in.TagSpecification)
}
