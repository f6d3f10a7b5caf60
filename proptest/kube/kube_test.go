package kube_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"
	"runtime/pprof"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/autoscaling"
	"github.com/stretchr/testify/require"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	networkingv1 "k8s.io/api/networking/v1"
	policyv1 "k8s.io/api/policy/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/client-go/kubernetes"
	"k8s.io/kubectl/pkg/drain"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/builder"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/asgkit/asgkit/proptest"
	"github.com/asgkit/asgkit/proptest/kube"
)

// process is what a test's controller works with. Its methods panic on an error, which the harness reports.
type process struct {
	client.Client
	ctx context.Context
	env proptest.Env
}

func must(err error) {
	if err != nil {
		panic(err)
	}
}

func (p process) nodes() []corev1.Node {
	var list corev1.NodeList
	must(p.List(p.ctx, &list))
	return list.Items
}

// pods counts the Pods by state, and those that run by node too.
func (p process) pods() map[string]int {
	var list corev1.PodList
	must(p.List(p.ctx, &list))
	counts := map[string]int{}
	for _, pod := range list.Items {
		if pod.DeletionTimestamp != nil {
			counts["Terminating"]++
		} else {
			counts[strings.TrimSpace(string(pod.Status.Phase)+" "+pod.Spec.NodeName)]++
		}
	}
	return counts
}

func (p process) editNode(edit func(*corev1.Node)) *corev1.Node {
	node := &p.nodes()[0]
	edit(node)
	must(p.Update(p.ctx, node))
	return node
}

func (p process) evict(name string) error {
	return p.SubResource("eviction").Create(p.ctx, &corev1.Pod{ObjectMeta: named(name)}, &policyv1.Eviction{})
}

func (p process) terminate(node *corev1.Node) {
	_, err := autoscaling.NewFromConfig(p.env.Config).TerminateInstanceInAutoScalingGroup(p.ctx,
		&autoscaling.TerminateInstanceInAutoScalingGroupInput{InstanceId: idOf(node), ShouldDecrementDesiredCapacity: aws.Bool(false)})
	must(err)
}

func idOf(node *corev1.Node) *string { return aws.String(path.Base(node.Spec.ProviderID)) }

func mergePatch(text string) client.Patch { return client.RawPatch(types.MergePatchType, []byte(text)) }

func named(name string) metav1.ObjectMeta { return metav1.ObjectMeta{Namespace: "default", Name: name} }

func specOf(options kube.Options, run func(proptest.Env) func(context.Context) error) proptest.Spec {
	return kube.With(proptest.Spec{
		Patience: 15 * time.Minute, Invariants: proptest.Invariants{NoOrphans: true},
		New: func(_ context.Context, env proptest.Env) (proptest.Controller, error) {
			return proptest.Controller{Run: run(env)}, nil
		},
	}, options)
}

// script returns a spec whose Run is one call of run.
func script(options kube.Options, run func(process)) proptest.Spec {
	return specOf(options, func(env proptest.Env) func(context.Context) error {
		return func(ctx context.Context) error {
			c, err := client.New(kube.Config(env), client.Options{})
			if err == nil {
				run(process{c, ctx, env})
			}
			return err
		}
	})
}

func play(t *testing.T, spec proptest.Spec, steps string) *proptest.Failure {
	t.Helper()
	trace, err := proptest.ParseTrace("asgkit trace v1\n" + steps)
	require.NoError(t, err)
	return proptest.Play(t, spec, trace).Failure
}

func passes(t *testing.T, spec proptest.Spec, steps string) {
	t.Helper()
	if failure := play(t, spec, steps); failure != nil {
		t.Fatal(failure)
	}
}

func fails(t *testing.T, spec proptest.Spec, steps string, invariant proptest.Invariant, message string) {
	t.Helper()
	failure := play(t, spec, steps)
	require.NotNil(t, failure)
	require.Equal(t, invariant, failure.Invariant, failure)
	require.Contains(t, failure.Message, message)
}

