package bubble

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"
)

const dump = `goroutine 8 [running, synctest bubble 2]:
main.drive()
	/src/main.go:10 +0x1d
created by main.run in goroutine 7
	/src/main.go:20 +0x2e

goroutine 9 [GC assist wait]:
main.method()
	/src/main.go:30 +0x1d
created by main.drive in goroutine 8
	/src/main.go:11 +0x2e

goroutine 10 [semacquire]:
main.helper()
	/src/main.go:40 +0x1d
created by main.method in goroutine 9
	/src/main.go:31 +0x2e

goroutine 11 [runnable]:
main.otherTest()
	/src/main.go:50 +0x1d
created by testing.(*T).Run in goroutine 1
	/src/testing.go:1 +0x2e

goroutine 12 [sleep (durable), synctest bubble 3]:
main.drive()
	/src/main.go:10 +0x1d
created by main.otherTest in goroutine 11
	/src/main.go:51 +0x2e
`

func TestAGoroutineThatHelpsTheCollectorStaysInItsBubble(t *testing.T) {
	for mark, want := range map[string][]string{"synctest bubble 2": {"8", "9", "10"}, "synctest bubble 3": {"12"}, "11": {"11"}} {
		var ids []string
		for _, g := range marked(dump, mark) {
			ids = append(ids, g.id)
		}
		require.Equal(t, want, ids, mark)
	}
}

func TestAHeaderThatCannotBeReadNamesTheGoVersion(t *testing.T) {
	require.NoError(t, checkMark(parseGoroutine(dump).mark()))
	require.ErrorContains(t, checkMark(parseGoroutine("goroutine 8 {running, bubble 2}:").mark()), runtime.Version())
}
