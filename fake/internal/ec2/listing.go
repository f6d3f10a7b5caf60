package ec2

import (
	"encoding/base64"
	"iter"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/query"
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
	least, most int
	clamp       bool // a larger value is cut down rather than refused
	always      bool // pages hold no more than most even without MaxResults
}

// listing is what one Describe call lists.
type listing[T any] struct {
	what    string
	kind    kind
	limits  pageLimits
	filters filters[T]
	find    func(id string) (T, bool)
	from    func(position uint64) iter.Seq2[uint64, T] // in rising order of position
	visible func(T) bool                               // nil: all are
}

// list returns the items with those ids, or else one page of them all, that pass the request's filters.
func (l listing[T]) list(r reading, in listRequest, ids []string) (items []T, nextToken string, err error) {
	matches, err := l.filters.compile(l.what, in.Filters)
	if err != nil {
		return nil, "", err
	}
	if r.reverse {
		defer func() { slices.Reverse(items) }()
	}
	visible := func(item T) bool { return l.visible == nil || l.visible(item) }
	if len(ids) > 0 {
		items, err = findAll(l.kind, ids, func(id string) (T, bool) {
			item, ok := l.find(id)
			return item, ok && visible(item)
		})
		return slices.DeleteFunc(items, func(item T) bool { return !matches(item) }), "", err
	}
	size, err := l.limits.pageSize(r, in.MaxResults)
	if err != nil {
		return nil, "", err
	}
	start, err := l.parseToken(in.NextToken)
	if err != nil {
		return nil, "", err
	}
	for position, item := range l.from(start) {
		if !visible(item) || !matches(item) {
			continue
		}
		if len(items) == size {
			return items, l.token(position), nil
		}
		items = append(items, item)
	}
	return items, "", nil
}

func (p pageLimits) pageSize(r reading, maxResults *int) (int, error) {
	size := math.MaxInt
	switch {
	case maxResults != nil && (*maxResults < p.least || *maxResults > p.most && !p.clamp):
		return 0, invalidValue("Value ( %d ) for parameter maxResults is invalid. Expecting a value from %d to %d.",
			*maxResults, p.least, p.most)
	case maxResults != nil:
		size = min(*maxResults, p.most)
	case p.always:
		size = p.most
	}
	if r.pageSize > 0 {
		size = min(size, r.pageSize)
	}
	return size, nil
}

func (l listing[T]) token(position uint64) string {
	return base64.RawURLEncoding.EncodeToString(strconv.AppendUint([]byte(l.what+":"), position, 10))
}

func (l listing[T]) parseToken(token string) (uint64, error) {
	if token == "" {
		return 0, nil
	}
	text, _ := base64.RawURLEncoding.DecodeString(token)
	position, err := strconv.ParseUint(strings.TrimPrefix(string(text), l.what+":"), 10, 64)
	if err != nil || l.token(position) != token {
		return 0, refuse("InvalidPaginationToken", "The pagination token %s is invalid.", query.Quote(token))
	}
	return position, nil
}

// refuseIDsWithPaging is for the calls that take ids or a page size, but not both.
func (in listRequest) refuseIDsWithPaging(parameter string, ids []string) error {
	if len(ids) > 0 && in.MaxResults != nil {
		return invalidCombination("The parameter %s cannot be used with the parameter maxResults", parameter)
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
