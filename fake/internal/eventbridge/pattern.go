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
type pattern map[string]any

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
	return nest(p), p.check()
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

func (p pattern) check() error {
	if len(p) == 0 {
		return texts.EventsPatternShape.Err("An object must name a field")
	}
	for _, field := range slices.Sorted(maps.Keys(p)) {
		if err := checkField(field, p[field]); err != nil {
			return err
		}
	}
	return nil
}

func checkField(field string, value any) error {
	if field == "$or" {
		return query.Unmodelled("the operator $or in an event pattern")
	}
	switch value := value.(type) {
	case map[string]any:
		return pattern(value).check()
	case []any:
		return checkAlternatives(value)
	}
	return texts.EventsPatternLeaf.Err(query.Quote(field))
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

func (p pattern) matches(event map[string]any) bool {
	for field, want := range p {
		if got, present := event[field]; !present || !matchesValue(want, got) {
			return false
		}
	}
	return true
}

func matchesValue(want, got any) bool {
	nested, descends := want.(map[string]any)
	switch got := got.(type) {
	case []any: // one element is enough
		return slices.ContainsFunc(got, func(element any) bool { return matchesValue(want, element) })
	case map[string]any:
		return descends && pattern(nested).matches(got)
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
	return struct{ Result bool }{p.matches(nest(event))}, nil
}
