package autoscaling

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // so that a time zone reads the same on every machine

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/robfig/cron/v3"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/texts"
	"github.com/asgkit/asgkit/internal/asg"
)

const maxSchedulesInBatch = 50

func putSchedule(c *call, g *group, in *sdk.PutScheduledUpdateGroupActionInput) error {
	var action types.ScheduledUpdateGroupAction
	overlay(&action, in)
	action.StartTime = cmp.Or(in.StartTime, in.Time)
	return c.schedule(g, action)
}

func (c *call) schedule(g *group, action types.ScheduledUpdateGroupAction) error {
	schedule, err := toSchedule(action)
	if err != nil {
		return err
	}
	// Forget the actions that have run or been deleted: a new one with the same name gets an ARN of its own.
	pending := g.core.Schedules()
	maps.DeleteFunc(g.schedules, func(name string, _ types.ScheduledUpdateGroupAction) bool {
		return !slices.ContainsFunc(pending, func(s asg.Schedule) bool { return s.Name == name })
	})
	if err := c.send(g, nil, asg.Put[asg.Schedule]{Value: schedule}); err != nil {
		return err
	}
	name := schedule.Name
	action.ScheduledActionARN = cmp.Or(g.schedules[name].ScheduledActionARN, aws.String(c.arn(
		"scheduledUpdateGroupAction:%s:autoScalingGroupName/%s:scheduledActionName/%s", uuid(c.newKey(name)), g.name, name)))
	api.Put(&g.schedules, name, action)
	return nil
}

func toSchedule(action types.ScheduledUpdateGroupAction) (asg.Schedule, error) {
	schedule := asg.Schedule{
		Name: *action.ScheduledActionName, Size: sizeUpdate(action.MinSize, action.DesiredCapacity, action.MaxSize),
		Start: aws.ToTime(action.StartTime).Truncate(time.Second), End: aws.ToTime(action.EndTime).Truncate(time.Second),
	}
	zoneName, recurrence := aws.ToString(action.TimeZone), aws.ToString(action.Recurrence)
	zone, err := time.LoadLocation(zoneName)
	if err != nil || zone == time.Local {
		return schedule, texts.TimeZoneInvalid.Err()
	}
	if recurrence != "" {
		schedule.Recurrence, err = parseRecurrence(recurrence, zone)
	}
	return schedule, err
}

// parseRecurrence reads the five fields of Unix cron.
func parseRecurrence(text string, zone *time.Location) (asg.Recurrence, error) {
	// The library would also take "?", descriptors and a zone prefix, on some of which it panics.
	if fields := strings.Fields(text); len(fields) == 5 && !strings.ContainsAny(text, "=@?") {
		fields[4] = sundayAsZero(fields[4])
		parsed, _ := cron.ParseStandard(strings.Join(fields, " ")) // nil on an error
		if spec, ok := parsed.(*cron.SpecSchedule); ok {
			spec.Location = zone
			return spec, nil
		}
	}
	return nil, texts.RecurrenceInvalid.Err(text)
}

// sundayAsZero rewrites the parts that end with day 7, which Unix cron takes for Sunday and the library doesn't.
func sundayAsZero(days string) string {
	return strings.Join(api.Each(strings.Split(days, ","), func(part string) string {
		span, every, stepped := strings.Cut(strings.ToUpper(part), "/")
		from, to, _ := strings.Cut(span, "-")
		first := slices.Index(strings.Fields("0 1 2 3 4 5 6 7 SUN MON TUE WED THU FRI SAT"), from) % 8
		step, _ := strconv.Atoi(every)
		if !stepped {
			step = 1
		}
		if endsWeek := span == "7" || to == "7" || to == "SUN" && first > 0; !endsWeek || first < 0 || step < 1 {
			return part
		}
		var listed []string
		for day := first; day <= 7; day += min(step, 8) {
			listed = append(listed, strconv.Itoa(day%7))
		}
		return strings.Join(listed, ",")
	}), ",")
}

