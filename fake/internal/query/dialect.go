package query

import (
	"cmp"
	"net/http"
	"reflect"
	"strings"
	"sync"
	"time"
)

// Dialect is one way to spell a request. Its maps only cache what reflection says about a type.
type Dialect struct {
	invalidCode string
	flat        bool // a list is X.1, not X.member.1

	inputs   sync.Map // reflect.Type -> map[string]member
	encoders sync.Map // reflect.Type -> encoder
}

// The dialects.
var (
	// Plain is the Query protocol as most services speak it.
	Plain = &Dialect{invalidCode: "ValidationError"}
	// EC2 has flat lists.
	EC2 = &Dialect{invalidCode: "InvalidParameterValue", flat: true}
	// SQS has flat lists too, and names them in the singular: Tags are Tag.1, Tag.2 and so on.
	SQS = &Dialect{invalidCode: "InvalidParameterValue", flat: true}
	// JSON is for the trees of package awsjson. It goes by the names of fields, in any case, and not by their tags.
	JSON = &Dialect{invalidCode: "SerializationException", flat: true}
)

var (
	timeType    = reflect.TypeFor[time.Time]()
	nodeType    = reflect.TypeFor[*Node]()
	xmlType     = reflect.TypeFor[XML]()
	contentType = reflect.TypeFor[Content]()
)

func (d *Dialect) invalid(format string, args ...any) *Error {
	return Errorf(http.StatusBadRequest, d.invalidCode, format, args...)
}

// member is a struct field as the wire knows it.
type member struct {
	index     []int
	typ       reflect.Type
	name      string
	item      string // the name of a list's elements
	keepEmpty bool
}

// members lists the fields of t that travel, with those of embedded structs. In the fake's own structs a `wire` tag
// gives the name; without one it is the field's, with ID spelled Id. The option keepempty writes an empty string.
func (d *Dialect) members(t reflect.Type) []member {
	var members []member
	for _, f := range reflect.VisibleFields(t) {
		if !f.IsExported() || f.Anonymous || f.Name == "ResultMetadata" {
			continue
		}
		m := member{index: f.Index, typ: f.Type, name: f.Name, item: "member"}
		if d.flat {
			m.name, m.item = strings.ReplaceAll(f.Name, "ID", "Id"), "item"
		}
		if kind := f.Type.Kind(); d == SQS && (kind == reflect.Slice || kind == reflect.Map) {
			m.name = strings.TrimSuffix(m.name, "s")
		}
		name, option, _ := strings.Cut(f.Tag.Get("wire"), ",")
		m.name, m.keepEmpty = cmp.Or(name, m.name), option == "keepempty"
		if t.Name() == "CpuPerformanceFactorRequest" && f.Name == "References" {
			m.name, m.item = "Reference", "item" // the only member that the Auto Scaling API renames
		}
		members = append(members, m)
	}
	return members
}

// inputMembers returns the members that a request may set in t, by their names on the wire.
func (d *Dialect) inputMembers(t reflect.Type) map[string]member {
	if cached, ok := d.inputs.Load(t); ok {
		return cached.(map[string]member)
	}
	byName := map[string]member{}
	for _, m := range d.members(t) {
		if d == JSON {
			m.name = strings.ToLower(t.FieldByIndex(m.index).Name)
		}
		byName[m.name] = m
	}
	d.inputs.Store(t, byName)
	return byName
}
