package reports

import (
	"encoding/json"
	"slices"
	"strings"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/ledger/calendar"
	"example.com/punchcard/hq-server/internal/store"
)

// balances is written so that `punchcard import` can read it back. It has a row for each item of
// each pack, and another for an item's free visits. The wallet and points are on a member's first row.
var balances = report{
	title: "title.balances", personal: true,
	columns: []column{
		code("column.card"), text("column.name"), code("column.phone"), text("column.product"), text("column.service"),
		count("column.total"), count("column.visits_left"), money("column.paid"), text("column.expires"),
		text("column.selling_branch"), money("column.wallet"), money("column.bonus"), count("column.points"),
		text("column.status"),
	},
	fill: func(s *sheet) error {
		after := s.query.After.Position()
		held := map[ledger.MemberID][]ledger.Lot{}
		members, err := db.All(s.Tx, func(m *holder) []any { return []any{&m.id, &m.Card, &m.blocked, &m.Name, &m.Phone} }, `
			SELECT id, `+store.BestCard(`m.id`)+`, (SELECT MIN(blocked) > 0 FROM cards WHERE member_id = m.id), name, phone
			FROM members m WHERE id > $1 AND name <> '' ORDER BY id LIMIT $2`, after, pageSize)
		if err != nil || len(members) == 0 {
			return err
		}
		last := members[len(members)-1].id
		err = s.Tx.Run(db.Query(func(row db.Row) error {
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
		if err != nil {
			return err
		}
		for _, member := range members {
			s.balancesOf(member, held[member.id])
		}
		s.continueIfFull(len(members), int64(last))
		return nil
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
		case lot.Kind.Traits().Account == api.WalletAccount:
			cash += lot.Value
			bonus += api.Money(lot.Remaining) - lot.Value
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
		status := s.marks(mark{"mark.lost", member.blocked}, mark{"mark.frozen", paused[i] && !member.blocked})
		s.add(slices.Concat([]api.Cell{word(member.Card), word(member.Name), word(member.Phone)}, item, once, []api.Cell{status})...)
		once = make([]api.Cell, len(once))
	}
}

// itemCells describes one item of a pack. The total or the price is left empty if the pack was
// imported without it. A pack that is paused, or that starts at a first use which has not
// come, gets the last day that it would have if it resumed or started today.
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

// wholeCatalogue gives each row's fields as JSON, in the form that the API takes. No secret is among them.
var wholeCatalogue = report{
	title: "title.catalogue", personal: true,
	columns: []column{count("column.identifier"), text("column.kind"), code("column.code"), text("column.fields")},
	fill: func(s *sheet) error {
		chain, _ := json.Marshal(s.Chain) // the api types always marshal
		settings, _ := json.Marshal(s.Settings)
		s.add(api.Cell{}, word("chain"), api.Cell{}, word(string(chain)))
		s.add(api.Cell{}, word("settings"), api.Cell{}, word(string(settings)))
		for _, table := range []string{"branches", "services", "terms", "goods", "batches", "staff", "tokens"} {
			if err := s.copyRows(`SELECT id, '` + table + `', code, fields FROM ` + table + ` ORDER BY id`); err != nil {
				return err
			}
		}
		return nil
	},
}

var visits = report{
	title: "title.visits", columns: redemptionColumns, personal: true,
	fill: func(s *sheet) error {
		var f filter
		f.add(`r.operation_id > ?`, s.query.After.Position())
		return s.redemptions(f, `r.operation_id`)
	},
}

// The rest are tables as they are stored, joined by their ids. Instants are Unix milliseconds.
var (
	cards = stored(
		"title.cards", "members", "id",
		`SELECT m.id, key, COALESCE(number, ''), COALESCE(blocked, 0), name, phone, merged_into
		FROM members m LEFT JOIN cards ON member_id = m.id`,
		count("column.member"), code("column.member_id"), code("column.card"), count("column.blocked_at"), text("column.name"),
		code("column.phone"), count("column.merged_into"),
	)
	lots = stored(
		"title.lots", "lots", "id",
		`SELECT id, operation_id, kind, member_id, ref, terms_id, item, branch_id, seller_id, sold_on, first_day, last_day,
		paused, CASE WHEN closed THEN 1 ELSE 0 END, gaps, list_price, issued, paid, remaining, value FROM lots`,
		count("column.lot"), count("column.operation"), text("column.kind"), count("column.member"), code("column.lot_name"),
		count("column.terms"), count("column.item"), count("column.branch"), count("column.seller"), text("column.sold_on"),
		text("column.first_day"), text("column.lot_last_day"), count("column.paused_at"), count("column.closed"),
		count("column.unknowns"), money("column.list_price"), count("column.issued"), money("column.lot_paid"),
		count("column.remaining"), money("column.value_left"),
	)
	entries = stored(
		"title.entries", "operations", "operation_id",
		`SELECT operation_id, number, line, lot_id, cause, quantity, value FROM entries`,
		count("column.operation"), count("column.number"), count("column.line"), count("column.lot"), text("column.cause"),
		count("column.quantity"), money("column.value"),
	)
	payments = stored(
		"title.payments", "operations", "operation_id",
		`SELECT operation_id, line, purpose, units, method, amount, seller_id FROM takings`,
		count("column.operation"), count("column.line"), text("column.purpose"), count("column.count"), text("column.paid_by"),
		money("column.amount"), count("column.seller"),
	)
	operations = stored(
		"title.operations", "operations", "id",
		`SELECT id, key, kind, status, day, at, received_at, branch_id, member_id, reverses, source, token_id,
		staff_id, approver_id, verdict FROM operations`,
		count("column.operation"), code("column.identifier"), text("column.kind"), count("column.status"), text("column.day"),
		count("column.at"), count("column.received_at"), count("column.branch"), count("column.member"),
		count("column.reverses"), text("column.source"), count("column.token"), count("column.staff"), count("column.approver"),
		text("column.verdict"),
	)
	allReviews = stored(
		"title.reviews", "operations", "operation_id",
		`SELECT operation_id, branch_id, fields FROM reviews`,
		count("column.operation"), count("column.branch"), text("column.fields"),
	)
	audit = stored(
		"title.audit", "operations", "operation_id",
		`SELECT operation_id, address, was, became FROM audit`,
		count("column.operation"), text("column.address"), text("column.before"), text("column.after"),
	)
)

// stored makes an export of a query's rows. Its pages are ranges of the ids of table, which have
// no gaps, and id is the query's column that holds one of those ids.
func stored(title messageID, table, id, sql string, columns ...column) report {
	return report{title: title, columns: columns, personal: true, fill: func(s *sheet) error {
		var last int64
		after := s.query.After.Position()
		if _, err := s.Tx.Get([]any{&last}, `SELECT COALESCE(MAX(id), 0) FROM `+table); err != nil {
			return err
		}
		through := after + pageSize
		if id != "id" {
			// Many rows can share an id: one operation can have a thousand entries. So the page
			// ends with the id of the row that lies pageSize rows ahead.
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

// copyRows adds a query's rows as they are. The query must select one value for each of the sheet's columns.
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
