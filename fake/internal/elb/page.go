package elb

import (
	"cmp"
	"encoding/base64"
	"maps"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/texts"
)

const (
	defaultPageSize = 400
	markerPrefix    = "after "
)

// paging is the part of a request that asks for a page (LB-16).
type paging struct {
	Marker   string
	PageSize int
}

// page describes one page of the records, in order of key, and returns the marker for the next. A marker holds the last
// key, so a page stays right when records come and go.
func page[R, D any](p paging, records map[string]R, describe func(R) D) (described []D, marker string, err error) {
	decoded, err := base64.RawURLEncoding.DecodeString(p.Marker)
	after, issued := strings.CutPrefix(string(decoded), markerPrefix)
	if p.Marker != "" && (err != nil || !issued) {
		return nil, "", texts.ELBBadMarker.Err(p.Marker)
	}
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(records)), func(key string) bool { return key <= after })
	if size := cmp.Or(p.PageSize, defaultPageSize); len(keys) > size {
		keys, marker = keys[:size], base64.RawURLEncoding.EncodeToString([]byte(markerPrefix+keys[size-1]))
	}
	return each(keys, func(key string) D { return describe(records[key]) }), marker, nil
}

// pick returns the records that have the given keys, or all of them if none is given, and the keys that none has.
func pick[R any](records map[string]R, keys []string, keyOf func(R) string) (found map[string]R, missing []string) {
	if len(keys) == 0 {
		return records, nil
	}
	found, missing = map[string]R{}, slices.Clone(keys)
	for id, record := range records {
		if key := keyOf(record); slices.Contains(keys, key) {
			found[id] = record
			missing = slices.DeleteFunc(missing, func(other string) bool { return other == key })
		}
	}
	return found, missing
}

// named returns the record with the given name, or nil.
func named[R interface{ name() string }](records map[string]R, name string) (none R) {
	for _, record := range records {
		if record.name() == name {
			return record
		}
	}
	return none
}

// checkOneFilter refuses a request that gives more than one of the ways to choose records.
func checkOneFilter(members string, given ...bool) error {
	if first := slices.Index(given, true); first >= 0 && slices.Contains(given[first+1:], true) {
		return texts.ELBOneFilter.Err(members)
	}
	return nil
}
