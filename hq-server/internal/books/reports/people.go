package reports

import (
	"cmp"
	"maps"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/books/totals"
	"example.com/punchcard/hq-server/internal/ledger"
)

// byPerson holds totals by a person's id, and then by what they are totals of, such as "top_up".
type byPerson map[int64]map[string]totals.Sum

func (p byPerson) add(all map[totals.Key]totals.Sum, name func(totals.Key) string) {
	for key, sum := range all {
		if p[key.Who] == nil {
			p[key.Who] = map[string]totals.Sum{}
		}
		p[key.Who][name(key)] = p[key.Who][name(key)].Plus(sum)
	}
}

// addRows adds a row for each person: their name, and then the cells that are made of their totals.
func (p byPerson) addRows(s *sheet, cells func(map[string]totals.Sum) []api.Cell) {
	for _, who := range slices.Sorted(maps.Keys(p)) {
		s.add(append([]api.Cell{cmp.Or(word(s.NameOf(who)), s.say("cell.nobody_named"))}, cells(p[who])...)...)
	}
}

var staff = report{
	title: "title.staff",
	columns: []column{
		text("column.staff"), count("column.packs_sold"), money("column.pack_sales"), money("column.top_ups"),
		money("column.services"), money("column.goods"), money("column.refunded"), count("column.performed"),
		money("column.performed_value"),
	},
	fill: func(s *sheet) error {
		books := totals.Open(s.Tx)
		people := byPerson{}
		people.add(books.Sum(s.span, totals.Takings), func(key totals.Key) string { return key.Kind })
		people.add(books.Sum(s.span, totals.Performers), func(totals.Key) string { return "performed" })
		people.addRows(s, func(of map[string]totals.Sum) []api.Cell {
			took := func(purpose ledger.Purpose) api.Cell { return number(of[string(purpose)].Value) }
			return []api.Cell{
				number(of[string(ledger.ForPack)].Count), took(ledger.ForPack), took(ledger.ForTopUp), took(ledger.ForService),
				took(ledger.ForGoods), took(ledger.ForRefund), number(of["performed"].Count), number(of["performed"].Value),
			}
		})
		return books.Err
	},
}

var watch = report{
	title: "title.watch",
	columns: []column{
		text("column.cashier"), count("column.redemptions"), count("column.reversals"), count("column.adjusted_or_refunded"),
		count("column.repeats"), count("column.backdated"),
	},
	fill: func(s *sheet) error {
		books := totals.Open(s.Tx)
		people := byPerson{}
		people.add(books.Sum(s.span, totals.Watched, totals.Cashiers), func(key totals.Key) string { return key.Cause })
		people.addRows(s, func(of map[string]totals.Sum) (cells []api.Cell) {
			// The totals that have no cause are the cashier's redemptions.
			for _, cause := range []string{"", totals.Reversals, totals.Adjustments, totals.Repeats, totals.Backdated} {
				cells = append(cells, number(of[cause].Count))
			}
			return cells
		})
		return books.Err
	},
}
