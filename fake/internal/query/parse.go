package query

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Limits on the shape of a request. The deepest key in the Auto Scaling API has 12 parts.
const (
	maxParams    = 20_000
	maxKeyLength = 512
	maxKeyDepth  = 16
	maxListIndex = 10_000
)

// Parse reads a form-encoded request. Its error is an *Error, and comes with the request's Action and Version, if it
// has them, so that the caller can answer in the right service's envelope.
func Parse(body []byte) (_ url.Values, failure error) {
	// Every call comes through here, so the values share one array, and the loop needs no closure.
	rest := string(body)
	room := min(strings.Count(rest, "&")+1, maxParams)
	params, values := make(url.Values, room), make([]string, 0, room)
	for rest != "" {
		var pair string
		pair, rest, _ = strings.Cut(rest, "&")
		rawKey, rawValue, _ := strings.Cut(pair, "=")
		if pair == "" || failure != nil && !routes(rawKey) {
			continue
		}
		key, badKey := url.QueryUnescape(rawKey)
		value, badValue := url.QueryUnescape(rawValue)
		switch {
		case failure != nil:
		case len(values) == maxParams:
			failure = malformed("A request may have at most %d parameters.", maxParams)
		case badKey != nil:
			failure = malformed("The parameter name %s is not form-encoded: %v.", Quote(rawKey), badKey)
		case len(key) > maxKeyLength:
			failure = malformed("The parameter name %s is longer than %d bytes.", Quote(key), maxKeyLength)
		case badValue != nil:
			failure = malformed("The value of %s is not form-encoded: %v.", Quote(key), badValue)
		}
		values = append(values, value)
		if earlier, repeated := params[key]; repeated {
			params[key] = append(earlier, value)
		} else {
			params[key] = slices.Clip(values[len(values)-1:])
		}
	}
	if failure != nil {
		maps.DeleteFunc(params, func(key string, _ []string) bool { return !routes(key) })
	}
	return params, failure
}

func routes(key string) bool { return key == "Action" || key == "Version" }

// listIndex returns the index that part spells, or 0 if it is not one.
func listIndex(part string) int {
	if part == "" || part[0] < '1' || part[0] > '9' {
		return 0
	}
	if n, err := strconv.Atoi(part); err == nil && n <= maxListIndex {
		return n
	}
	return 0
}

func malformed(format string, args ...any) *Error {
	return Errorf(http.StatusBadRequest, "MalformedQueryString", format, args...)
}

// Node is one level of a request's dotted keys. A field of type *Node takes its parameters as they were sent.
type Node struct {
	Name     string // the last part of Path
	Path     string
	Value    string
	HasValue bool
	JSONType string  // such as "array", or empty in the Query protocol
	Children []*Node // list items in order of index; members in order of name
}

// Child returns the member with that name. It returns nil if there is none, or if n is nil.
func (n *Node) Child(name string) *Node {
	if n == nil {
		return nil
	}
	for _, c := range n.Children {
		if c.Name == name {
			return c
		}
	}
	return nil
}

// IsList reports whether n's children are numbered.
func (n *Node) IsList() bool { return len(n.Children) > 0 && listIndex(n.Children[0].Name) > 0 }

// FirstKey returns a whole parameter name at or below n, for a message.
func (n *Node) FirstKey() string {
	for !n.HasValue && len(n.Children) > 0 {
		n = n.Children[0]
	}
	return n.Path
}

// Tree arranges what [Parse] has read by its dotted keys. Its error is an *Error.
func (d *Dialect) Tree(params url.Values) (*Node, error) {
	keys, parts := make([]string, 0, 16), 0 // for most requests, on the stack
	for key := range params {
		if !isCommon(key) {
			keys, parts = append(keys, key), parts+1+strings.Count(key, ".")
		}
	}
	// This makes errors the same on every run, and keeps the keys with one prefix together, since a dot sorts before every
	// letter and digit.
	slices.Sort(keys)
	spare := make([]Node, 1+min(parts, 64)) // every call comes through here, so most nodes share one array
	root, spare := &spare[0], spare[1:]
	root.Children = make([]*Node, 0, min(len(keys), 16))
	for _, key := range keys {
		if err := d.checkParam(key, params[key]); err != nil {
			return nil, err
		}
		leaf := root.descend(key, &spare)
		leaf.Value, leaf.HasValue = params[key][0], true
	}
	root.orderLists()
	return root, nil
}

// isCommon reports whether key is one that any action takes: its name, its version or part of its signature.
func isCommon(key string) bool {
	switch key {
	case "Action", "Version", "AWSAccessKeyId", "Expires", "SecurityToken", "Signature", "SignatureMethod",
		"SignatureVersion", "Timestamp":
		return true
	}
	return strings.HasPrefix(key, "X-Amz-")
}

func (d *Dialect) checkParam(key string, values []string) error {
	for part := range strings.SplitSeq(key, ".") {
		switch {
		case part == "" || strings.ContainsFunc(part, notAlphanumeric):
			return malformed("%s is not a valid parameter name.", Quote(key))
		case part[0] <= '9' && listIndex(part) == 0:
			return malformed("The list index in %s must be from 1 to %d.", Quote(key), maxListIndex)
		}
	}
	switch {
	case strings.Count(key, ".") >= maxKeyDepth:
		return malformed("The parameter %s is nested more than %d deep.", Quote(key), maxKeyDepth)
	case len(values) != 1:
		return d.invalid("The parameter %s must be given once, not %d times.", key, len(values))
	case WireText(values[0]) != values[0]:
		return d.invalid("The value %s for %s has a character that XML cannot carry.", Quote(values[0]), key)
	}
	return nil
}

func notAlphanumeric(r rune) bool {
	return (r < '0' || r > '9') && (r < 'A' || r > 'Z') && (r < 'a' || r > 'z')
}

// descend returns the node for key, which sorts after every key added so far. It takes new nodes from spare.
func (n *Node) descend(key string, spare *[]Node) *Node {
	end := -1
	for part := range strings.SplitSeq(key, ".") {
		end += len(part) + 1
		if len(n.Children) == 0 || n.Children[len(n.Children)-1].Name != part {
			if len(*spare) == 0 {
				*spare = make([]Node, 64)
			}
			child := &(*spare)[0]
			child.Name, child.Path, *spare = part, key[:end], (*spare)[1:]
			n.Children = append(n.Children, child)
		}
		n = n.Children[len(n.Children)-1]
	}
	return n
}

// orderLists puts item 2 before item 10.
func (n *Node) orderLists() {
	if n.IsList() {
		slices.SortStableFunc(n.Children, func(a, b *Node) int { return len(a.Name) - len(b.Name) })
	}
	for _, c := range n.Children {
		c.orderLists()
	}
}
