package query

import (
	"cmp"
	"net/http"
	"reflect"
	"strings"
	"sync"
	"time"
)

// dialect is one spelling of the protocol. Its maps only cache what reflection says about a type.
type dialect struct {
	ec2         bool
	invalidCode string
	inputs      sync.Map // reflect.Type -> map[string]member
	encoders    sync.Map // reflect.Type -> encoder
}

var (
	plainDialect = &dialect{invalidCode: "ValidationError"}
	ec2Dialect   = &dialect{invalidCode: "InvalidParameterValue", ec2: true}

	timeType    = reflect.TypeFor[time.Time]()
	nodeType    = reflect.TypeFor[*Node]()
	xmlType     = reflect.TypeFor[XML]()
	contentType = reflect.TypeFor[Content]()
)

func (d *dialect) invalid(format string, args ...any) *Error {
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
func (d *dialect) members(t reflect.Type) []member {
	var members []member
	for _, f := range reflect.VisibleFields(t) {
		if !f.IsExported() || f.Anonymous || f.Name == "ResultMetadata" {
			continue
		}
		m := member{index: f.Index, typ: f.Type, name: f.Name, item: "member"}
		if d.ec2 {
			m.name, m.item = strings.ReplaceAll(f.Name, "ID", "Id"), "item"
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
func (d *dialect) inputMembers(t reflect.Type) map[string]member {
	if cached, ok := d.inputs.Load(t); ok {
		return cached.(map[string]member)
	}
	byName := map[string]member{}
	for _, m := range d.members(t) {
		byName[m.name] = m
	}
	d.inputs.Store(t, byName)
	return byName
}
