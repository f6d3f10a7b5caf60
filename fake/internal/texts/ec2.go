package texts

import "net/http"

const (
	ec2InvalidValue       = "InvalidParameterValue"
	ec2InvalidCombination = "InvalidParameterCombination"
	ec2MissingParameter   = "MissingParameter"

	// motoVerified is the source of a text that a test in getmoto/moto, marked as verified against AWS, asserts.
	motoVerified = "getmoto/moto, a test marked aws_verified"
)

// Refusals that many of EC2's operations share.
var (
	EC2Missing = fromAWS("GRP-29", ec2MissingParameter, "The request must contain the parameter %s")
	EC2DryRun  = fromAWS("FLEET-07", "DryRunOperation", "Request would have succeeded, but DryRun flag is set.").
			withStatus(http.StatusPreconditionFailed)
	EC2TokenMismatch = fromAWS("FLEET-08", "IdempotentParameterMismatch",
		"Arguments on this idempotent request are inconsistent with arguments used in previous request(s).")

	EC2BadClientToken = ours(ec2InvalidValue, "ClientToken must be at most %d ASCII characters.")
	EC2NotBoth        = ours(ec2InvalidCombination, "Specify either %s or %s, but not both.")
	EC2OutOfRange     = ours(ec2InvalidValue, "%s must be from %d to %d, not %d.")
	EC2BreaksModel    = ours(ec2InvalidValue, "The value %s for %s is not valid: it must %s %s.")
	EC2LimitReached   = ours("ResourceLimitExceeded", "asgkit holds at most %d %s.")
)

// Refusals of a listing.
var (
	EC2TooManyFilterValues = fromAWS("gjbae1212/gossm#47", "FilterLimitExceeded",
		"The maximum number of filter values specified on a single call is %d")
	EC2PageTooSmall = fromAWS("aws/aws-sdk-ruby#2575", ec2InvalidValue,
		"Value ( %d ) for parameter maxResults is invalid. Expecting a value greater than %d.")
	EC2IDsWithPageSize = fromAWS("getmoto/moto#6282, aws/aws-cli#1976", ec2InvalidCombination,
		"The parameter %s cannot be used with the parameter maxResults")
	EC2BadVPCPageToken = fromAWS("boto/boto3#2673", ec2InvalidValue,
		"Value ( %.200s ) for parameter NextToken is invalid. The token is invalid.")

	EC2BadPageToken       = ours("InvalidPaginationToken", "The pagination token %.200q is invalid.")
	EC2FilterValueTooLong = ours("FilterLimitExceeded", "The maximum length for a filter value is %d characters")
	EC2WildcardsTooHard   = ours(ec2InvalidValue, "The filter's wildcards are too complex.")
)

// Refusals of tags.
var (
	EC2TagReserved = fromAWS("cloud-custodian/cloud-custodian#5975", ec2InvalidValue,
		"Value ( %.200s ) for parameter key is invalid. Tag keys starting with 'aws:' are reserved for internal use")
	EC2TagReservedOnCreate = fromAWS("jcjorel/ec2-spot-converter#13", ec2InvalidValue,
		"Tag keys starting with 'aws:' are reserved for internal use")
	EC2NotTaggable = fromAWS("aws/aws-cli#2865", ec2InvalidValue,
		"'%.200s' is not a valid taggable resource type for this operation.")
	EC2TagsWithoutType = fromAWS("yegor256/rultor#1991", ec2InvalidValue,
		"Tag specification resource type must have a value")
	EC2TagValueTooLong = fromAWS("iriusrisk/GoCD-EC2-Elastic-Agent-Plugin#24, whose title is cut short", ec2InvalidValue,
		"Tag value exceeds the maximum length of %d characters")

	EC2TagKeyEmpty   = ours(ec2InvalidValue, "Tag key must not be empty.")
	EC2TagKeyTooLong = ours(ec2InvalidValue, "Tag key %.200q exceeds the maximum length of %d characters")
	EC2TooManyTags   = ours("TagLimitExceeded", "The maximum number of tags for a resource is %d.")
)

