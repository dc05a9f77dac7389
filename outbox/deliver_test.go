package outbox_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/outbox"
)

func TestARefusalInTheQueueHoldsNothingUpAndIsKeptForAManager(t *testing.T) {
	withDesk(t, func(c *Chain, d *desk) {
		c.Member("other", "ten")
		d.cut()
		a := d.swipe(card)
		b := d.swipe("nobody")
		third := d.swipe("other")
		d.drain()
		Equal(c, d.fate(a, b, third), []string{"confirmed", "refused unknown_card", "confirmed"})
		Equal(c, len(c.Redemptions(today)), 2)
		Equal(c, underReview(c), []api.Key{b})
	})
}

func TestAutomaticAndManualSendingMakeOneEntry(t *testing.T) {
	withDesk(t, func(c *Chain, d *desk) {
		var pressing sync.WaitGroup
		for range 4 {
			pressing.Go(func() {
				for range 500 {
					d.SendNow()
				}
			})
		}
		d.swipe(card)
		pressing.Wait()
		d.drain()
		Equal(c, c.Left(card), 9)
		Equal(c, d.Operations.Load(), 1)
	})
}

func answering(status int, contentType, body string) Fault {
	return func(w http.ResponseWriter, _ *http.Request, _ http.Handler) {
		w.Header().Set("Content-Type", contentType)
		w.Header().Set("Location", "/healthz")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// onOperations leaves the pulse alone, so that the desk goes on trying.
func onOperations(matching string, fault Fault) Fault {
	return func(w http.ResponseWriter, r *http.Request, hq http.Handler) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		if r.Header.Get(api.KeyHeader) != "" && bytes.Contains(body, []byte(matching)) {
			fault(w, r, hq)
		} else {
			hq.ServeHTTP(w, r)
		}
	}
}

func TestOnlyAVerdictThatEchoesTheKeyDecidesAnEntry(t *testing.T) {
	withDesk(t, func(c *Chain, d *desk) {
		faults := []Fault{
			answering(http.StatusOK, "text/html", "<h1>Sign in to Wi-Fi</h1>"),
			answering(http.StatusFound, "text/html", ""),
			answering(http.StatusCreated, "application/json", `{"id":"somebody-else"}`),
			answering(http.StatusForbidden, "text/html", "Blocked"),
			answering(http.StatusConflict, api.ProblemType, `{"status":409,"code":"no_visits_left"}`),
			answering(http.StatusServiceUnavailable, api.ProblemType, `{"status":503,"code":"unavailable"}`),
			LoseReplies,
		}
		d.Break(onOperations("", faults[0]))
		key := d.swipe(card)
		for _, fault := range faults {
			d.Break(onOperations("", fault))
			tries := d.Operations.Load() + 3 // more than net/http makes of one attempt
			Eventually(c, "it is tried again", func() bool {
				d.SendNow()
				return d.Operations.Load() > tries
			})
			Equal(c, d.fate(key), []string{"queued"})
		}
		d.drain()
		Equal(c, d.fate(key)[0], "confirmed")
		Equal(c, c.Left(card), 9)
	})
}

func TestALineThatNeverAnswersIsNoticedAndRecoveredFrom(t *testing.T) {
	withDesk(t, func(c *Chain, d *desk) {
		d.Break(BlackHole)
		key := d.swipe(card)
		d.await(outbox.Offline)
		Equal(c, d.fate(key), []string{"queued"})
		d.drain()
		Equal(c, c.Left(card), 9)
	})
}

func TestALineTooSlowForThePulseStillDeliversABacklog(t *testing.T) {
	t.Parallel()
	c := New(t, SQLite(t), Shanghai)
	c.Member(card, "ten")
	d := newDesk(c, 0)
	d.cut()
	key := d.swipe(card)
	d.Break(func(w http.ResponseWriter, r *http.Request, hq http.Handler) {
		time.Sleep(2500 * time.Millisecond)
		hq.ServeHTTP(w, r)
	})
	Eventually(t, "the swipe is confirmed", func() bool { return d.fate(key)[0] == "confirmed" })
}

func TestAStuckEntryBlocksOnlyItsOwnCard(t *testing.T) {
	withDesk(t, func(c *Chain, d *desk) {
		c.Member("other", "ten")
		d.Break(onOperations(string(card), Cut))
		stuck := d.swipe(card)
		undo := add(d, api.Reversals, api.Reverse{Operation: stuck, Reason: "r"}, api.Who{Card: "00-12345"})
		free := d.swipe("other")
		Eventually(c, "the other card goes", func() bool { return d.fate(free)[0] == "confirmed" })
		Equal(c, d.fate(stuck, undo), []string{"queued", "queued"})
		d.drain()
		Equal(c, d.fate(stuck, undo), []string{"confirmed", "confirmed"})
	})
}

func TestWhatHQWillNeverTakeIsParkedForAManager(t *testing.T) {
	withDesk(t, func(c *Chain, d *desk) {
		elsewhere := Swipe(card, "")
		elsewhere.Branch = "west"
		parked := add(d, api.Redemptions, elsewhere, elsewhere.Who)
		next := d.swipe(card)
		d.drain()
		Equal(c, d.fate(parked, next), []string{"parked forbidden", "confirmed"})
		Equal(c, underReview(c), []api.Key{parked})
	})
}

func TestARevokedDeskSendsItsQueueAfterEnrollingAgain(t *testing.T) {
	withDesk(t, func(c *Chain, d *desk) {
		Do(c, api.Revocations, api.NamedToken{Name: "east-1"})
		for range 3 {
			d.swipe(card)
			c.Pass(4 * time.Hour)
		}
		d.await(outbox.Revoked)
		Problem(c, d.Enrol(c.Context(), d.Code("west")), api.WrongBranch)
		Equal(c, d.Status().Queued, 3)
		Check(c, d.Enrol(c.Context(), d.Code("east")))
		d.drain()
		Equal(c, c.Left(card), 7)
	})
}

func TestTwoCutOffDesksServeTheLastVisit(t *testing.T) {
	withDesk(t, func(c *Chain, first *desk) {
		c.Member("last", c.Product(api.Product{Items: []api.Item{Facials(1)}}))
		second := newDesk(c, 0)
		first.cut()
		second.cut()
		first.swipe("last")
		late := second.swipe("last")
		first.drain()
		second.drain()
		Equal(c, c.Left("last"), 0)
		Equal(c, underReview(c), []api.Key{late})
	})
}

func TestASlowClockGivesTheRightDayAfterARestartOffline(t *testing.T) {
	withDesk(t, func(c *Chain, _ *desk) {
		d := newDesk(c, 9*time.Hour) // 01:42, which is the day before
		d.cut()
		d.stop()
		c.Pass(time.Hour)
		d.start()
		d.swipe(card)
		d.stop()
		d.slow.Store(int64(10000 * time.Hour)) // and now its battery has died
		d.boots++
		d.start()
		Equal(c, d.Now() >= c.Instant().Add(-time.Hour), true)
		d.drain()
		Equal(c, c.Redemptions(today)[0].At.Apart(c.Instant()) < time.Minute, true)
		Eventually(c, "HQ lists the clock", func() bool {
			listed := Ask(c, api.GetDesks, api.Nothing{}).Items[1]
			return listed.ClockOffset == -time.Duration(d.slow.Load()).Milliseconds() && listed.Version == "v1" &&
				listed.LastContact == c.Instant()
		})
	})
}

func TestASwipeAndItsUndoAreDeliveredTheNextMorning(t *testing.T) {
	withDesk(t, func(c *Chain, d *desk) {
		d.cut()
		swipe := d.swipe(card)
		c.Pass(2 * time.Minute)
		undo := add(d, api.Reversals, api.Reverse{When: api.When{At: new(d.Now())}, Operation: swipe, Reason: "r"}, api.Who{Card: card})
		c.Pass(22 * time.Hour)
		d.drain()
		Equal(c, d.fate(swipe, undo), []string{"confirmed", "confirmed"})
		Equal(c, c.Left(card), 10)
	})
}

func TestWhatFollowsARefusedNewMemberCannotLandOnAStranger(t *testing.T) {
	withDesk(t, func(c *Chain, d *desk) {
		d.cut()
		member := add(d, api.Members, api.NewMember{Card: card, Name: "李四"}, api.Who{Card: card})
		who := api.Who{Card: card, Member: member}
		sale := add(d, api.Sales, api.Sell{Who: who, Where: api.Where{Branch: "east"}, Lines: []api.SaleLine{{Product: "ten"}}}, who)
		d.drain()
		Equal(c, d.fate(member, sale), []string{"refused card_taken", "refused unknown_member"})
		Equal(c, len(underReview(c)), 2)
		Equal(c, c.Left(card), 10)
		for _, review := range Ask(c, api.GetReviews, api.ReviewQuery{}).Items {
			Equal(c, review.Name, "李四")
		}
	})
}

func TestOnlyAnAcknowledgementAtTheTimeCancelsAReview(t *testing.T) {
	withDesk(t, func(c *Chain, d *desk) {
		refusal := func() api.Key {
			entry := outbox.Entry{Operation: client.Prepare(api.Redemptions, Swipe("nobody", ""))}
			Check(c, d.Add(entry))
			Eventually(c, "it is refused", func() bool { return d.fate(entry.Key)[0] != "queued" })
			return entry.Key
		}
		Check(c, d.Acknowledge(refusal()))
		unseen := refusal()
		d.stop()
		d.start()
		Check(c, d.Acknowledge(unseen))
		d.drain()
		Equal(c, underReview(c), []api.Key{unseen})
	})
}

func TestABacklogOfManyCardsArrivesWholeAndInOrder(t *testing.T) {
	withDesk(t, func(c *Chain, d *desk) {
		d.cut()
		for i := range 100 {
			who := api.Who{Card: api.CardNumber(fmt.Sprint(i))}
			add(d, api.Members, api.NewMember{Card: who.Card, Name: "A"}, who)
			add(d, api.Sales, api.Sell{Who: who, Where: api.Where{Branch: "east"}, Lines: []api.SaleLine{{Product: "ten"}}}, who)
			d.swipe(who.Card)
		}
		d.drain()
		Equal(c, len(c.Redemptions(today)), 100)
		Equal(c, len(underReview(c)), 0)
	})
}

func TestAProxysJSONDoesNotSetTheClock(t *testing.T) {
	withDesk(t, func(c *Chain, d *desk) {
		d.Break(answering(http.StatusOK, "application/json", `{"login":"required"}`))
		d.await(outbox.Offline)
		Equal(c, d.Now().Apart(c.Instant()) < time.Minute, true)
	})
}

func TestOneServiceHasOneReviewAsTheCashierLastMeantIt(t *testing.T) {
	withDesk(t, func(c *Chain, d *desk) {
		d.cut()
		changed := d.swipe("nobody")
		undone := d.swipe("..")
		add(d, api.ServiceChanges, api.ChangeService{Operation: changed, Service: "massage"}, api.Who{Card: "nobody"})
		add(d, api.Reversals, api.Reverse{Operation: undone, Reason: "r"}, api.Who{Card: ".."})
		d.drain()
		add(d, api.ReviewCharges, api.ChargeReview{Review: api.ReviewKey(changed), Redeem: Swipe("nobody", "")}, api.Who{})
		d.drain()
		type reported struct{ AsMassage, Undone bool }
		got := map[api.Key]reported{}
		for _, review := range Ask(c, api.GetReviews, api.ReviewQuery{}).Items {
			got[review.Operation] = reported{AsMassage: strings.Contains(review.Request, "massage"), Undone: review.Undone}
		}
		Equal(c, got, map[api.Key]reported{changed: {AsMassage: true}, undone: {Undone: true}})
	})
}

func TestASaleThatWasPaidAnotherWayHasOneReviewAtMost(t *testing.T) {
	withDesk(t, func(c *Chain, d *desk) {
		c.Member("empty")
		d.cut()
		payAnotherWay := func(number api.CardNumber) api.Key {
			sold := sale(number, api.SaleLine{Product: "ten"})
			sold.At = new(d.Now())
			sold.Pay = []api.Payment{{With: api.WithWallet, Amount: 1000_00}}
			sold.Replaces = add(d, api.Sales, sold, sold.Who)
			if number == "empty" {
				d.swipe(number)
			}
			sold.Pay = []api.Payment{{With: api.Cash, Amount: 1000_00}}
			return add(d, api.Sales, sold, sold.Who)
		}
		posted := payAnotherWay("empty") // whose wallet is refused, and who has their first visit in between
		refused := payAnotherWay("unknown")
		d.drain()
		Equal(c, d.fate(posted), []string{"confirmed"})
		Equal(c, c.Left("empty"), 9)
		Equal(c, underReview(c), []api.Key{refused})
	})
}
