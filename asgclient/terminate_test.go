package asgclient_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/asgclient"
)

const terminateAction = "TerminateInstanceInAutoScalingGroup"

// sent sums up the terminate requests, such as "[i-a i-b] true; [i-c] false".
func (c *canned) sent() string {
	var requests []string
	for _, form := range c.writes {
		requests = append(requests, fmt.Sprint(instancesIn(form), " ", form.Get("ShouldDecrementDesiredCapacity")))
	}
	return strings.Join(requests, "; ")
}

func TestOnlyCapacityIsDecremented(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		remote := newCanned(
			member{"i-a", "Standby", 1}, member{"i-b", "InService", 1}, member{"i-c", "Terminating:Wait", 1},
			member{"i-d", "Terminating:Retained", 1}, member{"i-e", "Pending:Wait", 1}, member{"i-f", "Detaching", 1},
		)
		client := remote.client()
		require.ErrorIs(t, client.TerminateAndDecrement(t.Context(), groupName, "i-b", "i-f"), asgclient.ErrNotMember)
		for range 2 {
			require.NoError(t, client.TerminateAndDecrement(t.Context(), groupName, "i-a", "i-b", "i-c", "i-d", "i-e", "i-b"))
			require.NoError(t, client.Refresh(t.Context())) // stale
		}
		want(t, "sent", remote.sent(), "[i-a i-d] false; [i-b] true; [i-e] true")
	})
}

func TestAnInstanceThatAHookRetainsCanBeTerminatedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		remote := newCanned(member{"i-a", "InService", 1})
		client := remote.client()
		require.NoError(t, client.TerminateAndDecrement(t.Context(), groupName, "i-a"))
		remote.listing = newCanned(member{"i-a", "Terminating:Retained", 1}).listing
		time.Sleep(time.Minute)
		require.NoError(t, client.TerminateAndDecrement(t.Context(), groupName, "i-a"))
		want(t, "sent", remote.sent(), "[i-a] true; [i-a] false")
	})
}

func TestAStaleReadBringsNoInstanceBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		remote := newCanned(member{"i-a", "InService", 1})
		client, stale := remote.client(), remote.listing
		require.NoError(t, client.TerminateAndReplace(t.Context(), groupName, "i-a"))
		for _, read := range []struct{ listing, view string }{
			{stale, "workers 1/3/9, 0 in service, 1 listed"},
			{newCanned().listing, "workers 1/3/9, 0 in service, 0 listed"},
			{stale, "workers 1/3/9, 0 in service, 0 listed"},
		} {
			time.Sleep(time.Minute) // this much holds even if reads lag by more than the window
			remote.listing = read.listing
			require.NoError(t, client.Refresh(t.Context()))
			want(t, "view", client.Views()[0].String(), read.view)
		}
	})
}

func TestAnInstanceThatHasGoneCountsAsDone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		remote := newCanned(member{"i-a", "InService", 1})
		remote.answer(http.StatusBadRequest,
			errorXML("ValidationError", "Instance Id not found - No managed instance found for instance ID i-a"))
		client := remote.client()
		require.NoError(t, client.TerminateAndDecrement(t.Context(), groupName, "i-a"))
		require.NoError(t, client.Refresh(t.Context())) // stale
		want(t, "view", client.Views()[0].String(), "workers 1/3/9, 0 in service, 0 listed")

		time.Sleep(time.Minute) // still listed, so it was detached and has been attached again
		remote.reply = nil
		require.NoError(t, client.TerminateAndReplace(t.Context(), groupName, "i-a"))
		want(t, "sent", remote.sent(), "[i-a] true; [i-a] false")
	})
}

func TestAnInstanceThatIsListedButNotManagedIsAskedForOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		remote := newCanned(member{"i-a", "InService", 1})
		remote.answer(http.StatusBadRequest, errorXML("ValidationError", "No managed instance found for instance ID i-a"))
		results, err := asgclient.New(sdkFor(remote), asgclient.Options{Window: -1}).Terminate(t.Context(), groupName, []string{"i-a"}, withDecrement)
		require.NoError(t, err)
		want(t, "results, and sent", summary(results)+"; "+remote.sent(), "i-a done; [i-a] true")
	})
}

