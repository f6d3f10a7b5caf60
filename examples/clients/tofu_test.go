package clients

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/asgkit/asgkit/fake"
)

func TestOpenTofu(t *testing.T) {
	t.Parallel()
	// The provider waits on the real clock, so the cloud's runs fast.
	start := time.Now()
	cloud := fake.New(fake.Options{Now: func() time.Time { return start.Add(60 * time.Since(start)) }})
	tofu := newTofu(t, cloud)

	tofu.run(t, "apply -auto-approve -var size=3")
	equal(t, "instances running after apply", countInState(cloud, "running"), 3)
	tofu.run(t, "plan -detailed-exitcode -var size=3") // fails if there is anything to change

	tofu.run(t, "apply -auto-approve -var size=1 -var ubuntu=true")
	check(t, cloud.Advance(5*time.Minute))
	equal(t, "instances running after a second apply", countInState(cloud, "running"), 1)
	tofu.run(t, "plan -detailed-exitcode -var size=1 -var ubuntu=true")

	tofu.run(t, "destroy -auto-approve -var size=1")
	equal(t, "groups left", len(cloud.Groups()), 0)
	equal(t, "volumes left", len(cloud.Volumes()), 0)

	applied, unmodelled := map[string]bool{}, map[string]bool{}
	for _, call := range cloud.Calls() {
		applied[call.Operation] = applied[call.Operation] || call.Applied
		if call.Unmodelled {
			unmodelled[call.Operation] = true
		}
	}
	for _, operation := range []string{"DeleteVpc", "DeleteRoute", "DeleteQueue", "DeleteTargetGroup", "DeleteLaunchTemplate"} {
		equal(t, operation+" took effect", applied[operation], true)
	}
	// The provider asks for these, and does without them.
	equal(t, "unmodelled calls", slices.Sorted(maps.Keys(unmodelled)),
		[]string{"DescribeNetworkAcls", "GetInstanceUefiData"})
}

// newTofu prepares testdata/main.tf. The provider is an override, which needs no `tofu init` and so no registry.
func newTofu(t *testing.T, cloud *fake.Cloud) tool {
	t.Helper()
	tofu := newTool(t, "tofu", "opentofu", cloud)
	settings := filepath.Join(tofu.dir, "settings.tfrc")
	override := fmt.Sprintf("provider_installation {\n  dev_overrides { \"hashicorp/aws\" = %q }\n}\n",
		providerDir(t, tofu.path))
	check(t, os.WriteFile(settings, []byte(override), 0o600))
	check(t, os.CopyFS(tofu.dir, os.DirFS("testdata")))
	tofu.env = append(tofu.env, "TF_VAR_endpoint="+tofu.endpoint,
		"TF_CLI_CONFIG_FILE="+settings, "TF_CLI_ARGS=-no-color -input=false", "TF_IN_AUTOMATION=1", "CHECKPOINT_DISABLE=1",
		"GOGC=400") // each command loads the provider's whole schema, and this saves a quarter of the time
	return tofu
}

func providerDir(t *testing.T, tofuPath string) string {
	t.Helper()
	if dir := os.Getenv("ASGKIT_AWS_PROVIDER_DIR"); dir != "" {
		return must(filepath.Abs(dir))(t)
	}
	prefix := filepath.Dir(filepath.Dir(must(filepath.EvalSymlinks(tofuPath))(t)))
	pattern := filepath.Join(prefix, "plugins", "*", "hashicorp", "aws", "*", runtime.GOOS+"_"+runtime.GOARCH)
	found := must(filepath.Glob(pattern))(t)
	if len(found) == 0 {
		unavailable(t, "OpenTofu's AWS provider", "terraform-provider-aws")
	}
	return found[0]
}
