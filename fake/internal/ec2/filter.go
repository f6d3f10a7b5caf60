package ec2

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

const (
	maxFilterValues      = 200
	maxFilterValueLength = 255
)

type filter struct {
	Name   string
	Values []string `wire:"Value"`
}

// filters says what the filters of one Describe call look at.
type filters[T any] struct {
	fields map[string]func(T) string // an empty result means that the item has no such value
	lists  map[string]func(T) []string
	tags   func(T) []Tag // nil for what has no tags
}

// compile returns a test that an item passes if, for every filter, it has one of the filter's values.
func (fs filters[T]) compile(what string, given []filter) (func(T) bool, error) {
	tests := make([]func(T) bool, len(given))
	values := 0
	for i, f := range given {
		if values += max(len(f.Values), 1); values > maxFilterValues {
			return nil, texts.EC2TooManyFilterValues.Err(maxFilterValues)
		}
		if f.Name == "" {
			return nil, missing("Filter.Name")
		}
		matches, err := matcher(f.Values)
		if err != nil {
			return nil, err
		}
		if tests[i] = fs.test(f.Name, matches); tests[i] == nil {
			return nil, query.Unmodelled("the filter %s on %s", query.Quote(f.Name), what)
		}
	}
	return func(item T) bool {
		for _, passes := range tests {
			if !passes(item) {
				return false
			}
		}
		return true
	}, nil
}

func (fs filters[T]) test(name string, matches func(string) bool) func(T) bool {
	if field, ok := fs.fields[name]; ok {
		return func(item T) bool {
			value := field(item)
			return value != "" && matches(value)
		}
	}
	if list, ok := fs.lists[name]; ok {
		return func(item T) bool { return slices.ContainsFunc(list(item), matches) }
	}
	var wanted func(Tag) bool
	switch key, byKey := strings.CutPrefix(name, "tag:"); {
	case fs.tags == nil:
		return nil
	case byKey:
		wanted = func(t Tag) bool { return t.Key == key && matches(t.Value) }
	case name == "tag-key":
		wanted = func(t Tag) bool { return matches(t.Key) }
	case name == "tag-value":
		wanted = func(t Tag) bool { return matches(t.Value) }
	default:
		return nil
	}
	return func(item T) bool { return slices.ContainsFunc(fs.tags(item), wanted) }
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
		case strings.ContainsAny(value, `*?\`):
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

func always[T any](value string) func(T) string { return func(T) string { return value } }
