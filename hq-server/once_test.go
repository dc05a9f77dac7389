package hq_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"example.com/punchcard/client"
	hq "example.com/punchcard/hq-server"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

func TestTheFoundingIncidentCostsOneVisit(t *testing.T) {
	withCard(t, func(c *Chain) {
		first := accepted(c, desk(c, "east"), api.Redemptions, Swipe(card, "SO-1"))
		c.Pass(10 * time.Second)
		callback := client.Prepare(api.Redemptions, Swipe(card, "SO-1"))
		once := send(c, c.Owner, callback)
		retried := send(c, c.Owner, callback)
		Equal(c, retried, client.Verdict{Status: http.StatusOK, Body: once.Body, Replayed: true})

		underNewKey := Do(c, api.Redemptions, Swipe(card, "SO-1"))
		want := first
		want.Verdict = api.Verdict{ID: underNewKey.ID, Duplicate: true, Original: first.ID}
		Equal(c, underNewKey, want)
		Equal(c, c.Left(card), 9)
		Equal(c, count(c, "entries WHERE quantity < 0"), 1)
		Equal(c, len(c.Redemptions(today)), 1)
	})
}

func TestASwipeWithoutAnOrderIsARepeatWhicheverComesSecond(t *testing.T) {
	withCard(t, func(c *Chain) {
		counter := desk(c, "east")
		first := accepted(c, counter, api.Redemptions, Swipe(card, ""))
		second := refused(c, c.Owner, api.Redemptions, Swipe(card, "SO-1"), api.PossibleRepeat)
		Equal(c, second.Earlier, []api.Earlier{{ID: first.ID, At: c.Instant(), Branch: "east"}})

		c.Member("other", "ten")
		first = Do(c, api.Redemptions, Swipe("other", "SO-2"))
		second = refused(c, counter, api.Redemptions, Swipe("other", ""), api.PossibleRepeat)
		Equal(c, idsOf(second.Earlier), []api.Key{first.ID})
		Equal(c, c.Left(card)+c.Left("other"), 18)
	})
}

func TestARepeatTiesItsOrderForAsLongAsTheFirstStands(t *testing.T) {
	withCard(t, func(c *Chain) {
		first := accepted(c, desk(c, "east"), api.Redemptions, Swipe(card, ""))
		refused(c, c.Owner, api.Redemptions, Swipe(card, "SO-1"), api.PossibleRepeat)
		c.Pass(4 * time.Hour)
		late := refused(c, c.Owner, api.Redemptions, Swipe(card, "SO-1"), api.PossibleRepeat)
		Equal(c, idsOf(late.Earlier), []api.Key{first.ID})
		Equal(c, c.Left(card), 9)

		Do(c, api.Reversals, reverse(first.ID))
		Equal(c, *Do(c, api.Redemptions, Swipe(card, "SO-1")).Remaining, 9)
	})
}

func TestOnlyOrdersFromProgramsWaiveTheRepeatGuard(t *testing.T) {
	withCard(t, func(c *Chain) {
		Do(c, api.Redemptions, Swipe(card, "SO-1"))
		Do(c, api.Redemptions, Swipe(card, "SO-2"))
		typed := refused(c, desk(c, "east"), api.Redemptions, Swipe(card, "S0-1"), api.PossibleRepeat)
		Equal(c, len(typed.Earlier), 2)
	})
}

func TestTheRepeatWindowIsThreeHoursEitherWay(t *testing.T) {
	withCard(t, func(c *Chain) {
		c.Set("2027-01-15T20:00:00+08:00")
		Do(c, api.Redemptions, swipeAt("2027-01-15T12:00:00+08:00", ""))
		refused(c, c.Owner, api.Redemptions, swipeAt("2027-01-15T09:00:00+08:00", ""), api.PossibleRepeat)
		refused(c, c.Owner, api.Redemptions, swipeAt("2027-01-15T15:00:00+08:00", ""), api.PossibleRepeat)
		Do(c, api.Redemptions, swipeAt("2027-01-15T08:59:59+08:00", ""))
		Do(c, api.Redemptions, swipeAt("2027-01-15T15:00:01+08:00", ""))
	})
}

