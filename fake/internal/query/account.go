package query

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"strings"
)

// Account is the account and region that a service stands in, with the seed that its ids follow from.
type Account struct {
	ID, Region string
	Seed       uint64
}

// Partition returns the part of AWS that a region is in, as ARNs name it.
func Partition(region string) string {
	switch {
	case strings.HasPrefix(region, "cn-"):
		return "aws-cn"
	case strings.HasPrefix(region, "us-gov-"):
		return "aws-us-gov"
	}
	return "aws"
}

// ARN returns the ARN of a service's resource.
func (a Account) ARN(service, resource string) string {
	return "arn:" + Partition(a.Region) + ":" + service + ":" + a.Region + ":" + a.ID + ":" + resource
}

// IAM returns the ARN of a user, role or instance profile, which is in no region.
func (a Account) IAM(resource string) string {
	return "arn:" + Partition(a.Region) + ":iam::" + a.ID + ":" + resource
}

// UUID returns the nth id of a kind. It looks random, and is the same on every run.
func (a Account) UUID(kind string, n int) string {
	digest := fnv.New64a()
	_, _ = digest.Write([]byte(kind))
	random := rand.NewPCG(a.Seed^digest.Sum64(), uint64(n))
	hi, lo := random.Uint64(), random.Uint64()
	return fmt.Sprintf("%08x-%04x-4%03x-8%03x-%012x", hi>>32, hi>>16&0xffff, hi&0xfff, lo>>52, lo&(1<<48-1))
}
