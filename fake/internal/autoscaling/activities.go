package autoscaling

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/query"
)

// activityLife is how long an activity can be read (WIRE-12).
const activityLife = 6 * 7 * 24 * time.Hour

// listed is an activity, with its place in a listing: open ones first, then the newest.
type listed struct {
	group *group
	entry *activityEntry
	place activityPlace
}

type activityPlace struct {
	open, start int64
	group, id   int64
}

func (a activityPlace) compare(b activityPlace) int {
	return cmp.Or(cmp.Compare(b.open, a.open), cmp.Compare(b.start, a.start), cmp.Compare(b.group, a.group), cmp.Compare(b.id, a.id))
}

func placeOf(g *group, e *activityEntry) activityPlace {
	return activityPlace{int64(openCount(e.Activity)), e.Start.UnixNano(), int64(g.serial), int64(e.ID)}
}

// activityQuery is what DescribeScalingActivities asks for.
type activityQuery struct {
	ids, statuses    []string
	earliest, latest time.Time
	after            activityPlace
	// wanted is one more than a page, which shows whether another follows.
	wanted int
}

func describeActivities(c *call, in *sdk.DescribeScalingActivitiesInput) (*sdk.DescribeScalingActivitiesOutput, error) {
	p, err := c.pager(in.NextToken, in.MaxRecords, largePages)
	q := activityQuery{ids: in.ActivityIds, earliest: c.Now.Add(-activityLife), latest: c.asOf(), wanted: p.limit + 1}
	if err := cmp.Or(err, checkCount("activity ids", q.ids, mostNames), q.readFilters(in)); err != nil {
		return nil, err
	}
	groups, err := c.groupsWithActivities(in)
	if err != nil {
		return nil, err
	}
	q.after.open = 2                                                                      // before everything
	_, _ = fmt.Sscan(p.after, &q.after.open, &q.after.start, &q.after.group, &q.after.id) // empty on the first page

	var found []listed
	for _, g := range groups {
		found = append(found, q.search(g)...)
	}
	slices.SortFunc(found, func(a, b listed) int { return a.place.compare(b.place) })
	out := &sdk.DescribeScalingActivitiesOutput{}
	if len(found) > p.limit {
		found = found[:p.limit]
		last := found[p.limit-1].place
		out.NextToken = p.token(fmt.Sprint(last.open, last.start, last.group, last.id))
	}
	var causes causeTexts
	out.Activities = each(found, func(l listed) types.Activity {
		entry := *l.entry
		if entry.End.After(c.asOf()) { // a stale read
			entry.End, entry.Status, entry.Problem = time.Time{}, capacity.StatusInProgress, nil
		}
		return c.describeActivity(l.group, entry, &causes)
	})
	return out, nil
}

func (c *call) groupsWithActivities(in *sdk.DescribeScalingActivitiesInput) ([]*group, error) {
	views, err := c.groupsToRead(in.AutoScalingGroupName)
	groups := each(views, func(v *view) *group { return v.group })
	if name := aws.ToString(in.AutoScalingGroupName); aws.ToBool(in.IncludeDeletedGroups) {
		for _, g := range c.departed {
			if (name == "" || name == g.name) && !slices.Contains(groups, g) {
				groups, err = append(groups, g), nil
			}
		}
	}
	return groups, err
}

func (q *activityQuery) readFilters(in *sdk.DescribeScalingActivitiesInput) error {
	for _, filter := range in.Filters {
		name := aws.ToString(filter.Name)
		if name == "Status" {
			if in.AutoScalingGroupName == nil {
				return invalid("The Status filter needs an AutoScalingGroupName.")
			}
			q.statuses = append(q.statuses, filter.Values...)
			continue
		}
		if name != "StartTimeLowerBound" && name != "StartTimeUpperBound" {
			return invalid("The filter %s isn't valid. Use StartTimeLowerBound, StartTimeUpperBound or Status.", query.Quote(name))
		}
		bound, err := time.Parse(time.RFC3339, strings.Join(filter.Values, ","))
		switch {
		case err != nil:
			return invalid("The filter %s needs one ISO 8601 time with a zone, such as 2000-01-18T08:15:00Z.", name)
		case name == "StartTimeLowerBound" && bound.After(q.earliest):
			q.earliest = bound
		case name == "StartTimeUpperBound" && bound.Before(q.latest):
			q.latest = bound
		}
	}
	return nil
}

// search returns the group's first activities that answer the query.
func (q *activityQuery) search(g *group) (found []listed) {
	consider := func(e *activityEntry) {
		place := placeOf(g, e)
		inTime := !e.Start.Before(q.earliest) && !e.Start.After(q.latest)
		if inTime && place.compare(q.after) > 0 && selects(q.statuses, string(e.Status)) {
			found = append(found, listed{g, e, place})
		}
	}
	log := &g.activities
	if len(q.ids) > 0 {
		for _, text := range distinct(q.ids) {
			if id, ours := numberOf(g.key, text); ours && log.find(id) != nil {
				consider(log.find(id))
			}
		}
		return found
	}
	for open := min(int64(log.open), 1); open >= 0; open-- {
		// Entries are in order of start, so the place to go on from can be found by halving.
		end := sort.Search(len(log.entries), func(i int) bool {
			place := placeOf(g, &log.entries[i])
			place.open = open
			return place.compare(q.after) <= 0
		})
		unseen := log.open
		for i := end - 1; i >= 0 && len(found) < q.wanted && (open == 0 || unseen > 0); i-- {
			if e := &log.entries[i]; int64(openCount(e.Activity)) == open {
				consider(e)
				unseen--
			}
		}
	}
	return found
}
