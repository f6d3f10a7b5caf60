package shortcut

import (
	"context"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
)

const dummySecret = "fake"

// Credentials returns the dummy credentials of an actor.
func Credentials(actor string) aws.Credentials {
	return aws.Credentials{AccessKeyID: actor, SecretAccessKey: dummySecret, Source: "asgkit"}
}

// namingSigner says who sends a request and to which service, in the form of Signature Version 4, with a signature of
// zeros. Credentials that a test has put in place of the dummy ones get a real signature, which a fallback may check.
type namingSigner struct{ full v4.HTTPSigner }

func (s namingSigner) SignHTTP(ctx context.Context, credentials aws.Credentials, r *http.Request,
	payloadHash, service, region string, at time.Time, options ...func(*v4.SignerOptions),
) error {
	if credentials != Credentials(credentials.AccessKeyID) {
		return s.full.SignHTTP(ctx, credentials, r, payloadHash, service, region, at, options...)
	}
	stamp := at.UTC().Format("20060102T150405Z")
	r.Header["X-Amz-Date"] = []string{stamp}
	r.Header["Authorization"] = []string{
		"AWS4-HMAC-SHA256 Credential=" + credentials.AccessKeyID + "/" + stamp[:8] + "/" + region + "/" + service +
			"/aws4_request, SignedHeaders=host;x-amz-date, " +
			"Signature=0000000000000000000000000000000000000000000000000000000000000000",
	}
	return nil
}
