package ec2

import (
	"math"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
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
		"LaunchTemplateName=web MinVersion=0 MaxVersion=$Latest":           "3 2 1",
		"LaunchTemplateName=web MinVersion=2 MaxVersion=2":                 "2",
		"LaunchTemplateName=web LaunchTemplateVersion.1=$Latest":           "3",
		"LaunchTemplateVersion.1=$Latest LaunchTemplateVersion.2=$Default": "2 3",
	} {
		got, _ := w.pages("DescribeLaunchTemplateVersions MaxResults=1 "+params, versions+"versionNumber")
		w.want(got, strings.Fields(want)...)
	}

	reply := w.call("DeleteLaunchTemplateVersions LaunchTemplateName=web%s",
		" LaunchTemplateVersion.1=1 LaunchTemplateVersion.2=3 LaunchTemplateVersion.3=4")
	w.want(reply.all("successfullyDeletedLaunchTemplateVersionSet.versionNumber"), "1", "3")
	w.want(reply.all("unsuccessfullyDeletedLaunchTemplateVersionSet.versionNumber"), "4")
	w.want(w.call("DescribeLaunchTemplates").all("launchTemplates.latestVersionNumber"), "2")
	_, err := w.Template(id, "", "3")
	require.ErrorIs(t, err, ErrNoVersion)
	reply = w.call("CreateLaunchTemplateVersion LaunchTemplateName=web SourceVersion=$Latest")
	w.want(reply.all("launchTemplateVersion.versionNumber"), "4")

	w.call("DeleteLaunchTemplate LaunchTemplateName=web")
	_, err = w.Template(id, "", "")
	require.ErrorIs(t, err, ErrNoTemplate)
	w.call("CreateLaunchTemplate LaunchTemplateName=web LaunchTemplateData.ImageId=ami-1")
}

func TestTemplateDataIsSpelledAsAReplySpellsIt(t *testing.T) {
	w := newWorld(t, Options{})
	w.call(`CreateLaunchTemplate LaunchTemplateName=web LaunchTemplateData.EbsOptimized=TRUE LaunchTemplateData.KernelId=<&>
		LaunchTemplateData.NetworkInterface.1.SecurityGroupId.1=sg-1 LaunchTemplateData.SecurityGroupId=`)
	body, err := w.send("DescribeLaunchTemplateVersions LaunchTemplateName=web")
	const want = "<launchTemplateData><ebsOptimized>true</ebsOptimized><kernelId>&lt;&amp;&gt;</kernelId>" +
		"<networkInterfaceSet><item><groupSet><groupId>sg-1</groupId></groupSet></item></networkInterfaceSet>" +
		"<securityGroupIdSet></securityGroupIdSet></launchTemplateData>"
	require.NoError(t, err)
	require.Contains(t, string(body), want)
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
