package asgclient

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
)

// View is what a [Client] knew of a group at one moment. It never changes, and none of its methods does I/O.
type View struct {
	Name string
	// ARN tells a group from an earlier one of the same name.
	ARN string
	// Size holds the group's min, desired capacity and max, in units.
	Size capacity.SizeRange
	// SizeReadAt is when the last read whose size was accepted began. Size follows this client's writes since then, but
	// may lack what others wrote from one window before it on.
	SizeReadAt time.Time
	// Deleting is true once the group's deletion has begun.
	Deleting bool
	// ReadAt is when the read that listed the instances and tags began.
	ReadAt time.Time
	// LaunchConfiguration names the group's launch configuration, if it has one.
	LaunchConfiguration string

	created   time.Time
	pooled    bool       // the group has a warm pool
	instances []Instance // sorted by ID; shared between views, so never written
	tags      map[string]string
	zones     []string
	suspended []capacity.Process
	template  *types.LaunchTemplateSpecification
	mixed     *types.MixedInstancesPolicy
}

// Instance is a member of a group.
type Instance struct {
	ID string
	// State is the lifecycle state. An instance that this client terminated is terminating from the acknowledgement
	// on, whatever a stale read says.
	State capacity.State
	// Weight is the instance's size in units: 1 in a group without weights. It is 0 if the group counts vCPUs or memory
	// and AWS did not give the figure.
	Weight     int
	Type, Zone string
	Unhealthy  bool
	// Protected means protected from scale-in, which does not stop a terminate.
	Protected bool

	_ struct{}
}

// Instances returns the group's instances, sorted by ID. They include those on standby and those that are leaving, but
// not the warm pool.
func (v View) Instances() []Instance {
	return slices.Clone(v.instances)
}

// Instance returns the instance with the given ID, and whether the group lists it.
func (v View) Instance(id string) (Instance, bool) {
	i, ok := slices.BinarySearchFunc(v.instances, id, func(in Instance, id string) int {
		return strings.Compare(in.ID, id)
	})
	if !ok {
		return Instance{}, false
	}
	return v.instances[i], true
}

func (v View) lists(id string) bool {
	_, listed := v.Instance(id)
	return listed
}

// Capacity returns the units that count toward desired capacity: those in service and those pending.
func (v View) Capacity() int {
	return v.units(func(in Instance) bool { return in.State.IsCapacity() })
}

// InService returns the units in service.
func (v View) InService() int {
	return v.units(func(in Instance) bool { return in.State == capacity.InService })
}

// Unlaunched returns the units of desired capacity that have no instance yet, whichever size in the range is true.
func (v View) Unlaunched() int {
	return max(v.Size.Desired.Lo-v.Capacity(), 0)
}

// LaunchTemplate returns a copy of the group's launch template and version, or nil if it does not name one itself.
func (v View) LaunchTemplate() *types.LaunchTemplateSpecification {
	return deepCopy(v.template)
}

// MixedInstancesPolicy returns a copy of the group's policy, or nil if it has none.
func (v View) MixedInstancesPolicy() *types.MixedInstancesPolicy {
	return deepCopy(v.mixed)
}

// Suspended returns the group's suspended processes, sorted.
func (v View) Suspended() []capacity.Process {
	return slices.Sorted(slices.Values(v.suspended))
}

func deepCopy[T any](original *T) (clone *T) {
	text, _ := json.Marshal(original) // these types hold only strings, numbers and lists
	_ = json.Unmarshal(text, &clone)
	return clone
}

// Tags returns the group's tags.
func (v View) Tags() map[string]string {
	return maps.Clone(v.tags)
}

// String sums the view up for a log, such as "workers 0/3/10, 2 in service, 3 listed".
func (v View) String() string {
	s := fmt.Sprintf("%s %v, %d in service, %d listed", v.Name, v.Size, v.InService(), len(v.instances))
	if v.Deleting {
		s += ", deleting"
	}
	return s
}

func (v View) units(counts func(Instance) bool) int {
	total := 0
	for _, in := range v.instances {
		if counts(in) {
			total += in.Weight
		}
	}
	return total
}

func unknownView(name string) View {
	return View{Name: name, Size: anySize}
}

// viewOf translates one group of a reply.
func viewOf(g types.AutoScalingGroup) View {
	v := View{
		Name:      *g.AutoScalingGroupName,
		ARN:       aws.ToString(g.AutoScalingGroupARN),
		Size:      capacity.Size{Min: int(*g.MinSize), Desired: int(*g.DesiredCapacity), Max: int(*g.MaxSize)}.Range(),
		Deleting:  aws.ToString(g.Status) != "",
		created:   aws.ToTime(g.CreatedTime),
		pooled:    g.WarmPoolConfiguration != nil,
		instances: make([]Instance, len(g.Instances)),
		tags:      make(map[string]string, len(g.Tags)),
		zones:     g.AvailabilityZones,
		template:  g.LaunchTemplate,
		mixed:     g.MixedInstancesPolicy,
	}
	v.LaunchConfiguration = aws.ToString(g.LaunchConfigurationName)
	for _, p := range g.SuspendedProcesses {
		v.suspended = append(v.suspended, capacity.Process(aws.ToString(p.ProcessName)))
	}
	for _, tag := range g.Tags {
		v.tags[aws.ToString(tag.Key)] = aws.ToString(tag.Value)
	}
	for i, in := range g.Instances {
		v.instances[i] = Instance{
			ID:        aws.ToString(in.InstanceId),
			State:     capacity.State(in.LifecycleState),
			Weight:    weightOf(in.WeightedCapacity, aws.ToString(g.DesiredCapacityType)),
			Type:      aws.ToString(in.InstanceType),
			Zone:      aws.ToString(in.AvailabilityZone),
			Unhealthy: strings.EqualFold(aws.ToString(in.HealthStatus), "Unhealthy"),
			Protected: aws.ToBool(in.ProtectedFromScaleIn),
		}
	}
	slices.SortFunc(v.instances, func(a, b Instance) int { return strings.Compare(a.ID, b.ID) })
	return v
}

func weightOf(stated *string, capacityType string) int {
	if stated == nil && (capacityType == "" || capacityType == "units") {
		return 1
	}
	weight, _ := strconv.Atoi(aws.ToString(stated)) // 0 if there is none
	return max(weight, 0)
}

// anySize holds every valid size: nothing is known.
var (
	anyNumber = capacity.Range{Hi: math.MaxInt32}
	anySize   = capacity.SizeRange{Min: anyNumber, Desired: anyNumber, Max: anyNumber}
)
