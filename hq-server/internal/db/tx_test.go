package db_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/hq-server/internal/db"
)

func appendToName(text string) db.Step {
	return db.Statement(`UPDATE things SET name = name || $1`, text)
}

func priceIn(tx *db.Tx) (price amount, err error) {
	_, err = tx.Get([]any{&price}, `SELECT price FROM things WHERE id = 1`)
	return price, err
}

func TestFinallyRunsItsStepsLastAndInOrder(t *testing.T) {
	onBothEngines(t, func(f fixture) {
		f.write(addThing.Of(things(1)))
		Check(f, f.Write(f.Context(), func(tx *db.Tx) error {
			tx.Finally(appendToName(" c"), appendToName(" d"))
			tx.Finally(appendToName(" e"))
			return tx.Run(appendToName(" a"), appendToName(" b"))
		}))
		Equal(f, f.stored()[0].Name, "thing 1 a b c d e")
	})
}

func TestAnErrorRollsTheTransactionBack(t *testing.T) {
	onBothEngines(t, func(f fixture) {
		changedMind := errors.New("changed my mind")
		err := f.Write(f.Context(), func(tx *db.Tx) error {
			Check(f, tx.Run(addThing.Of(things(2)[:1])))
			tx.Finally(addThing.Of(things(2)[1:]))
			return changedMind
		})
		if !errors.Is(err, changedMind) {
			f.Fatalf("got %v, want the work's own error", err)
		}
		f.write(addThing.Of(things(1))) // on the same connection
		Equal(f, f.stored(), things(1))
	})
}

func TestAPanicRollsTheTransactionBackAndFreesTheLock(t *testing.T) {
	onBothEngines(t, func(f fixture) {
		var recovered any
		func() {
			defer func() { recovered = recover() }()
			_ = f.Write(f.Context(), func(tx *db.Tx) error {
				Check(f, tx.Run(addThing.Of(things(2))))
				panic("a bug")
			})
		}()
		Equal(f, recovered, any("a bug"))
		f.write(addThing.Of(things(1)))
		Equal(f, f.stored(), things(1))
	})
}

func TestAFailedStatementEndsTheTransactionEvenIfItsErrorIsIgnored(t *testing.T) {
	onBothEngines(t, func(f fixture) {
		err := f.Write(f.Context(), func(tx *db.Tx) error {
			Check(f, tx.Run(addThing.Of(things(1))))
			_ = tx.Run(addThing.Of(things(1)))
			failsWith(f, tx.Run(addThing.Of(things(2)[1:])), "unique")
			return nil
		})
		failsWith(f, err, "unique")
		Equal(f, f.stored(), things(0))
	})
}

func TestAFailedStatementNamesItselfButNotItsArguments(t *testing.T) {
	const phone = "13800138000"
	private := things(1)
	private[0].Name = phone
	harmless := db.Statement(`UPDATE things SET sold = TRUE`)
	asNumber := func(row db.Row) error { return row.Scan(new(int)) }
	onBothEngines(t, func(f fixture) {
		f.write(addThing.Of(private))
		for name, failing := range map[string]db.Step{
			"INTO things (id, shelf":   addThing.Of(private),
			"things SET price = price": reprice.Of([]repricing{{id: 2}}),
			"digest FROM things WHERE": thingByID.None([]int64{1}),
			"UPDATE things SET colour": db.Statement("UPDATE things\n\t\tSET colour = $1", phone),
			"SELECT digest FROM":       db.Query(asNumber, `SELECT digest FROM things WHERE name = $1`, phone),
		} {
			err := f.try(harmless, addThing.Of(nil), failing, harmless)
			failsWith(f, err, name)
			if strings.Contains(err.Error(), phone) {
				f.Errorf("the error quotes an argument: %v", err)
			}
		}
	})
}

func TestAnErrorFromAScanCanBeRecognised(t *testing.T) {
	onBothEngines(t, func(f fixture) {
		enough := errors.New("enough")
		later := db.Query(func(db.Row) error { panic("a row was scanned after the error") }, `SELECT 2`)
		err := f.try(addThing.Of(things(1)), db.Query(func(db.Row) error { return enough }, `SELECT 1`), later)
		if !errors.Is(err, enough) {
			f.Fatalf("got %v, want the scan's own error", err)
		}
		f.write(addThing.Of(things(1)))
	})
}

