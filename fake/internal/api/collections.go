package api

import "slices"

// Each converts every item. The result is never nil, so that an empty list is present in a reply.
func Each[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// Without returns a copy of items that lacks those to drop.
func Without[S ~[]T, T any](items S, drop func(T) bool) S {
	return slices.DeleteFunc(slices.Clone(items), drop)
}

// Put stores a value in a map that is made on first use, since most clouds need none of theirs.
func Put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

// ValueOr returns a member that was sent, or otherwise its default.
func ValueOr[T any](value *T, otherwise T) T {
	if value == nil {
		return otherwise
	}
	return *value
}

// Remove returns a copy of items that lacks one of them.
func Remove[T comparable](items []T, item T) []T {
	return Without(items, func(other T) bool { return other == item })
}

// Find returns the first of the items that matches.
func Find[T any](items []T, matches func(T) bool) (first T, found bool) {
	if i := slices.IndexFunc(items, matches); i >= 0 {
		return items[i], true
	}
	return first, false
}
