package runner

import (
	"encoding/xml"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strconv"
	"strings"

	"github.com/asgkit/asgkit/internal/asg"
)

// operator is the actor of the API calls that the Operators hazard makes. They are not judged.
const operator = "asgkit-operator"

// reviseTemplate gives a group a new version of its launch template. Only the API can, since the template is EC2's.
func (r *run) reviseTemplate(group string, launch asg.LaunchSpec) (done bool) {
	if launch.Source.IsConfiguration || launch.Source.ID == "" {
		return false
	}
	reply := r.operate("ec2", url.Values{
		"Action": {"CreateLaunchTemplateVersion"}, "Version": {"2016-11-15"}, "LaunchTemplateId": {launch.Source.ID},
		"SourceVersion": {strconv.Itoa(launch.Source.Version)}, "LaunchTemplateData.Monitoring.Enabled": {"true"},
	})
	var created struct {
		Version string `xml:"launchTemplateVersion>versionNumber"`
	}
	if xml.Unmarshal(reply.Body.Bytes(), &created) != nil || created.Version == "" {
		return false
	}
	field := "LaunchTemplate."
	if launch.Mixed {
		field = "MixedInstancesPolicy.LaunchTemplate.LaunchTemplateSpecification."
	}
	return launch.Floating || r.operate("autoscaling", url.Values{
		"Action": {"UpdateAutoScalingGroup"}, "Version": {"2011-01-01"}, "AutoScalingGroupName": {group},
		field + "LaunchTemplateId": {launch.Source.ID}, field + "Version": {created.Version},
	}).Code == http.StatusOK
}

func (r *run) operate(service string, params url.Values) *httptest.ResponseRecorder {
	request, reply := httptest.NewRequest(http.MethodPost, "/", strings.NewReader(params.Encode())), httptest.NewRecorder()
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("Authorization", "AWS4-HMAC-SHA256 Credential="+operator+"/20000101/us-east-1/"+service+"/aws4_request")
	r.cloud.ServeHTTP(reply, request)
	return reply
}
