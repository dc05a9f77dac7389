package hq_test

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"example.com/punchcard/client"
	hq "example.com/punchcard/hq-server"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

func onServer(c *Chain, server *Cluster, sql string) []string {
	c.Helper()
	answer, err := server.Ask(sql)
	Check(c, err)
	return answer
}

func awaitReadiness(c *Chain, status int) {
	c.Helper()
	Eventually(c, fmt.Sprint("/readyz answers ", status), func() bool { return raw(c, "", "GET", "/readyz", "").status == status })
}

// swipeThrough redeems from 8 callers, who retry as they should, before, during and
// after an event. Each confirmed swipe must then have been charged exactly once.
func swipeThrough(c *Chain, event func()) {
	const visits = 1_000_000
	c.Member(card, c.Product(api.Product{Items: []api.Item{Facials(visits)}}))
	var confirmed atomic.Int64
	var stopping atomic.Bool
	var callers sync.WaitGroup
	for range 8 {
		callers.Go(func() {
			for !stopping.Load() && c.Context().Err() == nil {
				op := client.Prepare(api.Redemptions, Swipe(card, api.Order(client.NewKey())))
				verdict, err := c.Owner.Send(c.Context(), op)
				for ; err != nil && c.Context().Err() == nil; verdict, err = c.Owner.Send(c.Context(), op) {
					time.Sleep(20 * time.Millisecond)
				}
				if verdict.Status == http.StatusCreated {
					confirmed.Add(1)
				}
			}
		})
	}
	for _, then := range []func(){event, func() { stopping.Store(true) }} {
		from := confirmed.Load()
		Eventually(c, "swipes are confirmed", func() bool { return confirmed.Load() > from+200 })
		then()
	}
	callers.Wait()
	Equal(c, c.Left(card), api.Visits(visits-confirmed.Load()))
}

func TestHQRidesOutADatabaseRestart(t *testing.T) {
	t.Parallel()
	server := OwnPostgres(t)
	c := New(t, server.URL(), Shanghai)
	swipeThrough(c, func() {
		server.Stop()
		awaitReadiness(c, http.StatusServiceUnavailable)
		Equal(c, raw(c, "", "GET", "/healthz", "").status, http.StatusOK)
		Check(c, server.Start())
		awaitReadiness(c, http.StatusOK)
	})
}

// On a full disk PostgreSQL fails the writes that need a new page, and takes the others.
func TestHQIsNotReadyWhileOnlySmallWritesFit(t *testing.T) {
	t.Parallel()
	c := New(t, Postgres(t), Shanghai)
	c.Member(card, "ten")
	Check(t, execByHand(c, `CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END'`))
	Check(t, execByHand(c, `CREATE TRIGGER no_room BEFORE INSERT ON operations EXECUTE FUNCTION no_room()`))
	refused(c, c.Owner, api.Redemptions, Swipe(card, ""), api.Unavailable)
	Equal(t, raw(c, "", "GET", "/readyz", "").status, http.StatusServiceUnavailable)
	Check(t, execByHand(c, `DROP TRIGGER no_room ON operations`))
	Equal(t, *Do(c, api.Redemptions, Swipe(card, "")).Remaining, 9)
	awaitReadiness(c, http.StatusOK)
}

func withStandby(t *testing.T) (c *Chain, primary, standby *Cluster) {
	t.Parallel()
	primary = OwnPostgres(t)
	standby = primary.Standby(t)
	// The standby comes first, to show that HQ passes it over.
	return New(
		t, fmt.Sprintf("postgres://postgres@127.0.0.1:%d,127.0.0.1:%d/postgres", standby.Port, primary.Port), Shanghai,
	), primary, standby
}

func TestNothingConfirmedIsLostWhenTheStandbyIsPromoted(t *testing.T) {
	c, primary, standby := withStandby(t)
	swipeThrough(c, func() {
		Check(c, primary.Kill())
		Equal(c, onServer(c, standby, `SELECT pg_promote()`), []string{"t"})
	})
}

func TestHQLeavesAPrimaryThatNoLongerTakesWrites(t *testing.T) {
	c, primary, standby := withStandby(t)
	swipeThrough(c, func() {
		onServer(c, primary, `ALTER SYSTEM SET default_transaction_read_only = on`)
		onServer(c, primary, `SELECT pg_reload_conf()`)
		awaitReadiness(c, http.StatusServiceUnavailable)
		Equal(c, onServer(c, standby, `SELECT pg_promote()`), []string{"t"})
	})
}

func TestACommitThatNoStandbyHasIsNeverConfirmed(t *testing.T) {
	c, primary, standby := withStandby(t)
	c.Member(card, "ten")
	standby.Stop()
	op := client.Prepare(api.Redemptions, Swipe(card, ""))
	answered := make(chan error, 1)
	go func() {
		_, err := c.Owner.Send(context.Background(), op)
		answered <- err
	}()
	// The first wait is the swipe's own commit, and the rest are those of HQ's retries, which are replays.
	for redemptions := "0"; len(answered) == 0; redemptions = "1" {
		Eventually(c, "a commit waits for the standby", func() bool {
			return len(answered) > 0 || len(onServer(c, primary, `SELECT pg_cancel_backend(pid) FROM pg_stat_activity
				WHERE wait_event = 'SyncRep' AND (SELECT COUNT(*) FROM redemptions) = `+redemptions)) > 0
		})
	}
	Problem(c, <-answered, api.Unavailable)
	awaitReadiness(c, http.StatusServiceUnavailable)
	Check(c, standby.Start())
	Equal(c, send(c, c.Owner, op).Replayed, true)
	Equal(c, c.Left(card), 9)
}

func TestProcessesThatStartTogetherMigrateOnce(t *testing.T) {
	t.Parallel()
	database := Postgres(t)
	failures := make(chan error)
	for range 4 {
		go func() {
			_, err := hq.Init(t.Context(), database, Shanghai)
			failures <- err
		}()
	}
	founded := 0
	for range 4 {
		if err := <-failures; err == nil {
			founded++
		} else {
			failsWith(t, err, "already holds a chain")
		}
	}
	Equal(t, founded, 1)
}
