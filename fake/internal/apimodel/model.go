// Package apimodel checks a request against AWS's published API model: required members, lengths, patterns, ranges,
// enums and the sizes of lists. Rules that the model states only in prose are the services' to check.
//
// The tables, one JSON file for each API, are the request shapes of botocore's service-2.json without their
// documentation, and name the botocore that they came from. To make them again, or to add operations to EC2's, run this
// here, where BOTOCORE is the folder of Python's botocore package:
//
//	go run ./generate BOTOCORE [EC2 operation ...]
//
// Where AWS is known to differ from its model, corrections.go says so.
package apimodel

import (
	_ "embed" // for the tables
	"encoding/json"
	"regexp"
	"sync"
)

var (
	//go:embed autoscaling.json
	autoScalingTable []byte
	//go:embed ec2.json
	ec2Table []byte

	autoScalingModel = sync.OnceValue(func() *model { return load(autoScalingTable, autoScalingCorrections) })
	ec2Model         = sync.OnceValue(func() *model { return load(ec2Table, nil) })
)

// model is one service's table.
type model struct {
	// Operations gives the name of each operation's input shape.
	Operations map[string]string
	Shapes     map[string]*shape
}

// shape is a type of the model. A table may leave out one that constrains nothing.
type shape struct {
	Type string
	// Min and Max bound a number, or the length of a string or a list.
	Min, Max *float64
	Pattern  string
	Enum     []string
	Members  []member
	// Item names the shape of a list's items.
	Item string

	matcher func() *regexp.Regexp
}

// member is a part of a structure, by its name on the wire.
type member struct {
	Name, Shape string
	Required    bool
}

func load(table []byte, corrections []correction) *model {
	m := new(model)
	if err := json.Unmarshal(table, m); err != nil {
		panic(err) // the table is embedded, and tested
	}
	for _, c := range corrections {
		c.apply(m)
	}
	for _, s := range m.Shapes {
		// Package query has refused the characters that XML cannot carry, in every parameter.
		if s.Pattern != "" && s.Pattern != xmlCharacters {
			s.matcher = sync.OnceValue(func() *regexp.Regexp { return compile(s.Pattern) })
		}
	}
	return m
}

const xmlCharacters = `[\u0020-\uD7FF\uE000-\uFFFD\uD800\uDC00-\uDBFF\uDFFF\r\n\t]*`

// compile reads one of Java's patterns, which must match the whole of a text.
func compile(pattern string) *regexp.Regexp {
	pattern = regexp.MustCompile(`\\u([0-9A-Fa-f]{4})`).ReplaceAllString(pattern, `\x{$1}`)
	return regexp.MustCompile("^(?:" + pattern + ")$")
}
