package reports

import (
	"cmp"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/books/closing"
	"example.com/punchcard/hq-server/internal/books/totals"
	"example.com/punchcard/hq-server/internal/ledger"
)

// settlement is what branches owe each other: one that sold a pack owes the one that served
// its visits or paid its refund. It shows each pair from both sides, so its net sums to zero.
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
			isRefund := key.Cause == ""
			if (isRefund || rowOf(key) == ledger.UsedRow) && seller != server && sum.Value != 0 {
				owes[pair{seller, server}] -= sum.Value
				pairs = append(pairs, pair{seller, server}, pair{server, seller})
			}
		}
		slices.SortFunc(pairs, func(a, b pair) int { return cmp.Or(cmp.Compare(a.branch, b.branch), cmp.Compare(a.other, b.other)) })
		for _, p := range slices.Compact(pairs) {
			isOwed := owes[pair{p.other, p.branch}]
			if s.span.Branch == 0 || s.span.Branch == p.branch {
				s.add(s.branch(p.branch), s.branch(p.other), number(isOwed), number(owes[p]), number(isOwed-owes[p]))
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
