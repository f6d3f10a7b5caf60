package texts

const fullyFormed = "You must use a valid fully-formed launch template. "

// What a group launches from.
var (
	OneLaunchSource = fromAWS("GRP-16", validation,
		"Valid requests must contain either LaunchTemplate, LaunchConfigurationName, InstanceId or MixedInstancesPolicy parameter.")
	TemplateIDOrName = fromAWS("GRP-17", validation,
		"Valid requests must contain either launchTemplateId or LaunchTemplateName")
	OverrideTemplateIDOrName = fromAWS("pulumi/pulumi-aws-native#1282", validation, "A launch template specification in the "+
		"overrides isn't valid. Either a LaunchTemplateId or a LaunchTemplateName must be specified.")
	TemplateIDMalformed    = fromAWS("GRP-23", validation, "Malformed launch template Id: %s")
	TemplateVersionInvalid = fromAWS("7Factor/terraform-aws-concourse#28", validation,
		"Invalid launch template version: either '$Default', '$Latest', or a numeric version are allowed.")
	TemplateNotFound        = ours(validation, "Launch template %s does not exist.")
	TemplateVersionNotFound = ours(validation, "Launch template %s has no version %s.")
	TemplateWithoutImage    = fromAWS("GRP-29", validation, fullyFormed+"The request must contain the parameter ImageId")

	CapacityTypeUnknown         = ours(validation, "DesiredCapacityType must be units, vcpu or memory-mib, not %s.")
	CapacityTypeNeedsAttributes = ours(validation,
		"DesiredCapacityType %s needs a mixed instances policy with InstanceRequirements.")
)

// A mixed instances policy.
var (
	MixedWithSpotTemplate = fromAWS("kubernetes/kops#7066", "InvalidQueryParameter", "Incompatible launch template: You "+
		"cannot use a launch template that is set to request Spot Instances (InstanceMarketOptions) when you configure an "+
		"Auto Scaling group with a mixed instances policy. Add a different launch template to the group and try again.")
	MaxBelowOnDemandBase = fromAWS("hashicorp/terraform-provider-aws#7938", validation,
		"Max bound, %d, must be greater than or equal to OnDemandBaseCapacity, %d.")

	StrategyUnknown    = fromAWS(publicReport, validation, "%s is not valid. Valid options are: [%s].")
	StrategyNeedsOrder = fromAWS(preflight, validation, "The specified %s is not valid. The %s allocation strategy is "+
		"not compatible with instance requirements. Valid options are [%s].")
	SpotPoolsUnused = fromAWS("hashicorp/terraform-provider-aws#13495", validation,
		"SpotInstancePools option is only available with the lowest-price allocation strategy.")
	SpotPriceInvalid = ours(validation, "%s must be a price of at least 0.001, not %s.")

	// AWS takes 40, despite these words.
	TooManyOverrides = fromAWS(preflight, validation, "The number of LaunchTemplateOverrides must be fewer than %d.")
	TooManyTemplates = ours(validation, "A mixed instances policy can name at most %d launch templates.")
	WeightInvalid    = ours(validation, "WeightedCapacity must be a whole number from 1 to %d, not %s.")
	WeightsMissing   = fromAWS(preflight, validation,
		"Not all instance types have a defined WeightedCapacity. Specify missing weights, or remove all weights, and try again.")
	RunningTypeUnweighted = fromAWS("keikoproj/instance-manager#349", validation, "Cannot configure weights because instance "+
		"type [%[1]s] is not in the overrides but is currently running in the group. Add [%[1]s] to the overrides, specify a "+
		"weight, and try again.")

	TooManyRequirements = fromAWS(preflight, validation,
		"You can only have %d launch template overrides using instance requirements at most.")
	TypeAndRequirements = fromAWS(preflight, validation,
		"The parameter InstanceType cannot be used in a launch template override using instance requirements.")
	AllowedAndExcluded = fromAWS(preflight, validation, "You can specify either AllowedInstanceTypes or "+
		"ExcludedInstanceTypes, but not both. Remove either AllowedInstanceTypes or ExcludedInstanceTypes, and try again.")
	TwoSpotPriceLimits = fromAWS(preflight, validation, "You can specify either SpotMaxPricePercentageOverLowestPrice or "+
		"MaxSpotPriceAsPercentageOfOptimalOnDemandPrice to select instance types for Spot Instances based on price. Specify "+
		"only one of these parameters, and try again.")
	RequirementCrossed = fromAWS(preflight, validation,
		"Invalid instance requirements. The Min value (%v) in %s must be less or equal to the Max value (%v).")
)

// Launch configurations.
var (
	ConfigurationExists = fromAWS(publicReport, "AlreadyExists",
		"Launch Configuration by this name already exists - A launch configuration already exists with the name %s")
	ConfigurationIncomplete = fromAWS("CONF-01", validation,
		"Valid requests must contain either the InstanceID parameter or both the ImageId and InstanceType parameters.")
	TooManyConfigurations = fromAWS("Netflix/asgard#346", limitExceeded,
		"Launch Configuration limit exceeded - You may only have %d launch configurations")
	ConfigurationNotFound = fromAWS(publicReport, validation,
		"Launch configuration name not found - A launch configuration with the name: %s does not exist")
	ConfigurationToDeleteNotFound = fromAWS(publicReport, validation,
		"Launch configuration name not found - Launch configuration %s not found")
	ConfigurationInUse = fromAWS(publicReport, "ResourceInUse",
		"Cannot delete launch configuration %s because it is attached to AutoScalingGroup %s")
	ConfigurationNeedsSubnet = ours(validation,
		"Launch configuration %s asks for a public address or dedicated tenancy, so the group needs a VPCZoneIdentifier.")

	UserDataNotBase64  = fromAWS("aws/aws-cli#65", validation, "UserData does not appear to be base64 encoded")
	TenancyUnknown     = ours(validation, "PlacementTenancy must be default or dedicated, not %s.")
	VirtualNameInvalid = ours(validation, "A VirtualName must be ephemeral and a number, not %s.")
	VolumeTypeUnknown  = ours(validation, "VolumeType must be one of [%s], not %s.")
	VolumeOutOfRange   = ours(validation, "The %s of a %s volume must be from %d to %d, not %d.")
	VolumeIOPS         = ours(validation,
		"Iops is required for an io1 volume, optional for a gp3 one, and refused for others.")
)

// Why a group's launches fail, in an activity. What EC2 itself says is in EC2's files.
var (
	LaunchFailed      = fromAWS("FAIL-01", inReply, "%s Launching EC2 instance failed.")
	CouldNotLaunch    = fromAWS("FAIL-03", inReply, "Could not launch %s Instances. %s - %s")
	SpotUnfulfillable = fromAWS("FAIL-04", inReply,
		"Unable to fulfill capacity due to your request configuration. Please adjust your request and try again.")
	TemplateStoppedWorking = ours(inReply, "The group's launch template cannot be used. %s")
	TemplateGone           = ours(inReply, "It no longer exists.")
	NoTypeMeetsRequest     = ours(inReply,
		"No instance type that asgkit knows meets the instance requirements; add one to Options.InstanceTypes.")
)
