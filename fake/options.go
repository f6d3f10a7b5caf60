package fake

import (
	"cmp"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/asgkit/asgkit/capacity"
)

// Options configures a [Cloud]. The zero value works.
type Options struct {
	// Region appears in ARNs and zone names. The default is us-east-1. The cloud answers whatever region a request is
	// signed for.
	Region string
	// Account is twelve digits. The default is 123456789012.
	Account string

	// Timing is how long things take. Nil means [capacity.DefaultTiming], and &capacity.Timing{} means no delays.
	Timing *capacity.Timing
	// Assume switches the rules for which AWS's behaviour is not known.
	Assume capacity.Assumptions
	// Seed decides ids, and the choices that AWS makes at random. Equal seeds and calls give equal runs.
	Seed uint64

	// Now is the clock to which [Cloud.Advance] adds. Nil means time.Now, and a function that returns a constant gives
	// a manual clock. It must be safe for concurrent use. If it goes back, the cloud's time stands still.
	Now func() time.Time

	// InstanceQuota is the most instances that may be alive at once. Further launches fail as they do at an account's
	// vCPU limit. The default is 200,000.
	InstanceQuota int
	// InstanceTypes extends the built-in table of instance types.
	InstanceTypes []InstanceType

	// Fallback is handed, intact, the requests that the cloud does not answer itself. They are logged and intercepted,
	// but only [Cloud.InjectInto] aims a fault at them. Without a fallback they are refused as unmodelled.
	//
	// Beside a fallback the cloud answers only its core: Auto Scaling, GetCallerIdentity, and the operations of EC2 that
	// docs/fake.md lists. So what a fallback gets does not change as the fake learns more.
	Fallback http.Handler
	// Serve names what the cloud is to answer beyond its core although there is a Fallback: a service as in
	// [Call.Service], such as "sqs" or "ec2"; one operation, such as "ec2:CreateFleet"; or "*" for all that it has.
	Serve []string

	// Logger receives warnings, such as that [Cloud.Load] was given only one page of a listing. Nil means slog.Default().
	// One that is set is also warned of each unmodelled call.
	Logger *slog.Logger

	_ struct{}
}

// InstanceType is a row of the table behind DescribeInstanceTypes, and behind groups sized in vCPUs or memory.
type InstanceType struct {
	Name         string
	VCPUs        int
	MemoryMiB    int
	Architecture string // "x86_64" if empty
	GPUs         int

	_ struct{}
}

// withDefaults fills what is unset, and copies what the caller could change later.
func (o Options) withDefaults() Options {
	o.Region = cmp.Or(o.Region, "us-east-1")
	o.Account = cmp.Or(o.Account, "123456789012")
	o.InstanceQuota = cmp.Or(o.InstanceQuota, capacity.DefaultQuota)
	o.InstanceTypes = slices.Clone(o.InstanceTypes)
	o.Serve = slices.Clone(o.Serve)
	timing := capacity.DefaultTiming()
	if o.Timing != nil {
		timing = *o.Timing
	}
	o.Timing = &timing
	return o
}

func (o Options) validate() error {
	const digits, letters = "0123456789", "abcdefghijklmnopqrstuvwxyz"
	switch {
	case strings.Trim(o.Region, letters+digits+"-") != "" || len(o.Region) > 63:
		return fmt.Errorf("Options.Region %q is not a name such as us-east-1", o.Region)
	case strings.Trim(o.Account, digits) != "" || len(o.Account) != 12:
		return fmt.Errorf("Options.Account %q is not twelve digits", o.Account)
	case o.InstanceQuota < 0:
		return fmt.Errorf("Options.InstanceQuota %d is negative", o.InstanceQuota)
	}
	for i, t := range o.InstanceTypes {
		if t.Name == "" || t.VCPUs <= 0 || t.MemoryMiB <= 0 || t.GPUs < 0 {
			return fmt.Errorf("Options.InstanceTypes[%d] (%q) needs a name, positive VCPUs and MemoryMiB, "+
				"and GPUs not negative", i, t.Name)
		}
	}
	if err := o.Timing.Validate(); err != nil {
		return fmt.Errorf("Options.Timing: %w", err)
	}
	if o.Now != nil {
		if now := o.Now(); now.Before(time.Unix(0, 0)) || now.Year() >= endYear {
			return fmt.Errorf("Options.Now returns %v, which is not between 1970 and %d", now, endYear)
		}
	}
	return nil
}
