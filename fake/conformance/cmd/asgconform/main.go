// Command asgconform puts questions to an Auto Scaling endpoint, and prints each answer beside the fake's.
//
// On AWS it launches instances, so it runs there only with -allow-charges:
//
//	eval "$(aws configure export-credentials --format env)"
//	asgconform -region us-east-1 -template NAME -subnet ID -allow-charges
//
// It reads credentials from AWS_ACCESS_KEY_ID, AWS_SECRET_ACCESS_KEY and AWS_SESSION_TOKEN, and nowhere else. They must
// last for the run, or it cannot clean up. The exit status is 0 if the endpoint behaves as the fake does, 1 if not, and
// 2 if the run did not finish.
//
// It names each group on standard error before it creates it. On SIGINT, SIGTERM or SIGHUP it deletes the current one and
// stops; a second SIGINT or SIGTERM stops it at once. Its last lines name any group that may be left.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"

	"github.com/asgkit/asgkit/fake/conformance/internal/conformance"
)

const (
	exitAgrees = iota
	exitDiffers
	exitUnfinished
)

func main() {
	os.Exit(process{os.Args[1:], os.Getenv, os.Stdout, os.Stderr, notify(), nil}.run(context.Background()))
}

// process is what the command takes from outside.
type process struct {
	args           []string
	getenv         func(string) string
	stdout, stderr io.Writer
	signals        <-chan os.Signal
	http           autoscaling.HTTPClient // nil for the SDK's
}

// ask parses the flags and puts the questions.
func (p process) ask(ctx context.Context, groups *tracker) int {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	opts := conformance.Options{Track: groups.track, Progress: func(f conformance.Finding) {
		if _, err := fmt.Fprintln(p.stdout, f); err != nil {
			cancel() // nobody is reading the answers
		}
	}}
	client := autoscaling.Options{HTTPClient: p.http, Credentials: aws.CredentialsProviderFunc(p.credentials)}

	flags := flag.NewFlagSet("asgconform", flag.ContinueOnError)
	flags.SetOutput(p.stderr)
	flags.StringVar(&opts.LaunchTemplate, "template", "", "`name` of the launch template (required)")
	flags.StringVar(&opts.Subnet, "subnet", "", "`id` of the subnet to launch in (required)")
	flags.StringVar(&client.Region, "region", cmp.Or(p.getenv("AWS_REGION"), "us-east-1"), "the AWS `region`")
	flags.BoolVar(&opts.AllowCharges, "allow-charges", false,
		"permit an endpoint that is not local, such as AWS: about 15 instances, and up to two instance-hours")
	flags.Func("endpoint", "`URL` of the endpoint (default AWS)", func(url string) error {
		client.BaseEndpoint = &url
		return nil
	})
	flags.Func("rules", "ask only about these `ids`, such as TERM-06,TERM-07 (default all)", func(ids string) error {
		opts.Rules = append(opts.Rules, strings.Split(ids, ",")...)
		return nil
	})
	switch err := flags.Parse(p.args); {
	case errors.Is(err, flag.ErrHelp):
		return exitAgrees
	case err != nil:
		return exitUnfinished
	case flags.NArg() > 0:
		return p.fail(fmt.Errorf("unexpected argument %q", flags.Arg(0)))
	}
	if _, err := p.credentials(ctx); err != nil {
		return p.fail(err)
	}

	report, err := conformance.Run(ctx, autoscaling.New(client), opts)
	if len(report.Findings) > 0 {
		fmt.Fprintln(p.stdout, report.Summary())
	}
	switch {
	case errors.Is(err, conformance.ErrNotLocal):
		return p.fail(fmt.Errorf("%w; pass -allow-charges, or a local -endpoint", err))
	case err != nil:
		return p.fail(err)
	case !report.Agrees():
		return exitDiffers
	}
	return exitAgrees
}

func (p process) credentials(context.Context) (aws.Credentials, error) {
	c := aws.Credentials{
		AccessKeyID: p.getenv("AWS_ACCESS_KEY_ID"), SecretAccessKey: p.getenv("AWS_SECRET_ACCESS_KEY"),
		SessionToken: p.getenv("AWS_SESSION_TOKEN"),
	}
	if !c.HasKeys() {
		return c, errors.New("set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	return c, nil
}

func (p process) fail(err error) int {
	fmt.Fprintln(p.stderr, "asgconform:", err)
	return exitUnfinished
}
