// Package clock holds what the module's packages share about waiting.
package clock

import (
	"context"
	"time"
)

// Sleep waits until d has passed or ctx has ended, and returns ctx's error. It does not wait if d is not positive.
func Sleep(ctx context.Context, d time.Duration) error {
	if d > 0 {
		select {
		case <-time.After(d):
		case <-ctx.Done():
		}
	}
	return ctx.Err()
}
