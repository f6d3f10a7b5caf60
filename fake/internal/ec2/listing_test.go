package ec2

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/fake/internal/api"
)

func TestWildcards(t *testing.T) {
	for _, tt := range []struct {
		value, text string
		want        bool
	}{
		{"web", "web", true}, {"web", "Web", false}, {"web", "web1", false}, {"", "", true},
		{"*", "", true}, {"w*b", "w\nb", true}, {"*.k8s", "axk8s", false}, {"a*", "ba", false},
		{"web?", "web", true}, {"web?", "webé", true}, {"web?", "web12", false},
		{"w??", "web", true}, {"w??", "webs", false}, {"w?*?", "w", true},
		{`a\*`, "a*", true}, {`a\*`, "ab", false}, {`a\\*`, `a\b`, true}, {`a\`, `a\`, true}, {"(*|", "(x|", true},
	} {
		matches, err := matcher([]string{"other*", tt.value})
		if err != nil || matches(tt.text) != tt.want {
			t.Errorf("%q on %q: want %t (error %v)", tt.value, tt.text, tt.want, err)
		}
	}
}

func TestFiltersAreANDedAndValuesORed(t *testing.T) {
	w := newWorld(t, Options{})
	web, db := w.member(1, nil, api.Tag{Key: "role", Value: "web"}), w.member(2, nil, api.Tag{Key: "role", Value: "db"})
	gone := w.member(3, nil, api.Tag{Key: "role", Value: "web"})
	alone := w.run("Placement.AvailabilityZone=us-east-1b InstanceMarketOptions.MarketType=spot")
	w.Mirror(w.env.Now, gone, Terminated)
	for filters, want := range map[string][]string{
		"tag:aws:autoscaling:groupName=nodes":       {web, db, gone},
		"tag:role=db,w*":                            {web, db, gone},
		"tag:role=nodes":                            nil,
		"tag-value=db":                              {db},
		"tag:role=web instance-state-name=running":  {web},
		"instance-state-code=48":                    {gone},
		"availability-zone=*b":                      {alone},
		"instance-lifecycle=*":                      {alone},
		"vpc-id=vpc-*":                              {web, db, alone},
		"private-dns-name=ip-10-0-0-5.ec2.internal": {db},
	} {
		var params strings.Builder
		for i, f := range strings.Fields(filters) {
			name, values, _ := strings.Cut(f, "=")
			fmt.Fprintf(&params, " Filter.%d.Name=%s", i+1, name)
			for j, value := range strings.Split(values, ",") {
				fmt.Fprintf(&params, " Filter.%d.Value.%d=%s", i+1, j+1, value)
			}
		}
		if got := w.call("DescribeInstances %s", &params).all(instances + "instanceId"); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", filters, got, want)
		}
	}
	reply := w.call("DescribeInstances InstanceId.1=%s InstanceId.2=%s Filter.1.Name=tag-value Filter.1.Value.1=db", web, db)
	w.want(reply.all(instances+"instanceId"), db)
}

func TestPagesAddUpToTheWholeListing(t *testing.T) {
	w := newWorld(t, Options{})
	template := &Template{Devices: []BlockDevice{{Name: "/dev/sdb"}}, volumeTags: api.Tags{{Key: "a", Value: ""}}}
	for i := range 7 {
		w.member(i, template, api.Tag{Key: "b", Value: ""}, api.Tag{Key: "c", Value: ""})
		w.call("CreateLaunchTemplate LaunchTemplateName=web%d LaunchTemplateData.ImageId=ami-1", i)
		w.call("RegisterImage Name=image%d", i)
		w.call("CreateVpc CidrBlock=10.0.0.0/16 TagSpecification.1.ResourceType=vpc TagSpecification.1.Tag.1.Key=d")
	}
	for _, tt := range []struct {
		action, path string
		count        int
	}{
		{"DescribeInstances", instances + "instanceId", 7},
		{"DescribeInstanceStatus", "instanceStatusSet.instanceId", 7},
		{"DescribeVolumes", "volumeSet.volumeId", 14},
		{"DescribeTags", "tagSet.resourceId", 7*3 + 7 + 14},
		{"DescribeLaunchTemplates", "launchTemplates.launchTemplateId", 7},
		{"DescribeSecurityGroups", "securityGroupInfo.groupId", 8},
		{"DescribeSecurityGroupRules", "securityGroupRuleSet.securityGroupRuleId", 16},
		{"DescribeNetworkInterfaces", "networkInterfaceSet.networkInterfaceId", 7},
		{"DescribeImages", "imagesSet.imageId", publicImages().len() + 7},
		{"DescribeInstanceTypeOfferings", "instanceTypeOfferingSet.instanceType", len(w.types)},
		{"DescribeVpcs", "vpcSet.vpcId", 8},
		{"DescribeSubnets", "subnetSet.subnetId", 6},
		{"DescribeInstanceTypes", "instanceTypeSet.instanceType", len(w.types)},
	} {
		w.env.PageSize = 0
		whole, _ := w.pages(tt.action, tt.path)
		for shortPage, size := range map[int]int{0: 5, 2: 2} {
			w.env.PageSize = shortPage
			got, pages := w.pages(tt.action+" MaxResults=5", tt.path)
			if len(got) != tt.count || !slices.Equal(got, whole) || pages != (tt.count+size-1)/size {
				t.Errorf("%s in pages of %d: %d pages of %v, want the %d of %v", tt.action, size, pages, got, tt.count, whole)
			}
		}
	}
}

func TestATokenSurvivesTheRemovalOfWhatItPointsTo(t *testing.T) {
	w := newWorld(t, Options{})
	var ids []string
	for i := range 10 {
		ids = append(ids, w.member(i, nil))
	}
	token := w.call("DescribeInstances MaxResults=5").text("nextToken")
	for _, id := range ids[:7] {
		w.Mirror(w.env.Now, id, Terminated)
	}
	w.wait(time.Hour)
	w.want(w.call("DescribeInstances NextToken=%s", token).all(instances+"instanceId"), ids[7:]...)
	w.refused("InvalidPaginationToken", "DescribeVolumes NextToken=%s", token)
}

func TestPagesNeitherRepeatNorSkipWhileTheListChanges(t *testing.T) {
	const (
		tag     = "CreateTags ResourceId.1=i-00000000000000001 Tag.1.Key="
		version = "CreateLaunchTemplateVersion LaunchTemplateName=web SourceVersion=1"
	)
	for _, tt := range []struct {
		listing, path, between string
		want                   []string
	}{
		{"DescribeTags", "tagSet.key", tag + "A", []string{groupTagKey, "b", "c"}},
		{"DescribeTags", "tagSet.key", "DeleteTags ResourceId.1=i-00000000000000001 Tag.1.Key=b", []string{groupTagKey, "b", "c"}},
		{"DescribeLaunchTemplateVersions LaunchTemplateName=web", versions + "versionNumber", version, []string{"3", "2", "1"}},
	} {
		w := newWorld(t, Options{})
		w.member(1, nil, api.Tag{Key: "b", Value: ""}, api.Tag{Key: "c", Value: ""})
		w.call("CreateLaunchTemplate LaunchTemplateName=web LaunchTemplateData.ImageId=ami-1")
		w.call(version)
		w.call(version)
		w.env.PageSize = 2
		first := w.call("%s", tt.listing)
		w.call("%s", tt.between)
		second := w.call("%s NextToken=%s", tt.listing, first.text("nextToken"))
		w.want(append(first.all(tt.path), second.all(tt.path)...), tt.want...)
	}
}

func TestTheLatestVersionIsNotSkippedWhenItBecomesTheDefault(t *testing.T) {
	w := newWorld(t, Options{})
	w.call("CreateLaunchTemplate LaunchTemplateName=web LaunchTemplateData.ImageId=ami-1")
	w.call("CreateLaunchTemplateVersion LaunchTemplateName=web SourceVersion=1")
	const call = "DescribeLaunchTemplateVersions LaunchTemplateVersion.1=$Default LaunchTemplateVersion.2=$Latest MaxResults=1"
	token := w.call(call).text("nextToken")
	w.call("ModifyLaunchTemplate LaunchTemplateName=web SetDefaultVersion=2")
	w.want(w.call(call+" NextToken=%s", token).all(versions+"versionNumber"), "2")
}

// A filter for one node is looked up. With a wildcard it is not, so the two must agree.
func TestAFilterForOneNodeFindsWhatAScanDoes(t *testing.T) {
	w := newWorld(t, Options{})
	var id string
	for n := range 3 {
		id = w.member(n, &Template{Devices: []BlockDevice{{Name: "/dev/sdb"}}}, api.Tag{Key: "role"})
	}
	w.run("")
	node := w.call("DescribeInstances InstanceId.1=%s", id)
	address, name := node.text(instances+"privateIpAddress"), node.text(instances+"privateDnsName")
	volume := node.all(instances + "blockDeviceMapping.ebs.volumeId")[1]
	for filter, value := range map[string]string{
		"Instances instance-id": id, "Instances private-ip-address": address, "Instances private-dns-name": name,
		"Instances block-device-mapping.volume-id": volume, "Volumes volume-id": volume, "Volumes attachment.instance-id": id,
		"NetworkInterfaces attachment.instance-id": id, "NetworkInterfaces private-ip-address": address, "Tags resource-id": id,
	} {
		call := "Describe" + strings.Replace(filter, " ", " Filter.1.Name=", 1) + " Filter.1.Value.1=none Filter.1.Value.2=%s"
		require.Equal(t, w.call(call, value+"*"), w.call(call, value), filter)
		require.NotEqual(t, w.call(call, "none"), w.call(call, value), filter)
	}
}

func TestAnInterfaceIsFoundByItsIDUntilItsInstanceHasTerminated(t *testing.T) {
	const interfaces = "networkInterfaceSet."
	w := newWorld(t, Options{})
	w.member(1, nil)
	owner := w.member(2, nil)
	id := w.call("DescribeNetworkInterfaces").all(interfaces + "networkInterfaceId")[1]
	for _, by := range []string{"NetworkInterfaceId.1", "Filter.1.Name=network-interface-id Filter.1.Value.1"} {
		w.want(w.call("DescribeNetworkInterfaces %s=%s", by, id).all(interfaces+"attachment.instanceId"), owner)
	}
	w.Mirror(w.env.Now, owner, Terminated)
	w.refused("InvalidNetworkInterfaceID.NotFound", "DescribeNetworkInterfaces NetworkInterfaceId.1=%s", id)
}
