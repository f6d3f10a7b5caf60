package autoscaling

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/texts"
	"github.com/asgkit/asgkit/internal/asg"
)

// word puts a refusal of package capacity in AWS's words. Where those are not known, it keeps capacity's own.
// The command is what was refused, and may be nil.
func (c *call) word(g *group, command capacity.Command, err error) error {
	var r *capacity.Refusal
	if !errors.As(err, &r) {
		return err
	}
	if put, ok := command.(asg.Put[asg.Schedule]); ok && strings.HasPrefix(r.Rule, "GRP-") {
		return scheduledSizeRefusal(put.Value.Size)
	}
	settings, moving := g.core.Settings(), "1 instance"
	if c.moving != 1 {
		moving = fmt.Sprintf("%d instances", c.moving)
	}
	text := cmp.Or(texts.ByRule[r.Case], texts.ByRule[r.Rule+" "+c.Action], texts.ByRule[r.Rule], texts.CoreRefusal)
	return text.Fill(map[string]any{
		"reason": sentence(r), "instance": r.InstanceID, "name": r.Name, "activity": numberedID(g.key, r.Activity),
		"value": r.Value, "min": r.Size.Min, "desired": r.Size.Desired, "max": r.Size.Max, "count": moving,
		"group": g.name, "zones": strings.Join(settings.Zones, ", "), "grace": *seconds(settings.GracePeriod),
		"policies": strings.Join(terminationPolicyTypes, ", "), "processes": strings.Join(processes, ", "),
	}).Err()
}

// sentence returns an error's text, whether it was worded for the wire or by package capacity.
func sentence(err error) string {
	if worded := api.RefusalIn(err); worded != nil {
		return strings.TrimSuffix(worded.Message, ".") + "."
	}
	return strings.ToUpper(err.Error()[:1]) + err.Error()[1:] + "."
}

// scheduledSizeRefusal says what is wrong with sizes that package capacity has refused. AWS words that in another way for a
// scheduled action.
func scheduledSizeRefusal(size capacity.SizeUpdate) error {
	zero := new(int)
	below := func(a, b *int) bool { return a != nil && b != nil && *a < *b }
	return cmp.Or(
		texts.ScheduledMinNegative.If(below(size.Min, zero)),
		texts.ScheduledDesiredNegative.If(below(size.Desired, zero)),
		texts.ScheduledMaxNegative.If(below(size.Max, zero)),
		texts.ScheduledDesiredBelowMin.If(below(size.Desired, size.Min)),
		texts.ScheduledDesiredAboveMax.If(below(size.Max, size.Desired)),
		texts.ScheduledMinAboveMax.Err(),
	)
}

// goError turns a refusal that was worded for the wire into an error for a caller in Go.
func goError(err error) error {
	if refusal := api.RefusalIn(err); refusal != nil {
		return fmt.Errorf("%w: %s", capacity.ErrInvalid, refusal.Message)
	}
	return err
}
