package autoscaling

import (
	"fmt"
	"hash/fnv"
	"io"
	"math/rand/v2"
	"strconv"
	"strings"
)

// hash is a repeatable digest of its parts.
func hash(parts ...string) uint64 {
	h := fnv.New64a()
	for _, part := range parts {
		_, _ = io.WriteString(h, part+"\x00")
	}
	return h.Sum64()
}

// newKey returns a number that no other thing of the service has, and that follows from the seed.
func (s *Service) newKey(name string) uint64 {
	s.made++
	return hash(name, strconv.FormatUint(s.options.Account.Seed, 10), strconv.Itoa(s.made))
}

// uuid spreads key over the shape of a UUID.
func uuid(key uint64) string {
	return numberedID(key, 0)
}

const numberBits = 48

// numberedID is the nth id of the thing that has the key. It looks random, but numberOf can read n back.
func numberedID(key uint64, n int) string {
	random := rand.NewPCG(key, uint64(n))
	hi, lo := random.Uint64(), random.Uint64()
	return fmt.Sprintf("%08x-%04x-%04x-%04x-%012x",
		hi>>32, hi>>16&0xffff, hi&0xffff, lo&0xffff, (key^uint64(n))&(1<<numberBits-1))
}

func numberOf(key uint64, id string) (int, bool) {
	tail, err := strconv.ParseUint(id[strings.LastIndexByte(id, '-')+1:], 16, numberBits)
	n := int((key ^ tail) & (1<<numberBits - 1))
	return n, err == nil && numberedID(key, n) == id
}

func (s *Service) arn(format string, args ...any) string {
	return s.options.Account.ARN("autoscaling", fmt.Sprintf(format, args...))
}
