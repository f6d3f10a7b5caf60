// Package elb is Elastic Load Balancing, in both of its APIs, as far as it touches a group's instances: which of them
// are registered, healthy or draining. No traffic flows.
//
// A target group and a classic load balancer each have one [Registry], through which Auto Scaling registers and
// deregisters its instances. There are no timers: a target's state is worked out from the time of asking.
package elb

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/asgkit/asgkit/fake/internal/ec2"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// Service is Elastic Load Balancing in one account and region. Only Prepare and PrepareClassic are safe for concurrent use.
type Service struct {
	account  query.Account
	machines *ec2.Service

	// The maps are made on first use, since most clouds need none. The first three are by ARN, the fourth by name.
	targetGroups  map[string]*targetGroup
	loadBalancers map[string]*loadBalancer
	listeners     map[string]*listener
	classics      map[string]*classicBalancer
	// registries are those of target groups, by ARN, and of classic load balancers, by name. A deleted one is nil.
	registries map[string]*Registry
	// failing holds the instances that fail health checks.
	failing map[string]bool
	idsMade int
}

// New returns a Service with no load balancers, whose instances are those of machines.
func New(account query.Account, machines *ec2.Service) *Service {
	return &Service{account: account, machines: machines}
}

// newID returns 16 hex digits that follow from the seed.
func (s *Service) newID() string {
	s.idsMade++
	return strings.ReplaceAll(s.account.UUID("elasticloadbalancing", s.idsMade), "-", "")[:16]
}

func (s *Service) newARN(resource string) string {
	return s.account.ARN("elasticloadbalancing", resource+"/"+s.newID())
}

// resourceOf returns what follows the account in an ARN.
func resourceOf(arn string) string { return arn[strings.LastIndexByte(arn, ':')+1:] }

// front is how a load balancer of any kind shows itself. It never changes.
type front struct {
	LoadBalancerName, DNSName, Scheme string
	CreatedTime                       time.Time
}

func (c call) newFront(name, scheme string) front {
	host := fmt.Sprintf("%s-%.10s.%s.elb.amazonaws.com", name, c.newID(), c.account.Region)
	if scheme == "internal" {
		host = "internal-" + host
	}
	return front{name, host, cmp.Or(scheme, "internet-facing"), c.Now}
}

// hostedZone stands in for the id that AWS gives each region's load balancers.
const hostedZone = "Z00000000000000"

var namePattern = regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9-]{0,30}[A-Za-z0-9])?$`)

func checkName(name string) error { return texts.ELBBadName.If(!namePattern.MatchString(name), name) }
