package reports

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/books/statement"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
)

// aCard is a member's best card, for a query that has the member as m.
const aCard = `(SELECT number FROM cards WHERE cards.member_id = m.id ORDER BY blocked, folded LIMIT 1)`

var packColumns = []column{
	code("card|卡号"), text("name|姓名"), code("phone|手机"), text("pack|卡项"), count("left|剩余次数"), money("value|剩余金额"),
	text("last day|有效期至"), text("sold at|售卡门店"),
}

// expiring lists the packs that end within the days, with something left.
var expiring = report{
	title: "Packs about to expire|即将到期", columns: packColumns, personal: true,
	fill: func(s *sheet) error {
		return s.packs(`last_day <> '' AND last_day BETWEEN $2 AND $3 AND paused = 0`, `SUM(remaining) > 0 OR MIN(kind) = 'pass'`)
	},
}

// runningOut lists the packs with two visits or fewer, of members who came within the days.
var runningOut = report{
	title: "Packs about to run out|即将用完", columns: packColumns, personal: true,
	fill: func(s *sheet) error {
		return s.packs(`member_id IN (SELECT member_id FROM redemptions WHERE day BETWEEN $2 AND $3) AND (last_day = '' OR last_day >= $3)`,
			`SUM(remaining) BETWEEN 1 AND 2 AND MIN(kind) = 'visits'`)
	},
}

func (s *sheet) packs(where, having string) error {
	var lot ledger.Lot
	var member api.NewMember
	err := s.Tx.Run(db.Query(func(row db.Row) error {
		err := row.Scan(
			&lot.ID, &lot.Kind, &lot.Terms, &lot.Remaining, &lot.Value, &lot.LastDay, &lot.Branch, &member.Card, &member.Name,
			&member.Phone,
		)
		s.add(word(member.Card), word(member.Name), word(member.Phone), word(s.Products.Get(lot.Terms).Name), s.visits(lot, lot.Remaining),
			number(lot.Value), word(lot.LastDay), s.branch(lot.Branch))
		return err
	}, `SELECT first, kind, terms_id, left_over, value, last_day, branch_id, `+aCard+`, name, phone FROM (
			SELECT MIN(id) AS first, member_id, MIN(kind) AS kind, terms_id, SUM(remaining) AS left_over, SUM(value) AS value, last_day, branch_id FROM lots
			WHERE `+where+` AND kind IN ('visits', 'pass') AND NOT closed AND (branch_id = $4 OR $4 = 0)
			GROUP BY member_id, ref, item, terms_id, last_day, branch_id HAVING (`+having+`) AND MIN(id) > $1 ORDER BY 1 LIMIT $5
		) AS items CROSS JOIN members m WHERE m.id = member_id ORDER BY first`, s.query.After.Position(), s.From, s.To, s.span.Branch, pageSize))
	s.turn(len(s.Rows), int64(lot.ID))
	return err
}

func (s *sheet) visits(lot ledger.Lot, visits ledger.Quantity) api.Cell {
	if lot.Kind == ledger.Pass {
		return s.say("unlimited|不限")
	}
	return number(visits)
}

var redemptionColumns = []column{
	text("day|营业日"), text("time|时间"), text("branch|门店"), code("card|卡号"), text("name|姓名"), text("service|项目"), count("used|扣次"),
	count("left|剩余"), money("value|金额"), text("by|操作人"), text("performer|技师"), text("source|来源"), code("order|单号"), text("marks|标记"),
	code("id|编号"),
}

// redemptions is the day's list, for several days.
var redemptions = report{
	title: "Redemptions|核销明细", columns: redemptionColumns, personal: true,
	fill: func(s *sheet) error {
		day := s.From
		after := s.query.After.Position()
		if _, err := s.Tx.Get([]any{&day}, `SELECT day FROM redemptions WHERE operation_id = $1`, after); err != nil {
			return err
		}
		var f filter
		f.add(true, `(r.day, r.operation_id) > (?, ?) AND r.day <= ?`, max(day, s.From), after, s.To)
		f.add(s.span.Branch != 0, `r.branch_id = ?`, s.span.Branch)
		return s.redemptions(f, `r.day, r.operation_id`)
	},
}

func (s *sheet) redemptions(f filter, order string) error {
	rows, err := f.rows(s.Tx, order, pageSize)
	for _, row := range rows {
		r := row.describe(s.Catalogue)
		left := s.say("unlimited|不限")
		if r.Remaining != nil {
			left = number(*r.Remaining)
		}
		marks := s.flags([]bool{r.Reversed, r.Late, r.Repeated, r.Unverified}, "reversed|已撤销", "late|迟到", "repeated|重复", "unverified|未验证")
		s.add(
			word(row.day), s.stamp(r.At), s.branch(row.branch), word(r.Card), word(r.Name), word(s.Services.Get(row.service).Name),
			number(r.Used), left, number(r.Value), s.by(r.Actor), s.person(r.Performer), term(s, r.Source), word(r.Order), marks,
			word(r.ID),
		)
		s.turn(len(rows), row.position)
	}
	return err
}

var cardStatement = report{
	title: "Statement|会员对账单", personal: true,
	columns: []column{
		text("time|时间"), text("branch|门店"), text("account|账户"), text("what|类型"), text("pack|卡项"), text("service|项目"), count("change|变动"),
		count("balance|余量"), money("money|金额变动"), money("wallet|储值余额"), text("source|来源"), code("order|单号"), text("by|操作人"),
		text("marks|标记"), text("last day|有效期至"), text("reason|原因"),
	},
	fill: func(s *sheet) error {
		if s.query.Card == "" {
			return api.BadField("card", "is required")
		}
		page, err := statement.Read(s.Reading, api.StatementQuery{Number: s.query.Card, After: s.query.After})
		for _, m := range page.Items {
			var figures [4]api.Cell
			into := figures[:2]
			if m.Account == api.WalletAccount {
				into = figures[2:]
			}
			into[0] = number(m.Change)
			if m.Balance != nil {
				into[1] = number(*m.Balance)
			}
			branch := s.Branches.Get(s.Branches.ID(m.Branch))
			service := s.Services.Get(s.Services.ID(m.Service))
			s.add(
				s.stamp(m.At), word(branch.Name), term(s, m.Account), term(s, m.Type), word(m.Name), word(service.Name), figures[0],
				figures[1], figures[2], figures[3], term(s, m.Source), word(m.Order), s.by(m.Actor),
				s.flags([]bool{m.Reversal, m.Reversed, m.Late}, "reversal|撤销", "reversed|已撤销", "late|迟到"),
				word(m.LastDay), word(m.Reason),
			)
		}
		s.Next = page.Next
		return err
	},
}