// putSchedules reports each action that fails. Actions of one batch that start together all fail (SCHD-08).
func putSchedules(
	c *call, g *group, in *sdk.BatchPutScheduledUpdateGroupActionInput,
) (*sdk.BatchPutScheduledUpdateGroupActionOutput, error) {
	actions := make([]types.ScheduledUpdateGroupAction, len(in.ScheduledUpdateGroupActions))
	for i := range actions {
		overlay(&actions[i], &in.ScheduledUpdateGroupActions[i])
	}
	names := api.Each(actions, func(a types.ScheduledUpdateGroupAction) string { return *a.ScheduledActionName })
	if err := checkCount("scheduled actions", names, maxSchedulesInBatch); err != nil {
		return nil, err
	}
	starts, startingAt := api.Each(actions, c.firstRun), map[int64]int{}
	for _, start := range starts {
		startingAt[start.Unix()]++
	}
	return &sdk.BatchPutScheduledUpdateGroupActionOutput{FailedScheduledUpdateGroupActions: failuresOf(names, func(i int) error {
		if !starts[i].IsZero() && startingAt[starts[i].Unix()] > 1 {
			return texts.ScheduleStartTaken.Err()
		}
		return c.schedule(g, actions[i])
	})}, nil
}

// firstRun is zero for an action that is malformed.
func (c *call) firstRun(action types.ScheduledUpdateGroupAction) time.Time {
	if schedule, err := toSchedule(action); err == nil {
		return schedule.FirstRun(c.Now)
	}
	return time.Time{}
}

// failuresOf tries each action of a batch, and lists those that fail.
func failuresOf(names []string, try func(i int) error) []types.FailedScheduledUpdateGroupActionRequest {
	failures := []types.FailedScheduledUpdateGroupActionRequest{}
	for i, name := range names {
		if refusal := api.RefusalIn(try(i)); refusal != nil {
			failures = append(failures, types.FailedScheduledUpdateGroupActionRequest{
				ScheduledActionName: &name, ErrorCode: &refusal.Code, ErrorMessage: &refusal.Message,
			})
		}
	}
	return failures
}

func deleteSchedule(c *call, g *group, in *sdk.DeleteScheduledActionInput) error {
	return c.send(g, nil, asg.Remove[asg.Schedule]{Name: *in.ScheduledActionName})
}

func deleteSchedules(c *call, g *group, in *sdk.BatchDeleteScheduledActionInput) (*sdk.BatchDeleteScheduledActionOutput, error) {
	names := in.ScheduledActionNames
	if err := checkCount("scheduled action names", names, maxSchedulesInBatch); err != nil {
		return nil, err
	}
	return &sdk.BatchDeleteScheduledActionOutput{FailedScheduledActions: failuresOf(names, func(i int) error {
		return c.send(g, nil, asg.Remove[asg.Schedule]{Name: names[i]})
	})}, nil
}

func describeSchedules(c *call, in *sdk.DescribeScheduledActionsInput) (*sdk.DescribeScheduledActionsOutput, error) {
	views, groupErr := c.groupsToRead(in.AutoScalingGroupName)
	p, err := c.pager(in.NextToken, in.MaxRecords, usualPages)
	if err := cmp.Or(err, groupErr, checkCount("scheduled action names", in.ScheduledActionNames, maxNames)); err != nil {
		return nil, err
	}
	found := map[string]types.ScheduledUpdateGroupAction{}
	for _, v := range views {
		g := v.group
		for _, s := range v.core.Schedules() {
			outside := in.StartTime != nil && s.Start.Before(*in.StartTime) || in.EndTime != nil && s.Start.After(*in.EndTime)
			if !selects(in.ScheduledActionNames, s.Name) || outside && len(in.ScheduledActionNames) == 0 {
				continue
			}
			action, start := g.schedules[s.Name], s.Start.UTC()
			action.AutoScalingGroupName, action.ScheduledActionName = &g.name, &s.Name
			action.StartTime, action.Time, action.EndTime = &start, &start, optionalTime(s.End)
			action.MinSize, action.MaxSize = optional(s.Size.Min, toInt32), optional(s.Size.Max, toInt32)
			action.DesiredCapacity = optional(s.Size.Desired, toInt32)
			found[joinKey(g.name, s.Name)] = action
		}
	}
	records, token := pageOf(p, found)
	return &sdk.DescribeScheduledActionsOutput{ScheduledUpdateGroupActions: records, NextToken: token}, nil
}
