// Package texts holds what the fake says: its refusals, and the sentences in its replies. Texts that follow from a rule,
// an operation or a kind are looked up by it. The code that chooses among the others is elsewhere.
//
// Each entry is made by fromAWS, which names the source that shows AWS saying it, or by ours, where no source does and
// the words are this project's. A source is the id of a rule in docs/fidelity.md, or a public page, thread or recording.
// There is a file for each service or subject. Auto Scaling's names have no prefix; the others begin with their service.
package texts

import (
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/query"
)

// Text is one message, as a format for package fmt.
type Text struct {
	source string // empty if the words are ours
	status int
	code   string
	format string
}

// The codes that many texts share.
const (
	// inReply is the code of a text that is part of a successful reply.
	inReply       = ""
	validation    = "ValidationError"
	limitExceeded = "LimitExceeded"
)

// fromAWS is a text that the source shows AWS using.
func fromAWS(source, code, format string) Text {
	return Text{source: source, status: http.StatusBadRequest, code: code, format: format}
}

// ours is a text in this project's words, since AWS's are not known.
func ours(code, format string) Text { return fromAWS("", code, format) }

// withStatus is for a refusal whose HTTP status is not 400.
func (t Text) withStatus(status int) Text {
	t.status = status
	return t
}

// With returns the message, with its variable parts filled in.
func (t Text) With(parts ...any) string { return fmt.Sprintf(t.format, parts...) }

// Err returns the refusal, a [*query.Error], with its variable parts filled in.
func (t Text) Err(parts ...any) error {
	return &query.Error{Status: t.status, Code: t.code, Message: t.With(parts...)}
}

// If is [Text.Err] if a rule is broken, and otherwise nil. It is for a list of rules in cmp.Or.
func (t Text) If(broken bool, parts ...any) error {
	if !broken {
		return nil
	}
	return t.Err(parts...)
}

var namedPart = regexp.MustCompile(`\{\w+\}`)

// Fill returns the text with the parts that it names in braces filled in. The texts of a table each take what they need.
func (t Text) Fill(parts map[string]any) Text {
	t.format = namedPart.ReplaceAllStringFunc(t.format, func(name string) string {
		return strings.ReplaceAll(fmt.Sprint(parts[strings.Trim(name, "{}")]), "%", "%%")
	})
	return t
}
