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
	if err := d.addMemberWithPack(ctx, swipe.Who, swipe.Where); err != nil {
		return fmt.Errorf("adding the demo's member: %w", err)
	}
	token, err := client.Do(ctx, d.owner, api.Tokens, api.NewToken{Name: "mini-program", Scopes: []api.Scope{"redeem"}})
	if err != nil {
		return fmt.Errorf("making the mini-program's token: %w", err)
	}
	fmt.Printf("Card %s holds 10 facials. Its member has one treatment, order %s.\n\n", swipe.Card, swipe.Order)
	if err := d.swipeWithTheLineCut(ctx, swipe); err != nil {
		return fmt.Errorf("swiping at the demo's desk: %w", err)
	}
	miniProgram := client.New(api.Credentials{Address: address, Token: token.Secret})
	if err := chargeThreeTimes(ctx, miniProgram, swipe); err != nil {
		return fmt.Errorf("charging from the mini-program: %w", err)
	}
	return d.printEnding(ctx, swipe.Card)
}

func (d *demo) addMemberWithPack(ctx context.Context, who api.Who, where api.Where) error {
	if _, err := client.Do(ctx, d.owner, api.Members, api.NewMember{Card: who.Card, Name: "Member"}); err != nil {
		return err
	}
	_, err := client.Do(ctx, d.owner, api.Sales, api.Sell{Who: who, Where: where, Lines: []api.SaleLine{{Product: "facials"}}})
	return err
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
	stopDelivery := background(ctx, box.Run)
	defer stopDelivery()
	op := client.Prepare(api.Redemptions, swipe)
	if err := box.Add(outbox.Entry{Operation: op, Who: swipe.Who, At: box.Now()}); err != nil {
		return err
	}
	awaitStatus(ctx, box, func(status outbox.Status) bool { return status.Link == outbox.Offline })
	queued, _ := box.Entry(op.Key)
	fmt.Printf("%-50s %s\n", "The desk swipes it while the line is down", queued.State)

	d.cut.Store(false)
	box.SendNow()
	awaitStatus(ctx, box, func(status outbox.Status) bool { return status.Queued == 0 })
	delivered, _ := box.Entry(op.Key)
	narrate("The line comes back, and the outbox delivers", client.Verdict{Body: delivered.Result})
	return ctx.Err()
}

// awaitStatus returns when the outbox's status passes a test, or ctx ends.
func awaitStatus(ctx context.Context, box *outbox.Outbox, reached func(outbox.Status) bool) {
	for !reached(box.Status()) {
		select {
		case <-box.Changed():
		case <-ctx.Done():
			return
		}
	}
}

func chargeThreeTimes(ctx context.Context, miniProgram *client.Client, swipe api.Redeem) error {
	callback := client.Prepare(api.Redemptions, swipe)
	tries := []struct {
		story string
		op    client.Operation
	}{
		{"A mini-program's callback charges the same order", callback},
		{"It times out, and retries with the same key", callback},
		{"It tries once more, with a new key", client.Prepare(api.Redemptions, swipe)},
	}
	for _, try := range tries {
		verdict, err := miniProgram.Send(ctx, try.op)
		if err != nil {
			return err
		}
		narrate(try.story, verdict)
	}
	return nil
}

func (d *demo) printEnding(ctx context.Context, number api.CardNumber) error {
	card, err := client.Ask(ctx, d.owner, api.GetCard, api.CardQuery{Number: number})
	if err != nil {
		return fmt.Errorf("reading the demo's card: %w", err)
	}
	books, err := client.Ask(ctx, d.owner, api.GetReconciliation, api.Nothing{})
	if err != nil {
		return fmt.Errorf("reconciling the demo's books: %w", err)
	}
	fmt.Printf("\nThe card shows %d left, and reconciliation finds %d differences.\nRun this in a terminal to use the desk yourself.\n",
		*card.Packs[0].Items[0].Remaining, len(books.Differences))
	return nil
}

// narrate prints a step of the incident, and what HQ said to it.
func narrate(step string, verdict client.Verdict) {
	var visit api.Redemption
	err := json.Unmarshal(verdict.Body, &visit)
	if err != nil || visit.Remaining == nil {
		fmt.Printf("%-50s not accepted: %s\n", step, verdict.Body)
		return
	}
	outcome := "charged"
	switch {
	case verdict.Replayed:
		outcome = "same answer again"
	case visit.Duplicate:
		outcome = "duplicate"
	}
	fmt.Printf("%-50s %s, %d left\n", step, outcome, *visit.Remaining)
}
