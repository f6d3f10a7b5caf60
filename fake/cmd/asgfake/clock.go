package main

import (
	"context"
	"sync"
	"time"
)

const (
	// pulse is how often a sped-up cloud catches up with its clock, so that no backlog awaits the next caller.
	pulse = 20 * time.Millisecond
	// longestGap is the most real time that counts between two readings of a sped-up clock. If the groups change faster
	// than they can be simulated, the clock slips, and the server goes on answering.
	longestGap = 5 * pulse
	// longestRun is where a sped-up clock stops, well short of overflow.
	longestRun = 100 * 365 * 24 * time.Hour
)

// spedUp returns a clock that runs from start at speed times the real one, as long as it is read often.
func spedUp(start time.Time, speed float64) func() time.Time {
	var mu sync.Mutex
	var run time.Duration
	read := start
	return func() time.Time {
		mu.Lock()
		defer mu.Unlock()
		now := time.Now()
		run = min(run+time.Duration(float64(min(now.Sub(read), longestGap))*speed), longestRun)
		read = now
		return start.Add(run)
	}
}

// keepUp has the cloud catch up with its clock until ctx ends.
func (s *server) keepUp(ctx context.Context) {
	ticker := time.NewTicker(pulse)
	defer ticker.Stop()
	for ctx.Err() == nil {
		<-ticker.C
		s.cloud.Load().Next()
	}
}
