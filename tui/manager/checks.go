package manager

import (
	"slices"
	"time"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/kit"
)

// A check is one row of the checks screen.
type check struct {
	passed          bool
	subject, result string
	open            func()
}

// shortSubject cuts a subject that holds a long id, to leave room for the result beside it.
func shortSubject(subject string) string { return kit.Fit(subject, min(kit.Width(subject), 16)) }

// listOfChecks makes a listing in which Enter opens a check's details, if it has any.
func listOfChecks(d *kit.Desk, title string, keys ...kit.Action) *kit.Listing[check] {
	return &kit.Listing[check]{
		Heading: func() (string, []string) { return title, nil },
		Cells: func(c check) []string {
			mark := "!!"
			if c.passed {
				mark = d.T("checks.ok")
			}
			return []string{mark, shortSubject(c.subject), c.result}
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

// checks lists HQ's check of its own books, each desk's record against HQ's, and what
// could still change the day: silent desks, a recovery and open reviews.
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

func deskChecks(d *kit.Desk, s api.Summary) (rows []check) {
	for _, record := range s.Records {
		name := d.T("checks.desk", "Name", record.Desk)
		result := d.T("checks.matched", "N", record.Matched, "Time", d.When(record.At, d.Outbox.Now()))
		if len(openMismatches(record)) == 0 {
			rows = append(rows, check{passed: true, subject: name, result: result})
		}
		for _, mismatch := range openMismatches(record) {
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
