package shortcut

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestTheCacheStaysWithinItsLimit(t *testing.T) {
	c := cache{limit: 4, outputs: map[replyKey]any{}}
	for _, content := range []string{"aa", "bb", "cc", "dd", "too long"} {
		c.put(replyKey{content: content}, content)
	}
	require.Equal(t, map[replyKey]any{{content: "cc"}: "cc", {content: "dd"}: "dd"}, c.outputs)
}