func TestANodeFollowsItsInstanceOutOfTheGroupAndToItsEnd(t *testing.T) {
	var first corev1.Node
	var id, name string
	var seen []string
	passes(t, script(kube.Options{NodeLabels: map[string]string{"role": "ci"}}, func(p process) {
		look := func(after time.Duration) {
			time.Sleep(after)
			var states []string
			for _, node := range p.nodes() {
				states = append(states, map[bool]string{true: "old ", false: "new "}[node.Name == name]+string(node.Status.Conditions[0].Status))
			}
			slices.Sort(states)
			seen = append(seen, strings.Join(states, ", "))
		}
		first, id, name = p.nodes()[0], p.env.Cloud.Instances()[0].ID, p.env.Cloud.Instances()[0].PrivateDNSName
		_, err := autoscaling.NewFromConfig(p.env.Config).DetachInstances(p.ctx, &autoscaling.DetachInstancesInput{
			AutoScalingGroupName: &p.env.Group, InstanceIds: []string{id}, ShouldDecrementDesiredCapacity: aws.Bool(false),
		})
		must(err)
		look(5 * time.Minute)
		reply, err := p.env.Config.HTTPClient.(*http.Client).PostForm("http://asgkit.invalid/", url.Values{
			"Action": {"TerminateInstances"}, "Version": {"2016-11-15"}, "InstanceId.1": {id},
		})
		must(err)
		must(reply.Body.Close())
		look(30 * time.Second)
		look(5 * time.Minute)
	}), "group 0/1/1\nwait 15m")
	require.Equal(t, []string{"new True, old True", "new True, old Unknown", "new True"}, seen)
	require.Equal(t, []string{name, "aws:///us-east-1a/" + id}, []string{first.Name, first.Spec.ProviderID})
	require.Subset(t, first.Labels, map[string]string{
		"role": "ci", kube.GroupLabel: "workers", corev1.LabelTopologyZone: "us-east-1a", corev1.LabelTopologyRegion: "us-east-1",
	})
	require.EqualValues(t, 2, first.Status.Allocatable.Cpu().Value())
}

func TestCordonsAndTaintsStopScheduling(t *testing.T) {
	taint := func(effect corev1.TaintEffect) func(*corev1.Node) {
		return func(n *corev1.Node) { n.Spec.Taints = []corev1.Taint{{Key: "k", Effect: effect}} }
	}
	for name, c := range map[string]struct {
		edit             func(*corev1.Node)
		running, pending int
	}{
		"cordon":           {func(n *corev1.Node) { n.Spec.Unschedulable = true }, 1, 1},
		"NoSchedule":       {taint(corev1.TaintEffectNoSchedule), 1, 1},
		"NoExecute":        {taint(corev1.TaintEffectNoExecute), 0, 2},
		"PreferNoSchedule": {taint(corev1.TaintEffectPreferNoSchedule), 2, 0},
	} {
		t.Run(name, func(t *testing.T) {
			var got []int
			passes(t, script(kube.Options{}, func(p process) {
				running := "Running " + p.editNode(c.edit).Name
				time.Sleep(2 * time.Minute)
				got = append(got, p.pods()[running], p.pods()["Pending"])
				p.editNode(func(n *corev1.Node) { n.Spec.Unschedulable, n.Spec.Taints = false, nil })
				got = append(got, p.pods()[running])
			}), "group 0/1/1\njobs 1 10m\nwait 1m\njobs 1 10m\nwait 5m")
			require.Equal(t, []int{c.running, c.pending, 2}, got)

			if c.pending > 0 {
				fails(t, script(kube.Options{}, func(p process) { p.editNode(c.edit) }), "group 0/1/1\nwait 1m", proptest.NoOrphans, "A")
			}
		})
	}
}

func budget(name string, spec policyv1.PodDisruptionBudgetSpec) client.Object {
	spec.Selector = &metav1.LabelSelector{MatchLabels: map[string]string{"app": "ci"}}
	return &policyv1.PodDisruptionBudget{ObjectMeta: named(name), Spec: spec}
}

func withBudgets(budgets ...client.Object) kube.Options {
	return kube.Options{PodLabels: map[string]string{"app": "ci"}, Objects: budgets}
}

var oneAtATime = policyv1.PodDisruptionBudgetSpec{MaxUnavailable: ptr.To(intstr.FromInt(1))}

