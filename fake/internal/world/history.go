package world

// The bounds of the call log and of the event feed, each.
const (
	historyEntries = 10_000
	historyBytes   = 16 << 20
	blockEntries   = 100
)

// History keeps the latest entries of a sequence that is numbered from 1. The zero value is empty.
type History[T any] struct {
	// blocks make a ring that grows to historyEntries, and then wraps. In one slice it would be copied as it grew.
	blocks         [][]sized[T]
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
		switch {
		case h.added == 1: // most clouds are small, so the first block grows by itself
			h.blocks = append(h.blocks, nil)
		case h.added%blockEntries == 1:
			h.blocks = append(h.blocks, make([]sized[T], 0, blockEntries))
		}
		last := &h.blocks[len(h.blocks)-1]
		*last = append(*last, sized[T]{})
	}
	*h.slot(h.added) = sized[T]{value, bytes}
	h.bytes += bytes
}

func (h *History[T]) slot(seq int) *sized[T] {
	i := (seq - 1) % historyEntries
	return &h.blocks[i/blockEntries][i%blockEntries]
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
