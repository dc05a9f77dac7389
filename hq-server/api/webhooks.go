package api

import (
	"net/url"
	"strconv"
)

// Operations on webhooks. An edit replaces all fields, and ends any wait for a retry.
var (
	Webhooks         = operation[WebhookForm, WebhookSecret]("webhooks", movesNothing)
	WebhookEdits     = operation[WebhookForm, Saved]("webhook-edits", movesNothing)
	WebhookRotations = operation[NamedWebhook, WebhookSecret]("webhook-rotations", movesNothing)
	WebhookRemovals  = operation[NamedWebhook, Saved]("webhook-removals", movesNothing)
)

// GetWebhooks lists the webhooks, and how far each has got.
var GetWebhooks = Call[Nothing, Page[WebhookStatus]]{"GET", "/v1/webhooks"}

// MaxWebhooks is how many webhooks a chain may have.
const MaxWebhooks = 20

// Refusals about webhooks.
var (
	UnknownWebhook  = refusal("unknown_webhook", "No webhook has this name.")
	TooManyWebhooks = refusal("too_many_webhooks", "The chain has 20 webhooks already.")
)

// A Webhook is a receiver of the [Feed].
type Webhook struct {
	Name   TokenName `json:"name"`
	URL    string    `json:"url" maxLength:"2000" doc:"https, or http for a private address."`
	Kinds  []Kind    `json:"kinds,omitempty" maxItems:"100" uniqueItems:"true" doc:"The default is every kind."`
	Paused bool      `json:"paused,omitempty" doc:"Its events wait. A receiver pauses itself by answering 410."`
}

// WebhookForm adds or edits a webhook.
type WebhookForm struct {
	Webhook
	After Cursor `json:"after,omitempty" doc:"Send what follows this position. A new webhook starts from now, and an edited one stays where it is."`
}

// Check reports a URL that nothing could be sent to.
func (w WebhookForm) Check() error {
	target, err := url.Parse(w.URL)
	if err != nil || target.Hostname() == "" || (target.Scheme != "https" && target.Scheme != "http") {
		return BadField("url", "must look like https://example.com/punchcard")
	}
	if port, err := strconv.ParseUint(target.Port(), 10, 16); target.Port() != "" && (err != nil || port == 0) {
		return BadField("url", "must have a port from 1 to 65535")
	}
	if target.User != nil {
		return BadField("url", "must not hold a user or a password: the signature proves the sender")
	}
	return nil
}

// NamedWebhook names a webhook.
type NamedWebhook struct {
	Name TokenName `json:"name"`
}

// WebhookSecret is what a receiver checks signatures with.
type WebhookSecret struct {
	Verdict
	NamedWebhook
	Secret Secret `json:"secret,omitempty" doc:"Only the first answer has it."`
}

// Matches implements [Refillable]. A stored verdict has no secret to compare.
func (WebhookSecret) Matches(WebhookSecret) Match { return SameAsLost }

// Forget takes the secret out of the result that HQ stores.
func (s *WebhookSecret) Forget() { s.Secret = "" }

// WebhookProgress is how far a receiver has got. It is saved every few seconds.
type WebhookProgress struct {
	Position Cursor  `json:"position" doc:"The receiver has all of its events up to here."`
	Failing  Cursor  `json:"failing,omitempty" doc:"The position of the event that it has not taken."`
	Failures int     `json:"failures,omitempty" doc:"In a row."`
	Failure  string  `json:"failure,omitempty" doc:"Why the last attempt failed."`
	RetryAt  Instant `json:"retry_at,omitempty"`
}

// WebhookStatus is a webhook without its secret.
type WebhookStatus struct {
	Webhook
	WebhookProgress
	Behind int64 `json:"behind" doc:"How many operations follow its position, whether or not they are for it."`
}

// A Delivery is the body of a webhook's request, as Standard Webhooks lays it out.
type Delivery struct {
	Type      string  `json:"type" doc:"The event's kind, with _ for -, and then \".accepted\"."`
	Timestamp Instant `json:"timestamp" doc:"When it happened at the counter."`
	Data      Event   `json:"data"`
}
