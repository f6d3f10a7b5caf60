package fake

import (
	"github.com/asgkit/asgkit/fake/internal/ec2"
	"github.com/asgkit/asgkit/fake/internal/ssm"
)

func openSSM(c *Cloud, w *world) backend {
	parameters := ssm.New(ssm.Options{Region: c.options.Region, Account: c.options.Account, Public: ec2.PublicParameter})
	w.machines.UseParameters(parameters)
	return backend{json: parameters}
}
