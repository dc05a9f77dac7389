package hq_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

func limited(c *Chain, visits api.Visits, per api.Period, most api.Visits) {
	c.Member(card, c.Product(api.Product{Items: []api.Item{Facials(visits, api.Limit{Per: per, Max: most})}}))
}

func TestOnceADayHoldsAcrossBranchesUntilTheCutoff(t *testing.T) {
	withChain(t, func(c *Chain) {
		limited(c, 10, api.PerDay, 1)
		c.Set("2027-01-16T05:00:00+08:00")
		Equal(c, Do(c, api.Redemptions, swipeAt("2027-01-15T23:50:00+08:00", "")).BusinessDay, today)
		elsewhere := swipeAt("2027-01-16T01:30:00+08:00", "")
		elsewhere.Branch = "west"
		Equal(c, *refused(c, c.Owner, api.Redemptions, elsewhere, api.LimitReached).Limit, api.Limit{Per: api.PerDay, Max: 1})
		Equal(c, Do(c, api.Redemptions, swipeAt("2027-01-16T04:00:00+08:00", "")).BusinessDay, "2027-01-16")
	})
}

func TestALimitAlsoStopsItsFirstUse(t *testing.T) {
	withChain(t, func(c *Chain) {
		limited(c, 10, api.PerDay, 1)
		two := Swipe(card, "")
		two.Count = 2
		refused(c, c.Owner, api.Redemptions, two, api.LimitReached)
	})
}

func TestWeeksRunFromMondayAndMonthsFromTheFirst(t *testing.T) {
	withChain(t, func(c *Chain) {
		c.Member(
			card,
			c.Product(
				api.Product{Items: []api.Item{Facials(0, api.Limit{Per: api.PerWeek, Max: 1}, api.Limit{Per: api.PerMonth, Max: 2})}},
			),
		)
		var got []bool
		for _, day := range []string{"01-15", "01-17", "01-18", "01-25", "02-01"} {
			c.Set("2027-" + day + "T12:00:00+08:00")
			verdict := send(c, c.Owner, client.Prepare(api.Redemptions, Swipe(card, "")))
			got = append(got, verdict.Refusal() == nil)
		}
		Equal(c, got, []bool{true, false, true, false, true})
	})
}

func TestReversalGivesBackTheVisitAndTheDay(t *testing.T) {
	withChain(t, func(c *Chain) {
		limited(c, 1, api.PerDay, 1)
		Equal(c, *Do(c, api.Reversals, reverse(Do(c, api.Redemptions, Swipe(card, "")).ID)).Remaining, 1)
		Equal(c, count(c, "entries"), 3) // the sale, the visit and its reversal
		Do(c, api.Redemptions, Swipe(card, ""))
		rows := c.Redemptions(today)
		Equal(c, rows[0].Reversed, true)
		Equal(c, rows[1].Reversed, false)
	})
}

func TestA25HourDayIsOneDay(t *testing.T) {
	OnBothEngines(t, func(t *testing.T, database string) {
		c := New(t, database, api.Chain{Name: "Iron", Timezone: "America/New_York", Cutoff: "00:00", Currency: "USD"})
		c.Set("2026-11-01T00:10:00-04:00")
		limited(c, 10, api.PerDay, 1)
		Do(c, api.Redemptions, Swipe(card, ""))
		c.Set("2026-11-01T23:30:00-05:00")
		refused(c, c.Owner, api.Redemptions, Swipe(card, ""), api.LimitReached)
		Equal(c, len(c.Redemptions("2026-11-01")), 1)
		Equal(c, len(c.Redemptions("2026-11-02")), 0)
	})
}

func TestThePackThatExpiresFirstPays(t *testing.T) {
	withCard(t, func(c *Chain) {
		later := c.Sell(card, c.Product(api.Product{ValidDays: 90, Items: []api.Item{Facials(5)}})).Packs[0]
		sooner := c.Sell(card, c.Product(api.Product{ValidDays: 30, Items: []api.Item{Facials(2)}})).Packs[0]
		first := Do(c, api.Redemptions, Swipe(card, "1"))
		Equal(c, first.Pack, sooner.ID)
		Equal(c, *first.Remaining, 1)
		Equal(c, first.OtherPacks, 15)

		two := Swipe(card, "2")
		two.Count = 2
		spilled := Do(c, api.Redemptions, two)
		Equal(c, spilled.Pack, later.ID)
		Equal(c, *spilled.Remaining, 4)
		Equal(c, c.Redemptions(today)[1].Value, 500_00+200_00)

		named := Swipe(card, "3")
		named.Pack = sooner.ID
		refused(c, c.Owner, api.Redemptions, named, api.NoVisitsLeft)
		named.Pack = "elsewhere.1"
		refused(c, c.Owner, api.Redemptions, named, api.UnknownPack)
	})
}

