package reconcile

// A check's query gives a lot, an operation or else a subject in words, and then
// for each figure what is stored and what is computed.
type check struct {
	figures []string
	sql     string
}

const (
	issuing = `cause IN ('sold', 'earned', 'received', 'imported', 'adjusted', 'transferred', 'shared', 'expired')`
	// What one lot loses by these causes, another gains in the same operation.
	conserving = `cause IN ('transferred', 'held', 'released', 'timed_out', 'offset', 'redated')`
	redeeming  = `line >= 0 AND cause = 'used'`

	// unusual spares the sums for the usual operation: one entry, which its redemption repeats.
	unusual = `
		SELECT e.operation_id FROM entries e LEFT JOIN operations o ON o.id = e.operation_id LEFT JOIN redemptions r ON r.operation_id = e.operation_id
		WHERE NOT COALESCE(number = 0 AND status = 201 AND CASE
			WHEN o.kind = 'redemptions' THEN quantity = -visits AND e.value = -r.value AND cause = 'used'
			ELSE cause = 'sold' AND r.operation_id IS NULL END, FALSE)`

	sumsOfLots = `
		SELECT lot_id, SUM(quantity) AS remaining, SUM(value) AS value,
			COALESCE(SUM(quantity) FILTER (WHERE ` + issuing + `), 0) AS issued, COALESCE(SUM(value) FILTER (WHERE ` + issuing + `), 0) AS paid,
			MAX(operation_id) AS version
		FROM entries`
)

// Every kind of lot is in the first: packs, wallets, points, holds, coupons and stock.
var checks = []check{
	{[]string{"lot remaining", "lot value", "lot issued", "lot paid", "lot's last operation"}, `
		SELECT COALESCE(id, lot_id), 0, COALESCE(' of ' || kind || ' ' || ref, ''),
			COALESCE(l.remaining, 0), COALESCE(s.remaining, 0), COALESCE(l.value, 0), COALESCE(s.value, 0),
			COALESCE(l.issued, 0), COALESCE(s.issued, 0), COALESCE(l.paid, 0), COALESCE(s.paid, 0), COALESCE(l.version, 0), COALESCE(s.version, 0)
		FROM (` + sumsOfLots + ` GROUP BY lot_id) AS s FULL JOIN lots l ON id = lot_id
		WHERE id IS NULL OR lot_id IS NULL OR (l.remaining, l.value, l.issued, l.paid, l.version) <> (s.remaining, s.value, s.issued, s.paid, s.version)
		ORDER BY 1`},
	{[]string{"held by a closed lot", "lot's last day", "lot's selling branch", "lot's member"}, `
		SELECT * FROM (
			SELECT l.id AS lot, 0 AS operation, '' AS subject, CASE WHEN closed AND l.kind <> 'pass' THEN remaining ELSE 0 END AS a, 0 AS b,
				CAST('0' || REPLACE(CASE WHEN paused = 0 AND l.kind IN ('visits', 'pass') THEN last_day ELSE '' END, '-', '') AS BIGINT) AS c,
				CAST('0' || REPLACE(COALESCE((
					SELECT last_day FROM entries e WHERE e.operation_id = l.version AND lot_id = l.id ORDER BY number DESC LIMIT 1), ''), '-', '') AS BIGINT) AS d,
				l.branch_id AS e, COALESCE(o.branch_id, l.branch_id) AS f, l.member_id AS g, CASE WHEN o.member_id <> l.member_id
					THEN (SELECT COALESCE(NULLIF(merged_into, 0), id) FROM members WHERE id = o.member_id) ELSE l.member_id END AS h
			FROM lots l LEFT JOIN operations o ON o.id = l.operation_id AND o.kind IN ('sales', 'top-ups', 'points/earnings')
		) AS sides WHERE (a, c, e, g) <> (b, d, f, h) ORDER BY 1`},
	{[]string{"counter used"}, `
		SELECT 0, 0, 'counter ' || subject_id || ' per ' || per || ' ' || CASE WHEN per = 'member' THEN '' || member_id ELSE first_day END, used, total FROM (
			SELECT first_day, per, subject_id, member_id, MAX(turn * 4294967296 + used) % 4294967296 AS used, SUM(quantity) AS total
			FROM counters GROUP BY first_day, per, subject_id, member_id
		) AS latest WHERE used <> total`},
	{[]string{"coupons issued"}, `
		SELECT 0, 0, 'batch ' || code, counted, issued FROM (
			SELECT code, COALESCE(issued, 0) AS issued,
				(SELECT COALESCE(SUM(quantity), 0) FROM counters WHERE first_day = '' AND per = 'batch' AND subject_id = b.id) AS counted
			FROM batches b LEFT JOIN (SELECT terms_id, SUM(issued) AS issued FROM lots WHERE kind = 'coupon' GROUP BY terms_id) AS c ON terms_id = b.id
		) AS sums WHERE counted <> issued`},
	{
		[]string{
			"entries of an accepted operation",
			"entries numbered",
			"units moved between lots",
			"value moved between lots",
			"redemption visits",
			"redemption value",
		},
		`
		SELECT * FROM (
			SELECT 0 AS lot, s.operation_id, '' AS subject, n AS a, CASE WHEN status < 300 THEN n ELSE 0 END AS b, n AS c, numbered AS d,
				moved AS e, 0 AS f, moved_value AS g, 0 AS h,
				COALESCE(visits, 0) AS i, CASE WHEN redeems THEN used ELSE 0 END AS j, COALESCE(r.value, 0) AS k, CASE WHEN redeems THEN used_value ELSE 0 END AS l
			FROM (
				SELECT operation_id, COUNT(*) AS n, MAX(number) + 1 AS numbered,
					COALESCE(SUM(quantity) FILTER (WHERE ` + conserving + `), 0) AS moved, COALESCE(SUM(value) FILTER (WHERE ` + conserving + `), 0) AS moved_value,
					COALESCE(-SUM(quantity) FILTER (WHERE ` + redeeming + `), 0) AS used, COALESCE(-SUM(value) FILTER (WHERE ` + redeeming + `), 0) AS used_value
				FROM entries WHERE operation_id IN (` + unusual + `) GROUP BY operation_id
			) AS s
			LEFT JOIN (SELECT id, status, kind IN ('redemptions', 'service-changes', 'review-charges') AS redeems FROM operations) AS o ON id = s.operation_id
			LEFT JOIN redemptions r ON r.operation_id = s.operation_id
		) AS sums WHERE (a, c, e, g, i, k) <> (b, d, f, h, j, l) ORDER BY 2`,
	},
	{[]string{"has entries"}, `
		SELECT 0, id, '', 1, 0 FROM operations
		WHERE status = 201 AND kind IN (
			'redemptions', 'service-changes', 'review-charges', 'top-ups', 'points/earnings', 'points/spendings', 'holds', 'holds/{id}/capture',
			'holds/{id}/release', 'coupons', 'stock-receipts', 'stock-counts', 'refunds', 'pack-pauses', 'pack-resumptions', 'pack-extensions',
			'pack-adjustments', 'pack-transfers', 'pack-shares'
		) AND NOT EXISTS (SELECT 1 FROM entries WHERE operation_id = id) ORDER BY id`},
	{[]string{"units given back", "value given back", "money given back", "uses given back to counters"}, `
		SELECT * FROM (
			SELECT 0 AS lot, id, '' AS subject,
				(SELECT COALESCE(SUM(quantity), 0) FROM entries e WHERE e.operation_id = id AND e.line = -1 - part AND ` + undoable + `) AS a,
				(SELECT COALESCE(-SUM(quantity), 0) FROM entries e WHERE e.operation_id = reverses AND e.line = part AND ` + undoable + `) AS b,
				(SELECT COALESCE(SUM(value), 0) FROM entries e WHERE e.operation_id = id AND e.line = -1 - part AND ` + undoable + `) AS c,
				(SELECT COALESCE(-SUM(value), 0) FROM entries e WHERE e.operation_id = reverses AND e.line = part AND ` + undoable + `) AS d,
				(SELECT COALESCE(SUM(amount), 0) FROM takings t WHERE t.operation_id = id AND t.line = -1 - part) AS e,
				(SELECT COALESCE(-SUM(amount), 0) FROM takings t WHERE t.operation_id = reverses AND t.line = part) AS f,
				(SELECT COALESCE(-SUM(quantity), 0) FROM counters u WHERE u.operation_id = id AND u.line = -1 - part) AS g,
				(SELECT COALESCE(SUM(quantity), 0) FROM counters u WHERE u.operation_id = reverses AND u.line = part) AS h
			FROM claims CROSS JOIN operations WHERE claims.kind = 'reversal' AND id = claims.operation_id
		) AS sums WHERE (a, c, e, g) <> (b, d, f, h) ORDER BY 2`},
}

