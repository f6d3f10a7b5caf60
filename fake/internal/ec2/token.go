package ec2

import (
	"crypto/sha256"
	"net/url"
	"unicode/utf8"

	"github.com/asgkit/asgkit/fake/internal/texts"
)

const (
	maxTokenLength, maxRunTokenLength = 128, 64
	// maxTokenRecords bounds the replies kept for retries, counting one for each instance that a reply lists.
	maxTokenRecords = 5_000
)

type tokenKey struct{ action, token string }

// clientToken is a request's token, if it has one, with a digest of the request.
type clientToken struct {
	key    tokenKey
	digest [sha256.Size]byte
}

func tokenOf(action, token string, params url.Values) (clientToken, error) {
	if token == "" {
		return clientToken{}, nil
	}
	maxLength := maxTokenLength
	if action == "RunInstances" {
		maxLength = maxRunTokenLength
	}
	if len(token) > maxLength || utf8.RuneCountInString(token) < len(token) {
		return clientToken{}, texts.EC2BadClientToken.Err(maxLength)
	}
	return clientToken{tokenKey{action, token}, sha256.Sum256([]byte(params.Encode()))}, nil
}

type tokenUse struct {
	token  clientToken
	output any
}

// remember keeps the reply to a call that has a token, for a retry.
func (s *Service) remember(token clientToken, output any) {
	records := 1
	switch output := output.(type) {
	case reservationXML:
		records = len(output.Instances)
	case fleetResultXML:
		records = output.records()
	}
	if token != (clientToken{}) {
		s.tokens.put(token.key, tokenUse{token, output}, records, maxTokenRecords)
	}
}
