// Package ambient hides the AWS account that the process's environment and shared config files point at.
//
// While it is hidden, a client that is built from the environment gets dummy credentials and an endpoint on this machine
// that refuses everything.
package ambient

import (
	"cmp"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
)

const dummyKey = "ASGKITSTRAYEDCLIENT"

var hidden struct {
	sync.Mutex
	alarms  map[*func()]bool
	restore []func()
	// settings is the text of what is hidden, in which to look for an endpoint.
	settings string
}

// Hide hides the account until every call's restore has been called. Meanwhile alarm is called for each request that
// goes looking for it, whichever test it comes from.
func Hide(alarm func()) (restore func()) {
	hidden.Lock()
	defer hidden.Unlock()
	if len(hidden.alarms) == 0 {
		hidden.alarms = map[*func()]bool{}
		replaceEnvironment()
	}
	hidden.alarms[&alarm] = true
	return func() {
		hidden.Lock()
		defer hidden.Unlock()
		if delete(hidden.alarms, &alarm); len(hidden.alarms) == 0 {
			for _, undo := range hidden.restore {
				undo()
			}
			hidden.restore = nil
		}
	}
}

func replaceEnvironment() {
	home, _ := os.UserHomeDir() // with none, there is no such file
	config, _ := os.ReadFile(cmp.Or(os.Getenv("AWS_CONFIG_FILE"), filepath.Join(home, ".aws", "config")))
	hidden.settings = string(config) + "\n" + trap()
	settings := map[string]string{
		"AWS_ENDPOINT_URL": "http://" + trap(), "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS": "false",
		"AWS_ACCESS_KEY_ID": dummyKey, "AWS_SECRET_ACCESS_KEY": "dummy", "AWS_SESSION_TOKEN": "",
		"AWS_CONFIG_FILE": os.DevNull, "AWS_SHARED_CREDENTIALS_FILE": os.DevNull, "AWS_PROFILE": "", "AWS_DEFAULT_PROFILE": "",
		"AWS_REGION":                cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION"), "us-east-1"),
		"AWS_EC2_METADATA_DISABLED": "true",
		"AWS_CA_BUNDLE":             "", // with one, SDK v1 refuses any transport but its own
	}
	for _, entry := range os.Environ() {
		if name, value, _ := strings.Cut(entry, "="); strings.HasPrefix(name, "AWS_ENDPOINT_URL") {
			if hidden.settings += "\n" + value; name != "AWS_ENDPOINT_URL" { // one for a service would come first
				settings[name] = ""
			}
		}
	}
	for name, value := range settings {
		old, wasSet := os.LookupEnv(name)
		set(name, value, value != "")
		hidden.restore = append(hidden.restore, func() { set(name, old, wasSet) })
	}
}

// set cannot fail, since the names are valid.
func set(name, value string, present bool) {
	if present {
		_ = os.Setenv(name, value)
	} else {
		_ = os.Unsetenv(name)
	}
}

// trap returns the address of a server that raises the alarm. Where there are no sockets, nothing listens there.
var trap = sync.OnceValue(func() string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "127.0.0.1:0"
	}
	server := &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		raiseAlarm()
		w.Header().Set("Connection", "close") // an idle connection would stop virtual time
		http.Error(w, "asgkit hides the AWS environment while it runs a trace: use env.Config", http.StatusForbidden)
	})}
	go func() { _ = server.Serve(listener) }() // it lasts as long as the process
	return listener.Addr().String()
})

func raiseAlarm() {
	hidden.Lock()
	defer hidden.Unlock()
	for alarm := range hidden.alarms {
		(*alarm)()
	}
}

// Catches reports whether a request is signed with the dummy credentials and is not for this machine, and raises the
// alarm if so.
func Catches(request *http.Request) bool {
	if !strings.Contains(request.Header.Get("Authorization"), dummyKey) || net.ParseIP(request.URL.Hostname()).IsLoopback() {
		return false
	}
	raiseAlarm()
	return true
}

// Names reports whether the hidden settings, or those in their place, have an endpoint at an address.
func Names(address string) bool {
	hidden.Lock()
	defer hidden.Unlock()
	return strings.Contains(hidden.settings, address)
}
