package world

// The bounds of the call log and of the event feed, each.
const (
	historyEntries = 10_000
	historyBytes   = 16 << 20
)

// History keeps the latest entries of a sequence that is numbered from 1. The zero value is empty.
type History[T any] struct {
	ring           []sized[T] // it grows to historyEntries, and then wraps
	added, dropped int
	bytes          int
}

type sized[T any] struct {
	value T
	bytes int
}

// NextSeq returns the number that the next entry will have.
func (h *History[T]) NextSeq() int {
	return h.added + 1
}

// Add appends a value that holds on to so many bytes besides itself, and drops the oldest ones to make room.
func (h *History[T]) Add(value T, bytes int) {
	for h.added > h.dropped && (h.added-h.dropped == historyEntries || h.bytes+bytes > historyBytes) {
		h.dropped++
		oldest := h.slot(h.dropped)
		h.bytes -= oldest.bytes
		*oldest = sized[T]{}
	}
	if h.added++; h.added <= historyEntries {
		h.ring = append(h.ring, sized[T]{})
	}
	*h.slot(h.added) = sized[T]{value, bytes}
	h.bytes += bytes
}

func (h *History[T]) slot(seq int) *sized[T] {
	return &h.ring[(seq-1)%historyEntries]
}

// At returns the entry numbered seq, or nil if it was dropped or is yet to come.
func (h *History[T]) At(seq int) *T {
	if seq <= h.dropped || seq > h.added {
		return nil
	}
	return &h.slot(seq).value
}

// After returns a copy of the entries whose numbers are above seq.
func (h *History[T]) After(seq int) []T {
	seq = min(max(seq, h.dropped), h.added)
	values := make([]T, h.added-seq)
	for i := range values {
		values[i] = h.slot(seq + 1 + i).value
	}
	return values
}
