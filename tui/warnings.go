package tui

import (
	"time"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/counter"
	"example.com/punchcard/tui/kit"
	"example.com/punchcard/tui/manager"
)

// warnings is the current notice. On the first screen, which has room, the lasting warnings follow it.
func (r *Root) warnings() []string {
	warnings := []string{r.Notice}
	status := r.Outbox.Status()
	if !r.AtHome() {
		return warnings
	}
	if status.Damaged != "" {
		warnings = append(warnings, r.T("alarm.damaged_here", "Path", status.Damaged))
	} else if status.Alarm != "" {
		warnings = append(warnings, r.T("alarm."+string(status.Alarm)))
	}
	if open := r.news.summary.OpenReviews; open > 0 {
		warnings = append(warnings, r.T("review.waiting", "N", open))
	}
	if books := manager.BooksWarning(r.Desk, r.news.summary); books != "" {
		warnings = append(warnings, kit.Join(books, r.T("checks.where")))
	}
	warnings = append(warnings, r.restoreNews(status))
	if left := manager.RecoveryWarning(r.Desk, r.news.summary); left != "" {
		warnings = append(warnings, kit.Join(left, kit.When(r.IsOwner(), r.T("recovery.where"))))
	}
	if status.Guessed && status.Link == outbox.Offline {
		warnings = append(warnings, r.T("status.guessed_time"))
	}
	if r.Session.Staff.Code != "" && r.Session.Secret == "" && status.Link == outbox.Online {
		warnings = append(warnings, r.T("sign_in.back_online"))
	}
	return warnings
}

// restoreNews tells of a restore of HQ. It is shown for a day, in which the other desks will have refilled too.
func (r *Root) restoreNews(status outbox.Status) string {
	now := r.Outbox.Now()
	switch {
	case status.Recovering:
		return r.T("restore.recovering")
	case status.Refilling > 0:
		return r.T("restore.refilling", "N", status.Refilling)
	case status.Restored == 0 || status.Restored.Apart(now) > 24*time.Hour:
		return ""
	case status.NotRefilled > 0:
		return r.T("restore.lost", "N", status.NotRefilled)
	default:
		return r.T("restore.refilled", "Time", r.When(status.Restored, now))
	}
}

func (r *Root) restoreIsUnfinished() bool {
	return r.Outbox.Status().Recovering || r.news.summary.Recovery != nil
}

// news is today's summary, from which the home screen warns a manager of open reviews and failed checks.
type news struct {
	summary api.Summary
	asked   time.Time
	on      kit.Screen // the home screen that it was asked for; nil once another screen has been on top
}

func (r *Root) fetchNews() {
	if _, home := r.Top().(*counter.Home); !home {
		r.news.on = nil
		return
	}
	if !r.IsManager() || !r.Connected() {
		return
	}
	justCameHome := r.news.on != r.Top()
	stale := r.Clock().Sub(r.news.asked) > 5*tickEvery
	if !justCameHome && !stale {
		return
	}
	r.news.on = r.Top()
	r.news.asked = r.Clock()
	today := api.SummaryQuery{Day: r.Today(), Branch: r.Here().Branch}
	kit.Ask(r.Desk, kit.Patiently, api.GetSummary, today, func(summary api.Summary, _ error) { r.news.summary = summary })
}
