package autoscaling

// MinKept is how many activities a small group keeps.
const MinKept = minKept

// SupportOf returns how much of an operation the fake has, and false if it refuses it.
func SupportOf(action string) (Support, bool) {
	op, known := operations()[action]
	return op.support, known
}
