package fake

import (
	"io"
	"time"

	"github.com/asgkit/asgkit/fake/internal/listing"
	"github.com/asgkit/asgkit/fake/internal/world"
)

// Load adds the groups in the JSON that "aws autoscaling describe-auto-scaling-groups" prints, so that an incident can
// be replayed. They keep their names, zones, sizes, instance ids and states, tags and suspended processes, and get
// stand-ins for the templates and launch configurations that they name. From then on they follow the rules like any other
// group. Instances that are Terminated or Detached are left out. Those that are Quarantined, or whose root volume is being
// replaced, start in service.
//
// The text is UTF-8, or UTF-16 with a byte order mark, of up to 256 MiB and with up to 500,000 entries in its lists. It may
// be a reply, a list of groups or one group, or several of these as cat or "jq -s" joins them. Unknown members are
// ignored. Times are seconds since 1970, or ISO 8601 and in UTC unless they have a zone.
//
// Load refuses a last page that has a NextToken, since groups are missing. It also refuses a group with no name, size or
// zone, a mistyped member, an unknown lifecycle state, and a name or instance id that is repeated or in use. On an error,
// which gives name, the group and the cause, nothing is loaded.
func (c *Cloud) Load(name string, r io.Reader) error {
	groups, err := listing.Read(r)
	return c.try("load %s", name, func(w *world.World, now time.Time) error {
		if err != nil {
			return err
		}
		return w.Groups.Load(now, groups)
	})
}
