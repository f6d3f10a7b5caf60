package api

import (
	"maps"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/texts"
)

// MaxTags is how many tags a resource of any service may have, not counting AWS's own.
const MaxTags = 50

// Tag is a key and its value.
type Tag struct {
	Key   string
	Value string `wire:",keepempty"`
}

// Reserved reports whether the tag is one that only AWS may write.
func (t Tag) Reserved() bool { return len(t.Key) >= 4 && strings.EqualFold(t.Key[:4], "aws:") }

// Tags is a set of tags, in order of key. It is never written to, so resources and replies can share one.
type Tags []Tag

// TagsOf returns the set that a map holds. It is never nil.
func TagsOf(values map[string]string) Tags {
	return Each(slices.Sorted(maps.Keys(values)), func(key string) Tag { return Tag{key, values[key]} })
}

// With returns the set with more tags. The last value for a key wins.
func (t Tags) With(added ...Tag) Tags {
	all := slices.Concat(t, added)
	slices.Reverse(all)
	slices.SortStableFunc(all, func(a, b Tag) int { return strings.Compare(a.Key, b.Key) })
	return slices.CompactFunc(all, func(a, b Tag) bool { return a.Key == b.Key })
}

// Add is With for a caller, who is refused with the given text if that makes too many. A loaded group may have too many
// already, and can still change their values.
func (t Tags) Add(added []Tag, tooMany texts.Text) (Tags, error) {
	all := t.With(added...)
	if len(all) > len(t) && len(Without(all, Tag.Reserved)) > MaxTags {
		return t, tooMany.Err(MaxTags)
	}
	return all, nil
}

// Without returns the set without the tags that have the keys.
func (t Tags) Without(keys ...string) Tags {
	return Without(t, func(tag Tag) bool { return slices.Contains(keys, tag.Key) })
}

// Find returns the value of a key.
func (t Tags) Find(key string) (value string, found bool) {
	tag, found := Find(t, func(tag Tag) bool { return tag.Key == key })
	return tag.Value, found
}
