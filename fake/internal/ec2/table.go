package ec2

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/asgkit/asgkit/fake/internal/api"
)

// resource is what every taggable thing has.
type resource struct {
	id      string
	seq     uint64    // its place in its table
	created time.Time // zero for what was always there
	tags    api.Tags  // shared, so replaced rather than written
}

// existedAt hides what is newer than a stale read. What is no resource has always existed.
func (r *resource) existedAt(t time.Time) bool {
	return r == nil || r.created.IsZero() || !r.created.After(t)
}

// sequence keeps items in the order of their rising numbers. A listing can resume from a number in O(log n), whatever
// has come and gone since, which is what makes a page cost no more than its length.
type sequence[T any] struct {
	slots []slot[T]
	holes int
}

type slot[T any] struct {
	seq  uint64
	item *T // nil once removed
}

func (s *sequence[T]) len() int { return len(s.slots) - s.holes }

func (s *sequence[T]) push(seq uint64, item *T) { s.slots = append(s.slots, slot[T]{seq, item}) }

// insert is push for items that come in any order, and perhaps twice.
func (s *sequence[T]) insert(seq uint64, item *T) {
	if i, found := s.search(seq); !found {
		s.slots = slices.Insert(s.slots, i, slot[T]{seq, item})
	}
}

func (s *sequence[T]) search(seq uint64) (int, bool) {
	return slices.BinarySearchFunc(s.slots, seq, func(s slot[T], seq uint64) int { return cmp.Compare(s.seq, seq) })
}

func (s *sequence[T]) at(seq uint64) *T {
	if i, ok := s.search(seq); ok {
		return s.slots[i].item
	}
	return nil
}

func (s *sequence[T]) remove(seq uint64) {
	i, ok := s.search(seq)
	if !ok || s.slots[i].item == nil {
		return
	}
	s.slots[i].item = nil
	if s.holes++; s.holes > len(s.slots)/2 {
		s.slots, s.holes = slices.DeleteFunc(s.slots, func(s slot[T]) bool { return s.item == nil }), 0
	}
}

// from yields the items numbered seq or higher.
func (s *sequence[T]) from(seq uint64) iter.Seq2[uint64, *T] {
	return func(yield func(uint64, *T) bool) {
		start, _ := s.search(seq)
		for _, slot := range s.slots[start:] {
			if slot.item != nil && !yield(slot.seq, slot.item) {
				return
			}
		}
	}
}

// table is a sequence of resources that can also be found by id.
type table[T any] struct {
	sequence[T]
	// byID is nil until the table outgrows smallTable. Most never do, and every new cloud has several.
	byID map[string]*T
	last uint64
}

const smallTable = 8

// resourceOf returns the resource that an item embeds, or nil.
func resourceOf[T any](item *T) *resource {
	if embeds, ok := any(item).(interface{ base() *resource }); ok && item != nil {
		return embeds.base()
	}
	return nil
}

func (r *resource) base() *resource { return r }

// add numbers an item that has its id, and returns it.
func (t *table[T]) add(item *T) *T {
	r := resourceOf(item)
	t.last++
	r.seq = t.last
	t.push(r.seq, item)
	if t.byID != nil {
		t.byID[r.id] = item
	} else if len(t.slots) > smallTable {
		t.byID = map[string]*T{}
		for _, item := range t.from(0) {
			t.byID[resourceOf(item).id] = item
		}
	}
	return item
}

func (t *table[T]) delete(item *T) {
	if r := resourceOf(item); t.at(r.seq) != nil {
		delete(t.byID, r.id)
		t.remove(r.seq)
	}
}

// get returns nil if nothing has the id.
func (t *table[T]) get(id string) *T {
	if t.byID != nil {
		return t.byID[id]
	}
	for _, slot := range slices.Backward(t.slots) {
		if slot.item != nil && resourceOf(slot.item).id == id {
			return slot.item
		}
	}
	return nil
}

// recent is a map that forgets its oldest entries, so that a cloud's memory levels off.
type recent[K comparable, V any] struct {
	entries map[K]V
	order   []weighed[K]
	weight  int
}

type weighed[K any] struct {
	key    K
	weight int
}

// put adds an entry, once the others weigh less than the limit.
func (r *recent[K, V]) put(key K, value V, weight, limit int) {
	for ; r.weight >= limit; r.order = r.order[1:] {
		delete(r.entries, r.order[0].key)
		r.weight -= r.order[0].weight
	}
	api.Put(&r.entries, key, value)
	r.order, r.weight = append(r.order, weighed[K]{key, weight}), r.weight+weight
}
