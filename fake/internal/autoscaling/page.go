package autoscaling

import (
	"cmp"
	"iter"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/asgkit/asgkit/fake/internal/api"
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

func (c *call) pager(token *string, maxRecords *int32, sizes pageSizes) (api.Pager, error) {
	size := cmp.Or(toInt(maxRecords), sizes.usual)
	if size > sizes.max {
		return api.Pager{}, texts.PageTooLarge.Err(sizes.max)
	}
	return c.Pager(aws.ToString(token), size, cmp.Or(texts.TokenInvalidIn[c.Action], texts.TokenInvalid))
}

// page is [api.Page] with a token as the SDK has it.
func page[T any](p api.Pager, records iter.Seq2[string, T]) ([]T, *string) {
	items, token := api.Page(p, records)
	return items, optionalString(token)
}

// pageOf is page for records that are in no order.
func pageOf[T any](p api.Pager, records map[string]T) ([]T, *string) {
	return page(p, api.Sorted(records, nil))
}

// joinKey makes a key that sorts by its first part, then by its second.
func joinKey(first, second string) string { return first + "\x00" + second }

func splitKey(key string) (first, second string) {
	first, second, _ = strings.Cut(key, "\x00")
	return first, second
}

func checkCount(what string, names []string, limit int) error {
	return texts.TooManyNames.If(len(names) > limit, what, limit)
}