// Refusals about instances, their types and their volumes.
var (
	EC2InstanceNotFound = fromAWS("aws/aws-sdk-java#911", "InvalidInstanceID.NotFound",
		"The instance ID '%s' does not exist")
	EC2InstancesNotFound = fromAWS("getmoto/moto#4903", "InvalidInstanceID.NotFound",
		"The instance IDs '%s' do not exist")
	EC2InstanceMalformed = fromAWS("ClusterLabs/cluster-glue#29", "InvalidInstanceID.Malformed", "Invalid id: %.200q")
	EC2TooManyStatusIDs  = fromAWS("bastillion-io/Bastillion-EC2#8, sensu-plugins/sensu-plugins-aws#195", "InvalidRequest",
		"%[1]d exceeds the maximum number of instance IDs that can be specificied (%[2]d). "+ // the spelling is AWS's
			"Please specify fewer than %[2]d instance IDs.")
	EC2InstanceLimit = fromAWS("awslabs/aws-well-architected-labs#26", "InstanceLimitExceeded",
		"Your quota allows for %d more running instance(s). You requested at least %d")
	EC2Protected = fromAWS("rebuy-de/aws-nuke#279, cloud-custodian/cloud-custodian#8007", "OperationNotPermitted",
		"The instance '%s' may not be %s. Modify its '%s' instance attribute and try again.")
	EC2CannotStart = fromAWS("burstable-ai/burst#42", "IncorrectInstanceState",
		"The instance '%s' is not in a state from which it can be started.")
	EC2CannotStopPending = fromAWS("cloud-custodian/cloud-custodian#6014", "IncorrectInstanceState",
		"Instance '%s' cannot be stopped as it has never reached the 'running' state.")
	EC2CannotStopSpot = fromAWS("diodonfrost/terraform-aws-lambda-scheduler-stop-start#8", "UnsupportedOperation",
		"You can't stop the Spot Instance '%s' because it is associated with a one-time Spot Instance request. "+
			"You can only stop Spot Instances associated with persistent Spot Instance requests.")
	EC2TypesNotFound = fromAWS("scylladb/scylla-cluster-tests#12419", "InvalidInstanceType",
		"The following supplied instance types do not exist: [%.1000s]")
	EC2TypeInvalid    = fromAWS("FAIL-09", ec2InvalidValue, "Invalid value '%.200s' for InstanceType.")
	EC2VolumeNotFound = fromAWS("kubernetes-sigs/aws-ebs-csi-driver#1343", "InvalidVolume.NotFound",
		"The volume '%s' does not exist.")
	EC2VolumeInUse = fromAWS("deckhouse/deckhouse#3048", "VolumeInUse", "Volume %s is currently attached to %s")

	EC2CannotStop      = ours("IncorrectInstanceState", "The instance '%s' is not in a state from which it can be stopped.")
	EC2BadCounts       = ours(ec2InvalidValue, "MinCount (%d) must be at least 1, and at most MaxCount (%d).")
	EC2VolumeMalformed = ours("InvalidVolumeID.Malformed", "Invalid id: %.200q")
)

// Refusals of the settings of a launch.
var (
	EC2UserDataNotBase64 = fromAWS("hashicorp/terraform#18665", "InvalidUserData.Malformed",
		"Invalid BASE64 encoding of user data.")
	EC2UserDataTooLong = fromAWS("github-aws-runners/terraform-aws-github-runner#3700", "InvalidUserData.Malformed",
		"User data is limited to %d bytes.")
	EC2UserDataTooLongToRun = fromAWS("kubermatic/kubermatic#144", ec2InvalidValue, "User data is limited to %d bytes")
	EC2InterfacesAndGroups  = fromAWS("aws/aws-sdk-ruby#662", ec2InvalidCombination,
		"Network interfaces and an instance-level security groups may not be specified on the same request")
	EC2InterfacesAndSubnet = fromAWS("aws/aws-cli#809", ec2InvalidCombination,
		"Network interfaces and an instance-level subnet ID may not be specified on the same request")
	EC2GroupNamesAndSubnet = fromAWS("aws/aws-cli#5679", ec2InvalidCombination,
		"The parameter groupName cannot be used with the parameter subnet")
	EC2SpotRequestType = fromAWS("harmony-one/harmony-ops#285", ec2InvalidCombination,
		"The request with type '%s' is not supported when instanceInterruptionBehavior is set to '%.200s'.")

	EC2SpotPrice         = ours(ec2InvalidValue, "MaxPrice must be a price of at least 0.001, not %s.")
	EC2OneTimeValidUntil = ours(ec2InvalidCombination, "ValidUntil is supported only for persistent Spot requests.")
	EC2RunByRequirements = ours(ec2InvalidCombination, "RunInstances cannot use InstanceRequirements.")
	EC2LaunchDataTooLong = ours(ec2InvalidValue, "The launch template data is larger than %d bytes.")
	EC2NameTooLong       = ours(ec2InvalidValue, "ImageId, InstanceType and KeyName may each have at most %d bytes.")
	EC2TooManyDevices    = ours("InvalidBlockDeviceMapping", "An instance takes at most %d devices.")
	EC2NegativeVolume    = ours("InvalidBlockDeviceMapping", "The volume size of %s is negative.")
	EC2VolumeSize        = ours("InvalidBlockDeviceMapping", "A volume of type %s must have %d to %d GiB, not %d.")
)

