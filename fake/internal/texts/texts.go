// Package texts holds what the fake says: its refusals, and the sentences in its replies. The code that chooses among
// them is elsewhere.
//
// Each entry is made by fromAWS, which names the source that shows AWS saying it, or by ours, where no source does and
// the words are this project's. A source is the id of a rule in docs/fidelity.md, or a public page, thread or recording.
// There is a file for each service or subject. Auto Scaling's names have no prefix; the others begin with their service.
package texts

import (
	"fmt"
	"net/http"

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
