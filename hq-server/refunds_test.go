package hq_test

import (
	"testing"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

func quoteOf(c *Chain, pack api.PackID, cause api.Cause) api.Quote {
	c.Helper()
	return Ask(c, api.GetPackQuote, api.PackQuoteQuery{Pack: pack, Cause: cause})
}

func TestARefundCountsWhatWasUsedByItsCause(t *testing.T) {
	withChain(t, func(c *Chain) {
		type quotes struct{ Shop, Member api.Money }
		byCause := func(pack api.PackID) quotes {
			return quotes{Shop: quoteOf(c, pack, api.ShopsCause).Amount, Member: quoteOf(c, pack, api.MembersCause).Amount}
		}
		who := newcomer(c)
		pack := c.Sell(who.Card, "ten").Packs[0].ID
		Do(c, api.ServiceEdits, api.Service{Code: "facial", Name: "Facial", Price: 999_00}) // too late to count
		Do(c, api.Redemptions, visiting(who, 4))
		Equal(c, byCause(pack), quotes{Shop: 600_00, Member: 400_00})
		Equal(c, quoteOf(c, pack, api.MembersCause).Less, []api.Deduction{
			{Basis: api.AtListPrice, Used: 4, Of: 10, Price: 150_00, Amount: 600_00},
		})
		Do(c, api.Redemptions, visiting(who, 3))
		Equal(c, byCause(pack), quotes{Shop: 300_00, Member: 0})

		topUp := Do(c, api.TopUps, toppingUp(who, 2000_00, 1000_00))
		Do(c, api.Sales, paying(who, api.WithWallet, 434_00))
		Equal(c, byCause(api.PackID(topUp.ID)), quotes{Shop: 1710_67, Member: 1566_00})
		Equal(c, Ask(c, api.GetWalletQuote, api.WalletQuoteQuery{Number: who.Card, Cause: api.ShopsCause}).Amount, 1710_67)

		// Giving back the first of two visits leaves the rounding of the second in the lot.
		other := newcomer(c)
		three := c.Sell(other.Card, c.Product(api.Product{Items: []api.Item{Facials(3)}})).Packs[0].ID
		first := Do(c, api.Redemptions, visiting(other, 1))
		Do(c, api.Redemptions, visiting(other, 1))
		Do(c, api.Reversals, reverse(first.ID))
		Equal(c, quoteOf(c, three, api.ShopsCause).Amount, 666_67)

		Do(c, api.Products, api.Product{Code: "year", Name: "Year", Price: 3650_00, ValidDays: 365, Items: []api.Item{Facials(0)}})
		pass := c.Sell(who.Card, "year").Packs[0].ID
		c.Pass(264 * oneDay)
		Equal(c, byCause(pass), quotes{Shop: 1000_00, Member: 1000_00})
		Do(c, api.Pauses, forPack(pass))
		c.Pass(200 * oneDay)
		Equal(c, byCause(pass), quotes{Shop: 1000_00, Member: 1000_00})
	})
}

func TestOnlyAFirstPurchaseCoolsOffAndOnlyForSevenDays(t *testing.T) {
	withChain(t, func(c *Chain) {
		coolingOff := func(pack api.PackID) senseless {
			request := refunding(pack)
			request.Cause = api.CoolingOff
			return gets(api.NoCoolingOff, api.Refunds, request)
		}
		who := newcomer(c)
		other := newcomer(c)
		Do(c, api.Reversals, reverse(c.Sell(who.Card, "ten").ID))
		first := c.Sell(who.Card, "ten").Packs[0].ID
		second := c.Sell(who.Card, "ten").Packs[0].ID
		Do(c, api.Adjustments, api.Adjust{OnPack: forPack(first), Add: 1})
		gift := Do(c, api.Transfers, api.Transfer{OnPack: forPack(second), To: other.Card, Visits: 5}).Given.ID
		allRefused(c, c.Owner, coolingOff(second), coolingOff(gift))
		Equal(c, quoteOf(c, c.Sell(other.Card, "ten").Packs[0].ID, api.CoolingOff).Amount, 1000_00)
		c.Pass(7 * oneDay)
		Equal(c, quoteOf(c, first, api.CoolingOff).Amount, 1000_00)
		c.Pass(oneDay)
		allRefused(c, c.Owner, coolingOff(first))
	})
}

func TestARefundClosesThePackUntilItIsReversed(t *testing.T) {
	withChain(t, func(c *Chain) {
		who := newcomer(c)
		sold := c.Sell(who.Card, "ten")
		pack := sold.Packs[0].ID
		visit := Do(c, api.Redemptions, visiting(who, 4))
		stale := refunding(pack)
		tooMuch := refunding(pack)
		strangers := refunding(pack)
		chosen := refunding(pack)
		stale.Quoted = new(api.Money(700_00))
		tooMuch.Amount = new(api.Money(1000_01))
		strangers.Who = newcomer(c)
		allRefused(c, c.Owner,
			gets(api.QuoteChanged, api.Refunds, stale), gets(api.OverPaid, api.Refunds, tooMuch),
			gets(api.UnknownPack, api.Refunds, strangers), gets(api.UnknownPack, api.Refunds, refunding("nothing.1")))

		// A top-up whose key reads like the pack's id is no part of the pack.
		lookalike := client.Prepare(api.TopUps, toppingUp(who, 50_00, 0))
		lookalike.Key = api.Key(pack)
		send(c, c.Owner, lookalike)
		chosen.Amount = new(api.Money(550_00))
		chosen.Quoted = new(api.Money(600_00))
		chosen.Who = who
		refund := Do(c, api.Refunds, chosen)
		Equal(c, refund.Amount, 550_00)
		Equal(c, refund.Quote.Amount, 600_00)
		Equal(c, cardOf(c, who).Wallet.Cash, 50_00)
		allRefused(c, c.Owner,
			gets(api.NoVisitsLeft, api.Redemptions, visiting(who, 1)),
			gets(api.PackClosed, api.Refunds, refunding(pack)),
			gets(api.PackClosed, api.Reversals, reverse(visit.ID)),
			gets(api.PackClosed, api.Reversals, reverse(sold.ID)),
			gets(api.PackClosed, api.Pauses, forPack(pack)),
			gets(api.PackClosed, api.Adjustments, api.Adjust{OnPack: forPack(pack), Add: 1}))
		Do(c, api.Reversals, reverse(refund.ID))
		Equal(c, c.Left(who.Card), 6)
	})
}

func TestARefundNeverTurnsABonusOrPointsIntoCash(t *testing.T) {
	withChain(t, func(c *Chain) {
		setUp(c, api.Settings{PointWorth: 1_00})
		who := newcomer(c)
		Do(c, api.TopUps, toppingUp(who, 600_00, 300_00))
		Do(c, api.Earnings, earning(who, 100, ""))
		request := buying(who, api.SaleLine{Product: "ten"})
		request.Pay = []api.Payment{{With: api.WithWallet, Amount: 900_00}, {With: api.WithPoints, Amount: 100_00}}
		Equal(c, Do(c, api.Refunds, refunding(Do(c, api.Sales, request).Packs[0].ID)).Amount, 600_00)
	})
}

func TestThereIsNoQuoteWithoutThePriceOfAVisit(t *testing.T) {
	withChain(t, func(c *Chain) {
		imported := opening("1", 7)
		(*imported.Packs)[0].Items[0].Total = 0 // 1000.00 was paid, but for how many?
		Do(c, api.Imports, importOf(imported))
		request := refunding(cardOf(c, api.Who{Card: "1"}).Packs[0].ID)
		allRefused(c, c.Owner, gets(api.PriceUnknown, api.Refunds, request))
		request.Amount = new(api.Money(350_00))
		Equal(c, Do(c, api.Refunds, request).Amount, 350_00)
	})
}

func TestTheMostUsedPassDoesNotOverflowItsQuote(t *testing.T) {
	withChain(t, func(c *Chain) {
		Do(c, api.ServiceEdits, api.Service{Code: "facial", Name: "Facial", Price: api.MaxMoney})
		who := newcomer(c)
		pass := c.Sell(who.Card, c.Product(api.Product{Items: []api.Item{Facials(0)}})).Packs[0].ID
		for range 10 {
			Do(c, api.Redemptions, visiting(who, api.MaxVisits))
		}
		Equal(c, quoteOf(c, pass, api.MembersCause).Amount, 0)
	})
}