func TestAgainCoversOnlyWhatThePersonWasShown(t *testing.T) {
	withChain(t, func(c *Chain) {
		c.Member(card, c.Product(api.Product{Items: []api.Item{Facials(100)}}))
		swipe := Swipe(card, "")
		for range 40 { // more than one probe holds
			swipe.Again = append(swipe.Again, Do(c, api.Redemptions, swipe).ID)
		}
		unseen := swipe.Again[0]
		for _, id := range swipe.Again[1:] {
			Do(c, api.Reversals, reverse(id))
		}
		Equal(c, idsOf(refused(c, c.Owner, api.Redemptions, Swipe(card, ""), api.PossibleRepeat).Earlier), []api.Key{unseen})
		swipe.Again = swipe.Again[1:]
		refused(c, c.Owner, api.Redemptions, swipe, api.PossibleRepeat)
	})
}

func TestARedeliveredCallbackCannotTakeBackAReversal(t *testing.T) {
	withCard(t, func(c *Chain) {
		first := Do(c, api.Redemptions, Swipe(card, "SO-1"))
		Do(c, api.Reversals, reverse(first.ID))
		refusal := refused(c, c.Owner, api.Redemptions, Swipe(card, "SO-1"), api.OrderReversed)
		Equal(c, c.Left(card), 10)

		onPurpose := Swipe(card, "SO-1")
		onPurpose.Again = idsOf(refusal.Earlier)
		second := Do(c, api.Redemptions, onPurpose)
		Equal(c, Do(c, api.Redemptions, onPurpose).Original, second.ID)
		Equal(c, c.Left(card), 9)
	})
}

func TestOnlyWhatTookSomethingIsReversedAndOnlyOnce(t *testing.T) {
	withCard(t, func(c *Chain) {
		first := Do(c, api.Redemptions, Swipe(card, "SO-1"))
		counter := desk(c, "east")
		duplicate := accepted(c, counter, api.Redemptions, Swipe(card, "SO-1"))
		refused(c, counter, api.Reversals, reverse(duplicate.ID), api.NothingToReverse)
		Equal(c, c.Left(card), 9)

		refusal := refused(c, c.Owner, api.Redemptions, Swipe("nobody", ""), api.UnknownCard)
		refused(c, c.Owner, api.Reversals, reverse(refusal.ID), api.NothingToReverse)
		outcomes, _ := atOnce(c, 20, func(int) (*client.Client, client.Operation) {
			return c.Owner, client.Prepare(api.Reversals, reverse(first.ID))
		})
		Equal(c, outcomes, map[string]int{"Created": 1, "already_reversed": 19})

		undone := Do(c, api.Reversals, reverse(Do(c, api.Redemptions, Swipe(card, "SO-2")).ID))
		refused(c, c.Owner, api.Reversals, reverse(undone.ID), api.NothingToReverse)
		Equal(c, c.Left(card), 10)
	})
}

func TestAReversalThatOvertakesItsTargetStillWins(t *testing.T) {
	withCard(t, func(c *Chain) {
		swipe := client.Prepare(api.Redemptions, Swipe(card, ""))
		Equal(c, Do(c, api.Reversals, reverse(swipe.Key)).Cancelled, true)
		Equal(c, send(c, c.Owner, swipe).Refusal().Code, api.Cancelled)
		Equal(c, c.Left(card), 10)
	})
}

func TestAnOrderUsedForSomethingElseIsAConflict(t *testing.T) {
	withCard(t, func(c *Chain) {
		Do(c, api.Redemptions, Swipe(card, "0012"))
		two := Swipe(card, "0012")
		two.Count = 2
		refused(c, c.Owner, api.Redemptions, two, api.OrderConflict)
		c.Pass(30 * 24 * time.Hour)
		refused(c, c.Owner, api.Redemptions, Swipe(card, "0012"), api.OrderConflict)
		Equal(c, c.Left(card), 9)
	})
}

func TestOneKeySent200TimesAtOnce(t *testing.T) {
	withChain(t, func(c *Chain) {
		c.Member(card, c.Product(api.Product{Items: []api.Item{Facials(1)}}))
		swipe := client.Prepare(api.Redemptions, Swipe(card, ""))
		outcomes, verdicts := atOnce(c, 200, func(int) (*client.Client, client.Operation) { return c.Owner, swipe })
		Equal(c, outcomes, map[string]int{"Created": 200})
		replayed := 0
		for _, verdict := range verdicts {
			Equal(c, verdict.Body, verdicts[0].Body)
			if verdict.Replayed {
				replayed++
			}
		}
		Equal(c, replayed, 199)
		Equal(c, count(c, "entries WHERE quantity < 0"), 1)
	})
}

