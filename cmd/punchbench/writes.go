package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

func do[Request, Result any](c *chain, route api.Route[Request, Result], request Request) error {
	_, err := client.Do(c.ctx, c.owner, route, request)
	return err
}

// writes times each kind of operation in turn with fresh redemptions on the same ledger.
// Half of the members only swipe: the lots that the other loads pile up would slow
// the redemptions, and flatter every ratio.
func (b *bench) writes(c *chain) error {
	if err := b.randomKeys(c); err != nil {
		return err
	}
	loads, err := c.otherLoads()
	if err != nil {
		return err
	}
	runs := []run{{c.server, load{next: c.swipes(c.members/2, timeOrderedKey)}}}
	for _, other := range loads {
		runs = append(runs, run{c.server, other.load})
	}
	all, err := b.inTurn(runs...)
	if err != nil {
		return err
	}
	c.redeemed += all[0].done
	note("Redemptions on the "+c.name+" chain", all[0].String())
	for i, other := range loads {
		ratio := all[i+1].rate / all[0].rate
		report(other.name, fmt.Sprintf("%s; %.2fx", all[i+1], ratio), fmt.Sprint(other.target, "x redemptions"), ratio >= other.target)
	}
	return nil
}

func (b *bench) randomKeys(c *chain) error {
	fresh, err := b.emptyChain()
	if err != nil {
		return err
	}
	defer fresh.stop()
	all, err := b.inTurn(
		run{c.server, load{next: c.swipes(c.members, randomKey)}},
		run{fresh.server, load{next: fresh.swipes(fresh.members, randomKey)}},
	)
	if err != nil {
		return err
	}
	c.redeemed += all[0].done
	ratio := all[0].rate / all[1].rate
	report("Redemptions with random keys", fmt.Sprintf("%s; %.2fx", all[0], ratio), "0.5x an empty ledger's", ratio >= 0.5)
	return nil
}

type otherLoad struct {
	name   string
	target float64 // the least rate, as a multiple of that of redemptions
	load
}

// stockUp adds goods that are sold out, goods that never will be, and a batch of coupons.
func (c *chain) stockUp(code string) error {
	soldOut := api.Goods{Code: api.GoodsCode("gone" + code), Name: "Sold out", Price: 9_90, PerMember: 1}
	if err := do(c, api.GoodsAdditions, soldOut); err != nil {
		return err
	}
	flash := api.Goods{Code: api.GoodsCode(code), Name: "Flash", Price: 9_90, PerMember: plenty}
	if err := do(c, api.GoodsAdditions, flash); err != nil {
		return err
	}
	if err := do(
		c,
		api.StockReceipts,
		api.ReceiveStock{Where: api.Where{Branch: "b0"}, Goods: flash.Code, Count: api.MaxCount},
	); err != nil {
		return err
	}
	return do(c, api.Batches, api.Batch{
		Code: api.BatchCode(code), Name: "Off", Amount: 5_00, Total: api.MaxCount, PerMember: plenty,
		StartsOn: c.today, EndsOn: c.today.Plus(9),
	})
}

// otherLoads are on the second half of the members. Those that spend points are on the
// first few thousand of them, who are given plenty here.
func (c *chain) otherLoads() ([]otherLoad, error) {
	code := string(timeOrderedKey())
	if err := c.stockUp(code); err != nil {
		return nil, err
	}
	half := c.members / 2
	rich := min(half, 5000)
	swipe := c.swipes(half, timeOrderedKey)
	sent := make([]request, rich) // for the storm of retries
	err := together(rich, func(i int) error {
		sent[i] = swipe()
		if _, err := c.owner.Send(c.ctx, client.Operation{Key: sent[i].key, Kind: sent[i].kind, Body: sent[i].body}); err != nil {
			return err
		}
		return do(c, api.Earnings, api.Earn{Who: api.Who{Card: cardOf(half + i)}, Where: api.Where{Branch: "b0"}, Points: plenty})
	})
	if err != nil {
		return nil, err
	}
	c.redeemed += rich
	with := func(kind api.Kind, members int, fields string) load {
		return load{next: c.operations(kind, half, members, timeOrderedKey, func(api.Key) string { return fields })}
	}
	anyone := func(kind api.Kind, status int, fields string) load {
		return load{status: status, next: func() request {
			return request{kind, timeOrderedKey(), fmt.Sprintf(`{"card":"%s",%s}`, cardOf(half+rand.IntN(half)), fields)}
		}}
	}
	return []otherLoad{
		{"A storm of retries", 2, load{next: func() request { return sent[rand.IntN(len(sent))] }}},
		{"A flash sale", 0.5, anyone(api.Sales.Kind, 0, `"branch":"b0","lines":[{"goods":"`+code+`"}]`)},
		{"A sold-out flash sale", 1, anyone(api.Sales.Kind, http.StatusConflict, `"branch":"b0","lines":[{"goods":"gone`+code+`"}]`)},
		{"Sales of a service", 0.5, with(api.Sales.Kind, half, `"lines":[{"service":"facial"}]`)},
		{"Spending points", 0.5, with(api.Spendings.Kind, rich, `"points":1`)},
		{"Holds", 0.5, with(api.Holds.Kind, rich, `"points":1,"ttl_seconds":86400`)},
		{"Earning points", 0.5, with(api.Earnings.Kind, half, `"points":10`)},
		{"Top-ups", 0.5, with(api.TopUps.Kind, half, `"cash":10000`)},
		{"Coupon claims", 0.5, anyone(api.Coupons.Kind, 0, `"batch":"`+code+`"`)},
		{"Sales of a pack", 0.5, with(api.Sales.Kind, half, `"lines":[{"product":"facials"}]`)},
	}, nil
}
