package elb

import (
	"cmp"
	"net/netip"
	"strconv"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/ec2"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

type targetsInput struct{ Targets []targetXML }

// targetXML takes an AvailabilityZone, which only an address outside the VPC needs, and which changes nothing here.
type targetXML struct {
	ID               string `wire:"Id"`
	Port             int
	AvailabilityZone string
}

// checkForm refuses a target that does not have the form of the group's type.
func (g *targetGroup) checkForm(targets []targetXML) error {
	for _, t := range targets {
		_, err := netip.ParseAddr(t.ID)
		if g.registry.byIP && err != nil || !g.registry.byIP && !strings.HasPrefix(t.ID, "i-") {
			return texts.ELBBadTarget.Err(t.ID, g.settings.TargetType)
		}
		if !g.registry.byIP && t.AvailabilityZone != "" {
			return texts.ELBBadMember.Err("A target with an AvailabilityZone", "an address")
		}
	}
	return nil
}

var sharedAddresses = netip.MustParsePrefix("100.64.0.0/10") // RFC 6598

// reaches reports whether an address can be a target (LB-23). No VPC here has IPv6, so any such address will do for that.
func (c call) reaches(g *targetGroup, address netip.Addr) bool {
	if g.settings.IPAddressType == "ipv6" || address.Is6() {
		return g.settings.IPAddressType == "ipv6" && address.Is6()
	}
	return address.IsPrivate() || sharedAddresses.Contains(address) || c.machines.InVPC(g.settings.VpcID, address)
}

func (g *targetGroup) portOf(t targetXML) int { return cmp.Or(t.Port, g.registry.port) }

func registerTargets(c call, g *targetGroup, in *targetsInput) (any, error) {
	if err := g.checkForm(in.Targets); err != nil {
		return nil, err
	}
	var notRunning []string
	for _, t := range in.Targets {
		switch machine, _ := c.machines.Instance(c.Now, t.ID); {
		case g.registry.byIP && !c.reaches(g, netip.MustParseAddr(t.ID)):
			return nil, texts.ELBTargetNotPrivate.Err(t.ID, g.settings.IPAddressType)
		case g.registry.byIP:
		case machine.State != ec2.Running:
			notRunning = append(notRunning, "'"+t.ID+"'")
		case !g.registry.Suits(machine.Subnet):
			return nil, texts.ELBTargetInOtherVPC.Err(t.ID, g.registry.vpc)
		}
	}
	if len(notRunning) > 0 {
		return nil, texts.ELBTargetsNotRunning.Err(strings.Join(notRunning, ", "))
	}
	for _, t := range in.Targets {
		g.registry.register(c.Now, t.ID, g.portOf(t))
	}
	return nil, nil
}

// deregisterTargets passes over a target that is not registered (LB-13).
func deregisterTargets(c call, g *targetGroup, in *targetsInput) (any, error) {
	if err := g.checkForm(in.Targets); err != nil {
		return nil, err
	}
	for _, t := range in.Targets {
		g.registry.deregister(c.Now, t.ID, g.portOf(t))
	}
	return nil, nil
}

type targetHealthXML struct {
	Target          targetXML
	HealthCheckPort string
	TargetHealth    targetHealth
}

type targetHealth struct{ State, Reason, Description string }

var targetHealths = [...]targetHealth{
	initial:        {"initial", "Elb.RegistrationInProgress", texts.ELBTargetInitial.With()},
	healthy:        {State: "healthy"},
	unhealthy:      {"unhealthy", "Target.FailedHealthChecks", texts.ELBTargetUnhealthy.With()},
	draining:       {"draining", "Target.DeregistrationInProgress", texts.ELBTargetDraining.With()},
	notInUse:       {"unused", "Target.NotInUse", texts.ELBTargetNotInUse.With()},
	zoneNotEnabled: {"unused", "Target.NotInUse", texts.ELBTargetZoneNotEnabled.With()},
	stopped:        {"unused", "Target.InvalidState", texts.ELBTargetInState.With("stopped")},
	shuttingDown:   {"unused", "Target.InvalidState", texts.ELBTargetInState.With("terminated")},
	notRegistered:  {"unused", "Target.NotRegistered", texts.ELBTargetNotRegistered.With()},
	terminated:     {"unused", "Target.NotRegistered", texts.ELBTargetNotRegistered.With()},
}

// describeTargetHealth answers for each target that is named, registered or not (LB-11).
func describeTargetHealth(c call, g *targetGroup, in *targetsInput) (any, error) {
	describe := func(id string, port int, s state) targetHealthXML {
		checkPort := g.settings.HealthCheckPort
		if checkPort == "traffic-port" {
			checkPort = strconv.Itoa(port)
		}
		return targetHealthXML{targetXML{ID: id, Port: port}, checkPort, targetHealths[s]}
	}
	described := api.Each(in.Targets, func(t targetXML) targetHealthXML {
		return describe(t.ID, g.portOf(t), g.registry.stateOf(c.Now, g.registry.find(t.ID, g.portOf(t))))
	})
	if len(in.Targets) == 0 {
		described = list(c.Now, &g.registry, describe)
	}
	return struct{ TargetHealthDescriptions []targetHealthXML }{described}, g.checkForm(in.Targets)
}
