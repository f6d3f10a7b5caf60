package fake

// The bounds of the call log and of the event feed, each.
const (
	historyEntries = 10_000
	historyBytes   = 16 << 20
)

// history keeps the latest entries of a sequence that is numbered from 1. The zero value is empty.
type history[T any] struct {
	entries []sized[T]
	dropped int
	bytes   int
}

type sized[T any] struct {
	value T
	bytes int
}

// nextSeq returns the number that the next entry will have.
func (h *history[T]) nextSeq() int {
	return h.dropped + len(h.entries) + 1
}

// add appends a value that holds on to so many bytes besides itself, and drops the oldest ones to stay within bounds.
func (h *history[T]) add(value T, bytes int) {
	h.entries = append(h.entries, sized[T]{value, bytes})
	h.bytes += bytes
	for len(h.entries) > historyEntries || h.bytes > historyBytes {
		h.bytes -= h.entries[0].bytes
		h.entries[0], h.entries = sized[T]{}, h.entries[1:]
		h.dropped++
	}
}

// at returns the entry numbered seq, or nil if it was dropped.
func (h *history[T]) at(seq int) *T {
	if seq <= h.dropped {
		return nil
	}
	return &h.entries[seq-h.dropped-1].value
}

// after returns a copy of the entries whose numbers are above seq.
func (h *history[T]) after(seq int) []T {
	entries := h.entries[min(max(seq, h.dropped)-h.dropped, len(h.entries)):]
	values := make([]T, len(entries))
	for i := range entries {
		values[i] = entries[i].value
	}
	return values
}
