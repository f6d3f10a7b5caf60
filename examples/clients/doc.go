// Package clients points real AWS clients at the fake, with only their configuration changed: the newest
// aws-sdk-go-v2, aws-sdk-go v1, the AWS CLI and OpenTofu. Each test is also a recipe for that client.
//
// The commands aws and tofu are looked for on PATH. OpenTofu's AWS provider is looked for where conda-forge installs it
// beside tofu, or in the directory that ASGKIT_AWS_PROVIDER_DIR names. A test is skipped if its tool is missing, or too
// old to know one of its commands, unless ASGKIT_REQUIRE_CLIENTS is 1, when it fails. With -short only the SDKs run. No
// client sees the user's AWS configuration.
package clients
