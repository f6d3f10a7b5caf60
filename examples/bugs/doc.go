// Package bugs holds 25 capacity bugs that real controllers shipped, each as a small controller written afresh, with
// and without its fix. The harness must find each bug by search, and pass each fix. docs/bugs.md has the results.
//
//	go test -C examples -v ./bugs -run 'TestBugs/07'   # the story of one
//	go test -C examples ./bugs -seeds 20 -timeout 1h   # every case on 20 seeds
package bugs
