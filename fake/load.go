package fake

import (
	"cmp"
	"fmt"
	"io"
	"log/slog"
	"time"

	"github.com/asgkit/asgkit/fake/internal/listing"
	"github.com/asgkit/asgkit/fake/internal/world"
)

// Load adds the groups in the JSON that "aws autoscaling describe-auto-scaling-groups" prints, so that an incident can
// be replayed. They keep their names, zones, sizes, instance ids and states, tags and suspended processes, and get
// stand-ins for the templates that they name. From then on they follow the rules like any other group.
//
// The text may be UTF-8 or UTF-16, with or without a byte order mark, and up to 256 MiB. It may be a reply, a list of
// groups or one group, or several of these as cat or "jq -s" joins them. Unknown members are ignored. If the last page
// has a NextToken, [Options.Logger] is warned that groups are missing. On an error, which gives name, the group and the
// cause, nothing is loaded.
func (c *Cloud) Load(name string, r io.Reader) error {
	listed, err := listing.Read(r)
	err = c.try(func(w *world.World, now time.Time) error {
		if err == nil {
			err = w.Groups.Load(now, listed.Groups)
		}
		if err != nil {
			return fmt.Errorf("load %s: %w", name, err)
		}
		return nil
	})
	if err == nil && listed.Partial {
		cmp.Or(c.options.Logger, slog.Default()).Warn("the listing ends in a NextToken, so it lacks some groups: "+
			"add the later pages, or list again without --max-items and --no-paginate", "file", name, "groups", len(listed.Groups))
	}
	return err
}
