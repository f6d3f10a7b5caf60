package eventbridge

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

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
	return p, p.check()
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
	switch {
	case field == "$or":
		return query.Unmodelled("the operator $or in an event pattern")
	case strings.Contains(field, "."):
		return query.Unmodelled("the dotted field %s in an event pattern; nest its parts instead", query.Quote(field))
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
	if json.Unmarshal([]byte(in.Event), &event) != nil {
		return nil, texts.EventsInvalid.Err("Event", "a JSON object")
	}
	return struct{ Result bool }{p.matches(event)}, nil
}