// secondHQ shares nothing with the first but the database.
func secondHQ(c *Chain) *client.Client {
	return client.New(api.Credentials{Address: c.Serve(hq.Network{}), Token: c.Credentials.Token})
}

func TestManyOrdersAtOnceOverTwoHQs(t *testing.T) {
	withChain(t, func(c *Chain) {
		both := []*client.Client{c.Owner, secondHQ(c)}
		race := func(number api.CardNumber, visits api.Visits, orders int) map[string]int {
			c.Member(number, c.Product(api.Product{Items: []api.Item{Facials(visits)}}))
			outcomes, _ := atOnce(c, orders, func(i int) (*client.Client, client.Operation) {
				return both[i%2], client.Prepare(api.Redemptions, Swipe(number, api.Order(fmt.Sprint(i))))
			})
			return outcomes
		}
		Equal(c, race("last", 1, 200), map[string]int{"Created": 1, "no_visits_left": 199})
		Equal(c, race("plenty", 100, 50), map[string]int{"Created": 50})
		Equal(c, c.Left("last"), 0)
		Equal(c, c.Left("plenty"), 50)
	})
}

func TestTwoHQsCatchEachOthersRepeats(t *testing.T) {
	withCard(t, func(c *Chain) {
		both := []*client.Client{c.Owner, secondHQ(c)}
		for range 9 {
			outcomes, _ := atOnce(c, 2, func(i int) (*client.Client, client.Operation) {
				return both[i], client.Prepare(api.Redemptions, Swipe(card, ""))
			})
			Equal(c, outcomes, map[string]int{"Created": 1, "possible_repeat": 1})
			c.Pass(4 * time.Hour)
		}
		Do(c, api.Redemptions, Swipe(card, ""))
		c.Pass(4 * time.Hour)
		// Each has seen the card empty, and must not go on believing it.
		for i, by := range both {
			refused(c, by, api.Redemptions, Swipe(card, ""), api.NoVisitsLeft)
			sale := accepted(
				c, both[1-i], api.Sales,
				api.Sell{Who: api.Who{Card: card}, Where: api.Where{Branch: "east"}, Lines: []api.SaleLine{{Product: "ten"}}},
			)
			accepted(c, by, api.Reversals, reverse(accepted(c, by, api.Redemptions, Swipe(card, "")).ID))
			accepted(c, by, api.Reversals, reverse(sale.ID))
		}
	})
}

func TestARefusalIsAVerdictToo(t *testing.T) {
	withChain(t, func(c *Chain) {
		c.Member(card)
		swipe := client.Prepare(api.Redemptions, Swipe(card, "SO-1"))
		Equal(c, send(c, c.Owner, swipe).Refusal().Code, api.NoVisitsLeft)
		c.Sell(card, "ten")
		Equal(c, send(c, c.Owner, swipe).Refusal().Code, api.NoVisitsLeft)
		Equal(c, *Do(c, api.Redemptions, Swipe(card, "SO-1")).Remaining, 9)
	})
}

func TestAKeyBelongsToOneRequestHoweverItIsWritten(t *testing.T) {
	withCard(t, func(c *Chain) {
		post := func(key, path, body string) answer {
			return raw(c, c.Credentials.Token, "POST", path, body, api.KeyHeader, key)
		}
		first := post(
			"key-0001", "/v1/redemptions",
			`{"card":"0012345","service":"facial","branch":"east","at":"2027-01-15T10:00:00+08:00"}`,
		)
		same := post(
			`"key-0001"`, "/v1/redemptions",
			`{ "at":"2027-01-15T02:00:00Z", "branch":"east", "order":null, "service":"\u0066acial", "card":"0012345" }`,
		)
		Equal(c, same.body, first.body)
		Equal(c, same.header.Get(api.ReplayedHeader), "true")

		two := post(
			"key-0001", "/v1/redemptions",
			`{"card":"0012345","service":"facial","branch":"east","at":"2027-01-15T10:00:00+08:00","count":2}`,
		)
		Equal(c, two.status, http.StatusUnprocessableEntity)
		Equal(c, post("key-0001", "/v1/members", `{"name":"A"}`).Code, api.KeyReused)
		Equal(c, c.Left(card), 9)
		Equal(c, string(Ask(c, api.GetVerdict, api.VerdictQuery{ID: "key-0001"})), first.body)
	})
}
