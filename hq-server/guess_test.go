package hq_test

import (
	"fmt"
	"testing"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

// trusting is an HQ that remembers nothing of what has happened, and has seen
// enough new requests to guess that the next is new too.
func trusting(c *Chain) *client.Client {
	fresh := secondHQ(c)
	for range 3 {
		accepted(c, fresh, api.Members, api.NewMember{Name: "New"})
	}
	return fresh
}

// In each of these the wrong guess writes no row that a unique key would stop.
func TestAWrongGuessNeverDecides(t *testing.T) {
	withChain(t, func(c *Chain) {
		// A key: its rule would now find the request invalid.
		who := newcomer(c)
		earn := client.Prepare(api.Earnings, earning(who, 10, today))
		first := send(c, c.Owner, earn)
		c.Pass(48 * time.Hour)
		Equal(c, send(c, trusting(c), earn).Body, first.Body)

		// An order: it took the last visit.
		c.Member(card, c.Product(api.Product{Items: []api.Item{Facials(1)}}))
		last := Do(c, api.Redemptions, Swipe(card, "1"))
		Equal(c, accepted(c, trusting(c), api.Redemptions, Swipe(card, "1")).Original, last.ID)

		// A nearby redemption.
		c.Sell(card, "ten")
		refused(c, trusting(c), api.Redemptions, Swipe(card, ""), api.PossibleRepeat)

		// A counter: it is that of a record merged into the member's.
		gift := stockUp(c, api.Goods{Code: "gift", Price: 1, PerMember: 1}, 5)
		Do(c, api.Sales, buying(who, gift))
		Do(c, api.Merges, api.Merge{OnCard: forCard(who), Into: card})
		refused(c, trusting(c), api.Sales, buying(api.Who{Card: card}, gift), api.LimitReached)

		// The catalogue: the request would be invalid at the price that this HQ last saw.
		Do(c, api.Services, api.Service{Code: "gold", Name: "Gold", Price: api.MaxMoney})
		stale := trusting(c)
		Do(c, api.ServiceEdits, api.Service{Code: "gold", Name: "Gold", Price: 1})
		_, err := client.Do(c.Context(), stale, api.Sales, buying(who, api.SaleLine{Service: "gold", Count: 2}))
		Check(c, err)
	})
}

func TestARolledBackGuessLeavesNothingInMemory(t *testing.T) {
	withCard(t, func(c *Chain) {
		swipe := client.Prepare(api.Redemptions, Swipe(card, "1"))
		send(c, c.Owner, swipe)
		for i := range 5 {
			Equal(c, send(c, c.Owner, swipe).Replayed, true)
			Equal(c, *Do(c, api.Redemptions, Swipe(card, api.Order(fmt.Sprint("next", i)))).Remaining, api.Visits(8-i))
		}
	})
}
