package ec2

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

const (
	x86 = "x86_64"
	arm = "arm64"
)

// InstanceType is a row of the table behind DescribeInstanceTypes.
type InstanceType struct {
	Name             string
	VCPUs, MemoryMiB int
	Architecture     string // "" means x86_64
	GPUs             int
}

// Burstable reports whether the type is of a T family.
func (t InstanceType) Burstable() bool {
	return len(t.Name) > 1 && t.Name[0] == 't' && t.Name[1] >= '0' && t.Name[1] <= '9'
}

func byName(a, b InstanceType) int { return cmp.Compare(a.Name, b.Name) }

// builtInTypes is shared by every Service, and never written.
var builtInTypes = sync.OnceValue(func() []InstanceType {
	const gib = 1024
	types := []InstanceType{
		{DefaultInstanceType, 1, 1740, x86, 0},
		{"t2.nano", 1, gib / 2, x86, 0}, {"t2.micro", 1, gib, x86, 0}, {"t2.small", 1, 2 * gib, x86, 0},
		{"t2.medium", 2, 4 * gib, x86, 0}, {"t2.large", 2, 8 * gib, x86, 0},
		{"g4dn.xlarge", 4, 16 * gib, x86, 1}, {"g4dn.2xlarge", 8, 32 * gib, x86, 1}, {"g4dn.12xlarge", 48, 192 * gib, x86, 4},
		{"g5.xlarge", 4, 16 * gib, x86, 1}, {"p3.2xlarge", 8, 61 * gib, x86, 1}, {"p4d.24xlarge", 96, 1152 * gib, x86, 8},
	}
	architecture := func(family string) string {
		if strings.HasSuffix(family, "g") {
			return arm
		}
		return x86
	}
	for _, family := range []string{"t3", "t3a", "t4g"} {
		for i, size := range []string{"nano", "micro", "small", "medium", "large", "xlarge", "2xlarge"} {
			memory := gib / 2 << i
			types = append(types, InstanceType{family + "." + size, max(2, memory/(4*gib)), memory, architecture(family), 0})
		}
	}
	gibPerVCPU := map[byte]int{'c': 2, 'm': 4, 'r': 8}
	sizes := map[string]int{"large": 2, "xlarge": 4, "2xlarge": 8, "4xlarge": 16, "12xlarge": 48}
	const families = "c5 c5a c6a c6g c6i c7g c7i m5 m5a m6a m6g m6i m7g m7i r5 r5a r6a r6g r6i r7g r7i"
	for family := range strings.FieldsSeq(families) {
		for size, vcpus := range sizes {
			memory := vcpus * gibPerVCPU[family[0]] * gib
			types = append(types, InstanceType{family + "." + size, vcpus, memory, architecture(family), 0})
		}
	}
	slices.SortFunc(types, byName)
	return types
})

func withTypes(added []InstanceType) []InstanceType {
	if len(added) == 0 {
		return builtInTypes()
	}
	types := slices.Clone(builtInTypes())
	for _, t := range added {
		t.Architecture = cmp.Or(t.Architecture, x86)
		if i, found := slices.BinarySearchFunc(types, t, byName); found {
			types[i] = t
		} else {
			types = slices.Insert(types, i, t)
		}
	}
	return types
}

// InstanceType looks a type up in the table.
func (s *Service) InstanceType(name string) (InstanceType, bool) {
	t := s.getType(name)
	return api.ValueOr(t, InstanceType{}), t != nil
}

func (s *Service) getType(name string) *InstanceType {
	if i, found := slices.BinarySearchFunc(s.types, InstanceType{Name: name}, byName); found {
		return &s.types[i]
	}
	return nil
}

// typeName is the form of an instance type's name. Any such name is launched, since the table has only common types.
var typeName = regexp.MustCompile(`^[a-z][a-z0-9-]*\.(nano|micro|small|medium|\d*x?large|metal[a-z0-9-]*)$`)

// CheckInstanceType refuses a name that no instance type can have.
func (s *Service) CheckInstanceType(name string) error {
	return texts.EC2TypeInvalid.If(s.getType(name) == nil && !typeName.MatchString(name), name)
}

// InstanceTypes returns a copy of the table, sorted by name.
func (s *Service) InstanceTypes() []InstanceType { return slices.Clone(s.types) }

func (c call) describeInstanceTypes(in *listInput) (any, error) {
	return listing[InstanceType, instanceTypeXML]{
		set: "InstanceTypeSet", kind: typeKind, limits: pageLimits{max: 100, always: true},
		get: c.getType, from: sourceOf(c.types), show: (*InstanceType).xml,
	}.describe(c, in)
}

type instanceTypeXML struct {
	InstanceType                                                       string
	BareMetal, BurstablePerformanceSupported, InstanceStorageSupported bool
	SupportedUsageClasses                                              []string
	SupportedRootDeviceTypes, SupportedVirtualizationTypes             []string
	ProcessorInfo                                                      struct{ SupportedArchitectures []string }
	VCpuInfo                                                           struct{ DefaultVCpus int }
	MemoryInfo                                                         struct{ SizeInMiB int }
	NetworkInfo                                                        networkInfoXML
	GpuInfo                                                            *gpuInfoXML
}

type (
	networkInfoXML struct{ MaximumNetworkInterfaces, Ipv4AddressesPerInterface int }
	gpuInfoXML     struct{ Gpus []gpuXML }
	gpuXML         struct {
		Manufacturer string
		Count        int
	}
)

func (t *InstanceType) xml() instanceTypeXML {
	x := instanceTypeXML{
		InstanceType: t.Name, BurstablePerformanceSupported: t.Burstable(), SupportedUsageClasses: []string{onDemandMarket, spotMarket},
		SupportedRootDeviceTypes: []string{"ebs"}, SupportedVirtualizationTypes: []string{"hvm"},
		NetworkInfo: networkInfoXML{3, 10}, // m5.large's: callers dereference these to work out how many pods fit
	}
	x.ProcessorInfo.SupportedArchitectures = []string{t.Architecture}
	x.VCpuInfo.DefaultVCpus, x.MemoryInfo.SizeInMiB = t.VCPUs, t.MemoryMiB
	if t.GPUs > 0 {
		x.GpuInfo = &gpuInfoXML{[]gpuXML{{"NVIDIA", t.GPUs}}}
	}
	return x
}

type describeOfferingsInput struct {
	listInput
	LocationType string
}

type offeringXML struct{ InstanceType, LocationType, Location string }

// describeOfferings offers every type in the table in every zone (IMG-12).
func (c call) describeOfferings(in *describeOfferingsInput) (any, error) {
	locationType := cmp.Or(in.LocationType, "region")
	var locations []string
	switch locationType {
	case "region":
		locations = []string{c.opts.Account.Region}
	case "availability-zone":
		locations = c.zoneNames()
	case "availability-zone-id":
		locations = api.Each(c.zones, func(z *Zone) string { return z.ID })
	default:
		return nil, query.Unmodelled("the LocationType %s", query.Quote(locationType))
	}
	var all []offeringXML
	for _, location := range locations { // outermost, so that a zone added between pages moves nothing
		for _, t := range c.types {
			all = append(all, offeringXML{t.Name, locationType, location})
		}
	}
	return listing[offeringXML, offeringXML]{
		set: "InstanceTypeOfferingSet", limits: pageLimits{always: true}, from: sourceOf(all), show: itself[offeringXML],
	}.describe(c, &in.listInput)
}
