package awsjson

import (
	"bytes"
	"encoding/json"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/query"
)

// Limits on the shape of a request, without which it could take far more memory than its body.
const maxTokens, maxKeyLength = 20_000, 512

// Parse reads a request's body as if it had been sent in the Query protocol: under dotted keys, with lists numbered from
// 1, as in Entries.1.Id. It returns the values both as a tree, for [query.JSON] to decode, and by key.
func Parse(body []byte) (tree *query.Node, params url.Values, err error) {
	tree, params = &query.Node{}, url.Values{}
	if len(bytes.TrimSpace(body)) == 0 {
		return tree, params, nil
	}
	if hasTooManyTokens(body) {
		return nil, nil, Malformed("The request is over asgkit's limit of %d JSON tokens", maxTokens)
	}
	var value any
	decoder := newDecoder(body)
	if err := decoder.Decode(&value); err != nil {
		return nil, nil, Malformed("The request body is not valid JSON: %v.", err)
	}
	if len(bytes.TrimSpace(body[decoder.InputOffset():])) > 0 {
		return nil, nil, Malformed("The request body has text after its JSON object.")
	}
	fill(tree, value, params)
	return tree, params, nil
}

// Malformed refuses a body that cannot be read.
func Malformed(format string, args ...any) error {
	return query.Errorf(http.StatusBadRequest, "SerializationException", format, args...)
}

func newDecoder(body []byte) *json.Decoder {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	return decoder
}

func hasTooManyTokens(body []byte) bool {
	if len(body) <= maxTokens {
		return false
	}
	decoder := newDecoder(body)
	for range maxTokens + 1 {
		if _, err := decoder.Token(); err != nil {
			return false
		}
	}
	return true
}

// fill puts a value in n, and its plain parts in params.
func fill(n *query.Node, value any, params url.Values) {
	addChild := func(name string, value any) {
		path := strings.TrimPrefix(n.Path+"."+name[:min(len(name), maxKeyLength)], ".")
		child := &query.Node{Name: name, Path: path[:min(len(path), maxKeyLength)]}
		n.Children = append(n.Children, child)
		fill(child, value, params)
		if child.HasValue && len(path) < maxKeyLength {
			params.Set(path, child.Value)
		}
	}
	switch value := value.(type) {
	case map[string]any:
		n.JSONType = "object"
		for _, name := range slices.Sorted(maps.Keys(value)) {
			if value[name] != nil {
				addChild(name, value[name])
			}
		}
	case []any:
		n.JSONType = "array"
		for i, item := range value {
			addChild(strconv.Itoa(i+1), item)
		}
	case string:
		n.JSONType, n.Value, n.HasValue = "string", value, true
	case json.Number:
		n.JSONType, n.Value, n.HasValue = "number", value.String(), true
	case bool:
		n.JSONType, n.Value, n.HasValue = "bool", strconv.FormatBool(value), true
	}
}