func TestKubectlDrainWaitsForBudgetsAndGracePeriods(t *testing.T) {
	for want, c := range map[time.Duration]struct {
		options kube.Options
		grace   int
		hazard  string
	}{
		30 * time.Second:  {kube.Options{}, -1, ""},
		10 * time.Second:  {kube.Options{}, 10, ""},
		60 * time.Second:  {withBudgets(budget("a", oneAtATime)), -1, ""},
		150 * time.Second: {kube.Options{}, -1, "refuse-drains 2m\n"},
	} {
		var took time.Duration
		spec := script(c.options, func(p process) {
			helper := &drain.Helper{
				Ctx: p.ctx, Client: kubernetes.NewForConfigOrDie(kube.Config(p.env)), GracePeriodSeconds: c.grace, Out: io.Discard, ErrOut: io.Discard,
			}
			node, began := &p.nodes()[0], time.Now()
			must(drain.RunCordonOrUncordon(helper, node, true))
			must(drain.RunNodeDrain(helper, node.Name))
			took = time.Since(began)
			p.terminate(node)
		})
		spec.Workload.Slots = 4
		passes(t, spec, "group 0/2/2\njobs 4 10m\n"+c.hazard+"wait 5m")
		require.InDelta(t, want.Seconds()+3, took.Seconds(), 3.5)
	}
}

func TestHowManyEvictionsABudgetAllows(t *testing.T) {
	atLeast := func(limit intstr.IntOrString) client.Object {
		return budget("a", policyv1.PodDisruptionBudgetSpec{MinAvailable: &limit})
	}
	for name, c := range map[string]struct {
		options kube.Options
		want    string
	}{
		"a number":             {withBudgets(atLeast(intstr.FromInt(1))), "ok ok ok 429 ok"},
		"a share, rounded up":  {withBudgets(atLeast(intstr.FromString("50%"))), "ok 429 429 429 ok"},
		"pending is unhealthy": {withBudgets(budget("a", oneAtATime)), "429 429 429 429 ok"},
		"of other pods":        {kube.Options{Objects: []client.Object{atLeast(intstr.FromInt(9))}}, "ok ok ok ok ok"},
		"two budgets":          {withBudgets(atLeast(intstr.FromInt(0)), budget("b", oneAtATime)), "500 500 500 500 ok"},
	} {
		var got []string
		passes(t, script(c.options, func(p process) {
			for job := 1; job <= 5; job++ { // the last is pending
				if refusal := (*apierrors.StatusError)(nil); errors.As(p.evict(fmt.Sprintf("job-%d-0", job)), &refusal) {
					got = append(got, fmt.Sprint(refusal.ErrStatus.Code))
				} else {
					got = append(got, "ok")
				}
			}
		}), "group 0/2/2\njobs 5 5m\nwait 1m")
		require.Equal(t, c.want, strings.Join(got, " "), name)
	}
}

func TestADeletedPodIgnoresBudgetsAndStaysUntilItHasStopped(t *testing.T) {
	var got []map[string]int
	var node string
	passes(t, script(withBudgets(budget("a", policyv1.PodDisruptionBudgetSpec{MinAvailable: ptr.To(intstr.FromInt(1))})), func(p process) {
		pod := &corev1.Pod{ObjectMeta: named("job-1-0")}
		must(p.Delete(p.ctx, pod))
		must(p.Patch(p.ctx, pod, client.RawPatch(types.MergePatchType, []byte(`{"metadata":{"labels":{"a":"b"}}}`))))
		node, got = pod.Spec.NodeName, append(got, p.pods())
		time.Sleep(31 * time.Second)
		got = append(got, p.pods())
	}), "group 0/1/1\njobs 1 5m\nwait 1m")
	require.Equal(t, []map[string]int{{"Terminating": 1}, {"Running " + node: 1}}, got)
}

func TestDeletingANodeLosesItsJobsAndLeavesItsInstance(t *testing.T) {
	spec := script(kube.Options{}, func(p process) { must(p.Delete(p.ctx, &p.nodes()[0])) })
	fails(t, spec, "group 0/1/1\njobs 1 5m\nwait 1m", proptest.NoCollateral, "because DeleteNode deleted its node")
	fails(t, spec, "group 0/1/1\nwait 1m", proptest.NoOrphans, "A")
}

func TestAFinalizerOnADeadNodeIsAnOrphan(t *testing.T) {
	spec := func(removes bool) proptest.Spec {
		return script(kube.Options{}, func(p process) {
			node := p.editNode(func(n *corev1.Node) { n.Finalizers = []string{"example.com/keep"} })
			p.terminate(node)
			if time.Sleep(5 * time.Minute); removes {
				must(p.Patch(p.ctx, node, mergePatch(`{"metadata":{"finalizers":null}}`)))
			}
		})
	}
	fails(t, spec(false), "group 0/1/1\nwait 6m", proptest.NoOrphans, "the finalizer example.com/keep")
	passes(t, spec(true), "group 0/1/1\nwait 6m")
}

