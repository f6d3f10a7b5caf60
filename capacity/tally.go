package capacity

import "slices"

// tally holds running totals over the members.
type tally struct {
	// These are in units. Outgoing instances count in capacity, but not in spot or in their zones.
	capacity, outgoing, inService, serving, spot int
	// These count instances.
	listed, warm, spare, alive, open, stale, staleOutgoing int

	zones []zoneTally
}

type zoneTally struct {
	name                    string
	units, instances, spare int
}

func (t tally) clone() tally {
	t.zones = slices.Clone(t.zones)
	return t
}

// add counts m in, or, with sign -1, out.
func (t *tally) add(m *member, sign int) {
	units := sign * m.Weight
	if m.State.IsCapacity() {
		t.capacity += units
		if m.outgoing != "" {
			t.outgoing += units
		} else {
			zone := t.zoneToEdit(m.Zone)
			zone.units += units
			zone.instances += sign
			t.spot += units * count(m.Spot)
		}
	}
	if m.spare() {
		t.spare += sign
		t.zoneToEdit(m.Zone).spare += sign
	}
	t.inService += units * count(m.State == InService)
	t.serving += units * count(m.serving())
	t.listed += sign * count(!m.State.IsWarm())
	t.warm += sign * count(m.State.IsWarm())
	t.alive += sign * count(m.Machine.alive())
	t.open += sign * count(m.activity != nil)
	t.stale += sign * count(m.stale)
	t.staleOutgoing += sign * count(m.stale && m.outgoing != "")
}

func (t *tally) zone(name string) zoneTally {
	for _, zone := range t.zones {
		if zone.name == name {
			return zone
		}
	}
	return zoneTally{name: name}
}

func (t *tally) zoneToEdit(name string) *zoneTally {
	at := slices.IndexFunc(t.zones, func(z zoneTally) bool { return z.name == name })
	if at < 0 {
		at, t.zones = len(t.zones), append(t.zones, zoneTally{name: name})
	}
	return &t.zones[at]
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
