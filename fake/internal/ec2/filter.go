package ec2

import (
	"cmp"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
	"github.com/asgkit/asgkit/internal/apitable"
)

const (
	maxFilterValues      = 200
	maxFilterValueLength = 255
)

type filter struct {
	Name   string
	Values []string `wire:"Value"`
}

// compile returns a test that an item passes if, for every filter, it has one of the filter's values.
func (l listing[T, X]) compile(action string, given []filter) (func(*T) bool, error) {
	tests := make([]func(*T) bool, len(given))
	values := 0
	for i, f := range given {
		if values += max(len(f.Values), 1); values > maxFilterValues {
			return nil, texts.EC2TooManyFilterValues.Err(maxFilterValues)
		}
		if f.Name == "" {
			return nil, texts.EC2Missing.Err("Filter.Name")
		}
		matches, err := matcher(f.Values)
		if err != nil {
			return nil, err
		}
		if tests[i] = l.test(action, f.Name, matches); tests[i] == nil {
			return nil, query.Unmodelled("the filter %s on %s", query.Quote(f.Name), action)
		}
	}
	return func(item *T) bool {
		return !slices.ContainsFunc(tests, func(passes func(*T) bool) bool { return !passes(item) })
	}, nil
}

// test returns nil for a filter that is not modelled.
func (l listing[T, X]) test(action, name string, matches func(string) bool) func(*T) bool {
	if field := l.fields[name]; field != nil {
		return func(item *T) bool {
			value := field(item)
			return value != "" && matches(value)
		}
	}
	if key, byKey := strings.CutPrefix(name, "tag:"); l.tags != nil && (byKey || name == "tag-key" || name == "tag-value") {
		return func(item *T) bool {
			return slices.ContainsFunc(l.tags(item), func(t api.Tag) bool {
				return name == "tag-key" && matches(t.Key) || (name == "tag-value" || byKey && t.Key == key) && matches(t.Value)
			})
		}
	}
	path, known := l.aliases[name]
	if !known { // EC2 also takes some names in camel case
		path = name
		known = slices.ContainsFunc(apitable.EC2().Input(action).Filters, func(documented string) bool {
			return documented == name || !strings.ContainsAny(name, "-.") && squash(documented) == squash(name)
		})
	}
	test := memberTest(reflect.TypeFor[X](), squash(path), false, matches)
	if !known || test == nil {
		return nil
	}
	return func(item *T) bool { return test(reflect.ValueOf(l.show(item))) }
}

var punctuation = strings.NewReplacer("-", "", ".", "")

func squash(name string) string { return strings.ToLower(punctuation.Replace(name)) }

// memberTest returns a test of the values at a squashed path in a reply of type t, or nil if it has no such member. A
// filter names a list in the singular, so attachment.instance-id reaches AttachmentSet[i].InstanceID.
func memberTest(t reflect.Type, path string, keepEmpty bool, matches func(string) bool) func(reflect.Value) bool {
	switch {
	case t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice:
		if test := memberTest(t.Elem(), path, keepEmpty, matches); test != nil {
			return func(v reflect.Value) bool { return slices.ContainsFunc(elements(v), test) }
		}
	case t.Kind() == reflect.Struct:
		for _, field := range reflect.VisibleFields(t) {
			wire, option, _ := strings.Cut(field.Tag.Get("wire"), ",")
			for _, plural := range []string{"", "set", "s", "es"} {
				rest, found := strings.CutPrefix(path, strings.TrimSuffix(squash(cmp.Or(wire, field.Name)), plural))
				if !found || !field.IsExported() {
					continue
				}
				if test := memberTest(field.Type, rest, option == "keepempty", matches); test != nil {
					return func(v reflect.Value) bool { return test(v.FieldByIndex(field.Index)) }
				}
			}
		}
	case path == "":
		return func(v reflect.Value) bool {
			value := fmt.Sprint(v)
			return (value != "" || keepEmpty) && matches(value)
		}
	}
	return nil
}

// elements returns what a slice or a pointer holds.
func elements(v reflect.Value) (all []reflect.Value) {
	if v.Kind() == reflect.Pointer && !v.IsNil() {
		return []reflect.Value{v.Elem()}
	}
	for i := 0; v.Kind() == reflect.Slice && i < v.Len(); i++ {
		all = append(all, v.Index(i))
	}
	return all
}

// matcher reports whether a text is one of values. In a value, * stands for any run of characters, ? for at most one,
// and a backslash takes the next character literally.
func matcher(values []string) (func(string) bool, error) {
	literals := make(map[string]bool, len(values))
	var patterns []string
	for _, value := range values {
		switch {
		case utf8.RuneCountInString(value) > maxFilterValueLength:
			return nil, texts.EC2FilterValueTooLong.Err(maxFilterValueLength)
		case hasWildcard(value):
			patterns = append(patterns, wildcardPattern(value))
		default:
			literals[value] = true
		}
	}
	if len(patterns) == 0 {
		return func(text string) bool { return literals[text] }, nil
	}
	wild, err := regexp.Compile(`^(?s:` + strings.Join(patterns, "|") + `)$`)
	if err != nil {
		return nil, texts.EC2WildcardsTooHard.Err()
	}
	return func(text string) bool { return literals[text] || wild.MatchString(text) }, nil
}

func hasWildcard(value string) bool { return strings.ContainsAny(value, `*?\`) }

// wildcardPart is a run of wildcards, an escaped character or a plain one.
var wildcardPart = regexp.MustCompile(`(?s)[*?]+|\\?.`)

// wildcardPattern turns each run of wildcards into one repetition, so that a long run is no slower to match.
func wildcardPattern(value string) string {
	return wildcardPart.ReplaceAllStringFunc(value, func(part string) string {
		switch {
		case part[0] == '\\' && len(part) > 1:
			return regexp.QuoteMeta(part[1:])
		case strings.Contains(part, "*"):
			return ".*"
		case part[0] == '?':
			return ".{0," + strconv.Itoa(len(part)) + "}"
		}
		return regexp.QuoteMeta(part)
	})
}
