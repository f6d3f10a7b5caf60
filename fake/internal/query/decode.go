package query

import (
	"cmp"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"
)

// Decode fills what input points to, such as one of the SDK's input structs, from n.
//
// A mistyped value is an *Error, and an unknown parameter an Unmodelled one; both name the parameter. A list sent empty
// (`X=`) becomes an empty slice that is not nil, and gaps in a list's numbering are closed. Whether required members
// are there, and whether an enum's value is one of its own, are the caller's to check.
//
// A *Node field tagged `wire:"*"` gathers the parameters that have no field of their own.
func (d *Dialect) Decode(n *Node, input any) error { return decoder{Dialect: d}.into(n, input) }

// DecodeEC2Node decodes in EC2's dialect, but passes over the members that input has no field for.
func DecodeEC2Node(n *Node, input any) error {
	return decoder{Dialect: EC2, lenient: true}.into(n, input)
}

type decoder struct {
	*Dialect
	lenient bool
}

func (d decoder) into(n *Node, input any) error { return d.value(n, reflect.ValueOf(input).Elem(), "") }

func (d decoder) value(n *Node, v reflect.Value, item string) error {
	switch t := v.Type(); {
	case t == nodeType:
		v.Set(reflect.ValueOf(n))
		return nil
	case t.Kind() == reflect.Pointer:
		v.Set(reflect.New(t.Elem()))
		return d.value(n, v.Elem(), item)
	case n.JSONType != "" && n.JSONType != jsonTypes[t.Kind()]:
		return d.invalid("A JSON %s is not valid for %s.", n.JSONType, cmp.Or(n.Path, "the request"))
	case t.Kind() == reflect.Map:
		return d.mapping(n, v)
	case t.Kind() == reflect.Slice:
		return d.list(n, v, item)
	case t.Kind() == reflect.Struct && t != timeType:
		return d.structure(n, v)
	case len(n.Children) > 0:
		return d.invalid("The parameter %s takes a single value, so %s is not valid.", n.Path, n.Children[0].FirstKey())
	}
	return d.scalar(n, v)
}

var jsonTypes = map[reflect.Kind]string{
	reflect.Struct: "object", reflect.Map: "object", reflect.Slice: "array",
	reflect.String: "string", reflect.Int: "number", reflect.Bool: "bool",
}

func (d decoder) structure(n *Node, v reflect.Value) error {
	if n.Value != "" {
		return d.mistyped(n, "a structure, sent as "+n.Path+".Member")
	}
	members := d.inputMembers(v.Type())
	var others []*Node
	for _, child := range n.Children {
		name := child.Name
		if d.Dialect == JSON {
			name = strings.ToLower(name)
		}
		if m, ok := members[name]; !ok {
			others = append(others, child)
		} else if err := d.value(child, v.FieldByIndex(m.index), m.item); err != nil {
			return err
		}
	}
	switch m, gathers := members["*"]; {
	case gathers:
		v.FieldByIndex(m.index).Set(reflect.ValueOf(&Node{Children: others}))
	case len(others) == 0, d.lenient:
	case d.Dialect == JSON:
		return Unmodelled("the parameter %.200s", others[0].Name)
	default:
		return Unmodelled("the parameter %s", others[0].FirstKey())
	}
	return nil
}

func (d decoder) list(n *Node, v reflect.Value, item string) error {
	items, prefix := n.Children, n.Path
	if !d.flat {
		prefix += "." + item
	}
	if n.Value != "" {
		return d.mistyped(n, "a list, sent as "+prefix+".1")
	}
	misplaced := func(c *Node) error {
		return d.invalid("The parameter %s is a list, sent as %s.1, so %s is not valid.", n.Path, prefix, c.FirstKey())
	}
	if !d.flat {
		for _, c := range n.Children {
			if c.Name != item || c.Value != "" {
				return misplaced(c)
			}
			items = c.Children
		}
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, c := range items {
		if listIndex(c.Name) == 0 {
			return misplaced(c)
		}
		if err := d.value(c, v.Index(i), item); err != nil {
			return err
		}
	}
	return nil
}

// mapping fills a map from an object in JSON, and otherwise from a list of names, or for tags keys, with their values.
func (d decoder) mapping(n *Node, v reflect.Value) (err error) {
	type entry struct {
		Name, Key string
		Value     *Node
	}
	var entries []entry
	if d.Dialect == JSON {
		for _, child := range n.Children {
			entries = append(entries, entry{Name: child.Name, Value: child})
		}
	} else {
		err = d.into(n, &entries)
	}
	v.Set(reflect.MakeMap(v.Type()))
	for _, e := range entries {
		value := reflect.New(v.Type().Elem()).Elem()
		err = cmp.Or(err, d.value(cmp.Or(e.Value, &Node{}), value, ""))
		v.SetMapIndex(reflect.ValueOf(cmp.Or(e.Name, e.Key)), value)
	}
	return err
}

func (d decoder) scalar(n *Node, v reflect.Value) error {
	switch v.Kind() {
	case reflect.String:
		// A copy, or a stored name would keep its whole request alive.
		v.SetString(strings.Clone(n.Value))
	case reflect.Bool:
		isTrue := strings.EqualFold(n.Value, "true")
		if !isTrue && !strings.EqualFold(n.Value, "false") {
			return d.mistyped(n, "true or false")
		}
		v.SetBool(isTrue)
	case reflect.Int, reflect.Int32:
		i, err := strconv.ParseInt(n.Value, 10, 32)
		if err != nil {
			return d.mistyped(n, "an integer that fits in 32 bits")
		}
		v.SetInt(i)
	case reflect.Float64:
		f, err := strconv.ParseFloat(n.Value, 64)
		if err != nil || math.IsNaN(f) || math.IsInf(f, 0) {
			return d.mistyped(n, "a finite number")
		}
		v.SetFloat(f)
	case reflect.Struct:
		t, valid := ParseTime(n.Value)
		if !valid {
			return d.mistyped(n, "a time with a zone, such as 2026-01-02T15:04:05Z")
		}
		v.Set(reflect.ValueOf(t))
	default:
		return Unmodelled("the parameter %s", n.Path)
	}
	return nil
}

// ParseTime reads a time as AWS writes it, with a zone. The result is in UTC, in a year that a reply can carry.
func ParseTime(text string) (t time.Time, valid bool) {
	t, err := time.Parse(time.RFC3339, text)
	t = t.UTC()
	return t, err == nil && t.Year() >= 0 && t.Year() <= 9999
}

func (d decoder) mistyped(n *Node, want string) error {
	return d.invalid("The value %s for %s is not valid: it must be %s.", Quote(n.Value), n.Path, want)
}
