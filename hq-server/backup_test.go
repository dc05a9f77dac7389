package hq_test

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"example.com/punchcard/client"
	hq "example.com/punchcard/hq-server"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

func backUp(c *Chain) (file string) {
	c.Helper()
	file = filepath.Join(c.TempDir(), "backup.db")
	_, err := hq.Backup(c.Context(), c.Database, file)
	Check(c, err)
	return file
}

// servedFrom is the chain as another database has it.
func servedFrom(c *Chain, database string) *Chain {
	other := *c
	other.Database = database
	other.Credentials.Address = other.Serve(hq.Network{})
	other.Use(c.Credentials.Token)
	return &other
}

func bytesOf(t testing.TB, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	Check(t, err)
	return data
}

func namesIn(t testing.TB, dir string) (names []string) {
	t.Helper()
	files, err := os.ReadDir(dir)
	Check(t, err)
	for _, file := range files {
		names = append(names, file.Name())
	}
	return names
}

func TestABackupMadeUnderLoadRestoresToEitherEngine(t *testing.T) {
	withChain(t, func(c *Chain) {
		var file string
		swipeThrough(c, func() { file = backUp(c) })
		Equal(c, namesIn(c, filepath.Dir(file)), []string{"backup.db"})
		original := Ask(c, api.GetEvents, api.After{}).Items
		for _, database := range []string{SQLite(c), Postgres(c)} {
			contents, err := hq.Restore(c.Context(), database, file, false)
			Check(c, err)
			restored := servedFrom(c, database)
			Equal(c, contents.Differences, 0)
			Equal(c, count(restored, "operations"), int(contents.Operations))
			Equal(c, Ask(restored, api.GetEvents, api.After{}).Items, original)
			Equal(c, restored.Left(card), api.Visits(1_000_000-count(restored, "redemptions")))
		}
	})
}

func TestAMoveKeepsEveryKeyTokenAndPIN(t *testing.T) {
	t.Parallel()
	c := New(t, SQLite(t), Shanghai)
	target := Postgres(t)
	c.Member(card, "ten")
	c.Hire("mei", api.Manager, "east")
	till, _ := enrol(c, "east")
	charged := client.Prepare(api.Redemptions, Swipe(card, "1"))
	cancelled := client.Prepare(api.Redemptions, Swipe(card, "2"))
	first := send(c, c.Owner, charged)
	Do(c, api.Reversals, reverse(cancelled.Key))
	_, err := hq.Move(t.Context(), c.Database, target)
	failsWith(t, err, "stop `punchcard serve` first")

	stopped := backUp(c)
	contents, err := hq.Move(t.Context(), stopped, target)
	Check(t, err)
	moved := servedFrom(c, target)
	first.Replayed = true
	till.Address = moved.Credentials.Address
	Equal(t, send(moved, moved.Owner, charged), first)
	Equal(t, send(moved, moved.Owner, cancelled).Refusal().Code, api.Cancelled)
	Equal(t, Do(moved, api.Redemptions, Swipe(card, "1")).Original, charged.Key)
	Equal(t, *Do(moved, api.Redemptions, Swipe(card, "3")).Remaining, 8)
	signIn(moved, client.New(till), "mei")

	_, err = hq.Open(t.Context(), stopped, hq.Options{})
	failsWith(t, err, "no such database")
	_, err = hq.Move(t.Context(), contents.SetAside, target)
	failsWith(t, err, "already holds a chain")
	Equal(t, moved.Left(card), 8)
}

func TestACopyThatReadsBackDifferentlyIsNotKept(t *testing.T) {
	t.Parallel()
	c := New(t, SQLite(t), Shanghai)
	c.Member(card, "ten")
	target := &Chain{TB: t, Database: Postgres(t)}
	Check(t, execByHand(target, `CREATE FUNCTION shave() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.remaining = 9; RETURN NEW; END'`))
	Check(t, execByHand(target, `CREATE TRIGGER shave BEFORE INSERT ON lots FOR EACH ROW EXECUTE FUNCTION shave()`))
	file := backUp(c)
	_, err := hq.Move(t.Context(), file, target.Database)
	failsWith(t, err, "copying lots")
	Equal(t, count(target, "chain"), 0)
	Equal(t, slices.Contains(namesIn(t, filepath.Dir(file)), "backup.db"), true)
}

