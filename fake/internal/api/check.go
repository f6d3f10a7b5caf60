package api

import (
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/internal/apitable"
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
	item *apitable.Shape
}

// checkModel refuses a member that the model lacks as unmodelled, and then has the service word the violations. It
// passes over what is malformed, which decoding refuses.
func (r *Request) checkModel() error {
	if r.input == nil {
		return nil
	}
	w := walker{table: r.api.Model(), sdkInputs: r.api.SDKInputs}
	switch w.walk(r.input, r.tree); {
	case w.unknown != nil:
		return query.Unmodelled("the parameter %.200s", w.unknown.FirstKey())
	case len(w.found) > 0:
		return r.api.Refuse(w.found)
	}
	return nil
}

// walker collects a request's violations, in the model's order of members, and the first member that the model lacks.
type walker struct {
	table     apitable.Table
	sdkInputs bool
	found     []Violation
	unknown   *query.Node
}

func (w *walker) walk(s *apitable.Shape, n *query.Node) {
	switch s.Type {
	case "structure":
		w.walkStructure(s, n)
	case "list":
		w.walkList(s, n)
	case "string":
		w.checkBounds(s, n, float64(utf8.RuneCountInString(n.Value)), TooShort, TooLong)
		if !s.Matches(n.Value) {
			w.blame(n, NoMatch, s.Pattern)
		}
		if s.Enum != nil && !slices.Contains(s.Enum, n.Value) {
			w.blame(n, NotInEnum, strings.Join(s.Enum, ", "))
		}
	case "integer", "long", "float", "double":
		if number, err := strconv.ParseFloat(n.Value, 64); err == nil {
			w.checkBounds(s, n, number, TooSmall, TooLarge)
		}
	}
}

func (w *walker) walkStructure(s *apitable.Shape, n *query.Node) {
	known := 0
	for i := range s.Members {
		member := &s.Members[i]
		if child := n.Child(member.Name); child != nil {
			known++
			w.walk(w.table[member.Shape], child)
		} else if member.Required {
			w.blame(&query.Node{Path: strings.TrimPrefix(n.Path+"."+member.Name, ".")}, Absent, "")
		}
	}
	// The fake's own structs can be trusted below the top, where several operations may share one.
	if known < len(n.Children) && w.unknown == nil && (w.sdkInputs || n.Path == "") {
		w.unknown = n.Children[slices.IndexFunc(n.Children, func(c *query.Node) bool { return s.Member(c.Name) == nil })]
	}
}

func (w *walker) walkList(s *apitable.Shape, list *query.Node) {
	items, item := itemsOf(list), w.table[s.Item]
	first := len(w.found)
	if w.checkBounds(s, list, float64(len(items)), TooShort, TooLong); len(w.found) > first {
		w.found[first].Value = showList(list)
		first++
	}
	for _, n := range items {
		w.walk(item, n)
	}
	for i := first; i < len(w.found) && item.Type != "structure"; i++ {
		w.found[i].list, w.found[i].item = list, item
	}
}

func (w *walker) checkBounds(s *apitable.Shape, n *query.Node, size float64, below, above Kind) {
	switch {
	case s.Max != nil && size > *s.Max:
		w.blame(n, above, showBound(s.Max))
	case s.Min != nil && size < *s.Min:
		w.blame(n, below, showBound(s.Min))
	}
}

func (w *walker) blame(n *query.Node, kind Kind, want string) {
	w.found = append(w.found, Violation{Kind: kind, Parameter: n.Path, Value: n.Value, Want: want})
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

func showBound(bound *float64) string { return strconv.FormatFloat(*bound, 'f', -1, 64) }
