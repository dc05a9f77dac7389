package main

import (
	"encoding/json"
	"flag"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/jackc/pgx/v5"

	"example.com/punchcard/client"
	hq "example.com/punchcard/hq-server"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/outbox"
)

// A release that changes a format adds its own folder, and never touches an earlier one:
//
//	go test ./cmd/punchcard -run StoreThisRelease -release v0.2.0
var releasing = flag.String("release", "", "store this release's files under testdata")

// kept is what a release's files need beside themselves.
type kept struct {
	Token   api.Secret
	Swipe   client.Operation
	Verdict string
}

func TestStoreThisReleasesFiles(t *testing.T) {
	if *releasing == "" {
		t.Skip("it only runs with -release")
	}
	dir := filepath.Join("testdata", *releasing)
	east := api.Where{Branch: "east"}
	Check(t, os.MkdirAll(dir, 0o755))
	c := New(t, SQLite(t), Shanghai)
	who := api.Who{Card: "007"}
	c.Hire("amy", api.Cashier, "east")
	c.Member(who.Card, "ten")
	Do(c, api.TopUps, api.TopUp{Who: who, Where: east, Cash: 200_00, Bonus: new(api.Money(50_00))})
	Do(c, api.Earnings, api.Earn{Who: who, Where: east, Points: 120})
	Do(c, api.Holds, api.NewHold{Who: who, Where: east, Stake: api.Stake{Points: 20}})
	Do(c, api.Batches, api.Batch{Code: "new", Name: "New", Amount: 5_00, Total: 9, StartsOn: "2027-01-01", EndsOn: "2027-12-31"})
	Do(c, api.Coupons, api.ClaimCoupon{Who: who, Batch: "new"})
	Do(c, api.GoodsAdditions, api.Goods{Code: "oil", Name: "Oil", Price: 30_00})
	Do(c, api.StockReceipts, api.ReceiveStock{Where: east, Goods: "oil", Count: 5})
	k := kept{Token: c.Credentials.Token, Swipe: client.Prepare(api.Redemptions, Swipe(who.Card, "A"))}
	verdict, err := c.Owner.Send(t.Context(), k.Swipe)
	Check(t, err)
	Do(c, api.DayCloses, api.CloseDay{Where: east, Day: "2027-01-15", Counted: 1200_00})
	storeDesk(c, filepath.Join(dir, "desk"), k.Swipe.Key)

	k.Verdict = string(verdict.Body)
	text, err := json.MarshalIndent(k, "", "  ")
	Check(t, err)
	Check(t, os.WriteFile(filepath.Join(dir, "kept.json"), text, 0o644))
	ledger, err := hq.Open(t.Context(), c.Database, hq.Options{Now: c.Now})
	Check(t, err)
	defer ledger.Close()
	Check(t, ledger.AddUpTotals(t.Context()))
	_, err = hq.Backup(t.Context(), c.Database, filepath.Join(dir, "hq.db"))
	Check(t, err)
	postgres := Postgres(t)
	scratch := SQLite(t) // a restore would begin a recovery, and a move renames its file
	_, err = hq.Backup(t.Context(), c.Database, scratch)
	Check(t, err)
	_, err = hq.Move(t.Context(), scratch, postgres)
	Check(t, err)
	dump, err := exec.CommandContext(t.Context(), "pg_dump", "--inserts", "--no-owner", postgres).Output()
	Check(t, err)
	forPsql := regexp.MustCompile(`(?m)^(\\.*|--.*|)\n`)
	Check(t, os.WriteFile(filepath.Join(dir, "postgres.sql"), forPsql.ReplaceAll(dump, nil), 0o644))
}

