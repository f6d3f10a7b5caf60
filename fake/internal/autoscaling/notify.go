package autoscaling

// Notifier sends what the groups have to tell: to the queues of their hooks, and to the event bus.
type Notifier struct{}
