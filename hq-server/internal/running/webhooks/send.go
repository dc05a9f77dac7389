package webhooks

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"example.com/punchcard/hq-server/api"
)

const (
	patience  = 15 * time.Second // for one answer
	maxAnswer = 64 << 10
)

// A rejection is any answer but a success.
type rejection struct {
	status int
	wait   time.Duration
}

func (r rejection) Error() string { return fmt.Sprint("the receiver answered ", r.status) }

// A sender has a guarded transport for each scheme. A bare transport follows
// no redirect, and its errors do not quote the URL.
type sender map[string]*http.Transport

func newSender(allowPrivate bool) sender {
	return sender{
		"http":  guard{allowPrivate: allowPrivate}.transport(),
		"https": guard{allowPrivate: allowPrivate, encrypted: true}.transport(),
	}
}

func (s sender) close() {
	for _, transport := range s {
		transport.CloseIdleConnections()
	}
}

// send makes one attempt.
func (s sender) send(ctx context.Context, to receiver, event api.Event, now api.Instant) error {
	ctx, stop := context.WithTimeoutCause(ctx, patience, fmt.Errorf("no answer within %s", patience))
	defer stop()
	request, err := signed(ctx, to, event, now)
	if err != nil {
		return err
	}
	response, err := s[request.URL.Scheme].RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, maxAnswer) // only so that the connection can be used again
	if response.StatusCode/100 == 2 {
		return nil
	}
	seconds, _ := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 32)
	return rejection{status: response.StatusCode, wait: time.Duration(seconds) * time.Second}
}

func signed(ctx context.Context, to receiver, event api.Event, now api.Instant) (*http.Request, error) {
	eventType := strings.ReplaceAll(string(event.Kind), "-", "_") + ".accepted"
	body, err := json.Marshal(api.Delivery{Type: eventType, Timestamp: event.At, Data: event})
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.URL, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	// The event's id comes from the operation's key, which unlike its position is the same after
	// a restore. The key is hashed because it may hold dots, which separate the parts of what is signed.
	sum := sha256.Sum256([]byte(event.ID))
	id := fmt.Sprintf("evt_%x", sum[:16])
	sent := time.Now() // the receiver compares it with a real clock
	var signatures []string
	for _, secret := range to.secrets.signing(now) {
		signer, err := standard.NewWebhook(string(secret))
		if err != nil {
			return nil, err
		}
		signature, err := signer.Sign(id, sent, body)
		if err != nil {
			return nil, err
		}
		signatures = append(signatures, signature)
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Punchcard")
	request.Header.Set(standard.HeaderWebhookID, id)
	request.Header.Set(standard.HeaderWebhookTimestamp, strconv.FormatInt(sent.Unix(), 10))
	request.Header.Set(standard.HeaderWebhookSignature, strings.Join(signatures, " "))
	// A nil header is not sent. It only tells net/http that it may send the request
	// again if the receiver had closed the idle connection.
	request.Header[api.KeyHeader] = nil
	return request, nil
}

// signing lists the secrets to sign with: the current one, and for a while the one that it replaced.
func (s secrets) signing(now api.Instant) []api.Secret {
	if now < s.FormerUntil {
		return []api.Secret{s.Current, s.Former}
	}
	return []api.Secret{s.Current}
}
