package totals

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
)

// A Fact is one family of totals. Each says what its branch, kind, cause and who are.
type Fact string

// The facts.
const (
	// Moves is entries: by selling branch, kind of lot, cause and serving branch.
	Moves Fact = "moves"
	// Lapses is what expires at the end of its day, as far as is known: each entry
	// of a pack takes its own opposite to the pack's last day. No sweep is needed.
	Lapses Fact = "lapses"
	// AfterExpiry is the same for entries made after that day, under their own.
	AfterExpiry Fact = "afterlife"
	// Takings is by branch, purpose, way of paying and seller.
	Takings Fact = "takings"
	// Refunds is by the branch that had sold, and the one that paid back.
	Refunds Fact = "refunds"
	// Watched is operations by what is odd about them, and who made them.
	Watched Fact = "watched"

	// These are redemptions that stand, under their own day and branch.
	Services   Fact = "services"
	Cashiers   Fact = "cashiers"
	Performers Fact = "performers"
	Quarters   Fact = "quarters" // of an hour, counted from 1970

	// Months spare an opening balance from reading every day.
	movesOfMonth  Fact = "month's moves"
	lapsesOfMonth Fact = "month's lapses"
)

// QuarterHour is the length of one of [Quarters], in milliseconds.
const QuarterHour = 15 * 60 * 1000

// The causes of [Watched], and one of [AfterExpiry].
const (
	Reversals   = "reversal"
	Adjustments = "adjustment"
	Repeats     = "repeat"
	Backdated   = "backdated"
	Stopped     = "stopped"
	Revived     = "revived"
)

// Each source sums the operations after $1 and up to $2.
const (
	moves = `
		SELECT o.day, l.branch_id, l.kind, e.cause, o.branch_id, e.last_day,
			SUM(CASE WHEN l.kind = 'pass' THEN 0 ELSE e.quantity END), SUM(e.value)
		FROM entries e CROSS JOIN operations o CROSS JOIN lots l
		WHERE e.operation_id > $1 AND e.operation_id <= $2 AND o.id = e.operation_id AND o.id > $1 AND o.id <= $2 AND l.id = e.lot_id
		GROUP BY 1, 2, 3, 4, 5, 6`

	takings = `
		SELECT o.day, o.branch_id, purpose, method, seller_id, sold_at, SUM(units), SUM(amount)
		FROM takings t CROSS JOIN operations o
		WHERE t.operation_id > $1 AND t.operation_id <= $2 AND o.id = t.operation_id AND o.id > $1 AND o.id <= $2
		GROUP BY 1, 2, 3, 4, 5, 6`

	// A redemption counts for whoever was first named as its performer. Naming
	// another moves it, and its reversal takes it from the last.
	redemptions = `
		SELECT r.day, r.branch_id, service_id, COALESCE(NULLIF(staff_id, 0), token_id),
			COALESCE((SELECT was FROM performances WHERE redemption_id = r.operation_id ORDER BY operation_id LIMIT 1), performer_id),
			r.at / 900000, COUNT(*), SUM(visits), SUM(value), SUM(CASE WHEN repeated THEN 1 ELSE 0 END)
		FROM redemptions r CROSS JOIN operations o
		WHERE r.operation_id > $1 AND r.operation_id <= $2 AND o.id = r.operation_id AND o.id > $1 AND o.id <= $2
		GROUP BY 1, 2, 3, 4, 5, 6
		UNION ALL
		SELECT r.day, r.branch_id, service_id, COALESCE(NULLIF(o.staff_id, 0), o.token_id), performer_id, r.at / 900000, -1, -visits, -value, 0
		FROM operations undo CROSS JOIN redemptions r CROSS JOIN operations o
		WHERE undo.id > $1 AND undo.id <= $2 AND undo.reverses <> 0 AND r.operation_id = undo.reverses AND o.id = r.operation_id`

	performances = `
		SELECT day, branch_id, was, became, visits, value FROM performances p CROSS JOIN redemptions r
		WHERE p.operation_id > $1 AND p.operation_id <= $2 AND r.operation_id = redemption_id`

	watched = `
		SELECT day, branch_id, who, odd, backdated, COUNT(*) FROM (
			SELECT day, branch_id, COALESCE(NULLIF(staff_id, 0), token_id) AS who, status = 201 AND received_at - at > 3600000 AS backdated, CASE
				WHEN reverses <> 0 THEN 'reversal'
				WHEN status = 200 OR (status = 409 AND verdict LIKE '%"code":"possible_repeat"%') THEN 'stopped'
				WHEN status = 201 AND kind IN ('pack-adjustments', 'pack-extensions', 'pack-transfers', 'refunds', 'points/earnings', 'stock-counts', 'repairs')
					THEN 'adjustment'
				ELSE '' END AS odd
			FROM operations WHERE id > $1 AND id <= $2
		) AS marked WHERE odd <> '' OR backdated GROUP BY 1, 2, 3, 4, 5`
)

