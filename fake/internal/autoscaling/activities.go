package autoscaling

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
	"github.com/asgkit/asgkit/internal/asg"
)

// activityRetention is how long an activity can be read (WIRE-12).
const activityRetention = 6 * 7 * 24 * time.Hour

// listed is an activity, with its place in a listing: open ones first, then the newest.
type listed struct {
	group *group
	entry *activityEntry
	place activityPlace
}

type activityPlace struct {
	open      bool
	start     int64
	group, id int
}

func (a activityPlace) compare(b activityPlace) int {
	switch {
	case a.open && !b.open:
		return -1
	case b.open && !a.open:
		return 1
	}
	return cmp.Or(cmp.Compare(b.start, a.start), cmp.Compare(b.group, a.group), cmp.Compare(b.id, a.id))
}

// activityQuery is what DescribeScalingActivities asks for.
type activityQuery struct {
	ids, statuses    []string
	earliest, latest time.Time
	// changes is the service's count at the first page. Later pages keep the order of then, and leave out what began
	// since, so that an activity that ends meanwhile comes exactly once.
	changes int64
	after   activityPlace
	// wanted is one more than a page, which shows whether another follows.
	wanted int
}

func (q *activityQuery) placeOf(g *group, e *activityEntry) activityPlace {
	return activityPlace{e.openAt(q.changes), e.Start.UnixNano(), g.serial, e.ID}
}

func describeActivities(c *call, in *sdk.DescribeScalingActivitiesInput) (*sdk.DescribeScalingActivitiesOutput, error) {
	p, err := c.pager(in.NextToken, in.MaxRecords, largePages)
	q := activityQuery{
		ids: in.ActivityIds, earliest: c.Now.Add(-activityRetention), latest: c.asOf(), wanted: p.Size + 1,
		changes: c.activityChanges, after: activityPlace{open: true, start: math.MaxInt64}, // before everything
	}
	if err := cmp.Or(err, checkCount("activity ids", q.ids, maxNames), q.readFilters(in)); err != nil {
		return nil, err
	}
	groups, err := c.groupsWithActivities(in)
	if err != nil {
		return nil, err
	}
	_, _ = fmt.Sscan(p.After, &q.changes, &q.after.open, &q.after.start, &q.after.group, &q.after.id) // empty at first

	var found []listed
	for _, g := range groups {
		found = append(found, q.search(g)...)
	}
	slices.SortFunc(found, func(a, b listed) int { return a.place.compare(b.place) })
	out := &sdk.DescribeScalingActivitiesOutput{}
	if len(found) > p.Size {
		found = found[:p.Size]
		last := found[p.Size-1].place
		out.NextToken = aws.String(p.Token(fmt.Sprint(q.changes, last.open, last.start, last.group, last.id)))
	}
	var causes causeTexts
	out.Activities = api.Each(found, func(l listed) types.Activity {
		entry := *l.entry
		if entry.End.After(c.asOf()) { // a stale read
			entry.End, entry.Status, entry.Failure, entry.Problem = time.Time{}, asg.StatusInProgress, nil, nil
		}
		return c.describeActivity(l.group, entry, &causes)
	})
	return out, nil
}

func (c *call) groupsWithActivities(in *sdk.DescribeScalingActivitiesInput) ([]*group, error) {
	views, err := c.groupsToRead(in.AutoScalingGroupName)
	groups := api.Each(views, func(v *view) *group { return v.group })
	if name := aws.ToString(in.AutoScalingGroupName); aws.ToBool(in.IncludeDeletedGroups) {
		for _, g := range c.departed {
			if (name == "" || name == g.name) && !slices.Contains(groups, g) {
				groups, err = append(groups, g), nil
			}
		}
	}
	return slices.DeleteFunc(groups, func(g *group) bool { return c.hides(g.spec) }), err
}

func (q *activityQuery) readFilters(in *sdk.DescribeScalingActivitiesInput) error {
	for _, filter := range in.Filters {
		switch name := aws.ToString(filter.Name); {
		case name == "Status" && in.AutoScalingGroupName == nil:
			return texts.StatusFilterAlone.Err()
		case name == "Status":
			q.statuses = append(q.statuses, filter.Values...)
		case name != "StartTimeLowerBound" && name != "StartTimeUpperBound":
			return texts.ActivityFilterUnknown.Err(query.Quote(name))
		case len(filter.Values) != 1:
			return texts.TimeFilterCount.Err(name)
		default:
			if err := q.narrow(name, filter.Values[0]); err != nil {
				return err
			}
		}
	}
	return nil
}

// narrow applies a bound on the start time. AWS compares whole milliseconds, as it reports them (WIRE-31).
func (q *activityQuery) narrow(name, value string) error {
	bound, valid := query.ParseTime(value)
	first := bound.Truncate(time.Millisecond)
	switch last := first.Add(time.Millisecond - 1); {
	case !valid:
		return texts.TimeFilterInvalid.Err()
	case name == "StartTimeLowerBound" && first.After(q.earliest):
		q.earliest = first
	case name == "StartTimeUpperBound" && last.Before(q.latest):
		q.latest = last
	}
	return nil
}

// search returns the group's first activities that answer the query.
func (q *activityQuery) search(g *group) (found []listed) {
	consider := func(e *activityEntry) {
		place := q.placeOf(g, e)
		inTime := e.began <= q.changes && !e.Start.Before(q.earliest) && !e.Start.After(q.latest)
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
	for _, open := range []bool{true, false} {
		// Entries are in order of start, so the place to go on from can be found by halving.
		end := sort.Search(len(log.entries), func(i int) bool {
			place := q.placeOf(g, &log.entries[i])
			place.open = open
			return place.compare(q.after) <= 0
		})
		unseen := len(log.entries)
		if open && log.lastEnded <= q.changes { // the count of open ones spares a walk through the whole log
			unseen = log.open
		}
		for i := end - 1; i >= 0 && len(found) < q.wanted && unseen > 0; i-- {
			if e := &log.entries[i]; e.openAt(q.changes) == open {
				consider(e)
				unseen--
			}
		}
	}
	return found
}
