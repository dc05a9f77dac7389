package manager

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
)

// doubtsOf is all that keeps a day from being in order.
func doubtsOf(d *kit.Desk, s api.Summary, branch api.BranchCode) []string {
	mismatches := 0
	queued := d.Outbox.Status().Queued
	for _, record := range s.Records {
		mismatches += len(standing(record))
	}
	here := branch == "" || branch == d.Here().Branch
	// This desk speaks for itself: what HQ last heard of it may be half a minute old.
	silent := kit.Where(s.Desks, func(desk api.Desk) bool { return desk.Name != d.Outbox.Enrolment().Desk })
	return kit.Filled(
		BooksWarning(d, s),
		RecoveryWarning(d, s),
		kit.When(s.Check != nil && s.Check.Day < d.Today().Plus(-2), d.T("checks.overdue")),
		kit.When(mismatches > 0, d.T("checks.mismatches", "N", mismatches)),
		kit.When(s.OpenReviews > 0, d.T("checks.reviews", "N", s.OpenReviews)),
		kit.When(len(silent) > 0, d.T("checks.silent", "Desks", deskNames(silent))),
		kit.When(here && queued > 0, d.T("checks.queued_here", "N", queued)),
	)
}

// BooksWarning is empty unless HQ's own check has failed.
func BooksWarning(d *kit.Desk, s api.Summary) string {
	if s.Check == nil || len(s.Check.Differences)+int(s.Check.More) == 0 {
		return ""
	}
	return d.T("checks.books_differ", "N", api.Count(len(s.Check.Differences))+s.Check.More)
}

// RecoveryWarning is empty unless a restore has left something to do.
func RecoveryWarning(d *kit.Desk, s api.Summary) string {
	switch {
	case s.Recovery == nil:
		return ""
	case len(s.Recovery.Awaited) > 0:
		names := kit.Each(s.Recovery.Awaited, func(desk api.AwaitedDesk) string { return string(desk.Name) })
		return d.T("recovery.awaits", "Desks", strings.Join(names, ", "))
	default:
		return d.T("recovery.unfinished")
	}
}

func standing(record api.DeskDay) []api.Mismatch {
	return kit.Where(record.Mismatches, func(m api.Mismatch) bool { return !m.Accepted })
}

// A check is one row of the checks screen.
type check struct {
	passed          bool
	subject, result string
	open            func()
}

// brief leaves room for the result beside a subject that holds a long id.
func brief(subject string) string { return kit.Fit(subject, min(kit.Width(subject), 16)) }

// listOfChecks leads from a row to what it is about.
func listOfChecks(d *kit.Desk, title string, keys ...kit.Action) *kit.Listing[check] {
	return &kit.Listing[check]{
		Heading: func() (string, []string) { return title, nil },
		Cells: func(c check) []string {
			return []string{cmp.Or(kit.When(c.passed, d.T("checks.ok")), "!!"), brief(c.subject), c.result}
		},
		Details: func(c check) []string { return []string{c.result} },
		Keys: func(c check) []kit.Action {
			if c.open == nil {
				return keys
			}
			return append([]kit.Action{{Key: "enter", Label: d.T("key.open"), Do: c.open}}, keys...)
		},
	}
}

// checks lists the three sides of reconciliation, and what could still change the day.
func checks(d *kit.Desk, place string, query api.SummaryQuery) {
	var keys []kit.Action
	if d.IsOwner() {
		keys = []kit.Action{{Key: "f3", Label: d.T("checks.now"), Do: func() { checkNow(d) }}}
	}
	listOfChecks(d, kit.Join(d.T("checks.title"), place), keys...).Show(d, func(_ api.Cursor, then func(api.Page[check], error)) {
		kit.Ask(d, kit.Patiently, api.GetSummary, query, func(s api.Summary, err error) {
			rows := slices.Concat(bookChecks(d, s.Check), deskChecks(d, s))
			if s.Recovery != nil {
				rows = append(rows, check{subject: d.T("recovery.title"), result: RecoveryWarning(d, s)})
			}
			then(api.Page[check]{Items: append(rows, reviewCheck(d, s, query.Branch))}, err)
		})
	})
}

