package ec2

import (
	"errors"
	"maps"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/asgkit/asgkit/fake/internal/apimodel"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

var operations = map[string]preparer{
	"DescribeInstances":      read((*Service).describeInstances),
	"DescribeInstanceStatus": read((*Service).describeInstanceStatus),
	"RunInstances":           write((*Service).runInstances),
	"StartInstances":         write((*Service).startInstances),
	"StopInstances":          write((*Service).stopInstances),
	"TerminateInstances":     write((*Service).terminateInstances),

	"CreateFleet":    write((*Service).createFleet),
	"DeleteFleets":   write((*Service).deleteFleets),
	"DescribeFleets": read((*Service).describeFleets),

	"CreateTags":   write((*Service).createTags),
	"DeleteTags":   write((*Service).deleteTags),
	"DescribeTags": read((*Service).describeTags),

	"CreateLaunchTemplate":           write((*Service).createLaunchTemplate),
	"CreateLaunchTemplateVersion":    write((*Service).createLaunchTemplateVersion),
	"DeleteLaunchTemplate":           write((*Service).deleteLaunchTemplate),
	"DeleteLaunchTemplateVersions":   write((*Service).deleteLaunchTemplateVersions),
	"DescribeLaunchTemplates":        read((*Service).describeLaunchTemplates),
	"DescribeLaunchTemplateVersions": read((*Service).describeLaunchTemplateVersions),
	"ModifyLaunchTemplate":           write((*Service).modifyLaunchTemplate),

	"DeleteVolume":    write((*Service).deleteVolume),
	"DescribeVolumes": read((*Service).describeVolumes),

	"DescribeAvailabilityZones":     read((*Service).describeAvailabilityZones),
	"DescribeInstanceTypes":         read((*Service).describeInstanceTypes),
	"DescribeInstanceTypeOfferings": read((*Service).describeOfferings),

	"DeregisterImage": write((*Service).deregisterImage),
	"DescribeImages":  read((*Service).describeImages),
	"RegisterImage":   write((*Service).registerImage),

	"CreateVpc":                 write((*Service).createVPC),
	"DeleteVpc":                 write((*Service).deleteVPC),
	"DescribeVpcs":              read((*Service).describeVPCs),
	"DescribeVpcAttribute":      read((*Service).describeVPCAttribute),
	"ModifyVpcAttribute":        write((*Service).modifyVPCAttribute),
	"CreateSubnet":              write((*Service).createSubnet),
	"DeleteSubnet":              write((*Service).deleteSubnet),
	"DescribeSubnets":           read((*Service).describeSubnets),
	"ModifySubnetAttribute":     write((*Service).modifySubnetAttribute),
	"DescribeNetworkInterfaces": read((*Service).describeNetworkInterfaces),

	"CreateSecurityGroup":           write((*Service).createSecurityGroup),
	"DeleteSecurityGroup":           write((*Service).deleteSecurityGroup),
	"DescribeSecurityGroups":        read((*Service).describeSecurityGroups),
	"DescribeSecurityGroupRules":    read((*Service).describeSecurityGroupRules),
	"AuthorizeSecurityGroupIngress": write(authorize(false)),
	"AuthorizeSecurityGroupEgress":  write(authorize(true)),
	"RevokeSecurityGroupIngress":    write(revoke(false)),
	"RevokeSecurityGroupEgress":     write(revoke(true)),
}

// Operations returns the names of the operations that are modelled, sorted.
func Operations() []string { return slices.Sorted(maps.Keys(operations)) }

// Prepare decodes a request. It touches no state, so it needs no lock.
func (s *Service) Prepare(action string, params url.Values) (query.Operation, error) {
	prepare, ok := operations[action]
	if !ok {
		return query.Operation{}, query.Unmodelled("the EC2 operation %s", query.Quote(action))
	}
	return prepare(s, action, params)
}

type preparer func(s *Service, action string, params url.Values) (query.Operation, error)

// request is embedded in every input.
type request struct{ DryRun bool }

func (r request) isDryRun() bool { return r.DryRun }

// validate makes the checks that need no state. Inputs that have some override it.
func (request) validate() error { return nil }

type input interface {
	isDryRun() bool
	validate() error
}

func decode[In input](action string, params url.Values) (In, error) {
	var in In
	if err := query.DecodeEC2(params, &in); err != nil {
		return in, err
	}
	if err := checkModel(action, params); err != nil {
		return in, err
	}
	return in, in.validate()
}

// checkModel words the first way in which a request breaks EC2's API model. It leaves to the operations the members
// for which EC2 has words of its own.
func checkModel(action string, params url.Values) error {
	for _, v := range apimodel.CheckEC2(action, params) {
		switch {
		case v.Parameter == "LaunchTemplateData": // SDKs send nothing for an empty one, which a new version may have
		case v.Kind == apimodel.Absent:
			return missing(v.Parameter)
		case v.Parameter == "MaxResults", strings.Contains(v.Parameter, "LaunchTemplateName"):
		case strings.HasSuffix(v.Parameter, ".ResourceType") && v.Value != "":
			return texts.EC2NotTaggable.Err(v.Value)
		case !strings.HasSuffix(v.Parameter, ".ResourceType"):
			return texts.EC2BreaksModel.Err(query.Quote(v.Value), v.Parameter, constraints[v.Kind], v.Want)
		}
	}
	return nil
}

var constraints = map[apimodel.Kind]string{
	apimodel.TooLong: "have a length of at most", apimodel.TooShort: "have a length of at least",
	apimodel.TooLarge: "be at most", apimodel.TooSmall: "be at least",
	apimodel.NoMatch: "match", apimodel.NotInEnum: "be one of",
}

// reading is the standpoint of a Describe call.
type reading struct {
	at       time.Time // earlier than now in a stale read
	pageSize int
	reverse  bool
}

func read[In input](describe func(*Service, reading, In) (any, error)) preparer {
	return func(s *Service, action string, params url.Values) (query.Operation, error) {
		in, err := decode[In](action, params)
		if err != nil {
			return query.Operation{}, err
		}
		return query.Operation{ReadOnly: true, Run: func(env query.Env) (query.Reply, error) {
			s.forget(env.Now)
			output, err := describe(s, reading{at: env.Now.Add(-env.Stale), pageSize: env.PageSize, reverse: env.Reverse}, in)
			switch {
			case err != nil:
				return nil, err
			case in.isDryRun():
				return nil, texts.EC2DryRun.Err()
			}
			return reply(action, output), nil
		}}, nil
	}
}

// change carries out a write that has passed every check, and returns its output. Splitting a write in two is what
// makes a refused call, and a dry run, change nothing.
type change func() (output any)

func write[In input](check func(*Service, query.Env, In) (change, error)) preparer {
	return func(s *Service, action string, params url.Values) (query.Operation, error) {
		in, err := decode[In](action, params)
		if err != nil {
			return query.Operation{}, err
		}
		token, err := tokenOf(action, params)
		if err != nil {
			return query.Operation{}, err
		}
		return query.Operation{Run: func(env query.Env) (query.Reply, error) {
			s.forget(env.Now)
			if first, ok := s.tokens.uses[token.key]; ok && !in.isDryRun() {
				return first.replay(token)
			}
			apply, err := check(s, env, in)
			switch {
			case errors.Is(err, ErrPartlyApplied):
				apply()
				return nil, err
			case err != nil:
				return nil, refusalIn(err)
			case in.isDryRun():
				return nil, texts.EC2DryRun.Err()
			}
			output := apply()
			s.tokens.remember(token, output)
			return reply(action, output), nil
		}}, nil
	}
}

func reply(action string, output any) query.Reply {
	return func(buf []byte, requestID string) []byte {
		return query.AppendEC2Result(buf, action, requestID, output)
	}
}

// done is the output of a write that has nothing to report.
func done() any { return struct{ Return bool }{true} }
