package journal_test

import (
	"errors"
	"net/http"
	"testing"

	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/journal"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

func TestAKeyThatIsTwiceInOneBatchIsDecidedOnce(t *testing.T) {
	withJournal(t, journal.Options{}, func(b bench) {
		gift := b.givePoints("gift", 7)
		another := gift
		another.Fingerprint = []byte("another request")
		outcomes := b.RunTogether(gift, gift, another)
		Equal(b, outcomes[0].Replayed, false)
		Equal(b, outcomes[1].Replayed, true)
		Equal(b, outcomes[1].Body, outcomes[0].Body)
		Problem(b, outcomes[2].Fault, api.KeyReused)
		Equal(b, b.storedPoints(), 7)
	})
}

func TestOneBadCommandSparesItsNeighboursAndLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	for name, fail := range map[string]func(d *ledger.Draft, lot ledger.Lot) error{
		"it panics": func(*ledger.Draft, ledger.Lot) error { panic("a bug") },
		"it fails":  func(*ledger.Draft, ledger.Lot) error { return errors.New("a bug") },
		"it overdraws a lot, which only the database notices": func(d *ledger.Draft, lot ledger.Lot) error {
			d.Post(lot.ID, ledger.Used, -101, 0)
			return nil
		},
	} {
		t.Run(name, func(t *testing.T) {
			withJournal(t, journal.Options{}, func(b bench) {
				Equal(b, b.holds(ledger.Points), 0) // so that the member's lots are in the cache
				bad := rule(func(d *ledger.Draft) error {
					return fail(d, d.Open(ledger.Lot{Kind: ledger.Points, Member: b.member, Ref: "bad"}, ledger.Earned, 100, 0))
				})
				outcomes := b.RunTogether(b.givePoints("first", 1), bad, b.givePoints("last", 2))
				Check(b, outcomes[0].Fault)
				Problem(b, outcomes[1].Fault, api.Unavailable)
				Check(b, outcomes[2].Fault)
				Equal(b, b.holds(ledger.Points), 3)
				Equal(b, b.storedPoints(), 3)
			})
		})
	}
}

// endingIn is a command that gives points, and then returns a problem.
func (b bench) endingIn(problem *api.Problem) journal.Command {
	return rule(func(d *ledger.Draft) error {
		d.Open(ledger.Lot{Kind: ledger.Points, Member: b.member, Ref: "dropped"}, ledger.Earned, 100, 0)
		return problem
	})
}

func TestARefusalIsStoredWithoutItsEffects(t *testing.T) {
	withJournal(t, journal.Options{}, func(b bench) {
		refused := b.endingIn(api.NewProblem(api.SoldOut, "none is left"))
		first := b.RunTogether(refused)[0]
		Equal(b, first.Status, http.StatusConflict)

		refused.Rule = b.givePoints("gift", 7).Rule
		again := b.RunTogether(refused)[0]
		Equal(b, again.Body, first.Body)
		Equal(b, b.storedPoints(), 0)
	})
}

func TestAFaultIsNotStored(t *testing.T) {
	withJournal(t, journal.Options{}, func(b bench) {
		invalid := b.endingIn(api.BadField("points", "is too large"))
		Problem(b, b.RunTogether(invalid)[0].Fault, api.Invalid)

		invalid.Rule = b.givePoints("gift", 7).Rule
		b.accept(invalid)
		Equal(b, b.storedPoints(), 7)
	})
}

func TestOnlyOneEditOfABatchGetsAClaimAndNotOneThatRefuses(t *testing.T) {
	withJournal(t, journal.Options{}, func(b bench) {
		key := ledger.CloseClaim("2027-01-15", 1)
		got := map[api.Key]bool{}
		claiming := func(outcome error) journal.Command {
			command := edit("")
			command.Edit = func(e store.Edit) (journal.Result, error) {
				taken, err := e.Claim(key)
				Check(b, err)
				got[e.Op.Key] = taken
				return e.Op.Saved(), outcome
			}
			return command
		}
		refusing := claiming(api.NewProblem(api.DayNotBegun, "not yet"))
		first := claiming(nil)
		second := claiming(nil)
		b.RunTogether(refusing, first, second)
		Equal(b, got, map[api.Key]bool{refusing.Key: true, first.Key: true, second.Key: false})
		b.read(func(r store.Reading) error {
			stored, err := journal.Look(r, func(d *ledger.Draft) (ledger.Claim, error) { return d.Claim(key), nil })
			Equal(b, stored.Holder, first.Key)
			return err
		})
	})
}

// Starting a recovery writes no operation, so no unique key can tell a batch that its view is old.
func TestABatchThatGuessesNoticesARecoveryThatAnotherProcessBegan(t *testing.T) {
	withJournal(t, journal.Options{}, func(b bench) {
		b.accept(b.givePoints("before", 5))
		Check(b, b.db.Write(b.Context(), func(tx *db.Tx) error {
			state := ledger.Recovery{Open: true, Began: b.Instant()}
			return tx.Run(store.SaveRecovery(state.Awaiting(api.AwaitedDesk{Name: "east-1", Branch: "east"})))
		}))
		_, err := b.Submit(b.Context(), b.givePoints("after", 5))
		Problem(b, err, api.Recovering)
	})
}
