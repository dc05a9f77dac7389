package reconcile

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

var checksOfLedger = []check{lotBalances, lotFacts, counterTotals, couponsIssued, operationEntries, missingEntries, reversedLines}

// These are conditions on an entry.
var (
	issuing    = causeIs(func(cause ledger.CauseTraits) bool { return cause.Issuing })
	conserving = causeIs(func(cause ledger.CauseTraits) bool { return cause.Conserving })
	undoable   = `NOT ` + causeIs(func(cause ledger.CauseTraits) bool { return cause.Lasting })
	redeeming  = `line >= 0 AND cause = 'used'`
)

func causeIs(wanted func(ledger.CauseTraits) bool) string {
	return `cause IN ` + store.List(ledger.CausesWhere(wanted)...)
}

func kindIs(wanted func(api.Traits) bool) string {
	return `kind IN ` + store.List(api.KindsWhere(wanted)...)
}

var sumsOfLots = `
	SELECT lot_id, SUM(quantity) AS remaining, SUM(value) AS value,
		COALESCE(SUM(quantity) FILTER (WHERE ` + issuing + `), 0) AS issued,
		COALESCE(SUM(value) FILTER (WHERE ` + issuing + `), 0) AS paid,
		MAX(operation_id) AS version
	FROM entries`

// lotBalances compares every lot, of whatever kind, with the sums of its entries.
var lotBalances = check{
	figures: []figure{
		{"lot remaining", "remaining", "remaining_by_entries"},
		{"lot value", "value", "value_by_entries"},
		{"lot issued", "issued", "issued_by_entries"},
		{"lot paid", "paid", "paid_by_entries"},
		{"lot's last operation", "version", "version_by_entries"},
	},
	rows: `
		SELECT COALESCE(id, lot_id) AS lot, 0 AS operation, COALESCE(' of ' || kind || ' ' || ref, '') AS subject,
			COALESCE(l.remaining, 0) AS remaining, COALESCE(sums.remaining, 0) AS remaining_by_entries,
			COALESCE(l.value, 0) AS value,         COALESCE(sums.value, 0) AS value_by_entries,
			COALESCE(l.issued, 0) AS issued,       COALESCE(sums.issued, 0) AS issued_by_entries,
			COALESCE(l.paid, 0) AS paid,           COALESCE(sums.paid, 0) AS paid_by_entries,
			COALESCE(l.version, 0) AS version,     COALESCE(sums.version, 0) AS version_by_entries
		FROM (` + sumsOfLots + ` GROUP BY lot_id) AS sums FULL JOIN lots l ON id = lot_id`,
}

// lotFacts compares a lot with its last entry, and with the operation that issued it.
var lotFacts = check{
	figures: []figure{
		{"held by a closed lot", "held_when_closed", "0"},
		{"lot's last day", "last_day", "last_day_by_entries"},
		{"lot's selling branch", "branch", "branch_of_operation"},
		{"lot's member", "member", "member_of_operation"},
	},
	rows: `
		SELECT l.id AS lot, 0 AS operation, '' AS subject,
			CASE WHEN closed AND l.kind <> 'pass' THEN remaining ELSE 0 END AS held_when_closed,
			` + dayAsNumber(`CASE WHEN paused = 0 AND l.kind IN `+store.PackKinds+` THEN last_day ELSE '' END`) + ` AS last_day,
			` + dayAsNumber(lastDayOfLastEntry) + ` AS last_day_by_entries,
			l.branch_id AS branch, COALESCE(o.branch_id, l.branch_id) AS branch_of_operation,
			l.member_id AS member,
			CASE WHEN o.member_id <> l.member_id THEN ` + store.MemberNow(`id = o.member_id`) + ` ELSE l.member_id END AS member_of_operation
		FROM lots l LEFT JOIN operations o ON o.id = l.operation_id AND o.` + kindIs(func(kind api.Traits) bool { return kind.Issues }),
}

const lastDayOfLastEntry = `
	COALESCE((SELECT last_day FROM entries e WHERE e.operation_id = l.version AND lot_id = l.id ORDER BY number DESC LIMIT 1), '')`

// dayAsNumber turns 2027-01-15 into 20270115, and no day into 0, since a figure is a number.
func dayAsNumber(day string) string { return `CAST('0' || REPLACE(` + day + `, '-', '') AS BIGINT)` }

// counterTotals compares the running total of each counter's last turn with the sum of
// its uses. To find that total in one pass, it puts the turn in the upper 32 bits of a
// number and the total in the lower, takes the greatest, and keeps the lower bits.
var counterTotals = check{
	figures: []figure{{"counter used", "running_total", "sum_of_uses"}},
	rows: `
		SELECT 0 AS lot, 0 AS operation,
			'counter ' || subject_id || ' per ' || per || ' ' || CASE WHEN per = 'member' THEN '' || member_id ELSE first_day END AS subject,
			MAX(turn * 4294967296 + used) % 4294967296 AS running_total, SUM(quantity) AS sum_of_uses
		FROM counters GROUP BY first_day, per, subject_id, member_id`,
}

