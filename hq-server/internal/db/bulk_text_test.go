package db_test

import (
	"strings"
	"testing"

	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/hq-server/internal/db"
)

// These tests show what each engine is sent. Every statement has a number and a text as its arguments.

func numberAndText(int) []any { return []any{1, "a"} }

const arrays = `(SELECT unnest($1::bigint[]) AS c1, unnest($2::text[]) AS c2, generate_subscripts($1, 1) AS n) AS arg`

var oneRow = []int{0}

func TestTheTextOfALookup(t *testing.T) {
	lookup := db.NewLookup(`SELECT x FROM t WHERE b = $2 AND a = $1`, numberAndText, into[int])
	const query = `, * FROM (SELECT x FROM t WHERE b = ? AND a = ?)`
	const lateral = `, LATERAL (SELECT x FROM t WHERE b = arg.c2 AND a = arg.c1 OFFSET 0) AS found`
	want := db.Texts{
		SQLiteOne: `SELECT 0, x FROM t WHERE b = ? AND a = ?`,
		SQLiteEight: `SELECT 0` + query + ` UNION ALL SELECT 1` + query + ` UNION ALL SELECT 2` + query + ` UNION ALL SELECT 3` + query +
			` UNION ALL SELECT 4` + query + ` UNION ALL SELECT 5` + query + ` UNION ALL SELECT 6` + query + ` UNION ALL SELECT 7` + query,
		Postgres: `SELECT arg.n - 1, found.* FROM ` + arrays + lateral,
	}
	Equal(t, db.TextsOf(lookup.Of(oneRow, nil)), want)

	want.Postgres = `SELECT guard(FALSE) FROM ` + arrays + lateral
	Equal(t, db.TextsOf(lookup.None(oneRow)), want)
}

func TestSQLiteRunsAnOrderedLookupForOneKeyAtATimeUnlessItWantsOneRow(t *testing.T) {
	for ending, wantEight := range map[string]bool{
		``:                    true,
		` LIMIT 5`:            true,
		` ORDER BY x LIMIT 1`: true,
		` ORDER BY x`:         false,
		` ORDER BY x LIMIT 5`: false,
	} {
		lookup := db.NewLookup(`SELECT x FROM t WHERE a = $1 AND b = $2`+ending, numberAndText, into[int])
		hasEight := db.TextsOf(lookup.Of(oneRow, nil)).SQLiteEight != ""
		if hasEight != wantEight {
			t.Errorf("a lookup that ends in %q has a statement for eight keys: %t, want %t", ending, hasEight, wantEight)
		}
	}
}

func TestTheTextOfAnInsert(t *testing.T) {
	Equal(t, db.TextsOf(db.NewInsert("t", `a, b`, numberAndText).Of(oneRow)), db.Texts{
		SQLiteOne:   `INSERT OR FAIL INTO t (a, b) VALUES (?, ?)`,
		SQLiteEight: `INSERT OR FAIL INTO t (a, b) VALUES (?, ?)` + strings.Repeat(`, (?, ?)`, 7),
		Postgres:    `INSERT INTO t (a, b) SELECT arg.c1, arg.c2 FROM ` + arrays,
	})
}

func TestTheTextOfAnUpsert(t *testing.T) {
	const conflict = ` ON CONFLICT (a) DO UPDATE SET b = t.b + excluded.b`
	Equal(t, db.TextsOf(db.NewUpsert("t", `a`, `b`, numberAndText).Of(oneRow)), db.Texts{
		SQLiteOne:   `INSERT OR FAIL INTO t (a, b) VALUES (?, ?)` + conflict,
		SQLiteEight: `INSERT OR FAIL INTO t (a, b) VALUES (?, ?)` + strings.Repeat(`, (?, ?)`, 7) + conflict,
		Postgres:    `INSERT INTO t (a, b) SELECT arg.c1, arg.c2 FROM ` + arrays + conflict,
	})
}

func TestTheTextOfAnUpdate(t *testing.T) {
	Equal(t, db.TextsOf(db.NewUpdate("t", `b = $2`, `a = $1`, numberAndText).Of(oneRow)), db.Texts{
		SQLiteOne: `UPDATE OR FAIL t SET b = ? WHERE a = ?`,
		Postgres: `WITH arg AS (SELECT * FROM ` + arrays + `), done AS (UPDATE t SET b = arg.c2 FROM arg WHERE a = arg.c1 RETURNING 1) ` +
			`SELECT guard((SELECT COUNT(*) FROM done) = (SELECT COUNT(*) FROM arg))`,
	})
}
