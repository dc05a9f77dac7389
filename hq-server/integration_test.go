package hq_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

// feedFrom reads the members' events to their end.
func feedFrom(c *Chain, by *client.Client, after api.Bookmark) (events []api.Event, next api.Bookmark) {
	c.Helper()
	for {
		feed, err := client.Ask(c.Context(), by, api.GetMemberEvents, api.FeedQuery{After: after})
		Check(c, err)
		events = append(events, feed.Items...)
		after = feed.Bookmark
		if !feed.More {
			return events, after
		}
	}
}

func kindsOf(events []api.Event) (kinds []api.Kind) {
	for _, event := range events {
		kinds = append(kinds, event.Kind)
	}
	return kinds
}

// withUnlimitedPass runs a test with a member who has unlimited facials and massages.
func withUnlimitedPass(t *testing.T, test func(c *Chain)) {
	t.Helper()
	withChain(t, func(c *Chain) {
		c.Member(card, c.Product(api.Product{Items: []api.Item{{Services: []api.ServiceCode{"facial", "massage"}}}}))
		test(c)
	})
}

func TestOneServiceIsOneEventThatNamesItsMember(t *testing.T) {
	withCard(t, func(c *Chain) {
		reader := client.New(integration(c, "", "reports"))
		joined, bookmark := feedFrom(c, reader, "")
		Equal(c, kindsOf(joined), []api.Kind{"members", "sales"})

		visit := accepted(c, desk(c, "east"), api.Redemptions, Swipe(card, "1001"))
		Equal(c, Do(c, api.Redemptions, Swipe(card, "1001")).Duplicate, true)
		refused(c, c.Owner, api.Redemptions, Swipe(card, ""), api.PossibleRepeat)
		Do(c, api.Reversals, reverse(visit.ID))
		events, bookmark := feedFrom(c, reader, bookmark)
		Equal(c, kindsOf(events), []api.Kind{"redemptions", "reversals"})
		for _, event := range append(joined, events...) {
			Equal(c, event.Member, joined[0].ID)
			Equal(c, event.Card, card)
		}
		var told api.Redemption
		Check(c, json.Unmarshal(events[0].Verdict, &told))
		Equal(c, told, visit)
		Equal(c, events[0].Reverses, "")
		Equal(c, events[1].Reverses, visit.ID)

		nothing, same := feedFrom(c, reader, bookmark)
		Equal(c, len(nothing), 0)
		Equal(c, same, bookmark)
		Equal(c, strings.Contains(raw(c, c.Credentials.Token, "GET", "/v1/operations", "").body, "0013 8000"), false)
	})
}

func TestAChangeOfServiceThatOnlyGivesBackIsAnEvent(t *testing.T) {
	withUnlimitedPass(t, func(c *Chain) {
		massage := Swipe(card, "1001")
		massage.Service = "massage"
		Do(c, api.Redemptions, massage)
		wrong := Do(c, api.Redemptions, Swipe(card, "1001"))
		_, bookmark := feedFrom(c, c.Owner, "")
		Equal(c, Do(c, api.ServiceChanges, api.ChangeService{Operation: wrong.ID, Service: "massage"}).Duplicate, true)
		events, _ := feedFrom(c, c.Owner, bookmark)
		Equal(c, kindsOf(events), []api.Kind{"service-changes"})
		Equal(c, events[0].Reverses, wrong.ID)
	})
}

func TestAReaderThatKeepsUpWithTwoHQsMissesNothing(t *testing.T) {
	withUnlimitedPass(t, func(c *Chain) {
		both := []*client.Client{c.Owner, secondHQ(c)}
		west := client.New(integration(c, "west", "reports"))
		_, start := feedFrom(c, c.Owner, "")
		var writers sync.WaitGroup
		defer writers.Wait()
		writers.Go(func() {
			for wave := range 15 {
				atOnce(c, 30, func(i int) (*client.Client, client.Operation) {
					swipe := Swipe(card, api.Order(fmt.Sprint(wave, "-", i)))
					swipe.Branch = []api.BranchCode{"east", "east", "west"}[i%3]
					return both[i%2], client.Prepare(api.Redemptions, swipe)
				})
			}
		})
		var live []api.Event
		bookmark := start
		Eventually(c, "the reader has every swipe", func() bool {
			var events []api.Event
			events, bookmark = feedFrom(c, both[len(live)%2], bookmark)
			live = append(live, events...)
			return len(live) >= 450
		})
		afterwards, _ := feedFrom(c, c.Owner, start)
		Equal(c, live, afterwards)
		ownBranch, _ := feedFrom(c, west, start)
		Equal(c, len(ownBranch), 150)
	})
}

