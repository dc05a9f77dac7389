package reconcile

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// checkLimits finds each use that is missing from its limit's counter. Such a counter still agrees
// with its own rows, but lets the member go over the limit.
//
// The limits are JSON, which the two engines read differently. So they are read
// here and given to each query as rows of numbers, and a chain that has none
// pays for no query.
func (f *findings) checkLimits(r store.Reading) error {
	items, err := limitedItems(r)
	if err != nil {
		return err
	}
	goods, err := limitedGoods(r)
	if err != nil {
		return err
	}
	checks := []check{couponsCounted}
	if len(goods) > 0 {
		checks = append(checks, goodsCounted(goods))
	}
	if err := f.run(r.Tx, checks...); err != nil {
		return err
	}
	if len(items) == 0 {
		return nil
	}
	scan := func(row db.Row) error { return f.checkVisits(r.Catalogue, row) }
	return r.Tx.Run(db.Query(scan, visitsCounted(items)))
}

// valueRows are the rows of an SQL VALUES list.
type valueRows []string

func (rows valueRows) sql() string { return "VALUES " + strings.Join(rows, ", ") }

// limitedItems has a row for each limit of each item. Terms are never edited,
// so these are the limits that every use of their packs had to meet.
func limitedItems(r store.Reading) (rows valueRows, err error) {
	terms, err := db.All(r.Tx, func(id *ledger.TermsID) []any { return []any{id} }, `SELECT id FROM terms ORDER BY id`)
	for _, id := range terms {
		for place, item := range r.Products.Get(id).Items {
			for _, limit := range item.Limits {
				rows = append(rows, fmt.Sprintf("(%d, %d, %s)", id, place, store.Quoted(limit.Per)))
			}
		}
	}
	return rows, err
}

// visitsCounted lists the redemptions whose visits from an item are not what they added to one of its
// counters. A counter's subject is whichever of the item's lots came first at the time, so the query
// accepts any of them.
func visitsCounted(items valueRows) string {
	return `
		WITH limits (terms_id, item, per) AS (` + items.sql() + `)
		SELECT taken.operation_id, terms_id, item, per, service_id, taken.visits, counted FROM (
			SELECT e.operation_id, l.ref, l.terms_id, l.item, limits.per, -SUM(e.quantity) AS visits, (
				SELECT COALESCE(SUM(c.quantity), 0) FROM counters c CROSS JOIN lots head
				WHERE c.operation_id = e.operation_id AND c.line >= 0 AND c.per = limits.per
					AND head.id = c.subject_id AND head.ref = l.ref AND head.item = l.item) AS counted
			FROM entries e CROSS JOIN lots l CROSS JOIN limits
			WHERE e.line >= 0 AND e.cause = 'used' AND l.id = e.lot_id AND l.kind IN ` + store.PackKinds + `
				AND limits.terms_id = l.terms_id AND limits.item = l.item
			GROUP BY e.operation_id, l.ref, l.terms_id, l.item, limits.per
		) AS taken CROSS JOIN redemptions r
		WHERE r.operation_id = taken.operation_id AND counted <> taken.visits ORDER BY 1, ref, 3, 4`
}

// checkVisits allows for a service that takes several visits, and counts as one use.
func (f *findings) checkVisits(names *ledger.Catalogue, row db.Row) error {
	var found finding
	var lot ledger.Lot
	var period api.Period
	var service ledger.ServiceID
	var visits api.Visits
	if err := row.Scan(&found.operation, &lot.Terms, &lot.Item, &period, &service, &visits, &found.Stored); err != nil {
		return err
	}
	item := names.Products.Get(lot.Terms).Items[lot.Item] // the query gives only items that limitedItems found
	found.Figure = "uses counted per " + string(period)
	found.Computed = int64(visits / item.Cost(names.Services.Get(service).Code))
	f.add(found)
	return nil
}

// couponsCounted sees that each coupon was counted once for its member, since every batch has such a limit.
var couponsCounted = check{
	figures: []figure{{"coupons counted per member", "counted", "1"}},
	rows: `
		SELECT 0 AS lot, l.operation_id AS operation, '' AS subject, (
			SELECT COALESCE(SUM(quantity), 0) FROM counters c
			WHERE c.operation_id = l.operation_id AND per = 'member' AND subject_id = l.terms_id) AS counted
		FROM lots l WHERE kind = 'coupon'`,
}

// A goodsEdit is a good as an operation left it.
type goodsEdit struct {
	operation ledger.OperationID
	goods     api.Goods
}

// limitedGoods has a row for each run of operations during which a good had a
// limit per member. A good is edited in place, so the audit trail says when.
func limitedGoods(r store.Reading) (rows valueRows, err error) {
	newestFirst, err := db.All(r.Tx, func(e *goodsEdit) []any { return []any{&e.operation, &db.JSON{Of: &e.goods}} }, `
		SELECT operation_id, became FROM audit CROSS JOIN operations
		WHERE id = operation_id AND kind IN ($1, $2) ORDER BY operation_id DESC`, api.GoodsAdditions.Kind, api.GoodsEdits.Kind)
	nextEdit := map[api.GoodsCode]ledger.OperationID{}
	for _, edit := range newestFirst {
		code := edit.goods.Code
		if edit.goods.PerMember > 0 {
			until := cmp.Or(nextEdit[code], math.MaxInt64)
			rows = append(rows, fmt.Sprintf("(%d, %d, %d)", r.Goods.ID(code), edit.operation, until))
		}
		nextEdit[code] = edit.operation
	}
	return rows, err
}

// goodsCounted leaves out a sale that replaced another: it counts what that one
// counted, whatever the limit has become in between.
func goodsCounted(goods valueRows) check {
	return check{figures: []figure{{"goods counted per member", "counted", "sold"}}, rows: `
		WITH limits (goods_id, since, until) AS (` + goods.sql() + `),
		shelves AS MATERIALIZED (
			SELECT l.id AS lot_id, goods_id, since, until FROM limits CROSS JOIN goods g CROSS JOIN branches b CROSS JOIN lots l
			WHERE g.id = goods_id AND l.ref = g.code || ' at ' || b.code AND l.kind = 'stock' AND l.branch_id = b.id
		)
		SELECT 0 AS lot, e.operation_id AS operation, '' AS subject, -SUM(e.quantity) AS sold, (
			SELECT COALESCE(SUM(quantity), 0) FROM counters c
			WHERE c.operation_id = e.operation_id AND per = 'member' AND subject_id = s.goods_id) AS counted
		FROM entries e CROSS JOIN shelves s CROSS JOIN operations o
		WHERE e.cause = 'used' AND s.lot_id = e.lot_id AND e.operation_id > since AND e.operation_id < until
			AND o.id = e.operation_id AND o.reverses = 0
		GROUP BY e.operation_id, s.goods_id`}
}
