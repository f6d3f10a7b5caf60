// Package ssm is the part of Systems Manager's Parameter Store that names images: AWS's public parameters, and the
// account's own, which a launch template can refer to.
package ssm

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/asgkit/asgkit/fake/internal/api"
	"github.com/asgkit/asgkit/fake/internal/awsjson"
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

// SSM's limits, for the standard tier.
const (
	maxParameters   = 10_000
	maxVersionsKept = 100
	maxNameLength   = 1011
	maxValueBytes   = 4096
)

// Images is what parameters need of EC2.
type Images interface {
	// PublicParameter returns the value of one of AWS's parameters and when it was published, or "" if AWS has no such
	// parameter. Its error is for a name of which it cannot say.
	PublicParameter(name string) (value string, published time.Time, err error)
	// HasImage reports whether an id could be that of an image which is available.
	HasImage(id string) bool
}

// Service is Parameter Store in one account and region. Only PrepareJSON is safe for concurrent use.
type Service struct {
	account query.Account
	images  Images
	// These are by path, since "name" and "/name" are one parameter. The versions that are kept are oldest first.
	parameters map[string][]parameterJSON
	deleted    map[string]bool
	changed    bool
}

// New returns a Service with only the public parameters.
func New(account query.Account, images Images) *Service {
	return &Service{account: account, images: images}
}

const imageDataType = "aws:ec2:image"

func pathOf(name string) string { return "/" + strings.TrimPrefix(name, "/") }

type parameterJSON struct {
	Name, Type, Value, DataType, ARN string
	Version                          int
	Selector                         string `json:",omitempty"`
	LastModifiedDate                 awsjson.Time
}

// ImageIn returns the image that a name, which may end in a version, stands for in a launch template, or "" if the fake
// never had the parameter (IMG-06, IMG-13).
func (s *Service) ImageIn(nameAndVersion string) (id string, err error) {
	p, _ := s.find(nameAndVersion)
	name, _, _ := strings.Cut(nameAndVersion, ":")
	switch {
	case p.Value == "" && (s.deleted[pathOf(name)] || s.parameters[pathOf(name)] != nil):
		return "", texts.EC2BadAlias.Err(nameAndVersion)
	case p.Value != "" && p.DataType != imageDataType && s.parameters[pathOf(p.Name)] != nil:
		return "", texts.EC2AliasNotImage.Err()
	}
	return p.Value, nil
}

// Changed reports whether any parameter has been written or deleted.
func (s *Service) Changed() bool { return s.changed }

// find takes a name, a name and a version as in name:3, or the ARN of either.
func (s *Service) find(reference string) (parameterJSON, error) {
	owner, path, byARN := strings.Cut(reference, ":parameter/")
	if byARN {
		reference = "/" + path
	}
	name, selector, selected := strings.Cut(strings.Trim(reference, " "), ":")
	versions, err := s.versions(name)
	if byARN && (owner+":parameter/" != s.arn(s.account.ID, "") && owner+":parameter/" != s.arn("", "") ||
		err == nil && !strings.HasPrefix(versions[0].ARN, owner+":")) {
		err = texts.SSMNotShared.Err(query.Quote(owner + ":parameter" + name))
	}
	if err != nil {
		return parameterJSON{}, err
	}
	p := versions[len(versions)-1]
	if selected {
		p, err = selectVersion(versions, selector)
	}
	if !byARN {
		p.Name = name
	}
	return p, err
}

func selectVersion(versions []parameterJSON, selector string) (parameterJSON, error) {
	number, err := strconv.Atoi(selector)
	if err != nil {
		return parameterJSON{}, query.Unmodelled("the label %s of a parameter", query.Quote(selector))
	}
	p, found := api.Find(versions, func(p parameterJSON) bool { return p.Version == number })
	p.Selector = ":" + selector
	return p, texts.SSMNoVersion.If(!found, versions[0].Name, number)
}

func (s *Service) versions(name string) ([]parameterJSON, error) {
	if versions := s.parameters[pathOf(name)]; versions != nil && s.checkName(name) == nil {
		return versions, nil
	}
	value, published, err := s.images.PublicParameter(name)
	if value == "" {
		return nil, cmp.Or(err, s.checkName(name), texts.SSMNotFound.Err())
	}
	return []parameterJSON{{
		Name: name, Type: "String", Value: value, DataType: "text", ARN: s.arn("", name), Version: 1,
		LastModifiedDate: awsjson.Time(published),
	}}, nil
}

func (s *Service) arn(account, name string) string {
	return query.Account{ID: account, Region: s.account.Region}.ARN("ssm", "parameter"+pathOf(name))
}

var (
	parameterName = regexp.MustCompile(`^([\w.-]+|(/[\w.-]+){1,15})$`)
	nested        = regexp.MustCompile(`{{\s*(ssm:.*)?}}`)
	reservedName  = regexp.MustCompile(`(?i)^/?(aws|ssm)`)
)

// checkName counts the whole ARN against the limit.
func (s *Service) checkName(name string) error {
	tooLong := len(s.arn(s.account.ID, name)) > maxNameLength
	return texts.SSMBadName.If(tooLong || !parameterName.MatchString(name), query.Quote(name))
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
		p, err := c.find(name)
		switch refusal := api.RefusalIn(err); {
		case refusal == nil:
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
	name := strings.Trim(in.Name, " ")
	versions := c.parameters[pathOf(name)]
	previous := parameterJSON{DataType: "text"}
	if versions != nil {
		previous = versions[len(versions)-1]
	}
	p := parameterJSON{
		Name: name, Type: cmp.Or(in.Type, previous.Type), Value: in.Value, DataType: cmp.Or(in.DataType, previous.DataType),
		ARN: c.arn(c.account.ID, name), Version: previous.Version + 1, LastModifiedDate: awsjson.Time(c.Now),
	}
	if err := cmp.Or(
		p.check(), c.checkName(name), texts.SSMExists.If(versions != nil && !in.Overwrite, name),
		texts.SSMTooMany.If(versions == nil && len(c.parameters) >= maxParameters, maxParameters),
	); err != nil {
		return nil, err
	}
	if p.DataType != imageDataType || c.images.HasImage(p.Value) { // AWS checks an image after it has answered (IMG-14)
		api.Put(&c.parameters, pathOf(name), append(versions[max(len(versions)+1-maxVersionsKept, 0):], p))
		c.changed = true
	}
	return struct {
		Version int
		Tier    string
	}{p.Version, "Standard"}, nil
}

func (p parameterJSON) check() error {
	switch {
	case reservedName.MatchString(p.Name):
		return texts.SSMReservedName.Err(query.Quote(p.Name))
	case p.Value == "" || len(p.Value) > maxValueBytes || nested.MatchString(p.Value):
		return texts.SSMBadValue.Err(maxValueBytes)
	case p.Type == "SecureString":
		return query.Unmodelled("a parameter of type SecureString")
	case p.Type == "":
		return texts.SSMNeedsType.Err()
	case p.DataType != "text" && p.DataType != imageDataType:
		return query.Unmodelled("a parameter with the DataType %s", query.Quote(p.DataType))
	}
	return nil
}

func (c call) deleteParameter(in *struct{ Name string }) (any, error) {
	path := pathOf(in.Name)
	if err := cmp.Or(c.checkName(in.Name), texts.SSMNotFound.If(c.parameters[path] == nil)); err != nil {
		return nil, err
	}
	if len(c.deleted) >= maxParameters { // so that a server that runs for long does not grow
		clear(c.deleted)
	}
	delete(c.parameters, path)
	api.Put(&c.deleted, path, true)
	return nil, nil
}
