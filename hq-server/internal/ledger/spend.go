package ledger

import (
	"crypto/hmac"

	"example.com/punchcard/hq-server/api"
)

// Spendable is a member's lots of money or points, if they hold enough. Money that a
// PIN guards also takes the member's consent.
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

// RefuseBlocked keeps a blocked card from spending money, points or a coupon, whatever
// time the request claims: a desk never queues those. A refill is the exception, since
// HQ itself sealed its time.
func (d *Draft) RefuseBlocked(member Member) error {
	if member.Blocked != 0 && d.Op.Refill == nil {
		return api.NewProblem(api.CardBlocked, "this card is blocked")
	}
	return nil
}
