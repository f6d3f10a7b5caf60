package ec2

import (
	"crypto/sha256"
	"net/url"
	"unicode/utf8"

	"github.com/asgkit/asgkit/fake/internal/api"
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

// replay answers a retry with the first reply.
func (u tokenUse) replay(retry clientToken) (output any, err error) {
	if retry != u.token {
		return nil, texts.EC2TokenMismatch.Err()
	}
	return u.output, nil
}

func (u tokenUse) records() int {
	switch output := u.output.(type) {
	case reservationXML:
		return len(output.Instances)
	case fleetResultXML:
		return output.records()
	}
	return 1
}

// tokenCache remembers the latest uses of client tokens.
type tokenCache struct {
	uses    map[tokenKey]tokenUse
	order   []tokenKey
	records int
}

func (c *tokenCache) remember(token clientToken, output any) {
	if token == (clientToken{}) {
		return
	}
	for c.records >= maxTokenRecords {
		c.records -= c.uses[c.order[0]].records()
		delete(c.uses, c.order[0])
		c.order = c.order[1:]
	}
	use := tokenUse{token, output}
	api.Put(&c.uses, token.key, use)
	c.order = append(c.order, token.key)
	c.records += use.records()
}
