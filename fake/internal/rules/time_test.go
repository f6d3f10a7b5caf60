package rules_test

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"strconv"
	"strings"
	"time"
)

func (s *session) wait(duration string) error {
	d, err := time.ParseDuration(duration)
	if err != nil {
		return err
	}
	return s.cloud.Advance(d)
}

// settle waits until nothing more is due.
func (s *session) settle(string) error {
	const patience = 6 * time.Hour
	deadline := s.cloud.Now().Add(patience)
	for next, ok := s.cloud.Next(); ok; next, ok = s.cloud.Next() {
		if !next.Before(deadline) {
			return fmt.Errorf("the cloud is still busy after %v", patience)
		}
		if err := s.advanceToward(deadline); err != nil {
			return err
		}
	}
	return nil
}

// advanceToward moves the clock to the cloud's next change, or to the deadline if that comes first.
func (s *session) advanceToward(deadline time.Time) error {
	if next, ok := s.cloud.Next(); ok && next.Before(deadline) {
		deadline = next
	}
	return s.cloud.Advance(max(deadline.Sub(s.cloud.Now()), time.Millisecond))
}

// watch calls look now and after every change, until it returns false or the time is up.
func (s *session) watch(duration string, look func() bool) error {
	d, err := time.ParseDuration(duration)
	for deadline := s.cloud.Now().Add(d); err == nil && look() && s.cloud.Now().Before(deadline); {
		err = s.advanceToward(deadline)
	}
	return err
}

// within waits until a step passes, which it must first do within a span: "30s" or "5s..30s".
func (s *session) within(span string, st step) error {
	from, to, ok := strings.Cut(span, "..")
	if !ok {
		from, to = "0s", span
	}
	earliest, err := time.ParseDuration(from)
	if err != nil {
		return err
	}
	began := s.cloud.Now()
	var failure error
	if err := s.watch(to, func() bool { failure = s.take(st); return failure != nil }); err != nil || failure != nil {
		return errors.Join(err, failure)
	}
	if took := s.cloud.Now().Sub(began); took < earliest {
		return fmt.Errorf("it took only %v", took)
	}
	return nil
}

// during checks that a step passes now and after every change for so long.
func (s *session) during(duration string, st step) error {
	var failure error
	err := s.watch(duration, func() bool { failure = s.take(st); return failure == nil })
	return errors.Join(err, failure)
}

// over checks the least and most instances that were in some states over a time: "1h InService=3.. live=4..5". A name
// is a prefix of states, but for live, which is Pending and InService together.
func (s *session) over(arguments string) error {
	duration, rest := firstWord(arguments)
	want, least, most := map[string]string{}, map[string]int{}, map[string]int{}
	for _, item := range strings.Fields(rest) {
		name, extent, _ := strings.Cut(item, "=")
		want[name], least[name] = extent, math.MaxInt
	}
	var failure error
	err := s.watch(duration, func() bool {
		var states []*node
		states, failure = s.read(autoScalingAPI, describeGroup, "AutoScalingGroups.1.Instances.*.LifecycleState")
		for name := range want {
			n := countStates(texts(states), name)
			least[name], most[name] = min(least[name], n), max(most[name], n)
		}
		return failure == nil
	})
	got := map[string]string{}
	for name := range want {
		if got[name] = fmt.Sprintf("%d..", least[name]); !strings.HasSuffix(want[name], "..") {
			got[name] += strconv.Itoa(most[name])
		}
	}
	if len(want) == 0 || !maps.Equal(got, want) {
		return errors.Join(err, failure, fmt.Errorf("got %v", got))
	}
	return errors.Join(err, failure)
}

func countStates(states []string, name string) (n int) {
	if name == "live" {
		return countStates(states, "Pending") + countStates(states, "InService")
	}
	for _, state := range states {
		if strings.HasPrefix(state, name) {
			n++
		}
	}
	return n
}
