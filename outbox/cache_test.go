package outbox_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sync/errgroup"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/outbox/cache"
)

func TestTheCacheKeepsTheMostRecentlyActiveMembersMasked(t *testing.T) {
	withDesk(t, func(c *Chain, d *desk) {
		for i := range 20 {
			Do(c, api.Members, api.NewMember{Card: api.CardNumber(fmt.Sprint(i)), Name: "欧阳小明"})
		}
		Do(c, api.Redemptions, Swipe(card, "1"))
		copies, err := cache.Open(d.dir, d.Outbox, 10)
		Check(c, err)
		holds := func(number api.CardNumber) bool {
			_, found := copies.Card(number)
			return found
		}
		Check(c, copies.Refresh(c.Context()))
		Equal(c, holds(card), true)
		Equal(c, holds("19"), true)
		Equal(c, holds("11"), true)
		Equal(c, holds("10"), false)

		c.Sell("0", "ten")
		Do(c, api.Redemptions, Swipe(card, "2"))
		Check(c, copies.Refresh(c.Context()))
		Check(c, copies.Close())
		copies, err = cache.Open(d.dir, d.Outbox, 10)
		Check(c, err)
		Equal(c, holds("0"), true)
		found := copies.Find("13800138000")[0]
		Equal(c, found.Name, "张*")
		Equal(c, found.Phone, "****8000")
		Equal(c, *found.Packs[0].Items[0].Remaining, 8)

		Check(c, copies.Close())
		Check(c, os.Truncate(filepath.Join(d.dir, "cache.db"), 5000))
		copies, err = cache.Open(d.dir, d.Outbox, 10)
		Check(c, err)
		defer copies.Close()
		Check(c, copies.Refresh(c.Context()))
		Equal(c, holds(card), true)
	})
}

func TestTheFirstCopyWalksBackToEveryMemberOnce(t *testing.T) {
	withDesk(t, func(c *Chain, d *desk) {
		const members = 2500 // a few pages
		var joining errgroup.Group
		joining.SetLimit(64)
		for i := range members {
			joining.Go(func() error {
				_, err := client.Do(c.Context(), c.Owner, api.Members, api.NewMember{Card: api.CardNumber(fmt.Sprint(i)), Name: "Ann"})
				for top := 0; top < i%3 && err == nil; top++ { // a third of them have no lot, and a third have two
					who := api.Who{Card: api.CardNumber(fmt.Sprint(i))}
					_, err = client.Do(c.Context(), c.Owner, api.TopUps, api.TopUp{Who: who, Where: api.Where{Branch: "east"}, Cash: 1})
				}
				return err
			})
		}
		Check(c, joining.Wait())
		sent := 0
		for after := api.Cursor(""); sent == 0 || after != ""; {
			page, err := client.Ask(c.Context(), d.Client(), api.GetRecentMembers, api.After{After: after})
			Check(c, err)
			sent += len(page.Items)
			after = page.Next
		}
		Equal(c, sent, members+1)

		copies, err := cache.Open(d.dir, d.Outbox, cache.DefaultLimit)
		Check(c, err)
		defer copies.Close()
		Check(c, copies.Refresh(c.Context()))
		for i := range members {
			copied, found := copies.Card(api.CardNumber(fmt.Sprint(i)))
			Equal(c, found, true)
			Equal(c, copied.Wallet.Cash, api.Money(i%3))
		}
	})
}
