package texts

const (
	ec2Dependency = "DependencyViolation"
	ec2Associated = "Resource.AlreadyAssociated"
	ec2TextRule   = "strings less than 256 characters from the following set:  a-zA-Z0-9. _-:/()#,@[]+=&;{}!$*"
)

// Refusals about zones, VPCs and subnets.
var (
	EC2VPCNotFound    = fromAWS("NET-05", "InvalidVpcID.NotFound", "The vpc ID '%s' does not exist")
	EC2SubnetNotFound = fromAWS("NET-05", "InvalidSubnetID.NotFound", "The subnet ID '%s' does not exist")
	EC2VPCInUse       = fromAWS("NET-02", ec2Dependency, "The vpc '%s' has dependencies and cannot be deleted.")
	EC2SubnetInUse    = fromAWS("NET-01", ec2Dependency, "The subnet '%s' has dependencies and cannot be deleted.")
	EC2VPCRange       = fromAWS("hashicorp/terraform#19452", "InvalidVpc.Range", "The CIDR '%s' is invalid.")
	EC2SubnetRange    = fromAWS("pulumi/pulumi-awsx#111", "InvalidSubnet.Range", "The CIDR '%s' is invalid.")
	EC2SubnetConflict = fromAWS("hashicorp/terraform#33470", "InvalidSubnet.Conflict",
		"The CIDR '%s' conflicts with another subnet")
	EC2TooManyVPCs = fromAWS("terraform-aws-modules/terraform-aws-vpc#429", "VpcLimitExceeded",
		"The maximum number of VPCs has been reached.")
	EC2SubnetZone = fromAWS("crossplane-contrib/provider-aws#1048", ec2InvalidValue, "Value (%.200s) for parameter "+
		"availabilityZone is invalid. Subnets can currently only be created in the following availability zones: %s.")
	EC2SubnetInOtherZone = fromAWS("InQuicker/kaws#11", ec2InvalidValue,
		"Value (%s) for parameter availabilityZone is invalid. Subnet '%s' is in the availability zone %s")
	EC2NoDefaultSubnets = fromAWS("terraform-aws-modules/terraform-aws-ec2-instance#50", "MissingInput",
		"No subnets found for the default VPC '%s'. Please specify a subnet.")
	EC2InterfaceNotFound = fromAWS(motoVerified, "InvalidNetworkInterfaceID.NotFound",
		"The networkInterface ID '%s' does not exist")

	EC2ZoneNotFound       = ours(ec2InvalidValue, "Invalid availability zone: [%.200s]")
	EC2NoDefaultSubnet    = ours("InvalidInput", "No default subnet for availability zone: '%s'.")
	EC2VPCMalformed       = ours("InvalidVpcID.Malformed", "Invalid id: %.200q")
	EC2SubnetMalformed    = ours("InvalidSubnetID.Malformed", "Invalid id: %.200q")
	EC2InterfaceMalformed = ours("InvalidNetworkInterfaceId.Malformed", "Invalid id: %.200q")
	EC2BadCIDR            = ours(ec2InvalidValue, "The value %s for %s is not a valid CIDR block.")
	EC2TooManySubnets     = ours("SubnetLimitExceeded", "The maximum number of subnets has been reached.")
	EC2HostTenancy        = ours(ec2InvalidValue, "The InstanceTenancy of a VPC must be default or dedicated.")
	EC2OneAttribute       = ours(ec2InvalidCombination, "A request must modify exactly one attribute.")
	EC2HostnamesNeedDNS   = ours(ec2InvalidValue, "EnableDnsHostnames needs EnableDnsSupport.")
)

// Refusals about internet gateways, route tables and routes.
var (
	EC2GatewayAttached = fromAWS("NET-14", ec2Associated, "resource %s is already attached to network %s")
	EC2VPCHasGateway   = fromAWS("NET-14", ec2InvalidValue, "Network %s already has an internet gateway attached")
	EC2RouteTableInUse = fromAWS("NET-15", ec2Dependency, "The routeTable '%s' has dependencies and cannot be deleted.")
	EC2SubnetHasTable  = fromAWS("NET-15", ec2Associated,
		"the specified association for route table %s conflicts with an existing association")
	EC2RouteExists       = fromAWS("NET-16", "RouteAlreadyExists", "The route identified by %s already exists.")
	EC2GatewayInOtherVPC = fromAWS("NET-16", ec2InvalidValue, "route table %s and network gateway %s belong to different networks")

	EC2GatewayNotFound     = ours("InvalidInternetGatewayID.NotFound", "The internetGateway ID '%s' does not exist")
	EC2GatewayMalformed    = ours("InvalidInternetGatewayId.Malformed", "Invalid id: %.200q")
	EC2GatewayNotAttached  = ours("Gateway.NotAttached", "resource %s is not attached to network %.200s")
	EC2GatewayInUse        = ours(ec2Dependency, "The internetGateway '%s' has dependencies and cannot be deleted.")
	EC2RouteTableNotFound  = ours("InvalidRouteTableID.NotFound", "The routeTable ID '%s' does not exist")
	EC2RouteTableMalformed = ours("InvalidRouteTableId.Malformed", "Invalid id: %.200q")
	EC2AssociationNotFound = ours("InvalidAssociationID.NotFound", "The association ID '%.200s' does not exist")
	EC2MainAssociation     = ours(ec2InvalidValue, "cannot disassociate the main route table association %s")
	EC2TableInOtherVPC     = ours(ec2InvalidValue, "The route table %s and %s belong to different networks.")
	EC2RouteParts          = ours(ec2InvalidCombination, "A route needs exactly one %s.")
	EC2RouteNotFound       = ours("InvalidRoute.NotFound", "There is no route to %s in the route table %s.")
	EC2LocalRoute          = ours(ec2InvalidValue, "The local route to %s cannot be changed.")
)

