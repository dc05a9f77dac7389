package journal_test

import (
	"fmt"
	"testing"

	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/hq-server/internal/journal"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// firstItem is written as anyone would write it, and panics while the member's lots are not loaded.
func firstItem(d *ledger.Draft) (ledger.Quantity, error) {
	return d.LotsOf(d.Holder(card).ID, ledger.Visits)[0].Remaining, nil
}

func TestARuleMayIndexIntoRowsThatAreNotLoadedYet(t *testing.T) {
	withJournal(t, journal.Options{}, func(b bench) {
		var left ledger.Quantity
		indexing := func() journal.Command {
			return rule(func(d *ledger.Draft) (err error) {
				left, err = firstItem(d)
				return err
			})
		}
		b.accept(indexing(), indexing()) // the second is rehearsed while the rows are missing
		Equal(b, left, 10)

		left = 0
		b.accept(edit(`UPDATE members SET phone = ''`)) // any edit empties the cache
		b.accept(indexing())
		Equal(b, left, 10)

		b.read(func(r store.Reading) error {
			seen, err := journal.Look(r, firstItem)
			Equal(b, seen, 10)
			return err
		})
	})
}

func TestALotIsInAListThatIsLoadedLaterInItsBatch(t *testing.T) {
	t.Parallel()
	lists := map[string]func(b bench, d *ledger.Draft) []ledger.Lot{
		"its member's": func(b bench, d *ledger.Draft) []ledger.Lot { return d.LotsOf(b.member, ledger.Points) },
		"its name's":   func(_ bench, d *ledger.Draft) []ledger.Lot { return d.Named("gift", ledger.Points) },
	}
	for name, list := range lists {
		t.Run(name, func(t *testing.T) {
			withJournal(t, journal.Options{}, func(b bench) {
				var inItsBatch, inTheNext ledger.Quantity
				lots := func(d *ledger.Draft) []ledger.Lot { return list(b, d) }
				b.accept(b.givePoints("gift", 7), summing(&inItsBatch, lots))
				b.accept(summing(&inTheNext, lots))
				Equal(b, inItsBatch, 7)
				Equal(b, inTheNext, 7)
			})
		})
	}
}

func TestTheRowsOfAWholeBatchAreLoadedTogether(t *testing.T) {
	withJournal(t, journal.Options{}, func(b bench) {
		var commands []journal.Command
		var firstIsDecided bool
		var missesSince int
		for i := range 20 {
			number := api.CardNumber(fmt.Sprint(2000 + i))
			b.Member(number, "ten")
			commands = append(commands, rule(func(d *ledger.Draft) error {
				d.LotsOf(d.Holder(number).ID, ledger.Visits)
				if d.Missed && firstIsDecided {
					missesSince++
				}
				firstIsDecided = firstIsDecided || (i == 0 && !d.Missed)
				return nil
			}))
		}
		b.accept(commands...)
		Equal(b, firstIsDecided, true)
		Equal(b, missesSince, 0)
	})
}

func TestRowsAreKeptForTheNextBatchUnlessTheCacheIsOff(t *testing.T) {
	t.Parallel()
	for _, noCache := range []bool{false, true} {
		t.Run(fmt.Sprint("no cache: ", noCache), func(t *testing.T) {
			withJournal(t, journal.Options{NoCache: noCache}, func(b bench) {
				var missed bool
				for range 3 {
					missed = false
					b.accept(rule(func(d *ledger.Draft) error {
						d.Holder(card)
						missed = missed || d.Missed
						return nil
					}))
				}
				Equal(b, missed, noCache)
			})
		})
	}
}

func TestWhatAnotherProcessWroteIsSeen(t *testing.T) {
	withJournal(t, journal.Options{}, func(b bench) {
		for left := ledger.Quantity(10); left > 7; left-- {
			// Several batches in a row have the journal guessing again by the time of the next swipe.
			for range 8 {
				Equal(b, b.holds(ledger.Visits), left)
			}
			Do(b.Chain, api.Redemptions, Swipe(card, api.Order(fmt.Sprint(left))))
		}
	})
}

func TestARuleSeesTheEditsOfItsBatchThoughItCameFirst(t *testing.T) {
	withJournal(t, journal.Options{}, func(b bench) {
		var blocked api.Instant
		looking := func() journal.Command {
			return rule(func(d *ledger.Draft) error {
				blocked = d.Holder(card).Blocked
				return nil
			})
		}
		b.accept(looking())
		b.accept(looking(), edit(`UPDATE cards SET blocked = 5`))
		Equal(b, blocked, 5)
	})
}
