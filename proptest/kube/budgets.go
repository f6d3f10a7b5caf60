package kube

import (
	"errors"
	"fmt"
	"slices"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func isHealthy(pod *corev1.Pod) bool {
	return pod.Status.Phase == corev1.PodRunning && pod.DeletionTimestamp == nil
}

func covers(budget *policyv1.PodDisruptionBudget, pod *corev1.Pod) bool {
	selector, err := metav1.LabelSelectorAsSelector(budget.Spec.Selector)
	return err == nil && budget.Namespace == pod.Namespace && selector.Matches(labels.Set(pod.Labels))
}

// countBudgets brings the status of each PodDisruptionBudget up to date.
func (c *cluster) countBudgets() {
	for _, budget := range c.budgets.List() {
		status := statusOf(budget, c.pods.List())
		c.budgets.Edit(client.ObjectKeyFromObject(budget), func(b *policyv1.PodDisruptionBudget) { b.Status = status })
	}
}

func statusOf(budget *policyv1.PodDisruptionBudget, pods []*corev1.Pod) policyv1.PodDisruptionBudgetStatus {
	status := policyv1.PodDisruptionBudgetStatus{ObservedGeneration: budget.Generation}
	for _, pod := range pods {
		if covers(budget, pod) {
			if status.ExpectedPods++; isHealthy(pod) {
				status.CurrentHealthy++
			}
		}
	}
	var limit int
	var err error
	if spec, expected := budget.Spec, int(status.ExpectedPods); spec.MaxUnavailable != nil {
		limit, err = intstr.GetScaledValueFromIntOrPercent(spec.MaxUnavailable, expected, true)
		status.DesiredHealthy = int32(max(expected-limit, 0))
	} else {
		limit, err = intstr.GetScaledValueFromIntOrPercent(spec.MinAvailable, expected, true)
		status.DesiredHealthy = int32(limit)
	}
	if err == nil { // a budget that cannot be worked out allows nothing
		status.DisruptionsAllowed = max(status.CurrentHealthy-status.DesiredHealthy, 0)
	}
	return status
}

// checkBudget returns the refusal of an eviction that a budget does not allow. A Pod that is pending or already
// terminating needs no leave.
func (c *cluster) checkBudget(pod *corev1.Pod) error {
	budgets := slices.DeleteFunc(c.budgets.List(), func(b *policyv1.PodDisruptionBudget) bool { return !covers(b, pod) })
	switch {
	case !isHealthy(pod), len(budgets) == 0:
		return nil
	case len(budgets) > 1:
		return errors.New("this pod has more than one PodDisruptionBudget, which the eviction subresource does not support")
	}
	if status := budgets[0].Status; status.DisruptionsAllowed == 0 {
		return overBudget(fmt.Sprintf("The disruption budget %s needs %d healthy pods and has %d currently",
			budgets[0].Name, status.DesiredHealthy, status.CurrentHealthy))
	}
	return nil
}

func overBudget(cause string) error {
	err := apierrors.NewTooManyRequests("Cannot evict pod as it would violate the pod's disruption budget.", 0)
	err.ErrStatus.Details.Causes = []metav1.StatusCause{{Type: policyv1.DisruptionBudgetCause, Message: cause}}
	return err
}
