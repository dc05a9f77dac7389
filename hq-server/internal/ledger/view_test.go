package ledger

import (
	"testing"

	"example.com/punchcard/hq-server/api"
)

// The database cannot answer for these until the batch has been stored.
func TestAViewKnowsItsOwnBatchsMemberAndFirstPurchase(t *testing.T) {
	view := &View{}
	d := &Draft{View: view, Op: Operation{ID: 7, Key: "some-key"}}
	member := d.AddMember(NewMember{NewMember: api.NewMember{Card: "1"}})
	d.Open(Lot{Kind: Money, Member: member}, Sold, 100, 100)
	view.Apply(Record{Operation: d.Op}, d.Effects)
	if card, first := view.MemberWithID(member).Card, view.FirstPurchase(member); card != "1" || first != d.Op.ID {
		t.Errorf("got card %q and first purchase %d", card, first)
	}
}
