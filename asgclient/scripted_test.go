package asgclient_test

// The client, the fake and package capacity share one model of AWS, and so could share a mistake. This server is
// independent: it uses only the standard library, and takes either side of each rule that is assumed.

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// dialect is one reading of what nobody has seen AWS do.
type dialect struct {
	RepeatDecrements bool   // a decrement on an instance that is already terminating lowers desired
	PartialBatches   bool   // a batch is applied up to the instance that is refused
	IgnoresWeight    bool   // a decrement subtracts one, whatever the weight
	Causes           string // how a reply words its decrements: one of causeStyles, or "" for chained
}

var causeStyles = []string{"chained", "reversed", "whole", "unchained", "foreign"}

type scriptedServer struct {
	dialect
	weights []int // of the instances launched, in turn

	mu       sync.Mutex
	group    truth
	history  []snapshot
	late     []lateWrite
	launched int
	leaving  map[string]time.Time // when each terminating instance goes
	accepted map[string]int       // terminate requests applied, by instance
	faults   faults
	reads    int
}

type snapshot struct {
	at    time.Time
	group truth
}

type lateWrite struct {
	at   time.Time
	form url.Values
}

// rejection is a refusal's code and message.
type rejection struct{ code, message string }

func invalid(format string, args ...any) *rejection {
	return &rejection{"ValidationError", fmt.Sprintf(format, args...)}
}

func newScriptedServer(s setup) *scriptedServer {
	server := &scriptedServer{
		dialect: s.Dialect, weights: []int{1}, leaving: map[string]time.Time{}, accepted: map[string]int{},
		group: truth{exists: true, min: s.Min, desired: s.Desired, max: s.Max},
	}
	if s.Weighted {
		server.weights = []int{2, 1, 3}
	}
	server.settle(time.Time{})
	return server
}

func (s *scriptedServer) arm(f faults) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults, s.reads = f, 0
}

func (s *scriptedServer) truth() truth {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.catchUp()
	return s.history[len(s.history)-1].group
}

func (s *scriptedServer) isProtected(id string) bool { return slices.Contains(s.truth().protected, id) }

func (s *scriptedServer) terminations() map[string]int { return s.accepted }

func (s *scriptedServer) catchUp() {
	for len(s.late) > 0 && !s.late[0].at.After(time.Now()) {
		s.apply(s.late[0].form, s.late[0].at)
		s.late = s.late[1:]
	}
	s.settle(time.Now())
}

// settle makes the instances follow desired at once, and records the result for stale reads.
func (s *scriptedServer) settle(now time.Time) {
	g := &s.group
	g.members = slices.DeleteFunc(g.members, func(m member) bool {
		return m.state == "Terminating" && now.After(s.leaving[m.id])
	})
	units := 0
	for i, m := range g.members {
		switch {
		case g.deleting || m.state == "InService" && units >= g.desired && !slices.Contains(g.protected, m.id):
			s.end(i, now)
		case m.state == "InService":
			units += m.weight
		}
	}
	for ; units < g.desired; s.launched++ {
		weight := s.weights[s.launched%len(s.weights)]
		g.members = append(g.members, member{fmt.Sprintf("i-%08d", s.launched), "InService", weight})
		units += weight
	}
	g.exists = !g.deleting || len(g.members) > 0
	frozen := *g
	frozen.members = slices.Clone(g.members)
	s.history = append(s.history, snapshot{now, frozen})
}

func (s *scriptedServer) end(i int, now time.Time) {
	if m := &s.group.members[i]; m.state != "Terminating" {
		m.state, s.leaving[m.id] = "Terminating", now.Add(30*time.Second)
	}
}

func (s *scriptedServer) RoundTrip(r *http.Request) (*http.Response, error) {
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	status, body, hold := s.serve(formOf(r))
	select {
	case <-time.After(hold):
	case <-r.Context().Done():
		return nil, r.Context().Err()
	}
	if status == 0 {
		return nil, io.ErrUnexpectedEOF
	}
	return respond(status, body), nil
}

