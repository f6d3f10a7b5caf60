package apimodel

import (
	_ "embed" // for the tables
	"sync"

	"github.com/asgkit/asgkit/fake/internal/query"
)

var (
	//go:embed elbv2.json
	elbV2Table []byte
	//go:embed elb.json
	classicELBTable []byte

	elbModels = map[string]func() *model{
		"2015-12-01": sync.OnceValue(func() *model { return load(elbV2Table, nil) }),
		"2012-06-01": sync.OnceValue(func() *model { return load(classicELBTable, nil) }),
	}
)

// CheckELB is [CheckAutoScaling] for one of the two versions of Elastic Load Balancing. That they word a violation alike
// is assumed.
func CheckELB(version, action string, request *query.Node) error {
	return elbModels[version]().refusal(action, request)
}
