package outbox_test

import (
	"context"
	"fmt"
	"net/http"
	"testing"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/outbox/cache"
)

// workADay has each desk build on the other's work.
func (m *mishap) workADay() (issued api.CardNumber, first, repeat api.Key) {
	mei := m.signIn(m.b)
	_, joined := decide(m.a, api.Members, api.NewMember{Name: "Li Si"})
	who := api.Who{Card: joined.Card}
	east := api.Where{Branch: "east"}
	decide(m.a, api.Sales, sale(joined.Card, api.SaleLine{Product: "ten"}))
	decide(m.a, api.TopUps, api.TopUp{Who: who, Where: east, Cash: 500_00})
	first, _ = decide(m.b, api.Redemptions, Swipe(joined.Card, "T1"))
	duplicate, _ := decide(m.a, api.Redemptions, Swipe(joined.Card, "T1"))
	repeat, _ = decide(m.a, api.Redemptions, Swipe(joined.Card, ""))
	massage := sale(joined.Card, api.SaleLine{Service: "massage"})
	massage.Pay = []api.Payment{{With: api.WithWallet, Amount: 200_00}}
	decide(m.b, api.Sales, massage)
	// Whichever of these two comes back second looks like a repeat of the other.
	earlier, _ := decide(m.a, api.Redemptions, Swipe(card, ""))
	again := Swipe(card, "")
	again.Again = []api.Key{earlier}
	decide(m.b, api.Redemptions, again)
	wrong, _ := decide(m.a, api.Sales, sale("empty", api.SaleLine{Product: "ten"}))
	decide(m.b, api.Reversals, api.Reverse{Operation: wrong, Reason: "mistake"}, mei)
	decide(m.a, api.Coupons, api.ClaimCoupon{Who: who, Batch: "welcome"})
	_, closed := decide(m.b, api.DayCloses, api.CloseDay{Where: east, Day: today}, mei)
	Equal(m, closed.TopUps, 500_00)
	Equal(m, append(m.b.fate(first), m.a.fate(duplicate, repeat)...), []string{"confirmed", "confirmed", "refused possible_repeat"})
	return joined.Card, first, repeat
}

func TestADaysWorkAtTwoDesksComesBackWhicheverReconnectsFirst(t *testing.T) {
	t.Parallel()
	for _, sellerFirst := range []bool{true, false} {
		t.Run(fmt.Sprint("seller first: ", sellerFirst), func(t *testing.T) {
			withBackup(t, func(m *mishap) {
				issued, first, repeat := m.workADay()
				cards := m.cards(card, "empty", issued)
				history := m.history()
				Equal(m, m.Left(card), 8)
				Equal(m, m.Left("empty"), 0)
				Equal(m, m.Left(issued), 9)
				Equal(m, len(history), 13)

				m.restore()
				Equal(m, len(m.history()), 0)
				Do(
					m.Chain,
					api.StaffEdits,
					api.StaffForm{
						Staff: api.Staff{Code: "mei", Name: "Mei", Role: api.Manager, Branches: []api.BranchCode{"east"}, Left: true},
					},
				)
				if sellerFirst {
					m.reconnect(m.a)
					m.awaitWaiting(1)
					m.reconnect(m.b)
				} else {
					m.reconnect(m.b)
					m.awaitWaiting(3)
					Equal(m, m.b.fate(first), []string{"confirmed"})
					m.reconnect(m.a)
				}
				m.awaitRefill(m.a, m.b)
				Equal(m, m.cards(card, "empty", issued), cards)
				refilled := m.history()
				history[repeat] = refilled[repeat] // a refusal that came back before its member names none
				Equal(m, refilled, history)
				Equal(m, underReview(m.Chain), nil)
			})
		})
	}
}

