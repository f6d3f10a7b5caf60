package main

import (
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestRepliesOfEveryLengthArriveWhole(t *testing.T) {
	text := strings.Repeat("0123456789", 1000)
	server := httptest.NewUnstartedServer(joinWrites(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		length, _ := strconv.Atoi(r.URL.RawQuery)
		w.Header().Set("Content-Length", r.URL.RawQuery)
		_, _ = w.Write([]byte(text[:length]))
	})))
	server.Listener, server.Config.ConnContext = joiningListener{server.Listener.(*net.TCPListener)}, withConn
	server.Start()
	defer server.Close()

	c := newClient(t, server.URL)
	c.http.Timeout = time.Minute // a part that was held for ever would hang the test
	for _, around := range []int{200, 4096, 8192} {
		for length := around - 200; length <= around; length++ { // the headers take less than 200 bytes
			require.Equal(t, text[:length], c.send(http.MethodGet, "/?"+strconv.Itoa(length), ""))
		}
	}
}
