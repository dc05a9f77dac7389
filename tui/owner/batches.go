package owner

import (
	"cmp"
	"fmt"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/kit"
)

func batches(d *kit.Desk) {
	listing := &kit.Listing[api.BatchCount]{
		Heading: func() (string, []string) {
			columns := []string{d.T("field.title"), d.T("field.last_day"), d.T("batch.issued"), d.T("lot.used"), d.T("field.left"), ""}
			return d.T("owner.batches"), columns
		},
		Cells: func(b api.BatchCount) []string {
			stopped := kit.When(b.Stopped, d.T("batch.stopped"))
			return []string{string(b.Name), string(b.EndsOn), fmt.Sprint(b.Issued), fmt.Sprint(b.Used), fmt.Sprint(b.Left), stopped}
		},
		Details: func(b api.BatchCount) []string { return []string{batchTerms(d, b.Batch)} },
		Add:     func() { addBatch(d) },
		Keys: func(b api.BatchCount) []kit.Action {
			return []kit.Action{{Key: "enter", Label: d.T("key.edit"), Do: func() { editBatch(d, b) }}}
		},
	}
	listing.Show(d, func(_ api.Cursor, then func(api.Page[api.BatchCount], error)) {
		kit.Ask(d, kit.Patiently, api.GetBatches, api.Nothing{}, then)
	})
}

func batchTerms(d *kit.Desk, b api.Batch) string {
	return kit.Join(d.Offer(b), d.T("batch.dates", "From", b.StartsOn, "To", b.EndsOn), d.T("batch.each", "N", max(b.PerMember, 1)),
		cmp.Or(d.ServiceNames(b.Services), d.T("batch.anything")), d.BranchNames(b.Branches))
}

func addBatch(d *kit.Desk) {
	b := api.Batch{PerMember: 1, StartsOn: d.Today()}
	percent := kit.CountField(d, d.T("batch.percent"), &b.Percent, 1, 100)
	kind := d.Switch(d.T("batch.kind"), false, d.T("batch.amount"), d.T("batch.percent"), percent)
	ends := d.DayField(d.T("field.last_day"), &b.EndsOn)
	some := servicesField(d, d.T("field.which"), &b.Services)
	form := edit(d, d.T("batch.new"), api.Batches, &b,
		codeField(d, &b.Code), d.NameField(d.T("field.title"), &b.Name), kind,
		d.MoneyField("  "+d.T("field.amount"), &b.Amount, 1, api.MaxMoney).If(func() bool { return kind.Chosen == 0 }),
		d.MoneyField(d.T("batch.min_spend"), &b.MinSpend, 0, api.MaxMoney),
		kit.CountField(d, d.T("batch.total"), &b.Total, 1, api.MaxCount),
		kit.CountField(d, d.T("field.per_member"), &b.PerMember, 1, api.MaxVisits),
		d.DayField(d.T("field.first_day"), &b.StartsOn), ends,
		d.Switch(d.T("batch.good_for"), false, d.T("batch.anything"), d.T("batch.services"), some),
		branchesField(d, &b.Branches))
	form.Check(ends, func() string {
		if b.EndsOn < b.StartsOn {
			return d.T("error.order")
		}
		return kit.When(b.EndsOn < d.Today(), d.T("error.past"))
	})
}

func editBatch(d *kit.Desk, b api.BatchCount) {
	change := api.EditBatch{Code: b.Code, Total: b.Total, Stopped: b.Stopped}
	form := edit(d, string(b.Name), api.BatchEdits, &change,
		kit.CountField(d, d.T("batch.total"), &change.Total, max(b.Issued, 1), api.MaxCount),
		kit.FlagField(d.T("field.state"), &change.Stopped, d.T("batch.issuing"), d.T("batch.stopped")))
	form.Lines = []string{batchTerms(d, b.Batch), d.T("batch.fixed")}
}
