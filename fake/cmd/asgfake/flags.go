package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/url"
	"time"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

const usage = `asgfake serves a fake of EC2 Auto Scaling, with enough of the services around it.

Usage: asgfake [flags]

  -listen HOST:PORT   where to listen; port 0 picks a free one (default 127.0.0.1:4599)
  -clock real|manual  a manual clock moves only when it is advanced (default real)
  -speed N            run the real clock N times as fast, up to 10000 (default 1); it slips if
                      the groups change faster than they can be simulated
  -instant            no delays: instances launch and terminate at once
  -load FILE          start with the groups that "aws autoscaling describe-auto-scaling-groups"
                      printed; may be repeated, and - is standard input
  -forward URL        send the calls that the fake does not model to another endpoint on this machine,
                      which shares no state with it
  -version            print the version
  -help               print this text

The first line on standard output is AWS_ENDPOINT_URL=http://HOST:PORT. Logs, unmodelled calls
included, go to standard error. SIGINT or SIGTERM stops it with status 0; bad flags give 2, and
other failures 1. Any credentials will do: there is no authentication.

Routes for tests:

  GET    /_asgfake/health                     the cloud's time and number of groups
  POST   /_asgfake/advance?by=90s             move the clock forward
  POST   /_asgfake/reset                      back to the state at start-up
  POST   /_asgfake/faults                     add a fault, such as {"kind":"lost-reply","times":1}
  GET    /_asgfake/faults                     list the faults in force
  DELETE /_asgfake/faults                     remove them all
  GET    /_asgfake/calls[?after=SEQ]          the call log
  GET    /_asgfake/events[?after=SEQ]         what happened in the groups
  POST   /_asgfake/disturb?instance=ID&kind=K interrupt an instance: terminate, stop, start, impair,
                                              load-balancer, recover, spot-warning or spot-interruption
  POST   /_asgfake/alarm?group=G&policy=P     run a simple or step policy as its alarm would;
                                              breach (the metric less the threshold) picks the step,
                                              and name names the alarm
  POST   /_asgfake/metric?group=G&value=80    hold the metric of tracking policies at a value, or
                                              with load=300 spread a load over the instances, with an
                                              optional max; name picks one metric
`

const maxSpeed = 10_000

type settings struct {
	listen  string
	manual  bool
	speed   float64
	instant bool
	load    []string
	forward *url.URL
	version bool
}

func parseFlags(args []string) (settings, error) {
	var s settings
	flags := flag.NewFlagSet("asgfake", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.StringVar(&s.listen, "listen", "127.0.0.1:4599", "")
	clock := flags.String("clock", "real", "")
	flags.Float64Var(&s.speed, "speed", 1, "")
	flags.BoolVar(&s.instant, "instant", false, "")
	flags.Func("load", "", func(name string) error {
		s.load = append(s.load, name)
		return nil
	})
	forward := flags.String("forward", "", "")
	flags.BoolVar(&s.version, "version", false, "")
	if err := flags.Parse(args); err != nil {
		return s, err
	}
	s.manual = *clock == "manual"
	_, _, badAddress := net.SplitHostPort(s.listen)
	speedInRange := s.speed > 0 && s.speed <= maxSpeed // false of NaN
	switch {
	case flags.NArg() > 0:
		return s, fmt.Errorf("unexpected argument %q", flags.Arg(0))
	case badAddress != nil:
		return s, fmt.Errorf("-listen must be HOST:PORT, such as 127.0.0.1:4599, not %q", s.listen)
	case *clock != "real" && !s.manual:
		return s, fmt.Errorf("-clock must be real or manual, not %q", *clock)
	case !speedInRange:
		return s, fmt.Errorf("-speed must be above 0 and at most %d, not %v", maxSpeed, s.speed)
	case s.manual && s.speed != 1:
		return s, errors.New("-speed has no meaning with -clock manual")
	case *forward == "":
		return s, nil
	}
	var err error
	s.forward, err = parseForward(*forward)
	return s, err
}

// options returns the options of a cloud whose clock starts at start.
func (s settings) options(start time.Time, log *slog.Logger) fake.Options {
	options := fake.Options{Logger: log}
	if s.forward != nil {
		options.Fallback = forwarder(s.forward, log)
	}
	if s.instant {
		options.Timing = &capacity.Timing{}
	}
	switch {
	case s.manual:
		options.Now = func() time.Time { return start.Truncate(time.Second) }
	case s.speed != 1:
		options.Now = spedUp(start, s.speed)
	}
	return options
}
