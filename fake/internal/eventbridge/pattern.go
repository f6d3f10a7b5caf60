package eventbridge

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// pattern mirrors an event: each member is an object to descend into, or a list of alternatives (NOTE-16).
type pattern = map[string]any

// operators are AWS's ways to match other than by equality. They are refused, rather than left never to match.
var operators = []string{
	"prefix", "suffix", "anything-but", "numeric", "cidr", "exists", "equals-ignore-case", "wildcard",
}

func parsePattern(text string) (pattern, error) {
	const maxLength = 4096
	var p pattern
	switch {
	case len(text) > maxLength:
		return nil, texts.EventsInvalid.Err("EventPattern", "at most 4096 characters long")
	case json.Unmarshal([]byte(text), &p) != nil || p == nil:
		return nil, texts.EventsPatternShape.Err("It must be a JSON object")
	}
	return nest(p), check("", p)
}

// nest spells each key that has dots, at any depth, as nested objects: to EventBridge the two are the same (NOTE-16).
func nest(object map[string]any) map[string]any {
	nested := map[string]any{}
	for key, value := range api.Sorted(object, nil) {
		parent, parts := nested, strings.Split(key, ".")
		for _, part := range parts[:len(parts)-1] {
			if _, isObject := parent[part].(map[string]any); !isObject {
				parent[part] = map[string]any{}
			}
			parent = parent[part].(map[string]any)
		}
		parent[parts[len(parts)-1]] = nestWithin(value)
	}
	return nested
}

func nestWithin(value any) any {
	switch value := value.(type) {
	case map[string]any:
		return nest(value)
	case []any:
		return api.Each(value, nestWithin)
	}
	return value
}

// check returns what is wrong with a member of a pattern.
func check(field string, value any) error {
	alternatives, isList := value.([]any)
	object, isObject := value.(pattern)
	switch {
	case field == "$or":
		return query.Unmodelled("the operator $or in an event pattern")
	case isList:
		return checkAlternatives(alternatives)
	case !isObject:
		return texts.EventsPatternLeaf.Err(query.Quote(field))
	case len(object) == 0:
		return texts.EventsPatternShape.Err("An object must name a field")
	}
	return api.CheckEach(slices.Sorted(maps.Keys(object)), func(field string) error { return check(field, object[field]) })
}

func checkAlternatives(alternatives []any) error {
	if len(alternatives) == 0 {
		return texts.EventsPatternEmptyList.Err()
	}
	for _, alternative := range alternatives {
		switch alternative := alternative.(type) {
		case []any:
			return texts.EventsPatternShape.Err("An array cannot hold another")
		case map[string]any:
			name := strings.Join(slices.Sorted(maps.Keys(alternative)), ", ")
			if slices.Contains(operators, name) {
				return query.Unmodelled("the operator %s in an event pattern", name)
			}
			return texts.EventsPatternOperator.Err(name)
		}
	}
	return nil
}

// matches reports whether a pattern, or a member of one, matches that part of an event.
func matches(want, got any) bool {
	switch got := got.(type) {
	case []any: // one element is enough
		return slices.ContainsFunc(got, func(element any) bool { return matches(want, element) })
	case map[string]any:
		object, isObject := want.(pattern)
		for field, want := range object {
			if got, present := got[field]; !present || !matches(want, got) {
				return false
			}
		}
		return isObject
	default:
		alternatives, _ := want.([]any)
		return slices.Contains(alternatives, got)
	}
}

func (call) testPattern(in *struct{ EventPattern, Event string }) (any, error) {
	p, err := parsePattern(in.EventPattern)
	if err != nil {
		return nil, err
	}
	var event map[string]any
	_ = json.Unmarshal([]byte(in.Event), &event) // what is not an object lacks these
	for _, field := range []string{"id", "account", "source", "time", "region", "detail-type"} {
		if event[field] == nil {
			return nil, texts.EventsBadEvent.Err()
		}
	}
	return struct{ Result bool }{matches(p, nest(event))}, nil
}
