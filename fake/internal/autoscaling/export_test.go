package autoscaling

// MinKept is how many activities a small group keeps.
const MinKept = minKept

// Answers reports whether the fake has an operation.
func Answers(action string) bool { return operations()[action] != nil }
