package hq_test

import (
	"errors"
	"fmt"
	"reflect"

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
	if traits.BelowZero != tr.mayGoBelowZero(lot.ID) {
		tr.Errorf("BelowZero of %q and the CHECK on lots.remaining disagree; changing the CHECK takes a new migration", lot.Kind)
	}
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
		tr.Errorf("a %q lot changes a refund's quote: %t, want %t; see package refunds", lot.Kind, got.refundQuote, want.refundQuote)
	}
}

func (tr trial) mayGoBelowZero(lot ledger.LotID) bool {
	rolledBack := errors.New("it may")
	err := byHand(tr.Chain, func(tx *db.Tx) error {
		if err := tx.Exec(`UPDATE lots SET remaining = -1 WHERE id = $1`, lot); err != nil {
			return err
		}
		return rolledBack
	})
	return errors.Is(err, rolledBack)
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
