package ec2

import (
	"net/http"
	"net/url"
	"time"

	"github.com/asgkit/asgkit/fake/internal/query"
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

	"CreateSubnet":              write((*Service).createSubnet),
	"CreateVpc":                 write((*Service).createVPC),
	"DescribeAvailabilityZones": read((*Service).describeAvailabilityZones),
	"DescribeInstanceTypes":     read((*Service).describeInstanceTypes),
	"DescribeSubnets":           read((*Service).describeSubnets),
	"DescribeVpcs":              read((*Service).describeVPCs),
}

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

func decode[In input](params url.Values) (In, error) {
	var in In
	if err := query.DecodeEC2(params, &in); err != nil {
		return in, err
	}
	return in, in.validate()
}

// reading is the standpoint of a Describe call.
type reading struct {
	at       time.Time // earlier than now in a stale read
	pageSize int
	reverse  bool
}

func read[In input](describe func(*Service, reading, In) (any, error)) preparer {
	return func(s *Service, action string, params url.Values) (query.Operation, error) {
		in, err := decode[In](params)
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
				return nil, dryRunPassed()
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
		in, err := decode[In](params)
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
			case err != nil:
				return nil, err
			case in.isDryRun():
				return nil, dryRunPassed()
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

func dryRunPassed() error {
	return query.Errorf(http.StatusPreconditionFailed, "DryRunOperation",
		"Request would have succeeded, but DryRun flag is set.")
}
