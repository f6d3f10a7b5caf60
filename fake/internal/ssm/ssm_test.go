package ssm

import (
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/fake/internal/awsjson"
	"github.com/asgkit/asgkit/fake/internal/query"
)

type images struct{}

func (images) HasImage(id string) bool { return strings.HasPrefix(id, "ami-") }

func (images) PublicParameter(name string) (string, time.Time, error) {
	switch name {
	case "/aws/service/linux":
		return "ami-public", time.Unix(1, 0), nil
	case "/aws/service/other":
		return "", time.Time{}, query.Unmodelled("that")
	}
	return "", time.Time{}, nil
}

func newService() *Service {
	return New(query.Account{Region: "us-east-1", ID: "123456789012"}, images{})
}

// send returns the reply to "Action {body}", or the code of its refusal.
func send(s *Service, request string) string {
	action, body, _ := strings.Cut(request, " ")
	tree, _, _ := awsjson.Parse([]byte(body))
	operation, err := s.PrepareJSON(action, tree)
	var reply query.Reply
	if err == nil {
		reply, err = operation(query.Env{Now: time.Unix(2, 0)})
	}
	if refusal := new(query.Error); errors.As(err, &refusal) {
		return refusal.Code
	}
	return string(reply(nil, ""))
}

func TestCallsInTurn(t *testing.T) {
	s := newService()
	for _, step := range [][2]string{
		{`GetParameter {"Name":"/aws/service/linux","WithDecryption":true}`, `{"Parameter":{"Name":"/aws/service/linux",` +
			`"Type":"String","Value":"ami-public","DataType":"text","ARN":"arn:aws:ssm:us-east-1::parameter/aws/service/linux",` +
			`"Version":1,"LastModifiedDate":1}}`},
		{`GetParameter {"Name":"/aws/service/none"}`, "ParameterNotFound"},
		{`GetParameter {"Name":"/aws/service/other"}`, "UnsupportedOperation"},
		{`GetParameter {}`, "ValidationException"},
		{`PutParameter {"Name":"/web/image","Value":"ami-1","Type":"String"}`, `{"Version":1,"Tier":"Standard"}`},
		{`PutParameter {"Name":"/web/image","Value":"ami-2"}`, "ParameterAlreadyExists"},
		{`PutParameter {"Name":"/web/image","Value":"ami-2","Overwrite":true}`, `"Version":2`},
		{`GetParameter {"Name":"/web/image"}`, `"Value":"ami-2"`},
		{`GetParameter {"Name":"arn:aws:ssm:us-east-1:123456789012:parameter/web/image:1"}`, `"Value":"ami-1"`},
		{`GetParameter {"Name":"/web/image:3"}`, "ParameterVersionNotFound"},
		{`GetParameter {"Name":"/web/image:live"}`, "UnsupportedOperation"},
		{`GetParameters {"Names":["/web/image","none","/aws/service/linux"]}`, `1},{"Name":"/web/image"`},
		{`GetParameters {"Names":["none"]}`, `{"Parameters":[],"InvalidParameters":["none"]}`},
		{`GetParameters {"Names":["/aws/service/other"]}`, "UnsupportedOperation"},
		{`GetParameters {"Names":[]}`, "ValidationException"},
		{`PutParameter {"Name":"/aws/mine","Value":"a","Type":"String"}`, "ValidationException"},
		{`PutParameter {"Name":"web/image","Value":"a","Type":"String"}`, "ValidationException"},
		{`PutParameter {"Name":"a","Value":"a"}`, "ValidationException"},
		{`PutParameter {"Name":"a","Value":"a","Type":"SecureString"}`, "UnsupportedOperation"},
		{`PutParameter {"Name":"a","Value":"a","Type":"String","Policies":"[]"}`, "UnsupportedOperation"},
		{`GetParameter {"Name":"a"}`, "ParameterNotFound"},
		{`DeleteParameter {"Name":"/web/image"}`, "{}"},
		{`DeleteParameter {"Name":"/web/image"}`, "ParameterNotFound"},
		{`PutParameter {"Name":" flat ","Value":"v","Type":"String"}`, `"Version":1`},
		{`GetParameter {"Name":"/flat"}`, `"Name":"/flat"`},
		{`GetParameter {"Name":"flat:1"}`, `"Name":"flat"`},
		{`GetParameter {"Name":"arn:aws:ssm:us-east-1:123456789012:parameter/flat"}`, `"Name":"flat"`},
		{`GetParameter {"Name":"arn:aws:ssm:us-east-1::parameter/aws/service/linux"}`, `"Value":"ami-public"`},
		{`GetParameter {"Name":"arn:aws:ssm:us-east-1:111122223333:parameter/flat"}`, "AccessDeniedException"},
		{`GetParameter {"Name":"arn:aws:ssm:us-west-2:123456789012:parameter/flat"}`, "AccessDeniedException"},
		{`GetParameter {"Name":"arn:aws:ssm:us-east-1::parameter/flat"}`, "AccessDeniedException"},
		{`PutParameter {"Name":"/flat","Value":"v"}`, "ParameterAlreadyExists"},
		{`DeleteParameter {"Name":"/flat"}`, "{}"},
		{`PutParameter {"Name":"a","Value":"{{ssm:b}}","Type":"String"}`, "ValidationException"},
		{`PutParameter {"Name":"a","Value":"v","Type":"Strung"}`, "ValidationException"},
		{`PutParameter {"Name":"a","Value":"v","Type":"String","Description":"` + strings.Repeat("d", 1025) + `"}`, "ValidationException"},
		{`PutParameter {"Name":"` + strings.Repeat("n", 967) + `","Value":"v","Type":"String"}`, "ValidationException"},
		{`PutParameter {"Name":"` + strings.Repeat("n", 966) + `","Value":"v","Type":"String"}`, `"Version":1`},
		{`PutParameter {"Name":"a","Value":"not-an-image","Type":"String","DataType":"aws:ec2:image"}`, `"Version":1`}, // IMG-14
		{`GetParameter {"Name":"a"}`, "ParameterNotFound"},
		{`SendCommand {}`, "UnsupportedOperation"},
	} {
		require.Contains(t, send(s, step[0]), step[1], step[0])
	}
}

func TestImageInTellsWhatHasGoneFromWhatNeverWas(t *testing.T) {
	s := newService()
	require.False(t, s.Changed())
	send(s, `PutParameter {"Name":"kept","Value":"ami-1","Type":"String","DataType":"aws:ec2:image"}`)
	send(s, `PutParameter {"Name":"text","Value":"ami-1","Type":"String"}`)
	send(s, `PutParameter {"Name":"gone","Value":"ami-2","Type":"String"}`)
	send(s, `DeleteParameter {"Name":"gone"}`)
	require.True(t, s.Changed())
	const invalid = " SsmInvalidParameter: The following aliases are invalid: "
	for name, want := range map[string]string{
		"kept": "ami-1 <nil>", "/kept": "ami-1 <nil>", "kept:2": invalid + "kept:2", "gone": invalid + "gone", "never": " <nil>",
		"text":               " SsmInvalidParameter: Unsupported data type. The following parameter data types are supported: aws:ec2:image",
		"/aws/service/linux": "ami-public <nil>", "/aws/service/other": " <nil>",
	} {
		id, err := s.ImageIn(name)
		require.Equal(t, want, fmt.Sprintf("%s %v", id, err), name)
	}
}
