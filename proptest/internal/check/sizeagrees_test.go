package check_test

import "testing"

func TestSizeAgrees(t *testing.T) {
	expect(t, "SizeAgrees", `start; Describe; believes 3`, []testCase{
		{"a cache that follows its writes", `
			grow 1; SetDesired: desired 4; believes 4
			remove a; Terminate a: decrement 1, a Terminating; believes 3`},
		{"a write that the cache misses", `
			grow 1; Describe; SetDesired: desired 4; believes 3
				=> too low | by Grow [SetDesiredCapacity] | capacity is 3, but it is 4`},
		{"a refused write that the cache takes in", `
			grow 3; SetDesired refused; fails; believes 6  => too high`},
		{"a range that holds the truth", `
			refresh; believes 2..4
			refresh; believes 3..4
			refresh; believes 2..3`},
		{"a range that is above it", `refresh; believes 4..5  => too high | is 4..5`},
		{"a range that is below it", `refresh; believes 1..2  => too low`},
		{"staying wrong is no news", `
			refresh; believes 2  => too low
			grow 1; SetDesired: desired 4; believes 3`},
		{"going further wrong is news", `
			refresh; believes 2  => too low
			refresh; believes 1  => too low`},
		{"so is a refresh that leaves it wrong by another amount", `
			refresh; believes 2  => too low
			other-grow 1; believes 2
			refresh; Describe; believes 2  => too low`},
		{"a step after which it was not asked", `
			grow 1; SetDesired: desired 4
			refresh; believes 3  => too low`},
		{"a step that never ends", `grow 1; SetDesired: desired 4; believes 3; hangs`},
		{"a group that is being deleted, or has gone", `
			do; Delete: deleting; believes 3
			wait 1m; later: deleted; believes 3`},
		{"each driven group has its own belief", `
			driven batch 0/1/5 x
			other-grow 1; believes 3; believes 1 in=batch
			grow 1 in=batch; SetDesired: desired 2; believes 3 in=workers; believes 1
				=> too low | capacity of batch is 1`},
		{"a request that upsets another group's belief", `
			driven batch 0/1/5 x
			grow 1 in=batch; SetDesired: desired 2; believes 4 in=workers; believes 2
				=> too high | capacity of workers is 4`},
		{"with two groups the first is named too", `
			driven batch 0/1/5 x
			refresh; believes 2  => too low | capacity of workers is 2`},
		{"a stale read is no excuse for undoing a write that was acknowledged", `
			grow 1; SetDesired: desired 4; believes 4
			refresh; Describe stale-read; believes 3  => too low`},
		{"two callers are judged once both have returned", `
			grow 1; meanwhile grow 1; SetDesired: desired 4; second SetDesired: desired 5; believes 4  => too low`},
	})
}
