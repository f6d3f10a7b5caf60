package fake

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/asgkit/asgkit/fake/internal/autoscaling"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/world"
)

// fields returns the names of the fields that a kind uses besides Group, or nil if there is no such kind.
func (k FaultKind) fields() []string {
	onCalls := func(more ...string) []string {
		return append(more, "Service", "Operation", "Actor", "Match", "Skip", "Times")
	}
	switch k {
	case Refusal:
		return onCalls("Every", "Code", "Message", "Status")
	case Throttle:
		return onCalls("Burst", "PerSecond", "PerInstance")
	case LostReply, ReverseOrder:
		return onCalls("Every")
	case LateWrite, Latency, StaleRead, DuplicateMessage, LateMessage:
		return onCalls("Every", "Delay")
	case ShortPages:
		return onCalls("Every", "PageSize")
	case LaunchFailure:
		return []string{"Operation", "Skip", "Times", "Failure", "Message", "Zone", "InstanceType", "SpotOnly"}
	case SlowDrain:
		return []string{"Delay"}
	}
	return nil
}

func checkFault(f Fault, more ...func(Fault) error) error {
	if f.Kind.fields() == nil {
		return fmt.Errorf("fault kind %q is not one of %v", f.Kind,
			[]FaultKind{
				Refusal, Throttle, LostReply, LateWrite, Latency, StaleRead, ShortPages, ReverseOrder,
				DuplicateMessage, LateMessage, LaunchFailure, SlowDrain,
			})
	}
	for _, check := range append([]func(Fault) error{checkFields, checkValues}, more...) {
		if err := check(f); err != nil {
			return fmt.Errorf("%s fault: %w", f.Kind, err)
		}
	}
	return nil
}

func checkFields(f Fault) error {
	used, value := append(f.Kind.fields(), "Kind", "Group"), reflect.ValueOf(f)
	for i := range value.NumField() {
		if name := value.Type().Field(i).Name; !value.Field(i).IsZero() && !slices.Contains(used, name) {
			return fmt.Errorf("%s does not apply to this kind", name)
		}
	}
	return nil
}

func checkValues(f Fault) error {
	const maxDelay = 24 * time.Hour
	switch {
	case min(f.Skip, f.Every, f.Times, f.PageSize) < 0 || max(f.Skip, f.Every, f.Times, f.PageSize) > math.MaxInt32:
		return fmt.Errorf("each of Skip, Every, Times and PageSize must be between 0 and %d", math.MaxInt32)
	case slices.Contains(f.Kind.fields(), "Delay") && (f.Delay < 0 || f.Delay > maxDelay),
		slices.Contains(f.Kind.fields(), "Delay") && f.Delay == 0 && f.Kind != DuplicateMessage:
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
func (c *Cloud) checkAim(f Fault) error {
	var names []string
	for _, s := range world.ServicesNamed("") {
		names = append(names, s.Name)
	}
	names = slices.Compact(names)
	candidates := world.ServicesNamed(f.Service)
	if len(candidates) == 0 {
		return fmt.Errorf("the service %q is not one of %v", f.Service, names)
	}
	if f.Operation != "" {
		candidates = slices.DeleteFunc(candidates, func(s *world.Service) bool { return !c.keeper.Unlocked().Has(s, f.Operation) })
		if len(candidates) == 0 {
			return fmt.Errorf("the cloud has no operation %q in %s", f.Operation,
				cmp.Or(f.Service, strings.Join(names, ", ")))
		}
	}
	if f.Group != "" && (f.Kind == DuplicateMessage || f.Kind == LateMessage) {
		return errors.New("a ReceiveMessage names no Group; use Match to choose a queue")
	}
	for _, s := range candidates {
		for _, readOnly := range []bool{true, false} {
			if (f.Operation == "" || readOnly == query.IsRead(f.Operation)) &&
				f.Kind.suits(s, cmp.Or(f.Operation, receiveMessage), readOnly) {
				return nil
			}
		}
	}
	return errors.New("this kind cannot hit the calls that it is aimed at")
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
