package main

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"

	"example.com/punchcard/client"
	"example.com/punchcard/cmd/internal/sample"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
)

// playIncident charges one treatment from three directions, and prints what the ledger made of it.
func (d *demo) playIncident(ctx context.Context, address api.Address) error {
	swipe := api.Redeem{Who: api.Who{Card: sample.OnePack}, Where: api.Where{Branch: sample.Branch}, Service: "facial", Order: "SO-1001"}
	if _, err := client.Do(ctx, d.owner, api.Members, api.NewMember{Card: swipe.Card, Name: "Member"}); err != nil {
		return err
	}
	if _, err := client.Do(
		ctx, d.owner, api.Sales,
		api.Sell{Who: swipe.Who, Where: swipe.Where, Lines: []api.SaleLine{{Product: "facials"}}},
	); err != nil {
		return err
	}
	token, err := client.Do(ctx, d.owner, api.Tokens, api.NewToken{Name: "mini-program", Scopes: []api.Scope{"redeem"}})
	if err != nil {
		return err
	}
	fmt.Printf("Card %s holds 10 facials. Its member has one treatment, order %s.\n\n", swipe.Card, swipe.Order)
	if err := d.swipeWithTheLineCut(ctx, swipe); err != nil {
		return err
	}
	miniProgram := client.New(api.Credentials{Address: address, Token: token.Secret})
	callback := client.Prepare(api.Redemptions, swipe)
	for i, op := range []client.Operation{callback, callback, client.Prepare(api.Redemptions, swipe)} {
		verdict, err := miniProgram.Send(ctx, op)
		if err != nil {
			return err
		}
		narrate(
			[]string{"A mini-program's callback charges the same order", "It times out, and retries with the same key", "It tries once more, with a new key"}[i],
			verdict,
		)
	}
	card, err := client.Ask(ctx, d.owner, api.GetCard, api.CardQuery{Number: swipe.Card})
	if err != nil {
		return err
	}
	books, err := client.Ask(ctx, d.owner, api.GetReconciliation, api.Nothing{})
	if err != nil {
		return err
	}
	fmt.Printf("\nThe card shows %d left, and reconciliation finds %d differences.\nRun this in a terminal to use the desk yourself.\n",
		*card.Packs[0].Items[0].Remaining, len(books.Differences))
	return nil
}

func (d *demo) swipeWithTheLineCut(ctx context.Context, swipe api.Redeem) error {
	box, err := outbox.Open(filepath.Join(d.dir, "desk"), d.outboxOptions())
	if err != nil {
		return err
	}
	defer box.Close()
	if err := box.Enrol(ctx, d.code); err != nil {
		return err
	}
	d.cut.Store(true)
	defer background(ctx, box.Run)()
	entry := outbox.Entry{Operation: client.Prepare(api.Redemptions, swipe), Who: swipe.Who, At: box.Now()}
	if err := box.Add(entry); err != nil {
		return err
	}
	until := func(done func(outbox.Status) bool) {
		for !done(box.Status()) && ctx.Err() == nil {
			select {
			case <-box.Changed():
			case <-ctx.Done():
			}
		}
		entry, _ = box.Entry(entry.Key)
	}
	until(func(status outbox.Status) bool { return status.Link == outbox.Offline })
	fmt.Printf("%-50s %s\n", "The desk swipes it while the line is down", entry.State)
	d.cut.Store(false)
	box.SendNow()
	until(func(status outbox.Status) bool { return status.Queued == 0 })
	narrate("The line comes back, and the outbox delivers", client.Verdict{Body: entry.Result})
	return ctx.Err()
}

func narrate(step string, verdict client.Verdict) {
	var visit api.Redemption
	outcome := "charged"
	switch {
	case json.Unmarshal(verdict.Body, &visit) != nil || visit.Remaining == nil:
		fmt.Printf("%-50s not accepted: %s\n", step, verdict.Body)
		return
	case verdict.Replayed:
		outcome = "same answer again"
	case visit.Duplicate:
		outcome = "duplicate"
	}
	fmt.Printf("%-50s %s, %d left\n", step, outcome, *visit.Remaining)
}
