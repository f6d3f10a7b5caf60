package rules_test

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// TestWrongExpectationsFail shows that each kind of check can fail, and says why.
func TestWrongExpectationsFail(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ steps, want string }{
		{"is 0/1/4 InService*2", "the group is 0/2/4"},
		{"is gone", "the group is 0/2/4"},
		{"is 0/2/4 InService", `got ["InService" "InService"]`},
		{"is 0/2/4 i1=Standby InService", "no instance is i1=Standby"},
		{"is 0/2/4 i1=InService i1=InService", "no instance is i1=InService"},
		{"pool Warmed:Stopped", "got []"},
		{"zones a b", `got ["a" "a"]`},
		{"machine i1 stopped", `got "running"`},
		{"activities 1 Launching {*}", "2 match"},
		{"activity Launching\n  Progress = 100", "no such activity"},
		{"refresh\n  Status absent", "found 0"},

		{"desired 5\nis 0/2/4 InService*2", "refused: 400 ValidationError"},
		{"desired 3\n  ! VE {*}", "the call succeeded"},
		{"desired 5\n  ! VE New SetDesiredCapacity value 5", "is above max"},
		{"desired 5\n  ! 500 ValidationError {*}", `got "400`},
		{"group\n  MaxSize = 5", `got "4"`},
		{"group\n  MaxSize != {n}", `got "4"`},
		{"group\n  MaxSize absent", "it is present"},
		{"group\n  Misspelt absent", "no reply has a member Misspelt"},
		{"group\n  WarmPoolConfiguration.MinSize absent", "so is WarmPoolConfiguration"},
		{"desired five\n  ! VE {*}", "in so many words"},
		{"SetDesiredCapacity web\n  ! VE {*}", "in so many words"},
		{"group\n  Misspelt =", "it is absent"},
		{"group\n  Misspelt != 4", "it is absent"},
		{"group\n  Instances.*.InstanceId ~ {i1}", "got ["},
		{"group\n  MaxSize = {misspelt}", "nothing is named"},
		{"group\n  MaxSize != {misspelt}", "nothing is named"},
		{"group\n  MaxSize is 4", "unknown operator"},
		{"terminate i9\n  ! VE {*}", "nothing is named"},
		{"settle\n  MaxSize = 4", "nothing to check"},

		{"desired 3\nwithin 1s is 0/3/4 InService*3", "got ["},
		{"desired 3\nwithin 1m..2m is 0/3/4 InService*3", "it took only"},
		{"desired 3\nduring 1m is 0/3/4 InService*2", "Pending"},
		{"desired 3\nover 1m InService=2..2", "InService:2..3"},
		{"terminate i1\nover 1m live=2..", "live:1.."},
		{"repeat 5 desired {count}\nis gone", "value 5 is above max"},
		{"inject launch-failure\ndesired 3\nsettle\nis gone", "still busy"},
		{"inject refusal Misspelt=1\nis gone", "no field Misspelt"},
		{"desired 3 Tags=[(Key=a\nis gone", "where Key= should be"},
		{"misspelt\nis gone", "unknown command"},
		{"desired 3", "checks nothing"},
	} {
		all := map[string][]transcript{}
		err := parseTranscripts("test", "== SET-00\ngiven 0/2/4\n"+c.steps, all)
		if err == nil {
			err = play(t.Context(), all["SET-00"][0], 0)
		}
		require.ErrorContains(t, err, c.want, c.steps)
	}
}