const ec2WhichVersions = "To describe the launch template data for all your launch templates, for ‘--versions’ " +
	"specify ‘$Latest’, ‘$Default’, or both, and omit ‘--launch-template-id’, ‘--launch-template-name’, and version " +
	"numbers. To describe the launch template data for a specific launch template, specify ‘--launch-template-id’ or " +
	"‘--launch-template-name’, and for ‘--versions’ specify one or more of the following values: ‘$Latest’, ‘$Default’, " +
	"or one or more version numbers."

// Refusals about launch templates.
var (
	EC2TemplateNotFound = fromAWS(motoVerified, "InvalidLaunchTemplateId.NotFound",
		"The specified launch template, with template ID %s, does not exist.")
	EC2TemplateMalformed = fromAWS("FLEET-07", "InvalidLaunchTemplateId.Malformed",
		"The specified launch template ID '%.200s' is malformed.")
	EC2TemplateNameNotFound = fromAWS(motoVerified, "InvalidLaunchTemplateName.NotFoundException",
		"The specified launch template, with template name %s, does not exist.")
	EC2TemplateNamesNotFound = fromAWS(motoVerified, "InvalidLaunchTemplateName.NotFoundException",
		"At least one of the launch templates specified in the request does not exist.")
	EC2TemplateNameMalformed = fromAWS("github-aws-runners/terraform-aws-github-runner#932, aws/karpenter-provider-aws#3697",
		"InvalidLaunchTemplateName.MalformedException", "A launch template name must be between 3 and 128 characters, "+
			"and may contain letters, numbers, and the following characters: - ( ) . / _.")
	EC2TemplateNameTaken = fromAWS("aws/aws-emulator-evaluation-suite", "InvalidLaunchTemplateName.AlreadyExistsException",
		"Launch template name already in use.")
	EC2TooManyTemplates = fromAWS("aws/karpenter-provider-aws#8686", "MaxTemplateLimitExceeded",
		"Account has already reached max permitted templates")
	EC2ModifyByIDAndName = fromAWS(motoVerified, ec2InvalidCombination,
		"Either provide launch template ID or launch template name to modify the template.")
	EC2VersionNotFound = fromAWS(motoVerified, "InvalidLaunchTemplateId.VersionNotFound",
		"Could not find the specified version %d for the launch template with ID %s.")
	EC2NewDefaultNotFound = fromAWS(motoVerified, "InvalidLaunchTemplateId.VersionNotFound",
		"The launch template version %d is not found for the specified launch template.")
	EC2BadVersion = fromAWS("7Factor/terraform-aws-concourse#28, as Auto Scaling passes it on", ec2InvalidValue,
		"Invalid launch template version: either '$Default', '$Latest', or a numeric version are allowed.")
	EC2NoVersionsNamed      = fromAWS(motoVerified, ec2MissingParameter, ec2WhichVersions)
	EC2VersionsOfNoTemplate = fromAWS(motoVerified, ec2InvalidValue, ec2WhichVersions)
	EC2DeleteDefaultVersion = fromAWS("aws/aws-emulator-evaluation-suite", ec2InvalidValue,
		"The default version cannot be deleted. Either specify another version as default or delete the launch template.")

	EC2TooManyVersions    = ours("LaunchTemplateVersionLimitExceeded", "A launch template has at most %d versions.")
	EC2BadVersionToDelete = ours(ec2InvalidValue, "The version to delete must be a number, not %s.")
	EC2NoVersionToDelete  = ours("launchTemplateVersionDoesNotExist", "The launch template version does not exist.")
)