func TestNothingOverwritesALedger(t *testing.T) {
	withCard(t, func(c *Chain) {
		file := backUp(c)
		Do(c, api.Redemptions, Swipe(card, ""))
		_, err := hq.Backup(c.Context(), c.Database, file)
		failsWith(c, err, "already exists")
		_, err = hq.Restore(c.Context(), c.Database, file, true)
		Equal(c, err != nil, true)
		Equal(c, c.Left(card), 9)

		stopped := backUp(c)
		_, err = hq.Restore(c.Context(), stopped, file, false)
		failsWith(c, err, "--replace")
		contents, err := hq.Restore(c.Context(), stopped, file, true)
		Check(c, err)
		Equal(c, servedFrom(c, stopped).Left(card), 10)
		Equal(c, servedFrom(c, contents.SetAside).Left(card), 9)
	})
}

func TestARestoreDoesNotPlayTheOldLedgersLog(t *testing.T) {
	t.Parallel()
	c := New(t, SQLite(t), Shanghai)
	c.Member(card, "ten")
	file := backUp(c)
	crashed := SQLite(t)
	Do(c, api.Redemptions, Swipe(card, ""))
	Check(t, os.WriteFile(crashed+"-wal", bytesOf(t, c.Database+"-wal"), 0o600))
	_, err := hq.Restore(t.Context(), crashed, file, true)
	Check(t, err)
	Equal(t, servedFrom(c, crashed).Left(card), 10)
}

func TestABadBackupIsRefusedAndChangesNothing(t *testing.T) {
	t.Parallel()
	c := New(t, SQLite(t), Shanghai)
	c.Member(card, "ten")
	ledger := backUp(c)
	newer := &Chain{TB: t, Database: backUp(c)}
	Check(t, execByHand(newer, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, TRUE)`))
	good := bytesOf(t, ledger)
	lastCard := bytes.LastIndex(good, []byte(card+card))
	for name, bad := range map[string][]byte{
		"empty": {}, "text": []byte("card,name\n"), "cut short": good[:len(good)/2], "newer": bytesOf(t, newer.Database),
		"a page zeroed": slices.Concat(good[:8192], make([]byte, 4096), good[12288:]),
		"a key altered": slices.Concat(good[:lastCard], []byte("9"), good[lastCard+1:]),
	} {
		file := filepath.Join(t.TempDir(), "bad.db")
		Check(t, os.WriteFile(file, bad, 0o600))
		if _, err := hq.Restore(t.Context(), ledger, file, true); err == nil {
			t.Fatal("restored a backup that is", name)
		}
		Equal(t, bytes.Equal(bytesOf(t, ledger), good) && bytes.Equal(bytesOf(t, file), bad), true)
		Equal(t, namesIn(t, filepath.Dir(ledger)), []string{"backup.db", "backup.db-lock"})
	}
}

func TestANewerDatabaseIsNotMigrated(t *testing.T) {
	t.Parallel()
	newer := &Chain{TB: t, Database: backUp(New(t, SQLite(t), Shanghai))}
	// Without its own migrations, the database would invite this version's.
	Check(t, execByHand(newer, `UPDATE goose_db_version SET version_id = version_id + 900 WHERE version_id > 2`))
	before := bytesOf(t, newer.Database)
	_, err := hq.Open(t.Context(), newer.Database, hq.Options{})
	failsWith(t, err, "newer punchcard")
	Equal(t, bytes.Equal(bytesOf(t, newer.Database), before), true)
}

func TestBackupsRotateOnlyWhileTheBooksAgree(t *testing.T) {
	t.Parallel()
	c := New(t, SQLite(t), Shanghai)
	c.Member(card, "ten")
	schedule := hq.Schedule{Dir: t.TempDir(), Every: time.Millisecond, Keep: 2}
	for _, name := range []string{"backup-20200101-000000.000.db", "backup-20200102-000000.000.db.draft-1", "mine.db"} {
		Check(t, os.WriteFile(filepath.Join(schedule.Dir, name), nil, 0o600))
	}
	ledger, err := hq.Open(t.Context(), c.Database, hq.Options{Log: c.Logger})
	Check(t, err)
	defer ledger.Close()
	makeThree := func() []string {
		ctx, stop := context.WithCancel(t.Context())
		seen := map[time.Time]bool{}
		go func() {
			defer stop()
			for len(seen) <= 3 && ctx.Err() == nil {
				seen[schedule.Latest()] = true
				time.Sleep(time.Millisecond)
			}
		}()
		ledger.KeepBackups(ctx, schedule)
		return namesIn(t, schedule.Dir)
	}
	kept := makeThree()
	Equal(t, len(kept), 3)
	Equal(t, kept[0] > "backup-2021", true)
	Equal(t, kept[len(kept)-1], "mine.db")

	c.Damaged = true
	Check(t, execByHand(c, `UPDATE lots SET remaining = 7`))
	Equal(t, makeThree()[:2], kept[:2])
}
