package capacity

import (
	"math"
	"slices"
)

// SetMetric holds a metric at a value, however the group's size changes: a value above a [TrackingPolicy]'s target
// takes the group to its max. For a metric that answers to scaling, use [SetLoad].
type SetMetric struct {
	// Metric is the [TrackingPolicy.Metric] to set. Empty means every metric that is not set by name.
	Metric string
	Value  float64
	// NoData takes the metric's value or load away, after which its policies do nothing (TRACK-10).
	NoData bool

	_ struct{}
}

func (c SetMetric) apply(d *draft) error {
	if !isFinite(c.Value) {
		return invalid("a metric's value must be a finite number, not %g", c.Value)
	}
	d.setMetric(metric{name: c.Metric, value: c.Value, noData: c.NoData})
	return nil
}

// SetLoad spreads a load over the capacity that is in service and has warmed up. The metric is each unit's share, so it
// falls as the group grows. With no such capacity it has no data.
type SetLoad struct {
	// Metric is the [TrackingPolicy.Metric] to set. Empty means every metric that is not set by name.
	Metric string
	// Total is the metric summed over the units: 300 is four instances at 75% CPU, or six at 50%.
	Total float64
	// Max, if not zero, is the most that the metric can show, such as 100 for CPU. A saturated group grows in stages.
	Max float64

	_ struct{}
}

func (c SetLoad) apply(d *draft) error {
	if !isFinite(c.Total) || !isFinite(c.Max) || c.Total < 0 || c.Max < 0 {
		return invalid("a load's total and max must be finite and not negative, not %g and %g", c.Total, c.Max)
	}
	d.setMetric(metric{name: c.Metric, value: c.Total, limit: c.Max, isLoad: true})
	return nil
}

// Metric returns what a metric shows now, or false if it has no data.
func (g Group) Metric(name string) (float64, bool) {
	at := g.tracking.metricIndex(name)
	if at < 0 {
		at = g.tracking.metricIndex("")
	}
	if at < 0 {
		return 0, false
	}
	switch m := g.tracking.metrics[at]; {
	case m.noData, m.isLoad && g.tally.serving == 0:
		return 0, false
	case !m.isLoad:
		return m.value, true
	case m.limit > 0:
		return min(m.value/float64(g.tally.serving), m.limit), true
	default:
		return m.value / float64(g.tally.serving), true
	}
}

// metric is the latest [SetMetric] or [SetLoad] for a name.
type metric struct {
	name           string
	value, limit   float64
	isLoad, noData bool
}

func (d *draft) setMetric(m metric) {
	others := slices.DeleteFunc(slices.Clone(d.tracking.metrics), func(other metric) bool { return other.name == m.name })
	d.tracking.metrics = append(others, m)
}

func (t *tracking) metricIndex(name string) int {
	return slices.IndexFunc(t.metrics, func(m metric) bool { return m.name == name })
}

func isFinite(f float64) bool { return !math.IsNaN(f) && !math.IsInf(f, 0) }