// storeDesk leaves a signed swipe in the queue.
func storeDesk(c *Chain, dir string, earlier api.Key) {
	box, err := outbox.Open(dir, outbox.Options{Clock: c.Now})
	Check(c, err)
	Check(c, box.Enrol(c.Context(), c.Code("east")))
	session, err := client.Ask(c.Context(), box.Client(), api.SignIns, api.SignIn{Staff: "amy", PIN: PIN})
	Check(c, err)
	swipe := Swipe("007", "")
	swipe.At = new(c.Instant())
	swipe.Again = []api.Key{earlier}
	entry := outbox.Entry{Operation: client.Prepare(api.Redemptions, swipe), Who: swipe.Who, At: c.Instant()}
	entry.Staff = session.Sign(entry.Digest())
	Check(c, box.Add(entry))
	Check(c, box.Close())
	Check(c, os.Remove(filepath.Join(dir, "desk.lock")))
}

func TestEveryReleasesFilesOpenWhole(t *testing.T) {
	releases, _ := filepath.Glob("testdata/v*")
	Equal(t, len(releases) > 0, true)
	for _, release := range releases {
		t.Run(filepath.Base(release), func(t *testing.T) {
			OnBothEngines(t, func(t *testing.T, database string) {
				dir := t.TempDir()
				Check(t, os.CopyFS(dir, os.DirFS(release)))
				if filepath.IsAbs(database) {
					database = filepath.Join(dir, "hq.db")
				} else {
					loadDump(t, database, filepath.Join(dir, "postgres.sql"))
				}
				openWhole(t, database, dir)
			})
		})
	}
}

func loadDump(t *testing.T, database, path string) {
	dump, err := os.ReadFile(path)
	Check(t, err)
	conn, err := pgx.Connect(t.Context(), database)
	Check(t, err)
	defer conn.Close(t.Context())
	_, err = conn.Exec(t.Context(), string(dump))
	Check(t, err)
}

func openWhole(t *testing.T, database, dir string) {
	var k kept
	text, err := os.ReadFile(filepath.Join(dir, "kept.json"))
	Check(t, err)
	Check(t, json.Unmarshal(text, &k))
	c := &Chain{TB: t, Clock: &Clock{}, Database: database}
	c.Set("2027-01-15T10:50:00+08:00")
	c.Credentials.Address = c.Serve(hq.Network{})
	c.Use(k.Token)

	again, err := c.Owner.Send(t.Context(), k.Swipe)
	Check(t, err)
	Equal(t, again.Replayed, true)
	Equal(t, string(again.Body), k.Verdict)
	card := Ask(c, api.GetMembers, api.MemberQuery{Text: "zs"}).Items[0]
	Equal(t, card.Wallet, api.Wallet{Cash: 200_00, Bonus: 50_00})
	Equal(t, card.Points, api.PointsBalance{Total: 120, Available: 100})
	Equal(t, card.Coupons[0].State, api.Unused)
	Equal(t, c.Left("007"), 9)
	Equal(t, Ask(c, api.GetGoods, api.GoodsQuery{Code: "oil"}).Stock, map[api.BranchCode]api.Count{"east": 5})

	moved := func(api.Address) http.RoundTripper { return movedTo(c.Credentials.URL) }
	box, err := outbox.Open(filepath.Join(dir, "desk"), outbox.Options{Clock: c.Now, Transport: moved})
	Check(t, err)
	defer box.Close()
	Equal(t, box.Status().Queued, 1)
	defer background(t.Context(), box.Run)()
	Eventually(t, "the queue is sent", func() bool { return box.Status().Queued == 0 })
	rows := c.Redemptions("2027-01-15")
	day := Ask(c, api.GetSummary, api.SummaryQuery{Day: "2027-01-15", Branch: "east"})
	Equal(t, c.Left("007"), 8)
	Equal(t, rows[1].Staff, "amy")
	Equal(t, rows[1].Unverified, false)
	Equal(t, day.Close.Cash(), 1200_00)
	Equal(t, day.Additions.Redemptions.Value, 100_00)
	Equal(t, Ask(c, api.GetReconciliation, api.Nothing{}).Differences, []api.Difference{})
}

// movedTo reaches HQ, which no longer has the port that the desk enrolled with.
type movedTo string

func (address movedTo) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.URL.Host = string(address[len("http://"):])
	return http.DefaultTransport.RoundTrip(r)
}
