// Package apitable is AWS's published API model, cut down to the requests that the fake answers: their members, and
// which are required, with their lengths, patterns, ranges, enums and list sizes.
//
// table.txt is generated from botocore, whose version its first line gives. After adding an operation to the fake, set
// BOTOCORE to the folder of Python's botocore package and run go generate here. What the published model lacks or has
// wrong is in corrections.go.
package apitable

import (
	_ "embed" // for table.txt
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
)

//go:generate go run ./generate $BOTOCORE

// Each line of the table is a service, the name of one of its shapes, and that shape in JSON.
//
//go:embed table.txt
var text string

// Table holds a service's shapes by name. An operation's input is named after it, as in "CreateTagsInput".
type Table map[string]*Shape

// These return each service's table, which is read on first use and must not be changed.
var (
	AutoScaling = lazy("autoscaling", autoScalingCorrections)
	EC2         = lazy("ec2", ec2Corrections)
	ELBV2       = lazy("elbv2", elbV2Corrections)
	ClassicELB  = lazy("elb", classicELBCorrections)
	EventBridge = lazy("events", nil)
	SSM         = lazy("ssm", nil)
)

// Shape is a type of the model.
type Shape struct {
	Type string `json:"type"`
	// Min and Max bound a number, or the length of a string or a list.
	Min *float64 `json:"min,omitempty"`
	Max *float64 `json:"max,omitempty"`
	// Pattern is in Java's syntax.
	Pattern string   `json:"pattern,omitempty"`
	Enum    []string `json:"enum,omitempty"`
	// Item names the shape of a list's items.
	Item    string   `json:"item,omitempty"`
	Members []Member `json:"members,omitempty"`
	// Filters are the names that the documentation of an EC2 listing gives for its filters.
	Filters []string `json:"filters,omitempty"`

	pattern *regexp.Regexp
}

// Member is a part of a structure, by its name on the wire.
type Member struct {
	Name     string `json:"name"`
	Shape    string `json:"shape"`
	Required bool   `json:"required,omitempty"`
	// Reply is what EC2 calls a member of launch template data when it reads back, and ReplyItem what it calls its items.
	Reply     string `json:"reply,omitempty"`
	ReplyItem string `json:"replyItem,omitempty"`
}

// Input returns the shape of an operation's request, or nil.
func (t Table) Input(operation string) *Shape { return t[operation+"Input"] }

// Member returns the member with a name, or nil.
func (s *Shape) Member(name string) *Member {
	if i := slices.IndexFunc(s.Members, func(m Member) bool { return m.Name == name }); i >= 0 {
		return &s.Members[i]
	}
	return nil
}

// Matches reports whether the whole of a string fits the shape's pattern, if it has one.
func (s *Shape) Matches(value string) bool { return s.pattern == nil || s.pattern.MatchString(value) }

// XMLCharacters is the one pattern that is not applied, since no Query request can hold a character that XML cannot.
const XMLCharacters = `[\u0020-\uD7FF\uE000-\uFFFD\uD800\uDC00-\uDBFF\uDFFF\r\n\t]*`

func lazy(service string, corrections map[string]*Shape) func() Table {
	return sync.OnceValue(func() Table {
		table := published(service)
		for _, name := range slices.Sorted(maps.Keys(corrections)) { // so that a new structure precedes its members
			table.correct(name, corrections[name])
		}
		javaEscape := regexp.MustCompile(`\\u([0-9A-Fa-f]{4})`)
		for _, s := range table {
			if s.Pattern != "" && s.Pattern != XMLCharacters {
				s.pattern = regexp.MustCompile("^(?:" + javaEscape.ReplaceAllString(s.Pattern, `\x{$1}`) + ")$")
			}
		}
		return table
	})
}

func published(service string) Table {
	table := Table{}
	for line := range strings.Lines(text) {
		if rest, ok := strings.CutPrefix(line, service+" "); ok {
			name, shape, _ := strings.Cut(rest, " ")
			table[name] = &Shape{}
			if err := json.Unmarshal([]byte(shape), table[name]); err != nil {
				panic(err) // the table is embedded, and tested
			}
		}
	}
	return table
}

// Inputs returns, for each operation of Auto Scaling and EC2, the names on the wire of its request's own members. An
// operation that both services have gets the members of both.
func Inputs() map[string][]string {
	inputs := map[string][]string{}
	for _, table := range []Table{AutoScaling(), EC2()} {
		for name, shape := range table {
			if operation, isInput := strings.CutSuffix(name, "Input"); isInput && shape.Type == "structure" {
				names := inputs[operation]
				for _, member := range shape.Members {
					names = append(names, member.Name)
				}
				inputs[operation] = names
			}
		}
	}
	return inputs
}