func TestWhatCannotBeRefilledGoesToAManagerOnceNothingMoreCanCome(t *testing.T) {
	withBackup(t, func(m *mishap) {
		m.Sell("empty", "ten") // by an integration
		orphan, _ := decide(m.a, api.Redemptions, Swipe("empty", ""))
		Do(m.Chain, api.ServiceEdits, api.Service{Code: "massage", Name: "Massage", Price: 250_00})
		dearer, _ := decide(m.a, api.Sales, sale(card, api.SaleLine{Service: "massage"}))
		m.restore()
		m.reconnect(m.a)
		m.awaitWaiting(2)
		queued := m.a.swipe("empty")
		time.Sleep(2 * time.Second) // several of the desk's passes
		Equal(m, m.a.fate(orphan, dearer, queued), []string{"confirmed", "confirmed", "queued"})
		Equal(m, m.a.Status().Refilling, 2)

		_, err := client.Do(m.Context(), m.Owner, api.RecoverySteps, api.RecoveryStep{GiveUp: true})
		Problem(m, err, api.Invalid)
		m.reconnect(m.b)
		m.awaitWaiting(1) // the integration may yet send the sale again
		Do(m.Chain, api.RecoverySteps, api.RecoveryStep{GiveUp: true})
		m.awaitRefill(m.a)
		Equal(m, m.a.fate(orphan, dearer, queued), []string{"refused no_visits_left", "refused not_refilled", "refused no_visits_left"})
		Equal(m, len(underReview(m.Chain)), 3)
		Equal(m, m.a.Status().NotRefilled, 2)
		m.awaitWaiting(0)
	})
}

func TestADeskThatNeverComesBackIsNotWaitedForEver(t *testing.T) {
	t.Parallel()
	for name, giveUp := range map[string]func(m *mishap){
		"the owner gives up": func(m *mishap) {
			Do(m.Chain, api.Revocations, api.NamedToken{Name: m.b.Enrolment().Desk})
			m.awaitRecovered()
			Do(m.Chain, api.RecoverySteps, api.RecoveryStep{GiveUp: true})
		},
		"three days": func(m *mishap) { m.Pass(72 * time.Hour) },
	} {
		t.Run(name, func(t *testing.T) {
			withBackup(t, func(m *mishap) {
				decide(m.b, api.Sales, sale("empty", api.SaleLine{Product: "ten"}))
				orphan, _ := decide(m.a, api.Redemptions, Swipe("empty", ""))
				m.restore()
				m.reconnect(m.a)
				m.awaitWaiting(1)
				giveUp(m)
				m.awaitRefill(m.a)
				Equal(m, underReview(m.Chain), []api.Key{orphan})
			})
		})
	}
}

func TestARefillKeepsItsPackItsTermsAndItsDay(t *testing.T) {
	withBackup(t, func(m *mishap) {
		_, morning := decide(m.a, api.Redemptions, Swipe(card, ""))
		month := api.Product{Code: "month", Name: "Month", Price: 500_00, ValidDays: 30, Items: []api.Item{Facials(5)}}
		Do(m.Chain, api.Products, month)
		var line api.SaleLine
		for _, product := range Ask(m.Chain, api.GetCatalogue, api.Nothing{}).Products {
			if product.Code == month.Code {
				line = api.SaleLine{Product: product.Code, Version: product.Version}
			}
		}
		decide(m.b, api.Sales, sale(card, line)) // this pack would be used first
		before := m.cards(card)
		m.restore()
		Do(m.Chain, api.Products, month) // under another version
		m.Pass(34 * 24 * time.Hour)
		m.reconnect(m.b)
		m.awaitRefill(m.b)
		m.reconnect(m.a)
		m.awaitRefill(m.a)
		Equal(m, m.cards(card), before)
		Equal(m, m.Redemptions(today)[0].ID, morning.ID)
	})
}

func TestADayClosedAtADeskComesBackWithItsFigures(t *testing.T) {
	withBackup(t, func(m *mishap) {
		decide(m.b, api.Redemptions, Swipe(card, ""))
		closing := client.Prepare(api.DayCloses, api.CloseDay{Where: api.Where{Branch: "east"}, Day: today, Counted: 5_00})
		closing.Staff = m.signIn(m.a).Sign(closing.Digest())
		verdict, err := m.a.Client().Send(m.Context(), closing)
		Check(m, err)
		Check(m, m.a.Keep(closing, verdict))
		day := api.SummaryQuery{Day: today, Branch: "east"}
		before := Ask(m.Chain, api.GetSummary, day).Close
		Equal(m, before.Counted, 5_00)
		m.restore()
		m.reconnect(m.a, m.b)
		m.awaitRefill(m.a, m.b)
		Equal(m, Ask(m.Chain, api.GetSummary, day).Close, before)
	})
}

