package runner

import (
	"io"

	smithyrand "github.com/aws/smithy-go/rand"
)

// The SDK's waiters draw their jitter from one reader, which it offers for tests to replace, and take no context for it.
// Replacing it any later would race with them.
func init() {
	smithyrand.Reader = jitterReader{outside: smithyrand.Reader}
}

// jitterReader reads from the seeded source of the caller's run, so that the run repeats.
type jitterReader struct {
	outside io.Reader
}

func (j jitterReader) Read(p []byte) (int, error) {
	from := currentJob()
	if from == nil {
		return j.outside.Read(p)
	}
	from.run.locked(func() {
		for i := range p {
			p[i] = byte(from.run.jitter.Uint64())
		}
	})
	return len(p), nil
}
