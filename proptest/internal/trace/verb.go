package trace

// Verb is the first word of a step. Verbs are stored in people's tests: add more, but never change one.
type Verb string

// Steps of the controller.
const (
	Grow      Verb = "grow"
	Shrink    Verb = "shrink"
	Remove    Verb = "remove"
	Refresh   Verb = "refresh"
	Do        Verb = "do"
	Reconcile Verb = "reconcile"
	Target    Verb = "target"
	Revise    Verb = "revise"
	Restart   Verb = "restart"
)

// Steps of the world, which may also be injected.
const (
	Wait          Verb = "wait"
	NextChange    Verb = "next-change"
	FailLaunches  Verb = "fail-launches"
	Shortage      Verb = "shortage"
	AllowLaunches Verb = "allow-launches"
	Interrupt     Verb = "interrupt"
	OtherGrow     Verb = "other-grow"
	OtherShrink   Verb = "other-shrink"
	OtherRemove   Verb = "other-remove"
	OtherWiden    Verb = "other-widen"
	OtherNarrow   Verb = "other-narrow"
	Load          Verb = "load"
)

// Faults, which can only be injected.
const (
	Throttle         Verb = "throttle"
	LostReply        Verb = "lost-reply"
	LateWrite        Verb = "late-write"
	StaleRead        Verb = "stale-read"
	ShortPage        Verb = "short-pages"
	ReverseOrder     Verb = "reverse-order"
	Crash            Verb = "crash"
	DuplicateMessage Verb = "duplicate-message"
	LateMessage      Verb = "late-message"
	ReorderMessages  Verb = "reorder-messages"
	PartialFleet     Verb = "partial-fleet"
)

// Hazard is the name of a field of proptest.Hazards.
type Hazard string

// The hazards.
const (
	Throttling        Hazard = "Throttling"
	LostReplies       Hazard = "LostReplies"
	LateWrites        Hazard = "LateWrites"
	StaleReads        Hazard = "StaleReads"
	ShortPages        Hazard = "ShortPages"
	ReorderedListings Hazard = "ReorderedListings"
	LaunchFailures    Hazard = "LaunchFailures"
	SlowBoots         Hazard = "SlowBoots"
	SlowTerminations  Hazard = "SlowTerminations"
	Interruptions     Hazard = "Interruptions"
	SecondWriter      Hazard = "SecondWriter"
	Restarts          Hazard = "Restarts"
	Races             Hazard = "Races"
	DuplicateMessages Hazard = "DuplicateMessages"
	LateMessages      Hazard = "LateMessages"
	ReorderedMessages Hazard = "ReorderedMessages"
	PartialFleets     Hazard = "PartialFleets"
)

// arguments is what follows a verb. The value describes it for an error message.
type arguments string

const (
	takesNothing  arguments = "no arguments"
	takesCount    arguments = "a count, such as 2"
	takesPick     arguments = "a position, such as 1 or -1"
	takesPicks    arguments = "one or more positions, such as 1 or -1"
	takesDuration arguments = "a duration, such as 30s"
	takesLag      arguments = "a duration, such as 5s"
	takesSize     arguments = "a size, such as 0/2/5"
	takesAction   arguments = "a name and a number, such as upgrade 0"
)

type role int

const (
	roleRequest role = iota // a call of one of the controller's methods
	roleHarness             // what else the harness does to the controller
	roleWorld
	roleFault
)

