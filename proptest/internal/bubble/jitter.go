package bubble

import (
	"io"
	"math/rand/v2"
	"sync"

	smithyrand "github.com/aws/smithy-go/rand"
)

// The SDK's waiters draw their jitter from one reader, which it offers for tests to replace, and take no context for it.
// Replacing it any later would race with them.
func init() {
	smithyrand.Reader = jitterReader{outside: smithyrand.Reader}
}

// jitterByMark holds the seeded source of each bubble that is running.
var jitterByMark sync.Map

// jitterReader reads from the source of the caller's bubble, so that a run repeats.
type jitterReader struct {
	outside io.Reader
}

func (j jitterReader) Read(p []byte) (int, error) {
	if source, ok := jitterByMark.Load(currentMark()); ok {
		return source.(io.Reader).Read(p)
	}
	return j.outside.Read(p)
}

// seedJitter gives the calling goroutine's bubble a source of its own, until release is called.
func (b *Bubble) seedJitter(seed int) (release func()) {
	mark := *b.mark.Load()
	jitterByMark.Store(mark, &seededJitter{random: rand.New(rand.NewPCG(uint64(seed), 0))})
	return func() { jitterByMark.Delete(mark) }
}

type seededJitter struct {
	mu     sync.Mutex
	random *rand.Rand
}

func (s *seededJitter) Read(p []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range p {
		p[i] = byte(s.random.Uint32())
	}
	return len(p), nil
}
