package hq_test

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
)

// checkLotKind holds one live lot of a kind against that kind's traits, and against countsIn.
func (tr trial) checkLotKind(lot movedLot) {
	traits := lot.Kind.Traits()
	if traits.Liability == 0 {
		tr.Errorf("the kind of lot %q must choose a Liability in ledger/lot_kinds.go", lot.Kind)
	}
	if traits.Liability == ledger.NoLiability && lot.Value != 0 {
		tr.Errorf("a lot of kind %q has a value, so give it a Liability in ledger/lot_kinds.go", lot.Kind)
	}
	tr.checkLossOfItsPack(lot)
	want, listed := countsIn[lot.Kind]
	if !listed {
		tr.Errorf("add %q to countsIn in kinds_examples_test.go: say where a member should see that they have one", lot.Kind)
		return
	}
	got := tr.placesThatMiss(lot)
	if got.card != want.card {
		tr.Errorf("a %q lot shows on the card: %t, want %t; see describe in members/find.go, and api.Card", lot.Kind, got.card, want.card)
	}
	if got.balances != want.balances {
		tr.Errorf("a %q lot is in the balances export: %t, want %t; see reports/exports.go", lot.Kind, got.balances, want.balances)
	}
	if got.refundQuote != want.refundQuote {
		tr.Errorf("a %q lot changes a refund's quote: %t, want %t; see package refunds, which should pass over closed lots",
			lot.Kind, got.refundQuote, want.refundQuote)
	}
}

// checkWhatGoesBelowZero asks the database which kinds of lot it lets go below zero, and rolls that back.
func (tr trial) checkWhatGoesBelowZero() {
	allowed := errors.New("it may")
	for _, kind := range ledger.LotKinds() {
		err := byHand(tr.Chain, func(tx *db.Tx) error {
			if err := tx.Exec(`UPDATE lots SET kind = $1, remaining = -1`, kind); err != nil {
				return err
			}
			return allowed
		})
		if errors.Is(err, allowed) != kind.Traits().BelowZero {
			tr.Fatalf("BelowZero of %q and the CHECK on lots.remaining disagree. Changing the CHECK takes a new migration "+
				"for each engine. SQLite must rebuild the table and all of its indexes.", kind)
		}
	}
}

// checkLossOfItsPack refunds and then transfers the pack that a lot is about, if it is about
// one. Each must be refused or change the lot, unless staysBehind allows otherwise.
func (tr trial) checkLossOfItsPack(lot movedLot) {
	isItsPack := func(pack api.Pack) bool { return ledger.Ref(pack.ID) == lot.Ref }
	if lot.Member == 0 || lot.InPack() || !slices.ContainsFunc(cardOf(tr.Chain, api.Who{Card: lot.card}).Packs, isItsPack) {
		return
	}
	onPack := api.OnPack{Where: atEast, Pack: api.PackID(lot.Ref), Reason: "moved"}
	for _, op := range []client.Operation{
		client.Prepare(api.Refunds, refunding(onPack.Pack)),
		client.Prepare(api.Transfers, api.Transfer{OnPack: onPack, To: card}),
	} {
		if send(tr.Chain, tr.Owner, op).Refusal() != nil {
			continue
		}
		changed := slices.ContainsFunc(tr.movesOf(op.Key), func(m movedLot) bool { return m.ID == lot.ID })
		if !changed && !slices.Contains(staysBehind[lot.Kind], op.Kind) {
			tr.Errorf("%q leaves the pack's %q lot as it was. Have its rule end the lot or refuse, "+
				"or list it in staysBehind in kinds_examples_test.go", op.Kind, lot.Kind)
		}
		Do(tr.Chain, api.Reversals, reverse(op.Key))
	}
}

// placesThatMiss closes a lot by hand for a moment, and sees which readers notice that it is gone.
func (tr trial) placesThatMiss(lot movedLot) places {
	if lot.Member == 0 {
		return places{}
	}
	packs := Ask(tr.Chain, api.GetCard, api.CardQuery{Number: lot.card}).Packs
	with := tr.readPlaces(lot.card, packs)
	Check(tr, execByHand(tr.Chain, fmt.Sprint(`UPDATE lots SET closed = TRUE WHERE id = `, lot.ID)))
	without := tr.readPlaces(lot.card, packs)
	Check(tr, execByHand(tr.Chain, fmt.Sprint(`UPDATE lots SET closed = FALSE WHERE id = `, lot.ID)))
	return places{
		card:        !reflect.DeepEqual(with.card, without.card),
		balances:    !reflect.DeepEqual(with.balances, without.balances),
		refundQuote: !reflect.DeepEqual(with.quotes, without.quotes),
	}
}

type readings struct {
	card     api.Card
	balances api.Table
	quotes   []api.Quote // one that is refused is zero
}

func (tr trial) readPlaces(number api.CardNumber, packs []api.Pack) readings {
	r := readings{
		card:     Ask(tr.Chain, api.GetCard, api.CardQuery{Number: number}),
		balances: Ask(tr.Chain, api.GetReport, api.ReportQuery{Name: "balances"}),
	}
	ofWallet, _ := client.Ask(tr.Context(), tr.Owner, api.GetWalletQuote, api.WalletQuoteQuery{Number: number, Cause: api.ShopsCause})
	r.quotes = append(r.quotes, ofWallet)
	for _, pack := range packs {
		ofPack, _ := client.Ask(tr.Context(), tr.Owner, api.GetPackQuote, api.PackQuoteQuery{Pack: pack.ID, Cause: api.ShopsCause})
		r.quotes = append(r.quotes, ofPack)
	}
	return r
}
