package importer

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"strings"

	_ "modernc.org/sqlite" // the spool's engine

	"example.com/punchcard/client/importer/table"
	"example.com/punchcard/hq-server/api"
)

// A spool holds a file's rows on disk, so that they can be grouped by member without the
// whole file being in memory. It is a SQLite database with no name, which SQLite deletes
// even after a crash, so no copy of the members is left behind.
type spool struct {
	ctx context.Context
	db  *sql.DB
	tx  *sql.Tx // never committed

	addRow, addFinding, addImported, addQueued *sql.Stmt
}

const spoolSchema = `
	CREATE TABLE rows (number INTEGER PRIMARY KEY, card TEXT, cells BLOB);
	CREATE TABLE findings (number INTEGER, card TEXT, severity TEXT, "column" TEXT, cause TEXT, text TEXT);
	CREATE INDEX findings_of_row ON findings (number);
	CREATE TABLE imported (member INTEGER, card TEXT);
	CREATE TABLE queue (kind TEXT, member BLOB)`

func newSpool(ctx context.Context) (s *spool, err error) {
	s = &spool{ctx: ctx}
	s.db, err = sql.Open("sqlite", "")
	if err != nil {
		return nil, err
	}
	s.tx, err = s.db.BeginTx(ctx, nil)
	if err != nil {
		return nil, errors.Join(err, s.db.Close())
	}
	if err := s.prepare(); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

// prepare makes the tables, and the statements that insert into them.
func (s *spool) prepare() error {
	_, err := s.tx.ExecContext(s.ctx, spoolSchema)
	if err != nil {
		return err
	}
	s.addRow, err = s.tx.PrepareContext(s.ctx, `INSERT INTO rows VALUES (?, ?, ?)`)
	if err != nil {
		return err
	}
	s.addFinding, err = s.tx.PrepareContext(s.ctx, `INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?)`)
	if err != nil {
		return err
	}
	s.addImported, err = s.tx.PrepareContext(s.ctx, `INSERT INTO imported VALUES (?, ?)`)
	if err != nil {
		return err
	}
	s.addQueued, err = s.tx.PrepareContext(s.ctx, `INSERT INTO queue VALUES (?, ?)`)
	return err
}

func (s *spool) close() {
	_ = s.tx.Rollback() // nothing in it is wanted
	_ = s.db.Close()
}

// insert does not pass on the import's context, because the driver would start a goroutine
// for every row to watch it.
func insert(statement *sql.Stmt, values ...any) error {
	if _, err := statement.ExecContext(context.Background(), values...); err != nil {
		return fmt.Errorf("writing the temporary copy of the file: %w", err)
	}
	return nil
}

const betweenCells = "\x00"

// keep stores a row under its folded card number, which is empty if it could not be read.
func (s *spool) keep(row table.Row, card api.CardNumber) error {
	for i, text := range row.Cells {
		row.Cells[i] = strings.ReplaceAll(text, betweenCells, "")
	}
	return insert(s.addRow, row.Number, card, []byte(strings.Join(row.Cells, betweenCells)))
}

// keepImported stores one card of a member of an earlier import. A member's cards share a number.
func (s *spool) keepImported(member int, card api.CardNumber) error {
	return insert(s.addImported, member, card)
}

func (s *spool) note(f Finding) error {
	return insert(s.addFinding, f.Row, f.Card, f.Severity, f.Column, f.Cause, f.Text)
}

func (s *spool) enqueue(kind api.Kind, member []byte) error { return insert(s.addQueued, kind, member) }

func query[T any](s *spool, text string, scan func(*sql.Rows, *T) error, args ...any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		fail := func(err error) {
			var none T
			yield(none, fmt.Errorf("reading the temporary copy of the file: %w", err))
		}
		rows, err := s.tx.QueryContext(s.ctx, text, args...)
		if err != nil {
			fail(err)
			return
		}
		defer rows.Close()
		for rows.Next() {
			var found T
			if err := scan(rows, &found); err != nil {
				fail(err)
				return
			}
			if !yield(found, nil) {
				return
			}
		}
		if err := rows.Err(); err != nil {
			fail(err)
		}
	}
}

type spooledRow struct {
	table.Row
	card   api.CardNumber
	faults string // the texts of the row's faults. Only skipped fills it in.
}

func scanRow(rows *sql.Rows, row *spooledRow) error {
	var cells string
	err := rows.Scan(&row.Number, &row.card, &cells, &row.faults)
	row.Cells = strings.Split(cells, betweenCells)
	return err
}

// byCard gives the rows in order of their cards. Leading zeros count last, so 00123 comes next to 123.
func (s *spool) byCard() iter.Seq2[spooledRow, error] {
	return query(s, `SELECT number, card, cells, '' FROM rows ORDER BY ltrim(card, '0'), card, number`, scanRow)
}

// skipped is the bad rows, and the other rows of their cards.
func (s *spool) skipped() iter.Seq2[spooledRow, error] {
	return query(s, `
		SELECT * FROM (
			SELECT number, card, cells,
				(SELECT COALESCE(group_concat(text, ' '), '') FROM findings f WHERE f.number = rows.number AND severity = 'bad') AS faults
			FROM rows
		) WHERE faults <> '' OR card IN (SELECT card FROM findings WHERE severity = 'bad') ORDER BY number`, scanRow)
}

// unmentioned gives a card of each member of earlier imports who has no row.
func (s *spool) unmentioned() iter.Seq2[api.CardNumber, error] {
	return query(s, `SELECT MIN(card) FROM imported GROUP BY member HAVING NOT MAX(card IN (SELECT card FROM rows))`,
		func(rows *sql.Rows, card *api.CardNumber) error { return rows.Scan(card) })
}

func (s *spool) findings() iter.Seq2[Finding, error] {
	return query(s, `SELECT * FROM findings ORDER BY number, rowid`, func(rows *sql.Rows, f *Finding) error {
		return rows.Scan(&f.Row, &f.Card, &f.Severity, &f.Column, &f.Cause, &f.Text)
	})
}

func (s *spool) queued(kind api.Kind) iter.Seq2[[]byte, error] {
	return query(s, `SELECT member FROM queue WHERE kind = ? ORDER BY rowid`,
		func(rows *sql.Rows, member *[]byte) error { return rows.Scan(member) }, kind)
}
