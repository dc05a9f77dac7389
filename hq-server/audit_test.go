package hq_test

import (
	"sync"
	"testing"
	"time"

	hq "example.com/punchcard/hq-server"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

func reviewsOpenedByACheck(c *Chain) api.Count {
	return Ask(c, api.GetReconciliation, api.Nothing{}).Reviews
}

// chargeTwice leaves two charges of one facial with nothing to say that a person
// chose the second, as a restore under release 0.1.0 could.
func chargeTwice(c *Chain) (first, second api.Key) {
	first = Do(c, api.Redemptions, Swipe(card, "")).ID
	again := Swipe(card, "")
	again.Again = []api.Key{first}
	second = Do(c, api.Redemptions, again).ID
	Equal(c, reviewsOpenedByACheck(c), 0)
	Check(c, execByHand(c, `UPDATE redemptions SET repeated = FALSE`))
	return first, second
}

func TestAnUnexplainedDoubleChargeOpensOneReviewAndFailsNothing(t *testing.T) {
	withCard(t, func(c *Chain) {
		first, second := chargeTwice(c)
		contents, err := hq.Backup(c.Context(), c.Database, SQLite(c))
		Check(c, err)
		Equal(c, contents.Differences, 0)

		Equal(c, Ask(c, api.GetReconciliation, api.Nothing{}), api.Reconciliation{Differences: []api.Difference{}, Reviews: 1})
		review := Ask(c, api.GetReviews, api.ReviewQuery{Branch: "east"}).Items[0]
		Equal(c, review.Operation, second)
		Equal(c, review.Card, card)
		Equal(c, idsOf(review.Problem.Earlier), []api.Key{first})
		Equal(c, reviewsOpenedByACheck(c), 0)

		Do(c, api.Resolutions, api.Resolve{Review: review.ID, As: api.AlreadySettled})
		Equal(c, reviewsOpenedByACheck(c), 0)
		Equal(c, len(Ask(c, api.GetReviews, api.ReviewQuery{}).Items), 0)
	})
}

func TestAnOldDoubleChargeIsFoundWhenHQIsFirstServed(t *testing.T) {
	withCard(t, func(c *Chain) {
		chargeTwice(c)
		c.Pass(400 * 24 * time.Hour)
		ledger, err := hq.Open(c.Context(), c.Database, hq.Options{Now: c.Now, Log: c.Logger})
		Check(c, err)
		var jobs sync.WaitGroup
		jobs.Go(func() { ledger.RunJobs(c.Context()) })
		c.Cleanup(func() {
			jobs.Wait()
			ledger.Close()
		})
		Eventually(c, "there is a review", func() bool { return len(Ask(c, api.GetReviews, api.ReviewQuery{}).Items) == 1 })
	})
}

func TestTwoChargesThatSomethingExplainsOpenNoReview(t *testing.T) {
	t.Parallel()
	for name, charge := range map[string]func(c *Chain){
		"two orders from programs": func(c *Chain) {
			Do(c, api.Redemptions, Swipe(card, "1"))
			Do(c, api.Redemptions, Swipe(card, "2"))
		},
		"one was reversed": func(c *Chain) {
			_, second := chargeTwice(c)
			Do(c, api.Reversals, reverse(second))
		},
		"a person chose a late one in spite of a later": func(c *Chain) {
			late := swipeAt("2027-01-15T09:00:00+08:00", "")
			late.Again = []api.Key{Do(c, api.Redemptions, Swipe(card, "")).ID}
			Do(c, api.Redemptions, late)
		},
		"they were two members then": func(c *Chain) {
			c.Member("twin", "ten")
			Do(c, api.Redemptions, Swipe(card, ""))
			Do(c, api.Redemptions, Swipe("twin", ""))
			Do(c, api.Merges, api.Merge{OnCard: api.OnCard{Card: "twin", Reason: "one person"}, Into: card})
		},
		"they are over 3 hours apart": func(c *Chain) {
			Do(c, api.Redemptions, Swipe(card, ""))
			c.Pass(api.RepeatWindow + time.Millisecond)
			Do(c, api.Redemptions, Swipe(card, ""))
		},
	} {
		t.Run(name, func(t *testing.T) {
			withCard(t, func(c *Chain) {
				charge(c)
				Equal(c, len(c.Redemptions("2027-01-15")), 2)
				Equal(c, reviewsOpenedByACheck(c), 0)
			})
		})
	}
}

func TestOnlyOneHalfOfADoubleChargeCanBeGivenBack(t *testing.T) {
	withCard(t, func(c *Chain) {
		first, second := chargeTwice(c)
		Equal(c, reviewsOpenedByACheck(c), 1)
		Do(c, api.Reversals, reverse(first))
		giveBack := reverse(second)
		giveBack.Review = Ask(c, api.GetReviews, api.ReviewQuery{}).Items[0].ID
		refused(c, c.Owner, api.Reversals, giveBack, api.ChargedOnce)
		Equal(c, c.Left(card), 9)
	})
}
