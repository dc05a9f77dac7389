package journal

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// loads is the steps that fetch every row that the view has missed, after which
// it misses nothing. A card brings its lots with it, since nearly every rule wants them next.
func loads(view *ledger.View) []db.Step {
	view.Missed = false
	kept := &view.Kept
	loaded := &view.Loaded
	cards := kept.Cards.Missing()
	return []db.Step{
		records.Of(loaded.Records.Missing(), func(key api.Key, record ledger.Record) {
			record.Key = key
			loaded.Records.Put(key, record)
		}),
		cardHolders.Of(cards, view.LoadCard),
		cardLots.Of(cards, func(_ api.CardNumber, lot ledger.Lot) { view.LoadHolding(lot.Member, lot) }),
		membersByKey.Of(kept.Members.Missing(), kept.Members.Put),
		membersByID.Of(loaded.Holders.Missing(), loaded.Holders.Put),
		firstPurchases.Of(loaded.FirstPurchases.Missing(), loaded.FirstPurchases.Put),
		lots.Of(kept.Lots.Missing(), kept.Lots.Put),
		holdings.Of(kept.Holdings.Missing(), view.LoadHolding),
		namedLots.Of(kept.Named.Missing(), view.LoadNamed),
		entries.Of(loaded.Entries.Missing(), appendTo(&loaded.Entries)),
		uses.Of(loaded.Uses.Missing(), appendTo(&loaded.Uses)),
		takings.Of(loaded.Takings.Missing(), appendTo(&loaded.Takings)),
		claims.Of(loaded.Claims.Missing(), loaded.Claims.Put),
		counters.Of(kept.Counters.Missing(), kept.Counters.Put),
		probes.Of(loaded.Probes.Missing(), appendTo(&loaded.Probes)),
		visits.Of(loaded.Visits.Missing(), loaded.Visits.Put),
		reviews.Of(loaded.Reviews.Missing(), loaded.Reviews.Put),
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

const aMember = `SELECT ` + store.MemberColumns + ` FROM ` + store.CardsAndMembers + ` WHERE `

var (
	cardHolders  = db.NewLookup(aMember+`folded = $1`, only[api.CardNumber], store.MemberFields)
	membersByID  = db.NewLookup(aMember+`id = $1`+store.BestCardFirst, only[ledger.MemberID], store.MemberFields)
	membersByKey = db.NewLookup(aMember+`id = `+store.MemberNow(`key = $1`)+store.BestCardFirst, only[api.Key], store.MemberFields)
)

const aLot = `SELECT ` + store.LotColumns + ` FROM lots WHERE `

var (
	liveWhenEmpty = ledger.LotKindsWhere(func(kind ledger.LotTraits) bool { return kind.LiveWhenEmpty })
	// live is [ledger.Lot.Live] as SQL.
	live = ` AND NOT closed AND (remaining <> 0 OR kind IN ` + store.List(liveWhenEmpty...) + `)`
)

var (
	lots      = db.NewLookup(aLot+`id = $1`, only[ledger.LotID], store.LotFields)
	namedLots = db.NewLookup(aLot+`ref = $1`, only[ledger.Ref], store.LotFields)
	holdings  = db.NewLookup(aLot+`member_id = $1`+live, only[ledger.MemberID], store.LotFields)
	cardLots  = db.NewLookup(aLot+`member_id = `+store.MemberOfCard(`$1`)+live, only[api.CardNumber], store.LotFields)
)

var purchases = ledger.LotKindsWhere(func(kind ledger.LotTraits) bool { return kind.Purchase })

// firstPurchases finds the operation that first sold or imported a pack or a top-up for a member. A
// gift does not count, nor does a sale that was reversed. A sale that was paid another way is marked
// as reversed too, but its lots are not emptied, so it still counts.
var firstPurchases = db.NewLookup(`
	SELECT COALESCE(MIN(o.id), 0) FROM lots l CROSS JOIN entries e CROSS JOIN operations o
	WHERE l.member_id = $1 AND l.kind IN `+store.List(purchases...)+` AND o.id = l.operation_id
		AND e.operation_id = l.operation_id AND e.lot_id = l.id AND e.cause IN `+store.List(ledger.Sold, ledger.Imported)+`
		AND NOT (l.closed AND l.issued = 0 AND l.paid = 0
			AND EXISTS (SELECT 1 FROM `+store.ReversalClaims(`o.key`)+` AND claims.member_id = 0 AND claims.part = e.line))`,
	only[ledger.MemberID], func(id *ledger.OperationID) []any { return []any{id} })

var entries = db.NewLookup(`SELECT line, lot_id, cause, quantity, value, last_day FROM entries WHERE operation_id = $1 ORDER BY number`,
	only[ledger.OperationID], func(e *ledger.Entry) []any {
		return []any{&e.Line, &e.Lot, &e.Cause, &e.Quantity, &e.Value, &e.LastDay}
	})

var uses = db.NewLookup(`SELECT line, first_day, per, subject_id, member_id, quantity FROM counters WHERE operation_id = $1`,
	only[ledger.OperationID], func(u *ledger.Use) []any {
		return []any{&u.Line, &u.FirstDay, &u.Per, &u.Subject, &u.Member, &u.Quantity}
	})

var takings = db.NewLookup(
	`SELECT line, purpose, units, method, amount, seller_id, sold_at FROM takings WHERE operation_id = $1 ORDER BY number`,
	only[ledger.OperationID],
	func(t *ledger.Taking) []any {
		return []any{&t.Line, &t.For, &t.Count, &t.Method, &t.Amount, &t.Seller, &t.SoldAt}
	},
)

var claims = db.NewLookup(`
	SELECT turn, operation_id, (SELECT key FROM operations WHERE id = operation_id), tied FROM claims
	WHERE kind = $1 AND ref = $2 AND member_id = $3 AND part = $4 ORDER BY turn DESC LIMIT 1`,
	func(k ledger.ClaimKey) []any { return []any{k.Kind, k.Ref, k.Member, k.Part} },
	func(c *ledger.Claim) []any { return []any{&c.Turn, &c.Operation, &c.Holder, &c.Tied} })

var counters = db.NewLookup(`
	SELECT turn, used FROM counters WHERE first_day = $1 AND per = $2 AND subject_id = $3 AND member_id = $4 ORDER BY turn DESC LIMIT 1`,
	func(w ledger.Window) []any { return []any{w.FirstDay, w.Per, w.Subject, w.Member} },
	func(c *ledger.Counter) []any { return []any{&c.Turn, &c.Used} })

// The limit is "$6 + 0" because, given a bare parameter there, SQLite would plan the query again on
// every run.
var probes = db.NewLookup(`
	SELECT operation_id, (SELECT key FROM operations WHERE id = operation_id), at, branch_id FROM redemptions
	WHERE member_id = $1 AND service_id = $2 AND sure_order = $3 AND at BETWEEN $4 AND $5 LIMIT $6 + 0`,
	func(p ledger.Probe) []any { return []any{p.Member, p.Service, p.SureOrder, p.From, p.To, p.Limit} },
	func(r *ledger.Redemption) []any { return []any{&r.Operation, &r.Key, &r.At, &r.Branch} })

var visits = db.NewLookup(`SELECT `+redemptionColumns+` FROM redemptions WHERE operation_id = $1`,
	only[ledger.OperationID], func(r *ledger.Redemption) []any {
		return []any{
			&r.Operation, &r.Member, &r.Service, &r.Branch, &r.Day, &r.At, &r.Card, &r.Order, &r.SureOrder, &r.Repeated,
			&r.Visits, &r.Value, &r.Performer,
		}
	})

var reviews = db.NewLookup(`SELECT id, r.branch_id, fields FROM operations JOIN reviews r ON operation_id = id WHERE key = $1`,
	only[api.Key], func(r *ledger.Review) []any { return []any{&r.Operation, &r.Branch, &db.JSON{Of: &r.Details}} })
