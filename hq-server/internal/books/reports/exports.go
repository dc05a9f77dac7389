package reports

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/ledger/calendar"
)

// balances has the headings that `punchcard import` reads: a row for each item of
// each pack and another for its free visits, with the wallet and points on a member's first.
var balances = report{
	title: "balances|余额", personal: true,
	columns: []column{
		code("card|卡号"), text("name|姓名"), code("phone|手机"), text("product|卡项"), text("service|项目"), count("total|总次数"),
		count("left|剩余次数"), money("paid|实付金额"), text("expires|有效期至"), text("branch|售卡门店"), money("wallet|储值余额"),
		money("bonus|赠送余额"), count("points|积分"), text("status|状态"),
	},
	fill: func(s *sheet) error {
		after := s.query.After.Position()
		held := map[ledger.MemberID][]ledger.Lot{}
		members, noMembers := db.All(s.Tx, func(m *holder) []any { return []any{&m.id, &m.Card, &m.blocked, &m.Name, &m.Phone} }, `
			SELECT id, `+aCard+`, (SELECT MIN(blocked) > 0 FROM cards WHERE member_id = m.id), name, phone
			FROM members m WHERE id > $1 AND name <> '' ORDER BY id LIMIT $2`, after, pageSize)
		if len(members) == 0 {
			return noMembers
		}
		last := members[len(members)-1].id
		err := s.Tx.Run(db.Query(func(row db.Row) error {
			var l ledger.Lot
			err := row.Scan(
				&l.Member, &l.Kind, &l.Terms, &l.Item, &l.LastDay, &l.Paused, &l.Branch, &l.Unknowns, &l.Issued, &l.Remaining, &l.Paid,
				&l.Value,
			)
			held[l.Member] = append(held[l.Member], l)
			return err
		}, `SELECT member_id, kind, terms_id, item, last_day, MAX(paused), branch_id, MAX(gaps), SUM(issued), SUM(remaining), SUM(paid), SUM(value) FROM lots
			WHERE member_id > $1 AND member_id <= $2 AND NOT closed AND (remaining <> 0 OR kind = 'pass' OR (kind = 'visits' AND issued + paid > 0))
			GROUP BY member_id, kind, ref, terms_id, item, free, last_day, branch_id ORDER BY MIN(id)`, after, last))
		for _, member := range members {
			s.balancesOf(member, held[member.id])
		}
		s.turn(len(members), int64(last))
		return err
	},
}

type holder struct {
	api.NewMember
	id      ledger.MemberID
	blocked bool
}

func (s *sheet) balancesOf(member holder, lots []ledger.Lot) {
	var items [][]api.Cell
	var paused []bool
	var cash, bonus api.Money
	var points ledger.Quantity
	for _, lot := range lots {
		switch {
		case lot.InPack():
			items = append(items, s.itemCells(lot))
			paused = append(paused, lot.Paused != 0)
		case lot.Kind == ledger.Money || lot.Kind == ledger.HeldMoney:
			cash += lot.Value
			bonus = bonus + api.Money(lot.Remaining) - lot.Value
		case lot.Kind == ledger.HeldPoints || (lot.Kind == ledger.Points && !lot.Expired(s.Today())):
			points += lot.Remaining
		}
	}
	if len(items) == 0 {
		items = [][]api.Cell{make([]api.Cell, 7)}
		paused = []bool{false}
	}
	once := []api.Cell{number(cash), number(bonus), number(points)}
	for i, item := range items {
		status := s.flags([]bool{member.blocked, paused[i] && !member.blocked}, "lost|挂失", "frozen|冻结")
		s.add(slices.Concat([]api.Cell{word(member.Card), word(member.Name), word(member.Phone)}, item, once, []api.Cell{status})...)
		once = make([]api.Cell, len(once))
	}
}

// itemCells leaves empty what an old system could not say. A pack whose clock is
// not running gets the last day that it would have if that started today.
func (s *sheet) itemCells(lot ledger.Lot) []api.Cell {
	product := s.Products.Get(lot.Terms)
	total := s.visits(lot, lot.Issued)
	paid := number(lot.Paid)
	if lot.LastDay == "" && product.FromFirstUse {
		_, lot.LastDay = calendar.Validity(product, s.Today())
	} else if lot.LastDay != "" && lot.Paused != 0 {
		lot.LastDay = lot.LastDay.Plus(s.Today().Since(s.Calendar.Day(lot.Paused)))
	}
	var services []string
	for _, service := range product.Items[lot.Item].Services {
		services = append(services, string(s.Services.Get(s.Services.ID(service)).Name))
	}
	if lot.Unknowns&ledger.IssuedUnknown != 0 && lot.Kind != ledger.Pass {
		total = api.Cell{}
	}
	if lot.Unknowns&ledger.PaidUnknown != 0 {
		paid = api.Cell{}
	}
	return []api.Cell{
		word(product.Name), word(strings.Join(services, "|")), total, s.visits(lot, lot.Remaining), paid, word(lot.LastDay),
		word(s.Branches.Get(lot.Branch).Name),
	}
}

