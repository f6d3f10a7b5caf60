package ec2

import (
	"strconv"
	"strings"
)

const hexDigits = "0123456789abcdef"

// An odd multiplier and its inverse modulo 2^64.
const (
	scrambler   = 0x9e3779b97f4a7c15
	unscrambler = 0xf1de83e19937733d
)

// idSource makes ids that look random and follow from the seed. An id is a reversible scramble of a number, so a
// volume can be found from its id without a record of its own.
type idSource struct {
	seed  uint64
	count uint64
}

func (s idSource) key(prefix string) uint64 {
	key := s.seed
	for i := range len(prefix) {
		key = (key ^ uint64(prefix[i])) * scrambler
	}
	return key
}

func (s idSource) format(prefix string, n uint64) string {
	n = (n ^ s.key(prefix)) * scrambler
	n = (n ^ n>>32) * scrambler
	digits := [17]byte{'0'}
	for i := len(digits) - 1; i > 0; i, n = i-1, n>>4 {
		digits[i] = hexDigits[n&15]
	}
	return prefix + string(digits[:])
}

// parse is the inverse of format. It returns 0, which numbers nothing, for any other id.
func (s idSource) parse(prefix, id string) uint64 {
	n, _ := strconv.ParseUint(strings.TrimPrefix(id, prefix), 16, 64)
	n *= unscrambler
	if n = (n^n>>32)*unscrambler ^ s.key(prefix); s.format(prefix, n) != id {
		return 0
	}
	return n
}

// newID returns an id that nothing in t has. Loaded resources bring their own ids, perhaps from a fake with this seed.
func newID[T any](s *idSource, k kind, t *table[T]) string {
	for {
		s.count++
		if id := s.format(k.prefix, s.count); t.get(id) == nil {
			return id
		}
	}
}
