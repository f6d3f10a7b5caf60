package fake

import (
	"cmp"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/ec2"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/world"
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

	// Fallback is handed, intact, the requests for services and operations that the cloud lacks. They are logged and
	// intercepted, but only [Cloud.InjectInto] aims a fault at them.
	// Without a fallback they are refused as unmodelled.
	Fallback http.Handler

	// Logger, if not nil, is warned of each unmodelled call.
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

// withDefaults fills what is unset.
func (o Options) withDefaults() Options {
	o.Region = cmp.Or(o.Region, "us-east-1")
	o.Account = cmp.Or(o.Account, "123456789012")
	o.InstanceQuota = cmp.Or(o.InstanceQuota, capacity.DefaultQuota)
	timing := api.ValueOr(o.Timing, capacity.DefaultTiming())
	o.Timing = &timing
	return o
}

func (o Options) forWorld() world.Options {
	types := api.Each(o.InstanceTypes, func(t InstanceType) ec2.InstanceType {
		return ec2.InstanceType{Name: t.Name, VCPUs: t.VCPUs, MemoryMiB: t.MemoryMiB, GPUs: t.GPUs, Architecture: t.Architecture}
	})
	return world.Options{
		Account: query.Account{ID: o.Account, Region: o.Region, Seed: o.Seed},
		Quota:   o.InstanceQuota, InstanceTypes: types, Timing: *o.Timing, Assume: o.Assume, Now: o.Now,
	}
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
		if now := o.Now(); now.Before(time.Unix(0, 0)) || now.Year() >= world.EndYear {
			return fmt.Errorf("Options.Now returns %v, which is not between 1970 and %d", now, world.EndYear)
		}
	}
	return nil
}
