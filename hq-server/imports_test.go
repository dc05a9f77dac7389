package hq_test

import (
	"testing"

	"example.com/punchcard/client"
	hq "example.com/punchcard/hq-server"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

// opening is a member with some of ten facials left, a wallet and points.
func opening(number api.CardNumber, left api.Visits) api.Opening {
	item := api.OpeningItem{Services: []api.ServiceCode{"facial"}, Left: &left, Total: 10, Paid: new(api.Money(1000_00))}
	return api.Opening{
		Card:   number,
		Name:   "李四",
		Cash:   new(api.Money(100_00)),
		Bonus:  new(api.Money(20_00)),
		Points: new(api.Points(30)),
		Packs: &[]api.OpeningPack{
			{Product: "ten", Name: "10 facials", Branch: "west", LastDay: "2030-01-01", Items: []api.OpeningItem{item}},
		},
	}
}

func importOf(members ...api.Opening) api.Import { return api.Import{Members: members} }

func cardNumbered(c *Chain, number api.CardNumber) api.Card {
	return Ask(c, api.GetCard, api.CardQuery{Number: number})
}

func TestOneImportSentManyTimesAtOnceOpensOnce(t *testing.T) {
	withChain(t, func(c *Chain) {
		other := client.New(api.Credentials{Address: c.Serve(hq.Network{}), Token: c.Credentials.Token})
		atOnce(c, 20, func(i int) (*client.Client, client.Operation) {
			return []*client.Client{c.Owner, other}[i%2], client.Prepare(api.Imports, importOf(opening("1", 7), opening("2", 3)))
		})
		Equal(c, count(c, "members"), 2)
		Equal(c, count(c, "lots"), 6)
		Equal(c, c.Left("1"), 7)
	})
}

func TestNothingThatBecomesOfAnImportLetsItInAgain(t *testing.T) {
	withChain(t, func(c *Chain) {
		here := api.Where{Branch: "east"}
		numbers := []api.CardNumber{"1", "2", "3", "4", "5", "6", "7"}
		var request api.Import
		for _, number := range numbers {
			request.Members = append(request.Members, opening(number, 7))
		}
		Do(c, api.Imports, request)
		pack := func(number api.CardNumber) api.OnPack {
			return api.OnPack{Where: here, Pack: cardNumbered(c, number).Packs[0].ID, Reason: "r"}
		}
		Equal(c, Do(c, api.Refunds, api.Refund{Where: here, Pack: pack("1").Pack, Cause: api.ShopsCause, Reason: "r"}).Amount, 700_00)
		Do(c, api.Refunds, api.Refund{Where: here, Who: api.Who{Card: "1"}, Cause: api.ShopsCause, Reason: "r"})
		Do(c, api.Spendings, api.Spend{Where: here, Who: api.Who{Card: "1"}, Points: 30})
		Do(c, api.Transfers, api.Transfer{OnPack: pack("2"), To: "1"})
		Do(c, api.Extensions, api.Extend{OnPack: pack("3"), LastDay: "2031-01-01"})
		Do(c, api.Adjustments, api.Adjust{OnPack: pack("4"), Add: 1})
		Do(c, api.Shares, api.Share{OnPack: pack("5"), With: "1"})
		Do(c, api.Pauses, pack("6"))
		Do(c, api.Merges, api.Merge{OnCard: api.OnCard{Card: "7", Reason: "r"}, Into: "6"})
		Do(c, api.MemberEdits, api.EditMember{Card: "3", Name: "Renamed"})

		entries := count(c, "entries")
		request.Replace = true
		Equal(c, Do(c, api.Imports, request).Outcomes, map[api.ImportOutcome]int{})
		Equal(c, count(c, "entries"), entries)
		for i, number := range numbers {
			request.Members[i] = opening(number, 5)
		}
		Equal(c, Do(c, api.Imports, request).Outcomes, map[api.ImportOutcome]int{api.ImportUsedSince: 6, api.ImportReplaced: 1})
	})
}

func TestAReplacementAndOneMemberOfAnImportCanBeReversed(t *testing.T) {
	withChain(t, func(c *Chain) {
		first := Do(c, api.Imports, importOf(opening("1", 7), opening("2", 3)))
		before := cardNumbered(c, "1")
		fresher := opening("1", 4)
		*fresher.Cash = 1
		*fresher.Points = 1
		Do(c, api.Reversals, reverse(Do(c, api.Imports, api.Import{Members: []api.Opening{fresher}, Replace: true}).ID))
		Equal(c, cardNumbered(c, "1"), before)
		Equal(c, Do(c, api.Imports, importOf(opening("1", 7))).Outcomes, map[api.ImportOutcome]int{})

		Do(c, api.Redemptions, Swipe("1", ""))
		refused(c, c.Owner, api.Reversals, reverse(first.ID), api.PackInUse)
		Do(c, api.Reversals, api.Reverse{Operation: first.ID, Lines: []int{2}, Reason: "r"})
		Equal(c, c.Left("1"), 6)
		Equal(c, c.Left("2"), 0)
	})
}

func TestPacksOfOneProductAreToldApart(t *testing.T) {
	withChain(t, func(c *Chain) {
		with := func(lefts ...api.Visits) api.Import {
			member := api.Opening{Card: "1", Packs: &[]api.OpeningPack{}}
			for _, left := range lefts {
				*member.Packs = append(*member.Packs, *opening("1", left).Packs...)
			}
			return api.Import{Members: []api.Opening{member}, Replace: true}
		}
		Do(c, api.Imports, with(10, 10, 4, 1, 2, 3))
		Equal(c, Do(c, api.Imports, with(3, 2, 1, 10, 9, 4, 10)).Outcomes, map[api.ImportOutcome]int{api.ImportAdded: 1})
		Equal(c, Do(c, api.Imports, with(8, 10, 10)).Outcomes, map[api.ImportOutcome]int{api.ImportReplaced: 1, api.ImportRemoved: 4})
		Equal(c, c.Left("1"), 28)

		renamed := with(8, 10, 10)
		pack := &(*renamed.Members[0].Packs)[0]
		renamed.Replace = false
		pack.Product = c.Product(api.Product{Items: []api.Item{Facials(10)}})
		pack.Name = "Special"
		Equal(c, Do(c, api.Imports, renamed).Outcomes, map[api.ImportOutcome]int{api.ImportDiffers: 1})
	})
}

func TestAnImportThatIsRefusedAddsNobody(t *testing.T) {
	withCard(t, func(c *Chain) {
		Do(c, api.Imports, importOf(opening("007", 1)))
		changed := func(change func(*api.OpeningPack)) api.Opening {
			member := opening("2", 1)
			change(&(*member.Packs)[0])
			return member
		}
		for _, bad := range []struct {
			member api.Opening
			code   api.Code
		}{
			{opening(card, 1), api.CardTaken},
			{opening("7", 1), api.ZerosLost},
			{opening("1", 1), api.Invalid},
			{opening("2", 11), api.Invalid},
			{changed(func(p *api.OpeningPack) { p.Items = append(p.Items, p.Items[0]) }), api.Invalid},
			{changed(func(p *api.OpeningPack) { p.Product = "none" }), api.UnknownProduct},
			{changed(func(p *api.OpeningPack) { p.Branch = "none" }), api.UnknownBranch},
			{changed(func(p *api.OpeningPack) { p.Items[0].Services[0] = "massage" }), api.UnknownItem},
		} {
			refused(c, c.Owner, api.Imports, importOf(opening("1", 1), bad.member), bad.code)
		}
		Equal(c, count(c, "members"), 2)

		Do(c, api.Imports, api.Import{Members: []api.Opening{opening("007", 1)}, Reverse: true})
		Equal(c, Do(c, api.Imports, importOf(opening("7", 1))).NewMembers, 1)
	})
}
