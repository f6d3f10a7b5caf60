// Command generate writes the tables of package apitable, in the current folder, from botocore's service models.
//
//	go run ./generate BOTOCORE [EC2 operation ...]
//
// The tables of Auto Scaling and of load balancing have every operation.
// EC2's has those that it had, and those that are named.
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
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 {
		log.Fatal("usage: go run ./generate BOTOCORE [EC2 operation ...]")
	}
	if err := generate(os.Args[1], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func generate(botocore string, ec2Operations []string) error {
	module, err := os.ReadFile(filepath.Join(botocore, "__init__.py"))
	if err != nil {
		return err
	}
	source := "botocore"
	if version := regexp.MustCompile(`__version__ = ['"](.+)['"]`).FindSubmatch(module); version != nil {
		source += " " + string(version[1])
	}
	var autoScaling, ec2, elbV2, classicELB service
	var current struct{ Operations map[string]string }
	if err := cmp.Or(
		readJSON(filepath.Join(botocore, "data/autoscaling/2011-01-01/service-2.json"), &autoScaling),
		readJSON(filepath.Join(botocore, "data/ec2/2016-11-15/service-2.json"), &ec2),
		readJSON(filepath.Join(botocore, "data/elbv2/2015-12-01/service-2.json"), &elbV2),
		readJSON(filepath.Join(botocore, "data/elb/2012-06-01/service-2.json"), &classicELB),
		readJSON("ec2.json", &current),
	); err != nil {
		return err
	}
	ec2.Shapes["InstanceType"].Enum = nil // the fake launches a type of any name
	return cmp.Or(
		autoScaling.write("autoscaling.json", source, slices.Collect(maps.Keys(autoScaling.Operations))),
		elbV2.write("elbv2.json", source, slices.Collect(maps.Keys(elbV2.Operations))),
		classicELB.write("elb.json", source, slices.Collect(maps.Keys(classicELB.Operations))),
		ec2.write("ec2.json", source, slices.AppendSeq(ec2Operations, maps.Keys(current.Operations))),
	)
}

func readJSON(file string, into any) error {
	text, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, into); err != nil {
		return fmt.Errorf("%s: %w", file, err)
	}
	return nil
}

// service is a service-2.json.
type service struct {
	Metadata   struct{ Protocol string }
	Operations map[string]struct{ Input reference }
	Shapes     map[string]*struct {
		constraints
		Required []string
		Members  orderedMembers
		Member   reference
	}
}

// constraints are spelled alike in the model and in the table.
type constraints struct {
	Type    string   `json:"type"`
	Min     *float64 `json:"min,omitempty"`
	Max     *float64 `json:"max,omitempty"`
	Pattern string   `json:"pattern,omitempty"`
	Enum    []string `json:"enum,omitempty"`
}

type reference struct{ Name, Shape, LocationName, QueryName string }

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

type tableShape struct {
	constraints
	Item    string        `json:"item,omitempty"`
	Members []tableMember `json:"members,omitempty"`
}

type tableMember struct {
	Name     string `json:"name"`
	Shape    string `json:"shape"`
	Required bool   `json:"required,omitempty"`
}

func (s *service) write(file, source string, operations []string) error {
	inputs, shapes := map[string]string{}, map[string]tableShape{}
	for _, name := range operations {
		operation, known := s.Operations[name]
		if !known {
			return fmt.Errorf("the model has no operation %s", name)
		}
		inputs[name] = operation.Input.Shape
		s.collect(operation.Input.Shape, true, shapes)
	}
	text := fmt.Sprintf("{\n\"source\": %q,\n\"operations\": %s,\n\"shapes\": %s\n}\n", source, lines(inputs), lines(shapes))
	return os.WriteFile(file, []byte(text), 0o644)
}

// collect adds the named shape and those that it reaches, and reports whether it is in the table. EC2's table keeps
// only an input's own members and what leads to a constraint. The others keep all, since shapes are corrected by name.
func (s *service) collect(name string, isInput bool, shapes map[string]tableShape) bool {
	given, isEC2 := s.Shapes[name], s.Metadata.Protocol == "ec2"
	if given == nil {
		return false
	}
	kept := tableShape{constraints: given.constraints}
	if s.collect(given.Member.Shape, false, shapes) {
		kept.Item = given.Member.Shape
	}
	for _, member := range given.Members {
		wireName := cmp.Or(member.QueryName, member.LocationName, member.Name)
		required := slices.Contains(given.Required, member.Name)
		if s.collect(member.Shape, false, shapes) || required || isInput {
			kept.Members = append(kept.Members, tableMember{strings.ToUpper(wireName[:1]) + wireName[1:], member.Shape, required})
		}
	}
	if isEC2 && kept.Min == nil && kept.Max == nil && kept.Pattern+kept.Item == "" && len(kept.Enum)+len(kept.Members) == 0 {
		return false
	}
	shapes[name] = kept
	return true
}

// lines writes an object with a member on each line, so that a new model makes a diff that can be read.
func lines[V any](object map[string]V) string {
	var members []string
	for _, name := range slices.Sorted(maps.Keys(object)) {
		value, _ := json.Marshal(object[name]) // plain strings and numbers cannot fail
		members = append(members, fmt.Sprintf("  %q: %s", name, value))
	}
	return "{\n" + strings.Join(members, ",\n") + "\n}"
}
