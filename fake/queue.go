package fake

import (
	"errors"
	"time"

	"github.com/asgkit/asgkit/fake/internal/world"
)

// Queue describes a standard SQS queue for [Cloud.SeedQueue]. Only Name is required.
type Queue struct {
	Name string
	// VisibilityTimeout is how long a message is hidden once it is received, in whole seconds. Zero means 30 seconds.
	VisibilityTimeout time.Duration
	// EventPatterns gives the queue an EventBridge rule for each pattern, such as {"source":["aws.ec2"]}.
	EventPatterns []string

	_ struct{}
}

// SeedQueue adds a queue, bypassing the API, and returns its URL. To have a group's hooks notify it, name it in
// [Group.HookQueue].
func (c *Cloud) SeedQueue(q Queue) (url string, err error) {
	err = c.try("seed queue %q", q.Name, func(w *world.World, now time.Time) error {
		arn := w.Queues.ARN(q.Name)
		if w.Queues.Has(arn) {
			return errors.New("it exists already")
		}
		if err := w.Bus.CheckSeed(q.EventPatterns); err != nil {
			return err
		}
		if err := w.Queues.Seed(now, q.Name, q.VisibilityTimeout); err != nil {
			return err
		}
		w.Bus.Seed(now, q.Name, q.EventPatterns, arn)
		url = w.Queues.URL(endpoint, q.Name)
		return nil
	})
	return url, err
}

// Messages returns the bodies of the messages on a queue, oldest first, or false if there is no such queue. It includes
// those that have been received but not deleted, and receives none.
func (c *Cloud) Messages(queue string) (bodies []string, ok bool) {
	c.keeper.Visit(func(w *world.World, now time.Time) { bodies, ok = w.Queues.Bodies(now, queue) })
	return bodies, ok
}
