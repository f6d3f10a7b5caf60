package fake_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"regexp"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/asgkit/asgkit/capacity"
	"github.com/asgkit/asgkit/fake"
)

// queueRig is a rig with the queue "jobs", which it calls in SQS's JSON protocol.
type queueRig struct{ *rig }

func newQueueRig(t *testing.T, options fake.Options, eventPatterns ...string) queueRig {
	t.Helper()
	r := newRig(t, options)
	_, err := r.SeedQueue(fake.Queue{Name: "jobs", EventPatterns: eventPatterns})
	require.NoError(t, err)
	return queueRig{r}
}

func jsonRequest(target, body string) *http.Request {
	request := httptest.NewRequest(http.MethodPost, "/123456789012/jobs", strings.NewReader(body))
	request.Header.Set("Content-Type", "application/x-amz-json-1.0")
	request.Header.Set("X-Amz-Target", target)
	return request
}

func (r queueRig) sqs(action, format string, args ...any) string {
	r.t.Helper()
	status, body := serve(r, jsonRequest("AmazonSQS."+action, fmt.Sprintf(format, args...)))
	require.Equal(r.t, http.StatusOK, status, body)
	return body
}

func (r queueRig) send(bodies ...string) {
	r.t.Helper()
	for _, body := range bodies {
		r.sqs("SendMessage", `{"MessageBody":%q}`, body)
	}
}

// consume receives and deletes up to ten messages, and returns their bodies joined by spaces.
func (r queueRig) consume(waitSeconds int) string {
	r.t.Helper()
	var out struct {
		Messages []struct{ Body, ReceiptHandle string }
	}
	reply := r.sqs("ReceiveMessage", `{"MaxNumberOfMessages":10,"WaitTimeSeconds":%d}`, waitSeconds)
	require.NoError(r.t, json.Unmarshal([]byte(reply), &out))
	var bodies []string
	for _, m := range out.Messages {
		r.sqs("DeleteMessage", `{"ReceiptHandle":%q}`, m.ReceiptHandle)
		bodies = append(bodies, m.Body)
	}
	return strings.Join(bodies, " ")
}

// poll starts a long poll in a synctest bubble, and returns once it is waiting.
func (r queueRig) poll() <-chan string {
	got := make(chan string, 1)
	go func() { got <- r.consume(20) }()
	synctest.Wait()
	return got
}

func (r queueRig) seedWithHook(name string) {
	r.t.Helper()
	require.NoError(r.t, r.Seed(fake.Group{
		Name: name, Size: capacity.Size{Desired: 1, Max: 1}, HookQueue: "jobs",
		Hooks: []capacity.Hook{{Name: "drain", On: capacity.OnTerminate}},
	}))
}

func TestALongPollEndsWhenAHookIsCalled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newQueueRig(t, fake.Options{})
		r.seedWithHook("nodes")
		got := r.poll() // before the scale-in is due, so the alarm has to be brought forward
		require.NoError(t, setDesired(t.Context(), r.client, "nodes", 0))
		require.Contains(t, <-got, `"LifecycleHookName":"drain"`)
		woke := time.Now()
		for _, e := range r.Events() {
			if called, ok := e.Event.(capacity.HookCalled); ok {
				require.Equal(t, called.At, woke.UTC())
				return
			}
		}
		t.Fatal("no hook was called")
	})
}

func TestALongPollIsOnTheCloudsClock(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, start := newQueueRig(t, fake.Options{}), time.Now()
		require.Empty(t, r.consume(20))
		require.Equal(t, 20*time.Second, time.Since(start))

		r = newQueueRig(t, fake.Options{Now: epoch})
		got := r.poll()
		_, due := r.Next()
		require.False(t, due, "a poll keeps the cloud from settling")
		time.Sleep(time.Minute)
		r.advance(20*time.Second - 1)
		synctest.Wait()
		require.Empty(t, got, "the poll ended early")
		require.Equal(t, "ReceiveMessage", r.lastCall().String())
		r.advance(1)
		require.Empty(t, <-got)
		require.Equal(t, "ReceiveMessage -> applied", r.lastCall().String())
	})
}

func TestALongPollWakesForAMessageThatComesBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, start := newQueueRig(t, fake.Options{}), time.Now()
		r.send("a")
		r.sqs("ReceiveMessage", `{"VisibilityTimeout":7}`)
		require.Equal(t, "a", r.consume(20))
		require.Equal(t, 7*time.Second, time.Since(start))
	})
}

func TestOneMessageAnswersOnlyTheOldestPoll(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newQueueRig(t, fake.Options{})
		first, second := r.poll(), r.poll()
		r.send("a")
		require.Equal(t, "a", <-first)
		require.Empty(t, <-second)
	})
}

func TestAPollThatIsGivenUpTakesNoMessage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newQueueRig(t, fake.Options{})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		request := jsonRequest("AmazonSQS.ReceiveMessage", `{"WaitTimeSeconds":20}`).WithContext(ctx)
		_, err := r.Transport().RoundTrip(request) //nolint:bodyclose // there is none
		require.ErrorIs(t, err, context.DeadlineExceeded)
		r.send("a")
		require.Equal(t, "a", r.consume(0))
	})
}

func TestAPollEndsWithItsQueue(t *testing.T) {
	for _, end := range []func(queueRig){queueRig.Reset, func(r queueRig) { r.sqs("DeleteQueue", "{}") }} {
		synctest.Test(t, func(t *testing.T) {
			r := newQueueRig(t, fake.Options{})
			time.AfterFunc(time.Second, func() { end(r) })
			_, body := serve(r, jsonRequest("AmazonSQS.ReceiveMessage", `{"WaitTimeSeconds":20}`))
			require.Contains(t, body, "QueueDoesNotExist")
		})
	}
}

func TestFaultsOnMessages(t *testing.T) {
	for name, test := range map[string]struct {
		fault fake.Fault
		want  []string // from three receives, ten seconds apart
	}{
		"all twice":    {fake.Fault{Kind: fake.DuplicateMessage}, []string{"a b c", "a b c", ""}},
		"one twice":    {fake.Fault{Kind: fake.DuplicateMessage, Skip: 1, Times: 1, Delay: 15 * time.Second}, []string{"a b c", "", "b"}},
		"all late":     {fake.Fault{Kind: fake.LateMessage, Delay: 15 * time.Second}, []string{"", "", "a b c"}},
		"one late":     {fake.Fault{Kind: fake.LateMessage, Times: 1, Delay: time.Second}, []string{"b c", "a", ""}},
		"out of order": {fake.Fault{Kind: fake.ReverseOrder, Times: 1}, []string{"c b a", "", ""}},
	} {
		t.Run(name, func(t *testing.T) {
			r := newQueueRig(t, fake.Options{Now: epoch})
			r.inject(test.fault)
			require.Empty(t, r.consume(0)) // and it does not count
			r.send("a", "b", "c")
			var got []string
			for range test.want {
				got = append(got, r.consume(0))
				r.advance(10 * time.Second)
			}
			require.Equal(t, test.want, got)
		})
	}
}

func TestAFaultInjectedIntoAPollHitsItsFirstMessage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newQueueRig(t, fake.Options{})
		remove := r.Intercept(func(ctx context.Context, _ fake.Call, _ func() fake.Call) {
			require.NoError(t, r.InjectInto(ctx, fake.Fault{Kind: fake.LateMessage, Delay: 5 * time.Second}))
		})
		got := r.poll()
		remove()
		r.send("a", "b")
		require.Equal(t, "b", <-got)
		require.Equal(t, []fake.FaultKind{fake.LateMessage}, r.Calls()[0].Faults)
		require.Equal(t, "a", r.consume(20))
	})
}

