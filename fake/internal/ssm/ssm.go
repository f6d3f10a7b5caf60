// Package ssm is the part of Systems Manager's Parameter Store that names images: AWS's public parameters, and the
// account's own, which a launch template can refer to.
package ssm

import (
	"cmp"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/asgkit/asgkit/fake/internal/awsjson"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// Target begins the X-Amz-Target header of a request.
const Target = "AmazonSSM"

// SSM's limits, for the standard tier.
const (
	maxParameters   = 10_000
	maxVersionsKept = 100
	maxNamesInAGet  = 10
	maxNameLength   = 1011
	maxValueBytes   = 4096
)

// Options configures a Service.
type Options struct {
	Region, Account string
	// Public returns the value of one of AWS's parameters and when it was published, or "" if AWS has no such
	// parameter. Its error is for a name of which it cannot say.
	Public func(name string) (value string, published time.Time, err error)
}

// Service is Parameter Store in one account and region. Only PrepareJSON is safe for concurrent use.
type Service struct {
	opts       Options
	parameters map[string][]parameterJSON // the versions that are kept, oldest first
	deleted    map[string]bool
	changed    bool
}

// New returns a Service with only the public parameters.
func New(opts Options) *Service { return &Service{opts: opts} }

type parameterJSON struct {
	Name, Type, Value, DataType, ARN string
	Version                          int
	Selector                         string `json:",omitempty"`
	LastModifiedDate                 awsjson.Time
}

// PrepareJSON decodes a request. It touches no state, so it needs no lock.
func (s *Service) PrepareJSON(action string, body []byte) (query.Operation, error) {
	switch action {
	case "GetParameter":
		return prepare(body, true, s.getParameter)
	case "GetParameters":
		return prepare(body, true, s.getParameters)
	case "PutParameter":
		return prepare(body, false, s.putParameter)
	case "DeleteParameter":
		return prepare(body, false, s.deleteParameter)
	}
	return query.Operation{}, query.Unmodelled("the SSM operation %s", query.Quote(action))
}

func prepare[In any](body []byte, readOnly bool, run func(time.Time, In) (any, error)) (query.Operation, error) {
	var in In
	return query.Operation{ReadOnly: readOnly, Run: func(env query.Env) (query.Reply, error) {
		output, err := run(env.Now, in)
		if err != nil {
			return nil, err
		}
		return awsjson.Reply(output), nil
	}}, awsjson.Decode(body, &in)
}

// Resolve returns the value of a name, which may end in a version. known is false if the fake never had the parameter;
// if it is true and the value is empty, the parameter or that version has gone.
func (s *Service) Resolve(nameAndVersion string) (value string, known bool) {
	p, _ := s.find(nameAndVersion)
	name, _, _ := strings.Cut(nameAndVersion, ":")
	return p.Value, p.Value != "" || s.deleted[name] || s.parameters[name] != nil
}

// Changed reports whether any parameter has been written or deleted.
func (s *Service) Changed() bool { return s.changed }

// find takes a name, a name and a version as in name:3, or the ARN of either.
func (s *Service) find(reference string) (parameterJSON, error) {
	if _, path, ok := strings.Cut(reference, ":parameter/"); ok && strings.HasPrefix(reference, "arn:") {
		if name, _, _ := strings.Cut(path, ":"); s.parameters[name] == nil {
			path = "/" + path
		}
		reference = path
	}
	name, selector, selected := strings.Cut(reference, ":")
	versions, err := s.versions(name)
	if err != nil {
		return parameterJSON{}, err
	}
	if !selected {
		return versions[len(versions)-1], nil
	}
	number, err := strconv.Atoi(selector)
	if err != nil {
		return parameterJSON{}, query.Unmodelled("the label %s of a parameter", query.Quote(selector))
	}
	i := slices.IndexFunc(versions, func(p parameterJSON) bool { return p.Version == number })
	if i < 0 {
		return parameterJSON{}, texts.SSMNoVersion.Err(name, number)
	}
	p := versions[i]
	p.Selector = ":" + selector
	return p, nil
}

func (s *Service) versions(name string) ([]parameterJSON, error) {
	if versions := s.parameters[name]; versions != nil {
		return versions, nil
	}
	value, published, err := s.opts.Public(name)
	if value == "" {
		return nil, cmp.Or(err, checkName(name), texts.SSMNotFound.Err())
	}
	return []parameterJSON{{
		Name: name, Type: "String", Value: value, DataType: "text", ARN: s.arn("", name), Version: 1,
		LastModifiedDate: awsjson.Time(published),
	}}, nil
}

func (s *Service) arn(account, name string) string {
	return "arn:aws:ssm:" + s.opts.Region + ":" + account + ":parameter/" + strings.TrimPrefix(name, "/")
}

var (
	parameterName = regexp.MustCompile(`^([\w.-]+|(/[\w.-]+){1,15})$`)
	reservedName  = regexp.MustCompile(`(?i)^/?(aws|ssm)`)
)

func checkName(name string) error {
	if len(name) > maxNameLength || !parameterName.MatchString(name) {
		return texts.SSMBadName.Err(query.Quote(name))
	}
	return nil
}

type getInput struct {
	Name           string
	WithDecryption bool // it means nothing for a String
}

func (s *Service) getParameter(_ time.Time, in getInput) (any, error) {
	p, err := s.find(in.Name)
	return struct{ Parameter parameterJSON }{p}, err
}

type getManyInput struct {
	Names          []string
	WithDecryption bool
}

// getParameters lists apart the names that it cannot find (IMG-04).
func (s *Service) getParameters(_ time.Time, in getManyInput) (any, error) {
	if len(in.Names) < 1 || len(in.Names) > maxNamesInAGet {
		return nil, texts.SSMNameCount.Err(maxNamesInAGet, len(in.Names))
	}
	out := struct {
		Parameters        []parameterJSON
		InvalidParameters []string
	}{[]parameterJSON{}, []string{}}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(in.Names))) {
		var refusal *query.Error
		switch p, err := s.find(name); {
		case !errors.As(err, &refusal):
			out.Parameters = append(out.Parameters, p)
		case refusal.Unmodelled:
			return nil, err
		default:
			out.InvalidParameters = append(out.InvalidParameters, name)
		}
	}
	return out, nil
}

