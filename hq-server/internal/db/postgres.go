package db

import (
	"context"
	"errors"
	"maps"
	"reflect"
	"slices"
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

// The writer's statements all find rows by their keys. Without the planner settings,
// a plan that was made while a table was small would go on reading all of it.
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
	return &postgres{writing: writing, reading: reading}, nil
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

var (
	beginRead = []Step{Statement("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")}
	// Under READ COMMITTED, each statement after the lock sees all that its last holder committed.
	beginWrite = []Step{
		Statement("BEGIN ISOLATION LEVEL READ COMMITTED"),
		Statement("SELECT pg_advisory_xact_lock(8420), " + awaitStandby),
	}
)

func (p *postgres) begin(ctx context.Context, write bool) (connection, error) {
	pool := p.reading
	opening := beginRead
	if write {
		pool = p.writing
		opening = beginWrite
	}
	conn, err := pool.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	return &postgresConn{server: p, ctx: ctx, conn: conn, opening: opening}, nil
}

func (p *postgres) close() {
	p.writing.Close()
	p.reading.Close()
}

type postgresConn struct {
	server  *postgres
	ctx     context.Context
	conn    *pgxpool.Conn
	opening []Step // sent with the first steps, to save a round trip
}

func (c *postgresConn) run(steps []Step) error {
	if c.opening != nil {
		steps = slices.Concat(c.opening, steps)
		c.opening = nil
	}
	var batch pgx.Batch
	for _, step := range steps {
		if len(step.args) == 0 {
			continue
		}
		if step.bulk != nil {
			batch.Queue(step.bulk.forPostgres(step.args[0]), columnsOf(step.args)...)
		} else {
			batch.Queue(step.sql, step.args[0]...)
		}
	}
	if batch.Len() == 0 {
		return nil
	}
	err := readResults(c.conn.SendBatch(c.ctx, &batch), steps)
	return c.afterRoundTrip(err)
}

// readResults reads the answer to each step that was sent, and ends the round trip.
func readResults(results pgx.BatchResults, steps []Step) error {
	for _, step := range steps {
		if len(step.args) == 0 {
			continue
		}
		if err := readResult(results, step); err != nil {
			_ = results.Close() // the first error is the one that matters
			// pgx prepares all the statements before it runs any, so the fault may be a later step's.
			if unprepared, is := errors.AsType[pgx.ErrPreprocessingBatch](err); is {
				return failedIn(unprepared.SQL(), err)
			}
			return failedIn(step.sql, err)
		}
	}
	return results.Close()
}

func readResult(results pgx.BatchResults, step Step) error {
	if step.scan == nil {
		_, err := results.Exec()
		return err
	}
	rows, err := results.Query()
	if err != nil {
		return err
	}
	defer rows.Close()
	answer := &answerRow{row: rows, ofLookup: step.bulk != nil}
	for rows.Next() {
		if err := step.scan(answer); err != nil {
			return err
		}
	}
	return rows.Err()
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
	return c.afterRoundTrip(err)
}

func (c *postgresConn) release() {
	const idle = 'I'
	if c.conn.Conn().PgConn().TxStatus() != idle {
		_, _ = c.conn.Exec(c.ctx, "ROLLBACK") // failing that, the pool closes the connection
	}
	c.conn.Release()
}