func TestValidityGoesByWhenTheSwipeHappened(t *testing.T) {
	withChain(t, func(c *Chain) {
		c.Member(card)
		pass := c.Product(api.Product{ValidMonths: 1, Items: []api.Item{Facials(0)}})
		Equal(c, c.Sell(card, pass).Packs[0].LastDay, "2027-02-14")
		refused(c, c.Owner, api.Redemptions, swipeAt("2027-01-14T12:00:00+08:00", ""), api.PackNotStarted)
		c.Set("2027-02-15T04:00:00+08:00")
		Equal(c, refused(c, c.Owner, api.Redemptions, Swipe(card, ""), api.PackExpired).Day, "2027-02-14")
		Equal(c, Do(c, api.Redemptions, swipeAt("2027-02-15T03:59:59+08:00", "")).Remaining, nil)

		c.Set("2027-01-31T12:00:00+08:00")
		Equal(c, c.Sell(card, pass).Packs[0].LastDay, "2027-02-28")
	})
}

func TestATimeFromAWrongClockIsRefused(t *testing.T) {
	withCard(t, func(c *Chain) {
		for _, at := range []string{"2027-01-15T10:47:01+08:00", "2026-12-11T10:41:59+08:00", "1970-01-01T00:00:00Z", "9999-12-31T23:59:59Z"} {
			op := client.Operation{
				Key: client.NewKey(), Kind: api.Redemptions.Kind,
				Body: `{"card":"0012345","service":"facial","branch":"east","at":"` + at + `"}`,
			}
			Equal(c, send(c, c.Owner, op).Refusal().Code, api.ImplausibleTime)
		}
		Do(c, api.Redemptions, swipeAt("2027-01-15T10:47:00+08:00", ""))
		Do(c, api.Redemptions, swipeAt("2026-12-11T10:42:00+08:00", ""))
		Equal(c, len(Ask(c, api.GetEvents, api.After{}).Items), 13)
	})
}

func TestVisitsAddUpToExactlyWhatWasPaid(t *testing.T) {
	withChain(t, func(c *Chain) {
		massages := api.Item{Services: []api.ServiceCode{"massage"}, Visits: 3}
		c.Member(card, c.Product(api.Product{Items: []api.Item{Facials(7), massages}}))
		values := map[api.ServiceCode]api.Money{}
		for i, service := range slices.Concat(slices.Repeat([]api.ServiceCode{"facial"}, 7), slices.Repeat(massages.Services, 3)) {
			swipe := Swipe(card, api.Order(fmt.Sprint(i)))
			swipe.Service = service
			Do(c, api.Redemptions, swipe)
			values[service] += c.Redemptions(today)[i].Value
		}
		// At list price the facials are 1050.00 of 1650.00.
		Equal(c, values, map[api.ServiceCode]api.Money{"facial": 636_36, "massage": 363_64})
	})
}

func TestTheLargestPackDoesNotOverflow(t *testing.T) {
	withChain(t, func(c *Chain) {
		Do(c, api.ServiceEdits, api.Service{Code: "facial", Name: "Facial", Price: api.MaxMoney})
		Do(
			c, api.Products,
			api.Product{Code: "vast", Name: "Vast", Price: api.MaxMoney, Items: slices.Repeat([]api.Item{Facials(api.MaxVisits)}, 20)},
		)
		c.Member(card, "vast")
		all := Swipe(card, "")
		all.Count = api.MaxVisits
		Do(c, api.Redemptions, all)
		Equal(c, c.Redemptions(today)[0].Value, api.MaxMoney/20)
		refused(c, c.Owner, api.Sales, sale(api.SaleLine{Product: "vast", Count: 2}), api.Invalid)
	})
}

func sale(lines ...api.SaleLine) api.Sell {
	return api.Sell{Who: api.Who{Card: card}, Where: api.Where{Branch: "east"}, Lines: lines}
}

func TestASaleIsAllOrNothing(t *testing.T) {
	withChain(t, func(c *Chain) {
		c.Member(card)
		pass := c.Product(api.Product{Items: []api.Item{Facials(0)}})
		refused(c, c.Owner, api.Sales, sale(api.SaleLine{Product: "ten"}, api.SaleLine{Product: "none"}), api.UnknownProduct)
		several := sale(api.SaleLine{Product: "ten", Count: 2}, api.SaleLine{Product: pass})
		several.Pay = []api.Payment{{With: "cash", Amount: 1000_00}}
		refused(c, c.Owner, api.Sales, several, api.WrongPayment)
		Equal(c, c.Left(card), 0)

		several.Pay = append(several.Pay, api.Payment{With: "wechat", Amount: 2000_00})
		sold := Do(c, api.Sales, several)
		Equal(c, sold.Total, 3000_00)
		Equal(c, len(sold.Packs), 3)
		Equal(c, c.Left(card), 20)

		onPass := Swipe(card, "")
		onPass.Pack = sold.Packs[2].ID
		used := Do(c, api.Redemptions, onPass)
		refused(c, c.Owner, api.Reversals, reverse(sold.ID), api.PackInUse)
		Do(c, api.Reversals, reverse(used.ID))
		Do(c, api.Reversals, reverse(sold.ID))
		refused(c, c.Owner, api.Redemptions, Swipe(card, ""), api.NoVisitsLeft)
	})
}

