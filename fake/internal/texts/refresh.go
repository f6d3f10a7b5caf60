package texts

import "github.com/asgkit/asgkit/internal/asg"

// Refusals around an instance refresh.
var (
	UpdateDuringRefresh = fromAWS("REFR-14", validation, "An active instance refresh with a desired configuration exists. "+
		"All configuration options derived from the desired configuration are not available for update while the instance "+
		"refresh is active.")

	RollbackToParameter = ours(irreversible,
		"A group whose launch template takes its image from a Systems Manager parameter cannot be rolled back.")

	CheckpointDelayAlone = ours(validation, "CheckpointDelay needs CheckpointPercentages.")
	RootVolumeAlone      = fromAWS("REFR-55", validation, "The request isn't valid. The DesiredConfiguration parameter must be "+
		"specified when using ReplaceRootVolume. Add the DesiredConfiguration parameter and try again.")
	TwoDesiredSources = ours(validation,
		"A desired configuration takes a LaunchTemplate or a MixedInstancesPolicy, not both.")
)

// The reasons that a refresh's description gives.
var (
	RefreshTimedOut        = ours(inReply, "The instance refresh timed out. %s")
	RefreshCancelled       = ours(inReply, "Cancelled due to user request.")
	RefreshCancelledAtOnce = fromAWS("REFR-52", inReply,
		"Cancelled without waiting for ongoing instance launches and terminations due to user request.")
	RollbackOnRequest = fromAWS("REFR-53", inReply, "Rollback triggered due to user request.")
	RollbackOnFailure = ours(inReply, "Rollback triggered because the instance refresh failed.")
)

// RefreshWaits say what a refresh waits for. The part in braces is for [Text.Fill].
var RefreshWaits = map[asg.RefreshWait]Text{
	asg.WaitForProtected: fromAWS("REFR-04", inReply, "Waiting for remaining instances to be available. For example: "+
		"{instance} is protected. Remove instance scale-in protection to continue."),
	asg.WaitForStandby: ours(inReply,
		"Waiting for remaining instances to be available. For example: {instance} is in standby. Return it to service to continue."),
	asg.WaitForWarmup: fromAWS("REFR-53", inReply, "Waiting for a health check interval to pass before continuing."),
	asg.WaitForTermination: fromAWS("REFR-16", inReply,
		"Waiting for terminating instances before continuing. For example: {instance} is terminating."),
	asg.WaitForLaunch:     ours(inReply, "Waiting for launches to succeed before continuing."),
	asg.WaitForCheckpoint: ours(inReply, "Waiting for the checkpoint delay to pass before continuing."),
	asg.WaitForResume:     ours(inReply, "Paused while a process that the refresh needs is suspended."),
}
