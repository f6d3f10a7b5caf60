package capacity

import (
	"cmp"
	"encoding/binary"
	"iter"
	"strings"

	"github.com/asgkit/asgkit/capacity/internal/tree"
)

// roster holds the members in order of id.
type roster struct {
	entries tree.Tree[rosterEntry]
}

// rosterEntry keeps the start of the id in the tree's own node. That settles most comparisons, and spares a search of a
// large group two cache misses at each level.
type rosterEntry struct {
	prefix uint64
	member *member
}

func prefixOf(id string) uint64 {
	var bytes [8]byte
	copy(bytes[:], id)
	return binary.BigEndian.Uint64(bytes[:])
}

func (e rosterEntry) compareTo(prefix uint64, id string) int {
	if e.prefix != prefix {
		return cmp.Compare(e.prefix, prefix)
	}
	return strings.Compare(e.member.ID, id)
}

// byID reads b's member only if it must: a is the entry being filed.
func byID(a, b rosterEntry) int {
	return -b.compareTo(a.prefix, a.member.ID)
}

// file stores m in place of the member with its id, or drops that member if m has gone.
func (r *roster) file(editor *tree.Editor, m *member) {
	if entry := (rosterEntry{prefixOf(m.ID), m}); m.State == Gone {
		r.entries = r.entries.Delete(editor, entry, byID)
	} else {
		r.entries = r.entries.Put(editor, entry, byID)
	}
}

// find returns the member with the given id, or nil.
func (r roster) find(id string) *member {
	prefix := prefixOf(id)
	m := r.entries.Seek(func(e rosterEntry) bool { return e.compareTo(prefix, id) >= 0 }).member
	if m == nil || m.ID != id {
		return nil
	}
	return m
}

// after yields the members whose ids sort after the given one.
func (r roster) after(id string) iter.Seq[*member] {
	prefix := prefixOf(id)
	return func(yield func(*member) bool) {
		for e := range r.entries.From(func(e rosterEntry) bool { return e.compareTo(prefix, id) > 0 }) {
			if !yield(e.member) {
				return
			}
		}
	}
}

func (r roster) all() iter.Seq[*member] { return r.after("") }
