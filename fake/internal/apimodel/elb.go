package apimodel

import (
	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/internal/apitable"
)

var elbModels = map[string]func() *model{
	"2015-12-01": lazyModel(apitable.ELBV2, nil),
	"2012-06-01": lazyModel(apitable.ClassicELB, nil),
}

// CheckELB is [CheckAutoScaling] for one of the two versions of Elastic Load Balancing. That they word a violation alike
// is assumed.
func CheckELB(version, action string, request *query.Node) error {
	return elbModels[version]().refusal(action, request)
}
