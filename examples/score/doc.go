// Package score measures the harness as a required check. Its tests hold four polling loops, each with regressions and
// harmless changes behind a switch. `make score` records a baseline for each loop, checks every change against it, and
// prints how many were caught, missed and falsely red. A plain go test only checks that the unchanged loops pass.
//
// The changes are mistakes and edits that people make, whether or not the harness can see them. A miss stays on the list.
package score
