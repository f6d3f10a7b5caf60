package check

import (
	"slices"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/trace"
)

var _ = define(invariant{
	name: "MembersAgree", rank: 90, on: func(r Rules) bool { return r.MembersAgree }, find: membersAgree,
})

// membersAgree finds the refreshes after which the list of members is not what the read showed.
func membersAgree(e *evidence) (findings []history.Finding) {
	for s := range finished(e.History) {
		for _, group := range e.Driven {
			members, asked := s.Members[group]
			read, fresh := e.known.Refreshed(s, group)
			if !asked || !fresh || s.Verb == trace.Restart {
				continue
			}
			var missing []string
			for instance := range e.EverIn(group, read) {
				stays := instance.State == capacity.InService && e.InstanceAt(instance.ID, s.To).State == capacity.InService
				if stays && !slices.Contains(members, instance.ID) && !e.meant(instance.ID, s.To) {
					missing = append(missing, instance.ID)
				}
			}
			gone := slices.DeleteFunc(slices.Clone(members), func(id string) bool {
				belongs := func(at int) bool {
					instance := e.InstanceAt(id, at)
					return instance.State != capacity.Gone && instance.Group == group
				}
				return e.InstanceAt(id, read).ID == "" || belongs(read) || belongs(s.To)
			})
			if len(missing) > 0 {
				findings = append(findings, e.stepFinding(s, "missing", "after a fresh read, the members%s lack %s, in service",
					e.of(group), history.InWords(missing)))
			}
			if len(gone) > 0 {
				findings = append(findings, e.stepFinding(s, "gone", "after a fresh read, the members%s include %s, not in the group",
					e.of(group), history.InWords(gone)))
			}
		}
	}
	return findings
}
