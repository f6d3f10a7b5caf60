package pipeline

import (
	"crypto/sha256"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/asgkit/asgkit/fake/internal/query"
	"github.com/asgkit/asgkit/fake/internal/world"
)

// A name is a secret's if it holds one of secretWords, unless it ends in one of harmlessEndings.
var (
	secretWords = strings.Fields(`userdata token secret password passphrase signature privatekey keymaterial apikey
		plaintext assertion authorization`)
	harmlessEndings = strings.Fields(`nexttoken clienttoken requesttoken idempotencytoken actiontoken continuationtoken
		continuation-token pagetoken paginationtoken httptokens signaturemethod signatureversion id arn name`)
)

func namesSecret(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(secretWords, func(word string) bool { return strings.Contains(name, word) }) &&
		!slices.ContainsFunc(harmlessEndings, func(ending string) bool { return strings.HasSuffix(name, ending) })
}

func (x *Exchange) isSecret(key string) bool {
	if x.Service == world.SSM && key == "Value" { // an overwrite need not repeat that the type is SecureString
		return !strings.HasPrefix(x.sent.Get("Type"), "String")
	}
	stem, _, isValue := strings.Cut(key, "Value")
	if isValue && (namesSecret(x.sent.Get(stem+"Key")) || namesSecret(x.sent.Get(stem+"Name"))) {
		return true // as in ParameterKey=DBPassword&ParameterValue=...
	}
	return namesSecret(key)
}

// secrets numbers the secrets that a cloud has been sent. A number tells two of them apart, as a hash would, but cannot
// be searched for a weak password.
type secrets struct {
	mu      sync.Mutex
	numbers map[[sha256.Size]byte]int
	count   int
}

// redact sets the parameters that tests are shown.
func (s *secrets) redact(x *Exchange) {
	if x.Params = x.sent; len(x.form) == 0 { // sent may hold what was salvaged from a form that would not parse
		x.Params = url.Values{}
	}
	var keys []string
	for key := range x.Params {
		if x.isSecret(key) {
			keys = append(keys, key)
		}
	}
	if keys == nil {
		return
	}
	slices.Sort(keys) // so that the numbers are the same on every run
	x.Params = maps.Clone(x.sent)
	for _, key := range keys {
		x.Params[key] = nil
		for _, value := range x.sent[key] {
			x.Params.Add(key, s.mask(value))
		}
	}
	x.redacted = x.Params
}

func (s *secrets) mask(secret string) string {
	const maxRemembered = 100_000 // after which an old secret gets a new number
	if secret == "" {
		return ""
	}
	digest := sha256.Sum256([]byte(secret))
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.numbers[digest] == 0 {
		if s.count%maxRemembered == 0 {
			s.numbers = map[[sha256.Size]byte]int{}
		}
		s.count++
		s.numbers[digest] = s.count
	}
	return "[redacted " + strconv.Itoa(s.numbers[digest]) + "]"
}

// withoutSecrets redacts the secrets that a refusal repeats, whether escaped or not, since its caller may print it. The
// rest of the message stays, and names the cause.
func (x *Exchange) withoutSecrets(e query.Error) *query.Error {
	const shortSecret = 8 // bytes, below which only quotes tell a secret from the message's own words
	text := []byte(e.Message)
	for key, masks := range x.redacted {
		for i, secret := range x.sent[key] {
			if masks[i] == secret {
				continue
			}
			plain, escaped := "'"+secret+"'", strconv.Quote(secret)
			if len(secret) >= shortSecret {
				plain, escaped = secret, escaped[1:len(escaped)-1]
			}
			blank(text, e.Message, plain)
			blank(text, e.Message, escaped)
		}
	}
	if string(text) != e.Message {
		e.Message = blanks.ReplaceAllString(string(text), "[redacted]")
	}
	return &e
}

var blanks = regexp.MustCompile(`\x00+`)

// blank zeroes the bytes of text at which message repeats a secret, or the beginning of a long one.
func blank(text []byte, message, secret string) {
	const enough = 32 // bytes by which to know a secret that was cut short
	start := secret[:min(len(secret), enough)]
	for at := strings.Index(message, start); at >= 0; at = strings.Index(message, start) {
		end := at
		for ; end < min(len(message), at+len(secret)) && message[end] == secret[end-at]; end++ {
			text[end] = 0
		}
		text, message = text[end:], message[end:]
	}
}
