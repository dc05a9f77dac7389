package journal

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
)

// Look runs a pure function on a view of the ledger, loading what it asks for.
func Look[T any](tx *db.Tx, catalogue *ledger.Catalogue, look func(*ledger.View) (T, error)) (T, error) {
	view := &ledger.View{Catalogue: catalogue}
	for {
		found, err := look(view)
		if !view.Missed() {
			return found, err
		}
		if err := tx.Run(loads(view)...); err != nil {
			return found, err
		}
	}
}

// loads is the steps that fetch every row that the view was missing.
func loads(view *ledger.View) []db.Step {
	return []db.Step{
		records.Of(view.Records.Missing(), func(key api.Key, record ledger.Record) {
			record.Key = key
			view.Records.Put(key, record)
		}),
		cardHolders.Of(view.Cards.Missing(), func(card api.CardNumber, h holding) {
			view.Cards.Put(card, ledger.Member{ID: h.lot.Member, Card: h.card})
			view.Hold(h.lot.Member, h.lot)
		}),
		membersByKey.Of(view.Members.Missing(), view.Members.Put),
		lots.Of(view.Lots.Missing(), view.Lots.Put),
		holdings.Of(view.Holdings.Missing(), view.Hold),
		entries.Of(view.Entries.Missing(), appendTo(&view.Entries)),
		uses.Of(view.Uses.Missing(), appendTo(&view.Uses)),
		claims.Of(view.Claims.Missing(), view.Claims.Put),
		counters.Of(view.Counters.Missing(), view.Counters.Put),
		probes.Of(view.Probes.Missing(), appendTo(&view.Probes)),
		visits.Of(view.Visits.Missing(), view.Visits.Put),
		reviews.Of(view.Reviews.Missing(), view.Reviews.Put),
	}
}

func appendTo[Key comparable, Row any](table *ledger.Table[Key, []Row]) func(Key, Row) {
	return func(key Key, row Row) {
		rows, _ := table.Peek(key)
		table.Put(key, append(rows, row))
	}
}

func only[Key any](key Key) []any { return []any{key} }

var records = db.NewLookup(`
	SELECT id, kind, fingerprint, status, verdict, at, day, branch_id, member_id, reverses, source, token_id, staff_id
	FROM operations WHERE key = $1`,
	only[api.Key], func(r *ledger.Record) []any {
		return []any{
			&r.ID, &r.Kind, &r.Fingerprint, &r.Status, &r.Body, &r.At, &r.Day, &r.Branch, &r.Member, &r.Reverses,
			&r.Source, &r.Token, &r.Staff,
		}
	})

type holding struct {
	card api.CardNumber
	lot  ledger.Lot
}

// cardHolders brings a card's lots with it, since nearly every rule wants them
// next. A member who has none gives one row with the zero lot.
var cardHolders = db.NewLookup(`
	SELECT member_id, number, COALESCE(id, 0), COALESCE(operation_id, 0), COALESCE(pack, ''), COALESCE(terms_id, 0), COALESCE(item, 0),
		COALESCE(first_day, ''), COALESCE(last_day, ''), COALESCE(issued, 0), COALESCE(paid, 0), COALESCE(list_price, 0),
		COALESCE(remaining, 0), COALESCE(value, 0), COALESCE(closed, FALSE), COALESCE(version, 0)
	FROM cards LEFT JOIN lots USING (member_id) WHERE folded = $1`,
	only[api.CardNumber], func(h *holding) []any { return append([]any{&h.lot.Member, &h.card}, lotFields(&h.lot)[1:]...) })

var membersByKey = db.NewLookup(`
	SELECT member_id, number FROM members JOIN cards ON member_id = id WHERE key = $1 ORDER BY folded LIMIT 1`,
	only[api.Key], func(m *ledger.Member) []any { return []any{&m.ID, &m.Card} })

const lotColumns = `member_id, id, operation_id, pack, terms_id, item, first_day, last_day, issued, paid, list_price, remaining, value, closed, version`

func lotFields(l *ledger.Lot) []any {
	return []any{
		&l.Member, &l.ID, &l.Operation, &l.Pack, &l.Terms, &l.Item, &l.FirstDay, &l.LastDay, &l.Issued, &l.Paid,
		&l.ListPrice, &l.Remaining, &l.Value, &l.Closed, &l.Version,
	}
}

var (
	lots     = db.NewLookup(`SELECT `+lotColumns+` FROM lots WHERE id = $1`, only[ledger.LotID], lotFields)
	holdings = db.NewLookup(`SELECT `+lotColumns+` FROM lots WHERE member_id = $1`, only[ledger.MemberID], lotFields)
)

var entries = db.NewLookup(`SELECT line, lot_id, quantity, value FROM entries WHERE operation_id = $1`,
	only[ledger.OperationID], func(e *ledger.Entry) []any { return []any{&e.Line, &e.Lot, &e.Quantity, &e.Value} })

var uses = db.NewLookup(`SELECT line, lot_id, per, first_day, quantity, most FROM counters WHERE operation_id = $1`,
	only[ledger.OperationID], func(u *ledger.Use) []any { return []any{&u.Line, &u.Lot, &u.Per, &u.FirstDay, &u.Quantity, &u.Most} })

var claims = db.NewLookup(`
	SELECT turn, operation_id, (SELECT key FROM operations WHERE id = operation_id), tied FROM claims
	WHERE kind = $1 AND ref = $2 AND member_id = $3 AND part = $4 ORDER BY turn DESC LIMIT 1`,
	func(k ledger.ClaimKey) []any { return []any{k.Kind, k.Ref, k.Member, k.Part} },
	func(c *ledger.Claim) []any { return []any{&c.Turn, &c.Operation, &c.Holder, &c.Tied} })

var counters = db.NewLookup(`SELECT turn, used FROM counters WHERE first_day = $1 AND per = $2 AND lot_id = $3 ORDER BY turn DESC LIMIT 1`,
	func(w ledger.Window) []any { return []any{w.FirstDay, w.Per, w.Lot} },
	func(c *ledger.Counter) []any { return []any{&c.Turn, &c.Used} })

// Given a bare parameter as its limit, SQLite would plan the query again on every run.
var probes = db.NewLookup(`
	SELECT operation_id, (SELECT key FROM operations WHERE id = operation_id), at, branch_id FROM redemptions
	WHERE member_id = $1 AND service_id = $2 AND sure_order = $3 AND at BETWEEN $4 AND $5 LIMIT $6 + 0`,
	func(p ledger.Probe) []any { return []any{p.Member, p.Service, p.SureOrder, p.From, p.To, p.Limit} },
	func(r *ledger.Redemption) []any { return []any{&r.Operation, &r.Key, &r.At, &r.Branch} })

var visits = db.NewLookup(`SELECT `+redemptionColumns+` FROM redemptions WHERE operation_id = $1`,
	only[ledger.OperationID], func(r *ledger.Redemption) []any {
		return []any{
			&r.Operation, &r.Member, &r.Service, &r.Branch, &r.Day, &r.At, &r.Card, &r.Order, &r.SureOrder, &r.Visits,
			&r.Value, &r.Performer,
		}
	})

var reviews = db.NewLookup(`SELECT id, r.branch_id FROM operations JOIN reviews r ON operation_id = id WHERE key = $1`,
	only[api.Key], func(r *ledger.Review) []any { return []any{&r.Operation, &r.Branch} })
