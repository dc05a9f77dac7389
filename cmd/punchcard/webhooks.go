package main

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

type webhookCommand struct {
	connection
	Add    addWebhook    `cmd:"" help:"Send members' events to a URL, and print the secret that signs them."`
	Edit   editWebhook   `cmd:"" help:"Change, pause or rewind a webhook. Any edit ends its wait for a retry."`
	Rotate rotateWebhook `cmd:"" help:"Make a new secret. The old one signs beside it for 24 hours."`
	Remove removeWebhook `cmd:"" help:"End a webhook."`
	List   listWebhooks  `cmd:"" help:"List the webhooks, how far each has got, and why any is failing."`
}

func showSecret[Request any](o *owner, route api.Route[Request, api.WebhookSecret], request Request) error {
	made, err := client.Do(o.ctx, o.hq, route, request)
	if err != nil {
		return err
	}
	return o.say(made, "The secret of %s is shown only now:\n\n%s", made.Name, made.Secret)
}

type addWebhook struct {
	Name  api.TokenName `arg:""`
	URL   string        `arg:"" name:"url" help:"https. A private address also needs \"serve --private-webhooks\", and may use http."`
	Kind  []api.Kind    `help:"Only these kinds of operation, such as redemptions,reversals."`
	After api.Cursor    `placeholder:"POSITION" help:"Start after this position, and not from now. 0 is the beginning."`
}

func (c addWebhook) Run(o *owner) error {
	return showSecret(o, api.Webhooks, api.WebhookForm{Webhook: api.Webhook{Name: c.Name, URL: c.URL, Kinds: c.Kind}, After: c.After})
}

type editWebhook struct {
	Name     api.TokenName `arg:""`
	URL      string        `name:"url"`
	Kind     []api.Kind    `xor:"kinds" help:"All the kinds that it now gets."`
	AllKinds bool          `xor:"kinds" help:"Send it every kind."`
	Paused   *bool         `negatable:"" help:"Its events wait."`
	After    api.Cursor    `placeholder:"POSITION" help:"Go on after this position: back to send events again, or ahead to skip some."`
}

func (c editWebhook) Run(o *owner) error {
	page, err := client.Ask(o.ctx, o.hq, api.GetWebhooks, api.Nothing{})
	if err != nil {
		return err
	}
	found := slices.IndexFunc(page.Items, func(w api.WebhookStatus) bool { return w.Name == c.Name })
	if found < 0 {
		return fmt.Errorf("there is no webhook %q; `list` shows the names", c.Name)
	}
	form := api.WebhookForm{Webhook: page.Items[found].Webhook, After: c.After}
	form.URL = cmp.Or(c.URL, form.URL)
	if c.Paused != nil {
		form.Paused = *c.Paused
	}
	if c.Kind != nil || c.AllKinds {
		form.Kinds = c.Kind
	}
	return save(o, api.WebhookEdits, form)
}

type removeWebhook struct {
	Name api.TokenName `arg:""`
}

func (c removeWebhook) Run(o *owner) error { return save(o, api.WebhookRemovals, api.NamedWebhook(c)) }

type rotateWebhook removeWebhook

func (c rotateWebhook) Run(o *owner) error {
	return showSecret(o, api.WebhookRotations, api.NamedWebhook(c))
}

type listWebhooks struct{}

func (listWebhooks) Run(o *owner) error {
	page, err := client.Ask(o.ctx, o.hq, api.GetWebhooks, api.Nothing{})
	if err != nil {
		return err
	}
	return list(o.output, page.Items, "NAME\tURL\tKINDS\tPAUSED\tPOSITION\tBEHIND\tNEXT TRY\tFAILURE", func(w api.WebhookStatus) []any {
		var retry, failure string
		if w.Failures > 0 {
			failure = fmt.Sprintf("event %s, attempt %d: %s", w.Failing, w.Failures, w.Failure)
		}
		if w.Failures > 0 && !w.Paused {
			retry = o.words().Stamp(w.RetryAt)
		}
		return []any{w.Name, w.URL, w.Kinds, w.Paused, w.Position, fmt.Sprint(w.Behind), retry, failure}
	})
}
