package autoscaling

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	sdk "github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"

	"github.com/asgkit/asgkit/fake/internal/texts"
	"github.com/asgkit/asgkit/internal/asg"
)

// maxReceipts is how many client tokens a group remembers. How long AWS does is not known.
const maxReceipts = 1000

// launchReceipt lets a repeated LaunchInstances get the first answer (SYNC-03).
type launchReceipt struct {
	in  *sdk.LaunchInstancesInput
	out *sdk.LaunchInstancesOutput
}

func launchInstances(c *call, g *group, in *sdk.LaunchInstancesInput) (*sdk.LaunchInstancesOutput, error) {
	if at := slices.IndexFunc(g.launches, func(r launchReceipt) bool { return *r.in.ClientToken == *in.ClientToken }); at >= 0 {
		if !reflect.DeepEqual(g.launches[at].in, in) {
			return nil, texts.LaunchTokenReused.Err()
		}
		return g.launches[at].out, nil
	}
	zone, err := c.zoneToLaunchIn(g, in)
	if err != nil {
		return nil, err
	}
	if len(in.SubnetIds) > 0 {
		g.pinnedSubnet = in.SubnetIds[0]
		defer func() { g.pinnedSubnet = "" }()
	}
	earlier := g.activities.latest()
	retry := in.RetryStrategy == types.RetryStrategyRetryWithGroupConfiguration
	if err := c.send(g, nil, asg.LaunchNow{Units: toInt(in.RequestedCapacity), Zone: zone, Retry: retry}); err != nil {
		return nil, err
	}
	out := &sdk.LaunchInstancesOutput{
		AutoScalingGroupName: &g.name, ClientToken: in.ClientToken,
		Instances: []types.InstanceCollection{}, Errors: []types.LaunchInstancesError{},
	}
	for id := earlier + 1; id <= g.activities.latest(); id++ {
		c.reportLaunch(g, g.activities.find(id), out)
	}
	g.launches = append(g.launches[max(len(g.launches)+1-maxReceipts, 0):], launchReceipt{in, out})
	return out, nil
}

// zoneToLaunchIn returns the one zone that a request names, or "" if it names none (SYNC-02).
func (s *Service) zoneToLaunchIn(g *group, in *sdk.LaunchInstancesInput) (string, error) {
	zones, err := s.zoneNames(in.AvailabilityZones, in.AvailabilityZoneIds)
	if err != nil {
		return "", err
	}
	for _, subnet := range in.SubnetIds {
		zone, _ := s.machines.KnownSubnet(subnet)
		if !slices.Contains(g.spec.subnets[zone.Name], subnet) {
			return "", texts.LaunchInOtherSubnet.Err(subnet, g.name)
		}
		zones = append(zones, zone.Name)
	}
	if len(distinct(zones)) > 1 {
		return "", texts.ZonesAndSubnets.Err()
	}
	return cmp.Or(zones...), nil
}

// reportLaunch adds the outcome of one launch activity to the reply.
func (s *Service) reportLaunch(g *group, a *activityEntry, out *sdk.LaunchInstancesOutput) {
	instance, _ := g.core.Instance(a.InstanceID)
	if a.Failure != nil {
		instance.Type, instance.Spot = a.Failure.InstanceType, a.Failure.SpotOnly
	}
	market := "OnDemand"
	if instance.Spot {
		market = "Spot"
	}
	collection := types.InstanceCollection{
		InstanceType: &instance.Type, MarketType: &market, SubnetId: aws.String(a.subnet),
		AvailabilityZone: aws.String(a.Zone), AvailabilityZoneId: aws.String(s.zoneID(a.Zone)),
	}
	if failure := a.Failure; failure != nil {
		code, _ := s.launchError(failure, g.spec)
		failed := types.LaunchInstancesError{ErrorCode: &code, ErrorMessage: &failure.Message}
		overlay(&failed, &collection)
		out.Errors = append(out.Errors, failed)
		return
	}
	at := slices.IndexFunc(out.Instances, func(other types.InstanceCollection) bool {
		return *other.InstanceType == instance.Type && *other.SubnetId == a.subnet
	})
	if at < 0 {
		at, out.Instances = len(out.Instances), append(out.Instances, collection)
	}
	out.Instances[at].InstanceIds = append(out.Instances[at].InstanceIds, a.InstanceID)
}
