package rules_test

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

// take runs a step and its checks.
func (s *session) take(st step) error {
	word, rest := firstWord(st.text)
	argument, inner := firstWord(rest)
	wrapped := step{line{st.position, inner}, st.checks}
	switch word {
	case "within":
		return st.blame(s.within(argument, wrapped))
	case "during":
		return st.blame(s.during(argument, wrapped))
	case "repeat":
		return st.blame(s.repeat(argument, wrapped))
	}
	r, err := s.command(st.text)
	if err != nil {
		return st.blame(err)
	}
	return s.names.judge(st, r)
}

func (s *session) repeat(times string, st step) error {
	count, err := strconv.Atoi(times)
	for i := 1; i <= count && err == nil; i++ {
		err = s.take(step{line{st.position, strings.ReplaceAll(st.text, "{count}", strconv.Itoa(i))}, st.checks})
	}
	return err
}

func (s *session) command(text string) (reply, error) {
	word, rest := firstWord(text)
	if call, ok := shorthands[word]; ok {
		return s.command(expandShorthand(call, rest))
	}
	switch word { // these take patterns, whose wildcards must not be expanded
	case "activity":
		return s.activity(rest)
	case "activities":
		return s.activities(rest)
	}
	rest, err := s.names.expand(rest)
	if err != nil {
		return reply{}, err
	}
	switch word {
	case "ec2", "elb", "sqs":
		return s.call(otherAPIs[word], rest)
	case "create":
		return s.create(rest)
	case "group":
		return s.only(s.read(autoScalingAPI, describeGroup, "AutoScalingGroups.1"))
	case "instance":
		return s.only(s.read(autoScalingAPI, describeGroup, "AutoScalingGroups.1.Instances.InstanceId="+s.names[rest]))
	case "refresh":
		return s.only(s.read(autoScalingAPI, "DescribeInstanceRefreshes web", "InstanceRefreshes.1"))
	case "machine":
		return s.machine(rest)
	}
	if word != "" && unicode.IsUpper(rune(word[0])) {
		return s.call(autoScalingAPI, word+" "+rest)
	}
	act, ok := actions[word]
	if !ok {
		return reply{}, fmt.Errorf("unknown command %q", word)
	}
	return found(nil), act(s, rest)
}

// actions are the commands that return nothing to check.
var actions = map[string]func(s *session, arguments string) error{
	"given":      (*session).given,
	"standalone": (*session).standalone,
	"inject":     (*session).inject,
	"disturb":    (*session).disturb,
	"alarm":      (*session).alarm,
	"recover":    func(s *session, _ string) error { s.cloud.ClearFaults(); return nil },
	"as":         func(s *session, actor string) error { s.actor = actor; return nil },
	"wait":       (*session).wait,
	"settle":     (*session).settle,
	"over":       (*session).over,
	"is":         (*session).is,
	"pool":       (*session).pool,
	"zones":      (*session).zones,
}

func (s *session) create(arguments string) (reply, error) {
	size, rest := firstWord(arguments)
	bounds := strings.Split(size, "/")
	if len(bounds) != 3 {
		return reply{}, fmt.Errorf("%q is not min/desired/max", size)
	}
	return s.call(autoScalingAPI, fmt.Sprintf(
		"CreateAutoScalingGroup web MinSize=%s DesiredCapacity=%s MaxSize=%s VPCZoneIdentifier=%s %s %s",
		bounds[0], bounds[1], bounds[2], s.names["a"], s.names["v1"], rest))
}

func (s *session) given(arguments string) error {
	r, err := s.create(arguments)
	if err != nil {
		return err
	}
	if refusal := r.refusal(); refusal != "" {
		return errors.New("refused: " + refusal)
	}
	return s.settle("")
}

// standalone runs an instance outside any group, names it, and waits for it to boot.
func (s *session) standalone(arguments string) error {
	name, rest := firstWord(arguments)
	ids, err := s.read(ec2API, fmt.Sprintf("RunInstances MinCount=1 MaxCount=1 ImageId=%s InstanceType=t3.nano SubnetId=%s %s",
		s.names["ami"], s.names["a"], rest), "instancesSet.1.instanceId")
	if err != nil {
		return err
	}
	s.names[name] = strings.Join(texts(ids), "")
	return s.wait("1m")
}

func (s *session) inject(arguments string) error {
	kind, fields := firstWord(arguments)
	faults := []fake.Fault{{Kind: fake.FaultKind(kind)}}
	if kind == "ec2-throttles" {
		faults = fake.EC2Throttles()
	}
	for _, fault := range faults {
		if err := setFields(&fault, fields); err != nil {
			return err
		}
		if _, err := s.cloud.Inject(fault); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) alarm(arguments string) error {
	name, policy := firstWord(arguments)
	return s.cloud.Apply("web", capacity.ExecutePolicy{
		Alarm: name, Policy: capacity.ScalingPolicy{Name: policy, Adjustment: capacity.AdjustBy, Amount: 1},
	})
}

func (s *session) disturb(arguments string) error {
	name, kind := firstWord(arguments)
	return s.cloud.Apply("web", capacity.Disturb{InstanceID: s.names[name], Kind: capacity.Disturbance(kind)})
}