// serve returns a reply and how long to hold it. Status 0 breaks the connection.
func (s *scriptedServer) serve(form url.Values) (status int, body string, hold time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.catchUp()
	action, f := form.Get("Action"), s.faults
	if strings.HasPrefix(action, "Describe") {
		if s.reads++; f.Read == "lost" && s.reads == 1 {
			return 0, "", 0
		}
		if f.Read != "stale" {
			f.Staleness = 0
		}
		return http.StatusOK, resultXML(action, s.describe(form, time.Now().Add(-f.Staleness))), 0
	}
	s.faults.Write = ""
	switch f.Write {
	case "throttled", "drained":
		return http.StatusBadRequest, errorXML("Throttling", "Rate exceeded"), 0
	case "denied":
		return http.StatusForbidden, errorXML("AccessDenied", "denied"), 0
	case "contended":
		return http.StatusInternalServerError, errorXML("ResourceContention", "contention"), 0
	case "late":
		s.late = append(s.late, lateWrite{time.Now().Add(f.Delay), form})
		slices.SortStableFunc(s.late, func(a, b lateWrite) int { return a.at.Compare(b.at) })
		return 0, "", 0
	}
	result, rejected := s.apply(form, time.Now())
	status, body = http.StatusOK, resultXML(action, result)
	if rejected != nil {
		status, body = http.StatusBadRequest, errorXML(rejected.code, rejected.message)
	}
	switch f.Write {
	case "lost":
		status = 0
	case "garbled":
		body = body[:len(body)/3]
	case "slow":
		hold = f.Delay
	}
	return status, body, hold
}

func (s *scriptedServer) describe(form url.Values, asOf time.Time) string {
	var g truth
	for _, past := range s.history {
		if !past.at.After(asOf) {
			g = past.group
		}
	}
	if form.Get("IncludeInstances") == "false" {
		g.members = nil
	}
	another := groupXML("another", "arn:0", time.Time{}, truth{})
	switch {
	case form.Get("Action") != "DescribeAutoScalingGroups":
		var found strings.Builder
		for _, id := range instancesIn(form) {
			if state := g.state(id); state != "" {
				fmt.Fprintf(&found, "<member><InstanceId>%s</InstanceId><AutoScalingGroupName>%s</AutoScalingGroupName>"+
					"<LifecycleState>%s</LifecycleState></member>", id, groupName, state)
			}
		}
		return "<AutoScalingInstances>" + found.String() + "</AutoScalingInstances><Activities/>"
	case !g.exists:
		return "<AutoScalingGroups>" + another + "</AutoScalingGroups>"
	}
	return "<AutoScalingGroups>" + another + groupXML(groupName, "arn:1", time.Time{}, g) + "</AutoScalingGroups>"
}

func (s *scriptedServer) apply(form url.Values, now time.Time) (result string, rejected *rejection) {
	s.settle(now)
	defer s.settle(now)
	g := &s.group
	number := func(key string, otherwise int) int {
		if n, err := strconv.Atoi(form.Get(key)); err == nil {
			return n
		}
		return otherwise
	}
	switch action := form.Get("Action"); {
	case !g.exists:
		return "", invalid("AutoScalingGroup name not found - null")
	case action == "DeleteAutoScalingGroup":
		g.deleting, g.min, g.desired, g.max = true, 0, 0, 0
	case g.deleting:
		return "", invalid("The AutoScaling group may not be modified while it is pending delete")
	case action == "SetDesiredCapacity", action == "UpdateAutoScalingGroup":
		lo, hi := number("MinSize", g.min), number("MaxSize", g.max)
		desired := number("DesiredCapacity", min(max(g.desired, lo), hi))
		if desired < lo || desired > hi {
			return "", invalid("Desired capacity:%d must be between the specified min size:%d and max size:%d", desired, lo, hi)
		}
		g.min, g.desired, g.max = lo, desired, hi
	case action == "SetInstanceHealth":
		if i := g.index(form.Get("InstanceId")); i >= 0 {
			s.end(i, now)
		}
	case action == "SetInstanceProtection":
		return "", s.protect(instancesIn(form), form.Get("ProtectedFromScaleIn") == "true")
	case action == "EnterStandby":
		if i := g.index(form.Get("InstanceIds.member.1")); i >= 0 && g.members[i].state == "InService" {
			g.members[i].state = "Standby"
		}
	default:
		return s.terminate(instancesIn(form), form.Get("ShouldDecrementDesiredCapacity") == "true", now)
	}
	return "", nil
}

