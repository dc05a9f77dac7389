package hq_test

import (
	"net/http"
	"os"
	"runtime"
	"strings"
	"testing"

	"example.com/punchcard/client"
	hq "example.com/punchcard/hq-server"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/hq-server/internal/db"
)

func failsWith(t testing.TB, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(strings.ToLower(err.Error()), words) {
		t.Fatalf("got %v, want an error about %q", err, words)
	}
}

func TestTheDatabaseRefusesToRewriteHistoryOrGoNegative(t *testing.T) {
	withCard(t, func(c *Chain) {
		for _, sql := range []string{`UPDATE entries SET value = 0`, `DELETE FROM entries`, `UPDATE operations SET status = 409`, `DELETE FROM audit`} {
			failsWith(c, execByHand(c, sql), "append-only")
		}
		failsWith(c, execByHand(c, `UPDATE lots SET remaining = -1`), "check constraint")
	})
}

func TestTheConditionalUpdateOutranksHQsMemory(t *testing.T) {
	withCard(t, func(c *Chain) {
		c.Damaged = true
		Do(c, api.Redemptions, Swipe(card, "1"))
		Check(c, execByHand(c, `UPDATE lots SET remaining = 0`))
		refused(c, c.Owner, api.Redemptions, Swipe(card, "2"), api.NoVisitsLeft)
		Equal(c, count(c, "redemptions"), 1)
	})
}

func TestACommandThatKeepsFailingSparesItsNeighbours(t *testing.T) {
	withChain(t, func(c *Chain) {
		c.Damaged = true
		c.Member(card, c.Product(api.Product{Items: []api.Item{Facials(0)}}))
		c.Member("broken", "ten")
		Check(c, execByHand(c, `UPDATE lots SET item = 9 WHERE id = 2`))
		fresh := secondHQ(c)
		faults := make(chan error, 10)
		outcomes, _ := atOnce(c, 100, func(i int) (*client.Client, client.Operation) {
			if i%10 == 0 {
				go func() {
					_, err := client.Do(c.Context(), fresh, api.Redemptions, Swipe("broken", ""))
					faults <- err
				}()
			}
			return fresh, client.Prepare(api.Redemptions, Swipe(card, api.Order(client.NewKey())))
		})
		Equal(c, outcomes, map[string]int{"Created": 100})
		for range cap(faults) {
			Problem(c, <-faults, api.Unavailable)
		}
		Equal(c, count(c, "operations WHERE kind = 'redemptions'"), 100)
	})
}

func TestAFullQueueIsToldToComeBack(t *testing.T) {
	t.Parallel()
	c := New(t, SQLite(t), Shanghai)
	ledger, err := hq.Open(t.Context(), c.Database, hq.Options{})
	Check(t, err)
	defer ledger.Close()
	const callers = 5000
	answers := make(chan *http.Response, callers)
	Check(t, byHand(c, func(*db.Tx) error { // holds the ledger's lock
		for range callers {
			request, err := http.NewRequestWithContext(
				t.Context(), "POST", "/v1/redemptions",
				strings.NewReader(`{"card":"1","service":"facial","branch":"east"}`),
			)
			Check(t, err)
			request.Header.Set(api.KeyHeader, string(client.NewKey()))
			go func() {
				response, _ := ledger.RoundTrip(request) //nolint:bodyclose // it is in memory
				answers <- response
			}()
		}
		first := <-answers
		Equal(t, first.Status, "503 Service Unavailable")
		Equal(t, first.Header.Get("Retry-After"), "1")
		return nil
	}))
	for range callers - 1 {
		<-answers
	}
}

func TestInitAndOpenChangeNothingTheyShouldNot(t *testing.T) {
	OnBothEngines(t, func(t *testing.T, database string) {
		_, err := hq.Open(t.Context(), database, hq.Options{})
		failsWith(t, err, "punchcard init")
		for words, chain := range map[string]api.Chain{
			"time zone": {Name: "A", Timezone: "Shanghai", Cutoff: "04:00", Currency: "CNY"},
			"cutoff":    {Name: "A", Timezone: "UTC", Cutoff: "25:00", Currency: "CNY"},
			"currency":  {Name: "A", Timezone: "UTC", Cutoff: "04:00", Currency: "RMB"},
			"name":      {Name: " ", Timezone: "UTC", Cutoff: "04:00", Currency: "CNY"},
		} {
			_, err := hq.Init(t.Context(), database, chain)
			failsWith(t, err, words)
		}
		c := New(t, database, Shanghai)
		_, err = hq.Init(t.Context(), database, Shanghai)
		failsWith(t, err, "already holds a chain")

		Check(t, execByHand(c, `INSERT INTO goose_db_version (version_id, is_applied) VALUES (999, TRUE)`))
		_, err = hq.Open(t.Context(), database, hq.Options{})
		failsWith(t, err, "newer punchcard")
	})
}

func TestOnlyItsOwnerCanReadTheDatabase(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows files take their folder's rights")
	}
	c := New(t, SQLite(t)+" 数据#?%20", Shanghai)
	for _, suffix := range []string{"", "-wal", "-shm"} {
		file, err := os.Stat(c.Database + suffix)
		Check(t, err)
		Equal(t, file.Mode().Perm(), 0o600)
	}
}

func TestSQLitesLogIsUsedAgainOnceItIsLong(t *testing.T) {
	t.Parallel()
	path := SQLite(t)
	database, err := db.Open(t.Context(), path, true)
	Check(t, err)
	defer database.Close()
	write := func(sql string) { Check(t, database.Write(t.Context(), func(tx *db.Tx) error { return tx.Exec(sql) })) }
	write(`CREATE TABLE ballast AS SELECT zeroblob(130000000)`)
	size := int64(0)
	Eventually(t, "a write that does not lengthen the log", func() bool {
		write(`INSERT INTO ballast VALUES (1)`)
		log, err := os.Stat(path + "-wal")
		Check(t, err)
		was := size
		size = log.Size()
		return size == was
	})
}