// The catalogue's fields are JSON, as the API takes them. It holds no secret.
var wholeCatalogue = report{
	title: "catalogue|目录", personal: true,
	columns: []column{count("id|编号"), text("kind|类别"), code("code|代码"), text("fields|内容")},
	fill: func(s *sheet) error {
		chain, _ := json.Marshal(s.Chain) // the api types always marshal
		settings, _ := json.Marshal(s.Settings)
		s.add(api.Cell{}, word("chain"), api.Cell{}, word(string(chain)))
		s.add(api.Cell{}, word("settings"), api.Cell{}, word(string(settings)))
		var err error
		for _, table := range []string{"branches", "services", "terms", "goods", "batches", "staff", "tokens"} {
			err = cmp.Or(err, s.copyRows(`SELECT id, '`+table+`', code, fields FROM `+table+` ORDER BY id`))
		}
		return err
	},
}

var visits = report{
	title: "visits|核销", columns: redemptionColumns, personal: true,
	fill: func(s *sheet) error {
		var f filter
		f.add(true, `r.operation_id > ?`, s.query.After.Position())
		return s.redemptions(f, `r.operation_id`)
	},
}

// The rest are tables as they are stored, joined by their ids. Instants are Unix milliseconds.
var (
	cards = stored(
		"cards|会员卡", "members", "id",
		`SELECT m.id, key, COALESCE(number, ''), COALESCE(blocked, 0), name, phone, merged_into
		FROM members m LEFT JOIN cards ON member_id = m.id`,
		count("member|会员"), code("member's id|会员编号"), code("card|卡号"), count("blocked at|停用时间"),
		text("name|姓名"), code("phone|手机"), count("merged into|并入"),
	)
	lots = stored(
		"lots|批次", "lots", "id",
		`SELECT id, operation_id, kind, member_id, ref, terms_id, item, branch_id, seller_id, sold_on, first_day, last_day,
		paused, CASE WHEN closed THEN 1 ELSE 0 END, gaps, list_price, issued, paid, remaining, value FROM lots`,
		count("lot|批次"), count("operation|操作"), text("kind|类别"), count("member|会员"), code("name|名称"), count("terms|条款"),
		count("item|权益"), count("branch|门店"), count("seller|销售人"), text("sold on|售出日"), text("first day|首日"),
		text("last day|末日"), count("paused at|暂停时间"), count("closed|已关闭"), count("unknowns|未知项"),
		money("list price|标价"), count("issued|发行"), money("paid|实付"), count("remaining|剩余"), money("value|剩余金额"),
	)
	entries = stored(
		"entries|流水", "operations", "operation_id",
		`SELECT operation_id, number, line, lot_id, cause, quantity, value FROM entries`, count("operation|操作"),
		count("number|序号"), count("line|行"), count("lot|批次"), text("cause|原因"), count("quantity|数量"),
		money("value|金额"),
	)
	payments = stored(
		"payments|收付款", "operations", "operation_id",
		`SELECT operation_id, line, purpose, units, method, amount, seller_id FROM takings`, count("operation|操作"),
		count("line|行"), text("for|类别"), count("count|数量"), text("paid by|支付方式"), money("amount|金额"),
		count("seller|销售人"),
	)
	operations = stored(
		"operations|操作", "operations", "id",
		`SELECT id, key, kind, status, day, at, received_at, branch_id, member_id, reverses, source, token_id,
		staff_id, approver_id, verdict FROM operations`,
		count("operation|操作"), code("id|编号"), text("kind|类别"), count("status|状态"), text("day|营业日"), count("at|发生时间"),
		count("received at|到达时间"), count("branch|门店"), count("member|会员"), count("reverses|撤销的操作"),
		text("source|来源"), count("token|令牌"), count("staff|员工"), count("approver|批准人"), text("verdict|结果"),
	)
	allReviews = stored("reviews|待处理", "operations", "operation_id", `SELECT operation_id, branch_id, fields FROM reviews`,
		count("operation|操作"), count("branch|门店"), text("fields|内容"))
	audit = stored("audit|审计", "operations", "operation_id", `SELECT operation_id, address, was, became FROM audit`,
		count("operation|操作"), text("address|地址"), text("before|之前"), text("after|之后"))
)

// stored pages through a query by the ids of a table, which have no gaps.
func stored(title phrase, table, id, sql string, columns ...column) report {
	return report{title: title, columns: columns, personal: true, fill: func(s *sheet) error {
		var last int64
		after := s.query.After.Position()
		if _, err := s.Tx.Get([]any{&last}, `SELECT COALESCE(MAX(id), 0) FROM `+table); err != nil {
			return err
		}
		through := after + pageSize
		if id != "id" { // one operation can have a thousand entries
			from := sql[strings.LastIndex(sql, " FROM "):]
			through = last
			pageEnd := `SELECT ` + id + from + ` WHERE ` + id + ` > $1 ORDER BY 1 LIMIT 1 OFFSET $2`
			if _, err := s.Tx.Get([]any{&through}, pageEnd, after, pageSize); err != nil {
				return err
			}
		}
		if through < last {
			s.Next = api.CursorAt(through)
		}
		return s.copyRows(sql+` WHERE `+id+` > $1 AND `+id+` <= $2 ORDER BY 1, 2`, after, through)
	}}
}

// copyRows adds a query's rows, which have the sheet's columns.
func (s *sheet) copyRows(sql string, args ...any) error {
	return s.Tx.Run(db.Query(func(row db.Row) error {
		cells := make([]api.Cell, len(s.Columns))
		fields := make([]any, len(s.Columns))
		for i, c := range s.Columns {
			fields[i] = &cells[i].Text
			if c.Type == api.CountColumn || c.Type == api.MoneyColumn {
				fields[i] = &cells[i].Number
				cells[i].IsNumber = true
			}
		}
		s.add(cells...)
		return row.Scan(fields...)
	}, sql, args...))
}
