package ec2

import (
	"cmp"
	"strings"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// AppendError appends e in EC2's envelope.
func AppendError(buf []byte, e *query.Error, requestID string) []byte {
	buf = append(buf, "<Response><Errors><Error>"...)
	buf = query.AppendElement(buf, "Code", e.Code)
	buf = query.AppendElement(buf, "Message", e.Message)
	buf = append(buf, "</Error></Errors>"...)
	buf = query.AppendElement(buf, "RequestID", requestID)
	return append(buf, "</Response>"...)
}

// refuse words the first way in which a request breaks EC2's API model. It leaves to the operations the members for
// which EC2 has words of its own.
func refuse(violations []api.Violation) error {
	for _, v := range violations {
		switch {
		case v.Parameter == "LaunchTemplateData": // SDKs send nothing for an empty one, which a new version may have
		case v.Kind == api.Absent, v.Kind == api.TooShort && v.Value == "[]":
			return texts.EC2Missing.Err(v.Parameter)
		case v.Parameter == "MaxResults", strings.Contains(v.Parameter, "LaunchTemplateName"):
		case strings.HasSuffix(v.Parameter, ".ResourceType") && v.Value != "":
			return texts.EC2NotTaggable.Err(v.Value)
		case !strings.HasSuffix(v.Parameter, ".ResourceType"):
			return texts.EC2BreaksModel.Err(query.Quote(v.Value), v.Parameter, constraints[v.Kind], v.Want)
		}
	}
	return nil
}

var constraints = map[api.Kind]string{
	api.TooLong: "have a length of at most", api.TooShort: "have a length of at least",
	api.TooLarge: "be at most", api.TooSmall: "be at least", api.NoMatch: "match", api.NotInEnum: "be one of",
}

func checkRange(what string, n, lowest, highest int) error {
	return texts.EC2OutOfRange.If(n < lowest || n > highest, what, lowest, highest, n)
}

// kind is a kind of resource, with what EC2 says when it cannot find one.
type kind struct {
	name                string // as in a tag specification or an ARN
	prefix              string // of its ids; empty where any name is well formed
	malformed, notFound texts.Text
	severalNotFound     texts.Text // if it differs
}

var (
	instanceKind = kind{"instance", "i-", texts.EC2InstanceMalformed, texts.EC2InstanceNotFound, texts.EC2InstancesNotFound}
	imageKind    = kind{"image", "ami-", texts.EC2ImageMalformed, texts.EC2ImageNotFound, texts.EC2ImagesNotFound}

	volumeKind        = newKind("volume", "vol-", texts.EC2VolumeMalformed, texts.EC2VolumeNotFound)
	templateKind      = newKind("launch-template", "lt-", texts.EC2TemplateMalformed, texts.EC2TemplateNotFound)
	vpcKind           = newKind("vpc", "vpc-", texts.EC2VPCMalformed, texts.EC2VPCNotFound)
	subnetKind        = newKind("subnet", "subnet-", texts.EC2SubnetMalformed, texts.EC2SubnetNotFound)
	securityGroupKind = newKind("security-group", "sg-", texts.EC2GroupMalformed, texts.EC2GroupNotFound)
	ruleKind          = newKind("security-group-rule", "sgr-", texts.EC2RuleMalformed, texts.EC2RuleNotFound)
	interfaceKind     = newKind("network-interface", "eni-", texts.EC2InterfaceMalformed, texts.EC2InterfaceNotFound)
	gatewayKind       = newKind("internet-gateway", "igw-", texts.EC2GatewayMalformed, texts.EC2GatewayNotFound)
	routeTableKind    = newKind("route-table", "rtb-", texts.EC2RouteTableMalformed, texts.EC2RouteTableNotFound)

	fleetKind = kind{name: "fleet", notFound: texts.EC2FleetNotFound}
	zoneKind  = kind{notFound: texts.EC2ZoneNotFound}
	typeKind  = kind{notFound: texts.EC2TypesNotFound}
)

func newKind(name, prefix string, malformed, notFound texts.Text) kind {
	return kind{name: name, prefix: prefix, malformed: malformed, notFound: notFound}
}

func (s *Service) arn(k kind, id string) string {
	return s.opts.Account.ARN("ec2", k.name+"/"+id)
}

// absent is the error for ids that name nothing.
func (k kind) absent(ids ...string) error {
	for _, id := range ids {
		if !k.wellFormed(id) {
			return k.malformed.Err(id)
		}
	}
	if len(ids) == 1 {
		return k.notFound.Err(ids[0])
	}
	return cmp.Or(k.severalNotFound, k.notFound).Err(strings.Join(ids, ", "))
}

func (k kind) wellFormed(id string) bool {
	digits, ok := strings.CutPrefix(id, k.prefix)
	return k.prefix == "" || ok && (len(digits) == 8 || len(digits) == 17) && strings.Trim(digits, hexDigits) == ""
}

// findOne looks up the id that a required parameter holds.
func findOne[T any](c call, k kind, parameter, id string, get func(id string) *T) (*T, error) {
	switch item := get(id); {
	case id == "":
		return nil, texts.EC2Missing.Err(parameter)
	case item == nil || !resourceOf(item).existedAt(c.asOf()):
		return nil, k.absent(id)
	default:
		return item, nil
	}
}

// findAll looks up each distinct id. As in EC2, one that names nothing fails the whole call.
func findAll[T any](c call, k kind, ids []string, get func(id string) *T) (found []*T, err error) {
	seen := make(map[string]bool, len(ids))
	var absent []string
	for _, id := range ids {
		switch item := get(id); {
		case seen[id]:
		case item == nil || !resourceOf(item).existedAt(c.asOf()):
			absent = append(absent, id)
		default:
			found = append(found, item)
		}
		seen[id] = true
	}
	if len(absent) > 0 {
		return nil, k.absent(absent...)
	}
	return found, nil
}
