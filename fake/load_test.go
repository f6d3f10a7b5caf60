package fake_test

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"
	"unicode/utf16"

	"github.com/aws/aws-sdk-go-v2/service/autoscaling/types"
	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

const (
	loadedName = "nodes.café.example"
	loadedTime = `"2025-06-30T08:15:42.125000+00:00"`
)

func listing(t testing.TB) string {
	t.Helper()
	data, err := os.ReadFile("testdata/listing.json")
	must(t, err)
	return strings.ReplaceAll(string(data), "\r\n", "\n")
}

// edited returns the listing with its first old replaced.
func edited(t testing.TB, old, with string) string {
	t.Helper()
	contains(t, listing(t), old)
	return strings.Replace(listing(t), old, with, 1)
}

func inUTF16(text string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestALoadedGroupIsAsListedAndThenFollowsTheRules(t *testing.T) {
	r := manualRig(t)
	must(t, r.Load("listing.json", strings.NewReader(listing(t))))
	equal(t, "groups", r.Groups(), []string{loadedName, "spare", "web"})

	g := r.describe(loadedName)
	equal(t, "size", []int32{*g.MinSize, *g.DesiredCapacity, *g.MaxSize}, []int32{1, 2, 6})
	equal(t, "zones", g.AvailabilityZones, []string{"eu-west-1a", "eu-west-1b"})
	equal(t, "created", *g.CreatedTime, time.Date(2025, time.June, 30, 8, 15, 42, 125e6, time.UTC))
	equal(t, "tag", *g.Tags[0].Value, "🐙")
	equal(t, "suspended", *g.SuspendedProcesses[0].ProcessName, "AZRebalance")
	var instances []string
	for _, i := range g.Instances {
		instances = append(instances,
			fmt.Sprint(*i.InstanceId, " ", *i.AvailabilityZone, " ", i.LifecycleState, " ", *i.ProtectedFromScaleIn))
	}
	slices.Sort(instances)
	equal(t, "instances", instances, []string{
		"i-0aaaaaaaaaaaaaaa1 eu-west-1a InService true",
		"i-0aaaaaaaaaaaaaaa2 eu-west-1b InService false",
		"i-0aaaaaaaaaaaaaaa3 eu-west-1b Terminating false",
	})
	_, template := post(r, ec2API+"DescribeLaunchTemplateVersions&LaunchTemplateName=nodes&LaunchTemplateVersion.1=7")
	contains(t, template, "lt-0a1b2c3d4e5f60718")

	must(t, setDesired(t.Context(), r.client, loadedName, 4))
	r.advance(5 * time.Minute)
	group, _ := r.Group(loadedName)
	equal(t, "in service and in all", []int{group.Counts().InService, group.Counts().Instances}, []int{4, 4})
}

func TestEveryFormOfAListingLoadsTheSame(t *testing.T) {
	text := listing(t)
	load := func(t *testing.T, text string) string {
		cloud := fake.New(fake.Options{Now: epoch})
		must(t, cloud.Load("listing.json", strings.NewReader(text)))
		_, body := post(cloud, asgAPI+"DescribeAutoScalingGroups")
		return body
	}
	var reply struct{ AutoScalingGroups []json.RawMessage }
	require.NoError(t, json.Unmarshal([]byte(text), &reply))
	first, second := string(reply.AutoScalingGroups[0]), string(reply.AutoScalingGroups[1])
	page1, page2 := `{"AutoScalingGroups": [`+first+`], "NextToken": "abc"}`, `{"AutoScalingGroups": [`+second+`]}`
	want, crlf := load(t, text), strings.ReplaceAll(text, "\n", "\r\n")
	for name, variant := range map[string]string{
		"BOM":                 "\ufeff" + text,
		"CRLF":                crlf,
		"PowerShell":          inUTF16("\ufeff"+crlf, binary.LittleEndian),
		"UTF-16BE":            inUTF16("\ufeff"+text, binary.BigEndian),
		"bare list":           text[strings.Index(text, "[") : strings.LastIndex(text, "]")+1],
		"escaped":             strings.NewReplacer("é", `\u00e9`, "🐙", `\ud83d\udc19`).Replace(text),
		"SDK's reply":         edited(t, "{", `{"NextToken": null, "ResponseMetadata": {},`),
		"cat":                 page1 + "\n" + page2,
		"cat, with BOMs":      "\ufeff" + page1 + "\r\n\ufeff" + page2,
		"cat, PowerShell":     inUTF16("\ufeff"+page1+"\r\n\ufeff"+page2, binary.LittleEndian),
		"cat, of groups":      first + second,
		"jq -s":               "[" + page1 + "," + page2 + "]",
		"jq -s, of lists":     "[[" + first + "],[],[" + second + "]]",
		"unknown member":      edited(t, `"MinSize"`, `"FromTheFuture": {"a": [1]}, "MinSize"`),
		"null member":         edited(t, `"MinSize"`, `"WarmPoolConfiguration": null, "MinSize"`),
		"CLI v1 time":         edited(t, loadedTime, `"2025-06-30T08:15:42.125Z"`),
		"local time":          edited(t, loadedTime, `"2025-06-30T10:15:42.125000+02:00"`),
		"offset, no colon":    edited(t, loadedTime, `"2025-06-30T03:15:42.125-0500"`),
		"time without a zone": edited(t, loadedTime, `"2025-06-30T08:15:42.125"`),
		"Python time":         edited(t, loadedTime, `"2025-06-30 08:15:42.125000+00:00"`),
		"seconds since 1970":  edited(t, loadedTime, `1751271342.125`),
	} {
		t.Run(name, func(t *testing.T) { equal(t, "groups", load(t, variant), want) })
	}
	t.Run("one group", func(t *testing.T) { equal(t, "groups", load(t, first), load(t, "["+first+"]")) })
}

func TestAVeryWideListingIsRefusedBeforeItIsDecoded(t *testing.T) {
	many := strings.Repeat("{},", 600_000) + "{}"
	for _, text := range []string{
		"[" + many + "]",
		strings.ReplaceAll(many, ",", ""),
		strings.Repeat("0 ", 600_000),
		`{"AutoScalingGroups": [` + many + "]}",
		`{"AutoScalingGroupName": "\"[", "Instances": [` + strings.ReplaceAll(many, "{}", "null") + "]}",
	} {
		var err error
		allocations := testing.AllocsPerRun(1, func() { err = fake.New(fake.Options{}).Load("wide.json", strings.NewReader(text)) })
		failsWith(t, err, "limit of 500000")
		require.Less(t, allocations, 1000.0)
	}
	commas := edited(t, `"MinSize"`, `"Note": ["`+many+`"], "MinSize"`)
	must(t, fake.New(fake.Options{}).Load("commas.json", strings.NewReader(commas)))
}

func TestEveryLifecycleStateOfTheSDKLoads(t *testing.T) {
	loadsAs := map[types.LifecycleState]capacity.State{
		"Terminated": capacity.Gone, "Warmed:Terminated": capacity.Gone, "Detached": capacity.Gone,
		"ReplacingRootVolume": capacity.InService, "ReplacingRootVolume:Wait": capacity.InService,
		"ReplacingRootVolume:Proceed": capacity.InService, "RootVolumeReplaced": capacity.InService,
		"Quarantined": capacity.InService,
	}
	for _, state := range types.LifecycleState("").Values() {
		cloud := fake.New(fake.Options{Now: epoch})
		require.NoError(t, cloud.Load("listing.json", strings.NewReader(`{"AutoScalingGroupName": "a", "MinSize": 0,
			"MaxSize": 2, "DesiredCapacity": 1, "AvailabilityZones": ["us-east-1a"], "WarmPoolConfiguration": {},
			"Instances": [{"InstanceId": "i-1", "AvailabilityZone": "us-east-1a", "LifecycleState": "`+string(state)+`"}]}`)))
		want, mapped := loadsAs[state]
		if !mapped {
			want = capacity.State(state)
		}
		group, _ := cloud.Group("a")
		instance, _ := group.Instance("i-1")
		require.Equal(t, want, instance.State, state)
	}
}

func TestABadListingIsNamedAndLoadsNothing(t *testing.T) {
	text := listing(t)
	powerShell := inUTF16("\ufeff"+text, binary.LittleEndian)
	for name, test := range map[string][]string{
		"empty":            {" \n", "empty"},
		"YAML":             {"AutoScalingGroups:\n- MinSize: 1\n", "line 1, column 1", "not JSON", "YAML", "--output json"},
		"another reply":    {`{"Reservations": []}`, "no list named AutoScalingGroups"},
		"null":             {"null", "no list named AutoScalingGroups"},
		"YAML stream":      {"- AutoScalingGroups: []\n", "YAML"},
		"text output":      {"AUTOSCALINGGROUPS\tarn", "text"},
		"a page twice":     {text + text, loadedName, "already"},
		"a first page":     {edited(t, "{", `{"NextToken": "abc",`), "ends in a NextToken", "--max-items"},
		"pages, cut short": {`[{"AutoScalingGroups": []}, {"AutoScalingGroups": [], "NextToken": "abc"}]`, "ends in a NextToken"},
		"UTF-16, no BOM":   {inUTF16(text, binary.LittleEndian), "as UTF-8"},
		"deep lists":       {"[[[[]]]]", "not an object"},
		"names only":       {`["web"]`, "group number 1", "not an object"},
		"cut short":        {strings.Split(text, `"spare"`)[0], "line 62", "unexpected end"},
		"trailing prompt":  {"[]\n$ exit", "line 2, column 1"},
		"stray comma":      {edited(t, `"MinSize": 1,`, `"MinSize": 1,,`), "line 11, column 26"},
		"Latin-1":          {strings.ReplaceAll(text, "é", "\xe9"), "line 4", "not UTF-8"},
		"UTF-32":           {"\xff\xfe\x00\x00[\x00\x00\x00]\x00\x00\x00", "as UTF-8"},
		"half a unit":      {powerShell[:len(powerShell)-1], "not JSON"},
		"mistyped":         {edited(t, `"MaxSize": 0`, `"MaxSize": "0"`), `"spare"`, "MaxSize must be a whole number"},
		"past 32 bits":     {edited(t, `"MaxSize": 0`, `"MaxSize": 4294967296`), `"spare"`, "32 bits"},
		"deep mistype":     {edited(t, `"Version": "7"`, `"Version": []`), loadedName, "LaunchTemplate.Version must be a string"},
		"control code":     {edited(t, "mascot", `\u001b[32m`), loadedName, `"\x1b[32m" has a control character`},
		"bad time":         {edited(t, loadedTime, `"06/07/2025"`), loadedName, "CreatedTime", "06/07/2025"},
		"no size":          {edited(t, `"MaxSize": 0,`, ""), "spare", "MaxSize"},
		"no name":          {edited(t, `"AutoScalingGroupName": "spare",`, ""), "2", "AutoScalingGroupName"},
		"no process":       {edited(t, `"AZRebalance"`, "null"), loadedName, "no ProcessName"},
		"bad size":         {edited(t, `"MinSize": 0`, `"MinSize": 3`), "spare", "min 3"},
		"bad state":        {edited(t, `"Terminating"`, `"Dozing"`), loadedName, "Dozing"},
		"id twice":         {edited(t, "aaa2", "aaa1"), loadedName, "i-0aaaaaaaaaaaaaaa1"},
		"name twice":       {edited(t, `"spare"`, `"`+loadedName+`"`), loadedName},
		"name in use":      {edited(t, `"spare"`, `"web"`), "web"},
	} {
		t.Run(name, func(t *testing.T) {
			r := manualRig(t)
			failsWith(t, r.Load("prod.json", strings.NewReader(test[0])), append(test[1:], "load prod.json: ")...)
			equal(t, "groups", r.Groups(), []string{"web"})
			equal(t, "instances", len(r.Instances()), 3)
		})
	}
}

func TestAReadErrorIsPassedOn(t *testing.T) {
	cloud, broken := fake.New(fake.Options{}), errors.New("disk on fire")
	failsAs(t, cloud.Load("prod.json", iotest.ErrReader(broken)), broken)
	failsWith(t, cloud.Load("prod.json", nil), "nil")
}

func FuzzLoad(f *testing.F) {
	f.Add(strings.Join(strings.Fields(listing(f)), ""))
	f.Add(inUTF16("\ufeff[]", binary.LittleEndian))
	f.Add(`[{"AutoScalingGroupName":"a","MinSize":0,"MaxSize":9,"DesiredCapacity":4,"AvailabilityZones":["z"],` +
		`"CreatedTime":1e9,"Status":"Delete in progress","WarmPoolConfiguration":{"MinSize":1},` +
		`"MixedInstancesPolicy":{"LaunchTemplate":{"LaunchTemplateSpecification":{"LaunchTemplateName":"t"},` +
		`"Overrides":[{"InstanceType":"m5.large","WeightedCapacity":"2"}]}},` +
		`"Instances":[{"InstanceId":"i-1","AvailabilityZone":"z","LifecycleState":"Pending:Wait","WeightedCapacity":"2"}]}]`)
	f.Fuzz(func(t *testing.T, text string) {
		cloud := fake.New(fake.Options{Now: epoch, InstanceQuota: 50})
		if err := cloud.Load("fuzz.json", strings.NewReader(text)); err != nil {
			failsWith(t, err, "fuzz.json")
			equal(t, "groups, instances and events", len(cloud.Groups())+len(cloud.Instances())+len(cloud.Events()), 0)
			return
		}
		for range 2 {
			for _, form := range []string{asgAPI + "DescribeAutoScalingGroups", ec2API + "DescribeInstances"} {
				status, body := post(cloud, form)
				equal(t, form, status, 200)
				wellFormed(t, body)
			}
			for _, name := range cloud.Groups() {
				group, _ := cloud.Group(name)
				must(t, group.Size().Validate())
			}
			must(t, cloud.Advance(10*time.Minute))
		}
	})
}
