package roller

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
)

// Rollout asks for each node of an Auto Scaling group to be replaced.
type Rollout struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata"`

	Spec   RolloutSpec   `json:"spec"`
	Status RolloutStatus `json:"status"`
}

// RolloutSpec says what to replace.
type RolloutSpec struct {
	// Group is the name of the Auto Scaling group.
	Group string `json:"group"`
}

// RolloutStatus is all that the operator remembers.
type RolloutStatus struct {
	Phase Phase `json:"phase,omitempty"`
	// Remaining holds the ids of the instances that are yet to be replaced, and Current that of the one in hand.
	Remaining []string `json:"remaining,omitempty"`
	Current   string   `json:"current,omitempty"`
	// Unready is an instance that has been in service without a ready node ever since UnreadySince.
	Unready      string      `json:"unready,omitempty"`
	UnreadySince metav1.Time `json:"unreadySince,omitzero"`
	// NeededSince is when Current was found to be needed after all, or zero.
	NeededSince metav1.Time `json:"neededSince,omitzero"`
}

// Phase is how far a [Rollout] has got. It is empty at first.
type Phase string

// The phases.
const (
	Rolling Phase = "Rolling"
	Done    Phase = "Done"
)

// RolloutList is a list of [Rollout].
type RolloutList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata"`

	Items []Rollout `json:"items"`
}

// AddToScheme registers [Rollout].
func AddToScheme(scheme *runtime.Scheme) error {
	version := schema.GroupVersion{Group: "roller.example.com", Version: "v1"}
	scheme.AddKnownTypes(version, &Rollout{}, &RolloutList{})
	metav1.AddToGroupVersion(scheme, version)
	return nil
}

// DeepCopyObject implements [runtime.Object].
func (r *Rollout) DeepCopyObject() runtime.Object {
	copied := *r
	r.DeepCopyInto(&copied.ObjectMeta)
	copied.Status.Remaining = slices.Clone(r.Status.Remaining)
	return &copied
}

// DeepCopyObject implements [runtime.Object].
func (l *RolloutList) DeepCopyObject() runtime.Object {
	copied := &RolloutList{TypeMeta: l.TypeMeta, ListMeta: *l.DeepCopy()}
	for i := range l.Items {
		copied.Items = append(copied.Items, *l.Items[i].DeepCopyObject().(*Rollout))
	}
	return copied
}