// couponsIssued compares each batch's counter with the coupons that exist.
var couponsIssued = check{
	figures: []figure{{"coupons issued", "counted", "issued"}},
	rows: `
		SELECT 0 AS lot, 0 AS operation, 'batch ' || code AS subject,
			(SELECT COALESCE(SUM(quantity), 0) FROM counters WHERE first_day = '' AND per = 'batch' AND subject_id = b.id) AS counted,
			COALESCE(issued, 0) AS issued
		FROM batches b
		LEFT JOIN (SELECT terms_id, SUM(issued) AS issued FROM lots WHERE kind = 'coupon' GROUP BY terms_id) AS coupons ON terms_id = b.id`,
}

// operationEntries compares each operation's entries with each other, and with its redemption.
var operationEntries = check{
	figures: []figure{
		{"entries of an accepted operation", "entries", "entries_if_accepted"},
		{"entries numbered", "entries", "numbered"},
		{"units moved between lots", "units_moved", "0"},
		{"value moved between lots", "value_moved", "0"},
		{"redemption visits", "visits", "visits_by_entries"},
		{"redemption value", "value", "value_by_entries"},
	},
	rows: `
		SELECT 0 AS lot, sums.operation_id AS operation, '' AS subject,
			entries, CASE WHEN status < 300 THEN entries ELSE 0 END AS entries_if_accepted, numbered, units_moved, value_moved,
			COALESCE(r.visits, 0) AS visits, CASE WHEN redeems THEN units_used ELSE 0 END AS visits_by_entries,
			COALESCE(r.value, 0) AS value,   CASE WHEN redeems THEN value_used ELSE 0 END AS value_by_entries
		FROM (
			SELECT operation_id, COUNT(*) AS entries, MAX(number) + 1 AS numbered,
				COALESCE(SUM(quantity) FILTER (WHERE ` + conserving + `), 0) AS units_moved,
				COALESCE(SUM(value) FILTER (WHERE ` + conserving + `), 0) AS value_moved,
				COALESCE(-SUM(quantity) FILTER (WHERE ` + redeeming + `), 0) AS units_used,
				COALESCE(-SUM(value) FILTER (WHERE ` + redeeming + `), 0) AS value_used
			FROM entries WHERE operation_id IN (` + unusualOperations + `) GROUP BY operation_id
		) AS sums
		LEFT JOIN (
			SELECT id, status, kind IN ` + store.List(api.KindsWithResult[api.Redemption]()...) + ` AS redeems FROM operations
		) AS o ON id = sums.operation_id
		LEFT JOIN redemptions r ON r.operation_id = sums.operation_id`,
}

// Most operations have one entry, which either sells a lot or says just what their
// redemption says. Those are right at a glance, so only the others are summed.
var unusualOperations = `
	SELECT e.operation_id FROM entries e
	LEFT JOIN operations o ON o.id = e.operation_id
	LEFT JOIN redemptions r ON r.operation_id = e.operation_id
	WHERE NOT COALESCE(number = 0 AND status = 201 AND CASE
		WHEN o.kind = ` + store.Quoted(api.Redemptions.Kind) + ` THEN quantity = -visits AND e.value = -r.value AND cause = 'used'
		ELSE cause = 'sold' AND r.operation_id IS NULL END, FALSE)`

// missingEntries finds the accepted operations that should have entries, and have none.
var missingEntries = check{
	figures: []figure{{"has entries", "should_have", "has"}},
	rows: `
		SELECT 0 AS lot, id AS operation, '' AS subject, 1 AS should_have, 0 AS has FROM operations
		WHERE status = 201 AND ` + kindIs(func(kind api.Traits) bool { return kind.Entries == api.AlwaysEntries }) + `
			AND NOT EXISTS (SELECT 1 FROM entries WHERE operation_id = id)`,
}

// reversedLines compares what a reversal gave back with what each line that it reversed had taken.
var reversedLines = check{
	figures: []figure{
		{"units given back", "units_back", "units_taken"},
		{"value given back", "value_back", "value_taken"},
		{"money given back", "money_back", "money_taken"},
		{"uses given back to counters", "uses_back", "uses_counted"},
	},
	rows: `
		SELECT 0 AS lot, id AS operation, '' AS subject,
			(SELECT COALESCE(SUM(quantity), 0) FROM entries WHERE ` + onReversingLine + ` AND ` + undoable + `) AS units_back,
			(SELECT COALESCE(-SUM(quantity), 0) FROM entries WHERE ` + onReversedLine + ` AND ` + undoable + `) AS units_taken,
			(SELECT COALESCE(SUM(value), 0) FROM entries WHERE ` + onReversingLine + ` AND ` + undoable + `) AS value_back,
			(SELECT COALESCE(-SUM(value), 0) FROM entries WHERE ` + onReversedLine + ` AND ` + undoable + `) AS value_taken,
			(SELECT COALESCE(SUM(amount), 0) FROM takings WHERE ` + onReversingLine + `) AS money_back,
			(SELECT COALESCE(-SUM(amount), 0) FROM takings WHERE ` + onReversedLine + `) AS money_taken,
			(SELECT COALESCE(-SUM(quantity), 0) FROM counters WHERE ` + onReversingLine + `) AS uses_back,
			(SELECT COALESCE(SUM(quantity), 0) FROM counters WHERE ` + onReversedLine + `) AS uses_counted
		FROM claims CROSS JOIN operations reversal WHERE claims.kind = 'reversal' AND id = claims.operation_id`,
}

const (
	onReversingLine = `operation_id = reversal.id AND line = -1 - claims.part`
	onReversedLine  = `operation_id = reversal.reverses AND line = claims.part`
)
