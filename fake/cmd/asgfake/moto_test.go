package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"
)

const roundSize = 100

// round describes the group, terminates an instance with decrement and sets desired back. It returns the replies.
func round(c client) map[string]string {
	groups := c.aws("DescribeAutoScalingGroups&AutoScalingGroupNames.member.1=web")
	if n := strings.Count(groups, ">InService<"); n != roundSize {
		c.t.Fatalf("%d instances are in service", n)
	}
	return map[string]string{
		"DescribeAutoScalingGroups": groups,
		"TerminateInstanceInAutoScalingGroup": c.aws("TerminateInstanceInAutoScalingGroup" +
			"&ShouldDecrementDesiredCapacity=true&InstanceId=" + element(groups, "InstanceId")),
		"SetDesiredCapacity": c.aws(fmt.Sprint("SetDesiredCapacity&AutoScalingGroupName=web&DesiredCapacity=", roundSize)),
	}
}

// BenchmarkBesideMoto times the same rounds on three servers, each a process of its own, taking turns so that all meet
// the same machine. The server of canned bytes shows the most that is possible.
func BenchmarkBesideMoto(b *testing.B) {
	moto := startMoto(b)
	asgfake := start(b, "-instant").client
	moto.createGroup("web", roundSize, 2*roundSize)
	asgfake.createGroup("web", roundSize, 2*roundSize)
	round(moto)
	canned := startCanned(b, round(asgfake))

	servers := []struct {
		name   string
		client client
		batch  int
		took   time.Duration
	}{{"moto", moto, 5, 0}, {"asgfake", asgfake, 250, 0}, {"canned", canned, 250, 0}}
	for b.Loop() {
		for i, s := range servers {
			began := time.Now()
			for range s.batch {
				round(s.client)
			}
			servers[i].took += time.Since(began) / time.Duration(s.batch)
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(servers[1].took)/float64(servers[2].took), "times-canned")
	for i, s := range servers {
		b.ReportMetric(float64(b.N)/s.took.Seconds(), s.name+"-rounds/s")
		if i > 0 {
			b.ReportMetric(float64(servers[0].took)/float64(s.took), s.name+"/moto")
		}
	}
}

// startMoto asks for port 0 and reads the port from moto's log, so that it never talks to another program's socket.
func startMoto(b *testing.B) client {
	path, err := exec.LookPath("moto_server")
	if err != nil {
		b.Skip("moto_server is not on PATH; install moto, flask and flask-cors, from conda-forge for example")
	}
	log, err := os.Create(filepath.Join(b.TempDir(), "moto.log"))
	must(b, err)
	b.Cleanup(func() { _ = log.Close() })
	cmd := exec.CommandContext(b.Context(), path, "-H", "127.0.0.1", "-p", "0")
	cmd.Env = append(os.Environ(), "AWS_EC2_METADATA_DISABLED=true", "PYTHONUNBUFFERED=1")
	cmd.Stdout, cmd.Stderr = log, log
	must(b, cmd.Start())
	b.Cleanup(func() { _ = cmd.Wait() })

	var text []byte
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
		text, err = os.ReadFile(log.Name())
		must(b, err)
		_, rest, _ := strings.Cut(string(text), "Running on ")
		if url, _, ok := strings.Cut(rest, "\n"); ok {
			return newClient(b, strings.TrimSpace(url))
		}
	}
	b.Fatalf("moto did not start: %s", text)
	return client{}
}

// cannedEnv names a file of replies by action, and turns the test binary into a server of them.
const cannedEnv = "ASGFAKE_TEST_CANNED"

func startCanned(b *testing.B, replies map[string]string) client {
	data, err := json.Marshal(replies)
	must(b, err)
	path := filepath.Join(b.TempDir(), "replies.json")
	must(b, os.WriteFile(path, data, 0o600))
	cmd := exec.CommandContext(b.Context(), os.Args[0])
	cmd.Env = append(os.Environ(), cannedEnv+"="+path)
	return launch(b, cmd).client
}

func serveCanned(path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var texts map[string]string
	if err := json.Unmarshal(data, &texts); err != nil {
		return err
	}
	replies := map[string][]byte{}
	for action, text := range texts {
		replies[action] = []byte(text)
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := replies[r.FormValue("Action")]
		w.Header().Set("Content-Type", "text/xml")
		w.Header().Set("Content-Length", strconv.Itoa(len(reply)))
		_, _ = w.Write(reply)
	}))
	fmt.Println("AWS_ENDPOINT_URL=" + server.URL)
	select {} // until it is killed
}
