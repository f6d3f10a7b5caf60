package autoscaling

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/asgkit/asgkit/fake/internal/texts"
)

// pageSizes are an operation's default and largest number of records (WIRE-01).
type pageSizes struct{ usual, max int }

var (
	usualPages    = pageSizes{50, 100}
	instancePages = pageSizes{50, 50}
	largePages    = pageSizes{100, 100}
)

// maxNames is how many names or ids a read takes (WIRE-05).
const maxNames = 50

// pager cuts a listing into pages. A token holds the key of the last record that was returned, so a page stays right
// when records come and go.
type pager struct {
	action string
	limit  int
	after  string
}

func (c *call) pager(token *string, maxRecords *int32, sizes pageSizes) (pager, error) {
	p := pager{action: c.action, limit: cmp.Or(toInt(maxRecords), sizes.usual)}
	if p.limit > sizes.max {
		return p, texts.PageTooLarge.Err(sizes.max)
	}
	if c.PageSize > 0 {
		p.limit = min(p.limit, c.PageSize)
	}
	if text := aws.ToString(token); text != "" {
		decoded, _ := base64.RawURLEncoding.DecodeString(text) // the comparison catches any damage
		_, p.after, _ = strings.Cut(string(decoded), " ")
		if *p.token(p.after) != text {
			return p, invalidToken(c.action, text)
		}
	}
	return p, nil
}

// token is signed, so that one that was not issued for this operation is refused (WIRE-09).
func (p pager) token(key string) *string {
	return aws.String(base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%x %s", hash(p.action, key), key)))
}

// page returns the next page of records, which come in order of key, and the token for the one after.
func page[T any](p pager, records iter.Seq2[string, T]) ([]T, *string) {
	items, last := []T{}, ""
	for key, record := range records {
		if key <= p.after {
			continue
		}
		if len(items) == p.limit {
			return items, p.token(last)
		}
		items, last = append(items, record), key
	}
	return items, nil
}

// pageOf is page for records that are in no order.
func pageOf[T any](p pager, records map[string]T) ([]T, *string) {
	return page(p, func(yield func(string, T) bool) {
		for _, key := range slices.Sorted(maps.Keys(records)) {
			if !yield(key, records[key]) {
				return
			}
		}
	})
}

// joinKey makes a key that sorts by its first part, then by its second.
func joinKey(first, second string) string { return first + "\x00" + second }

func splitKey(key string) (first, second string) {
	first, second, _ = strings.Cut(key, "\x00")
	return first, second
}

func checkCount(what string, names []string, limit int) error {
	if len(names) > limit {
		return texts.TooManyNames.Err(what, limit)
	}
	return nil
}
