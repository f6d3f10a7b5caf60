package fake_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/aws/smithy-go/encoding/cbor"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/fake"
)

func TestAnUnmodelledServiceRefusesInItsOwnProtocol(t *testing.T) {
	text := func(service string) string { return "asgkit does not model the service " + service }
	inJSON := func(service string) string {
		return `{"__type":"UnsupportedOperation","message":"` + text(service) + `"}`
	}
	for service, test := range map[string]struct{ header, contentType, body, wantType, want string }{
		"dynamodb": {"X-Amz-Target: DynamoDB_20120810.GetItem", "application/x-amz-json-1.0", "{}", "", inJSON("dynamodb")},
		"ecs":      {"X-Amz-Target: ECS.ListClusters", "application/x-amz-json-1.1", "{}", "", inJSON("ecs")},
		"eks":      {"Accept: */*", "", "", "application/json", inJSON("eks")},
		"iam":      {"Accept: */*", "", "Action=ListRoles&Version=2010-05-08", "text/xml", "<ErrorResponse"},
		"route53":  {"Accept: */*", "", "", "text/xml", "<ErrorResponse"},
		"s3":       {"Accept: */*", "", "", "text/xml", "<Error><Code>UnsupportedOperation</Code><Message>" + text("s3")},
		"monitoring": {
			"Smithy-Protocol: rpc-v2-cbor", "application/cbor", "\xa0", "",
			string(cbor.Encode(cbor.String("message"))) + string(cbor.Encode(cbor.String(text("monitoring")))),
		},
	} {
		t.Run(service, func(t *testing.T) {
			request := signed(httptest.NewRequest(http.MethodPost, "/", strings.NewReader(test.body)), service)
			key, value, _ := strings.Cut(test.header, ": ")
			request.Header.Set(key, value)
			request.Header.Set("Content-Type", test.contentType)
			reply := httptest.NewRecorder()
			fake.New(fake.Options{}).ServeHTTP(reply, request)
			require.Equal(t, http.StatusBadRequest, reply.Code)
			require.Equal(t, test.wantType+test.contentType, reply.Header().Get("Content-Type"))
			require.Contains(t, reply.Body.String(), test.want)
		})
	}
}
