package manager

import (
	"cmp"
	"fmt"
	"strings"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/kit"
)

// drawOverview is the day in a few lines: its figures, and whether anything needs a look.
func drawOverview(d *kit.Desk, p *kit.Page, s api.Summary, branch api.BranchCode) {
	p.Line(kit.Join(append(figures(d, s.Figures), d.T("totals.duplicates", "N", s.Duplicates))...))
	concerns := concernsOf(d, s, branch)
	if len(concerns) > 0 {
		p.Warn(kit.Join(concerns...))
	} else if s.Close == nil || s.Close.Over == 0 {
		p.Text(kit.Good, " "+d.T("checks.in_order")+" ")
	}
	if s.Close != nil {
		p.Line(kit.Join(closedBy(d, *s.Close), overOrShort(d, s.Close.Over), kit.When(s.Additions != nil, d.T("close.added_since"))))
	} else if branch == "" && len(s.Unclosed) > 0 {
		p.Line(d.T("close.not_yet", "Branches", d.BranchNames(s.Unclosed)))
	}
}

// figures leaves out top-ups and refunds when there are none, since some chains never have any.
func figures(d *kit.Desk, f api.Figures) []string {
	return kit.Filled(
		d.T("totals.redeemed", "N", f.Redemptions.Count, "Amount", d.Money(f.Redemptions.Value)),
		d.T("totals.sales", "Amount", d.Money(f.Sales)),
		kit.When(f.TopUps != 0, d.T("totals.top_ups", "Amount", d.Money(f.TopUps))),
		kit.When(f.Refunds != 0, d.T("totals.refunds", "Amount", d.Money(f.Refunds))),
	)
}

func takings(d *kit.Desk, f api.Figures) []string {
	return kit.Each(f.Takings, func(t api.Takings) string { return d.MethodName(t.With) + " " + d.Money(t.Amount) })
}

func totals(d *kit.Desk, place string, s api.Summary) {
	d.Read(func(p *kit.Page) {
		p.Title(kit.Join(d.T("totals.title"), place))
		p.Line(kit.Join(figures(d, s.Figures)...), kit.Join(takings(d, s.Figures)...))
		if s.Close != nil {
			p.Gap()
			p.Text(kit.Strong, closedBy(d, *s.Close))
			p.Line(kit.Each(closeSections(d, *s.Close), func(lines []string) string { return kit.Join(lines...) })...)
		}
		if s.Additions != nil {
			p.Warn(d.T("close.additions", "Figures", kit.Join(append(figures(d, *s.Additions), takings(d, *s.Additions)...)...)))
		}
		subtotals(d, p, d.T("field.service"), s.ByService)
		subtotals(d, p, d.T("role.cashier"), s.ByCashier)
		subtotals(d, p, d.T("field.performer"), s.ByPerformer)
		chart(p, d.T("totals.by_hour"), s.ByHour, func(hour string) string { return strings.TrimSuffix(hour, ":00") })
		chart(p, d.T("totals.by_day"), s.ByDay, func(day string) string { return day[strings.Index(day, "-")+1:] })
	}, func() []kit.Action {
		if s.Close == nil || d.Settings.Printer.Target == "" {
			return nil
		}
		return []kit.Action{{Key: "f3", Label: d.T("close.print"), Do: func() { printClose(d, *s.Close) }}}
	})
}

func subtotals(d *kit.Desk, p *kit.Page, by string, rows []api.Subtotal) {
	const nameWidth = 20
	if len(rows) == 0 {
		return
	}
	p.Gap()
	head := []string{kit.Fit(by, nameWidth), kit.Right(d.T("totals.count")), kit.Right(d.T("field.visits")), kit.Right(d.T("field.value"))}
	p.Grid(head, kit.Each(rows, func(row api.Subtotal) []string {
		name := cmp.Or(string(row.Name), d.T("totals.nobody"))
		return []string{name, kit.Right(fmt.Sprint(row.Count)), kit.Right(fmt.Sprint(row.Visits)), kit.Right(d.Money(row.Value))}
	}))
}

func chart(p *kit.Page, title string, rows []api.Subtotal, label func(string) string) {
	if len(rows) == 0 {
		return
	}
	p.Gap()
	p.Text(kit.Strong, title)
	p.Chart(kit.Each(rows, func(row api.Subtotal) kit.Bar {
		return kit.Bar{Label: label(string(row.Name)), Value: int64(row.Count)}
	}))
}
