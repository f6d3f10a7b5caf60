package elb

import (
	"cmp"
	"slices"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

const defaultPageSize = 400

// paging is the part of a request that asks for a page (LB-16).
type paging struct {
	Marker   string
	PageSize int
}

// page returns the output that lists, under a name, one page of the records that keep accepts, or of all if it is nil.
func page[R, D any](c call, in paging, name string, records map[string]R, keep func(R) bool, describe func(R) D) (any, error) {
	pager, err := c.Pager(in.Marker, cmp.Or(in.PageSize, defaultPageSize), texts.ELBBadMarker)
	found, marker := api.Page(pager, api.Sorted(records, keep))
	return api.Listed(name, api.Each(found, describe), "NextMarker", marker), err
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
