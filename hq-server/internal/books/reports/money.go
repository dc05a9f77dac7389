package reports

import (
	"cmp"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/books/closing"
	"example.com/punchcard/hq-server/internal/books/totals"
	"example.com/punchcard/hq-server/internal/ledger"
)

// liability is what the chain owes its members, on what a branch sold. Its rows
// add up from opening to closing, and those two are worked out apart from them.
var liability = report{
	title: "title.liability",
	columns: []column{
		text("column.movement"), count("column.visits"), money("column.packs_value"), money("column.passes"),
		money("column.wallet_cash"), money("column.total_owed"), money("column.wallet_bonus"), count("column.points"),
	},
	fill: func(s *sheet) error {
		books := totals.Open(s.Tx)
		byMovement := map[string]map[totals.Key]totals.Sum{
			"opening": books.Owed(s.From.Plus(-1), s.span.Branch), "closing": books.Owed(s.To, s.span.Branch),
		}
		for key, sum := range books.Movements(s.span) {
			movement := cmp.Or(movements[ledger.Cause(key.Cause)], "adjusted")
			if byMovement[movement] == nil {
				byMovement[movement] = map[totals.Key]totals.Sum{}
			}
			byMovement[movement][key] = sum
		}
		for _, movement := range []string{"opening", "sold", "imported", "adjusted", "used", "refunded", "expired", "revived", "closing"} {
			_, of := totals.Group(byMovement[movement], func(key totals.Key) ledger.LotKind { return ledger.LotKind(key.Kind) }, cmp.Compare)
			packs := of[ledger.Visits]
			passes := of[ledger.Pass]
			wallet := of[ledger.Money].Plus(of[ledger.HeldMoney])
			points := of[ledger.Points].Plus(of[ledger.HeldPoints]).Plus(of[ledger.Shortfall])
			s.add(term(s, movement), number(packs.Quantity), number(packs.Value), number(passes.Value), number(wallet.Value),
				number(packs.Value+passes.Value+wallet.Value), number(api.Money(wallet.Quantity)-wallet.Value), number(points.Quantity))
		}
		return books.Err
	},
}

// The causes that are not here only move things about, or are adjustments.
var movements = map[ledger.Cause]string{
	ledger.Sold: "sold", ledger.Earned: "sold", ledger.Imported: "imported", ledger.UsedBefore: "imported", ledger.Used: "used",
	ledger.Captured: "used", ledger.Refunded: "refunded", ledger.Expired: "expired", totals.Revived: "revived",
}

// settlement shows each pair of branches from both sides, so its net sums to zero.
var settlement = report{
	title: "title.settlement",
	columns: []column{
		text("column.branch"), text("column.other_branch"), money("column.is_owed"), money("column.owes"), money("column.net"),
	},
	fill: func(s *sheet) error {
		books := totals.Open(s.Tx)
		everywhere := totals.Span{From: s.From, To: s.To}
		type pair struct{ branch, other ledger.BranchID }
		owes := map[pair]api.Money{}
		pairs := []pair{}
		for key, sum := range books.Sum(everywhere, totals.Moves, totals.Refunds) {
			seller := key.Branch
			server := ledger.BranchID(key.Who)
			if served := key.Cause == "" || movements[ledger.Cause(key.Cause)] == "used"; served && seller != server && sum.Value != 0 {
				owes[pair{seller, server}] -= sum.Value
				pairs = append(pairs, pair{seller, server}, pair{server, seller})
			}
		}
		slices.SortFunc(pairs, func(a, b pair) int { return cmp.Or(cmp.Compare(a.branch, b.branch), cmp.Compare(a.other, b.other)) })
		for _, p := range slices.Compact(pairs) {
			if owed := owes[pair{p.other, p.branch}]; s.span.Branch == 0 || s.span.Branch == p.branch {
				s.add(s.branch(p.branch), s.branch(p.other), number(owed), number(owes[p]), number(owed-owes[p]))
			}
		}
		return books.Err
	},
}

var takings = report{
	title:   "title.takings",
	columns: []column{text("column.day"), text("column.purpose"), text("column.paid_by"), money("column.amount")},
	fill: func(s *sheet) error {
		books := totals.Open(s.Tx)
		keys, sums := totals.Group(books.ByDay(s.span, totals.Takings),
			func(key totals.Key) totals.Key { return totals.Key{Day: key.Day, Kind: key.Kind, Cause: key.Cause} },
			func(a, b totals.Key) int {
				return cmp.Or(cmp.Compare(a.Day, b.Day), cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Cause, b.Cause))
			})
		for _, key := range keys {
			s.add(word(key.Day), term(s, key.Kind), term(s, key.Cause), number(sums[key].Value))
		}
		return books.Err
	},
}

var closes = report{
	title: "title.closes",
	columns: []column{
		text("column.day"), text("column.branch"), money("column.sales"), money("column.top_ups"), money("column.refunds"),
		count("column.redemptions"), money("column.cash_expected"), money("column.counted"), money("column.over"),
		text("column.closed_by"), text("column.note"),
	},
	fill: func(s *sheet) error {
		all, err := closing.Closes(s.Tx, s.span)
		if err != nil {
			return err
		}
		for _, c := range all {
			s.add(word(c.Day), s.branch(s.Branches.ID(c.Branch)), number(c.Sales), number(c.TopUps), number(c.Refunds),
				number(c.Redemptions.Count), number(c.Cash()), number(c.Counted), number(c.Over), s.person(c.By), word(c.Note))
		}
		return nil
	},
}
