// Command asgfake serves a fake of EC2 Auto Scaling over HTTP, for clients and tests in any language.
//
// Its first line on standard output is AWS_ENDPOINT_URL=http://HOST:PORT, printed once it is ready. The routes under
// /_asgfake/ move its clock, set faults and read its logs. Run asgfake -help, or see docs/server.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	listingfile "github.com/asgkit/asgkit/fake/internal/listing"
)

func main() {
	tuneCollector()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	code := run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr)
	stop()
	os.Exit(code)
}

// tuneCollector collects less often while the heap is small, and harder before a group at the quota could pass 2 GiB.
// GOGC and GOMEMLIMIT overrule it.
func tuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(300)
		debug.SetMemoryLimit(1500 << 20)
	}
}

// run returns the exit status: 2 for bad usage and 1 for any other failure.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	s, err := parseFlags(args)
	switch {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprint(stdout, usage)
		return 0
	case err != nil:
		fmt.Fprintf(stderr, "asgfake: %v\nRun asgfake -help for usage.\n", err)
		return 2
	case s.version:
		fmt.Fprintln(stdout, "asgfake", version())
		return 0
	}
	if err := serve(ctx, s, stdin, stdout, slog.New(slog.NewTextHandler(stderr, nil))); err != nil {
		fmt.Fprintf(stderr, "asgfake: %v\n", err)
		return 1
	}
	return 0
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

// serve runs the server until ctx ends.
func serve(ctx context.Context, s settings, stdin io.Reader, stdout io.Writer, log *slog.Logger) (err error) {
	listings := make([]listing, len(s.load))
	for i, name := range s.load {
		if listings[i], err = readListing(name, stdin); err != nil {
			return fmt.Errorf("-load: %w", err)
		}
	}
	handler, err := newServer(s.options(time.Now(), log), listings, log)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", s.listen)
	if err != nil {
		return err
	}
	address := listener.Addr().(*net.TCPAddr)
	handler.guard.checksHost = address.IP.IsLoopback()
	handler.guard.listenHost, _, _ = net.SplitHostPort(s.listen)
	fmt.Fprintf(stdout, "AWS_ENDPOINT_URL=%s\n", announce(address, log))

	if s.speed != 1 {
		go handler.keepUp(ctx)
	}
	server := &http.Server{
		Handler:           handler,
		ReadHeaderTimeout: time.Minute,
		ErrorLog:          slog.NewLogLogger(log.Handler(), slog.LevelError),
		// Long polls, and replies that a latency fault is holding, end with ctx, rather than hold up the shutdown.
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	log.Info("stopping")
	grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), time.Second)
	defer cancel()
	if server.Shutdown(grace) != nil {
		return server.Close()
	}
	return nil
}

// announce logs where the server listens, and returns a URL at which a client on this machine can reach it.
func announce(listening *net.TCPAddr, log *slog.Logger) string {
	log.Info("listening", "address", listening.String(), "version", version())
	if !listening.IP.IsLoopback() {
		log.Warn("listening beyond loopback with no authentication: anyone who can reach this port controls the fake")
	}
	reachable := *listening
	if reachable.IP.IsUnspecified() {
		reachable.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + reachable.String()
}

// listing is a file given to -load. It is read once, so that a reset brings back the same groups.
type listing struct {
	name string
	data []byte
}

// readListing stops as soon as the file is too large to load.
func readListing(name string, stdin io.Reader) (listing, error) {
	shownAs, from := "standard input", stdin
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return listing{}, err
		}
		defer func() { _ = file.Close() }()
		shownAs, from = name, file
	}
	data, err := io.ReadAll(io.LimitReader(from, listingfile.MaxBytes+1))
	return listing{shownAs, data}, err
}
