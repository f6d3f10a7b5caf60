package runner

import (
	"context"
	"runtime/pprof"
	"sync"
	"unsafe"
)

// Many controllers drop their contexts, so the harness knows a goroutine by its profiler labels, which those that it
// starts inherit. The runtime keeps this function for such uses (go.dev/issue/67401). Its result is only compared.
//
//go:linkname currentLabels runtime/pprof.runtime_getProfLabel
func currentLabels() unsafe.Pointer

// jobsByLabels holds the jobs of every run that is going.
var jobsByLabels sync.Map

// adopt makes the calling goroutine, and those that it starts, part of a job.
func (j *job) adopt() {
	pprof.SetGoroutineLabels(pprof.WithLabels(context.Background(), pprof.Labels("asgkit", j.name)))
	labels := currentLabels()
	j.run.locked(func() {
		if !j.run.closed {
			j.run.labels = append(j.run.labels, labels)
			jobsByLabels.Store(labels, j)
		}
	})
}

// currentJob returns nil outside a run, and in a goroutine that a timer has started.
func currentJob() *job {
	j, _ := jobsByLabels.Load(currentLabels())
	found, _ := j.(*job)
	return found
}

// forgetJobs needs the run's lock.
func (r *run) forgetJobs() {
	for _, labels := range r.labels {
		jobsByLabels.Delete(labels)
	}
}
