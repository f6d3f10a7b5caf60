package apimodel

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/asgkit/asgkit/fake/internal/query"
)

// Kind is a way in which a parameter can break the model.
type Kind int

// The kinds of [Violation]. TooLong and TooShort are said of strings and of lists.
const (
	Absent Kind = iota
	TooLong
	TooShort
	TooLarge
	TooSmall
	NoMatch
	NotInEnum
)

// Violation is one parameter's breach of one constraint.
type Violation struct {
	Kind Kind
	// Parameter is the name as it is sent, such as "TagSpecification.1.ResourceType".
	Parameter string
	// Value is what was sent. For a list it is the items, in brackets.
	Value string
	// Want is the bound, the pattern or the enum's values.
	Want string

	// list is set if the parameter is a plain item of a list, and item is then its shape.
	list *query.Node
	item *shape
}

// CheckEC2 returns how a request to EC2 breaks the model, in the model's order of members. It passes over operations
// and parameters that the table lacks, and over what is malformed, which decoding refuses.
func CheckEC2(action string, params url.Values) []Violation {
	request, err := query.Tree(params)
	if err != nil {
		return nil
	}
	return ec2Model().check(action, request)
}

// HasEC2 reports whether the table has an operation of EC2.
func HasEC2(action string) bool {
	_, has := ec2Model().Operations[action]
	return has
}

func (m *model) check(action string, request *query.Node) []Violation {
	return m.walk(nil, m.Shapes[m.Operations[action]], request)
}

// walk adds to found the violations at and below n.
func (m *model) walk(found []Violation, s *shape, n *query.Node) []Violation {
	switch {
	case s == nil:
	case s.Type == "structure":
		for _, member := range s.Members {
			if child := n.Child(member.Name); child != nil {
				found = m.walk(found, m.Shapes[member.Shape], child)
			} else if member.Required {
				found = append(found, Violation{Kind: Absent, Parameter: strings.TrimPrefix(n.Path+"."+member.Name, ".")})
			}
		}
	case s.Type == "list":
		found = m.walkList(found, s, n)
	default:
		found = m.checkScalar(found, s, n)
	}
	return found
}

func (m *model) walkList(found []Violation, s *shape, list *query.Node) []Violation {
	items, item := itemsOf(list), m.Shapes[s.Item]
	if kind, bound, broken := checkSize(s, len(items)); broken {
		found = append(found, Violation{Kind: kind, Parameter: list.Path, Value: showList(list), Want: bound})
	}
	first := len(found)
	for _, n := range items {
		found = m.walk(found, item, n)
	}
	for i := first; i < len(found) && item.Type != "structure"; i++ {
		found[i].list, found[i].item = list, item
	}
	return found
}

// itemsOf returns the items of X.1 or of X.member.1.
func itemsOf(list *query.Node) []*query.Node {
	if len(list.Children) > 0 && !list.IsList() {
		return list.Children[0].Children
	}
	return list.Children
}

func showList(list *query.Node) string {
	var values []string
	for _, item := range itemsOf(list) {
		if !item.HasValue {
			return "[" + strconv.Itoa(len(itemsOf(list))) + " items]"
		}
		values = append(values, item.Value)
	}
	return "[" + strings.Join(values, ", ") + "]"
}

func (m *model) checkScalar(found []Violation, s *shape, n *query.Node) []Violation {
	add := func(kind Kind, want string) {
		found = append(found, Violation{Kind: kind, Parameter: n.Path, Value: n.Value, Want: want})
	}
	if s.Type != "string" {
		switch number, err := strconv.ParseFloat(n.Value, 64); {
		case err != nil:
		case s.Max != nil && number > *s.Max:
			add(TooLarge, showBound(s.Max))
		case s.Min != nil && number < *s.Min:
			add(TooSmall, showBound(s.Min))
		}
		return found
	}
	if kind, bound, broken := checkSize(s, utf8.RuneCountInString(n.Value)); broken {
		add(kind, bound)
	}
	if pattern := m.patterns[s.Pattern]; pattern != nil && !pattern.MatchString(n.Value) {
		add(NoMatch, s.Pattern)
	}
	if s.Enum != nil && !slices.Contains(s.Enum, n.Value) {
		add(NotInEnum, strings.Join(s.Enum, ", "))
	}
	return found
}

func checkSize(s *shape, size int) (kind Kind, bound string, broken bool) {
	switch {
	case s.Max != nil && float64(size) > *s.Max:
		return TooLong, showBound(s.Max), true
	case s.Min != nil && float64(size) < *s.Min:
		return TooShort, showBound(s.Min), true
	}
	return 0, "", false
}

func showBound(bound *float64) string { return strconv.FormatFloat(*bound, 'f', -1, 64) }
