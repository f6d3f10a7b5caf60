package query

import (
	"reflect"
	"strings"
	"sync"
	"time"
	"unicode/utf8"
)

// CopyResult fills to, a pointer to an empty struct of the SDK's, with what the SDK would decode from the reply that
// [AppendResult] makes of output. The two then share nothing that can be changed.
func CopyResult(to, output any) {
	from, into := reflect.Indirect(reflect.ValueOf(output)), reflect.ValueOf(to).Elem()
	if !from.IsValid() {
		return
	}
	types := [2]reflect.Type{into.Type(), from.Type()}
	cached, ok := copiers.Load(types)
	if !ok {
		cached, _ = copiers.LoadOrStore(types, newCopier(types[0], types[1]))
	}
	cached.(copier)(into, from)
}

// copier fills a zero value. Like an encoder, it is built once for a type.
type copier func(to, from reflect.Value)

var copiers sync.Map // the types of to and from -> copier

func newCopier(to, from reflect.Type) copier {
	switch from {
	case timeType:
		return func(to, from reflect.Value) { to.Set(reflect.ValueOf(wireTime(from))) }
	case contentType:
		return func(to, from reflect.Value) { to.Set(reflect.ValueOf(from.Interface().(Content).Copy())) }
	}
	switch from.Kind() {
	case reflect.String:
		return func(to, from reflect.Value) { to.SetString(WireText(from.String())) }
	case reflect.Struct:
		return newStructCopier(to, from)
	case reflect.Pointer:
		elem, content := to.Elem(), newCopier(to.Elem(), from.Elem())
		return func(to, from reflect.Value) {
			if !from.IsNil() {
				made := reflect.New(elem)
				content(made.Elem(), from.Elem())
				to.Set(made)
			}
		}
	case reflect.Slice:
		item := newCopier(to.Elem(), from.Elem())
		return func(to, from reflect.Value) {
			if n := from.Len(); !from.IsNil() {
				to.Set(reflect.MakeSlice(to.Type(), n, n))
				for i := range n {
					item(to.Index(i), from.Index(i))
				}
			}
		}
	default:
		return reflect.Value.Set
	}
}

func newStructCopier(to, from reflect.Type) copier {
	type field struct {
		to   int
		from []int
		copy copier
	}
	var fields []field
	for _, m := range Plain.members(from) {
		if f, ok := to.FieldByName(from.FieldByIndex(m.index).Name); ok {
			fields = append(fields, field{f.Index[0], m.index, newCopier(f.Type, m.typ)})
		}
	}
	return func(to, from reflect.Value) {
		for i := range fields {
			if f, value := &fields[i], fieldAt(from, fields[i].from); !value.IsZero() {
				f.copy(to.Field(f.to), value)
			}
		}
	}
}

// fieldAt is a good deal faster than FieldByIndex.
func fieldAt(v reflect.Value, index []int) reflect.Value {
	for _, i := range index {
		v = v.Field(i)
	}
	return v
}

func wireTime(v reflect.Value) time.Time {
	t, _ := reflect.TypeAssert[time.Time](v)
	return t.UTC().Truncate(time.Millisecond)
}

// WireText returns s as it arrives after a trip through XML.
func WireText(s string) string {
	for i := range len(s) {
		if !plainByte[s[i]] {
			return strings.Map(wireRune, s)
		}
	}
	return s
}

func wireRune(r rune) rune {
	if r == '\t' || r == '\n' || r == '\r' || r >= ' ' && r != 0xFFFE && r != 0xFFFF {
		return r
	}
	return utf8.RuneError
}
