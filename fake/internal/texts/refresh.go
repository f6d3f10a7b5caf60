package texts

const (
	noRefresh    = "ActiveInstanceRefreshNotFound"
	irreversible = "IrreversibleInstanceRefresh"
)

// Refusals around an instance refresh.
var (
	RefreshInProgress = fromAWS("REFR-01", "InstanceRefreshInProgress",
		"An Instance Refresh is already in progress and blocks the execution of this Instance Refresh.")
	UpdateDuringRefresh = fromAWS("REFR-14", validation, "An active instance refresh with a desired configuration exists. "+
		"All configuration options derived from the desired configuration are not available for update while the instance "+
		"refresh is active.")
	NoRefreshToCancel = fromAWS("REFR-06", noRefresh,
		"No in progress, baking, pending, or cancelling Instance Refresh found for Auto Scaling group %s.")
	NoRefreshToRollBack = fromAWS("REFR-12", noRefresh,
		"No in progress or baking Instance Refresh found for Auto Scaling group %s.")

	RollbackToAlias = fromAWS("REFR-13", irreversible, "This Auto Scaling group's launch template version isn't compatible "+
		"with a rollback. Rollbacks are not supported when the Auto Scaling group uses the launch template's '$Latest' or "+
		"'$Default' version.")
	RollbackToParameter = ours(irreversible,
		"A group whose launch template takes its image from a Systems Manager parameter cannot be rolled back.")
	RollbackWithoutChange = ours(irreversible, "A refresh without a desired configuration cannot be rolled back.")

	MaxHealthyAlone = fromAWS("REFR-08", validation, "MinHealthyPercentage is required to use MaxHealthyPercentage. Specify "+
		"MinHealthyPercentage, or remove MaxHealthyPercentage, and try again.")
	CheckpointsUnsorted = fromAWS("REFR-10", validation,
		"Checkpoint percentages must be sorted in ascending order with no duplicates.")
	CheckpointDelayAlone = ours(validation, "CheckpointDelay needs CheckpointPercentages.")
	AutoRollbackAlone    = fromAWS("REFR-55", validation, "The request isn’t valid. The AutoRollback parameter cannot be set to "+
		"true when the DesiredConfiguration parameter is empty. Set AutoRollback to false or specify a desired configuration "+
		"and try again.")
	RootVolumeAlone = fromAWS("REFR-55", validation, "The request isn't valid. The DesiredConfiguration parameter must be "+
		"specified when using ReplaceRootVolume. Add the DesiredConfiguration parameter and try again.")
	TwoDesiredSources = ours(validation,
		"A desired configuration takes a LaunchTemplate or a MixedInstancesPolicy, not both.")
)

// The reasons that a refresh's description gives.
var (
	WaitingForProtected = fromAWS("REFR-04", inReply, "Waiting for remaining instances to be available. For example: %s is "+
		"protected. Remove instance scale-in protection to continue.")
	WaitingForStandby = ours(inReply, "Waiting for remaining instances to be available. For example: %s is in standby. "+
		"Return it to service to continue.")
	WaitingForTermination = fromAWS("REFR-16", inReply,
		"Waiting for terminating instances before continuing. For example: %s is terminating.")
	WaitingForWarmup     = fromAWS("REFR-53", inReply, "Waiting for a health check interval to pass before continuing.")
	WaitingForLaunch     = ours(inReply, "Waiting for launches to succeed before continuing.")
	WaitingForCheckpoint = ours(inReply, "Waiting for the checkpoint delay to pass before continuing.")
	WaitingForResume     = ours(inReply, "Paused while a process that the refresh needs is suspended.")

	RefreshTimedOut        = ours(inReply, "The instance refresh timed out. %s")
	RefreshCancelled       = ours(inReply, "Cancelled due to user request.")
	RefreshCancelledAtOnce = fromAWS("REFR-52", inReply,
		"Cancelled without waiting for ongoing instance launches and terminations due to user request.")
	RollbackOnRequest = fromAWS("REFR-53", inReply, "Rollback triggered due to user request.")
	RollbackOnFailure = ours(inReply, "Rollback triggered because the instance refresh failed.")
)
