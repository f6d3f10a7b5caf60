package autoscaling

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/texts"
	"github.com/asgkit/asgkit/internal/asg"
)

const maxCauseLength = 1023

// causeTexts words the causes of a page. The activities of one decision are neighbours, and share a long text.
type causeTexts struct {
	cause *capacity.Cause
	kind  asg.ActivityKind
	text  *string
}

func (t *causeTexts) of(a capacity.Activity) *string {
	namesInstance := a.Cause.Reason == capacity.ReasonRequest || a.Cause.Reason == capacity.ReasonCreate
	if a.Cause != t.cause || a.Kind != t.kind || namesInstance {
		text := causeText(a)
		*t = causeTexts{a.Cause, a.Kind, &text}
	}
	return t.text
}

// causeText words why an activity began: what changed the size, what the group decided, and whom it chose.
func causeText(a capacity.Activity) string {
	const gap = "  "
	cause, now := a.Cause, stamp(a.Cause.At)
	text := texts.CauseSentence.With(now, decision(a))
	if cause.Reason == capacity.ReasonRebalance && !launches(a.Kind) {
		text = texts.CauseSentence.With(now, texts.Rebalanced.With(zoneList(cause))) + gap + text
	}
	for _, opening := range slices.Backward(openings(cause)) {
		if len(opening)+len(gap)+len(text) > maxCauseLength {
			break
		}
		text = opening + gap + text
	}
	selected := texts.Selected
	if a.Kind == asg.ActivityPoolReturn {
		selected = texts.SelectedForPool
	}
	for _, id := range cause.Selected {
		sentence := texts.CauseSentence.With(now, selected.With(id))
		if len(text)+len(gap)+len(sentence) > maxCauseLength {
			break
		}
		text += gap + sentence
	}
	return text
}

// openings are the sentences for the requests that led to an activity (ACT-02, ACT-09, WARM-57).
func openings(cause *capacity.Cause) (sentences []string) {
	for _, r := range cause.Resizes {
		if who := resizer(r); who != "" {
			sentences = append(sentences,
				texts.CauseSentence.With(stamp(r.At), texts.DesiredChanged.With(who, r.From.Desired, r.To.Desired)))
		}
	}
	if change := cause.Pool; change != nil {
		sentences = append(sentences,
			texts.CauseSentence.With(stamp(change.Resize.At), texts.PoolChanged.With(poolRequest(cause), change.From, change.To)))
	}
	return sentences
}

// resizer returns "" for a change of size that gets no sentence of its own.
func resizer(r capacity.Resized) string {
	switch r.Reason {
	case capacity.ReasonCreate:
		return texts.ByCreate.With()
	case capacity.ReasonUpdate:
		return texts.ByUpdate.With(r.To.Min, r.To.Max, r.To.Desired)
	case capacity.ReasonSetDesired:
		return texts.BySetDesired.With()
	case capacity.ReasonDelete:
		return texts.ByDelete.With()
	case capacity.ReasonPolicy:
		if r.Alarm != "" {
			return texts.ByAlarm.With(r.Alarm, r.Name)
		}
		return texts.ByPolicy.With(r.Name)
	case capacity.ReasonSchedule:
		return texts.BySchedule.With(r.To.Min, r.To.Max, r.To.Desired)
	default:
		return ""
	}
}

func poolRequest(cause *capacity.Cause) string {
	change := cause.Pool
	before, after, size := change.Before, change.After, change.Resize
	switch prepared := orNull(after.MaxPrepared); {
	case before == nil:
		return texts.ByNewPool.With(after.Min, prepared)
	case size.From.Max != size.To.Max:
		return texts.ByGroupMax.With(size.From.Max, size.To.Max)
	case orNull(before.MaxPrepared) == prepared:
		return texts.ByPoolMin.With(before.Min, after.Min)
	default:
		return texts.ByPoolPrepared.With(before.Min, after.Min, orNull(before.MaxPrepared), prepared)
	}
}

// decision is the main sentence of a cause, without its time.
func decision(a capacity.Activity) string {
	cause := a.Cause
	switch {
	case cause.Reason == capacity.ReasonCreate:
		return texts.LoadedMidway.With(a.InstanceID)
	case cause.Reason == capacity.ReasonRequest:
		text := cmp.Or(texts.Requested[a.Kind], texts.Requested[asg.ActivityTerminate]) // a retained warm instance's end
		return text.With(a.InstanceID, movement(cause), cause.To)
	case a.Kind == asg.ActivityAllProtected:
		return texts.Equilibrium.With()
	case a.Kind == asg.ActivitySchedule && a.Status == asg.StatusSuccessful:
		return texts.ScheduleExecuted.With(cause.Name)
	case a.Kind == asg.ActivitySchedule:
		return texts.ScheduleWasDue.With(cause.Name)
	case launches(a.Kind):
		return launched(cause)
	case cause.Reason == capacity.ReasonScaleIn, cause.Reason == capacity.ReasonRebalance:
		return texts.ScaledIn.With(movement(cause))
	case cause.Reason == capacity.ReasonWarmPool:
		return texts.PoolShrunk.With()
	}
	return texts.RemovedFor.With(texts.Triggers[cause.Reason].With())
}

func launched(cause *capacity.Cause) string {
	switch cause.Reason {
	case capacity.ReasonScaleOut, capacity.ReasonWarmPool:
		return texts.ScaledOut.With(movement(cause))
	case capacity.ReasonMarkedUnhealthy, capacity.ReasonMachineLost, capacity.ReasonImpaired, capacity.ReasonLoadBalancer:
		return texts.LaunchedFor.With(texts.ForUnhealthy.With())
	case capacity.ReasonRebalance:
		counts := api.Each(cause.Zones, func(z asg.ZoneCount) string { return strconv.Itoa(z.Instances) })
		return texts.LaunchedToRebalance.With(zoneList(cause), strings.Join(counts, " "))
	}
	return texts.LaunchedFor.With(texts.Triggers[cause.Reason].With())
}

func launches(kind asg.ActivityKind) bool {
	return kind == asg.ActivityLaunch || kind == asg.ActivityPoolLaunch || kind == asg.ActivityPoolLeave
}

// movement ends a sentence, with the change of capacity if there is one.
func movement(cause *capacity.Cause) string {
	switch {
	case cause.To < cause.From:
		return texts.Shrinking.With(cause.From, cause.To)
	case cause.To > cause.From:
		return texts.Increasing.With(cause.From, cause.To)
	}
	return "."
}

func zoneList(cause *capacity.Cause) string {
	return strings.Join(api.Each(cause.Zones, func(z asg.ZoneCount) string { return z.Zone }), " ")
}
