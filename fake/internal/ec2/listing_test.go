package ec2

import (
	"slices"
	"testing"
	"time"
)

func TestWildcards(t *testing.T) {
	for _, tt := range []struct {
		value, text string
		want        bool
	}{
		{"web", "web", true}, {"web", "Web", false}, {"web", "web1", false}, {"", "", true},
		{"*", "", true}, {"w*b", "w\nb", true}, {"*.k8s", "axk8s", false}, {"a*", "ba", false},
		{"web?", "web", true}, {"web?", "webé", true}, {"web?", "web12", false},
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
	web, db, gone := w.member(1, nil, Tag{"role", "web"}), w.member(2, nil, Tag{"role", "db"}), w.member(3, nil, Tag{"role", "web"})
	alone := w.run("Placement.AvailabilityZone=us-east-1b InstanceMarketOptions.MarketType=spot")
	w.Mirror(w.env.Now, gone, Terminated)
	for filters, want := range map[string][]string{
		"Filter.1.Name=tag:aws:autoscaling:groupName Filter.1.Value.1=nodes":                                     {web, db, gone},
		"Filter.1.Name=tag:role Filter.1.Value.1=db Filter.1.Value.2=w*":                                         {web, db, gone},
		"Filter.1.Name=tag:role Filter.1.Value.1=nodes":                                                          nil,
		"Filter.1.Name=tag-value Filter.1.Value.1=db":                                                            {db},
		"Filter.1.Name=tag:role Filter.1.Value.1=web Filter.2.Name=instance-state-name Filter.2.Value.1=running": {web},
		"Filter.1.Name=availability-zone Filter.1.Value.1=*b":                                                    {alone},
		"Filter.1.Name=instance-lifecycle Filter.1.Value.1=*":                                                    {alone},
		"Filter.1.Name=vpc-id Filter.1.Value.1=vpc-*":                                                            {web, db, alone},
		"Filter.1.Name=private-dns-name Filter.1.Value.1=ip-10-0-0-5.ec2.internal":                               {db},
		"Filter.1.Name=instance-state-code Filter.1.Value.1=16 InstanceId.1=" + gone + " InstanceId.2=" + db:     {db},
	} {
		if got := w.call("DescribeInstances %s", filters).all(instances + "instanceId"); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", filters, got, want)
		}
	}
}

func TestPagesAddUpToTheWholeListing(t *testing.T) {
	w := newWorld(t, Options{})
	for i := range 7 {
		w.member(i, &Template{Devices: []BlockDevice{{Name: "/dev/sdb"}}, volumeTags: []Tag{{"a", ""}}}, Tag{"b", ""}, Tag{"c", ""})
		w.call("CreateLaunchTemplate LaunchTemplateName=web%d LaunchTemplateData.ImageId=ami-1", i)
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