func TestFaultsAtAWrite(t *testing.T) {
	for fault, want := range map[string][]string{
		"throttle 1":   {"start at 0", "ServiceUnavailable", "end at 0"},
		"lost-reply 1": {"start at 0", "reset", "end at 1"},
		"conflict":     {"start at 0", "Conflict", "end at 0"},
		"crash":        {"start at 0", "start at 0", "", "end at 1"},
		"crash-after":  {"start at 0", "start at 1", "", "end at 2"},
	} {
		var got []string
		counter := &corev1.ConfigMap{ObjectMeta: named("counter"), Data: map[string]string{"n": ""}}
		passes(t, script(kube.Options{Objects: []client.Object{counter}}, func(p process) {
			now := &corev1.ConfigMap{}
			look := func(when string) {
				must(kube.Client(p.env).Get(context.Background(), client.ObjectKeyFromObject(counter), now))
				got = append(got, fmt.Sprint(when, " at ", len(now.Data["n"])))
			}
			look("start")
			now.Data["n"] += "|"
			if err := p.Update(context.Background(), now); errors.Is(err, syscall.ECONNRESET) {
				got = append(got, "reset")
			} else {
				got = append(got, string(apierrors.ReasonForError(err)))
			}
			look("end")
		}), "group 0/1/1\nwait 1m\n UpdateConfigMap 1: "+fault)
		require.Equal(t, want, got, fault)
	}
}

func TestAKilledProcessWritesNothing(t *testing.T) {
	var lives, left int
	passes(t, script(kube.Options{}, func(p process) {
		if lives++; lives == 1 {
			<-p.ctx.Done()
			_ = p.Create(context.Background(), &corev1.Event{ObjectMeta: named("last-words")})
			_ = p.Create(context.Background(), &corev1.ConfigMap{ObjectMeta: named("last-words")})
		}
		time.Sleep(time.Minute)
		var events corev1.EventList
		var maps corev1.ConfigMapList
		must(errors.Join(p.List(p.ctx, &events), p.List(p.ctx, &maps)))
		left = len(events.Items) + len(maps.Items)
	}), "group 0/1/1\nwait 1m\nrestart\nwait 5m")
	require.Equal(t, []int{2, 0}, []int{lives, left})
}

// onNodes returns a spec whose manager calls a function for each change to a Node.
func onNodes(options kube.Options, f func(process, *corev1.Node)) proptest.Spec {
	return specOf(options, func(env proptest.Env) func(context.Context) error {
		return kube.Manager(env, func(m manager.Manager) error {
			return builder.ControllerManagedBy(m).For(&corev1.Node{}).Complete(reconcile.AsReconciler(m.GetClient(),
				nodeFunc(func(ctx context.Context, node *corev1.Node) { f(process{m.GetClient(), ctx, env}, node) })))
		})
	})
}

type nodeFunc func(context.Context, *corev1.Node)

func (f nodeFunc) Reconcile(ctx context.Context, node *corev1.Node) (reconcile.Result, error) {
	f(ctx, node)
	return reconcile.Result{}, nil
}

func TestAManagersCacheHasItsWriteUnlessItLags(t *testing.T) {
	for fault, want := range map[string]string{"": "yes", "\n UpdateNode 1: stale-cache 5s": ""} {
		var cached []string
		passes(t, onNodes(kube.Options{}, func(p process, node *corev1.Node) {
			if node.Labels["seen"] == "" {
				p.editNode(func(n *corev1.Node) { n.Labels["seen"] = "yes" })
				cached = append(cached, p.nodes()[0].Labels["seen"])
			}
		}), "group 0/1/1\nwait 1m"+fault)
		require.Equal(t, []string{want}, cached)
	}
}

func TestAReconcilersPanicIsAFailure(t *testing.T) {
	spec := onNodes(kube.Options{}, func(_ process, node *corev1.Node) { node.Annotations["nil"] = "map" })
	fails(t, spec, "group 0/1/1\nwait 1m", proptest.Panic, "assignment to entry in nil map")
	require.Contains(t, play(t, spec, "group 0/1/1\nwait 1m").Error(), "TestAReconcilersPanicIsAFailure.func1")
}

func TestASuccessorWaitsForTheLeaseOfAManagerThatCrashed(t *testing.T) {
	var began []time.Time
	options := kube.Options{Manager: manager.Options{LeaderElection: true, LeaderElectionID: "lock"}}
	passes(t, onNodes(options, func(process, *corev1.Node) { began = append(began, time.Now()) }), "group 0/1/1\nwait 5s\nrestart\nwait 1m")
	require.Len(t, began, 2)
	require.Greater(t, began[1].Sub(began[0]), 20*time.Second)
}

