package reports

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/books/statement"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

var packColumns = []column{
	code("column.card"), text("column.name"), code("column.phone"), text("column.pack"), count("column.visits_left"),
	money("column.value_left"), text("column.last_day"), text("column.sold_at"),
}

// expiring lists the packs that have something left, and whose last day is among the days asked for.
var expiring = report{
	title: "title.expiring", columns: packColumns, personal: true,
	fill: func(s *sheet) error {
		return s.packs(`last_day <> '' AND last_day BETWEEN $2 AND $3 AND paused = 0`, `SUM(remaining) > 0 OR MIN(kind) = 'pass'`)
	},
}

// runningOut lists the packs with two visits or fewer, of members who came on one of the days asked for.
var runningOut = report{
	title: "title.running_out", columns: packColumns, personal: true,
	fill: func(s *sheet) error {
		return s.packs(`member_id IN (SELECT member_id FROM redemptions WHERE day BETWEEN $2 AND $3) AND (last_day = '' OR last_day >= $3)`,
			`SUM(remaining) BETWEEN 1 AND 2 AND MIN(kind) = 'visits'`)
	},
}

// packs adds a row for each item of a pack. The condition where picks lots, and having picks
// items by the sums of their lots. In both, $2 and $3 are the first and last day asked for.
func (s *sheet) packs(where, having string) error {
	var lot ledger.Lot
	var member api.NewMember
	err := s.Tx.Run(db.Query(func(row db.Row) error {
		err := row.Scan(
			&lot.ID, &lot.Kind, &lot.Terms, &lot.Remaining, &lot.Value, &lot.LastDay, &lot.Branch, &member.Card, &member.Name,
			&member.Phone,
		)
		if err != nil {
			return err
		}
		s.add(word(member.Card), word(member.Name), word(member.Phone), word(s.Products.Get(lot.Terms).Name), s.visits(lot, lot.Remaining),
			number(lot.Value), word(lot.LastDay), s.branch(lot.Branch))
		return nil
	}, `SELECT first, kind, terms_id, left_over, value, last_day, branch_id, `+store.BestCard(`m.id`)+`, name, phone FROM (
			SELECT MIN(id) AS first, member_id, MIN(kind) AS kind, terms_id, SUM(remaining) AS left_over, SUM(value) AS value, last_day, branch_id FROM lots
			WHERE `+where+` AND kind IN `+store.PackKinds+` AND NOT closed AND (branch_id = $4 OR $4 = 0)
			GROUP BY member_id, ref, item, terms_id, last_day, branch_id HAVING (`+having+`) AND MIN(id) > $1 ORDER BY 1 LIMIT $5
		) AS items CROSS JOIN members m WHERE m.id = member_id ORDER BY first`, s.query.After.Position(), s.From, s.To, s.span.Branch, pageSize))
	s.continueIfFull(len(s.Rows), int64(lot.ID))
	return err
}

var redemptionColumns = []column{
	text("column.day"), text("column.time"), text("column.branch"), code("column.card"), text("column.name"),
	text("column.service"), count("column.used"), count("column.left"), money("column.value"), text("column.by"),
	text("column.performer"), text("column.source"), code("column.order"), text("column.marks"), code("column.identifier"),
}

// redemptions has the same rows as [Day], for several days.
var redemptions = report{
	title: "title.redemptions", columns: redemptionColumns, personal: true,
	fill: func(s *sheet) error {
		// The rows are in order of day, so a later page starts on the day of the last row before it.
		day := s.From
		after := s.query.After.Position()
		if _, err := s.Tx.Get([]any{&day}, `SELECT day FROM redemptions WHERE operation_id = $1`, after); err != nil {
			return err
		}
		var f filter
		f.add(`(r.day, r.operation_id) > (?, ?) AND r.day <= ?`, max(day, s.From), after, s.To)
		f.addIf(s.span.Branch != 0, `r.branch_id = ?`, s.span.Branch)
		return s.redemptions(f, `r.day, r.operation_id`)
	},
}

func (s *sheet) redemptions(f filter, order string) error {
	rows, err := f.rows(s.Tx, order, pageSize)
	if err != nil {
		return err
	}
	for _, row := range rows {
		r := row.describe(s.Catalogue)
		left := s.say("cell.unlimited")
		if r.Remaining != nil {
			left = number(*r.Remaining)
		}
		marks := s.marks(
			mark{"mark.reversed", r.Reversed},
			mark{"mark.late", r.Late},
			mark{"mark.repeated", r.Repeated},
			mark{"mark.unverified", r.Unverified},
		)
		s.add(
			word(row.day), s.stamp(r.At), s.branch(row.branch), word(r.Card), word(r.Name), word(s.Services.Get(row.service).Name),
			number(r.Used), left, number(r.Value), s.by(r.Actor), s.person(r.Performer), term(s, r.Source), word(r.Order), marks,
			word(r.ID),
		)
		s.continueIfFull(len(rows), row.position)
	}
	return nil
}

var cardStatement = report{
	title: "title.statement", personal: true,
	columns: []column{
		text("column.time"), text("column.branch"), text("column.account"), text("column.what"), text("column.pack"),
		text("column.service"), count("column.change"), count("column.balance"), money("column.money"), money("column.wallet"),
		text("column.source"), code("column.order"), text("column.by"), text("column.marks"), text("column.last_day"),
		text("column.reason"),
	},
	fill: func(s *sheet) error {
		if s.query.Card == "" {
			return api.BadField("card", "is required")
		}
		page, err := statement.Read(s.Reading, api.StatementQuery{Number: s.query.Card, After: s.query.After})
		if err != nil {
			return err
		}
		for _, movement := range page.Items {
			s.addMovement(movement)
		}
		s.Next = page.Next
		return nil
	},
}

// addMovement adds a row of a statement. Its figures go in the two columns of money or
// the two columns of counts, as its account says.
func (s *sheet) addMovement(m api.Movement) {
	var balance api.Cell
	if m.Balance != nil {
		balance = number(*m.Balance)
	}
	var countChange, countBalance, moneyChange, moneyBalance api.Cell
	if m.Account.InMoney() {
		moneyChange = number(m.Change)
		moneyBalance = balance
	} else {
		countChange = number(m.Change)
		countBalance = balance
	}
	branch := s.Branches.Get(s.Branches.ID(m.Branch))
	service := s.Services.Get(s.Services.ID(m.Service))
	marks := s.marks(mark{"mark.reversal", m.Reversal}, mark{"mark.reversed", m.Reversed}, mark{"mark.late", m.Late})
	s.add(
		s.stamp(m.At), word(branch.Name), term(s, m.Account), term(s, m.Type), word(m.Name), word(service.Name),
		countChange, countBalance, moneyChange, moneyBalance,
		term(s, m.Source), word(m.Order), s.by(m.Actor), marks, word(m.LastDay), word(m.Reason),
	)
}
