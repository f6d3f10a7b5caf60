package capacity

import "reflect"

// Command is a request to a [Group]. The types in this package that implement it are named for the API operation that
// they model; [Disturb] is what EC2 does from outside. More may be added.
type Command interface {
	apply(d *draft) error
}

// By is a command together with who sent it. The events that it leads to, at once or later, name the actor.
type By struct {
	Actor   string
	Command Command

	_ struct{}
}

func (c By) apply(d *draft) error {
	d.actor = c.Actor
	return d.run(c.Command)
}

// Apply carries out a command at the group's current time. What the group does about it in the background, such as
// launching, happens in [Group.Advance], even if it takes no time. A refusal is a [*Refusal], and returns g unchanged.
func (g Group) Apply(c Command) (Group, []Event, error) {
	if !g.exists {
		return g, nil, refuse(ErrNotFound, "NF-01", "the group does not exist")
	}
	d := g.draft()
	if err := d.run(c); err != nil {
		return g, nil, err
	}
	d.wake()
	return d.Group, d.events, nil
}

func (d *draft) run(c Command) error {
	if v := reflect.ValueOf(c); c == nil || v.Kind() == reflect.Pointer && v.IsNil() {
		return invalid("the command is nil")
	}
	return c.apply(d)
}

// named returns the members with the given ids, each once. It refuses under rule if one is not a member.
func (d *draft) named(ids []string, most int, rule string) ([]*member, error) {
	if err := checkBatch(len(ids), most); err != nil {
		return nil, err
	}
	members := make([]*member, 0, len(ids))
	seen := make(map[string]bool, len(ids))
	for _, id := range ids {
		m := d.member(id)
		if m == nil {
			return nil, refuse(ErrNotFound, rule, "instance %s is not in the group", id).about(id)
		}
		if !seen[id] {
			seen[id] = true
			members = append(members, m)
		}
	}
	return members, nil
}

func (d *draft) namedOne(id, rule string) (*member, error) {
	members, err := d.named([]string{id}, 1, rule)
	if err != nil {
		return nil, err
	}
	return members[0], nil
}

func checkBatch(n, most int) error {
	if n == 0 || n > most {
		return refuse(ErrInvalid, "MOVE-19", "the request names %d instances, but must name from 1 to %d", n, most)
	}
	return nil
}
