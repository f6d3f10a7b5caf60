package fake

import (
	"fmt"
	"io"
	"time"

	"github.com/asgkit/asgkit/fake/internal/listing"
)

// Load adds the groups in the JSON that "aws autoscaling describe-auto-scaling-groups" prints, so that an incident can
// be replayed. They keep their names, zones, sizes, instance ids and states, tags and suspended processes, and get
// stand-ins for the templates that they name. From then on they follow the rules like any other group.
//
// The text may be UTF-8 or UTF-16, with or without a byte order mark, and up to 256 MiB. A bare list of groups will do,
// and unknown members are ignored. On an error, which gives name, the group and the cause, nothing is loaded.
func (c *Cloud) Load(name string, r io.Reader) error {
	groups, err := listing.Read(r)
	return c.try(func(w *world, now time.Time) error {
		if err == nil {
			err = w.groups.Load(now, groups)
		}
		if err != nil {
			return fmt.Errorf("load %s: %w", name, err)
		}
		return nil
	})
}