func TestWhichCausesCloseTheRange(t *testing.T) {
	user := func(id string, from, to int) string {
		return fmt.Sprintf("At 2026-09-27T10:28:36Z instance %s was taken out of service in response to a user request, "+
			"shrinking the capacity from %d to %d.", id, from, to)
	}
	const scaleIn = "At 2026-09-27T10:28:36Z an instance was taken out of service in response to a difference between " +
		"desired and actual capacity, shrinking the capacity from 9 to 8.  " +
		"At 2026-09-27T10:28:36Z instance i-a was selected for termination."
	one, two := []string{"i-a"}, []string{"i-a", "i-b"}
	for name, tc := range map[string]struct {
		ids, causes []string
		size        string
	}{
		"stated":                  {one, []string{user("i-a", 3, 2)}, "1/2/9"},
		"after another writer":    {one, []string{user("i-a", 7, 6)}, "1/6/9"},
		"empty":                   {one, []string{""}, "1/2..3/9"},
		"a scale-in's":            {one, []string{scaleIn}, "1/2..3/9"},
		"another instance's":      {one, []string{user("i-b", 3, 2)}, "1/2..3/9"},
		"chained":                 {two, []string{user("i-b", 2, 1), user("i-a", 3, 2)}, "1/1/9"},
		"each gives the whole":    {two, []string{user("i-a", 3, 1), user("i-b", 3, 1)}, "1/1/9"},
		"they do not add up":      {two, []string{user("i-a", 3, 2), user("i-b", 3, 2)}, "1/1..3/9"},
		"one was leaving already": {two, []string{user("i-a", 3, 2), ""}, "1/1..3/9"},
	} {
		bubble(t, name, func(t *testing.T) {
			remote := newCanned(member{"i-a", "InService", 1}, member{"i-b", "InService", 1})
			var activities strings.Builder
			for i, cause := range tc.causes {
				activities.WriteString("<member>" + activityXML(tc.ids[i], cause) + "</member>")
			}
			remote.answer(http.StatusOK, resultXML(terminateAction, "<Activities>"+activities.String()+"</Activities>"))
			client := remote.client()
			require.NoError(t, client.TerminateAndDecrement(t.Context(), groupName, tc.ids...))
			wantSize(t, client, tc.size)
		})
	}
}

func TestAWeightThatAWSDoesNotGiveIsNotTakenForOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		remote := newCanned(member{"i-a", "InService", 1})
		remote.listing = strings.Replace(remote.listing,
			"<Instances>", "<DesiredCapacityType>vcpu</DesiredCapacityType><Instances>", 1)
		client := remote.client()
		require.ErrorIs(t, client.WaitInService(t.Context(), groupName, asgclient.WaitOptions{}), errors.ErrUnsupported)
		require.NoError(t, client.TerminateAndDecrement(t.Context(), groupName, "i-a"))
		wantSize(t, client, "1/0..3/9")
	})
}

func TestRepeatingATerminateOfUnknownOutcome(t *testing.T) {
	for _, fault := range []string{"lost", "late", "contended"} { // applied, applied late, and not applied
		bubble(t, fault, func(t *testing.T) {
			remote := newScriptedServer(setup{Desired: 3, Max: 9, Dialect: dialect{RepeatDecrements: true}})
			client := asgclient.New(sdkFor(remote), asgclient.Options{})
			remote.arm(faults{Write: fault, Delay: window, Read: "stale", Staleness: window})
			require.NoError(t, client.Refresh(t.Context(), groupName))
			require.ErrorIs(t, client.TerminateAndDecrement(within(t, time.Second), groupName, "i-00000000"), asgclient.ErrOutcomeUnknown)
			wantSize(t, client, "0/2..3/9")
			require.NoError(t, client.TerminateAndDecrement(t.Context(), groupName, "i-00000000"))
			wantSize(t, client, "0/2/9")
			want(t, "terminations", remote.terminations()["i-00000000"], 1)
		})
	}
}

func TestABatchRefusedAtMinLeavesAnExactSize(t *testing.T) {
	for size, partial := range map[string]bool{"2/3/9": false, "2/2/9": true} {
		bubble(t, fmt.Sprint("partial ", partial), func(t *testing.T) {
			remote := newScriptedServer(setup{Min: 2, Desired: 3, Max: 9, Dialect: dialect{PartialBatches: partial}})
			client := asgclient.New(sdkFor(remote), asgclient.Options{})
			require.ErrorIs(t, client.TerminateAndDecrement(t.Context(), groupName, "i-00000000", "i-00000001"), asgclient.ErrBelowMin)
			wantSize(t, client, size)
		})
	}
}

func TestANewInstanceIsNotMistakenForOneThatHasGone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		remote := newScriptedServer(setup{Max: 9})
		client := asgclient.New(sdkFor(remote), asgclient.Options{})
		remote.arm(faults{Read: "stale", Staleness: window})
		require.NoError(t, client.Grow(t.Context(), groupName, 1))
		require.NoError(t, client.TerminateAndDecrement(t.Context(), groupName, "i-00000000", "i-0000dead"))
		want(t, "state", remote.truth().state("i-00000000"), "Terminating")
		wantSize(t, client, "0/0/9")
	})
}
