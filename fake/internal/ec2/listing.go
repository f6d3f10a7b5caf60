package ec2

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/texts"
)

// listRequest is embedded in the input of every paged Describe call.
type listRequest struct {
	request
	Filters    []filter `wire:"Filter"`
	MaxResults *int
	NextToken  string
}

// pageLimits are the values that MaxResults may take.
type pageLimits struct {
	min, max int
	clamp    bool // a larger value is cut down rather than refused
	always   bool // pages hold no more than max even without MaxResults
}

// listing is what one Describe call lists.
type listing[T any] struct {
	what    string
	kind    kind
	limits  pageLimits
	filters filters[T]
	find    func(id string) (T, bool)
	// from yields in rising order of position. An item never changes its position, so pages neither repeat nor skip.
	from func(position uint64) iter.Seq2[uint64, T]

	// These are optional.
	key      func(T) string // orders the items that share a position
	visible  func(T) bool   // false for what does not exist to this read
	selected func(T) bool   // false for what the request's other parameters leave out
	badToken texts.Text
}

// cursor is where a page begins.
type cursor struct {
	position uint64
	key      string
}

// list returns the items with those ids, or else one page of them all, that pass the request's filters.
func (l listing[T]) list(r reading, in listRequest, ids []string) (items []T, nextToken string, err error) {
	passes, err := l.filters.compile(l.what, in.Filters)
	if err != nil {
		return nil, "", err
	}
	size, err := l.limits.pageSize(r, in.MaxResults)
	if err != nil {
		return nil, "", err
	}
	if r.reverse {
		defer func() { slices.Reverse(items) }()
	}
	visible := func(item T) bool { return l.visible == nil || l.visible(item) }
	matches := func(item T) bool { return (l.selected == nil || l.selected(item)) && passes(item) }
	if len(ids) > 0 {
		items, err = findAll(l.kind, ids, func(id string) (T, bool) {
			item, ok := l.find(id)
			return item, ok && visible(item)
		})
		return slices.DeleteFunc(items, func(item T) bool { return !matches(item) }), "", err
	}
	start, err := l.parseToken(in.NextToken)
	if err != nil {
		return nil, "", err
	}
	for position, item := range l.from(start.position) {
		at := cursor{position: position}
		if l.key != nil {
			at.key = l.key(item)
		}
		if position == start.position && at.key < start.key || !visible(item) || !matches(item) {
			continue
		}
		if len(items) == size {
			return items, l.token(at), nil
		}
		items = append(items, item)
	}
	return items, "", nil
}

func (p pageLimits) pageSize(r reading, maxResults *int) (int, error) {
	size := math.MaxInt
	switch {
	case maxResults != nil && *maxResults < p.min:
		return 0, texts.EC2PageTooSmall.Err(*maxResults, p.min)
	case maxResults != nil && *maxResults > p.max && !p.clamp:
		return 0, texts.EC2OutOfRange.Err("MaxResults", p.min, p.max, *maxResults)
	case maxResults != nil:
		size = min(*maxResults, p.max)
	case p.always:
		size = p.max
	}
	if r.pageSize > 0 {
		size = min(size, r.pageSize)
	}
	return size, nil
}

func (l listing[T]) token(at cursor) string {
	return base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%s:%d:%s", l.what, at.position, at.key))
}

func (l listing[T]) parseToken(token string) (at cursor, err error) {
	if token == "" {
		return cursor{}, nil
	}
	text, _ := base64.RawURLEncoding.DecodeString(token)
	position, key, _ := strings.Cut(strings.TrimPrefix(string(text), l.what+":"), ":")
	at.key = key
	if at.position, err = strconv.ParseUint(position, 10, 64); err != nil || l.token(at) != token {
		return cursor{}, cmp.Or(l.badToken, texts.EC2BadPageToken).Err(token)
	}
	return at, nil
}

// refuseIDsWithPaging is for the calls that take ids or a page size, but not both.
func (in listRequest) refuseIDsWithPaging(parameter string, ids []string) error {
	if len(ids) > 0 && in.MaxResults != nil {
		return texts.EC2IDsWithPageSize.Err(parameter)
	}
	return nil
}

// fromSlice lists items by their indexes.
func fromSlice[T any](items []T) func(uint64) iter.Seq2[uint64, T] {
	return func(start uint64) iter.Seq2[uint64, T] {
		return func(yield func(uint64, T) bool) {
			for i := start; i < uint64(len(items)); i++ {
				if !yield(i, items[i]) {
					return
				}
			}
		}
	}
}

// mapped is never nil, so that an empty list is written as an empty element.
func mapped[From, To any](items []From, f func(From) To) []To {
	result := make([]To, len(items))
	for i, item := range items {
		result[i] = f(item)
	}
	return result
}

func converted[From, To any](items iter.Seq2[uint64, From], f func(From) To) iter.Seq2[uint64, To] {
	return func(yield func(uint64, To) bool) {
		for position, item := range items {
			if !yield(position, f(item)) {
				return
			}
		}
	}
}
