package ec2

import (
	"cmp"
	"encoding/binary"
	"iter"
	"math"
	"slices"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// pageInput is the part of a Describe call that asks for a page.
type pageInput struct {
	Filters    []filter `wire:"Filter"`
	MaxResults *int
	NextToken  string
}

// listInput is the input of a Describe call, or is embedded in it. The API model keeps a call to its own lists.
type listInput struct {
	pageInput
	InstanceID, InstanceType, ImageID, VolumeID, FleetID, LaunchTemplateID []string
	VpcID, SubnetID, NetworkInterfaceID, GroupID, SecurityGroupRuleID      []string
	ZoneName, ZoneID, InternetGatewayID, RouteTableID                      []string
}

func (in *listInput) ids() []string {
	return slices.Concat(in.InstanceID, in.InstanceType, in.ImageID, in.VolumeID, in.FleetID, in.LaunchTemplateID,
		in.VpcID, in.SubnetID, in.NetworkInterfaceID, in.GroupID, in.SecurityGroupRuleID, in.ZoneName, in.ZoneID,
		in.InternetGatewayID, in.RouteTableID)
}

// pageLimits are the values that MaxResults may take: by default, 5 to 1,000.
type pageLimits struct {
	min, max int
	clamp    bool // a larger value is cut down rather than refused
	always   bool // pages hold no more than max even without MaxResults
	// notWith is EC2's name for the list of ids, in a call that takes either that or MaxResults.
	notWith string
}

func (p pageLimits) size(maxResults *int, ids []string) (int, error) {
	p.min, p.max = cmp.Or(p.min, 5), cmp.Or(p.max, 1000)
	switch {
	case maxResults == nil && p.always:
		return p.max, nil
	case maxResults == nil:
		return math.MaxInt, nil
	}
	return min(*maxResults, p.max), cmp.Or(
		texts.EC2IDsWithPageSize.If(p.notWith != "" && len(ids) > 0, p.notWith),
		texts.EC2PageTooSmall.If(*maxResults < p.min, *maxResults, p.min),
		texts.EC2OutOfRange.If(*maxResults > p.max && !p.clamp, "MaxResults", p.min, p.max, *maxResults),
	)
}

// listing is what one Describe call lists: items of type T, each of which the reply shows as an X.
type listing[T, X any] struct {
	set  string // the reply's name for the list
	from source[T]
	show func(*T) X

	// The rest is optional.
	kind     kind
	get      func(id string) *T
	limits   pageLimits
	badToken texts.Text
	key      func(*T) string // orders the items that share a position
	selected func(*T) bool   // false for what the request's other parameters leave out

	// A filter looks at the member of X that it is named after, or that aliases names for it. One that is in fields looks
	// there instead, since X has no such member or is too dear to make for every item.
	aliases map[string]string
	fields  map[string]func(*T) string
	tags    func(*T) api.Tags
}

// tableListing lists the resources of a table.
func tableListing[T, X any](set string, k kind, t *table[T], show func(*T) X) listing[T, X] {
	return listing[T, X]{set: set, kind: k, get: t.get, from: t.from, show: show, tags: tagsOf[T]}
}

func tagsOf[T any](item *T) api.Tags { return resourceOf(item).tags }

func itself[T any](item *T) T { return *item }

// describe returns the whole output of the call.
func (l listing[T, X]) describe(c call, in *listInput) (any, error) {
	items, token, err := l.page(c, in)
	return api.Listed(l.set, api.Each(items, l.show), "NextToken", token), err
}

// page returns the items with the request's ids, or else one page of them all, that pass its filters.
func (l listing[T, X]) page(c call, in *listInput) (items []*T, token string, err error) {
	ids := in.ids()
	size, sizeErr := l.limits.size(in.MaxResults, ids)
	passes, filterErr := l.compile(c.Action, in.Filters)
	pager, tokenErr := c.Pager(in.NextToken, size, cmp.Or(l.badToken, texts.EC2BadPageToken))
	if err := cmp.Or(sizeErr, filterErr, tokenErr); err != nil {
		return nil, "", err
	}
	unwanted := func(item *T) bool {
		return !resourceOf(item).existedAt(c.asOf()) || l.selected != nil && !l.selected(item) || !passes(item)
	}
	if len(ids) > 0 {
		items, err = findAll(c, l.kind, ids, l.get)
		items = slices.DeleteFunc(items, unwanted)
	} else {
		items, token = api.Page(pager, l.keyed(pager.After, unwanted))
	}
	if c.Reverse {
		slices.Reverse(items)
	}
	return items, token, err
}

// keyed yields the items that can follow one of the pager's keys. A key sorts as its item's position does.
func (l listing[T, X]) keyed(after string, unwanted func(*T) bool) iter.Seq2[string, *T] {
	var start uint64
	if _, err := binary.Decode([]byte(after), binary.BigEndian, &start); err == nil && l.key == nil {
		start++ // nothing else has that position
	}
	return func(yield func(string, *T) bool) {
		for position, item := range l.from(start) {
			if unwanted(item) {
				continue
			}
			key := binary.BigEndian.AppendUint64(nil, position)
			if l.key != nil {
				key = append(key, l.key(item)...)
			}
			if !yield(string(key), item) {
				return
			}
		}
	}
}

// source yields items in rising order of position, from a position on. An item never changes its position.
type source[T any] func(start uint64) iter.Seq2[uint64, *T]

// sourceOf lists items by their indexes.
func sourceOf[T any](items []T) source[T] {
	return func(start uint64) iter.Seq2[uint64, *T] {
		return func(yield func(uint64, *T) bool) {
			for i := start; i < uint64(len(items)); i++ {
				if !yield(i, &items[i]) {
					return
				}
			}
		}
	}
}

// chainShift leaves the top bits of a position to say which of a chain's sources it is in.
const chainShift = 60

// chain lists sources one after another.
func chain[T any](sources ...source[T]) source[T] {
	return func(start uint64) iter.Seq2[uint64, *T] {
		return func(yield func(uint64, *T) bool) {
			for i, from := range sources {
				base := uint64(i) << chainShift
				for position, item := range from(max(start, base) - base) {
					if !yield(base|position, item) {
						return
					}
				}
			}
		}
	}
}

// narrow returns only the items that locate adds to few for a filter's values, if it can look all of them up. So a filter
// for one node costs the same among any number.
func narrow[T any](all source[T], filters []filter, locate func(filter, value string, few *sequence[T]) bool) source[T] {
	for _, f := range filters {
		few := &sequence[T]{}
		if !slices.ContainsFunc(f.Values, func(value string) bool { return hasWildcard(value) || !locate(f.Name, value, few) }) {
			return few.from
		}
	}
	return all
}