func TestTheFeedReadsOnThroughALongStretchWithoutEvents(t *testing.T) {
	withCard(t, func(c *Chain) {
		_, bookmark := feedFrom(c, c.Owner, "")
		for range 26 {
			atOnce(c, 200, func(int) (*client.Client, client.Operation) {
				return c.Owner, client.Prepare(api.Redemptions, Swipe("unknown", ""))
			})
		}
		Do(c, api.Redemptions, Swipe(card, ""))
		first := Ask(c, api.GetMemberEvents, api.FeedQuery{After: bookmark})
		Equal(c, len(first.Items), 0)
		Equal(c, first.More, true)
		events, _ := feedFrom(c, c.Owner, first.Bookmark)
		Equal(c, kindsOf(events), []api.Kind{"redemptions"})
	})
}

func TestABookmarkFromAnotherHistoryIsRefused(t *testing.T) {
	withCard(t, func(c *Chain) {
		lost := New(c.TB, SQLite(c), Shanghai)
		lost.Member(card, "ten")
		Do(lost, api.Redemptions, Swipe(card, ""))
		events, bookmark := feedFrom(lost, lost.Owner, "")
		position := api.Bookmark(events[2].Position)
		for _, ahead := range []api.Bookmark{bookmark, position} {
			_, err := client.Ask(c.Context(), c.Owner, api.GetMemberEvents, api.FeedQuery{After: ahead})
			Problem(c, err, api.HistoryChanged)
		}
		Do(c, api.Redemptions, Swipe(card, "1"))
		Do(c, api.Redemptions, Swipe(card, "2"))
		_, err := client.Ask(c.Context(), c.Owner, api.GetMemberEvents, api.FeedQuery{After: bookmark})
		Problem(c, err, api.HistoryChanged)
		Equal(c, len(Ask(c, api.GetMemberEvents, api.FeedQuery{After: position}).Items), 1)
		Equal(c, raw(c, c.Credentials.Token, "GET", "/v1/events?after=x", "").Field, "after")
	})
}

func TestARedemptionIsFoundByItsOrder(t *testing.T) {
	withUnlimitedPass(t, func(c *Chain) {
		const order api.Order = "东/10 01?"
		lines := func(by *client.Client, query api.OrderQuery) (found []string) {
			page, err := client.Ask(c.Context(), by, api.GetOrder, query)
			Check(c, err)
			for _, line := range page.Items {
				found = append(found, fmt.Sprintf("%s %s %s %s", line.Card, line.Service, line.State, line.ID))
			}
			return found
		}
		stands := func(query api.OrderQuery, want ...string) { c.Helper(); Equal(c, lines(c.Owner, query), want) }
		whole := api.OrderQuery{Order: order}
		stands(whole)
		first := Do(c, api.Redemptions, Swipe(card, order)).ID
		Do(c, api.Redemptions, Swipe(card, order))
		stands(whole, "0012345 facial charged "+string(first))
		Do(c, api.Reversals, reverse(first))
		stands(whole, "0012345 facial reversed "+string(first))
		again := Swipe(card, order)
		again.Again = []api.Key{first}
		second := Do(c, api.Redemptions, again).ID
		stands(whole, "0012345 facial charged "+string(second))

		c.Member("2", "ten")
		friend := Swipe("2", order)
		friend.Branch = "west"
		theirs := "2 facial charged " + string(Do(c, api.Redemptions, friend).ID)
		stands(whole, theirs, "0012345 facial charged "+string(second))
		stands(api.OrderQuery{Order: order, Card: "２"}, theirs)
		stands(api.OrderQuery{Order: order, Card: "nobody"})
		Equal(c, lines(client.New(integration(c, "west", "read", "redeem")), whole), []string{theirs})

		c.Pass(4 * time.Hour)
		orderless := Do(c, api.Redemptions, Swipe(card, "")).ID
		refused(c, c.Owner, api.Redemptions, Swipe(card, "1002"), api.PossibleRepeat)
		stands(api.OrderQuery{Order: "1002"}, "0012345 facial suspected "+string(orderless))
		Do(c, api.Reversals, reverse(orderless))
		stands(api.OrderQuery{Order: "1002"})
		Equal(c, raw(c, c.Credentials.Token, "GET", "/v1/redemptions", "").Field, "order")
	})
}
