package autoscaling

// RequiredMembers lets the external tests read the table.
var RequiredMembers = requiredOf

// LeastKept is how many activities a small group keeps.
const LeastKept = leastKept
