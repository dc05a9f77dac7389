package outbox_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/punchcard/client"
	hq "example.com/punchcard/hq-server"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/outbox"
)

// A mishap is a chain with two desks and last night's backup, which it is about to need.
type mishap struct {
	*Chain
	a, b    *desk
	program api.Secret // an integration's token
	backup  string
	ledger  *hq.HQ // the restored one
	byHand  bool   // the backup is put back without `punchcard restore`, so HQ is not told
}

func withBackup(t *testing.T, test func(m *mishap)) {
	t.Helper()
	withDesk(t, func(c *Chain, d *desk) {
		m := &mishap{Chain: c, a: d, b: newDesk(c, 0)}
		c.Member("empty")
		c.Hire("mei", api.Manager, "east")
		m.program = Do(c, api.Tokens, api.NewToken{Name: "program", Scopes: []api.Scope{"read", "sell"}}).Secret
		Do(c, api.Batches, api.Batch{Code: "welcome", Name: "Welcome", Amount: 10_00, Total: 10, StartsOn: today, EndsOn: today})
		m.backUp()
		test(m)
	})
}

// backUp makes the backup that will be restored.
func (m *mishap) backUp() {
	m.backup = filepath.Join(m.TempDir(), "backup.db")
	_, err := hq.Backup(m.Context(), m.Database, m.backup)
	Check(m, err)
}

// restore cuts both desks off, and an hour later has a new HQ with the backup's ledger.
func (m *mishap) restore() {
	m.a.cut()
	m.b.cut()
	m.restoreUnseen()
}

func (m *mishap) restoreUnseen() {
	database := m.putBack()
	m.Pass(time.Hour)
	ledger, err := hq.Open(m.Context(), database, hq.Options{Now: m.Now, Log: m.Logger})
	Check(m, err)
	m.ledger = ledger
	original := m.Owner
	m.Owner = client.Through(ledger, api.Credentials{})
	var jobs sync.WaitGroup
	jobs.Go(func() { ledger.RunJobs(m.Context()) })
	m.Cleanup(func() {
		jobs.Wait()
		m.a.stop()
		m.b.stop()
		Equal(m, Ask(m.Chain, api.GetReconciliation, api.Nothing{}).Differences, []api.Difference{})
		ledger.Close()
		m.Owner = original
	})
}

// putBack makes a database of the backup, on the chain's own engine.
func (m *mishap) putBack() (database string) {
	database = SQLite(m)
	onPostgres := strings.HasPrefix(m.Database, "postgres")
	if !m.byHand {
		if onPostgres {
			database = Postgres(m)
		}
		_, err := hq.Restore(m.Context(), database, m.backup, false)
		Check(m, err)
		return database
	}
	_, err := hq.Backup(m.Context(), m.backup, database)
	Check(m, err)
	if onPostgres {
		url := Postgres(m)
		_, err = hq.Move(m.Context(), database, url)
		Check(m, err)
		return url
	}
	return database
}

func (m *mishap) signIn(d *desk) api.Session {
	mei, err := client.Ask(m.Context(), d.Client(), api.SignIns, api.SignIn{Staff: "mei", PIN: PIN})
	Check(m, err)
	return mei
}

func (m *mishap) recovery() api.Recovery { return Ask(m.Chain, api.GetRecovery, api.Nothing{}) }

func (m *mishap) awaitRecovered() {
	m.Helper()
	Eventually(m, "HQ has recovered", func() bool { return !m.recovery().Recovering })
}

// awaitOffers returns once HQ has answered a desk's waiting refill afresh.
func (m *mishap) awaitOffers(d *desk) {
	m.Helper()
	offered := d.Refills.Load()
	Eventually(m, "it has been offered since", func() bool { return d.Refills.Load() > offered+1 })
}

// goOnWithout has the owner end the wait for a desk, and returns once the other desk knows.
func (m *mishap) goOnWithout(late, other *desk) {
	m.Helper()
	Do(m.Chain, api.RecoverySteps, api.RecoveryStep{Without: []api.TokenName{late.Enrolment().Desk}})
	m.reconnect(other)
	m.awaitRecovered()
	Eventually(m, "the desk goes on", func() bool { return other.Status().Reachable() })
}

func (m *mishap) reconnect(desks ...*desk) {
	for _, d := range desks {
		m.lead(d)
		d.await(outbox.Online)
	}
}

// lead has a desk's line end at the restored HQ.
func (m *mishap) lead(d *desk) {
	d.Break(func(w http.ResponseWriter, r *http.Request, _ http.Handler) { m.ledger.ServeHTTP(w, r) })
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

// decide makes an operation at a desk, signed by whoever is given, and waits for its verdict.
func decide[Request, Result any](d *desk, route api.Route[Request, Result], request Request, by ...api.Session) (api.Key, Result) {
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
			event.Position = ""
			event.ReceivedAt = 0
			if event.Source == api.FromDesk {
				events[event.ID] = event
			}
		}
	}
	return events
}
