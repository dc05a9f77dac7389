package outbox_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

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
		copies, err := cache.Open(d.dir, 10)
		Check(c, err)
		held := func(numbers ...api.CardNumber) (found []bool) {
			for _, number := range numbers {
				_, has := copies.Card(number)
				found = append(found, has)
			}
			return found
		}
		Check(c, copies.Refresh(c.Context(), d.Outbox))
		Equal(c, held(card, "19", "11", "10"), []bool{true, true, true, false})

		c.Sell("0", "ten")
		Do(c, api.Redemptions, Swipe(card, "2"))
		Check(c, copies.Refresh(c.Context(), d.Outbox))
		Check(c, copies.Close())
		copies, err = cache.Open(d.dir, 10)
		Check(c, err)
		Equal(c, held("0"), []bool{true})
		found := copies.Find("13800138000")[0]
		Equal(
			c, []any{found.Name, found.Phone, *found.Packs[0].Items[0].Remaining},
			[]any{api.Name("张*"), api.Phone("****8000"), api.Visits(8)},
		)

		Check(c, copies.Close())
		Check(c, os.Truncate(filepath.Join(d.dir, "cache.db"), 5000))
		copies, err = cache.Open(d.dir, 10)
		Check(c, err)
		defer copies.Close()
		Check(c, copies.Refresh(c.Context(), d.Outbox))
		Equal(c, held(card), []bool{true})
	})
}
