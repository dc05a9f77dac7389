package db

import (
	"context"
	"maps"
	"reflect"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
	"github.com/pressly/goose/v3/lock"
)

type postgres struct{ writing, reading *pgxpool.Pool }

var settings = map[string]string{
	"jit":                             "off",
	"max_parallel_workers_per_gather": "0",   // or a reconciliation takes the swipes' cores
	"random_page_cost":                "1.1", // the default, for spinning disks, scans all lots to fill a desk's cache
}

// The writer's statements are all probes by key. Without the planner settings
// a plan made while a table was small would go on scanning it.
var writerSettings = map[string]string{
	"synchronous_commit":                  "on",
	"idle_in_transaction_session_timeout": "10s", // a frozen process must not keep the ledger's lock
	"plan_cache_mode":                     "force_generic_plan",
	"enable_seqscan":                      "off",
	"enable_hashjoin":                     "off",
	"enable_mergejoin":                    "off",
	"client_min_messages":                 "warning", // see [noteWarning]
}

func openPostgres(ctx context.Context, url string) (*postgres, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		return nil, err
	}
	followThePrimary(&config.ConnConfig.Config)
	maps.Copy(config.ConnConfig.RuntimeParams, settings)
	config.MaxConns = readers
	reading, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	config = config.Copy()
	config.MaxConns = 1
	config.ConnConfig.OnNotice = noteWarning
	maps.Copy(config.ConnConfig.RuntimeParams, writerSettings)
	writing, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		reading.Close()
		return nil, err
	}
	return &postgres{writing, reading}, nil
}

// postgresWords translates the migrations, which are written for SQLite.
var postgresWords = strings.NewReplacer("INTEGER", "BIGINT", "TEXT", `TEXT COLLATE "C"`, "BLOB", "BYTEA", " WITHOUT ROWID", "")

func (p *postgres) migrate(ctx context.Context) error {
	pool := stdlib.OpenDBFromPool(p.reading)
	defer pool.Close()
	oneAtATime, err := lock.NewPostgresSessionLocker(lock.WithLockTimeout(1, 300))
	if err != nil {
		return err
	}
	return migrate(ctx, pool, goose.DialectPostgres, postgresWords, goose.WithSessionLocker(oneAtATime))
}

func (p *postgres) begin(ctx context.Context, write bool) (connection, error) {
	pool := p.reading
	opening := []string{"BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"}
	if write {
		// Each later statement sees all that the lock's last holder committed.
		pool = p.writing
		opening = []string{"BEGIN ISOLATION LEVEL READ COMMITTED", "SELECT pg_advisory_xact_lock(8420), " + awaitStandby}
	}
	conn, err := pool.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	return &postgresConn{p, ctx, conn, opening}, nil
}

func (p *postgres) close() {
	p.writing.Close()
	p.reading.Close()
}

type postgresConn struct {
	server  *postgres
	ctx     context.Context
	conn    *pgxpool.Conn
	opening []string // sent with the first steps, to save a round trip
}

func (c *postgresConn) run(steps []Step) error {
	var batch pgx.Batch
	for _, sql := range c.opening {
		batch.Queue(sql)
	}
	c.opening = nil
	for _, step := range steps {
		if len(step.args) > 0 {
			queue(&batch, step)
		}
	}
	if batch.Len() == 0 {
		return nil
	}
	return c.checked(c.conn.SendBatch(c.ctx, &batch).Close())
}

func queue(batch *pgx.Batch, step Step) {
	sql := step.sql
	args := step.args[0]
	if step.spread != nil {
		sql = step.spread.forArrays(args)
		args = columnsOf(step.args)
	}
	queued := batch.Queue(sql, args...)
	if step.scan == nil {
		return
	}
	queued.Query(func(rows pgx.Rows) error {
		answer := &numberedRow{row: rows, numbered: step.spread != nil}
		for rows.Next() {
			if err := step.scan(answer, &answer.asked); err != nil {
				return err
			}
		}
		return rows.Err()
	})
}

// columnsOf turns rows of arguments into one array for each placeholder.
func columnsOf(rows [][]any) []any {
	columns := make([]any, len(rows[0]))
	for i, sample := range rows[0] {
		switch reflect.TypeOf(sample).Kind() {
		case reflect.String:
			columns[i] = column(rows, i, reflect.Value.String)
		case reflect.Bool:
			columns[i] = column(rows, i, reflect.Value.Bool)
		case reflect.Slice:
			columns[i] = column(rows, i, reflect.Value.Bytes)
		default:
			columns[i] = column(rows, i, reflect.Value.Int)
		}
	}
	return columns
}

func column[T any](rows [][]any, i int, plain func(reflect.Value) T) []T {
	values := make([]T, len(rows))
	for n, row := range rows {
		values[n] = plain(reflect.ValueOf(row[i]))
	}
	return values
}

func (c *postgresConn) load(t table, rows [][]any) error {
	if err := c.run(nil); err != nil { // the transaction may not have begun yet
		return err
	}
	_, err := c.conn.CopyFrom(c.ctx, pgx.Identifier{t.name}, t.columns, pgx.CopyFromRows(rows))
	return c.checked(err)
}

func (c *postgresConn) release() {
	if c.conn.Conn().PgConn().TxStatus() != 'I' {
		_, _ = c.conn.Exec(c.ctx, "ROLLBACK") // failing that, the pool closes the connection
	}
	c.conn.Release()
}
