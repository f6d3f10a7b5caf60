package sts_test

import (
	"encoding/xml"
	"errors"
	"strings"
	"testing"

	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/sts"
)

func TestTheCallerIsNamedAfterTheActor(t *testing.T) {
	op, err := sts.Prepare(query.Account{ID: "111122223333"}, "GetCallerIdentity")
	if err != nil {
		t.Fatal(err)
	}
	reply, err := op(query.Env{Actor: "<kops>"})
	if err != nil {
		t.Fatal(err)
	}
	var got struct {
		ARN string `xml:"GetCallerIdentityResult>Arn"`
	}
	if err := xml.Unmarshal(reply(nil, "id"), &got); err != nil || got.ARN != "arn:aws:iam::111122223333:user/<kops>" {
		t.Errorf("got %q, %v", got.ARN, err)
	}
}

func TestOtherOperationsAreRefusedByName(t *testing.T) {
	_, err := sts.Prepare(query.Account{ID: "111122223333"}, "AssumeRole")
	var e *query.Error
	if !errors.As(err, &e) || !e.Unmodelled || !strings.Contains(e.Message, "AssumeRole") {
		t.Errorf("got %v", err)
	}
}
