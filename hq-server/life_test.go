package hq_test

import (
	"testing"

	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

func TestAProductsTermsHoldAtEachVisit(t *testing.T) {
	withChain(t, func(c *Chain) {
		who := newcomer(c)
		item := api.Item{
			Services: []api.ServiceCode{"facial", "massage"},
			Visits:   4,
			Bonus:    2,
			Costs:    map[api.ServiceCode]api.Visits{"massage": 3},
		}
		product := c.Product(api.Product{ValidDays: 10, FromFirstUse: true, Branches: api.BranchList{"east"}, Items: []api.Item{item}})
		Equal(c, c.Sell(who.Card, product).Packs[0].Unstarted, true)
		c.Pass(100 * oneDay)
		Do(c, api.Reversals, reverse(Do(c, api.Redemptions, visiting(who, 1)).ID))
		Equal(c, cardOf(c, who).Packs[0].Unstarted, true)

		c.Pass(oneDay)
		massage := visiting(who, 1)
		elsewhere := visiting(who, 1)
		massage.Service = "massage"
		elsewhere.Branch = "west"
		Equal(c, Do(c, api.Redemptions, massage).Used, 3)
		Do(c, api.Redemptions, visiting(who, 2))
		pack := cardOf(c, who).Packs[0]
		rows := c.Redemptions(today.Plus(101))
		Equal(c, pack.LastDay, today.Plus(110))
		Equal(c, *pack.Items[0].Remaining, 1)
		Equal(c, pack.Items[0].FreeLeft, 1)
		Equal(c, rows[0].Value, 750_00)
		Equal(c, rows[1].Value, 250_00) // the free visit moved nothing
		massage.Order = "another"
		allRefused(c, c.Owner, gets(api.NoVisitsLeft, api.Redemptions, massage), gets(api.NotHere, api.Redemptions, elsewhere))
	})
}

func TestPausingAndExtendingMoveTheLastDay(t *testing.T) {
	withChain(t, func(c *Chain) {
		who := newcomer(c)
		pack := c.Sell(who.Card, c.Product(api.Product{ValidDays: 10, Items: []api.Item{Facials(5)}})).Packs[0].ID
		queued := visiting(who, 1)
		queued.At = new(c.Instant())
		c.Pass(oneDay)
		paused := Do(c, api.Pauses, forPack(pack))
		c.Pass(30 * oneDay)
		Do(c, api.Redemptions, queued)
		allRefused(c, c.Owner, gets(api.PackPaused, api.Redemptions, visiting(who, 1)), gets(api.PackPaused, api.Pauses, forPack(pack)),
			gets(api.NothingToReverse, api.Reversals, reverse(paused.ID)))
		Equal(c, Do(c, api.Resumptions, forPack(pack)).Pack.LastDay, today.Plus(39))

		c.Pass(9 * oneDay)
		until := func(pack api.PackID, day api.Day) api.Extend { return api.Extend{OnPack: forPack(pack), LastDay: day} }
		allRefused(c, c.Owner,
			gets(api.PackExpired, api.Redemptions, visiting(who, 1)),
			gets(api.PackExpired, api.Pauses, forPack(pack)),
			gets(api.PackNotPaused, api.Resumptions, forPack(pack)),
			gets(api.UnknownPack, api.Pauses, forPack("nothing.1")),
			gets(api.WrongLastDay, api.Extensions, until(pack, today.Plus(39))),
			gets(api.WrongLastDay, api.Extensions, until(pack, today.Plus(-1))),
			gets(api.PackHasNoEnd, api.Extensions, until(c.Sell(newcomer(c).Card, "ten").Packs[0].ID, today)))
		Do(c, api.Extensions, until(pack, today.Plus(40)))
		Equal(c, *Do(c, api.Redemptions, visiting(who, 1)).Remaining, 3)
	})
}

func TestNoReversalAfterATransferMintsVisits(t *testing.T) {
	withChain(t, func(c *Chain) {
		from := newcomer(c)
		to := newcomer(c)
		type visitsLeft struct{ Giver, Receiver api.Visits }
		left := func() visitsLeft { return visitsLeft{Giver: c.Left(from.Card), Receiver: c.Left(to.Card)} }
		sold := c.Sell(from.Card, "ten")
		pack := sold.Packs[0].ID
		visit := Do(c, api.Redemptions, visiting(from, 4))
		giving := func(item int, visits api.Visits, to api.CardNumber) api.Transfer {
			return api.Transfer{OnPack: forPack(pack), To: to, Item: item, Visits: visits}
		}
		allRefused(c, c.Owner,
			gets(api.NoVisitsLeft, api.Transfers, giving(0, 7, to.Card)), gets(api.SameMember, api.Transfers, giving(0, 1, from.Card)),
			gets(api.UnknownItem, api.Transfers, giving(2, 1, to.Card)), gets(api.UnknownItem, api.Transfers, giving(2, 0, to.Card)),
			gets(api.UnknownCard, api.Transfers, giving(0, 1, "nobody")))
		all := Do(c, api.Transfers, giving(0, 0, to.Card))
		Equal(c, quoteOf(c, all.Given.ID, api.ShopsCause).Amount, 600_00)
		allRefused(c, c.Owner, gets(api.NoVisitsLeft, api.Transfers, giving(0, 0, to.Card)))
		Do(c, api.Reversals, reverse(visit.ID))
		Equal(c, left(), visitsLeft{Giver: 4, Receiver: 6})
		visit = Do(c, api.Redemptions, visiting(to, 1))
		allRefused(c, c.Owner, gets(api.PackInUse, api.Reversals, reverse(sold.ID)), gets(api.PackInUse, api.Reversals, reverse(all.ID)))
		Do(c, api.Reversals, reverse(visit.ID))
		Do(c, api.Reversals, reverse(all.ID))
		Equal(c, left(), visitsLeft{Giver: 10, Receiver: 0})

		pack = c.Sell(from.Card, c.Product(api.Product{ValidDays: 30, Items: []api.Item{Facials(2), Facials(3), Facials(0)}})).Packs[0].ID
		Do(c, api.Transfers, giving(2, 0, to.Card))
		Equal(c, left(), visitsLeft{Giver: 12, Receiver: 3})

		// A pass that comes back takes the dates that its pack has by then.
		pass := Do(c, api.Transfers, giving(3, 0, to.Card))
		Do(c, api.Pauses, forPack(pack))
		Do(c, api.Reversals, reverse(pass.ID))
		named := visiting(from, 1)
		named.Pack = pack
		allRefused(c, c.Owner, gets(api.PackPaused, api.Redemptions, named))
	})
}

func TestAdjustingGivesFreeVisitsAndTakesThoseFirst(t *testing.T) {
	withChain(t, func(c *Chain) {
		who := newcomer(c)
		sold := c.Sell(who.Card, "ten")
		pack := sold.Packs[0].ID
		added := Do(c, api.Adjustments, api.Adjust{OnPack: forPack(pack), Add: 2})
		Equal(c, added.Pack.Items[0].FreeLeft, 2)
		allRefused(c, c.Owner, gets(api.PackInUse, api.Reversals, reverse(sold.ID))) // or the gift would outlive the pack
		taken := Do(c, api.Adjustments, api.Adjust{OnPack: forPack(pack), Take: 3})
		Equal(c, taken.Pack.Items[0].FreeLeft, 0)
		Equal(c, quoteOf(c, pack, api.ShopsCause).Amount, 900_00)
		pass := c.Sell(who.Card, c.Product(api.Product{Items: []api.Item{Facials(0)}})).Packs[0].ID
		allRefused(c, c.Owner,
			gets(api.NoVisitsLeft, api.Adjustments, api.Adjust{OnPack: forPack(pack), Take: 10}),
			gets(api.UnknownItem, api.Adjustments, api.Adjust{OnPack: forPack(pass), Add: 1}),
			gets(api.PackInUse, api.Reversals, reverse(added.ID)))
		refused(c, c.Owner, api.Adjustments, api.Adjust{OnPack: forPack(pack), Add: api.MaxVisits}, api.Invalid)
		for _, operation := range []api.Key{taken.ID, added.ID, sold.ID} {
			Do(c, api.Reversals, reverse(operation))
		}
		Equal(c, c.Left(who.Card), 0)
	})
}

func TestASharedPackKeepsItsLimitsAndShowsWhoCame(t *testing.T) {
	withChain(t, func(c *Chain) {
		limited(c, 10, api.PerDay, 2)
		c.Member(friend)
		counter := desk(c, "east")
		share := api.Share{OnPack: forPack(cardOf(c, api.Who{Card: card}).Packs[0].ID), With: friend}
		stop := share
		stop.Stop = true
		Equal(c, Do(c, api.Shares, share).Pack.SharedWith, []api.CardNumber{friend})
		position := copiesSince(c, counter, "").Position

		// One ticket for the two of them is two charges, and no repeat.
		accepted(c, counter, api.Redemptions, Swipe(card, "SO-1"))
		borrowed := map[api.CardNumber]bool{}
		for _, copied := range copiesSince(c, counter, position).Items {
			borrowed[copied.Number] = copied.Packs[0].Borrowed
			Equal(c, *copied.Packs[0].Items[0].Remaining, 9)
		}
		Equal(c, borrowed, map[api.CardNumber]bool{card: false, friend: true})
		Equal(c, *accepted(c, counter, api.Redemptions, Swipe(friend, "SO-1")).Remaining, 8)
		Equal(c, c.Redemptions(today)[1].Card, friend)
		for _, number := range []api.CardNumber{card, friend} {
			newest := wholeStatement(c, api.StatementQuery{Number: number})[0]
			Equal(c, newest.Card, friend)
			Equal(c, *newest.Balance, 8)
		}
		allRefused(c, c.Owner, gets(api.LimitReached, api.Redemptions, Swipe(friend, "SO-2")), gets(api.AlreadyShared, api.Shares, share))

		c.Pass(oneDay)
		Do(c, api.Blocks, forCard(api.Who{Card: friend}))
		stopped := Do(c, api.Shares, stop)
		Do(c, api.Unblocks, forCard(api.Who{Card: friend}))
		allRefused(c, c.Owner, gets(api.NoVisitsLeft, api.Redemptions, Swipe(friend, "")), gets(api.NotShared, api.Shares, stop))
		Do(c, api.Shares, share)
		Do(c, api.Reversals, reverse(stopped.ID))
		Equal(c, cardOf(c, api.Who{Card: card}).Packs[0].SharedWith, []api.CardNumber{friend})
	})
}