func TestSQSSpeaksTheQueryProtocol(t *testing.T) { // SQS-02
	r := newQueueRig(t, fake.Options{Now: epoch})
	const api, jobs = "Version=2012-11-05&Action=", "&QueueUrl=http://example.com/123456789012/jobs"
	require.Equal(t, `<CreateQueueResponse xmlns="http://queue.amazonaws.com/doc/2012-11-05/"><CreateQueueResult>`+
		`<QueueUrl>http://example.com/123456789012/more</QueueUrl></CreateQueueResult><ResponseMetadata>`+
		`<RequestId>00000000-0000-4000-8000-000000000001</RequestId></ResponseMetadata></CreateQueueResponse>`,
		r.call(api+"CreateQueue&QueueName=more&Attribute.1.Name=DelaySeconds&Attribute.1.Value=5&Tag.1.Key=k&Tag.1.Value=v"))
	_, body := serve(r, httptest.NewRequest(http.MethodGet,
		"/123456789012/more?"+api+"GetQueueAttributes&AttributeName.1=DelaySeconds", nil))
	require.Contains(t, body, "Result><Attribute><Name>DelaySeconds</Name><Value>5</Value></Attribute></Get")
	require.Contains(t, r.call(api+"ListQueueTags&QueueUrl=more"), "<Tag><Key>k</Key><Value>v</Value></Tag>")

	require.Contains(t, r.call(api+"SendMessage&MessageBody=msg&MessageAttribute.1.Name=Foo"+jobs+
		"&MessageAttribute.1.Value.DataType=String&MessageAttribute.1.Value.StringValue=Bar"), // SQS-16
		"<MD5OfMessageBody>6e2baaf3b97dbeef01c0043275f9a0e7</MD5OfMessageBody>"+
			"<MD5OfMessageAttributes>ae7155c6026991b6d54b11589678bf9c</MD5OfMessageAttributes>")
	handle := regexp.MustCompile("<Message>.*<ReceiptHandle>(.*)</ReceiptHandle>.*<Body>msg</Body></Message>").
		FindStringSubmatch(r.call(api + "ReceiveMessage" + jobs))
	require.NotNil(t, handle)
	const entry = "&DeleteMessageBatchRequestEntry."
	require.Contains(t, r.call(api+"DeleteMessageBatch"+jobs+entry+"1.Id=a"+entry+"1.ReceiptHandle="+
		url.QueryEscape(handle[1])+entry+"2.Id=b"+entry+"2.ReceiptHandle=garbage"),
		"<DeleteMessageBatchResultEntry><Id>a</Id></DeleteMessageBatchResultEntry><BatchResultErrorEntry><Id>b</Id>")

	require.NotContains(t, r.call(api+"DeleteQueue"+jobs), "Result")
	_, body = post(r, api+"ReceiveMessage"+jobs)
	require.Contains(t, body, "<Code>AWS.SimpleQueueService.NonExistentQueue</Code>"+ // SQS-05
		"<Message>The specified queue does not exist for this wsdl version.</Message>")
}

func TestBadJSONIsRefusedByName(t *testing.T) {
	for body, want := range map[string]string{
		`{"MessageBody":1}`:      "A JSON number is not valid for",
		`{"MessageBody":"a"} {}`: "text after its JSON object",
		`{"MessageBody":`:        "not valid JSON",
		`[]`:                     "A JSON array is not valid for the request",
		`{"MessageBody":"a","MessageGroupId":"g"}`: "asgkit does not model the parameter MessageGroupId",
		strings.Repeat(" ", 8<<20+1):               "over asgkit's limit",
	} {
		r := newQueueRig(t, fake.Options{})
		_, reply := serve(r, jsonRequest("AmazonSQS.SendMessage", body))
		require.Contains(t, reply, want)
		require.Empty(t, r.consume(0))
	}
}

func TestTheLogHasTheMembersOfAJSONCall(t *testing.T) {
	r := newQueueRig(t, fake.Options{})
	r.sqs("SendMessageBatch", `{"Entries":[{"Id":"a","MessageBody":"b","DelaySeconds":0}]}`)
	call := r.lastCall()
	require.Equal(t, "sqs SendMessageBatch -> applied", call.Service+" "+call.String())
	require.Equal(t, "Entries.1.DelaySeconds=0&Entries.1.Id=a&Entries.1.MessageBody=b", call.Params.Encode())
}

