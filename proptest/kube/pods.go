package kube

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"time"

	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/asgkit/asgkit/proptest/internal/history"
	"github.com/asgkit/asgkit/proptest/internal/workload"
	"github.com/asgkit/asgkit/proptest/kube/internal/api"
)

// podName is the format of a Pod's name. A job gets a new Pod each time that it is evicted.
const podName = "job-%d-%d"

func podKey(job, evictions int) types.NamespacedName {
	return types.NamespacedName{Namespace: metav1.NamespaceDefault, Name: fmt.Sprintf(podName, job, evictions)}
}

func jobOf(pod *corev1.Pod) (job int) {
	_, _ = fmt.Sscanf(pod.Name, podName, &job, new(int)) // only showJob makes Pods
	return job
}

func (c *cluster) showJob(e workload.Event) {
	job := e.Job
	key := podKey(job.ID, job.Evictions)
	switch e.Kind {
	case workload.JobRequeued:
		c.pods.Delete(podKey(job.ID, job.Evictions-1), batchv1.JobTrackingFinalizer)
		fallthrough
	case workload.JobArrived:
		c.pods.Put(c.pendingPod(key, job.ID))
	case workload.JobStarted:
		node, now := c.nodeKey(job.Node).Name, metav1.Now().Rfc3339Copy()
		c.pods.Edit(key, func(pod *corev1.Pod) {
			pod.Spec.NodeName = node
			pod.Status = corev1.PodStatus{Phase: corev1.PodRunning, StartTime: &now, Conditions: []corev1.PodCondition{
				{Type: corev1.PodScheduled, Status: corev1.ConditionTrue, LastTransitionTime: now},
				{Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: now},
			}}
		})
	case workload.JobEvicted:
		c.showLeaving(key, job.Leaves.Sub(e.At))
	case workload.JobFinished, workload.JobLost:
		c.pods.Delete(key, batchv1.JobTrackingFinalizer)
	}
}

func (c *cluster) showLeaving(key types.NamespacedName, grace time.Duration) {
	c.pods.Edit(key, func(pod *corev1.Pod) {
		pod.DeletionTimestamp = ptr.To(metav1.NewTime(time.Now().Add(grace)).Rfc3339Copy())
		pod.DeletionGracePeriodSeconds = ptr.To(int64(grace / time.Second))
	})
}

func (c *cluster) pendingPod(key types.NamespacedName, job int) *corev1.Pod {
	owner := fmt.Sprint("job-", job)
	labels := map[string]string{batchv1.JobNameLabel: owner}
	maps.Copy(labels, c.PodLabels)
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{
			Namespace: key.Namespace, Name: key.Name, Labels: labels,
			// Without a finalizer, the fake client would remove a terminating Pod at the first write to it.
			Finalizers: []string{batchv1.JobTrackingFinalizer},
			OwnerReferences: []metav1.OwnerReference{
				{APIVersion: "batch/v1", Kind: "Job", Name: owner, UID: types.UID(owner), Controller: ptr.To(true)},
			},
		},
		Spec: corev1.PodSpec{
			Containers: []corev1.Container{{Name: "job", Resources: corev1.ResourceRequirements{Requests: resourcesOf(1)}}},

			TerminationGracePeriodSeconds: ptr.To(int64(workload.Grace / time.Second)),
		},
		Status: corev1.PodStatus{Phase: corev1.PodPending, Conditions: []corev1.PodCondition{{
			Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable,
			LastTransitionTime: metav1.Now().Rfc3339Copy(),
		}}},
	}
}

// endPod carries out an eviction or a deletion. The difference is that a deletion cannot be refused.
func (c *cluster) endPod(r *api.Request, call *history.Call) (*http.Response, error) {
	pod, ok := c.pods.Get(r.Key)
	if !ok {
		return nil, apierrors.NewNotFound(corev1.Resource("pods"), r.Key.Name)
	}
	if err := r.CheckPreconditions(pod); err != nil {
		return nil, err
	}
	code := http.StatusOK
	if r.Verb == api.Evict {
		if err := c.checkBudget(pod); err != nil {
			return nil, err
		}
		code = http.StatusCreated
	}
	grace := time.Duration(ptr.Deref(r.Deletion.GracePeriodSeconds, *pod.Spec.TerminationGracePeriodSeconds)) * time.Second
	err := c.apply(workload.Evict{Job: jobOf(pod), Grace: grace, Force: r.Verb == api.Delete}, call)
	if errors.Is(err, workload.ErrStuck) {
		return nil, overBudget(err.Error())
	} else if err != nil {
		return nil, err
	}
	// The workload's event may still be on its way, and the next eviction must count this one.
	if now, ok := c.pods.Get(r.Key); ok && isHealthy(now) {
		c.showLeaving(r.Key, grace)
	}
	return api.Succeed(code)
}
