package autoscaling

import (
	"reflect"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/asgkit/asgkit/fake/internal/api"
)

// overlay copies each field that src sets onto dst's field of the same name and type. The API's requests and
// descriptions share most of their members, so this is how what was written reads back.
func overlay[Dst, Src any](dst *Dst, src *Src) {
	if src == nil {
		return
	}
	to, from := reflect.ValueOf(dst).Elem(), reflect.ValueOf(src).Elem()
	for i := range from.NumField() {
		if field := from.Field(i); !field.IsZero() {
			if target := to.FieldByName(from.Type().Field(i).Name); target.CanSet() && target.Type() == field.Type() {
				target.Set(field)
			}
		}
	}
}

// merged returns a copy of base, which may be nil, overlaid with change.
func merged[T any](base, change *T) *T {
	result := new(T)
	overlay(result, base)
	overlay(result, change)
	return result
}

// number converts what package capacity has already held to 32 bits.
func number(n int) *int32 { return aws.Int32(int32(n)) }

// optional converts a member that may be absent.
func optional[From, To any](value *From, convert func(*From) To) *To {
	if value == nil {
		return nil
	}
	converted := convert(value)
	return &converted
}

func toInt32(n *int) int32 { return int32(*n) }

func toInt(n *int32) int { return int(aws.ToInt32(n)) }

func duration(seconds *int32) time.Duration { return time.Duration(toInt(seconds)) * time.Second }

func seconds(d time.Duration) *int32 { return number(int(d / time.Second)) }

func optionalString(s string) *string {
	if s == "" {
		return nil
	}
	return &s
}

func optionalTime(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}

func stamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }

func asStrings[T ~string](names []string) []T {
	return api.Each(names, func(name string) T { return T(name) })
}

func sortedSet(names []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(names)))
}

func sameSet(a, b []string) bool {
	return slices.Equal(sortedSet(a), sortedSet(b))
}

// distinct returns names in their order, each once.
func distinct(names []string) []string {
	seen := map[string]bool{}
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		defer func() { seen[name] = true }()
		return seen[name]
	})
}

// selects reports whether a request's list of names, which when empty means all, takes in name.
func selects(names []string, name string) bool {
	return len(names) == 0 || slices.Contains(names, name)
}

// firstUnknown returns the first of names that is not among the known ones.
func firstUnknown(names, known []string) (name string, found bool) {
	return api.Find(names, func(name string) bool { return !slices.Contains(known, name) })
}

// count returns how many of the conditions hold.
func count(conditions ...bool) (n int) {
	for _, holds := range conditions {
		if holds {
			n++
		}
	}
	return n
}
