package query

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	autoScalingNamespace = "http://autoscaling.amazonaws.com/doc/2011-01-01/"
	ec2Namespace         = "http://ec2.amazonaws.com/doc/2016-11-15/"
)

// XML is content that is already encoded. A field of this type is written as it is.
type XML string

// Content is a field that knows a faster way than reflection's. It must not be nil.
type Content interface {
	// AppendXML appends what goes inside the field's element.
	AppendXML(buf []byte) []byte
	// Copy returns the field's value for [CopyResult].
	Copy() any
}

// AppendMembers appends the elements of a struct as [AppendResult] writes them.
func AppendMembers(buf []byte, value any) []byte {
	return Plain.appendMembers(buf, value)
}

// AppendResult appends the whole response to an Auto Scaling action. output points to one of the SDK's output structs.
//
// Nil pointers, nil slices and empty enums are left out; an empty slice that is not nil is an empty element. Times are
// cut to the millisecond. Once buf is large enough, nothing is allocated.
var AppendResult = InNamespace(autoScalingNamespace)

// InNamespace returns [AppendResult] for a service's XML namespace.
func InNamespace(namespace string) func(buf []byte, action, requestID string, output any) []byte {
	return func(buf []byte, action, requestID string, output any) []byte {
		buf = appendAll(buf, "<", action, `Response xmlns="`, namespace, `"><`, action, "Result>")
		buf = Plain.appendMembers(buf, output)
		buf = appendAll(buf, "</", action, "Result><ResponseMetadata>")
		buf = AppendElement(buf, "RequestId", requestID)
		return appendAll(buf, "</ResponseMetadata></", action, "Response>")
	}
}

// AppendEC2Result is AppendResult for EC2's dialect, in which names begin in lower case and list elements are items.
// Empty strings and zero times are left out too.
func AppendEC2Result(buf []byte, action, requestID string, output any) []byte {
	buf = appendAll(buf, "<", action, `Response xmlns="`, ec2Namespace, `">`)
	buf = AppendElement(buf, "requestId", requestID)
	buf = EC2.appendMembers(buf, output)
	return appendAll(buf, "</", action, "Response>")
}

func (d *Dialect) appendMembers(buf []byte, output any) []byte {
	v := reflect.Indirect(reflect.ValueOf(output))
	if !v.IsValid() {
		return buf
	}
	cached, ok := d.encoders.Load(v.Type())
	if !ok {
		cached = d.structEncoder(v.Type())
		d.encoders.Store(v.Type(), cached)
	}
	return cached.(encoder)(buf, v)
}

// encoder appends the content of an element. It is built once for a type, so that a reply looks nothing up.
type encoder func(buf []byte, v reflect.Value) []byte

// contentEncoder returns nil for a kind that no known output has, such as one that a newer SDK might bring.
func (d *Dialect) contentEncoder(t reflect.Type, item string) encoder {
	switch t {
	case timeType:
		return appendTime
	case xmlType:
		return func(buf []byte, v reflect.Value) []byte { return append(buf, v.String()...) }
	case contentType:
		return func(buf []byte, v reflect.Value) []byte { return v.Interface().(Content).AppendXML(buf) }
	}
	switch t.Kind() {
	case reflect.String:
		return func(buf []byte, v reflect.Value) []byte { return appendText(buf, v.String()) }
	case reflect.Bool:
		return func(buf []byte, v reflect.Value) []byte { return strconv.AppendBool(buf, v.Bool()) }
	case reflect.Int, reflect.Int32, reflect.Int64:
		return func(buf []byte, v reflect.Value) []byte { return strconv.AppendInt(buf, v.Int(), 10) }
	case reflect.Float64:
		return func(buf []byte, v reflect.Value) []byte { return strconv.AppendFloat(buf, v.Float(), 'g', -1, 64) }
	case reflect.Struct:
		return d.structEncoder(t)
	case reflect.Slice:
		return d.listEncoder(t, item)
	default:
		return nil
	}
}

func appendTime(buf []byte, v reflect.Value) []byte {
	return wireTime(v).AppendFormat(buf, time.RFC3339Nano)
}

func (d *Dialect) listEncoder(t reflect.Type, item string) encoder {
	content := d.contentEncoder(t.Elem(), item)
	if content == nil {
		return nil
	}
	start, end := "<"+item+">", "</"+item+">"
	return func(buf []byte, v reflect.Value) []byte {
		for i := range v.Len() {
			before := len(buf)
			buf = append(content(append(buf, start...), v.Index(i)), end...)
			if size := len(buf) - before; cap(buf)-len(buf) < size && i+1 < v.Len() {
				// Append would grow a long listing by a quarter at a time, and copy it each time.
				buf = slices.Grow(buf, min(size*(v.Len()-i), 4*len(buf)))
			}
		}
		return buf
	}
}

func (d *Dialect) structEncoder(t reflect.Type) encoder {
	type element struct {
		index      []int
		start, end string
		omitZero   bool
		content    encoder
	}
	var elements []element
	for _, m := range d.members(t) {
		if d.flat {
			m.name = strings.ToLower(m.name[:1]) + m.name[1:]
		}
		kind := m.typ.Kind()
		omitZero := kind == reflect.String && !m.keepEmpty || kind == reflect.Pointer || kind == reflect.Slice || m.typ == timeType
		if kind == reflect.Pointer {
			m.typ = m.typ.Elem()
		}
		if content := d.contentEncoder(m.typ, m.item); content != nil {
			elements = append(elements, element{m.index, "<" + m.name + ">", "</" + m.name + ">", omitZero, content})
		}
	}
	return func(buf []byte, v reflect.Value) []byte {
		for i := range elements {
			e := &elements[i]
			if field := fieldAt(v, e.index); !e.omitZero || !field.IsZero() {
				buf = append(e.content(append(buf, e.start...), reflect.Indirect(field)), e.end...)
			}
		}
		return buf
	}
}
