package hq_test

import (
	"flag"
	"fmt"
	"testing"

	"golang.org/x/sync/errgroup"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

var members = flag.Int("members", 1200, "how many members the benchmark's chain has; each has a pack and a visit today")

func fill(c *Chain) {
	var all errgroup.Group
	all.SetLimit(64)
	for i := range *members {
		all.Go(func() error {
			swipe := Swipe(api.CardNumber(fmt.Sprint(i)), "")
			for _, op := range []client.Operation{
				client.Prepare(api.Members, api.NewMember{Card: swipe.Card, Name: "张三", Phone: api.Phone(fmt.Sprintf("138%08d", i))}),
				client.Prepare(api.Sales, api.Sell{Who: swipe.Who, Where: swipe.Where, Lines: []api.SaleLine{{Product: "ten"}}}),
				client.Prepare(api.Redemptions, swipe),
			} {
				if _, err := c.Owner.Send(c.Context(), op); err != nil {
					return err
				}
			}
			return nil
		})
	}
	Check(c, all.Wait())
}

func timeCall[Request, Result any](b *testing.B, name string, by *client.Client, call api.Call[Request, Result], request Request) {
	b.Run(name, func(b *testing.B) {
		for b.Loop() {
			_, err := client.Ask(b.Context(), by, call, request)
			Check(b, err)
		}
	})
}

func BenchmarkReading(b *testing.B) {
	for engine, database := range map[string]func(testing.TB) string{"sqlite": SQLite, "postgres": Postgres} {
		b.Run(engine, func(b *testing.B) {
			c := New(b, database(b), Shanghai)
			fill(c)
			timeCall(b, "card", c.Owner, api.GetCard, api.CardQuery{Number: "7"})
			timeCall(b, "search", c.Owner, api.GetMembers, api.MemberQuery{Text: "13800000007"})
			timeCall(b, "day", c.Owner, api.GetDay, api.DayQuery{Day: today, Branch: "east", First: "newest"})
			timeCall(b, "cache page", desk(c, "east"), api.GetRecentMembers, api.After{})
			timeCall(b, "reviews", c.Owner, api.GetReviews, api.ReviewQuery{})
			timeCall(b, "reconciliation", c.Owner, api.GetReconciliation, api.Nothing{})
		})
	}
}
