package ec2

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
)

// tagged is a resource of any kind.
type tagged struct {
	id       string
	position uint64
	tags     api.Tags
	set      func(api.Tags)
}

// tagSource reaches the resources of one kind.
type tagSource struct {
	kind kind
	find func(id string) (tagged, bool)
	from source[tagged]
}

func newTagSource[T any](k kind, find func(string) (T, bool), from source[T], view func(T) tagged) tagSource {
	return tagSource{k, func(id string) (tagged, bool) {
		if item, ok := find(id); ok {
			return view(item), true
		}
		return tagged{}, false
	}, converted(from, view)}
}

func tagsInTable[T any](k kind, t *table[T]) tagSource {
	return newTagSource(k, t.find, t.from, func(item *T) tagged {
		r := resourceOf(item)
		return tagged{r.id, r.seq, r.tags, func(tags api.Tags) { r.tags = tags }}
	})
}

func (c call) tagSources() []tagSource {
	return []tagSource{
		tagsInTable(instanceKind, &c.instances), tagsInTable(templateKind, &c.templates), tagsInTable(subnetKind, &c.subnets),
		tagsInTable(vpcKind, &c.vpcs), tagsInTable(securityGroupKind, &c.securityGroups), tagsInTable(ruleKind, &c.rules),
		tagsInTable(imageKind, &c.images), tagsInTable(fleetKind, &c.fleets),
		tagsInTable(gatewayKind, &c.gateways), tagsInTable(routeTableKind, &c.routeTables),
		newTagSource(volumeKind, c.findVolume, c.volumesFrom, func(v volume) tagged {
			return tagged{c.volumeID(v), v.position(), v.tags(), func(tags api.Tags) { v.edit(volumeEdit{tags: tags}) }}
		}),
	}
}

type resourcesInput struct {
	IDs []string `wire:"ResourceId"`
}

// Validate refuses other kinds of resource, whose tags could never be read back.
func (in resourcesInput) Validate() error {
	sources := call{Service: &Service{}}.tagSources()
	for _, id := range in.IDs {
		if !slices.ContainsFunc(sources, func(source tagSource) bool { return source.kind.begins(id) }) {
			return query.Unmodelled("tags on %s, which is of a kind that it does not have", query.Quote(id))
		}
		if imageKind.begins(id) && publicImages().byID[id] != nil {
			return query.Unmodelled("tags on the public image %s", id)
		}
	}
	return nil
}

// begins reports whether id has the kind's prefix. A fleet's id begins with the kind's name.
func (k kind) begins(id string) bool { return strings.HasPrefix(id, cmp.Or(k.prefix, k.name+"-")) }

// retag gives new tags to all of the resources or to none.
func (c call) retag(ids []string, edit func(api.Tags) (api.Tags, error)) (change, error) {
	var edited []tagged
	for _, source := range c.tagSources() {
		ofKind := api.Without(ids, func(id string) bool { return !source.kind.begins(id) })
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
	return acknowledged(func() {
		for _, r := range edited {
			r.set(r.tags)
		}
	}), nil
}

type createTagsInput struct {
	resourcesInput
	Tags api.Tags `wire:"Tag"`
}

func (c call) createTags(in *createTagsInput) (change, error) {
	added, err := addTags(nil, in.Tags)
	if err != nil {
		return nil, err
	}
	return c.retag(in.IDs, func(tags api.Tags) (api.Tags, error) { return addTags(tags, added) })
}

type deleteTagsInput struct {
	resourcesInput
	Tags []struct {
		Key   string
		Value *string // nil matches any
	} `wire:"Tag"`
}

// deleteTags deletes all but AWS's own tags when the request names none.
func (c call) deleteTags(in *deleteTagsInput) (change, error) {
	anyValue, exact := map[string]bool{}, map[api.Tag]bool{}
	for _, t := range in.Tags {
		if err := checkTag(api.Tag{Key: t.Key}); err != nil {
			return nil, err
		}
		if t.Value == nil {
			anyValue[t.Key] = true
		} else {
			exact[api.Tag{Key: t.Key, Value: *t.Value}] = true
		}
	}
	drop := func(t api.Tag) bool { return anyValue[t.Key] || exact[t] || in.Tags == nil && !t.Reserved() }
	return c.retag(in.IDs, func(tags api.Tags) (api.Tags, error) { return api.Without(tags, drop), nil })
}

type resourceTagXML struct {
	api.Tag
	ResourceID, ResourceType string
}

// A tag's position is its source's index and its resource's position, side by side. Its key orders it within that.
const tagSourceShift = 60

func (c call) tagsFrom(start uint64) iter.Seq2[uint64, resourceTagXML] {
	return func(yield func(uint64, resourceTagXML) bool) {
		for i, source := range c.tagSources() {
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

func (c call) describeTags(in *listInput) (any, error) {
	return listing[resourceTagXML, resourceTagXML]{
		set: "TagSet", from: c.tagsFrom, show: itself[resourceTagXML], key: func(t resourceTagXML) string { return t.Key },
		tags: func(t resourceTagXML) api.Tags { return api.Tags{t.Tag} },
		locate: func(filter, id string, found func(uint64, resourceTagXML)) bool {
			for i, source := range c.tagSources() {
				r, _ := source.find(id)
				for _, t := range r.tags {
					found(uint64(i)<<tagSourceShift|r.position, resourceTagXML{t, id, source.kind.name})
				}
			}
			return filter == "resource-id"
		},
	}.describe(c, in)
}
