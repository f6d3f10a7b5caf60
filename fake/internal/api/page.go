package api

import (
	"encoding/base64"
	"fmt"
	"hash/crc32"
	"iter"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/texts"
)

// Pager cuts a listing into pages. A token holds the key of the last record that was returned, so pages neither repeat
// nor skip a record while others come and go.
type Pager struct {
	// Size is the most records in the page, and After the key that they follow. It is empty on the first page.
	Size   int
	After  string
	action string
}

// Pager reads a request's token. One that this operation did not issue is refused with the given text.
func (c Call) Pager(token string, size int, refusal texts.Text) (Pager, error) {
	p := Pager{Size: size, action: c.Action}
	if c.PageSize > 0 {
		p.Size = min(size, c.PageSize)
	}
	if token != "" {
		decoded, _ := base64.RawURLEncoding.DecodeString(token) // the comparison catches any damage
		if _, p.After, _ = strings.Cut(string(decoded), " "); p.Token(p.After) != token {
			return p, refusal.Err(token)
		}
	}
	return p, nil
}

// Token returns the token of the page that follows a key.
func (p Pager) Token(key string) string {
	return base64.RawURLEncoding.EncodeToString(fmt.Appendf(nil, "%x %s", crc32.ChecksumIEEE([]byte(p.action+" "+key)), key))
}

// Page returns the next page of records, which come in order of key, and the token of the one after, or "".
func Page[T any](p Pager, records iter.Seq2[string, T]) (page []T, token string) {
	page, last := []T{}, p.After
	for key, record := range records {
		if key <= p.After {
			continue
		}
		if len(page) == p.Size {
			return page, p.Token(last)
		}
		page, last = append(page, record), key
	}
	return page, ""
}

// Sorted yields the records of a map in order of key. With keep, it yields only those that keep accepts.
func Sorted[T any](records map[string]T, keep func(T) bool) iter.Seq2[string, T] {
	return func(yield func(string, T) bool) {
		for _, key := range slices.Sorted(maps.Keys(records)) {
			if (keep == nil || keep(records[key])) && !yield(key, records[key]) {
				return
			}
		}
	}
}

// Listed returns an output that has a list and a token, under the given names.
func Listed[T any](list string, items []T, tokenName, token string) any {
	output := reflect.New(reflect.StructOf([]reflect.StructField{
		{Name: list, Type: reflect.TypeFor[[]T]()}, {Name: tokenName, Type: reflect.TypeFor[string]()},
	}))
	output.Elem().Field(0).Set(reflect.ValueOf(items))
	output.Elem().Field(1).SetString(token)
	return output.Interface()
}
