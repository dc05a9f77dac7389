package webhooks

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/url"
	"slices"
	"time"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/books/feed"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/store"
)

// overlap is how long a replaced secret goes on signing beside the new one.
const overlap = 24 * time.Hour

// Kinds is every kind of operation that HQ has.
type Kinds feed.Needs

func (kinds Kinds) check(e store.Edit, form api.WebhookForm) error {
	for i, kind := range form.Kinds {
		if _, known := kinds[kind]; !known {
			return api.BadField(fmt.Sprintf("kinds[%d]", i), "is not a kind of operation, such as %s", api.Redemptions.Kind)
		}
	}
	if form.After.Position() > int64(e.Op.ID) {
		return api.BadField("after", "is past the last operation")
	}
	return nil
}

// Add makes a webhook and its secret.
func (kinds Kinds) Add(e store.Edit, form api.WebhookForm) (api.WebhookSecret, error) {
	others, err := receivers(e.Tx)
	err = cmp.Or(err, kinds.check(e, form))
	switch {
	case err != nil:
		return api.WebhookSecret{}, err
	case slices.ContainsFunc(others, func(other receiver) bool { return other.Name == form.Name }):
		return api.WebhookSecret{}, api.NewProblem(api.CodeTaken, "there is already a webhook %q", form.Name)
	case len(others) >= api.MaxWebhooks:
		return api.WebhookSecret{}, api.NewProblem(api.TooManyWebhooks, "a chain may have %d webhooks", api.MaxWebhooks)
	}
	r := receiver{id: e.Op.ID, Webhook: form.Webhook}
	r.Position = cmp.Or(form.After, api.CursorAt(int64(e.Op.ID)))
	return issue(e, db.JSON{}, r)
}

// Edit replaces a webhook's fields, and has it tried again at once.
func (kinds Kinds) Edit(e store.Edit, form api.WebhookForm) (api.Saved, error) {
	r, err := existing(e, form.Name)
	if err = cmp.Or(kinds.check(e, form), err); err != nil {
		return api.Saved{}, err
	}
	before := r.audited()
	r.Webhook = form.Webhook
	r.WebhookProgress = api.WebhookProgress{Position: cmp.Or(form.After, r.Position)}
	r.turn.Moved = r.turn.Moved || form.After != ""
	return e.Change(before, r.audited(), saveReceiver, r.values()...)
}

// Rotate gives a webhook a new secret.
func Rotate(e store.Edit, request api.NamedWebhook) (api.WebhookSecret, error) {
	r, err := existing(e, request.Name)
	if err != nil {
		return api.WebhookSecret{}, err
	}
	r.secrets.Former = r.secrets.Current
	r.secrets.FormerUntil = e.Op.Received.Add(overlap)
	return issue(e, r.audited(), r)
}

// Remove ends a webhook, along with whatever it has not been sent.
func Remove(e store.Edit, request api.NamedWebhook) (api.Saved, error) {
	r, err := existing(e, request.Name)
	if err != nil {
		return api.Saved{}, err
	}
	return e.Change(r.audited(), db.JSON{}, `DELETE FROM webhooks WHERE id = $1`, r.id)
}

// List is the webhooks, oldest first.
func List(reading store.Reading, _ api.Nothing) (api.Page[api.WebhookStatus], error) {
	all, noReceivers := receivers(reading.Tx)
	head, noHead := feed.Head(reading.Tx)
	statuses := make([]api.WebhookStatus, len(all))
	for i, r := range all {
		statuses[i] = api.WebhookStatus{Webhook: r.Webhook, WebhookProgress: r.WebhookProgress, Behind: head - r.Position.Position()}
	}
	return api.Page[api.WebhookStatus]{Items: statuses}, cmp.Or(noReceivers, noHead)
}

func existing(e store.Edit, name api.TokenName) (receiver, error) {
	r, found, err := receiverNamed(e.Tx, name)
	if err == nil && !found {
		err = api.NewProblem(api.UnknownWebhook, "there is no webhook %q", name)
	}
	return r, err
}

func issue(e store.Edit, before db.JSON, r receiver) (api.WebhookSecret, error) {
	key := make([]byte, 32)
	rand.Read(key)
	r.secrets.Current = api.Secret("whsec_" + base64.StdEncoding.EncodeToString(key))
	_, err := e.Change(before, r.audited(), saveReceiver, r.values()...)
	return api.WebhookSecret{Verdict: e.Op.Verdict(), NamedWebhook: api.NamedWebhook{Name: r.Name}, Secret: r.secrets.Current}, err
}

// audited leaves out the URL's path and query, where many receivers keep a key.
func (r *receiver) audited() db.JSON {
	form := api.WebhookForm{Webhook: r.Webhook, After: r.Position}
	target, _ := url.Parse(r.URL) // it was checked before it was stored
	form.URL = target.Scheme + "://" + target.Host
	return db.JSON{Of: form}
}
