// Command generate writes the table of package apitable, in whose folder it runs, from botocore's service models. The
// table gets each operation that the fake has a handler for.
//
//	go run ./generate BOTOCORE
package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/asgkit/asgkit/internal/apitable"
)

// services gives the folder of each model in botocore, and the package of the fake that answers it.
var services = [][2]string{
	{"autoscaling/2011-01-01", "autoscaling"}, {"ec2/2016-11-15", "ec2"}, {"elbv2/2015-12-01", "elb"}, {"elb/2012-06-01", "elb"},
	{"events/2015-10-07", "eventbridge"}, {"ssm/2014-11-06", "ssm"},
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 || os.Args[1] == "" {
		log.Fatal("set BOTOCORE to the folder of Python's botocore package, whose data holds uncompressed service-2.json files")
	}
	botocore := os.Args[1]
	version := captures(`__version__ = ['"](.+)['"]`, read(botocore, "__init__.py"))
	out := fmt.Appendf(nil, "# Code generated from botocore %s by go generate. DO NOT EDIT.\n", strings.Join(version, ""))
	for _, service := range services {
		m := model{table: apitable.Table{}}
		check(json.Unmarshal([]byte(read(botocore, "data", service[0], "service-2.json")), &m))
		m.cut(captures(`"(\w+)": `, read("../../fake/internal", service[1], "operations.go")))
		for _, name := range slices.Sorted(maps.Keys(m.table)) {
			shape, err := json.Marshal(m.table[name])
			check(err)
			out = fmt.Appendf(out, "%s %s %s\n", filepath.Dir(service[0]), name, shape)
		}
	}
	check(os.WriteFile("table.txt", out, 0o644))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func read(path ...string) string {
	text, err := os.ReadFile(filepath.Join(path...))
	check(err)
	return string(text)
}

func captures(pattern, text string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

// model is a service-2.json, and the table that is being cut from it.
type model struct {
	Operations map[string]struct{ Input reference }
	Shapes     map[string]struct {
		apitable.Shape // for the constraints, which are spelled alike
		Required       []string
		Members        orderedMembers `json:"members"`
		Member         reference
	}
	table apitable.Table
}

type reference struct{ Name, Shape, LocationName, QueryName, Documentation string }

// orderedMembers keeps the model's order, in which violations are reported.
type orderedMembers []reference

func (members *orderedMembers) UnmarshalJSON(text []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(text))
	_, err := decoder.Token() // the opening brace
	for err == nil && decoder.More() {
		name, _ := decoder.Token() // the caller has checked the syntax
		member := reference{Name: fmt.Sprint(name)}
		err = decoder.Decode(&member)
		*members = append(*members, member)
	}
	return err
}

func (m *model) cut(operations []string) {
	for _, name := range operations {
		if operation, published := m.Operations[name]; published {
			m.add(name+"Input", operation.Input.Shape)
		}
	}
	if m.table["RequestLaunchTemplateData"] != nil {
		m.nameReplies("RequestLaunchTemplateData", "ResponseLaunchTemplateData")
		m.table["InstanceType"].Enum = nil // new types come faster than models
	}
}

// add puts a published shape in the table under a name, along with the shapes that it reaches.
func (m *model) add(name, published string) {
	if name == "" || m.table[name] != nil {
		return
	}
	given := m.Shapes[published]
	shape := &given.Shape
	m.table[name], shape.Type, shape.Item = shape, cmp.Or(shape.Type, "structure"), given.Member.Shape
	m.add(shape.Item, shape.Item)
	if strings.Contains(shape.Pattern, "(?!") { // Go's regexp cannot look ahead
		shape.Pattern = ""
	}
	for _, member := range given.Members {
		m.add(member.Shape, member.Shape)
		wire := cmp.Or(member.QueryName, member.LocationName, member.Name)
		shape.Members = append(shape.Members, apitable.Member{
			Name: strings.ToUpper(wire[:1]) + wire[1:], Shape: member.Shape, Required: slices.Contains(given.Required, member.Name),
		})
		if member.Shape == "FilterList" {
			shape.Filters = captures(`<li> <p> <code>([\w.-]+)</code>`, member.Documentation)
		}
	}
}

// nameReplies gives the members of a request's shape the names that they have in its twin in a reply.
func (m *model) nameReplies(request, reply string) {
	if item := m.Shapes[request].Member.Shape; item != "" {
		m.nameReplies(item, m.Shapes[reply].Member.Shape)
	}
	for i, member := range m.Shapes[request].Members {
		twins := m.Shapes[reply].Members
		twin := twins[slices.IndexFunc(twins, func(r reference) bool { return r.Name == member.Name })]
		kept := &m.table[request].Members[i]
		kept.Reply, kept.ReplyItem = twin.LocationName, m.Shapes[twin.Shape].Member.LocationName
		m.nameReplies(member.Shape, twin.Shape)
	}
}
