// Package ec2 is the EC2 view of the fake's instances, with the launch templates, fleets, images, volumes and
// networks around them.
//
// It knows nothing of how groups work: groups tell it what they launch and move, and hear through a Listener what was done to
// their members behind their backs. It has no timers either, since a state is worked out from the time of asking.
package ec2

import (
	"cmp"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake/internal/query"
)

// Version is the API version that EC2 requests carry.
const Version = "2016-11-15"

// Options configures a Service.
type Options struct {
	Account       query.Account
	InstanceTypes []InstanceType // added to the built-in table, or in place of an entry with the same name
	Quota         int            // most instances alive at once; 0 means 200,000
	// Boot and Shutdown are how long EC2's own operations leave an instance pending, and shutting-down or stopping.
	Boot, Shutdown time.Duration
}

// Listener hears of the EC2 calls that concern a group. It may call back into the Service.
type Listener interface {
	// MemberEnded reports TerminateInstances or StopInstances on a member.
	MemberEnded(now time.Time, group, instanceID string, stopped bool)
	// MemberStarted reports StartInstances on a stopped member.
	MemberStarted(now time.Time, instanceID string)
	// StoppedByPool reports whether a stopped instance is one that a warm pool stopped.
	StoppedByPool(instanceID string) bool
	// TemplateChanged reports a new or deleted version, a new default, or the deletion of the template.
	TemplateChanged(now time.Time, templateID string)
}

// Service is EC2 in one account and region. Only Prepare is safe for concurrent use.
type Service struct {
	// Feed reports the instances' changes of state, once it is started.
	Feed StateFeed

	opts     Options
	listener Listener
	ids      idSource
	types    []InstanceType // sorted by name
	tokens   recent[tokenKey, tokenUse]

	instances table[instance]
	alive     int
	ended     []*instance // those terminated or about to be, oldest first
	lastTags  launchTags
	// diskOwners holds the instances that may have volumes, which outlive the memory of the instance itself.
	diskOwners sequence[instance]

	fleets        table[fleet]
	fleetRecords  int
	fleetFailures []*capacity.LaunchFailure

	templates        table[template]
	templatesByName  map[string]*template
	templatesChanged bool

	images       table[image] // the account's own
	parameters   Parameters
	lastResolved struct{ from, to *Template }

	zones   []*Zone
	vpcs    table[vpc]
	subnets table[subnet]
	adopted int // how many unknown subnet ids have been taken in

	defaultVPC       *vpc
	securityGroups   table[securityGroup]
	rules            table[rule]
	gateways         table[gateway]
	routeTables      table[routeTable]
	associationsMade uint64
	uses             map[*[]string]bool        // the ids that other services use
	deletions        recent[string, time.Time] // of subnets, security groups, VPCs, gateways and images
}

// New returns a Service that has a default VPC with a subnet in each zone, and nothing else.
func New(opts Options) *Service {
	opts.Account.Region = cmp.Or(opts.Account.Region, "us-east-1")
	opts.Account.ID = cmp.Or(opts.Account.ID, "123456789012")
	opts.Quota = cmp.Or(opts.Quota, 200_000)
	s := &Service{
		opts:            opts,
		ids:             idSource{seed: opts.Account.Seed},
		types:           withTypes(opts.InstanceTypes),
		templatesByName: map[string]*template{},
	}
	s.createDefaultNetwork()
	return s
}

// Listen sets the one listener. A Service that answers requests must have one.
func (s *Service) Listen(l Listener) { s.listener = l }
