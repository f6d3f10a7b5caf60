package rules_test

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

const describeGroup = "DescribeAutoScalingGroups AutoScalingGroupNames=[web]"

func (s *session) only(nodes []*node, err error) (reply, error) {
	if err != nil {
		return reply{}, err
	}
	if len(nodes) != 1 {
		return reply{}, fmt.Errorf("found %d, not one", len(nodes))
	}
	return found(nodes[0]), nil
}

// is checks the group's size and the state of every instance that it lists.
func (s *session) is(arguments string) error {
	groups, err := s.read(autoScalingAPI, describeGroup, "AutoScalingGroups.*")
	if err != nil {
		return err
	}
	got, instances := "gone", []*node(nil)
	for _, g := range groups {
		got = g.text("MinSize") + "/" + g.text("DesiredCapacity") + "/" + g.text("MaxSize")
		instances = g.find("Instances.*")
	}
	want, states := firstWord(arguments)
	if got != want {
		return fmt.Errorf("the group is %s", got)
	}
	return s.checkStates(instances, states)
}

func (s *session) pool(states string) error {
	instances, err := s.read(autoScalingAPI, "DescribeWarmPool web", "Instances.*")
	if err != nil {
		return err
	}
	return s.checkStates(instances, strings.TrimPrefix(states, "empty"))
}

// checkStates accounts for every instance, by name (i1=Pending), by giving one a name (?new=Pending) or by number.
func (s *session) checkStates(instances []*node, states string) error {
	var unnamed []string
	for _, item := range strings.Fields(states) {
		name, state, named := strings.Cut(item, "=")
		if !named {
			unnamed = append(unnamed, item)
			continue
		}
		name, isNew := strings.CutPrefix(name, "?")
		i := slices.IndexFunc(instances, func(n *node) bool {
			return n.text("LifecycleState") == state && (isNew || n.text("InstanceId") == s.names[name])
		})
		if i < 0 {
			return fmt.Errorf("no instance is %s", item)
		}
		s.names[name] = instances[i].text("InstanceId")
		instances = slices.Delete(instances, i, i+1)
	}
	return sameBag(texts((&node{Children: instances}).find("*.LifecycleState")), unnamed)
}

// zones checks the last letter of the zone of every instance that the group lists.
func (s *session) zones(want string) error {
	zones, err := s.read(autoScalingAPI, describeGroup, "AutoScalingGroups.1.Instances.*.AvailabilityZone")
	if err != nil {
		return err
	}
	letters := texts(zones)
	for i := range letters {
		letters[i] = strings.TrimPrefix(letters[i], "us-east-1")
	}
	return sameBag(letters, strings.Fields(want))
}

// machine checks an instance's state in EC2, and returns EC2's description of it.
func (s *session) machine(arguments string) (reply, error) {
	name, want := firstWord(arguments)
	r, err := s.only(s.read(ec2API, "DescribeInstances InstanceId=["+s.names[name]+"]", "reservationSet.*.instancesSet.*"))
	if err != nil {
		return r, err
	}
	return r, s.names.expect(want, r.subject.text("instanceState.name"))
}

// activity returns the first activity listed whose description matches a pattern.
func (s *session) activity(pattern string) (reply, error) {
	matching, all, err := s.findActivities(pattern)
	if err != nil {
		return reply{}, err
	}
	if len(matching) == 0 {
		return reply{}, fmt.Errorf("no such activity among %q", all)
	}
	return found(matching[0]), nil
}

// activities checks how many descriptions match a pattern, and returns those activities as a list.
func (s *session) activities(arguments string) (reply, error) {
	count, pattern := firstWord(arguments)
	matching, all, err := s.findActivities(pattern)
	if err != nil {
		return reply{}, err
	}
	if count != strconv.Itoa(len(matching)) {
		return reply{}, fmt.Errorf("%d match among %q", len(matching), all)
	}
	return found(&node{Children: matching}), nil
}

func (s *session) findActivities(pattern string) (matching []*node, descriptions []string, err error) {
	activities, err := s.read(autoScalingAPI, "DescribeScalingActivities web IncludeDeletedGroups=true", "Activities.*")
	if err != nil {
		return nil, nil, err
	}
	for _, activity := range activities {
		description := activity.text("Description")
		descriptions = append(descriptions, description)
		if ok, err := s.names.match(pattern, description); err != nil {
			return nil, nil, err
		} else if ok {
			matching = append(matching, activity)
		}
	}
	return matching, descriptions, nil
}