func TestAWriteIsCommittedEvenIfItsCallerHasGone(t *testing.T) {
	onBothEngines(t, func(f fixture) {
		ctx, cancel := context.WithCancel(f.Context())
		defer cancel()
		Check(f, f.Write(ctx, func(tx *db.Tx) error {
			cancel()
			return tx.Run(addThing.Of(things(1)))
		}))
		Equal(f, f.stored(), things(1))
	})
}

func TestAReadKeepsItsSnapshotAndHoldsUpNoWriter(t *testing.T) {
	onBothEngines(t, func(f fixture) {
		f.write(addThing.Of(things(1)))
		Check(f, f.Read(f.Context(), func(tx *db.Tx) error {
			before, err := priceIn(tx)
			Check(f, err)
			f.write(db.Statement(`UPDATE things SET price = 7`))
			after, err := priceIn(tx)
			Equal(f, after, before)
			return err
		}))
		Equal(f, f.stored()[0].Price, 7)
	})
}

func TestOnlyItsOwnTransactionSeesAWriteBeforeTheCommit(t *testing.T) {
	onBothEngines(t, func(f fixture) {
		Check(f, f.Write(f.Context(), func(tx *db.Tx) error {
			Check(f, tx.Run(addThing.Of(things(1))))
			Equal(f, f.stored(), things(0))
			price, err := priceIn(tx)
			Equal(f, price, 100)
			return err
		}))
	})
}

func TestAReadCannotWrite(t *testing.T) {
	onBothEngines(t, func(f fixture) {
		err := f.Read(f.Context(), func(tx *db.Tx) error { return tx.Run(addThing.Of(things(1))) })
		if err == nil {
			f.Error("a read was allowed to insert a row")
		}
		Equal(f, f.stored(), things(0))
	})
}

// Each writer reads the price and then stores one more, so if they overlapped one step would be lost.
func TestWritersExcludeEachOtherWithinAProcessAndBetweenProcesses(t *testing.T) {
	raise := func(process fixture, meanwhile func()) error {
		return process.Write(process.Context(), func(tx *db.Tx) error {
			price, err := priceIn(tx)
			if err != nil {
				return err
			}
			meanwhile()
			return tx.Exec(`UPDATE things SET price = $1`, price+1)
		})
	}
	onBothEngines(t, func(f fixture) {
		f.write(addThing.Of(things(1)))
		for _, rival := range []fixture{f, open(f.T, f.target)} {
			rival.write(db.Statement(`UPDATE things SET price = 0`))
			var rivalWrite sync.WaitGroup
			var rivalErr error
			err := raise(f, func() {
				rivalHasRead := make(chan struct{})
				rivalWrite.Go(func() { rivalErr = raise(rival, func() { close(rivalHasRead) }) })
				select {
				case <-rivalHasRead:
					f.Error("a second writer read the price while the first held the lock")
				case <-time.After(200 * time.Millisecond): // nothing signals that it is waiting
				}
			})
			rivalWrite.Wait()
			Check(f, err)
			Check(f, rivalErr)
			Equal(f, f.stored()[0].Price, 2)
		}
	})
}

func TestJSONIsStoredAsTextAndReadBack(t *testing.T) {
	onBothEngines(t, func(f fixture) {
		f.write(addThing.Of(things(1)))
		f.write(db.Statement(`UPDATE things SET name = $1`, db.JSON{Of: map[string]int{"visits": 3}}))
		Equal(f, f.stored()[0].Name, `{"visits":3}`)
		asJSON := func(m *map[string]int) []any { return []any{&db.JSON{Of: m}} }
		Equal(f, all(f, asJSON, `SELECT name FROM things`), []map[string]int{{"visits": 3}})
	})
}

func TestADatabaseFromALaterReleaseIsRefused(t *testing.T) {
	onBothEngines(t, func(f fixture) {
		f.write(db.Statement(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, TRUE)`))
		_, err := db.Open(f.Context(), f.target, false)
		failsWith(f, err, "from a newer Punchcard (format 999")
	})
}

func TestAMissingFileIsMadeOnlyOnRequest(t *testing.T) {
	_, err := db.Open(t.Context(), SQLite(t), false)
	if !errors.Is(err, db.ErrMissing) {
		t.Fatalf("got %v, want %v", err, db.ErrMissing)
	}
}