type putInput struct {
	Name, Value, Type, DataType string
	Description                 string // only DescribeParameters would show it
	Overwrite                   bool
}

func (s *Service) putParameter(now time.Time, in putInput) (any, error) {
	versions := s.parameters[in.Name]
	previous := parameterJSON{DataType: "text"}
	if versions != nil {
		previous = versions[len(versions)-1]
	}
	p := parameterJSON{
		Name: in.Name, Type: cmp.Or(in.Type, previous.Type), Value: in.Value, DataType: cmp.Or(in.DataType, previous.DataType),
		ARN: s.arn(s.opts.Account, in.Name), Version: previous.Version + 1, LastModifiedDate: awsjson.Time(now),
	}
	switch err := p.check(); {
	case err != nil:
		return nil, err
	case versions != nil && !in.Overwrite:
		return nil, texts.SSMExists.Err(in.Name)
	case versions == nil && len(s.parameters) >= maxParameters:
		return nil, texts.SSMTooMany.Err(maxParameters)
	}
	if s.parameters == nil {
		s.parameters, s.deleted = map[string][]parameterJSON{}, map[string]bool{}
	}
	s.parameters[in.Name], s.changed = append(versions[max(len(versions)+1-maxVersionsKept, 0):], p), true
	return struct {
		Version int
		Tier    string
	}{p.Version, "Standard"}, nil
}

func (p parameterJSON) check() error {
	switch {
	case reservedName.MatchString(p.Name):
		return texts.SSMReservedName.Err(query.Quote(p.Name))
	case p.Value == "" || len(p.Value) > maxValueBytes:
		return texts.SSMBadValue.Err(maxValueBytes)
	case p.Type == "SecureString":
		return query.Unmodelled("a parameter of type SecureString")
	case p.Type != "String" && p.Type != "StringList":
		return texts.SSMBadType.Err(query.Quote(p.Type))
	case p.DataType != "text" && p.DataType != "aws:ec2:image":
		return query.Unmodelled("a parameter with the DataType %s", query.Quote(p.DataType))
	}
	return checkName(p.Name)
}

func (s *Service) deleteParameter(_ time.Time, in struct{ Name string }) (any, error) {
	if s.parameters[in.Name] == nil {
		return nil, cmp.Or(checkName(in.Name), texts.SSMNotFound.Err())
	}
	if len(s.deleted) >= maxParameters { // so that a server that runs for long does not grow
		clear(s.deleted)
	}
	delete(s.parameters, in.Name)
	s.deleted[in.Name] = true
	return struct{}{}, nil
}
