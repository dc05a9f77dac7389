package ledger

import (
	"crypto/hmac"

	"example.com/punchcard/hq-server/api"
)

// Spendable returns a member's lots of money or points, or refuses if they hold too little. If the
// member has a PIN, spending money also needs their consent.
func (d *Draft) Spendable(member Member, kind LotKind, wanted Quantity, consent api.Consent) ([]Lot, error) {
	if err := d.RefuseBlocked(member); err != nil {
		return nil, err
	}
	d.BringUpToDate(member.ID)
	lots := d.LotsOf(member.ID, kind)
	has := Sum(lots)
	switch {
	case has < wanted && kind == Points:
		refusal := api.NewProblem(api.NotEnoughPoints, "%d points are available", has)
		refusal.Points = api.Points(has)
		return nil, refusal
	case has < wanted:
		refusal := api.NewProblem(api.NotEnoughMoney, "the wallet holds %d", has)
		refusal.Amount = api.Money(has)
		return nil, refusal
	case kind == Money && member.HasPIN && !d.hasConsent(member, consent):
		return nil, api.NewProblem(api.NeedsPIN, "spending this member's money takes their PIN")
	default:
		return lots, nil
	}
}

func (d *Draft) hasConsent(member Member, consent api.Consent) bool {
	return hmac.Equal([]byte(consent), []byte(d.ConsentTo(d.Op.Key, member.Card)))
}

// RefuseBlocked keeps a blocked card from spending money, points or a coupon, even if the request says
// that it happened before the block. Desks never spend those offline, so no honest request is late. A
// refill is let through, since HQ's own seal proves its time.
func (d *Draft) RefuseBlocked(member Member) error {
	if member.Blocked != 0 && d.Op.Refill == nil {
		return api.NewProblem(api.CardBlocked, "this card is blocked")
	}
	return nil
}
