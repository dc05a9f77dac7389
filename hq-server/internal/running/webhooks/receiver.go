// Package webhooks pushes the feed of members' events to receivers: to each in
// order and at least once, signed as Standard Webhooks.
package webhooks

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
)

// A receiver is a webhook's row. It is changed only under the ledger's lock.
type receiver struct {
	id ledger.OperationID
	api.Webhook
	api.WebhookProgress
	secrets secrets
	turn    turn
}

type secrets struct {
	Current     api.Secret  `json:"current"`
	Former      api.Secret  `json:"former,omitempty"`
	FormerUntil api.Instant `json:"former_until,omitempty"`
}

// A turn lets one HQ process at a time send to a receiver.
type turn struct {
	Holder string      `json:"holder,omitempty"`
	Until  api.Instant `json:"until,omitempty"`
	Moved  bool        `json:"moved,omitempty"` // the owner has set the position since it began
}

func (r *receiver) fields() []any {
	return []any{&r.id, &db.JSON{Of: &r.Webhook}, &db.JSON{Of: &r.secrets}, &db.JSON{Of: &r.WebhookProgress}, &db.JSON{Of: &r.turn}}
}

const (
	selectReceivers = `SELECT id, fields, secrets, progress, turn FROM webhooks`
	saveReceiver    = `INSERT INTO webhooks VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (id) DO UPDATE SET fields = $3, secrets = $4, progress = $5, turn = $6`
)

// values are the arguments of saveReceiver.
func (r *receiver) values() []any {
	return []any{r.id, r.Name, db.JSON{Of: r.Webhook}, db.JSON{Of: r.secrets}, db.JSON{Of: r.WebhookProgress}, db.JSON{Of: r.turn}}
}

func receivers(tx *db.Tx) ([]receiver, error) {
	return db.All(tx, (*receiver).fields, selectReceivers+` ORDER BY id`)
}

func receiverNamed(tx *db.Tx, name api.TokenName) (r receiver, found bool, err error) {
	found, err = tx.Get(r.fields(), selectReceivers+` WHERE name = $1`, name)
	return r, found, err
}

// due reports whether a turn may begin: the receiver is not paused, waiting for a retry or in a turn.
func (r *receiver) due(now api.Instant) bool {
	return !r.Paused && r.RetryAt <= now && r.turn.Until <= now
}
