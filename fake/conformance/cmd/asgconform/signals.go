package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
)

// notify catches the signals that would otherwise end the process with a group still running.
func notify() chan os.Signal {
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signal.Notify(signals, syscall.SIGHUP)
	}
	signal.Ignore(syscall.SIGPIPE) // the write fails instead
	return signals
}

// run returns the exit status, and whichever way it ends, names the groups that may be left.
func (p process) run(ctx context.Context) int {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	groups := &tracker{out: p.stderr}
	defer groups.each("group %[1]s may be left, with its instances; to delete it, run this in its region:\n" +
		"  aws autoscaling delete-auto-scaling-group --force-delete --auto-scaling-group-name %[1]s")

	status := make(chan int, 1)
	go func() { status <- p.ask(ctx, groups) }()
	for {
		select {
		case s := <-status:
			return s
		case sig := <-p.signals:
			if ctx.Err() == nil {
				groups.each("deleting group %s; a second interrupt would leave it running")
				cancel()
			} else if sig != syscall.SIGHUP { // a terminal that closes can send more than one
				return exitUnfinished
			}
		}
	}
}

// tracker knows which groups may exist.
type tracker struct {
	out    io.Writer
	mu     sync.Mutex
	groups []string
}

func (t *tracker) track(group string, mayExist bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if mayExist {
		t.groups = append(t.groups, group)
		fmt.Fprintln(t.out, "asgconform: creating group", group)
	} else {
		t.groups = slices.DeleteFunc(t.groups, func(g string) bool { return g == group })
		fmt.Fprintln(t.out, "asgconform: nothing is left of group", group)
	}
}

// each prints a message for each group that may exist.
func (t *tracker) each(format string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, group := range t.groups {
		fmt.Fprintf(t.out, "asgconform: "+format+"\n", group)
	}
}
