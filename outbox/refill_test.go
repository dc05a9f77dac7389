package outbox_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/punchcard/client"
	hq "example.com/punchcard/hq-server"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/outbox"
	"example.com/punchcard/outbox/cache"
)

// A mishap is a chain with two desks and last night's backup, which it is about to need.
type mishap struct {
	*Chain
	a, b   *desk
	backup string
	ledger *hq.HQ // the restored one
}

func withBackup(t *testing.T, test func(m *mishap)) {
	t.Helper()
	withDesk(t, func(c *Chain, d *desk) {
		m := &mishap{Chain: c, a: d, b: newDesk(c, 0), backup: filepath.Join(c.TempDir(), "backup.db")}
		c.Member("empty")
		c.Hire("mei", api.Manager, "east")
		Do(c, api.Batches, api.Batch{Code: "welcome", Name: "Welcome", Amount: 10_00, Total: 10, StartsOn: today, EndsOn: today})
		_, err := hq.Backup(c.Context(), c.Database, m.backup)
		Check(c, err)
		test(m)
	})
}

// restore cuts both desks off, and an hour later has a new HQ with the backup's ledger.
func (m *mishap) restore() {
	m.a.cut()
	m.b.cut()
	m.restoreUnseen()
}

func (m *mishap) restoreUnseen() {
	database := SQLite(m)
	if strings.HasPrefix(m.Database, "postgres") {
		database = Postgres(m)
	}
	_, err := hq.Restore(m.Context(), database, m.backup, false)
	Check(m, err)
	m.Pass(time.Hour)
	ledger, err := hq.Open(m.Context(), database, hq.Options{Now: m.Now, Log: m.Logger})
	Check(m, err)
	m.ledger = ledger
	original := m.Owner
	m.Owner = client.Through(ledger, api.Credentials{})
	m.Cleanup(func() {
		m.a.stop()
		m.b.stop()
		Equal(m, Ask(m.Chain, api.GetReconciliation, api.Nothing{}).Differences, []api.Difference{})
		ledger.Close()
		m.Owner = original
	})
}

func (m *mishap) reconnect(desks ...*desk) {
	for _, d := range desks {
		d.Break(func(w http.ResponseWriter, r *http.Request, _ http.Handler) { m.ledger.ServeHTTP(w, r) })
		d.await(outbox.Online)
	}
}

func (m *mishap) awaitWaiting(refills int) {
	m.Helper()
	Eventually(m, fmt.Sprint(refills, " refills wait"), func() bool {
		page := httptest.NewRecorder()
		request := httptest.NewRequestWithContext(m.Context(), http.MethodGet, "/metrics", nil)
		request.Header.Set("Authorization", "Bearer "+string(m.Credentials.Token))
		m.ledger.ServeHTTP(page, request)
		return strings.Contains(page.Body.String(), fmt.Sprintln("punchcard_refills_waiting", refills))
	})
}

// awaitRefill returns once HQ has the verdict that each desk has, for all of their entries.
func (m *mishap) awaitRefill(desks ...*desk) {
	m.Helper()
	for _, d := range desks {
		Eventually(m, "HQ has all that the desk has", func() bool {
			history := m.history()
			return !slices.ContainsFunc(d.Entries(), func(e *outbox.Entry) bool {
				verdict := string(history[e.Key].Verdict)
				return verdict == "" || verdict != string(e.Result)+string(e.Refusal) || e.Review == outbox.ReviewPending
			}) && d.Status().Refilling == 0
		})
	}
}

// settle makes an operation at a desk, signed by whoever is given, and waits for its verdict.
func settle[Request, Result any](d *desk, route api.Route[Request, Result], request Request, by ...api.Session) (api.Key, Result) {
	d.chain.Helper()
	entry := outbox.Entry{Operation: client.Prepare(route, request), At: d.Now()}
	Check(d.chain, json.Unmarshal([]byte(entry.Body), &entry.Who))
	for _, session := range by {
		entry.Staff = session.Sign(entry.Digest())
	}
	Check(d.chain, d.Add(entry))
	Eventually(d.chain, "there is a verdict", func() bool {
		entry, _ = d.Entry(entry.Key)
		return entry.State != outbox.Queued
	})
	Check(d.chain, d.Acknowledge(entry.Key))
	_, result, _ := outbox.Read(entry, route)
	return entry.Key, result
}