// Refusals about security groups and their rules.
var (
	EC2GroupNotFound  = fromAWS("NET-05", "InvalidGroup.NotFound", "The security group '%.200s' does not exist")
	EC2GroupNotInVPC  = fromAWS("NET-10", "InvalidGroup.NotFound", "The security group '%.200s' does not exist in VPC '%s'")
	EC2GroupMalformed = fromAWS("NET-08", "InvalidGroupId.Malformed", "The security group ID '%.200s' is malformed")
	EC2GroupInUse     = fromAWS("NET-03", ec2Dependency, "resource %s has a dependent object")
	EC2GroupIsDefault = fromAWS("NET-06", "CannotDelete", `the specified group: "%s" name: "default" cannot be deleted by a user`)
	EC2GroupNameTaken = fromAWS("NET-07", "InvalidGroup.Duplicate", "The security group '%s' already exists for VPC '%s'")
	EC2GroupNameIsID  = fromAWS("pulumi/pulumi-awsx#477", ec2InvalidValue,
		"Value (%.200s) for parameter GroupName is invalid. Group names may not be in the format sg-*.")
	EC2GroupDescription = fromAWS("cds-snc/notification-terraform#561", ec2InvalidValue,
		"Invalid security group description. Valid descriptions are "+ec2TextRule)
	EC2GroupInOtherVPC = fromAWS("ansible/ansible-modules-core#347", "InvalidParameter",
		"Security group %s and subnet %s belong to different networks.")
	EC2RuleNotFound = fromAWS("NET-08", "InvalidSecurityGroupRuleId.NotFound",
		"The security group rule ID '%s' does not exist")
	EC2RuleDescription = fromAWS("agentic-community/mcp-gateway-registry#1728", ec2InvalidValue,
		"Invalid rule description. Valid descriptions are "+ec2TextRule)
	EC2RuleExists = fromAWS("rancher/rancher#3459, lucidsoftware/cumulus#101", "InvalidPermission.Duplicate",
		`the specified rule "peer: %s, %s, ALLOW" already exists`)
	EC2RuleTwice         = fromAWS("NET-13", ec2InvalidValue, "The same permission must not appear multiple times")
	EC2GroupNameReserved = fromAWS("NET-07", ec2InvalidValue, "Cannot use reserved security group name: %s")
	EC2RuleProtocol      = fromAWS(motoVerified, ec2InvalidValue,
		"Invalid value '%.200s' for protocol. VPC security group rules must specify protocols explicitly.")
	EC2RuleNeedsPorts = fromAWS(motoVerified, ec2InvalidValue,
		"Invalid value for portRange. Must specify both from and to ports with TCP/UDP.")

	EC2GroupName      = ours(ec2InvalidValue, "Invalid security group name. Valid names are non-empty "+ec2TextRule)
	EC2RuleMalformed  = ours("InvalidSecurityGroupRuleId.Malformed", "Invalid id: %.200q")
	EC2NoSuchRule     = ours("InvalidPermission.NotFound", "The specified rule does not exist in this security group.")
	EC2TooManyRules   = ours("RulesPerSecurityGroupLimitExceeded", "A security group has at most %d rules.")
	EC2PeerInOtherVPC = ours("InvalidGroup.NotFound", "The security groups %s and %s belong to different networks.")
)

// Refusals about images.
var (
	EC2ImageNotFound  = fromAWS("IMG-09", "InvalidAMIID.NotFound", "The image id '[%s]' does not exist")
	EC2ImagesNotFound = fromAWS("IMG-09", "InvalidAMIID.NotFound", "The image ids '[%s]' do not exist")
	EC2ImageMalformed = fromAWS("IMG-09", "InvalidAMIID.Malformed", `Invalid id: %.200q (expecting "ami-...")`)
	EC2BadAlias       = fromAWS("IMG-06", "SsmInvalidParameter", "The following aliases are invalid: %s")
	EC2AliasNotImage  = fromAWS("IMG-13", "SsmInvalidParameter",
		"Unsupported data type. The following parameter data types are supported: aws:ec2:image")
	EC2Architecture = fromAWS("IMG-11", ec2InvalidValue, "The architecture '%s' of the specified instance type does "+
		"not match the architecture '%s' of the specified AMI. Specify an instance type and an AMI that have matching "+
		"architectures, and try again. You can use 'describe-instance-types' or 'describe-images' to discover the "+
		"architecture of the instance type or AMI.")

	EC2ImageNameTaken = ours("InvalidAMIName.Duplicate", "The image name %s is in use by %s.")
	EC2ImageName      = ours("InvalidAMIName.Malformed", "The image name %s may have only letters, digits, spaces and ()[]./-'@_.")
	EC2ImageNotOwned  = ours("AuthFailure", "The image %s belongs to another account.")
)

// Refusals of a group whose launches EC2 would refuse.
var (
	UnusableTemplate   = fromAWS("GRP-29, IMG-10", validation, fullyFormed+"%s")
	GroupSubnetDeleted = fromAWS("NET-11", validation, "The subnet ID '%s' does not exist")
	GroupInOtherVPC    = fromAWS("NET-11", validation,
		"One or more security groups in the launch template are not linked to the VPCs configured in the Auto Scaling group")
	GroupsBesideInterface = fromAWS("hashicorp/terraform-provider-aws#4570", "InvalidQueryParameter",
		"Invalid launch template: When a network interface is provided, the security groups must be a part of it.")

	ImageParameterWith = ours(validation,
		"A launch template that names its image by a Systems Manager parameter cannot be used with %s.")
)
