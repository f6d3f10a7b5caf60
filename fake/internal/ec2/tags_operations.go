package ec2

import (
	"cmp"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/asgkit/asgkit/fake/internal/query"
)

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
		newTagSource(securityGroupKind, s.securityGroups.find, s.securityGroups.from, (*securityGroup).tagged),
		newTagSource(ruleKind, s.rules.find, s.rules.from, (*rule).tagged),
		newTagSource(imageKind, s.images.find, s.images.from, (*image).tagged),
		newTagSource(fleetKind, s.fleets.find, s.fleets.from, (*fleet).tagged),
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
	owned := []kind{
		instanceKind, templateKind, subnetKind, vpcKind, securityGroupKind, ruleKind, imageKind, fleetKind, volumeKind,
	}
	for _, id := range in.IDs {
		if !slices.ContainsFunc(owned, func(k kind) bool { return k.begins(id) }) {
			return query.Unmodelled("tags on %s, which is of a kind that it does not have", query.Quote(id))
		}
		if imageKind.begins(id) && publicImages().byID[id] != nil {
			return query.Unmodelled("tags on the public image %s", id)
		}
	}
	return checkIDCount("ResourceId", in.IDs, maxIDsInAWrite)
}

// begins reports whether id has the kind's prefix. A fleet's id begins with the kind's name.
func (k kind) begins(id string) bool { return strings.HasPrefix(id, cmp.Or(k.prefix, k.name+"-")) }

// retag gives new tags to all of the resources or to none.
func (s *Service) retag(now time.Time, ids []string, edit func([]Tag) ([]Tag, error)) (change, error) {
	var edited []tagged
	for _, source := range s.tagSources(now) {
		ofKind := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !source.kind.begins(id) })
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
	if len(in.Tags) == 0 { // sent, but empty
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
	if err := checkRange("The number of tags", len(in.Tags), 0, maxTagsInADelete); err != nil {
		return nil, err
	}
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

// A tag's position is its source's index and its resource's position, side by side. Its key orders it within that.
const tagSourceShift = 60

func (s *Service) tagsFrom(at time.Time, start uint64) iter.Seq2[uint64, resourceTagXML] {
	return func(yield func(uint64, resourceTagXML) bool) {
		for i, source := range s.tagSources(at) {
			base := uint64(i) << tagSourceShift
			for seq, r := range source.from(max(start, base) - base) {
				for _, t := range r.tags {
					if !yield(base|seq, resourceTagXML{t, r.id, source.kind.name}) {
						return
					}
				}
			}
		}
	}
}

func (s *Service) describeTags(r reading, in listRequest) (any, error) {
	tags, next, err := listing[resourceTagXML]{
		what: "tags", limits: pageLimits{min: 5, max: 1000}, key: func(t resourceTagXML) string { return t.Key },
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