func sale(number api.CardNumber, line api.SaleLine) api.Sell {
	return api.Sell{Who: api.Who{Card: number}, Where: api.Where{Branch: "east"}, Lines: []api.SaleLine{line}}
}

func (m *mishap) cards(numbers ...api.CardNumber) (cards []api.Card) {
	for _, number := range numbers {
		cards = append(cards, Ask(m.Chain, api.GetCard, api.CardQuery{Number: number}))
	}
	return cards
}

// history is the desks' operations by key, without what depends on their arrival.
func (m *mishap) history() map[api.Key]api.Event {
	events := map[api.Key]api.Event{}
	for page := (api.Page[api.Event]{Next: "0"}); page.Next != ""; {
		page = Ask(m.Chain, api.GetEvents, api.After{After: page.Next})
		for _, event := range page.Items {
			if event.Position, event.ReceivedAt = "", 0; event.Source == api.FromDesk {
				events[event.ID] = event
			}
		}
	}
	return events
}

// workADay has each desk build on the other's work.
func (m *mishap) workADay() (issued api.CardNumber, first, repeat api.Key) {
	mei, err := client.Ask(m.Context(), m.b.Client(), api.SignIns, api.SignIn{Staff: "mei", PIN: PIN})
	Check(m, err)
	_, joined := settle(m.a, api.Members, api.NewMember{Name: "Li Si"})
	who, east := api.Who{Card: joined.Card}, api.Where{Branch: "east"}
	settle(m.a, api.Sales, sale(joined.Card, api.SaleLine{Product: "ten"}))
	settle(m.a, api.TopUps, api.TopUp{Who: who, Where: east, Cash: 500_00})
	first, _ = settle(m.b, api.Redemptions, Swipe(joined.Card, "T1"))
	duplicate, _ := settle(m.a, api.Redemptions, Swipe(joined.Card, "T1"))
	repeat, _ = settle(m.a, api.Redemptions, Swipe(joined.Card, ""))
	massage := sale(joined.Card, api.SaleLine{Service: "massage"})
	massage.Pay = []api.Payment{{With: api.WithWallet, Amount: 200_00}}
	settle(m.b, api.Sales, massage)
	// Whichever of these two comes back second looks like a repeat of the other.
	earlier, _ := settle(m.a, api.Redemptions, Swipe(card, ""))
	again := Swipe(card, "")
	again.Again = []api.Key{earlier}
	settle(m.b, api.Redemptions, again)
	wrong, _ := settle(m.a, api.Sales, sale("empty", api.SaleLine{Product: "ten"}))
	settle(m.b, api.Reversals, api.Reverse{Operation: wrong, Reason: "mistake"}, mei)
	settle(m.a, api.Coupons, api.ClaimCoupon{Who: who, Batch: "welcome"})
	_, closed := settle(m.b, api.DayCloses, api.CloseDay{Where: east, Day: today}, mei)
	Equal(m, closed.TopUps, 500_00)
	Equal(m, append(m.b.fate(first), m.a.fate(duplicate, repeat)...), []string{"confirmed", "confirmed", "refused possible_repeat"})
	return joined.Card, first, repeat
}

