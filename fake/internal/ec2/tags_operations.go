package ec2

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
)

// tagSource reaches the resources of one kind.
type tagSource struct {
	kind kind
	get  func(id string) *resource
	from source[resource]
}

func newTagSource[T any](k kind, get func(id string) *T, all source[T]) tagSource {
	from := func(start uint64) iter.Seq2[uint64, *resource] {
		return func(yield func(uint64, *resource) bool) {
			all(start)(func(position uint64, item *T) bool { return yield(position, resourceOf(item)) })
		}
	}
	return tagSource{k, func(id string) *resource { return resourceOf(get(id)) }, from}
}

func tagsInTable[T any](k kind, t *table[T]) tagSource { return newTagSource(k, t.get, t.from) }

func (c call) tagSources() []tagSource {
	return []tagSource{
		tagsInTable(instanceKind, &c.instances), tagsInTable(templateKind, &c.templates), tagsInTable(subnetKind, &c.subnets),
		tagsInTable(vpcKind, &c.vpcs), tagsInTable(securityGroupKind, &c.securityGroups), tagsInTable(ruleKind, &c.rules),
		tagsInTable(imageKind, &c.images), tagsInTable(fleetKind, &c.fleets),
		tagsInTable(gatewayKind, &c.gateways), tagsInTable(routeTableKind, &c.routeTables),
		newTagSource(volumeKind, c.getVolume, c.volumesOf(c.diskOwners.from)),
	}
}

type resourcesInput struct {
	IDs []string `wire:"ResourceId"`
}

// Validate refuses other kinds of resource, whose tags could never be read back.
func (in resourcesInput) Validate() error {
	sources := call{Service: &Service{}}.tagSources()
	return api.CheckEach(in.IDs, func(id string) error {
		known := slices.ContainsFunc(sources, func(source tagSource) bool { return source.kind.begins(id) })
		return cmp.Or(
			api.UnmodelledIf(!known, "tags on %s, which is of a kind that it does not have", query.Quote(id)),
			api.UnmodelledIf(imageKind.begins(id) && publicImages().get(id) != nil, "tags on the public image %s", id),
		)
	})
}

// begins reports whether id has the kind's prefix. A fleet's id begins with the kind's name.
func (k kind) begins(id string) bool { return strings.HasPrefix(id, cmp.Or(k.prefix, k.name+"-")) }

// retag gives new tags to all of the resources or to none.
func (c call) retag(ids []string, edit func(api.Tags) (api.Tags, error)) (change, error) {
	edited := map[*resource]api.Tags{}
	for _, source := range c.tagSources() {
		ofKind := api.Without(ids, func(id string) bool { return !source.kind.begins(id) })
		resources, err := findAll(c, source.kind, ofKind, source.get)
		if err != nil {
			return nil, err
		}
		for _, r := range resources {
			if edited[r], err = edit(r.tags); err != nil {
				return nil, err
			}
		}
	}
	return acknowledged(func() {
		for r, tags := range edited {
			r.tags = tags
			if v := c.getVolume(r.id); v != nil { // r is only a copy
				v.edit(volumeEdit{tags: tags})
			}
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

func (c call) describeTags(in *listInput) (any, error) {
	sources := c.tagSources()
	all := chain(api.Each(sources, func(of tagSource) source[resource] { return of.from })...)
	resources := narrow(all, in.Filters, func(filter, id string, few *sequence[resource]) bool {
		for i, source := range sources {
			if r := source.get(id); r != nil {
				few.insert(uint64(i)<<chainShift|r.seq, r)
			}
		}
		return filter == "resource-id"
	})
	return listing[resourceTagXML, resourceTagXML]{
		set: "TagSet", show: itself[resourceTagXML], key: func(t *resourceTagXML) string { return t.Key },
		tags: func(t *resourceTagXML) api.Tags { return api.Tags{t.Tag} },
		from: func(start uint64) iter.Seq2[uint64, *resourceTagXML] {
			return func(yield func(uint64, *resourceTagXML) bool) {
				for position, r := range resources(start) {
					for _, t := range r.tags {
						if !yield(position, &resourceTagXML{t, r.id, sources[position>>chainShift].kind.name}) {
							return
						}
					}
				}
			}
		},
	}.describe(c, in)
}
