package main

import (
	"context"
	"sync"
	"time"
)

const (
	// catchUpInterval is how often a sped-up cloud catches up with its clock, so that no backlog awaits the next caller.
	catchUpInterval = 20 * time.Millisecond
	// maxGap is the most real time that counts between two readings of a sped-up clock. If the groups change faster
	// than they can be simulated, the clock slips, and the server goes on answering.
	maxGap = 5 * catchUpInterval
	// maxRun is where a sped-up clock stops, well short of overflow.
	maxRun = 100 * 365 * 24 * time.Hour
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
		run = min(run+time.Duration(float64(min(now.Sub(read), maxGap))*speed), maxRun)
		read = now
		return start.Add(run)
	}
}

// keepUp has the cloud catch up with its clock until ctx ends.
func (s *server) keepUp(ctx context.Context) {
	ticker := time.NewTicker(catchUpInterval)
	defer ticker.Stop()
	for ctx.Err() == nil {
		<-ticker.C
		s.cloud.Load().Next()
	}
}
