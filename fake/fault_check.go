package fake

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/autoscaling"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/world"
)

// faultFields names the fields that each kind uses, besides Kind and Group.
var faultFields = map[FaultKind][]string{
	Refusal:          onCalls("Every", "Code", "Message", "Status"),
	Throttle:         onCalls("Burst", "PerSecond", "PerInstance"),
	LostReply:        onCalls("Every"),
	LateWrite:        onCalls("Every", "Delay"),
	Latency:          onCalls("Every", "Delay"),
	StaleRead:        onCalls("Every", "Delay"),
	ShortPages:       onCalls("Every", "PageSize"),
	ReverseOrder:     onCalls("Every"),
	DuplicateMessage: onCalls("Every", "Delay"),
	LateMessage:      onCalls("Every", "Delay"),
	LaunchFailure:    {"Operation", "Skip", "Times", "Failure", "Message", "Zone", "InstanceType", "SpotOnly"},
	SlowDrain:        {"Delay"},
}

func onCalls(more ...string) []string {
	return append(more, "Service", "Operation", "Actor", "Match", "Skip", "Times")
}

func (k FaultKind) uses(field string) bool {
	return field == "Kind" || field == "Group" || slices.Contains(faultFields[k], field)
}

// check refuses a field that the fault's kind does not use, or a value that makes no sense.
func (f Fault) check() error {
	if faultFields[f.Kind] == nil {
		return fmt.Errorf("kind %q is not one of %v", f.Kind, slices.Sorted(maps.Keys(faultFields)))
	}
	value := reflect.ValueOf(f)
	for i := range value.NumField() {
		if name := value.Type().Field(i).Name; !value.Field(i).IsZero() && !f.Kind.uses(name) {
			return fmt.Errorf("%s does not apply to this kind", name)
		}
	}
	const maxDelay = 24 * time.Hour
	switch {
	case min(f.Skip, f.Every, f.Times, f.PageSize) < 0 || max(f.Skip, f.Every, f.Times, f.PageSize) > math.MaxInt32:
		return fmt.Errorf("each of Skip, Every, Times and PageSize must be between 0 and %d", math.MaxInt32)
	case f.Delay < 0 || f.Delay > maxDelay || f.Delay == 0 && f.Kind.uses("Delay") && f.Kind != DuplicateMessage:
		return fmt.Errorf("its Delay must be positive and at most %v, not %v", maxDelay, f.Delay)
	case f.Kind == StaleRead && f.Delay > autoscaling.MaxStaleness:
		return fmt.Errorf("its Delay must be at most %v, not %v", autoscaling.MaxStaleness, f.Delay)
	case f.Status != 0 && (f.Status < 400 || f.Status > 599):
		return fmt.Errorf("its Status must be between 400 and 599, not %d", f.Status)
	case f.Kind == Throttle && f.Burst <= 0:
		return fmt.Errorf("its Burst must be positive, not %d", f.Burst)
	case f.PerSecond < 0 || math.IsNaN(f.PerSecond) || math.IsInf(f.PerSecond, 0):
		return fmt.Errorf("its PerSecond must be finite and not negative, not %v", f.PerSecond)
	}
	return nil
}

// checkAim refuses an aim that no call could ever meet.
func (f Fault) checkAim(w *world.World) error {
	names := slices.Compact(api.Each(world.ServicesNamed(""), func(s *world.Service) string { return s.Name }))
	named := world.ServicesNamed(f.Service)
	candidates := api.Without(named, func(s *world.Service) bool { return f.Operation != "" && !w.Has(s, f.Operation) })
	canHit := func(s *world.Service) bool {
		if f.Operation == "" { // a read of any kind, or the write that most kinds can hit
			return f.Kind.suits(s, "", true) || f.Kind.suits(s, receiveMessage, false)
		}
		return f.Kind.suits(s, f.Operation, query.IsRead(f.Operation))
	}
	switch {
	case len(named) == 0:
		return fmt.Errorf("the service %q is not one of %v", f.Service, names)
	case len(candidates) == 0:
		return fmt.Errorf("the cloud has no operation %q in %s", f.Operation, cmp.Or(f.Service, strings.Join(names, ", ")))
	case f.Group != "" && (f.Kind == DuplicateMessage || f.Kind == LateMessage):
		return errors.New("a ReceiveMessage names no Group; use Match to choose a queue")
	case !slices.ContainsFunc(candidates, canHit):
		return errors.New("this kind cannot hit the calls that it is aimed at")
	}
	return nil
}

const receiveMessage = "ReceiveMessage"

// suits reports whether a kind of fault means anything for a kind of call. The service is nil if it is not the cloud's.
func (k FaultKind) suits(service *world.Service, operation string, readOnly bool) bool {
	receives := service != nil && service.Name == world.SQS && operation == receiveMessage
	switch k {
	case DuplicateMessage, LateMessage:
		return receives
	case ReverseOrder:
		return receives || readOnly && service != nil && service.Lags
	case LateWrite:
		return !readOnly
	case StaleRead, ShortPages:
		return readOnly && service != nil && service.Lags
	default:
		return true
	}
}