func TestAFallbackGetsOnlyWhatTheCloudLacks(t *testing.T) {
	requests := map[string]func() *http.Request{
		"queues": func() *http.Request { return jsonRequest("AmazonSQS.ListQueues", "{}") },
		"query":  func() *http.Request { return formRequest("Version=2012-11-05&Action=ListQueues") },
		"moves":  func() *http.Request { return jsonRequest("AmazonSQS.ListMessageMoveTasks", "{}") },
		"rules":  func() *http.Request { return jsonRequest("AWSEvents.ListRules", "{}") },
		"fleet":  func() *http.Request { return formRequest(ec2API + "CreateFleet") },
		"vpcs":   func() *http.Request { return formRequest(ec2API + "DescribeVpcs") },
	}
	cloud := fake.New(fake.Options{Fallback: http.NotFoundHandler()})
	for name, request := range requests {
		status, _ := serve(cloud, request())
		require.Equal(t, name == "moves", status == http.StatusNotFound, name)
	}
}

func TestSeedQueueRefusesWhatCouldNotWork(t *testing.T) {
	r := newQueueRig(t, fake.Options{})
	for want, queue := range map[string]fake.Queue{
		"exists already":       {Name: "jobs"},
		"1 to 80 letters":      {Name: "a b"},
		"VisibilityTimeout":    {Name: "new", VisibilityTimeout: 1500 * time.Millisecond},
		"Empty arrays are not": {Name: "new", EventPatterns: []string{`{"source":[]}`}},
	} {
		_, err := r.SeedQueue(queue)
		require.ErrorContains(t, err, want)
	}
	_, exists := r.Messages("new")
	require.False(t, exists)
	require.ErrorContains(t, r.Seed(fake.Group{Name: "a", HookQueue: "jobs"}), "needs Hooks, and a queue")
}

func TestKeepTimeDeliversEventsWhileATestSleeps(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, fake.Options{})
		lags := make(chan time.Duration, 100)
		r.Follow(func(e fake.Event) { lags <- time.Since(e.When()) })
		stop := r.KeepTime()
		require.NoError(t, r.set(4))
		time.Sleep(time.Hour)
		require.Greater(t, len(lags), 3)
		for range len(lags) {
			require.Zero(t, <-lags)
		}

		stop()
		require.NoError(t, r.set(5))
		atOnce := len(lags)
		time.Sleep(time.Hour)
		require.Len(t, lags, atOnce)
	})
}

func ExampleCloud_SeedQueue() {
	cloud := fake.New(fake.Options{})
	queueURL, err := cloud.SeedQueue(fake.Queue{Name: "hooks"})
	check(err)
	check(cloud.Seed(fake.Group{
		Name: "nodes", Size: capacity.Size{Desired: 1, Max: 3},
		Hooks: []capacity.Hook{{Name: "drain", On: capacity.OnTerminate}}, HookQueue: "hooks",
	}))

	check(cloud.Apply("nodes", capacity.SetDesired{Desired: 0}))
	check(cloud.Advance(time.Minute))

	bodies, _ := cloud.Messages("hooks")
	var message struct{ LifecycleTransition string }
	check(json.Unmarshal([]byte(bodies[0]), &message))
	fmt.Println(queueURL, message.LifecycleTransition)
	// Output: http://asgkit.invalid/123456789012/hooks autoscaling:EC2_INSTANCE_TERMINATING
}

func TestAVeryWideBatchIsRefusedBeforeItIsDecoded(t *testing.T) {
	r := manualRig(t)
	batch := `{"QueueUrl":"x","Entries":[` + strings.Repeat("{},", 500_000) + `{}]}`
	var body string
	allocations := testing.AllocsPerRun(1, func() { _, body = serve(r, jsonRequest("AmazonSQS.SendMessageBatch", batch)) })
	require.Contains(t, body, "limit of 20000 JSON tokens")
	require.Less(t, allocations, 100_000.0)
}

func TestJSONThatDoesNotParseIsNotLoggedAsAForm(t *testing.T) {
	r := manualRig(t)
	request := jsonRequest("AmazonSSM.PutParameter", `{"Value":"hunter2"`)
	request.Header.Del("Content-Type")
	_, reply := serve(r, request)
	require.Contains(t, reply, "not valid JSON")
	require.Empty(t, r.lastCall().Params)
}
