package api

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// Digest identifies one request, to the byte.
type Digest string

// AnyRead is the digest that is signed for any GET, in place of a digest of that request.
const AnyRead Digest = "reading"

// DigestOf identifies an operation's request.
func DigestOf(kind Kind, key Key, body []byte) Digest {
	sum := sha256.Sum256(fmt.Appendf(nil, "%s\n%s\n%s", kind, key, body))
	return Digest(base64.RawURLEncoding.EncodeToString(sum[:]))
}

// SessionFor is how long a sign-in lasts.
const SessionFor = 16 * time.Hour

// A Session is someone at a desk. While HQ is out of reach, a desk cannot check a PIN, so the session
// has no secret and only states a name. The secret stays in the desk's memory: what the outbox keeps
// is a [Signature].
type Session struct {
	Staff    Staff     `json:"staff"`
	Since    Instant   `json:"since"`
	Secret   Secret    `json:"secret,omitempty"`
	Approval Signature `json:"approval,omitempty" doc:"The answer to \"approves\", in place of a secret."`
}

// A Signature says who made or approved one request, and is of no use for any
// other. It travels in [StaffHeader] or [ApproverHeader].
type Signature string

// Sign signs a request.
func (s Session) Sign(request Digest) Signature {
	if s.Staff.Code == "" {
		return ""
	}
	signature := url.QueryEscape(string(s.Staff.Code))
	if s.Secret != "" {
		signature += fmt.Sprintf(":%d:%s", s.Since, s.Secret.Derive(string(request)))
	}
	return Signature(signature)
}

// Claims is who the signature says it is by, and when they signed in.
func (s Signature) Claims() (StaffCode, Instant) {
	escaped, rest, _ := strings.Cut(string(s), ":")
	digits, _, _ := strings.Cut(rest, ":")
	// What does not parse names nobody, or fails to verify.
	code, _ := url.QueryUnescape(escaped)
	since, _ := strconv.ParseInt(digits, 10, 64)
	return StaffCode(code), Instant(since)
}

// Derive makes a secret for one purpose, from which this one cannot be learnt.
func (s Secret) Derive(purpose string) Secret {
	mac := hmac.New(sha256.New, []byte(s))
	mac.Write([]byte(purpose))
	return Secret(base64.RawURLEncoding.EncodeToString(mac.Sum(nil)))
}