func TestAManagerCanCrashBeforeItsCacheHasSynced(t *testing.T) {
	var starts int
	passes(t, specOf(kube.Options{}, func(env proptest.Env) func(context.Context) error {
		return kube.Manager(env, func(m manager.Manager) error {
			starts++
			_, err := m.GetCache().GetInformer(context.Background(), &corev1.Pod{})
			return err
		})
	}), "group 0/1/1\nwait 1m\n ListPod 1: crash")
	require.Equal(t, 2, starts)
}

func TestAManagerOpensNoSocket(t *testing.T) {
	var started bool
	options := kube.Options{Manager: manager.Options{HealthProbeBindAddress: "no address", PprofBindAddress: "no address"}}
	options.Manager.Metrics.BindAddress = "no address"
	passes(t, specOf(options, func(env proptest.Env) func(context.Context) error {
		return kube.Manager(env, func(m manager.Manager) error {
			m.GetWebhookServer().Register("/", http.NotFoundHandler())
			return m.Add(manager.RunnableFunc(func(ctx context.Context) error {
				time.Sleep(time.Second)
				started = started || ctx.Err() == nil
				return nil
			}))
		})
	}), "group 0/1/1\nwait 1m")
	require.True(t, started)
}

func TestAnIdleManagerHasNoTickerForMetrics(t *testing.T) {
	var stacks strings.Builder
	passes(t, onNodes(kube.Options{}, func(process, *corev1.Node) { must(pprof.Lookup("goroutine").WriteTo(&stacks, 1)) }), "group 0/1/1\nwait 1s")
	require.Contains(t, stacks.String(), "workqueue")
	require.NotContains(t, stacks.String(), "updateUnfinishedWorkLoop")
}

func TestWhatTheClusterCannotDoIsMisuse(t *testing.T) {
	for want, do := range map[string]func(process) error{
		"creating a Pod":                      func(p process) error { return p.Create(p.ctx, &corev1.Pod{ObjectMeta: named("a")}) },
		"writing a Deployment":                func(p process) error { return p.Create(p.ctx, &appsv1.Deployment{ObjectMeta: named("a")}) },
		"a dry run":                           func(p process) error { return p.Delete(p.ctx, &p.nodes()[0], client.DryRunAll) },
		"removing a Node through kube.Client": func(p process) error { return kube.Client(p.env).Delete(p.ctx, &p.nodes()[0]) },
		"spec or finalizers through kube.Client": func(p process) error {
			return kube.Client(p.env).Patch(p.ctx, &p.nodes()[0], mergePatch(`{"spec":{"unschedulable":true}}`))
		},
	} {
		fails(t, script(kube.Options{}, func(p process) { _ = do(p) }), "group 0/1/1\nwait 1m", proptest.Misuse, want+" is not supported")
	}
}

func TestTheTestCanLabelANode(t *testing.T) {
	var got string
	passes(t, script(kube.Options{}, func(p process) {
		must(kube.Client(p.env).Patch(p.ctx, &p.nodes()[0], mergePatch(`{"metadata":{"labels":{"retire":"yes"}}}`)))
		got = p.nodes()[0].Labels["retire"]
	}), "group 0/1/1\nwait 1m")
	require.Equal(t, "yes", got)
}

func TestBadOptionsAreMisuse(t *testing.T) {
	with := func(object client.Object) kube.Options { return kube.Options{Objects: []client.Object{object}} }
	for want, options := range map[string]kube.Options{
		"Options.CRDs: lstat absent":                 {CRDs: []string{"absent"}},
		"Options.Objects[0]: *v1.Ingress is neither": with(&networkingv1.Ingress{}),
		"<nil> is neither":                           with(nil),
		"the workload makes each Node":               with(&corev1.Node{}),
		"the Secret has no name":                     with(&corev1.Secret{}),
		"the Secret needs a namespace":               with(&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "a"}}),
		"a Namespace has no namespace":               with(&corev1.Namespace{ObjectMeta: named("a")}),
	} {
		fails(t, script(options, func(process) {}), "group 0/1/1", proptest.Misuse, want)
	}
	without := script(kube.Options{}, func(process) {})
	without.Setup = nil
	fails(t, without, "group 0/1/1\nwait 1s", proptest.Panic, "pass it through kube.With")
}