func TestARestoreIsNoticedThoughTheLineNeverDropsAndTheDeskWorksOn(t *testing.T) {
	withBackup(t, func(m *mishap) {
		copied, err := cache.Open(m.b.dir, m.b.Outbox, 10)
		Check(m, err)
		defer copied.Close()
		m.byHand = true
		m.Member("lost")
		Check(m, copied.Refresh(context.Background()))
		for _, d := range []*desk{m.a, m.b} { // a queue waits for a roll call, so each takes a mark that the backup lacks
			d.cut()
			add(d, api.Members, api.NewMember{Name: "A"}, api.Who{})
			d.drain()
		}
		decide(m.a, api.Redemptions, Swipe(card, ""))
		m.restoreUnseen()
		m.reconnect(m.a, m.b)
		for range 5 { // until the new ledger is longer than the old
			decide(m.a, api.Members, api.NewMember{Name: "B"})
		}
		m.awaitRefill(m.a, m.b)
		Equal(m, m.Left(card), 9)
		Equal(m, m.a.Status().Restored != 0, true)

		m.awaitRecovered()
		Eventually(m, "the desk goes on", func() bool { return m.b.Status().Reachable() })
		_, had := copied.Card("lost")
		Check(m, copied.Refresh(context.Background()))
		_, has := copied.Card("lost")
		Equal(m, had, true)
		Equal(m, has, false)
	})
}

func TestADeskThatWasOffDuringTheRestoreRefillsWhenItStarts(t *testing.T) {
	withBackup(t, func(m *mishap) {
		m.a.cut()
		for n := range api.MaxRoll + 10 {
			add(m.a, api.Members, api.NewMember{Name: "A", Card: api.CardNumber(fmt.Sprint("n", n))}, api.Who{})
		}
		m.a.swipe(card)
		m.a.drain()
		m.restore()
		m.a.stop()
		m.a.start()
		m.reconnect(m.a)
		Eventually(m, "the last entry is back", func() bool { return m.Left(card) == 9 })
		m.awaitRefill(m.a)
	})
}

func TestARefillWhoseRefusalIsLostOnTheLineStillGoesToReview(t *testing.T) {
	withBackup(t, func(m *mishap) {
		m.Sell("empty", "ten") // by an integration, which never sends it again
		orphan, _ := decide(m.a, api.Redemptions, Swipe("empty", ""))
		m.restore()
		m.reconnect(m.a, m.b)
		m.awaitRecovered()
		m.a.Break(func(w http.ResponseWriter, r *http.Request, _ http.Handler) {
			if r.URL.Path == api.Refills.Path {
				LoseReplies(w, r, m.ledger)
			}
			m.ledger.ServeHTTP(w, r)
		})
		Do(m.Chain, api.RecoverySteps, api.RecoveryStep{GiveUp: true})
		Eventually(m, "HQ refuses the refill", func() bool { return m.history()[orphan].Status == http.StatusConflict })
		m.lead(m.a)
		Eventually(m, "the desk has nothing to refill", func() bool { return m.a.Status().Refilling == 0 })
		Equal(m, m.a.fate(orphan), []string{"refused no_visits_left"})
		m.awaitRefill(m.a)
		Equal(m, underReview(m.Chain), []api.Key{orphan})
	})
}

func TestADuplicateWhoseOriginalNeverComesBackIsChargedOrReviewed(t *testing.T) {
	withBackup(t, func(m *mishap) {
		m.Sell("empty", "ten") // by an integration, which never sends it again
		Do(m.Chain, api.Redemptions, Swipe("empty", "T1"))
		duplicate, _ := decide(m.a, api.Redemptions, Swipe("empty", "T1"))
		m.restore()
		m.reconnect(m.a, m.b)
		m.awaitRecovered()
		Do(m.Chain, api.RecoverySteps, api.RecoveryStep{GiveUp: true})
		m.awaitRefill(m.a)
		Equal(m, underReview(m.Chain), []api.Key{duplicate})
	})
}
