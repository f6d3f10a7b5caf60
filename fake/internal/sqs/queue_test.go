package sqs

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/fake/internal/awsjson"
	"github.com/asgkit/asgkit/fake/internal/query"
)

type noCaller struct{ query.Caller }

func (noCaller) Path() string { return "/" }
func (noCaller) Offer(any)    {}

func TestUnreadMessagesHaveALimit(t *testing.T) {
	s, now := New(query.Account{ID: "123456789012", Region: "us-east-1"}), time.Unix(1e9, 0)
	call := func(action, queue, more string) error {
		body, _, _ := awsjson.Parse([]byte(`{"QueueUrl":"` + s.URL("http://asgkit.invalid", queue) + `"` + more + `}`))
		op, err := s.PrepareJSON(action, body)
		require.NoError(t, err)
		_, err = op(query.Env{Now: now, Caller: noCaller{}})
		return err
	}
	send := func() error { return call("SendMessage", "other", `,"MessageBody":"x"`) }
	body := strings.Repeat("x", 1<<20)
	fill := func(mebibytes int) {
		for range mebibytes {
			s.Deliver(now, s.ARN("full"), "test", body)
		}
	}
	require.NoError(t, s.Seed(now, "full", 0))
	require.NoError(t, s.Seed(now, "other", 0))

	fill(255)
	require.NoError(t, send())
	fill(1)
	require.ErrorContains(t, send(), "more than 256 MiB of messages")
	require.NoError(t, call("PurgeQueue", "full", ""))
	require.NoError(t, send(), "after a purge")
	fill(256)
	now = now.Add(15 * 24 * time.Hour)
	require.NoError(t, send(), "once they have expired")
}
