package hq_test

import (
	"regexp"
	"testing"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

func copiesSince(c *Chain, desk *client.Client, position api.Cursor) api.Copies {
	c.Helper()
	copies, err := client.Ask(c.Context(), desk, api.GetMemberChanges, api.After{After: position})
	Check(c, err)
	return copies
}

func passesLuhn(number api.CardNumber) bool {
	sum := 0
	for i := range number {
		digit := number[len(number)-1-i] - '0'
		sum += int([2]byte{digit, "0246813579"[digit] - '0'}[i%2])
	}
	return sum%10 == 0
}

func TestALostCardIsReplacedAndNoBalanceMoves(t *testing.T) {
	withCard(t, func(c *Chain) {
		lost := api.Who{Card: card}
		counter := desk(c, "east")
		queued := Swipe(card, "")
		queued.At = new(c.Instant())
		position := copiesSince(c, counter, "").Position
		c.Pass(time.Minute)
		issued := Do(c, api.Cards, api.NewCard{OnCard: forCard(lost), Replace: true}).Card
		for _, number := range []api.CardNumber{issued, newcomer(c).Card} {
			Equal(c, regexp.MustCompile(`^[1-9][0-9]{1,14}$`).MatchString(string(number)) && passesLuhn(number), true)
		}
		blocked := map[api.CardNumber]bool{}
		for _, copied := range copiesSince(c, counter, position).Items {
			if copied.Name == "张*" {
				blocked[copied.Number] = copied.Blocked
			}
		}
		Equal(c, blocked, map[api.CardNumber]bool{card: true, issued: false})
		allRefused(c, c.Owner,
			gets(api.CardBlocked, api.Redemptions, queued),
			gets(api.CardBlocked, api.Blocks, forCard(lost)),
			gets(api.CardNotBlocked, api.Unblocks, forCard(api.Who{Card: issued})),
			gets(api.UnknownCard, api.Blocks, forCard(api.Who{Card: "1"})),
			gets(api.CardTaken, api.Cards, api.NewCard{OnCard: forCard(lost), Number: issued}))
		accepted(c, counter, api.Redemptions, queued) // the desk took it before the card was lost
		refused(c, counter, api.Redemptions, Swipe(issued, ""), api.PossibleRepeat)

		Do(c, api.Cards, api.NewCard{OnCard: forCard(lost), Number: "old 007"})
		Do(c, api.MemberEdits, api.EditMember{Card: issued, Name: "李四"})
		found := cardOf(c, api.Who{Card: "OLD007"})
		Equal(c, found.Name, "李四")
		Equal(c, found.Phone, "138 0013 8000")
		Equal(c, len(found.Others), 2)
		Equal(c, c.Left(issued), 9)
	})
}

func TestEverythingFollowsAMerge(t *testing.T) {
	withCard(t, func(c *Chain) {
		c.Member(friend, "ten")
		from := api.Who{Card: card}
		between := newcomer(c)
		into := api.Who{Card: friend}
		second := secondHQ(c)
		Do(c, api.TopUps, toppingUp(from, 100_00, 20_00))
		Do(c, api.TopUps, toppingUp(into, 1_00, 0))
		Do(c, api.Earnings, earning(from, 50, ""))
		hold := Do(c, api.Holds, holding(from, api.Stake{Points: 5}))
		claim := api.ClaimCoupon{Who: from, Batch: addBatch(c, api.Batch{Amount: 1, Total: 9})}
		rare := stockUp(c, api.Goods{Code: "rare", PerMember: 1}, 9)
		coupon := Do(c, api.Coupons, claim).Code
		bought := Do(c, api.Sales, buying(from, rare))
		charged := Do(c, api.Redemptions, Swipe(card, "SO-1"))
		c.Pass(4 * time.Hour)
		suspected := Do(c, api.Redemptions, Swipe(friend, ""))
		refused(c, second, api.Redemptions, Swipe(friend, "SO-1"), api.PossibleRepeat)
		accepted(c, second, api.Reversals, reverse(suspected.ID))

		Do(c, api.Merges, api.Merge{OnCard: forCard(from), Into: between.Card})
		Do(c, api.Merges, api.Merge{OnCard: forCard(between), Into: into.Card})
		merged := cardOf(c, into)
		Equal(c, merged.Wallet, api.Wallet{Cash: 101_00, Bonus: 20_00})
		Equal(c, merged.Points, pointsOf(50, 50))
		Equal(c, c.Left(card), 19)
		Equal(c, accepted(c, second, api.Redemptions, Swipe(friend, "SO-1")).Original, charged.ID)
		soonAfter := Swipe(friend, "")
		soonAfter.At = new(charged.At.Add(time.Hour))
		claim.Who = into
		allRefused(c, second,
			gets(api.PossibleRepeat, api.Redemptions, soonAfter), gets(api.LimitReached, api.Sales, buying(into, rare)),
			gets(api.LimitReached, api.Coupons, claim), gets(api.HoldClosed, api.Releases, api.Release{Hold: hold.ID}),
			gets(api.SameMember, api.Merges, api.Merge{OnCard: forCard(from), Into: into.Card}))
		Do(c, api.Reversals, reverse(bought.ID))
		again := buying(into, rare)
		again.Coupon = coupon
		Equal(c, Do(c, api.Sales, again).Total, 49_99)
		Equal(c, *Do(c, api.Reversals, reverse(charged.ID)).Remaining, 10)
	})
}

func TestErasingForgetsThePersonAndKeepsTheLedger(t *testing.T) {
	withCard(t, func(c *Chain) {
		who := api.Who{Card: card}
		Do(c, api.Redemptions, Swipe(card, ""))
		Do(c, api.MemberEdits, api.EditMember{Card: card, Name: "张三丰"})
		accepted(c, desk(c, "east"), api.Reviews, api.Review{Operation: "some-key", Kind: api.Redemptions.Kind, Card: card, Name: "张三丰"})
		allRefused(c, c.Owner, gets(api.StillHolds, api.Erasures, forCard(who)))
		Do(c, api.Refunds, refunding(cardOf(c, who).Packs[0].ID))
		Do(c, api.Erasures, forCard(who))
		const texts = `(SELECT name || phone AS t FROM members UNION ALL SELECT term FROM search_terms UNION ALL SELECT verdict FROM operations
			UNION ALL SELECT was || became FROM audit UNION ALL SELECT fields FROM reviews) AS texts`
		Equal(c, count(c, texts+` WHERE t LIKE '%张%' OR t LIKE '%138 0013%' OR t LIKE '%13800138000%'`), 0)
		Equal(c, len(c.Redemptions(today)), 1)
		Equal(c, len(wholeStatement(c, api.StatementQuery{Number: card})), 3)
		allRefused(c, c.Owner, gets(api.CardBlocked, api.TopUps, toppingUp(who, 1, 0)), gets(api.MemberErased, api.Unblocks, forCard(who)),
			gets(api.MemberErased, api.MemberEdits, api.EditMember{Card: card, Name: "A"}))
	})
}
