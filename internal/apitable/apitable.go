// Package apitable holds the request shapes of AWS's published API models: their members, and which are required, with
// their lengths, patterns, ranges, enums and list sizes.
//
// The tables are cut from botocore's service-2.json files, and name the botocore that they came from. To make them again,
// or to add operations to EC2's, run this here, where BOTOCORE is the folder of Python's botocore package:
//
//	go run ./generate BOTOCORE [EC2 operation ...]
package apitable

import (
	"embed"
	"encoding/json"
)

//go:embed *.json
var files embed.FS

// Service names a table.
type Service string

// The services that have a table. EC2's has only the operations that the fake answers.
const (
	AutoScaling Service = "autoscaling"
	EC2         Service = "ec2"
	ELBV2       Service = "elbv2"
	ClassicELB  Service = "elb"
)

// Table is one service's requests.
type Table struct {
	// Operations gives the name of each operation's input shape.
	Operations map[string]string
	// Shapes may leave out one that constrains nothing.
	Shapes map[string]*Shape
}

// Shape is a type of the model.
type Shape struct {
	Type string
	// Min and Max bound a number, or the length of a string or a list.
	Min, Max *float64
	// Pattern is in Java's syntax, and must match the whole of a string.
	Pattern string
	Enum    []string
	Members []Member
	// Item names the shape of a list's items.
	Item string
}

// Member is a part of a structure, by its name on the wire.
type Member struct {
	Name, Shape string
	Required    bool
}

// Load returns a fresh copy of a service's table.
func Load(service Service) Table {
	var table Table
	text, _ := files.ReadFile(string(service) + ".json") // without it, the next step fails
	if err := json.Unmarshal(text, &table); err != nil {
		panic(err) // the tables are embedded, and tested
	}
	return table
}

// Inputs returns, for each operation of Auto Scaling and EC2, the names on the wire of its request's own members. An
// operation that both services have gets the members of both.
func Inputs() map[string][]string {
	inputs := map[string][]string{}
	for _, table := range []Table{Load(AutoScaling), Load(EC2)} {
		for operation, input := range table.Operations {
			names := inputs[operation]
			if shape := table.Shapes[input]; shape != nil {
				for _, member := range shape.Members {
					names = append(names, member.Name)
				}
			}
			inputs[operation] = names
		}
	}
	return inputs
}