func bookChecks(d *kit.Desk, last *api.BooksCheck) []check {
	books := d.T("checks.books")
	switch {
	case last == nil:
		return []check{{subject: books, result: d.T("checks.never")}}
	case last.At == 0:
		return []check{{subject: books, result: d.T("checks.again")}}
	case len(last.Differences) == 0:
		return []check{{passed: true, subject: books, result: d.T("checks.agreed", "Time", d.When(last.At, d.Outbox.Now()))}}
	default:
		return differences(d, last.Reconciliation)
	}
}

func differences(d *kit.Desk, books api.Reconciliation) []check {
	rows := kit.Each(books.Differences, func(found api.Difference) check {
		return check{subject: found.Subject, result: bothFigures(d, found), open: func() { showDifference(d, found) }}
	})
	if books.More > 0 {
		rows = append(rows, check{subject: d.T("checks.books"), result: d.T("repeat.more", "N", books.More)})
	}
	return rows
}

// bothFigures falls back on HQ's English for a figure that has no wording.
func bothFigures(d *kit.Desk, found api.Difference) string {
	figure := cmp.Or(d.T("figure."+strings.ReplaceAll(flow.FileName(found.Figure), "-", "_")), found.Figure)
	show := func(n int64) string { return fmt.Sprint(n) }
	if slices.ContainsFunc([]string{"value", "paid", "money"}, func(word string) bool { return strings.Contains(found.Figure, word) }) {
		show = func(n int64) string { return d.Money(api.Money(n)) }
	}
	return d.T("checks.figures", "Figure", figure, "Stored", show(found.Stored), "Computed", show(found.Computed))
}

func deskChecks(d *kit.Desk, s api.Summary) (rows []check) {
	for _, record := range s.Records {
		name := d.T("checks.desk", "Name", record.Desk)
		result := d.T("checks.matched", "N", record.Matched, "Time", d.When(record.At, d.Outbox.Now()))
		if len(standing(record)) == 0 {
			rows = append(rows, check{passed: true, subject: name, result: result})
		}
		for _, mismatch := range standing(record) {
			sides := d.T("checks.sides", "Desk", d.T("side."+string(mismatch.Desk)), "HQ", d.T("side."+string(mismatch.HQ)))
			rows = append(rows, check{subject: name, result: sides, open: func() { showMismatch(d, record, mismatch, sides) }})
		}
	}
	for _, desk := range s.Desks {
		result := d.T("checks.holds", "N", desk.Queued, "Time", d.When(desk.LastContact, d.Outbox.Now()))
		if desk.LastContact == 0 {
			result = d.T("checks.unheard")
		}
		rows = append(rows, check{subject: d.T("checks.desk", "Name", desk.Name), result: result})
	}
	return rows
}

func reviewCheck(d *kit.Desk, s api.Summary, branch api.BranchCode) check {
	if s.OpenReviews == 0 {
		return check{passed: true, subject: d.T("review.title"), result: d.T("review.empty")}
	}
	return check{subject: d.T("review.title"), result: d.T("checks.reviews", "N", s.OpenReviews), open: func() { Reviews(d, branch) }}
}

// checkNow has HQ go through all its books, which at a large chain takes a while.
func checkNow(d *kit.Desk) {
	const patience = 5 * time.Minute
	listOfChecks(d, d.T("checks.now")).Show(d, func(_ api.Cursor, then func(api.Page[check], error)) {
		kit.Ask(d, patience, api.GetReconciliation, api.Nothing{}, func(books api.Reconciliation, err error) {
			then(api.Page[check]{Items: bookChecks(d, &api.BooksCheck{At: d.Outbox.Now(), Reconciliation: books})}, err)
		})
	})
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
	}, repair(d, found.Repair))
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
	}, repair(d, &api.Damage{Desk: record.Desk, Day: record.Day}))
}

// repair is the key that ends a difference, if anything can.
func repair(d *kit.Desk, damage *api.Damage) func() []kit.Action {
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
