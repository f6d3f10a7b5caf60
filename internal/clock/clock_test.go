package clock_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"github.com/asgkit/asgkit/internal/clock"
)

func TestSleep(t *testing.T) {
	for _, c := range []struct {
		sleep, timeout, took time.Duration
		err                  error
	}{
		{sleep: time.Second, timeout: time.Minute, took: time.Second},
		{sleep: -time.Second, timeout: time.Minute},
		{sleep: time.Hour, timeout: time.Minute, took: time.Minute, err: context.DeadlineExceeded},
		{err: context.DeadlineExceeded},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), c.timeout)
			defer cancel()
			began := time.Now()
			if err := clock.Sleep(ctx, c.sleep); !errors.Is(err, c.err) || time.Since(began) != c.took {
				t.Errorf("%+v: got %v after %v", c, err, time.Since(began))
			}
		})
	}
}
