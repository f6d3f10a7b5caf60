# Tools run at pinned versions, and stay out of the go.mod files.
LINT := go run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.12.2
GREMLINS := github.com/go-gremlins/gremlins/cmd/gremlins@v0.6.0

export AWS_EC2_METADATA_DISABLED := true

.PHONY: test test-root test-examples test-kube test-clients test-newest-sdk race vet lint fuzz mutate bench score upgrade-check install-check

# A failure in one part does not stop the others.
TEST_PARTS := test-clients test-root test-examples test-kube
test:
	@$(MAKE) --no-print-directory --keep-going $(TEST_PARTS)

test-root:
	go test ./...

test-examples:
	cd examples && go test $$(go list ./... | grep -v /clients$$)

test-kube:
	cd proptest/kube && go test ./...

# These are verbose, since that is how a test says that it was skipped. OpenTofu's own waits take half the default timeout.
test-clients:
	@cd examples && { out=$$(go test -v -timeout 30m ./clients) || { echo "$$out"; exit 1; }; echo "$$out" | grep -E '^(---|ok)|skipped'; }

# test-root runs the client's tests on the oldest SDK. From examples/ they get the newest.
test-newest-sdk:
	cd examples && go test github.com/asgkit/asgkit/asgclient

race:
	go test -race -short ./asgclient ./fake ./fake/cmd/...
	go test -race -short ./proptest -run 'Order|LostUpdate|KeepGoing|Crash|Goroutines|Mutex|Panics|Sockets'

vet:
	go build ./... && go vet ./... && go mod tidy -diff
	cd examples && go build ./... && go vet ./... && go mod tidy -diff
	cd proptest/kube && go vet ./... && go mod tidy -diff
	GOOS=darwin go vet ./...
	GOOS=windows go vet ./...

lint:
	$(LINT) run ./...
	cd examples && $(LINT) run ./...
	cd proptest/kube && $(LINT) run ./...

FUZZTIME ?= 30s
fuzz:
	@set -e; for package in $$(go list ./...); do \
		for target in $$(go test -list '^Fuzz' $$package | grep '^Fuzz'); do \
			echo "== $$package $$target"; go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) $$package; \
		done; \
	done

mutate:
	GOFLAGS=-vet=off go run $(GREMLINS) unleash --workers 1 --timeout-coefficient 100 ./proptest/internal/check

# One process for each line, so that no benchmark inherits another's heap.
BENCH := go test -run '^$$' -timeout 30m
bench:
	@command -v moto_server >/dev/null || echo "moto_server is not on PATH: skipping the comparison with moto"
	$(BENCH) ./fake/cmd/asgfake -bench BesideMoto -benchtime 10x
	$(BENCH) ./fake -bench 'SDKCall|Among500|IdleAdvance' -benchtime 2s
	$(BENCH) ./capacity -bench Step -benchtime 3s
	$(BENCH) ./fake -bench WholeLife -benchtime 3x
	$(BENCH) ./fake -bench BehindATargetGroup -benchtime 3x
	$(BENCH) ./fake -bench DesiredTwoBillion -benchtime 1x
	$(BENCH) ./proptest -bench . -benchtime 3x
	.ci/beside-release
	$(BENCH) ./fake/cmd/asgfake -bench MillionMixedCalls -benchtime 1x

# In its own folder go test prints as it goes, and without the tests' logs.
score:
	cd examples/score && go test -run '^TestScore$$' -timeout 30m -score

upgrade-check:
	.ci/upgrade-check

install-check:
	.ci/install-check
	.ci/newcomer
