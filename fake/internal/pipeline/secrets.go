package pipeline

import (
	"crypto/sha256"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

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

// withoutSecrets cuts a refusal's message short where it begins to repeat a secret, whether escaped or not.
func (x *Exchange) withoutSecrets(message string) string {
	const enough = 8 // bytes by which to know a secret
	end := len(message)
	for key, masks := range x.redacted {
		for i, secret := range x.sent[key] {
			if masks[i] == secret {
				continue
			}
			quoted := strconv.Quote(secret[:min(len(secret), 2*enough)])
			for _, start := range []string{secret, quoted[1 : len(quoted)-1]} {
				if at := strings.Index(message[:end], start[:min(len(start), enough)]); at >= 0 {
					end = at
				}
			}
		}
	}
	if end < len(message) {
		return message[:end] + "[redacted]"
	}
	return message
}