var verbs = map[Verb]struct {
	takes    arguments
	role     role
	hazard   Hazard
	perGroup bool // it may end in "in N"
}{
	Grow:      {takesCount, roleRequest, "", true},
	Shrink:    {takesCount, roleRequest, "", true},
	Remove:    {takesPicks, roleRequest, "", true},
	Refresh:   {takesNothing, roleRequest, "", false},
	Do:        {takesAction, roleRequest, "", false},
	Reconcile: {takesNothing, roleRequest, "", false},
	Target:    {takesSize, roleHarness, "", false},
	Revise:    {takesNothing, roleHarness, "", false},
	Restart:   {takesNothing, roleHarness, Restarts, false},

	Wait:          {takesDuration, roleWorld, "", false},
	NextChange:    {takesNothing, roleWorld, "", false},
	FailLaunches:  {takesNothing, roleWorld, LaunchFailures, false},
	Shortage:      {takesDuration, roleWorld, LaunchFailures, false},
	AllowLaunches: {takesNothing, roleWorld, "", false},
	Interrupt:     {takesPick, roleWorld, Interruptions, true},
	OtherGrow:     {takesCount, roleWorld, SecondWriter, true},
	OtherShrink:   {takesCount, roleWorld, SecondWriter, true},
	OtherRemove:   {takesPick, roleWorld, SecondWriter, true},
	OtherWiden:    {takesCount, roleWorld, SecondWriter, true},
	OtherNarrow:   {takesCount, roleWorld, SecondWriter, true},
	Load:          {takesCount, roleWorld, "", false},

	Throttle:         {takesCount, roleFault, Throttling, false},
	LostReply:        {takesCount, roleFault, LostReplies, false},
	LateWrite:        {takesLag, roleFault, LateWrites, false},
	StaleRead:        {takesLag, roleFault, StaleReads, false},
	ShortPage:        {takesCount, roleFault, ShortPages, false},
	ReverseOrder:     {takesNothing, roleFault, ReorderedListings, false},
	Crash:            {takesNothing, roleFault, Restarts, false},
	DuplicateMessage: {takesNothing, roleFault, DuplicateMessages, false},
	LateMessage:      {takesLag, roleFault, LateMessages, false},
	ReorderMessages:  {takesNothing, roleFault, ReorderedMessages, false},
	PartialFleet:     {takesCount, roleFault, PartialFleets, false},
}

// IsRequest reports whether the step calls one of the controller's methods.
func (v Verb) IsRequest() bool { return verbs[v].role == roleRequest }

// IsWorld reports whether the step happens in the cloud, and not to the controller.
func (v Verb) IsWorld() bool { return verbs[v].role == roleWorld }

// IsFault reports whether the verb hits a call.
func (v Verb) IsFault() bool { return verbs[v].role == roleFault }

// Resizes reports whether the step asks the controller to move desired capacity by a stated amount.
func (v Verb) Resizes() bool { return v == Grow || v == Shrink || v == Remove }

// PassesTime reports whether the step is a wait of either kind.
func (v Verb) PassesTime() bool { return v == Wait || v == NextChange }

// OnlyRearranges reports whether a fault leaves a listing whole and current.
func (v Verb) OnlyRearranges() bool { return v == ShortPage || v == ReverseOrder }

// Hazard returns the hazard that the verb belongs to, or "".
func (v Verb) Hazard() Hazard { return verbs[v].hazard }

// Call is what decides which faults can hit an API call.
type Call struct {
	Service, Operation string
	ReadOnly           bool
	// Fallback is set if the user's own handler answers it.
	Fallback bool
}

// CanHit reports whether a fault, or a step of the world, means anything at a call.
func (v Verb) CanHit(c Call) bool {
	switch v {
	case LostReply:
		return !c.ReadOnly
	case LateWrite:
		return !c.ReadOnly && !c.Fallback
	case StaleRead, ShortPage, ReverseOrder:
		return c.ReadOnly && !c.Fallback && (c.Service == "autoscaling" || c.Service == "ec2")
	case DuplicateMessage, LateMessage, ReorderMessages:
		return c.Operation == "ReceiveMessage" && !c.Fallback
	case PartialFleet:
		return c.Operation == "CreateFleet" && !c.Fallback
	default:
		return true
	}
}

// LeavesGoal reports whether a step leaves the state that the controller should reach as it was.
func (v Verb) LeavesGoal() bool {
	return v.IsFault() || v.PassesTime() || v == Refresh || v == Reconcile || v == Restart ||
		v == FailLaunches || v == Shortage || v == AllowLaunches
}
