package hq_test

import (
	"testing"

	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

func TestReconciliationNamesAUseThatItsCounterLacks(t *testing.T) {
	withChain(t, func(c *Chain) {
		busyDay(c)
		oil := api.Goods{Code: "oil", Name: "Oil", Price: 30_00, PerMember: 5}
		Do(c, api.GoodsEdits, oil)
		under(c, "limited-oil", api.Sales, buying(cardHolder, api.SaleLine{Goods: "oil", Count: 2}))
		oil.PerMember = 0
		Do(c, api.GoodsEdits, oil)
		Do(c, api.Sales, buying(cardHolder, api.SaleLine{Goods: "oil"}))

		Equal(c, differencesAfter(c, `DELETE FROM counters WHERE per <> 'batch'`), []string{
			"coupons counted per member, operation the-coupon: 0, 1",
			"goods counted per member, operation limited-oil: 0, 2",
			"uses counted per day, operation the-mistake: 0, 1",
			"uses counted per day, operation the-visit: 0, 1",
		})
		Equal(c, differencesAfter(c, `DELETE FROM counters WHERE operation_id = `+idOf("the-visit")),
			[]string{"uses counted per day, operation the-visit: 0, 1"})
		Equal(c, differencesAfter(c, `DELETE FROM counters WHERE line < 0; UPDATE counters SET used = 2 WHERE turn = 3`),
			[]string{"uses given back to counters, operation the-undo: 0, 1"})
	})
}

func TestEveryKindOfUseIsHeldAgainstItsOwnLimits(t *testing.T) {
	withChain(t, func(c *Chain) {
		limits := []api.Limit{{Per: api.PerWeek, Max: 50}, {Per: api.PerMonth, Max: 50}}
		both := api.Item{
			Services: []api.ServiceCode{"facial", "massage"}, Visits: 4, Bonus: 4, Costs: map[api.ServiceCode]api.Visits{"massage": 3},
			Limits: limits,
		}
		product := api.Product{Code: "both", Name: "Both", Price: 400_00, Items: []api.Item{Facials(1), both}}
		Do(c, api.Products, product)
		c.Member(card)
		c.Member(friend)
		pack := c.Sell(card, "both").Packs[0].ID
		product.Items = []api.Item{Facials(1, limits...), Facials(1)}
		Do(c, api.ProductEdits, product)

		under(c, "two-items", api.Redemptions, visiting(cardHolder, 2))
		wrong := Do(c, api.Redemptions, visiting(cardHolder, 1))
		under(c, "the-change", api.ServiceChanges, api.ChangeService{Operation: wrong.ID, Service: "massage"})
		Do(c, api.Shares, api.Share{OnPack: forPack(pack), With: friend})
		Do(c, api.Redemptions, visiting(api.Who{Card: friend}, 1))
		given := newcomer(c)
		Do(c, api.Transfers, api.Transfer{OnPack: forPack(pack), To: given.Card, Item: 2, Visits: 2})
		Do(c, api.Redemptions, visiting(given, 1))
		Do(c, api.Merges, api.Merge{OnCard: forCard(given), Into: friend})
		passHolder := newcomer(c)
		c.Sell(passHolder.Card, c.Product(api.Product{Items: []api.Item{Facials(0, limits...)}}))
		under(c, "on-a-pass", api.Redemptions, visiting(passHolder, 2))
		Equal(c, Ask(c, api.GetReconciliation, api.Nothing{}).Differences, []api.Difference{})

		for key, want := range map[string]string{"two-items": "0, 1", "the-change": "0, 1", "on-a-pass": "0, 2"} {
			damage := `UPDATE counters SET operation_id = 0 WHERE per = 'week' AND line >= 0 AND operation_id = ` + idOf(key)
			Equal(c, differencesAfter(c, damage), []string{"uses counted per week, operation " + key + ": " + want})
		}
	})
}