func TestEditingAProductLeavesSoldPacksAlone(t *testing.T) {
	withCard(t, func(c *Chain) {
		edited := api.Product{
			Code: "ten", Name: "5 massages", Price: 800_00,
			Items: []api.Item{{Services: []api.ServiceCode{"massage"}, Visits: 5}},
		}
		before := Ask(c, api.GetCatalogue, api.Nothing{}).Products[0].Version
		Do(c, api.ProductEdits, edited)
		Equal(c, c.Sell(card, "ten").Total, 800_00)
		Equal(c, *Do(c, api.Redemptions, Swipe(card, "")).Remaining, 9)
		packs := Ask(c, api.GetCard, api.CardQuery{Number: card}).Packs
		Equal(c, packs[0].Name, "10 facials")
		Equal(c, packs[1].Name, "5 massages")

		// A desk that was cut off sells what it showed, and a manager is told.
		shown := sale(api.SaleLine{Product: "ten", Version: before})
		refused(c, c.Owner, api.Sales, shown, api.ProductRetired)
		late := accepted(c, desk(c, "east"), api.Sales, shown)
		Equal(c, late.Total, 1000_00)
		Equal(c, late.Packs[0].Name, "10 facials")
		Equal(c, Ask(c, api.GetReviews, api.ReviewQuery{}).Items[0].Problem.Code, api.OldTerms)

		edited.Retired = true
		Do(c, api.ProductEdits, edited)
		refused(c, c.Owner, api.Sales, sale(api.SaleLine{Product: "ten"}), api.ProductRetired)
		refused(c, c.Owner, api.Products, edited, api.CodeTaken)
	})
}

func TestChangingTheServiceIsOneOperation(t *testing.T) {
	withChain(t, func(c *Chain) {
		// One visit, once a day, for either: the new service needs what the old gives back.
		either := api.Item{Services: []api.ServiceCode{"facial", "massage"}, Visits: 1, Limits: []api.Limit{{Per: api.PerDay, Max: 1}}}
		c.Member(card, c.Product(api.Product{Items: []api.Item{either}}))
		Do(c, api.Services, api.Service{Code: "sauna", Name: "Sauna"})
		counter := desk(c, "east")
		wrong := Do(c, api.Redemptions, Swipe(card, "SO-1"))
		c.Pass(2 * time.Hour)

		refused(c, counter, api.ServiceChanges, api.ChangeService{Operation: wrong.ID, Service: "sauna"}, api.NoVisitsLeft)
		Equal(c, c.Redemptions(today)[0].Reversed, false)
		right := accepted(c, counter, api.ServiceChanges, api.ChangeService{Operation: wrong.ID, Service: "massage"})
		rows := c.Redemptions(today)
		Equal(c, rows[0].Reversed, true)
		Equal(c, rows[1].Service, "massage")
		Equal(c, rows[1].At, wrong.At)
		Equal(c, rows[1].Order, "SO-1")
		refused(c, c.Owner, api.Redemptions, Swipe(card, "SO-1"), api.OrderReversed)
		refused(c, counter, api.ServiceChanges, api.ChangeService{Operation: wrong.ID, Service: "massage"}, api.AlreadyReversed)
		refused(c, counter, api.Reversals, reverse(right.ID), api.NeedsManager)

		c.Pass(24 * time.Hour)
		refused(c, counter, api.ServiceChanges, api.ChangeService{Operation: right.ID, Service: "facial"}, api.NeedsManager)
		Do(c, api.Reversals, reverse(right.ID))
		Equal(c, c.Left(card), 1)
	})
}

func TestChangingToAServiceThatIsChargedAlreadyIsAReversal(t *testing.T) {
	withCard(t, func(c *Chain) {
		c.Sell(card, c.Product(api.Product{Items: []api.Item{{Services: []api.ServiceCode{"massage"}, Visits: 3}}}))
		massage := Swipe(card, "SO-1")
		massage.Service = "massage"
		Do(c, api.Redemptions, massage)
		change := api.ChangeService{Operation: Do(c, api.Redemptions, Swipe(card, "SO-1")).ID, Service: "massage"}
		refused(c, desk(c, "east"), api.ServiceChanges, change, api.NeedsManager)
		Equal(c, Do(c, api.ServiceChanges, change).Duplicate, true)
		Equal(c, c.Left(card), 12)
	})
}

func TestThePerformerIsNamedAtTheSwipeOrLater(t *testing.T) {
	withCard(t, func(c *Chain) {
		c.Hire("mei", api.Performer, "east")
		c.Hire("lan", api.Performer, "east")
		counter := desk(c, "east")
		swipe := Swipe(card, "")
		swipe.Performer = "mei"
		visit := accepted(c, counter, api.Redemptions, swipe)
		Equal(c, c.Redemptions(today)[0].Performer, "mei")
		later := api.NamePerformer{Operation: visit.ID, Performer: "lan"}
		refused(c, desk(c, "west"), api.Performers, later, api.UnknownOperation)
		accepted(c, counter, api.Performers, later)
		Equal(c, c.Redemptions(today)[0].Performer, "lan")
		c.Pass(24 * time.Hour)
		refused(c, counter, api.Performers, later, api.NeedsManager)
	})
}
