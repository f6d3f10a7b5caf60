package ec2

import (
	"iter"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/asgkit/asgkit/fake/internal/query"
)

const (
	maxTags           = 50 // not counting AWS's own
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
		return invalidValue("Tag key must not be empty.")
	case t.reserved():
		return invalidValue("Value ( %s ) for parameter key is invalid. "+
			"Tag keys starting with 'aws:' are reserved for internal use", query.Quote(t.Key))
	case utf8.RuneCountInString(t.Key) > maxTagKeyLength:
		return invalidValue("Tag key %s exceeds the maximum length of %d characters", query.Quote(t.Key), maxTagKeyLength)
	case utf8.RuneCountInString(t.Value) > maxTagValueLength:
		return invalidValue("The value of tag %s exceeds the maximum length of %d characters",
			query.Quote(t.Key), maxTagValueLength)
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
		return nil, refuse("TagLimitExceeded", "The maximum number of tags for a resource is %d.", maxTags)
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

// checkTagged refuses tags for a type of resource that the call does not create.
func checkTagged(specs []tagSpecification, resourceTypes ...string) error {
	for _, spec := range specs {
		if !slices.Contains(resourceTypes, spec.ResourceType) {
			return invalidValue("%s is not a valid taggable resource type for this operation.", query.Quote(spec.ResourceType))
		}
	}
	return nil
}

// tagOnCreate is embedded in the inputs that create resources.
type tagOnCreate struct{ TagSpecification []tagSpecification }

// tags is for a call that creates only that kind.
func (in tagOnCreate) tags(k kind) ([]Tag, error) {
	if err := checkTagged(in.TagSpecification, k.name); err != nil {
		return nil, err
	}
	return tagsFor(k, in.TagSpecification)
}

// tagged is a resource of any kind.
type tagged struct {
	id   string
	tags []Tag
	set  func([]Tag)
}

func (r *resource) tagged() tagged { return tagged{r.id, r.tags, func(tags []Tag) { r.tags = tags }} }

// tagSource reaches the resources of one kind.
type tagSource struct {
	kind kind
	find func(id string) (tagged, bool)
	from func(position uint64) iter.Seq2[uint64, tagged]
}

func newTagSource[T any](
	k kind, find func(string) (T, bool), from func(uint64) iter.Seq2[uint64, T], view func(T) tagged,
) tagSource {
	return tagSource{
		kind: k,
		find: func(id string) (tagged, bool) {
			if item, ok := find(id); ok {
				return view(item), true
			}
			return tagged{}, false
		},
		from: func(start uint64) iter.Seq2[uint64, tagged] { return converted(from(start), view) },
	}
}

func (s *Service) tagSources(at time.Time) []tagSource {
	return []tagSource{
		newTagSource(instanceKind, s.instances.find, s.instances.from, (*instance).tagged),
		newTagSource(templateKind, s.templates.find, s.templates.from, (*template).tagged),
		newTagSource(subnetKind, s.subnets.find, s.subnets.from, (*subnet).tagged),
		newTagSource(vpcKind, s.vpcs.find, s.vpcs.from, (*vpc).tagged),
		newTagSource(volumeKind,
			func(id string) (volume, bool) { return s.findVolume(at, id) },
			func(start uint64) iter.Seq2[uint64, volume] { return s.volumesFrom(at, start) },
			func(v volume) tagged {
				return tagged{s.volumeID(v), v.tags(), func(tags []Tag) { v.edit(volumeEdit{tags: tags}) }}
			}),
	}
}

type resourcesInput struct {
	request
	IDs []string `wire:"ResourceId"`
}

// validate refuses other kinds of resource, whose tags could never be read back.
func (in resourcesInput) validate() error {
	owned := []kind{instanceKind, templateKind, subnetKind, vpcKind, volumeKind}
	for _, id := range in.IDs {
		if !slices.ContainsFunc(owned, func(k kind) bool { return strings.HasPrefix(id, k.prefix) }) {
			return query.Unmodelled("tags on %s, which is not an instance, volume, launch template, subnet or VPC",
				query.Quote(id))
		}
	}
	return checkIDCount("ResourceId", in.IDs, maxIDsInAWrite)
}

// retag gives new tags to all of the resources or to none.
func (s *Service) retag(now time.Time, ids []string, edit func([]Tag) ([]Tag, error)) (change, error) {
	var edited []tagged
	for _, source := range s.tagSources(now) {
		ofKind := slices.DeleteFunc(slices.Clone(ids), func(id string) bool {
			return !strings.HasPrefix(id, source.kind.prefix)
		})
		resources, err := findAll(source.kind, ofKind, source.find)
		if err != nil {
			return nil, err
		}
		for _, r := range resources {
			if r.tags, err = edit(r.tags); err != nil {
				return nil, err
			}
			edited = append(edited, r)
		}
	}
	return func() any {
		for _, r := range edited {
			r.set(r.tags)
		}
		return done()
	}, nil
}

type createTagsInput struct {
	resourcesInput
	Tags []Tag `wire:"Tag"`
}

func (s *Service) createTags(env query.Env, in createTagsInput) (change, error) {
	if len(in.Tags) == 0 {
		return nil, missing("Tag")
	}
	added, err := addTags(nil, in.Tags)
	if err != nil {
		return nil, err
	}
	return s.retag(env.Now, in.IDs, func(tags []Tag) ([]Tag, error) { return addTags(tags, added) })
}

type deleteTagsInput struct {
	resourcesInput
	Tags []struct {
		Key   string
		Value *string // nil matches any
	} `wire:"Tag"`
}

// deleteTags deletes all but AWS's own tags when the request names none.
func (s *Service) deleteTags(env query.Env, in deleteTagsInput) (change, error) {
	anyValue, exact := map[string]bool{}, map[Tag]bool{}
	for _, t := range in.Tags {
		if err := checkTag(Tag{Key: t.Key}); err != nil {
			return nil, err
		}
		if t.Value == nil {
			anyValue[t.Key] = true
		} else {
			exact[Tag{t.Key, *t.Value}] = true
		}
	}
	drop := func(t Tag) bool { return anyValue[t.Key] || exact[t] || in.Tags == nil && !t.reserved() }
	return s.retag(env.Now, in.IDs, func(tags []Tag) ([]Tag, error) { return withoutTags(tags, drop), nil })
}

type resourceTagXML struct {
	Tag
	ResourceID, ResourceType string
}

// A tag's position is its source's index, its resource's position and its own index, side by side.
const (
	tagIndexBits   = 10
	tagSourceShift = 60
)

func (s *Service) tagsFrom(at time.Time, start uint64) iter.Seq2[uint64, resourceTagXML] {
	return func(yield func(uint64, resourceTagXML) bool) {
		for i, source := range s.tagSources(at) {
			base := uint64(i) << tagSourceShift
			for seq, r := range source.from((max(start, base) - base) >> tagIndexBits) {
				for j, t := range r.tags {
					position := base | seq<<tagIndexBits | uint64(j)
					if position >= start && !yield(position, resourceTagXML{t, r.id, source.kind.name}) {
						return
					}
				}
			}
		}
	}
}

func (s *Service) describeTags(r reading, in listRequest) (any, error) {
	tags, next, err := listing[resourceTagXML]{
		what: "tags", limits: pageLimits{least: 5, most: 1000},
		filters: filters[resourceTagXML]{
			tags: func(t resourceTagXML) []Tag { return []Tag{t.Tag} },
			fields: map[string]func(resourceTagXML) string{
				"key":           func(t resourceTagXML) string { return t.Key },
				"resource-id":   func(t resourceTagXML) string { return t.ResourceID },
				"resource-type": func(t resourceTagXML) string { return t.ResourceType },
			},
			lists: map[string]func(resourceTagXML) []string{
				"value": func(t resourceTagXML) []string { return []string{t.Value} },
			},
		},
		from: func(start uint64) iter.Seq2[uint64, resourceTagXML] { return s.tagsFrom(r.at, start) },
	}.list(r, in, nil)
	return struct {
		TagSet    []resourceTagXML
		NextToken string
	}{tags, next}, err
}
