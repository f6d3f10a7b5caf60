// Package sound holds controllers of many kinds that have no known bug, each with the hazards that it claims to survive.
// The harness must pass them all. They also show how to adapt each kind.
//
//	go test -C examples -v ./sound                                           # a few traces each
//	go test -C examples ./sound -rapid.checks=2000 -rapid.seed=7 -timeout 3h # the long run
package sound
