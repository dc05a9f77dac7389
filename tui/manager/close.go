package manager

import (
	"strings"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
	"example.com/punchcard/tui/receipt"
)

// closeDay goes straight to HQ, because a queued close would store the figures of some
// later moment. The field for the cash starts empty, so that the manager has to count it.
func closeDay(d *kit.Desk, day api.Day, s api.Summary) {
	request := api.CloseDay{Where: d.Here(), Day: day}
	counted := d.MoneyField(d.T("close.counted"), &request.Counted, 0, api.MaxMoney)
	counted.Usually(s.Cash())
	form := d.NewForm(kit.Join(d.T("close.title"), d.BranchName(request.Branch), string(day)), d.T("close.verb"),
		counted, d.NameField(d.T("close.note"), &request.Note).Optional())
	form.Lines = []string{kit.Join(figures(d, s.Figures)...), kit.Join(takings(d, s.Figures)...)}
	if concerns := concernsOf(d, s, request.Branch); len(concerns) > 0 {
		form.Lines = append(form.Lines, "! "+kit.Join(concerns...))
	}
	form.Lines = append(form.Lines, d.T("close.how"))
	form.Note = func() string { return kit.When(counted.Value() != "", overOrShort(d, request.Counted-s.Cash())) }
	form.Submit = func() {
		flow.Direct(d, client.Prepare(api.DayCloses, request), flow.Await(form, func(closed api.DayClose) {
			if d.Settings.Printer.Target != "" {
				printClose(d, closed)
			}
		}))
	}
	d.Open(form)
}

func closedBy(d *kit.Desk, c api.DayClose) string {
	return d.T("close.by", "Time", d.When(c.At, d.Outbox.Now()), "Name", d.StaffName(c.By))
}

func overOrShort(d *kit.Desk, over api.Money) string {
	switch {
	case over > 0:
		return d.T("close.over", "Amount", d.Money(over))
	case over < 0:
		return d.T("close.short", "Amount", d.Money(-over))
	default:
		return d.T("close.exact")
	}
}

func deskNames(desks []api.Desk) string {
	return strings.Join(kit.Each(desks, func(desk api.Desk) string { return string(desk.Name) }), ", ")
}

func closeSections(d *kit.Desk, c api.DayClose) [][]string {
	return kit.Where([][]string{
		figures(d, c.Figures),
		takings(d, c.Figures),
		kit.Filled(d.T("close.counted")+" "+d.Money(c.Counted), overOrShort(d, c.Over), string(c.Note)),
		kit.Filled(
			kit.When(c.OpenReviews > 0, d.T("checks.reviews", "N", c.OpenReviews)),
			kit.When(len(c.Desks) > 0, d.T("checks.silent", "Desks", deskNames(c.Desks))),
		),
	}, func(lines []string) bool { return len(lines) > 0 })
}

func printClose(d *kit.Desk, c api.DayClose) {
	heading := append(flow.Heading(d, c.Branch), kit.Join(d.T("close.title"), string(c.Day)))
	signed := []string{kit.Join(d.Stamp(c.At), d.StaffName(c.By))}
	flow.Print(d, receipt.Slip{Heading: heading, Sections: append(closeSections(d, c), signed)})
}
