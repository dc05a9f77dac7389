package totals

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// A Fact is one family of totals. Each says what its keys' branch, kind, cause and who are.
// The names are stored, so they must not change.
type Fact string

// The facts.
const (
	// Moves is entries: by selling branch, kind of lot, cause and serving branch.
	Moves Fact = "moves"
	// Lapses is what will expire at the end of each day, as far as is known. Each entry of a
	// pack puts its opposite under the pack's last day. Ten visits sold put -10 there, and three
	// used put +3, so on that day 7 expire. No job has to notice that a pack has expired.
	Lapses Fact = "lapses"
	// AfterExpiry cancels the entries that were made after their pack's last day, by putting their
	// opposite under the day of the entry. Say that a pack expired with 7 visits, and is then
	// refunded. The refund's entry is -7, but the books wrote those visits off already, so +7 is put
	// here.
	AfterExpiry Fact = "afterlife"
	// Takings is by branch, purpose, way of paying and seller.
	Takings Fact = "takings"
	// Refunds is by the branch that had sold, and the one that paid back.
	Refunds Fact = "refunds"
	// Watched is operations by what is odd about them, and who made them.
	Watched Fact = "watched"

	// These count the redemptions that stand, by service, cashier, performer and time. A reversal is
	// taken off the redemption's own day and branch.
	Services   Fact = "services"
	Cashiers   Fact = "cashiers"
	Performers Fact = "performers"
	Quarters   Fact = "quarters" // of an hour, counted from 1970

	// These sum Moves, Lapses and AfterExpiry by month, so that an opening balance need not read every
	// day.
	movesOfMonth  Fact = "month's moves"
	lapsesOfMonth Fact = "month's lapses"
)

// QuarterHour is the length of one of [Quarters], in milliseconds.
const QuarterHour = 15 * 60 * 1000

// The causes in the keys of [Watched]. The last, Revived, is a cause of [AfterExpiry].
const (
	Reversals   = "reversal"
	Adjustments = "adjustment"
	Repeats     = "repeat"
	Backdated   = "backdated"
	Stopped     = "stopped"
	Revived     = "revived"
)

// Each of these queries sums the operations after $1 and up to $2. They repeat that range
// for each table, which lets PostgreSQL read only that part of it.
var (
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

	// A redemption is first counted for its original performer. Each later naming moves it to the new
	// performer (see performances), so its reversal is taken off whoever was named last.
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

	watchedKinds = api.KindsWhere(func(kind api.Traits) bool { return kind.Watched })

	// An operation counts as backdated if it arrived more than an hour after it happened.
	watched = `
		SELECT day, branch_id, who, odd, backdated, COUNT(*) FROM (
			SELECT day, branch_id, COALESCE(NULLIF(staff_id, 0), token_id) AS who, status = 201 AND received_at - at > 3600000 AS backdated, CASE
				WHEN reverses <> 0 THEN '` + Reversals + `'
				WHEN status = 200 OR (status = 409 AND verdict LIKE '%"code":"possible_repeat"%') THEN '` + Stopped + `'
				WHEN status = 201 AND kind IN ` + store.List(watchedKinds...) + ` THEN '` + Adjustments + `'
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
	var moved Sum
	var lastDay api.Day
	if err := row.Scan(&key.Day, &key.Branch, &key.Kind, &key.Cause, &key.Who, &lastDay, &moved.Quantity, &moved.Value); err != nil {
		return err
	}
	s.add(key, moved)
	if lastDay != "" && key.Day > lastDay {
		// The entry and its opposite fall on one day, so the month has nothing to count.
		cause := string(ledger.Expired)
		if moved.Quantity < 0 || moved.Value < 0 {
			cause = Revived
		}
		s.add(Key{Fact: AfterExpiry, Day: key.Day, Branch: key.Branch, Kind: key.Kind, Cause: cause}, moved.negated())
		return nil
	}
	s.add(Key{Fact: movesOfMonth, Day: monthOf(key.Day), Branch: key.Branch, Kind: key.Kind}, moved)
	if lastDay != "" {
		s.add(Key{Fact: Lapses, Day: lastDay, Branch: key.Branch, Kind: key.Kind, Cause: string(ledger.Expired)}, moved.negated())
		s.add(Key{Fact: lapsesOfMonth, Day: monthOf(lastDay), Branch: key.Branch, Kind: key.Kind}, moved.negated())
	}
	return nil
}

func (s sums) addTakings(row db.Row) error {
	key := Key{Fact: Takings}
	var taken Sum
	var soldAt ledger.BranchID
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

// addPerformance moves a redemption from one performer to another.
func (s sums) addPerformance(row db.Row) error {
	key := Key{Fact: Performers}
	sum := Sum{Count: 1}
	var became int64
	err := row.Scan(&key.Day, &key.Branch, &key.Who, &became, &sum.Quantity, &sum.Value)
	s.add(key, sum.negated())
	key.Who = became
	s.add(key, sum)
	return err
}

func (s sums) addWatched(row db.Row) error {
	key := Key{Fact: Watched}
	var sum Sum
	var backdated bool
	err := row.Scan(&key.Day, &key.Branch, &key.Who, &key.Cause, &backdated, &sum.Count)
	if key.Cause != "" {
		s.add(key, sum)
	}
	if backdated {
		key.Cause = Backdated
		s.add(key, sum)
	}
	return err
}

func monthOf(day api.Day) api.Day { return day[:min(len(day), len("2006-01"))] }
