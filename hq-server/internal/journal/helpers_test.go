package journal_test

import (
	"log/slog"
	"net/http"
	"testing"

	"github.com/prometheus/client_golang/prometheus"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/journal"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

func TestMain(m *testing.M) { Main(m) }

const card api.CardNumber = "1001"

// A bench is a journal beside a chain's own HQ, which to it is another process.
// The chain has one member, who has 10 facials.
type bench struct {
	*Chain
	*journal.Journal
	db     *db.DB
	member ledger.MemberID
}

func withJournal(t *testing.T, options journal.Options, test func(b bench)) {
	t.Helper()
	OnBothEngines(t, func(t *testing.T, database string) {
		c := New(t, database, Shanghai)
		c.Member(card, "ten")
		opened, err := db.Open(t.Context(), database, false)
		Check(t, err)
		defer opened.Close()
		options := options
		options.Now = c.Now
		options.Log = slog.New(slog.DiscardHandler) // some tests fail a command on purpose
		options.Metrics = prometheus.NewRegistry()
		b := bench{Chain: c, Journal: journal.Start(opened, &store.Cache{}, options), db: opened}
		defer b.Close()
		b.read(func(r store.Reading) error {
			holder, err := store.HolderOf(r.Tx, card)
			b.member = holder.ID
			return err
		})
		test(b)
	})
}

func (b bench) read(work func(store.Reading) error) {
	b.Helper()
	Check(b, b.db.Read(b.Context(), func(tx *db.Tx) error {
		catalogue, err := new(store.Cache).Current(tx)
		if err != nil {
			return err
		}
		return work(store.Reading{Catalogue: catalogue, Tx: tx, Now: b.Instant()})
	}))
}

// rule is a command under a new key.
func rule(decide func(d *ledger.Draft) error) journal.Command {
	return journal.Command{
		Key: client.NewKey(), Kind: "tests", Fingerprint: []byte("test"), Actor: ledger.Actor{Source: api.FromIntegration},
		Rule: func(d *ledger.Draft) (journal.Result, error) { return d.Op.Saved(), decide(d) },
	}
}

// edit is a command of one statement, under a new key.
func edit(sql string, args ...any) journal.Command {
	command := rule(nil)
	command.Rule = nil
	command.Edit = func(e store.Edit) (journal.Result, error) { return e.Op.Saved(), e.Tx.Exec(sql, args...) }
	return command
}

// accept runs commands as one batch. Each must be accepted.
func (b bench) accept(commands ...journal.Command) {
	b.Helper()
	for _, outcome := range b.RunTogether(commands...) {
		Check(b, outcome.Fault)
		Equal(b, outcome.Status, http.StatusCreated)
	}
}

// givePoints reads nothing, so it is decided before any of the member's rows is loaded.
func (b bench) givePoints(ref ledger.Ref, points ledger.Quantity) journal.Command {
	return rule(func(d *ledger.Draft) error {
		d.Open(ledger.Lot{Kind: ledger.Points, Member: b.member, Ref: ref}, ledger.Earned, points, 0)
		return nil
	})
}

// summing is a command that notes what some lots hold, as its last run saw them.
func summing(into *ledger.Quantity, lots func(d *ledger.Draft) []ledger.Lot) journal.Command {
	return rule(func(d *ledger.Draft) error {
		*into = ledger.Sum(lots(d))
		return nil
	})
}

// holds is what the member has of a kind, as a rule in a batch of its own sees it.
func (b bench) holds(kind ledger.LotKind) (sum ledger.Quantity) {
	b.Helper()
	b.accept(summing(&sum, func(d *ledger.Draft) []ledger.Lot { return d.LotsOf(b.member, kind) }))
	return sum
}

// storedPoints is what the database says, through the other HQ.
func (b bench) storedPoints() api.Points {
	return Ask(b.Chain, api.GetCard, api.CardQuery{Number: card}).Points.Available
}
