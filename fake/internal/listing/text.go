package listing

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// toUTF8 returns a file's text. It refuses a legacy code page, whose bytes package json would silently turn into other
// names and tags.
func toUTF8(data []byte) ([]byte, error) {
	decoder := transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator)
	text, _, err := transform.Bytes(decoder, data)
	if err != nil {
		return nil, fmt.Errorf("%s: the text is not UTF-8", position(text, len(text)))
	}
	return text, nil
}

// jsonValues returns the JSON values that follow one another in a file. There is at least one.
func jsonValues(text []byte) (values []json.RawMessage, err error) {
	const between = " \t\r\n\ufeff" // files that are joined keep their byte order marks
	for rest := bytes.TrimLeft(text, between); len(rest) > 0; {
		var value json.RawMessage
		var syntax *json.SyntaxError
		start := len(text) - len(rest)
		switch err := json.NewDecoder(bytes.NewReader(rest)).Decode(&value); {
		case err == nil:
		case rest[0] != '{' && rest[0] != '[':
			line, _, _ := bytes.Cut(rest, []byte("\n"))
			return nil, fmt.Errorf("%s: %.40q is not JSON, and YAML, text and table output cannot be loaded",
				position(text, start), line)
		case errors.As(err, &syntax):
			return nil, fmt.Errorf("%s: %w", position(text, start+int(syntax.Offset)-1), err)
		default:
			return nil, fmt.Errorf("%s: unexpected end of the file", position(text, len(text)))
		}
		values, rest = append(values, value), bytes.TrimLeft(rest[len(value):], between)
	}
	if len(values) == 0 {
		return nil, errors.New("the file is empty")
	}
	return values, nil
}

// countEntries counts the values that are not members of an object. Each takes far more memory decoded than as text.
func countEntries(text []byte) (entries int) {
	var open []byte // the brackets around this place
	for i, inString := 0, false; i < len(text) && entries <= maxEntries; i++ {
		switch c := text[i]; {
		case c == '"':
			inString = !inString
		case inString && c == '\\':
			i++
		case inString:
		case c == '[' || c == '{':
			if c == '[' || len(open) == 0 {
				entries++
			}
			open = append(open, c)
		case len(open) > 0 && (c == ']' || c == '}'):
			open = open[:len(open)-1]
		case len(open) == 0 && c > ' ', c == ',' && open[len(open)-1] == '[':
			entries++
		}
	}
	return entries
}

// position names the place of the byte at offset.
func position(text []byte, offset int) string {
	before := text[:min(max(offset, 0), len(text))]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return fmt.Sprintf("line %d, column %d", bytes.Count(before, []byte("\n"))+1, utf8.RuneCount(line)+1)
}
