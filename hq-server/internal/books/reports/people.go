package reports

import (
	"cmp"
	"maps"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/books/totals"
	"example.com/punchcard/hq-server/internal/ledger"
)

// byPerson is each person's totals, under some names.
type byPerson map[int64]map[string]totals.Sum

func (p byPerson) add(all map[totals.Key]totals.Sum, name func(totals.Key) string) {
	for key, sum := range all {
		if p[key.Who] == nil {
			p[key.Who] = map[string]totals.Sum{}
		}
		p[key.Who][name(key)] = p[key.Who][name(key)].Plus(sum)
	}
}

func (p byPerson) each(s *sheet, cells func(map[string]totals.Sum) []api.Cell) {
	for _, who := range slices.Sorted(maps.Keys(p)) {
		s.add(append([]api.Cell{cmp.Or(word(s.NameOf(who)), s.say("nobody named|未指定"))}, cells(p[who])...)...)
	}
}

var staff = report{
	title: "Sales and services by staff|员工业绩",
	columns: []column{
		text("staff|员工"), count("packs|售卡数"), money("pack sales|售卡"), money("top-ups|充值"), money("services|单次项目"), money("goods|商品"),
		money("refunded|退款"), count("performed|服务次数"), money("their value|服务金额"),
	},
	fill: func(s *sheet) error {
		books := totals.Open(s.Tx)
		people := byPerson{}
		people.add(books.Sum(s.span, totals.Takings), func(key totals.Key) string { return key.Kind })
		people.add(books.Sum(s.span, totals.Performers), func(totals.Key) string { return "performed" })
		people.each(s, func(of map[string]totals.Sum) []api.Cell {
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
	title: "Watch list|异常操作",
	columns: []column{
		text("cashier|操作人"),
		count("redemptions|核销"),
		count("reversals|撤销"),
		count("adjusted or refunded|退款及人工调整"),
		count("repeats|重复核销"),
		count("backdated|补录"),
	},
	fill: func(s *sheet) error {
		books := totals.Open(s.Tx)
		people := byPerson{}
		people.add(books.Sum(s.span, totals.Watched, totals.Cashiers), func(key totals.Key) string { return key.Cause })
		people.each(s, func(of map[string]totals.Sum) (cells []api.Cell) {
			for _, cause := range []string{"", totals.Reversals, totals.Adjustments, totals.Repeats, totals.Backdated} {
				cells = append(cells, number(of[cause].Count))
			}
			return cells
		})
		return books.Err
	},
}