// between works out every fact of the operations after one and up to another.
func between(tx *db.Tx, after, through int64) (sums, error) {
	s := sums{}
	if after == through {
		return s, nil
	}
	return s, tx.Run(
		db.Query(s.addMoves, moves, after, through),
		db.Query(s.addTakings, takings, after, through),
		db.Query(s.addRedemptions, redemptions, after, through),
		db.Query(s.addPerformance, performances, after, through),
		db.Query(s.addWatched, watched, after, through),
	)
}

func (s sums) addMoves(row db.Row) error {
	key := Key{Fact: Moves}
	moved := Sum{}
	lastDay := api.Day("")
	err := row.Scan(&key.Day, &key.Branch, &key.Kind, &key.Cause, &key.Who, &lastDay, &moved.Quantity, &moved.Value)
	s.add(key, moved)
	net := Key{Fact: movesOfMonth, Day: monthOf(key.Day), Branch: key.Branch, Kind: key.Kind}
	switch lapse := (Key{Day: key.Day, Branch: key.Branch, Kind: key.Kind, Cause: string(ledger.Expired)}); {
	case lastDay == "":
		s.add(net, moved)
	case key.Day <= lastDay:
		s.add(net, moved)
		lapse.Fact = Lapses
		lapse.Day = lastDay
		net.Fact = lapsesOfMonth
		net.Day = monthOf(lastDay)
		s.add(lapse, moved.negated())
		s.add(net, moved.negated())
	default:
		lapse.Fact = AfterExpiry
		if moved.Quantity < 0 || moved.Value < 0 {
			lapse.Cause = Revived
		}
		s.add(lapse, moved.negated())
	}
	return err
}

func (s sums) addTakings(row db.Row) error {
	key := Key{Fact: Takings}
	taken := Sum{}
	soldAt := ledger.BranchID(0)
	err := row.Scan(&key.Day, &key.Branch, &key.Kind, &key.Cause, &key.Who, &soldAt, &taken.Count, &taken.Value)
	s.add(key, taken)
	if key.Kind == string(ledger.ForRefund) {
		s.add(Key{Fact: Refunds, Day: key.Day, Branch: soldAt, Who: int64(key.Branch)}, taken)
	}
	return err
}

func (s sums) addRedemptions(row db.Row) error {
	var key Key
	var service, cashier, performer, quarter, repeats int64
	var sum Sum
	err := row.Scan(&key.Day, &key.Branch, &service, &cashier, &performer, &quarter, &sum.Count, &sum.Quantity, &sum.Value, &repeats)
	for fact, who := range map[Fact]int64{Services: service, Cashiers: cashier, Performers: performer, Quarters: quarter} {
		s.add(Key{Fact: fact, Day: key.Day, Branch: key.Branch, Who: who}, sum)
	}
	s.add(Key{Fact: Watched, Day: key.Day, Branch: key.Branch, Cause: Repeats, Who: cashier}, Sum{Count: repeats})
	return err
}

func (s sums) addPerformance(row db.Row) error {
	key := Key{Fact: Performers}
	sum := Sum{Count: 1}
	became := int64(0)
	err := row.Scan(&key.Day, &key.Branch, &key.Who, &became, &sum.Quantity, &sum.Value)
	s.add(key, sum.negated())
	key.Who = became
	s.add(key, sum)
	return err
}

func (s sums) addWatched(row db.Row) error {
	key := Key{Fact: Watched}
	sum := Sum{}
	backdated := false
	err := row.Scan(&key.Day, &key.Branch, &key.Who, &key.Cause, &backdated, &sum.Count)
	if key.Cause != "" {
		s.add(key, sum)
	}
	key.Cause = Backdated
	if backdated {
		s.add(key, sum)
	}
	return err
}

func monthOf(day api.Day) api.Day { return day[:min(len(day), len("2006-01"))] }
