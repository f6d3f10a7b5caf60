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

func (c call) getParameter(in *struct{ Name string }) (any, error) {
	p, err := c.find(in.Name)
	return struct{ Parameter parameterJSON }{p}, err
}

// getParameters lists apart the names that it cannot find (IMG-04).
func (c call) getParameters(in *struct{ Names []string }) (any, error) {
	out := struct {
		Parameters        []parameterJSON
		InvalidParameters []string
	}{[]parameterJSON{}, []string{}}
	for _, name := range slices.Compact(slices.Sorted(slices.Values(in.Names))) {
		var refusal *query.Error
		switch p, err := c.find(name); {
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

func (c call) putParameter(in *putInput) (any, error) {
	versions := c.parameters[in.Name]
	previous := parameterJSON{DataType: "text"}
	if versions != nil {
		previous = versions[len(versions)-1]
	}
	p := parameterJSON{
		Name: in.Name, Type: cmp.Or(in.Type, previous.Type), Value: in.Value, DataType: cmp.Or(in.DataType, previous.DataType),
		ARN: c.arn(c.opts.Account, in.Name), Version: previous.Version + 1, LastModifiedDate: awsjson.Time(c.Now),
	}
	switch err := p.check(); {
	case err != nil:
		return nil, err
	case versions != nil && !in.Overwrite:
		return nil, texts.SSMExists.Err(in.Name)
	case versions == nil && len(c.parameters) >= maxParameters:
		return nil, texts.SSMTooMany.Err(maxParameters)
	}
	if c.parameters == nil {
		c.parameters, c.deleted = map[string][]parameterJSON{}, map[string]bool{}
	}
	c.parameters[in.Name], c.changed = append(versions[max(len(versions)+1-maxVersionsKept, 0):], p), true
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
	case p.Type == "":
		return texts.SSMNeedsType.Err()
	case p.DataType != "text" && p.DataType != "aws:ec2:image":
		return query.Unmodelled("a parameter with the DataType %s", query.Quote(p.DataType))
	}
	return checkName(p.Name)
}

func (c call) deleteParameter(in *struct{ Name string }) (any, error) {
	if c.parameters[in.Name] == nil {
		return nil, cmp.Or(checkName(in.Name), texts.SSMNotFound.Err())
	}
	if len(c.deleted) >= maxParameters { // so that a server that runs for long does not grow
		clear(c.deleted)
	}
	delete(c.parameters, in.Name)
	c.deleted[in.Name] = true
	return struct{}{}, nil
}
