package manager

import (
	"cmp"
	"fmt"
	"strings"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
)

// bothFigures falls back on HQ's English for a figure that has no wording.
func bothFigures(d *kit.Desk, found api.Difference) string {
	id := "figure." + strings.ReplaceAll(flow.FileName(found.Figure), "-", "_") // the figure's words, joined by underscores
	figure := cmp.Or(d.T(id), found.Figure)
	show := func(n int64) string { return fmt.Sprint(n) }
	mentions := func(word string) bool { return strings.Contains(found.Figure, word) }
	if mentions("value") || mentions("paid") || mentions("money") {
		show = func(n int64) string { return d.Money(api.Money(n)) }
	}
	return d.T("checks.figures", "Figure", figure, "Stored", show(found.Stored), "Computed", show(found.Computed))
}

func showDifference(d *kit.Desk, found api.Difference) {
	d.Read(func(p *kit.Page) {
		p.Title(found.Subject)
		p.Warn(bothFigures(d, found))
		p.Line(kit.When(found.Repair == nil, d.T("repair.none")))
		p.Gap()
		if len(found.Entries) == 0 {
			return
		}
		head := []string{d.T("field.time"), d.T("field.what"), kit.Right(d.T("statement.change")), kit.Right(d.T("field.value")), ""}
		p.Grid(head, kit.Each(found.Entries, func(e api.LedgerEntry) []string {
			cause := strings.TrimSuffix(cmp.Or(d.T("moved."+e.Cause), e.Cause), ":")
			return []string{
				d.Stamp(e.At),
				cause,
				kit.Right(fmt.Sprintf("%+d", e.Quantity)),
				kit.Right(d.Money(e.Value)),
				string(e.Operation),
			}
		}))
	}, repairKeys(d, found.Repair))
}

func showMismatch(d *kit.Desk, record api.DeskDay, mismatch api.Mismatch, sides string) {
	d.Read(func(p *kit.Page) {
		p.Title(kit.Join(d.T("checks.desk", "Name", record.Desk), string(record.Day)))
		p.Warn(sides)
		p.Line(string(mismatch.ID))
		if record.Desk != d.Outbox.Enrolment().Desk {
			p.Line(d.T("checks.look_there"))
		} else if entry, held := d.Outbox.Entry(mismatch.ID); held {
			p.Line(kit.Join(d.Stamp(entry.At), string(entry.Name), string(entry.Card)))
			p.Line(flow.Describe(d, entry)...)
		}
	}, repairKeys(d, &api.Damage{Desk: record.Desk, Day: record.Day}))
}

// repairKeys offers to repair a difference. There is no key if HQ knows no repair for it.
func repairKeys(d *kit.Desk, damage *api.Damage) func() []kit.Action {
	if damage == nil {
		return nil
	}
	ask := func() {
		request := api.Repair{Damage: *damage}
		how := d.T("repair.recompute")
		if damage.Desk != "" {
			how = d.T("repair.accept", "Name", damage.Desk, "Day", damage.Day)
		}
		form := d.NewForm(d.T("repair.title"), d.T("key.confirm"), d.ReasonField(&request.Reason))
		form.Lines = []string{how}
		form.Submit = func() {
			flow.Direct(d, client.Prepare(api.Repairs, request), flow.Await(form, func(api.Saved) {
				d.Back()
				d.Notice = d.T("repair.done")
			}))
		}
		d.Open(form)
	}
	return func() []kit.Action { return []kit.Action{{Key: "f4", Label: d.T("repair.title"), Do: ask}} }
}
