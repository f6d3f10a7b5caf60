package ec2

import (
	"crypto/sha256"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/texts"
)

const (
	maxTokenLength, maxRunTokenLength = 128, 64
	// maxTokenRecords bounds the replies kept for retries, counting one for each instance that a reply lists.
	maxTokenRecords = 5_000
)

// idempotent is embedded in the inputs that take a client token.
type idempotent struct{ ClientToken string }

type tokenKey struct{ action, token string }

// clientToken is a request's token, if it has one, with a digest of the request.
type clientToken struct {
	key    tokenKey
	digest [sha256.Size]byte
}

func tokenOf(action string, params url.Values) (clientToken, error) {
	token := params.Get("ClientToken")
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
	return clientToken{tokenKey{action, strings.Clone(token)}, sha256.Sum256([]byte(params.Encode()))}, nil
}

type tokenUse struct {
	token  clientToken
	output any
}

// replay answers a retry with the first reply.
func (u tokenUse) replay(retry clientToken) (query.Reply, error) {
	if retry != u.token {
		return nil, texts.EC2TokenMismatch.Err()
	}
	return reply(retry.key.action, u.output), nil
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
	if c.uses == nil {
		c.uses = map[tokenKey]tokenUse{}
	}
	for c.records >= maxTokenRecords {
		c.records -= c.uses[c.order[0]].records()
		delete(c.uses, c.order[0])
		c.order = c.order[1:]
	}
	use := tokenUse{token, output}
	c.uses[token.key] = use
	c.order = append(c.order, token.key)
	c.records += use.records()
}
