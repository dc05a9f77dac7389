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
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/store"
)

// overlap is how long a replaced secret goes on signing beside the new one.
const overlap = 24 * time.Hour

func checkForm(e store.Edit, form api.WebhookForm) error {
	known := api.Kinds()
	for i, kind := range form.Kinds {
		if !slices.Contains(known, kind) {
			return api.BadField(fmt.Sprintf("kinds[%d]", i), "is not a kind of operation, such as %s", api.Redemptions.Kind)
		}
	}
	if form.After.Position() > int64(e.Op.ID) {
		return api.BadField("after", "is past the last operation")
	}
	return nil
}

// Add makes a webhook and its secret.
func Add(e store.Edit, form api.WebhookForm) (api.WebhookSecret, error) {
	if err := checkForm(e, form); err != nil {
		return api.WebhookSecret{}, err
	}
	others, err := receivers(e.Tx)
	if err != nil {
		return api.WebhookSecret{}, err
	}
	switch {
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
func Edit(e store.Edit, form api.WebhookForm) (api.Saved, error) {
	if err := checkForm(e, form); err != nil {
		return api.Saved{}, err
	}
	r, err := existing(e, form.Name)
	if err != nil {
		return api.Saved{}, err
	}
	before := r.audited()
	r.Webhook = form.Webhook
	r.WebhookProgress = api.WebhookProgress{Position: cmp.Or(form.After, r.Position)}
	if form.After != "" {
		r.turn.Moved = true
	}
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
	all, err := receivers(reading.Tx)
	if err != nil {
		return api.Page[api.WebhookStatus]{}, err
	}
	head, err := store.LastOperation(reading.Tx)
	if err != nil {
		return api.Page[api.WebhookStatus]{}, err
	}
	statuses := make([]api.WebhookStatus, len(all))
	for i, r := range all {
		statuses[i] = api.WebhookStatus{Webhook: r.Webhook, WebhookProgress: r.WebhookProgress, Behind: head - r.Position.Position()}
	}
	return api.Page[api.WebhookStatus]{Items: statuses}, nil
}

func existing(e store.Edit, name api.TokenName) (receiver, error) {
	r, found, err := receiverNamed(e.Tx, name)
	if err != nil {
		return receiver{}, err
	}
	if !found {
		return receiver{}, api.NewProblem(api.UnknownWebhook, "there is no webhook %q", name)
	}
	return r, nil
}

// issue stores a receiver with a new secret.
func issue(e store.Edit, before db.JSON, r receiver) (api.WebhookSecret, error) {
	key := make([]byte, 32)
	rand.Read(key)
	r.secrets.Current = api.Secret("whsec_" + base64.StdEncoding.EncodeToString(key))
	_, err := e.Change(before, r.audited(), saveReceiver, r.values()...)
	return api.WebhookSecret{Verdict: e.Op.Verdict(), NamedWebhook: api.NamedWebhook{Name: r.Name}, Secret: r.secrets.Current}, err
}

// audited is how the audit trail shows a webhook. It leaves out the URL's
// path and query, where many receivers keep a key.
func (r *receiver) audited() db.JSON {
	form := api.WebhookForm{Webhook: r.Webhook, After: r.Position}
	target, _ := url.Parse(r.URL) // it was checked before it was stored
	form.URL = target.Scheme + "://" + target.Host
	return db.JSON{Of: form}
}
