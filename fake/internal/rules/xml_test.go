package rules_test

import (
	"encoding/xml"
	"io"
	"strconv"
	"strings"
)

// node is an XML element. Unlike the SDK's structs it tells a member that is absent from one that is empty.
type node struct {
	XMLName  xml.Name
	Text     string  `xml:",chardata"`
	Children []*node `xml:",any"`
}

func parseXML(r io.Reader) (*node, error) {
	root := &node{}
	return root, xml.NewDecoder(r).Decode(root)
}

func (n *node) child(name string) *node {
	for _, c := range n.Children {
		if c.XMLName.Local == name {
			return c
		}
	}
	return nil
}

// find returns the nodes at a dotted path.
func (n *node) find(path string) []*node {
	nodes := []*node{n}
	for segment := range strings.SplitSeq(path, ".") {
		var next []*node
		for _, n := range nodes {
			next = append(next, n.follow(segment)...)
		}
		nodes = next
	}
	return nodes
}

func (n *node) follow(segment string) (nodes []*node) {
	if segment == "#" {
		return []*node{{Text: strconv.Itoa(len(n.Children))}}
	}
	key, value, isFilter := strings.Cut(segment, "=")
	for i, c := range n.Children {
		switch {
		case segment == "@":
			nodes = append(nodes, &node{Text: c.XMLName.Local})
		case segment == "*", segment == c.XMLName.Local, segment == strconv.Itoa(i+1), isFilter && c.text(key) == value:
			nodes = append(nodes, c)
		}
	}
	return nodes
}

// text returns the texts at a path, with spaces between them.
func (n *node) text(path string) string {
	return strings.Join(texts(n.find(path)), " ")
}

func texts(nodes []*node) []string {
	all := make([]string, len(nodes))
	for i, n := range nodes {
		all[i] = n.Text
	}
	return all
}
