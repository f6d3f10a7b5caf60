// Package bugs holds 30 capacity bugs, each as a small controller written afresh, with and without its fix. Of these, 25
// are reductions of bugs that real controllers shipped. The harness must find each bug by search, and pass each fix.
// docs/bugs.md has the results.
//
//	go test -C examples -v ./bugs -run 'TestBugs/07'   # the story of one
//	go test -C examples ./bugs -seeds 20 -timeout 3h   # every case on 20 seeds
package bugs