func TestADaysWorkAtTwoDesksComesBackWhicheverReconnectsFirst(t *testing.T) {
	for _, sellerFirst := range []bool{true, false} {
		t.Run(fmt.Sprint("seller first: ", sellerFirst), func(t *testing.T) {
			withBackup(t, func(m *mishap) {
				issued, first, repeat := m.workADay()
				cards, history := m.cards(card, "empty", issued), m.history()
				Equal(
					m,
					[]any{m.Left(card), m.Left("empty"), m.Left(issued), len(history)},
					[]any{api.Visits(8), api.Visits(0), api.Visits(9), 13},
				)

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

func TestWhatCannotBeRefilledGoesToAManagerOnceEveryDeskHasReported(t *testing.T) {
	withBackup(t, func(m *mishap) {
		m.Sell("empty", "ten") // by an integration
		orphan, _ := settle(m.a, api.Redemptions, Swipe("empty", ""))
		Do(m.Chain, api.ServiceEdits, api.Service{Code: "massage", Name: "Massage", Price: 250_00})
		dearer, _ := settle(m.a, api.Sales, sale(card, api.SaleLine{Service: "massage"}))
		m.restore()
		m.reconnect(m.a)
		m.awaitWaiting(2)
		queued := m.a.swipe("empty")
		time.Sleep(2 * time.Second) // several of the desk's passes
		Equal(m, []any{m.a.fate(orphan, dearer, queued), m.a.Status().Refilling}, []any{[]string{"confirmed", "confirmed", "queued"}, 2})

		m.reconnect(m.b)
		m.awaitRefill(m.a)
		Equal(m, m.a.fate(orphan, dearer, queued), []string{"refused no_visits_left", "refused not_refilled", "refused no_visits_left"})
		Equal(m, []int{len(underReview(m.Chain)), m.a.Status().NotRefilled}, []int{3, 2})
		m.awaitWaiting(0)
	})
}

func TestADeskThatNeverComesBackIsNotWaitedForEver(t *testing.T) {
	for name, giveUp := range map[string]func(m *mishap){
		"revoked":    func(m *mishap) { Do(m.Chain, api.Revocations, api.NamedToken{Name: m.b.Enrolment().Desk}) },
		"three days": func(m *mishap) { m.Pass(72 * time.Hour) },
	} {
		t.Run(name, func(t *testing.T) {
			withBackup(t, func(m *mishap) {
				settle(m.b, api.Sales, sale("empty", api.SaleLine{Product: "ten"}))
				orphan, _ := settle(m.a, api.Redemptions, Swipe("empty", ""))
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
		_, morning := settle(m.a, api.Redemptions, Swipe(card, ""))
		month := api.Product{Code: "month", Name: "Month", Price: 500_00, ValidDays: 30, Items: []api.Item{Facials(5)}}
		Do(m.Chain, api.Products, month)
		var line api.SaleLine
		for _, product := range Ask(m.Chain, api.GetCatalogue, api.Nothing{}).Products {
			if product.Code == month.Code {
				line = api.SaleLine{Product: product.Code, Version: product.Version}
			}
		}
		settle(m.b, api.Sales, sale(card, line)) // this pack would be used first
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
		settle(m.b, api.Redemptions, Swipe(card, ""))
		closing := client.Prepare(api.DayCloses, api.CloseDay{Where: api.Where{Branch: "east"}, Day: today, Counted: 5_00})
		mei, err := client.Ask(m.Context(), m.a.Client(), api.SignIns, api.SignIn{Staff: "mei", PIN: PIN})
		Check(m, err)
		closing.Staff = mei.Sign(closing.Digest())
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
		m.Member("lost")
		Check(m, copied.Refresh(context.Background()))
		for _, d := range []*desk{m.a, m.b} { // a queue waits for a roll call, so each takes a mark that the backup lacks
			d.cut()
			add(d, api.Members, api.NewMember{Name: "A"}, api.Who{})
			d.drain()
		}
		settle(m.a, api.Redemptions, Swipe(card, ""))
		m.restoreUnseen()
		m.reconnect(m.a, m.b)
		for range 5 { // until the new ledger is longer than the old
			settle(m.a, api.Members, api.NewMember{Name: "B"})
		}
		m.awaitRefill(m.a, m.b)
		Equal(m, []any{m.Left(card), m.a.Status().Restored != 0}, []any{api.Visits(9), true})

		_, had := copied.Card("lost")
		Check(m, copied.Refresh(context.Background()))
		_, has := copied.Card("lost")
		Equal(m, []bool{had, has}, []bool{true, false})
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
