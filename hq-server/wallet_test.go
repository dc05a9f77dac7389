package hq_test

import (
	"net/http"
	"testing"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

func TestCashAndBonusAreSpentInProportionAndComeBackApart(t *testing.T) {
	withChain(t, func(c *Chain) {
		who := newcomer(c)
		topUp := Do(c, api.TopUps, toppingUp(who, 100_00, 20_00))
		half := Do(c, api.Sales, paying(who, api.WithWallet, 60_00))
		Equal(c, *half.Wallet, api.Wallet{Cash: 50_00, Bonus: 10_00})
		Equal(c, refused(c, c.Owner, api.Sales, paying(who, api.WithWallet, 60_01), api.NotEnoughMoney).Amount, 60_00)
		rest := Do(c, api.Sales, paying(who, api.WithWallet, 60_00))
		whole := refunding("")
		whole.Who = who
		allRefused(c, c.Owner, gets(api.PackInUse, api.Reversals, reverse(topUp.ID)), gets(api.NotEnoughMoney, api.Refunds, whole))
		Do(c, api.Reversals, reverse(half.ID))
		Do(c, api.Reversals, reverse(rest.ID))
		Equal(c, cardOf(c, who).Wallet, api.Wallet{Cash: 100_00, Bonus: 20_00})

		hold := Do(c, api.Holds, holding(who, api.Stake{Amount: 60_00}))
		Equal(c, cardOf(c, who).Wallet, api.Wallet{Cash: 50_00, Bonus: 10_00, Held: 60_00})
		allRefused(c, c.Owner, gets(api.HoldOpen, api.Refunds, whole), gets(api.PackInUse, api.Reversals, reverse(topUp.ID)))
		capture := Do(c, api.Captures, capturing(hold.ID, api.Stake{Amount: 12_00}))
		refund := Do(c, api.Refunds, whole)
		Equal(c, refund.Amount, 90_00)
		Equal(c, cardOf(c, who).Wallet, api.Wallet{})
		allRefused(c, c.Owner, gets(api.PackClosed, api.Reversals, reverse(capture.ID)))
		Do(c, api.Reversals, reverse(refund.ID))
		Do(c, api.Reversals, reverse(capture.ID))

		// A hold that has timed out is in nobody's way, though no sweeper has seen it.
		hold = Do(c, api.Holds, holding(who, api.Stake{Amount: 1}))
		c.Pass(api.HoldFor)
		allRefused(c, c.Owner, gets(api.HoldClosed, api.Reversals, reverse(hold.ID)))
		Equal(c, Do(c, api.Reversals, reverse(topUp.ID)).GiveBack, []api.Payment{{With: api.Cash, Amount: 100_00}})
	})
}

func TestTheBonusFollowsTheTiersAndCashStopsAtTheCap(t *testing.T) {
	withChain(t, func(c *Chain) {
		setUp(c, api.Settings{WalletCap: 2000_00, BonusTiers: []api.Tier{{From: 1000_00, Bonus: 150_00}, {From: 500_00, Bonus: 50_00}}})
		who := newcomer(c)
		counter := desk(c, "east")
		for cash, bonus := range map[api.Money]api.Money{499_99: 0, 500_00: 50_00, 1000_00: 150_00} {
			Equal(c, accepted(c, counter, api.TopUps, api.TopUp{Who: who, Where: atEast, Cash: cash}).Bonus, bonus)
		}
		Do(c, api.Holds, holding(who, api.Stake{Amount: 2000_00})) // held cash counts, and a held bonus does not
		Equal(c, refused(c, counter, api.TopUps, toppingUp(who, 2, 0), api.WalletFull).Amount, 1)
		allRefused(c, counter, gets(api.NeedsManager, api.TopUps, toppingUp(who, 1, 1)))

		// What a desk took while it was cut off is in the till, so a manager looks at it afterwards.
		for _, request := range []api.TopUp{toppingUp(who, 1, 1), toppingUp(who, 1, 0)} {
			request.Offline = true
			accepted(c, counter, api.TopUps, request)
		}
		Equal(c, openReviews(c), []api.Code{api.UnapprovedBonus, api.WalletFull})
	})
}

func TestAMembersPINGuardsTheirMoney(t *testing.T) {
	withChain(t, func(c *Chain) {
		who := newcomer(c)
		counter := desk(c, "east")
		Do(c, api.TopUps, toppingUp(who, 1000_00, 0))
		accepted(c, counter, api.MemberPINs, api.MemberPIN{Card: who.Card, PIN: "1357"})
		key := client.NewKey()
		consent := func(pin api.PIN) (api.Consented, error) {
			return client.Ask(c.Context(), counter, api.Consents, api.AskConsent{Card: who.Card, PIN: pin, Operation: key})
		}
		given, err := consent("1357")
		Check(c, err)
		request := paying(who, api.WithWallet, 150_00)
		request.Consent = given.Consent
		allRefused(c, counter,
			gets(api.NeedsPIN, api.Sales, request), gets(api.NeedsPIN, api.Holds, holding(who, api.Stake{Amount: 1})),
			gets(api.NeedsManager, api.MemberPINs, api.MemberPIN{Card: who.Card}))
		op := client.Prepare(api.Sales, request)
		op.Key = key
		Equal(c, send(c, counter, op).Status, http.StatusCreated)

		for range 5 {
			_, err = consent("0000")
			Problem(c, err, api.WrongPIN)
		}
		_, err = consent("1357")
		Problem(c, err, api.LockedOut)

		into := newcomer(c)
		Do(c, api.Merges, api.Merge{OnCard: forCard(who), Into: into.Card})
		allRefused(c, counter, gets(api.NeedsPIN, api.Sales, paying(into, api.WithWallet, 150_00)))
		Do(c, api.MemberPINs, api.MemberPIN{Card: into.Card})
		accepted(c, counter, api.Sales, paying(into, api.WithWallet, 150_00))
	})
}

func TestACashierHasNoWayRoundAManager(t *testing.T) {
	withChain(t, func(c *Chain) {
		c.Hire("meg", api.Manager, "east")
		who := newcomer(c)
		other := newcomer(c)
		counter := desk(c, "east")
		meg := counter.As(signIn(c, counter, "meg"))
		pack := c.Sell(who.Card, "ten").Packs[0].ID
		cream := stockUp(c, api.Goods{Code: "cream"}, 5)
		Do(c, api.TopUps, toppingUp(who, 500_00, 0))
		cream.Price = new(api.Money(1))
		cheapCream := buying(who, cream)
		cheapFacial := paying(who, api.WithWallet, 1)
		cheapCream.Offline = true
		cheapFacial.Offline = true // a desk that is cut off sells neither
		allRefused(c, counter,
			gets(api.NeedsManager, api.Sales, cheapCream), gets(api.NeedsManager, api.Sales, cheapFacial),
			gets(api.NeedsManager, api.Earnings, earning(who, 1, "")), gets(api.NeedsManager, api.Refunds, refunding(pack)),
			gets(api.NeedsManager, api.Pauses, forPack(pack)), gets(api.NeedsManager, api.Erasures, forCard(other)),
			gets(api.NeedsManager, api.Extensions, api.Extend{OnPack: forPack(pack), LastDay: today}),
			gets(api.NeedsManager, api.Adjustments, api.Adjust{OnPack: forPack(pack), Add: 1}),
			gets(api.NeedsManager, api.Transfers, api.Transfer{OnPack: forPack(pack), To: other.Card}),
			gets(api.NeedsManager, api.Shares, api.Share{OnPack: forPack(pack), With: other.Card}),
			gets(api.NeedsManager, api.Merges, api.Merge{OnCard: forCard(who), Into: other.Card}),
			gets(api.NeedsManager, api.Cards, api.NewCard{OnCard: forCard(who)}),
			gets(api.NeedsManager, api.StockCounts, api.CountStock{Where: atEast, Goods: "cream", Reason: "counted"}))
		refused(c, meg, api.Earnings, earning(who, 1, ""), api.NeedsManager) // without a reason

		// Anyone can pick a manager's name at the desk, and that must not undo what she did.
		picked := counter.As(api.Session{Staff: api.Staff{Code: "meg"}})
		taken := accepted(c, meg, api.Adjustments, api.Adjust{OnPack: forPack(pack), Take: 3})
		refused(c, picked, api.Reversals, reverse(taken.ID), api.NeedsManager)
		refused(c, picked, api.Reversals, reverse(accepted(c, meg, api.Refunds, refunding(pack)).ID), api.NeedsManager)
		accepted(c, picked, api.Reversals, reverse(accepted(c, picked, api.TopUps, toppingUp(who, 1, 0)).ID))

		// Nor does an earlier time let a lost card spend.
		coupon := couponFor(c, who, api.Batch{Amount: 1})
		fromWallet := paying(who, api.WithWallet, 150_00)
		withCoupon := buying(who, api.SaleLine{Service: "facial"})
		fromWallet.At = new(c.Instant())
		withCoupon.At = new(c.Instant())
		withCoupon.Coupon = coupon
		c.Pass(time.Minute)
		accepted(c, counter, api.Blocks, forCard(who))
		allRefused(c, counter, gets(api.CardBlocked, api.Sales, fromWallet), gets(api.CardBlocked, api.Sales, withCoupon),
			gets(api.NeedsManager, api.Unblocks, forCard(who)))
	})
}

func TestATokenSpendsOnlyWithinItsScopeAndBranch(t *testing.T) {
	withChain(t, func(c *Chain) {
		who := newcomer(c)
		Do(c, api.TopUps, toppingUp(who, 500_00, 0))
		hold := Do(c, api.Holds, holding(who, api.Stake{Amount: 1}))
		refused(c, client.New(integration(c, "", "sell")), api.Sales, paying(who, api.WithWallet, 150_00), api.Forbidden)
		allRefused(c, client.New(integration(c, "west", "spend", "reverse")),
			gets(api.UnknownHold, api.Captures, capturing(hold.ID, api.Stake{})), gets(api.NeedsManager, api.Reversals, reverse(hold.ID)))
	})
}
