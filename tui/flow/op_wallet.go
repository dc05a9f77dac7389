package flow

import (
	"cmp"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/kit"
)

func init() {
	register(api.TopUps, operation[api.TopUp, api.ToppedUp]{
		describe: describeTopUp,
		slip:     memberGetsSlip,
		onCard: func(u cardUpdate, topUp api.TopUp, _ api.ToppedUp) {
			u.card.Wallet.Cash += signed(u, topUp.Cash)
			if topUp.Bonus != nil {
				u.card.Wallet.Bonus += signed(u, *topUp.Bonus)
			}
		},
		afterwards: func(d *kit.Desk, done api.ToppedUp) headline { return walletTotal(d, done.Wallet) },
		complete: func(d *kit.Desk, topUp api.TopUp, c Completion) {
			topUp.Who = c.who()
			topUp.When = c.When
			topUp.Review = c.Review
			Submit(d, Draft(d, api.TopUps, topUp, topUp.Who, c.Card.Name))
		},
		explainReview: func(d *kit.Desk, topUp api.TopUp, problem api.Problem) string {
			// HQ does not refuse an offline top-up that is over the cap, since the money is in the till.
			takenOverCap := topUp.Offline && problem.Code == api.WalletFull
			return kit.When(takenOverCap, d.T("review.over_cap", "Amount", d.Money(problem.Amount)))
		},
		whyNotUndo: func(d *kit.Desk, entry outbox.Entry, topUp api.TopUp, done api.ToppedUp, _ []int) string {
			return kit.When(walletFellBelow(d, entry, topUp.Cash+done.Bonus), d.T("undo.top_up_spent"))
		},
	})

	// Only integrations capture a hold. The desk sees one in a review, if it came late.
	register(api.Captures, operation[api.Capture, api.Hold]{
		describe:       func(d *kit.Desk, _ api.Capture, _ api.Hold) []string { return []string{d.T("entry.capture")} },
		slip:           noSlip,
		noEffectOnCard: true,
	})
}

func describeTopUp(d *kit.Desk, topUp api.TopUp, done api.ToppedUp) []string {
	bonus := done.Bonus
	if topUp.Bonus != nil {
		bonus = *topUp.Bonus
	}
	return []string{
		d.T("entry.top_up", "Amount", d.Money(topUp.Cash)),
		kit.When(bonus > 0, d.T("entry.bonus", "Amount", d.Money(bonus))),
		paid(d, api.Payment{With: cmp.Or(topUp.With, api.Cash), Amount: topUp.Cash}),
		seller(d, topUp.Seller),
	}
}

func walletTotal(d *kit.Desk, wallet api.Wallet) headline {
	return headline{sentence: d.T("wallet.total", "Amount", d.Money(wallet.Total()))}
}
