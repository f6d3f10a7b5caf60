package autoscaling

import (
	"cmp"
	"strconv"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// TemplateChanged keeps the groups that launch from a template in step with it.
func (l listener) TemplateChanged(now time.Time, templateID string) {
	for _, name := range l.Names() {
		g := l.groups[name]
		if r := g.latestRefresh(); r != nil && r.End.IsZero() && r.desired != nil && r.desired.launch.uses(templateID) {
			// A refresh keeps to the versions that it began with, as long as they exist.
			desired := *r.desired
			desired.launch.broken = cmp.Or(desired.launch.broken, l.missingSource(&desired.launch))
			r.desired = &desired
		}
		if g.spec.launch.uses(templateID) {
			l.followTemplates(now, g)
		}
	}
}

func (s *Service) missingSource(l *launch) string {
	for id := range l.sources {
		if _, err := s.machines.Template(id.ID, "", strconv.Itoa(id.Version)); err != nil {
			return texts.TemplateStoppedWorking.With(texts.TemplateGone.With())
		}
	}
	return ""
}

// followTemplates looks a group's templates up again. If they no longer suit it, its launches fail with the reason.
func (s *Service) followTemplates(now time.Time, g *group) {
	if g.core.Deleting() {
		return
	}
	next := *g.spec
	err := s.resolveLaunchable(&next)
	if err == nil {
		settings := next.settings()
		err = s.apply(now, g, &next, capacity.Update{Settings: &settings})
	}
	if err != nil {
		broken := *g.spec
		broken.launch.broken = texts.TemplateStoppedWorking.With(sentence(err))
		g.storeSpec(now, &broken)
	}
}
