package elb

import "github.com/asgkit/asgkit/fake/internal/ec2"

// undeletable is an EC2 whose subnets and security groups cannot be deleted, and whose VPCs are not told apart.
type undeletable struct{ *ec2.Service }

func (undeletable) Use(...string) func()               { return func() {} }
func (undeletable) Deleted(string) bool                { return false }
func (undeletable) VPCOf(string) string                { return "" }
func (undeletable) DefaultSecurityGroup(string) string { return "" }