const undoable = `cause NOT IN ('expired', 'released', 'timed_out', 'offset', 'redated')`

// These hold the stored totals against the rows that they were folded from.
var checksOfTotals = []check{
	totalsOf("moves", `SUM(value) FROM entries`),
	totalsOf("takings", `SUM(amount) FROM takings`),
	{[]string{"daily totals"}, `
		WITH standing AS MATERIALIZED (
			SELECT (SELECT COALESCE(SUM(value + visits + 1), 0) FROM redemptions WHERE operation_id <= ` + folded + `) - COALESCE(SUM(value + visits + 1), 0) AS n
			FROM claims CROSS JOIN operations CROSS JOIN redemptions r
			WHERE claims.kind = 'reversal' AND id = claims.operation_id AND id <= ` + folded + ` AND r.operation_id = reverses
		)
		SELECT 0, 0, fact, SUM(value + quantity + n), (SELECT n FROM standing) FROM totals WHERE fact IN ('services', 'cashiers', 'performers', 'quarters')
		GROUP BY fact HAVING SUM(value + quantity + n) <> (SELECT n FROM standing)`},
}

const folded = `COALESCE((SELECT through FROM folded), 0)`

func totalsOf(fact, sum string) check {
	return check{[]string{"daily totals"}, `
		SELECT 0, 0, '` + fact + `', a, b FROM (
			SELECT COALESCE((SELECT SUM(value) FROM totals WHERE fact = '` + fact + `'), 0) AS a,
				COALESCE((SELECT ` + sum + ` WHERE operation_id <= ` + folded + `), 0) AS b
		) AS sums WHERE a <> b`}
}
