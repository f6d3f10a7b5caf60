package api

import "github.com/asgkit/asgkit/fake/internal/query"

// UnmodelledIf is [query.Unmodelled] if a request asks for the thing, and otherwise nil. It is for a list of rules in cmp.Or.
func UnmodelledIf(asked bool, format string, args ...any) error {
	if !asked {
		return nil
	}
	return query.Unmodelled(format, args...)
}

// CheckEach returns the refusal of the first item that has one.
func CheckEach[T any](items []T, check func(T) error) error {
	for _, item := range items {
		if err := check(item); err != nil {
			return err
		}
	}
	return nil
}
