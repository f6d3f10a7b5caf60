package ec2

import (
	"net/http"
	"strings"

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

func refuse(code, format string, args ...any) error {
	return query.Errorf(http.StatusBadRequest, code, format, args...)
}

func invalidValue(format string, args ...any) error {
	return refuse("InvalidParameterValue", format, args...)
}

func invalidCombination(format string, args ...any) error {
	return refuse("InvalidParameterCombination", format, args...)
}

func missing(parameter string) error {
	return refuse("MissingParameter", "The request must contain the parameter %s", parameter)
}

func checkRange(what string, n, least, most int) error {
	if n < least || n > most {
		return texts.EC2OutOfRange.Err(what, least, most, n)
	}
	return nil
}

// kind is a kind of resource, with the words that EC2 uses when it cannot find one.
type kind struct {
	name                string // as in a tag specification
	prefix              string // of its ids; empty where any name is well formed
	notFound, malformed string // error codes
	one, several        string // messages
}

var (
	instanceKind = kind{
		"instance", "i-", "InvalidInstanceID.NotFound", "InvalidInstanceID.Malformed",
		"The instance ID '%s' does not exist", "The instance IDs '%s' do not exist",
	}
	volumeKind = kind{
		"volume", "vol-", "InvalidVolume.NotFound", "InvalidVolumeID.Malformed",
		"The volume '%s' does not exist.", "The volumes '%s' do not exist.",
	}
	templateKind = kind{
		"launch-template", "lt-", "InvalidLaunchTemplateId.NotFound", "InvalidLaunchTemplateId.Malformed",
		"The specified launch template, with template ID %s, does not exist.",
		"The specified launch templates, with template IDs %s, do not exist.",
	}
	vpcKind = kind{
		"vpc", "vpc-", "InvalidVpcID.NotFound", "InvalidVpcID.Malformed",
		"The vpc ID '%s' does not exist", "The vpc IDs '%s' do not exist",
	}
	subnetKind = kind{
		"subnet", "subnet-", "InvalidSubnetID.NotFound", "InvalidSubnetID.Malformed",
		"The subnet ID '%s' does not exist", "The subnet IDs '%s' do not exist",
	}
	fleetKind = kind{
		name: "fleet", notFound: "InvalidFleetId.NotFound",
		one: "The fleet ID '%s' does not exist", several: "The fleet IDs '%s' do not exist",
	}
	templateNameKind = kind{
		notFound: "InvalidLaunchTemplateName.NotFoundException",
		one:      "The specified launch template, with template name %s, does not exist.",
		several:  "The specified launch templates, with template names %s, do not exist.",
	}
	zoneKind = kind{
		notFound: "InvalidParameterValue",
		one:      "Invalid availability zone: [%s]", several: "Invalid availability zones: [%s]",
	}
	typeKind = kind{
		notFound: "InvalidInstanceType",
		one:      "The following supplied instance types do not exist: [%s]",
		several:  "The following supplied instance types do not exist: [%s]",
	}
)

// absent is the error for ids that name nothing.
func (k kind) absent(ids ...string) error {
	for _, id := range ids {
		if !k.wellFormed(id) {
			return refuse(k.malformed, "Invalid id: %s", query.Quote(id))
		}
	}
	if len(ids) == 1 {
		return refuse(k.notFound, k.one, ids[0])
	}
	return refuse(k.notFound, k.several, strings.Join(ids, ", "))
}

func (k kind) wellFormed(id string) bool {
	digits, ok := strings.CutPrefix(id, k.prefix)
	return k.prefix == "" || ok && (len(digits) == 8 || len(digits) == 17) && strings.Trim(digits, hexDigits) == ""
}

// findAll looks up each distinct id. As in EC2, one that names nothing fails the whole call.
func findAll[T any](k kind, ids []string, find func(id string) (T, bool)) ([]T, error) {
	found := make([]T, 0, len(ids))
	seen := make(map[string]bool, len(ids))
	var absent []string
	for _, id := range ids {
		if seen[id] {
			continue
		}
		seen[id] = true
		if item, ok := find(id); ok {
			found = append(found, item)
		} else {
			absent = append(absent, id)
		}
	}
	if len(absent) > 0 {
		return nil, k.absent(absent...)
	}
	return found, nil
}
