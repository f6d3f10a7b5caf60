package ec2

import (
	"errors"
	"math"
	"strings"
	"testing"
)

const versions = "launchTemplateVersionSet."

func TestVersionsAndAliases(t *testing.T) {
	w := newWorld(t, Options{})
	id := w.call("CreateLaunchTemplate LaunchTemplateName=web LaunchTemplateData.ImageId=ami-1 LaunchTemplateData.KeyName=k").
		text("launchTemplate.launchTemplateId")
	w.call("CreateLaunchTemplateVersion LaunchTemplateName=web SourceVersion=1 LaunchTemplateData.ImageId=ami-2")
	w.call("CreateLaunchTemplateVersion LaunchTemplateId=%s LaunchTemplateData.ImageId=ami-3", id)
	w.call("ModifyLaunchTemplate LaunchTemplateName=web SetDefaultVersion=2")
	w.want(w.heard, id, id, id)

	all := w.call("DescribeLaunchTemplateVersions LaunchTemplateName=web")
	w.want(all.all(versions+"launchTemplateData.keyName"), "k", "k")
	w.want(all.all(versions+"defaultVersion"), "false", "true", "false")
	for version, want := range map[string]string{"": "ami-2", "$Default": "ami-2", "$Latest": "ami-3", "1": "ami-1"} {
		if v, err := w.Template("", "web", version); err != nil || v.ImageID != want || v.ID != id {
			t.Errorf("version %q is %+v, %v; want %s", version, v, err, want)
		}
	}
	for params, want := range map[string]string{
		"LaunchTemplateName=web MinVersion=0 MaxVersion=$Latest":           "1 2 3",
		"LaunchTemplateName=web MinVersion=2 MaxVersion=2":                 "2",
		"LaunchTemplateName=web LaunchTemplateVersion.1=$Latest":           "3",
		"LaunchTemplateVersion.1=$Latest LaunchTemplateVersion.2=$Default": "2 3",
	} {
		got, _ := w.pages("DescribeLaunchTemplateVersions MaxResults=1 "+params, versions+"versionNumber")
		w.want(got, strings.Fields(want)...)
	}

	reply := w.call("DeleteLaunchTemplateVersions LaunchTemplateName=web%s", numbered("LaunchTemplateVersion.%[1]d=%[1]d", 4))
	w.want(reply.all("successfullyDeletedLaunchTemplateVersionSet.versionNumber"), "1", "3")
	w.want(reply.all("unsuccessfullyDeletedLaunchTemplateVersionSet.versionNumber"), "2", "4")
	w.want(w.call("DescribeLaunchTemplates").all("launchTemplates.latestVersionNumber"), "2")
	if _, err := w.Template(id, "", "3"); !errors.Is(err, ErrNoVersion) {
		t.Errorf("a deleted version gives %v", err)
	}
	reply = w.call("CreateLaunchTemplateVersion LaunchTemplateName=web SourceVersion=$Latest")
	w.want(reply.all("launchTemplateVersion.versionNumber"), "4")

	w.call("DeleteLaunchTemplate LaunchTemplateName=web")
	if _, err := w.Template(id, "", ""); !errors.Is(err, ErrNoTemplate) {
		t.Errorf("a deleted template gives %v", err)
	}
	w.call("CreateLaunchTemplate LaunchTemplateName=web LaunchTemplateData.ImageId=ami-1")
}

func TestTemplateDataIsSpelledAsAReplySpellsIt(t *testing.T) {
	w := newWorld(t, Options{})
	w.call(`CreateLaunchTemplate LaunchTemplateName=web LaunchTemplateData.EbsOptimized=TRUE LaunchTemplateData.UserData=<&>
		LaunchTemplateData.NetworkInterface.1.SecurityGroupId.1=sg-1 LaunchTemplateData.SecurityGroupId=`)
	body, err := w.send("DescribeLaunchTemplateVersions LaunchTemplateName=web")
	const want = "<launchTemplateData><ebsOptimized>true</ebsOptimized>" +
		"<networkInterfaceSet><item><groupSet><groupId>sg-1</groupId></groupSet></item></networkInterfaceSet>" +
		"<securityGroupIdSet></securityGroupIdSet><userData>&lt;&amp;&gt;</userData></launchTemplateData>"
	if err != nil || !strings.Contains(string(body), want) {
		t.Errorf("got %s, %v\nwant it to hold %s", body, err, want)
	}
}

func TestAStandInHasEveryEarlierVersion(t *testing.T) {
	w := newWorld(t, Options{})
	v := w.EnsureTemplate(w.env.Now, "", "loaded", math.MaxInt32-1, "c5.large")
	if again := w.EnsureTemplate(w.env.Now, v.ID, "", 0, "other"); again != v {
		t.Errorf("got %+v, want the same version %+v", again, v)
	}
	if old, err := w.Template(v.ID, "", "7"); err != nil || old.Version != 7 || old.InstanceType != "c5.large" {
		t.Errorf("version 7 is %+v, %v", old, err)
	}
	w.call("DeleteLaunchTemplateVersions LaunchTemplateName=loaded LaunchTemplateVersion.1=7")
	w.refused("InvalidLaunchTemplateId.VersionNotFound", "ModifyLaunchTemplate LaunchTemplateName=loaded SetDefaultVersion=7")
	w.call("CreateLaunchTemplateVersion LaunchTemplateName=loaded SourceVersion=8 LaunchTemplateData.ImageId=ami-2")
	reply := w.call("DescribeLaunchTemplateVersions LaunchTemplateName=loaded")
	w.want(reply.all(versions+"launchTemplateData.instanceType"), "c5.large", "c5.large")
}
