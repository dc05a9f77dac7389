// Package flow is the life of an operation on screen, which the counter and the
// manager share: signing, saving, its verdict, its receipt, and corrections.
package flow

import (
	"context"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/kit"
)

// Draft makes an entry for a request, with a new key. Nothing is saved until it is submitted.
func Draft[Request, Result any](d *kit.Desk, route api.Route[Request, Result], request Request, who api.Who, name api.Name) outbox.Entry {
	return outbox.Entry{Operation: client.Prepare(route, request), Who: who, Name: name, At: d.Outbox.Now()}
}

// patience is how long the cashier waits for a verdict before being told "queued".
const patience = 1500 * time.Millisecond

// Submit signs a draft, saves it in the outbox, and shows what becomes of it.
func Submit(d *kit.Desk, draft outbox.Entry) {
	draft.Staff = d.Session.Sign(draft.Digest())
	s := &Outcome{Base: kit.Base{Desk: d}, entry: draft, name: draft.Name, phase: saving}
	d.Open(s)
	save := func(context.Context) error { return d.Outbox.Add(draft) }
	kit.Attempt(d, save, func(err error) {
		if err != nil {
			// Even if the cashier has moved on, they must learn that this did not happen.
			s.phase = notSaved
			d.Insist(s)
			d.Bell()
			return
		}
		s.phase = sending
		s.Refresh()
		if !d.Reachable() || !d.IsOpen(s) {
			s.stopWaiting()
		}
		d.After(patience, s.stopWaiting)
	})
}
