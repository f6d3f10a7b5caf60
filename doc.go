// Package asgkit is a library for people who write autoscalers and operators on EC2 Auto Scaling groups.
// It has no code of its own:
//
//   - [github.com/asgkit/asgkit/capacity] holds the rules by which a group's capacity moves, as pure values.
//   - [github.com/asgkit/asgkit/asgclient] is a thin SDK wrapper whose cached range holds the true size, as
//     long as it is the group's only writer and AWS lags by no more than its window.
//   - [github.com/asgkit/asgkit/fake] models Auto Scaling and the services that touch its instances, for
//     real SDK clients, in process or as the server asgfake.
//   - [github.com/asgkit/asgkit/proptest] finds capacity bugs in your controller, and shrinks each to a few steps.
//
// Nothing here has run against AWS. docs/fidelity.md gives the evidence for each rule, and says which are assumed.
package asgkit
