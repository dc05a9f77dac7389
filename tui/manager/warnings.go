package manager

import (
	"strings"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/kit"
)

// concernsOf is all that keeps a day from being in order.
func concernsOf(d *kit.Desk, s api.Summary, branch api.BranchCode) []string {
	mismatches := 0
	queued := d.Outbox.Status().Queued
	for _, record := range s.Records {
		mismatches += len(openMismatches(record))
	}
	here := branch == "" || branch == d.Here().Branch
	// This desk is left out of HQ's list, which may be half a minute old. Its own queue is counted instead.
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

func openMismatches(record api.DeskDay) []api.Mismatch {
	return kit.Where(record.Mismatches, func(m api.Mismatch) bool { return !m.Accepted })
}
