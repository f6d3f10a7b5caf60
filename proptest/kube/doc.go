// Package kube tests a Kubernetes operator with [proptest], as it is. It gives each trace a Kubernetes API that needs no
// socket, runs in virtual time, and shows the spec's workload: its nodes are Nodes, and its jobs are Pods.
//
// [With] adds the API to a spec. In [proptest.Spec.New], [Config] reaches it from any client, and [Manager] runs a
// controller-runtime manager on it. Each request is then a call site, as a call to AWS is: it is in the story, takes time,
// can be refused, meet a conflict or lose its reply, and can have a crash on either side. Objects outlive a restart.
//
// A request that the API cannot serve, such as server-side apply, is a [proptest.Misuse] that names it. There is no
// admission, defaulting, validation or RBAC.
//
// Importing this package silences klog, and [With] silences controller-runtime's log unless it has been set already.
package kube
