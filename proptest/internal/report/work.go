package report

import (
	"fmt"
	"strings"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/workload"
)

// tellWork leaves a job's number out unless it is lost, so that the lines of a burst fold into one.
func tellWork(w *history.Work) string {
	id := w.Node.InstanceID
	switch w.Kind {
	case workload.NodeJoined:
		return "the node of " + id + " joins"
	case workload.NodeStillborn:
		return "the node of " + id + " will never join"
	case workload.JobStarted:
		return "a job starts on " + id
	case workload.JobFinished:
		return "a job finishes on " + id
	case workload.JobRequeued:
		return "an evicted job leaves " + id
	case workload.JobLost:
		return fmt.Sprintf("job %d is lost on %s", w.Job.ID, id)
	default:
		return ""
	}
}

// jobCounts holds how many jobs are on each instance, and under "" how many wait.
type jobCounts map[string]int

func (c jobCounts) add(w *history.Work) {
	switch id := w.Node.InstanceID; w.Kind {
	case workload.JobArrived:
		c[""]++
	case workload.JobStarted:
		c[""], c[id] = c[""]-1, c[id]+1
	case workload.JobRequeued:
		c[""], c[id] = c[""]+1, c[id]-1
	case workload.JobFinished, workload.JobLost:
		c[id]--
	default:
	}
}

// jobCensus says where the jobs are at a position, or returns "" if there are none.
func jobCensus(h *history.History, at int) string {
	counts := jobCounts{}
	for _, entry := range h.Entries[:at+1] {
		if w, ok := entry.Fact.(*history.Work); ok {
			counts.add(w)
		}
	}
	var parts []string
	running := 0
	for _, id := range h.IDs {
		if running += counts[id]; counts[id] > 0 {
			parts = append(parts, fmt.Sprintf("%d on %s", counts[id], id))
		}
	}
	if len(parts) > 4 {
		parts = []string{fmt.Sprint(running, " running")}
	}
	if counts[""] > 0 {
		parts = append(parts, fmt.Sprint(counts[""], " waiting"))
	}
	if len(parts) == 0 {
		return ""
	}
	return "; jobs: " + strings.Join(parts, ", ")
}

func (t *timeline) addWork(w *history.Work) {
	if t.jobs == nil {
		t.jobs, t.loads = jobCounts{}, map[string][]mark{}
	}
	t.jobs.add(w)
	for _, id := range []string{"", w.Node.InstanceID} {
		if load := t.loads[id]; len(load) == 0 || load[len(load)-1].Lo != t.jobs[id] {
			t.loads[id] = append(load, t.level(t.jobs[id]))
		}
	}
	if w.Kind == workload.JobLost || w.Kind == workload.NodeStillborn {
		t.addFault(tellWork(w))
	}
}

// jobBar draws a strip under a lane for as long as there are jobs on its instance or, given "", waiting.
func (c *canvas) jobBar(id string, height float64) {
	for i, l := range c.loads[id] {
		if from, to := c.span(c.loads[id], i); l.Lo > 0 && to > from {
			c.rect(from, c.y+laneHeight-4-height, to-from, height, colourJob, history.Plural(l.Lo, "job"))
			if id == "" && width("00")+8 < to-from {
				c.text(from+5, c.y+13, "#ffffff", `font-size="11"`, fmt.Sprint(l.Lo))
			}
		}
	}
}

func (c *canvas) waitingLane() {
	if c.loads != nil {
		c.text(c.left-8, c.y+13, colourMuted, `text-anchor="end"`, "waiting")
		c.jobBar("", laneHeight-4)
		c.y += laneHeight
	}
}
