package hq_test

import (
	"slices"
	"testing"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

func TestTheStatementSaysWhoDidWhatAndWhichDesksAreSilent(t *testing.T) {
	withCard(t, func(c *Chain) {
		c.Hire("amy", api.Cashier, "west")
		counter := desk(c, "west")
		swipe := Swipe(card, "SO-1")
		swipe.Branch = "west"
		swipe.At = new(c.Instant())
		swipe.Performer = "amy"
		amy := counter.As(signIn(c, counter, "amy"))
		c.Pass(time.Hour)
		visit := accepted(c, amy, api.Redemptions, swipe)
		Do(c, api.Reversals, reverse(visit.ID))
		read := Ask(c, api.GetStatement, api.StatementQuery{Number: card})
		Equal(c, read.Items[1], api.Movement{
			ID:        visit.ID,
			At:        *swipe.At,
			Branch:    "west",
			Account:   api.VisitsAccount,
			Type:      "used",
			Of:        string(visit.Pack),
			Name:      "10 facials",
			Change:    -1,
			Balance:   new(int64(9)),
			Service:   "facial",
			Order:     "SO-1",
			Card:      card,
			Performer: "amy",
			Reversed:  true,
			Late:      true,
			Actor:     api.Actor{Source: api.FromDesk, Token: "west-1", Staff: "amy"},
		})
		undo := read.Items[0]
		Equal(c, undo.Reversal, true)
		Equal(c, undo.Reason, "mistake")
		Equal(c, *undo.Balance, 10)
		Equal(c, undo.Late, false)
		Equal(c, read.Silent[0].Name, "west-1")
		_, err := client.Ask(c.Context(), c.Owner, api.GetStatement, api.StatementQuery{Number: "nobody"})
		Problem(c, err, api.UnknownCard)
	})
}

// balancesOf replays a statement from its start, and returns where each balance ends.
func balancesOf(t interface{ Fatalf(string, ...any) }, movements []api.Movement) map[string]int64 {
	balances := map[string]int64{}
	for _, m := range slices.Backward(movements) {
		name := map[bool]string{true: m.Of, false: string(m.Account)}[m.Account == api.VisitsAccount]
		if m.Balance == nil {
			continue
		}
		balances[name] += m.Change
		if balances[name] != *m.Balance {
			t.Fatalf("%+v has the balance %d, and what came before adds up to %d", m, *m.Balance, balances[name])
		}
	}
	return balances
}

func TestEveryPageOfAStatementHasTheRightBalances(t *testing.T) {
	withChain(t, func(c *Chain) {
		who := newcomer(c)
		pack := c.Sell(who.Card, c.Product(api.Product{Items: []api.Item{Facials(200)}})).Packs[0].ID
		Do(c, api.TopUps, toppingUp(who, 10, 0))
		Do(c, api.TopUps, toppingUp(who, 1000, 0))
		atOnce(c, 180, func(i int) (*client.Client, client.Operation) {
			if i%3 == 0 {
				return c.Owner, client.Prepare(api.Sales, paying(who, api.WithWallet, 3))
			}
			return c.Owner, client.Prepare(api.Redemptions, visiting(who, 1))
		})
		Equal(c, len(Ask(c, api.GetStatement, api.StatementQuery{Number: who.Card}).Items) < 60, true)
		Equal(c, balancesOf(c, wholeStatement(c, api.StatementQuery{Number: who.Card})), map[string]int64{string(pack): 80, "wallet": 830})
		wallet := wholeStatement(c, api.StatementQuery{Number: who.Card, Account: api.WalletAccount})
		Equal(c, balancesOf(c, wallet), map[string]int64{"wallet": 830})
	})
}
