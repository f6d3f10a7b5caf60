package query

import (
	"fmt"
	"net/http"
	"strconv"
)

// Error is a refusal as it appears on the wire.
type Error struct {
	Status        int
	Code, Message string
	Unmodelled    bool // the fake's own limit, not a refusal that AWS would give
}

func (e *Error) Error() string { return e.Code + ": " + e.Message }

// Blame returns the side that is at fault.
func (e *Error) Blame() string {
	if e.Status >= http.StatusInternalServerError {
		return "Receiver"
	}
	return "Sender"
}

// Errorf returns an Error with a formatted message.
func Errorf(status int, code, format string, args ...any) *Error {
	return &Error{Status: status, Code: code, Message: fmt.Sprintf(format, args...)}
}

// Unmodelled refuses something that the fake does not model. No SDK retries it.
// The message completes the sentence "asgkit does not model ".
func Unmodelled(format string, args ...any) *Error {
	e := Errorf(http.StatusBadRequest, "UnsupportedOperation", "asgkit does not model %s", fmt.Sprintf(format, args...))
	e.Unmodelled = true
	return e
}

// Quote quotes a caller's text for a message, cut short so that a huge input is not echoed back.
func Quote(s string) string {
	const limit = 200
	if len(s) > limit {
		return strconv.Quote(s[:limit]) + "..."
	}
	return strconv.Quote(s)
}

// AppendError appends e in the Query protocol's envelope (WIRE-20).
func AppendError(buf []byte, e *Error, requestID string) []byte {
	buf = append(buf, `<ErrorResponse xmlns="`+autoScalingNamespace+`"><Error>`...)
	buf = AppendElement(buf, "Type", e.Blame())
	buf = AppendElement(buf, "Code", e.Code)
	buf = AppendElement(buf, "Message", e.Message)
	buf = append(buf, "</Error>"...)
	buf = AppendElement(buf, "RequestId", requestID)
	return append(buf, "</ErrorResponse>"...)
}