func (s *scriptedServer) protect(ids []string, on bool) (rejected *rejection) {
	g := &s.group
	if i := slices.IndexFunc(ids, func(id string) bool { return g.state(id) == "" || g.state(id) == "Terminating" }); i >= 0 {
		rejected = invalid("The instance %s is not in InService or EnteringStandby or Standby.", ids[i])
		if ids = ids[:i]; !s.PartialBatches {
			return rejected
		}
	}
	g.protected = slices.DeleteFunc(slices.Clone(g.protected), func(id string) bool { return slices.Contains(ids, id) })
	if on {
		g.protected = append(g.protected, ids...)
	}
	return rejected
}

func (s *scriptedServer) terminate(ids []string, decrement bool, now time.Time) (string, *rejection) {
	g := &s.group
	sizes, rejected := s.plan(ids, decrement)
	if rejected != nil && !s.PartialBatches {
		return "", rejected
	}
	var activities []string
	for n, id := range ids[:len(sizes)-1] {
		cause := s.cause(id, sizes, n)
		if i := g.index(id); g.members[i].state == "Terminating" {
			cause = ""
		} else {
			s.end(i, now)
		}
		s.accepted[id]++
		activities = append(activities, activityXML(id, cause))
	}
	g.desired = sizes[len(sizes)-1]
	if s.Causes == "reversed" {
		slices.Reverse(activities)
	}
	if len(ids) == 1 {
		return "<Activity>" + strings.Join(activities, "") + "</Activity>", rejected
	}
	return "<Activities><member>" + strings.Join(activities, "</member><member>") + "</member></Activities>", rejected
}

// plan returns desired before the first instance and after each one, as far as the first that is refused.
func (s *scriptedServer) plan(ids []string, decrement bool) (sizes []int, rejected *rejection) {
	g := s.group
	sizes = []int{g.desired}
	for _, id := range ids {
		i := g.index(id)
		switch {
		case i < 0 && len(ids) > 1:
			return sizes, invalid("A wording that the client has never met")
		case i < 0:
			return sizes, invalid("Instance Id not found - No managed instance found for instance ID: %s", id)
		case !decrement || g.members[i].state == "Terminating" && !s.RepeatDecrements:
		case s.IgnoresWeight:
			g.desired--
		default:
			g.desired -= g.members[i].weight
		}
		if g.desired < g.min {
			return sizes, invalid("Terminating instance without replacement will violate group's min size constraint.")
		}
		sizes = append(sizes, g.desired)
	}
	return sizes, nil
}

func (s *scriptedServer) cause(id string, sizes []int, n int) string {
	from, to := sizes[n], sizes[n+1]
	opening := "At 2000-01-01T00:00:00Z instance " + id + " was taken out of service in response to a user request"
	switch {
	case s.Causes == "foreign":
		return fmt.Sprintf("Instance %s was retired, shrinking the capacity from %d to %d.", id, from+70, to+70)
	case from == to:
		return opening + "."
	case s.Causes == "whole":
		from, to = sizes[0], sizes[len(sizes)-1]
	case s.Causes == "unchained":
		from, to = sizes[0], sizes[0]-(from-to)
	}
	return fmt.Sprintf("%s, shrinking the capacity from %d to %d.", opening, from, to)
}
