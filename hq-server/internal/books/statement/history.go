package statement

import (
	"fmt"
	"strings"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// A history works back from what a member holds now.
type history struct {
	store.Reading
	lots     map[ledger.LotID]ledger.Lot
	balances map[balance]int64
	lapsed   map[ledger.LotID]bool             // some of it has expired
	captures map[ledger.OperationID]bool       // it captured a hold
	setAside map[ledger.LotID]bool             // some of it is in an open hold
	resold   map[posting]bool                  // a sale took the lot over from the one that it replaced
	holds    map[ledger.OperationID]ledger.Lot // a held lot of each, by the operation that made it
}

// A balance is one item's visits, or a whole wallet, or all of a member's points.
type balance struct {
	kind ledger.LotKind
	pack ledger.Ref
	item int
}

func balanceOf(lot ledger.Lot) balance {
	if lot.InPack() {
		return balance{lot.Kind, lot.Ref, lot.Item}
	}
	return balance{kind: lot.Kind}
}

func historyOf(r store.Reading, lots []ledger.Lot, entries []ledger.Entry) history {
	h := history{
		Reading: r, lots: map[ledger.LotID]ledger.Lot{}, balances: map[balance]int64{},
		lapsed: map[ledger.LotID]bool{}, setAside: map[ledger.LotID]bool{},
		captures: map[ledger.OperationID]bool{}, holds: map[ledger.OperationID]ledger.Lot{}, resold: map[posting]bool{},
	}
	for _, lot := range lots {
		h.lots[lot.ID] = lot
		h.balances[balanceOf(lot)] += int64(lot.Remaining)
		if lot.Parent != 0 {
			h.holds[lot.Operation] = lot
			h.setAside[lot.Parent] = h.setAside[lot.Parent] || !lot.Closed
		}
	}
	for _, entry := range entries {
		h.lapsed[entry.Lot] = h.lapsed[entry.Lot] || entry.Cause == ledger.Expired
		h.captures[entry.Operation] = h.captures[entry.Operation] || entry.Cause == ledger.Captured
		if entry.Cause == ledger.Sold && entry.Line >= 0 && entry.Operation != h.lots[entry.Lot].Operation {
			h.resold[posting{entry.Operation, entry.Lot}] = true
		}
	}
	return h
}

type row struct {
	ledger.Entry
	api.Movement
	kept bool // it sold a pack that the member kept, even if the sale was paid another way
}

// A posting is one operation's dealings with one lot.
type posting struct {
	operation ledger.OperationID
	lot       ledger.LotID
}

// rows takes entries newest first, and works each balance back through them.
func (h history) rows(entries []ledger.Entry) (rows []row) {
	unsold := map[ledger.LotID]bool{}
	for i, entry := range entries {
		lot := h.lots[entry.Lot]
		if h.onlyRevalues(entry) || (i > 0 && h.sameRedating(entries[i-1], entry)) {
			continue
		}
		soldPack := entry.Cause == ledger.Sold && lot.InPack()
		if soldPack && entry.Line < 0 {
			unsold[lot.ID] = true
		}
		m := h.movementOf(entry)
		h.balances[balanceOf(lot)] -= m.Change
		// The lot of a hold or a shortfall gets no row. The statement shows only what it took from the
		// wallet or the points.
		if lot.Parent != 0 || lot.Kind == ledger.Shortfall {
			continue
		}
		last := len(rows) - 1
		if last >= 0 && h.sameMovement(rows[last].Entry, entry) {
			rows[last].Change += m.Change
		} else {
			rows = append(rows, row{Entry: entry, Movement: m, kept: soldPack && !unsold[lot.ID]})
		}
	}
	return rows
}

func (h history) movementOf(entry ledger.Entry) api.Movement {
	lot := h.lots[entry.Lot]
	m := api.Movement{
		Account: lot.Kind.Traits().Account, Type: string(entry.Cause), Of: string(lot.Ref), Name: h.nameOf(lot, entry.Cause),
		Reversal: entry.Line < 0 && !entry.Lasting(), State: h.stateOf(entry, lot),
	}
	if entry.Cause == ledger.Redated { // it shows as a row that moves nothing
		m.LastDay = entry.LastDay
		return m
	}
	m.Change = int64(entry.Quantity)
	if lot.Kind.Traits().HasBalance {
		m.Balance = new(h.balances[balanceOf(lot)])
	}
	if entry.Cause == ledger.Earned {
		m.LastDay = lot.LastDay
	}
	return m
}

// sameRedating reports whether two entries are parts of one change to a pack's dates, which has one row.
func (h history) sameRedating(a, b ledger.Entry) bool {
	return a.Cause == ledger.Redated && b.Cause == ledger.Redated && a.Operation == b.Operation && h.lots[a.Lot].Ref == h.lots[b.Lot].Ref
}

// onlyRevalues reports an entry that was written because a pack's sale was paid
// another way. Such entries change what the visits are worth, and not how many there are.
func (h history) onlyRevalues(entry ledger.Entry) bool {
	movesNoVisit := entry.Cause == ledger.Used && entry.Quantity == 0
	return movesNoVisit || h.resold[posting{entry.Operation, entry.Lot}]
}

// sameMovement reports whether two entries move the paid and the free visits of one item, which share a row.
func (h history) sameMovement(a, b ledger.Entry) bool {
	return a.Operation == b.Operation && a.Line == b.Line && a.Cause == b.Cause && a.Lot != b.Lot &&
		h.lots[a.Lot].Kind == ledger.Visits && balanceOf(h.lots[a.Lot]) == balanceOf(h.lots[b.Lot])
}

// nameOf tells the items of one pack apart by their services.
func (h history) nameOf(lot ledger.Lot, cause ledger.Cause) api.Name {
	product := h.Products.Get(lot.Terms)
	switch {
	case lot.Kind == ledger.Coupon:
		return h.Batches.Get(lot.Terms).Name
	case !lot.InPack() || len(product.Items) == 1 || cause == ledger.Redated:
		return product.Name
	}
	var services []string
	for _, service := range product.Items[lot.Item].Services {
		services = append(services, string(h.Services.Get(h.Services.ID(service)).Name))
	}
	return api.Name(fmt.Sprintf("%s (%.*s)", product.Name, api.MaxName, strings.Join(services, "/")))
}

// stateOf is what has become of an earning or a hold by now.
func (h history) stateOf(entry ledger.Entry, lot ledger.Lot) api.State {
	held, isHold := h.holds[entry.Operation]
	switch {
	case isHold && entry.Cause == ledger.Held && h.captures[held.Version]:
		return api.Captured
	case isHold && entry.Cause == ledger.Held && (held.Closed || held.Due <= h.Now):
		return api.Released
	case isHold && entry.Cause == ledger.Held:
		return api.Held
	case lot.Kind != ledger.Points || entry.Line < 0 || (entry.Cause != ledger.Earned && entry.Cause != ledger.Imported):
		return ""
	case h.lapsed[lot.ID], lot.Remaining > 0 && lot.Expired(h.Today()):
		return api.Expired
	case lot.Remaining > 0:
		return api.Valid
	case h.setAside[lot.ID]:
		return api.Held
	default:
		return api.Used
	}
}
