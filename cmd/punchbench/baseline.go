package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	_ "github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite"
)

// againstBaseline loads an empty ledger and the baseline in turn.
func (b *bench) againstBaseline() error {
	c, err := b.emptyChain()
	if err != nil {
		return err
	}
	defer c.stop()
	database, err := b.database(b.scratch, "baseline", true)
	if err != nil {
		return err
	}
	self, err := os.Executable()
	if err != nil {
		return err
	}
	plain, err := b.start(func(address string) []string {
		return []string{self, "--serve-baseline", address, "--serve-baseline", database}
	})
	if err != nil {
		return err
	}
	defer plain.stop()
	shapes := []struct {
		name                 string
		connections, members int
		onSQLite, onPostgres float64 // the targets, as multiples of the baseline's rate
	}{
		{name: "64 connections, members at random", connections: 64, members: c.members, onSQLite: 4, onPostgres: 3},
		{name: "64 connections, one card", connections: 64, members: 1, onSQLite: 5, onPostgres: 10},
		{name: "1 connection", connections: 1, members: c.members, onSQLite: 0.8, onPostgres: 0.8},
	}
	for _, shape := range shapes {
		swipes := load{connections: shape.connections, next: c.swipes(shape.members, timeOrderedKey)}
		all, err := b.inTurn(run{c.server, swipes}, run{plain, swipes})
		if err != nil {
			return err
		}
		ours := all[0]
		theirs := all[1]
		c.redeemed += ours.done
		target := shape.onSQLite
		if b.Postgres != "" {
			target = shape.onPostgres
		}
		met := ours.rate >= target*theirs.rate && (ours.p99 < theirs.p99 || shape.connections == 1)
		measured := fmt.Sprintf("%s; the baseline %s; %.2fx", ours, theirs, ours.rate/theirs.rate)
		report("Redemptions, "+shape.name, measured, fmt.Sprint(target, "x"), met)
	}
	return c.checkBooks()
}

// The baseline is the textbook redemption: one synced transaction for each
// request, with a unique key, a quota probe and a conditional update. It has
// prepared statements and a warm pool, and no authentication, verdicts or lots.
type baseline struct {
	db                        *sql.DB
	queue                     chan struct{} // first come, first served; database/sql would serve its waiters in any order
	card, quota, note, deduct *sql.Stmt
}

func openDirectly(database string) (*sql.DB, error) {
	if strings.HasPrefix(database, "postgres") {
		return sql.Open("pgx", database)
	}
	return sql.Open("sqlite", database+"?_txlock=immediate&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)"+
		"&_pragma=cache_size(-131072)&_pragma=wal_autocheckpoint(10000)")
}

func openBaseline(ctx context.Context, database string) (*baseline, error) {
	db, err := openDirectly(database)
	if err != nil {
		return nil, err
	}
	connections := 1
	text := "TEXT"
	locked := ""
	if strings.HasPrefix(database, "postgres") {
		connections = 16
		text = `TEXT COLLATE "C"`
		locked = " FOR UPDATE"
	}
	db.SetMaxOpenConns(connections)
	db.SetMaxIdleConns(connections)
	_, err = db.ExecContext(ctx, fmt.Sprintf(`
		CREATE TABLE balances (card %[1]s PRIMARY KEY, visits BIGINT NOT NULL, version BIGINT NOT NULL);
		CREATE TABLE swipes (ticket %[1]s, card %[1]s, service %[1]s, branch %[1]s, day %[1]s, at BIGINT, PRIMARY KEY (ticket, card, service));
		CREATE INDEX quota ON swipes (card, service, day);
		WITH RECURSIVE n (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < %d)
		INSERT INTO balances SELECT CAST(%d + i AS TEXT), %d, 0 FROM n;
		ANALYZE balances`, text, empty.members, firstCard, plenty))
	if err != nil {
		return nil, fmt.Errorf("making the baseline's tables: %w", err)
	}
	b := &baseline{db: db, queue: make(chan struct{}, connections)}
	return b, b.prepare(ctx, locked)
}

// prepare readies the statements. locked is what makes the card's SELECT lock its row.
func (b *baseline) prepare(ctx context.Context, locked string) (err error) {
	b.card, err = b.db.PrepareContext(ctx, `SELECT visits, version FROM balances WHERE card = $1`+locked)
	if err != nil {
		return err
	}
	b.quota, err = b.db.PrepareContext(ctx,
		`SELECT COUNT(*) FROM (SELECT 1 FROM swipes WHERE card = $1 AND service = $2 AND day = $3 LIMIT 3) AS today`)
	if err != nil {
		return err
	}
	b.note, err = b.db.PrepareContext(ctx, `INSERT INTO swipes VALUES ($1, $2, $3, $4, $5, $6)`)
	if err != nil {
		return err
	}
	b.deduct, err = b.db.PrepareContext(ctx,
		`UPDATE balances SET visits = visits - 1, version = version + 1 WHERE card = $1 AND version = $2 AND visits > 0`)
	return err
}

type plainSwipe struct{ Card, Service, Branch, Order string }

//nolint:sqlclosecheck // a transaction closes its own statements
func (b *baseline) redeem(swipe plainSwipe) (left int64, err error) {
	b.queue <- struct{}{}
	defer func() { <-b.queue }()
	ctx := context.Background()
	now := time.Now()
	tx, err := b.db.BeginTx(ctx, nil)
	if err != nil {
		return 0, err
	}
	defer func() { _ = tx.Rollback() }()
	var version, today int64
	day := now.Format(time.DateOnly)
	if err := tx.StmtContext(ctx, b.card).QueryRowContext(ctx, swipe.Card).Scan(&left, &version); err != nil {
		return 0, err
	}
	if err := tx.StmtContext(ctx, b.quota).QueryRowContext(ctx, swipe.Card, swipe.Service, day).Scan(&today); err != nil {
		return 0, err
	}
	note := tx.StmtContext(ctx, b.note)
	if _, err := note.ExecContext(ctx, swipe.Order, swipe.Card, swipe.Service, swipe.Branch, day, now.UnixMilli()); err != nil {
		return 0, err
	}
	deducted, err := tx.StmtContext(ctx, b.deduct).ExecContext(ctx, swipe.Card, version)
	if err != nil {
		return 0, err
	}
	rows, _ := deducted.RowsAffected() // both drivers know it
	if rows != 1 || today >= plenty {
		return 0, errors.New("refused")
	}
	return left - 1, tx.Commit()
}

func serveBaseline(ctx context.Context, address, database string) error {
	b, err := openBaseline(ctx, database)
	if err != nil {
		return err
	}
	http.HandleFunc("GET /readyz", func(http.ResponseWriter, *http.Request) {})
	http.HandleFunc("POST /v1/redemptions", func(w http.ResponseWriter, r *http.Request) {
		var swipe plainSwipe
		if err := json.NewDecoder(r.Body).Decode(&swipe); err != nil {
			http.Error(w, err.Error(), http.StatusConflict)
			return
		}
		left, err := b.redeem(swipe)
		if err != nil {
			http.Error(w, err.Error(), http.StatusConflict)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(http.StatusCreated)
		fmt.Fprintf(w, `{"remaining":%d}`, left)
	})
	return http.ListenAndServe(address, nil)
}
