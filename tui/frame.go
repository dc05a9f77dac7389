package tui

import (
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/kit"
	"example.com/punchcard/tui/manager"
)

const (
	minWidth, minHeight = 60, 20
	maxPage             = 120 // wider lines are hard to follow
)

func (r *Root) tooSmall() bool { return r.width < minWidth || r.height < minHeight }

// View puts the top screen between the desk's name and its keys and status.
func (r *Root) View() tea.View {
	view := tea.View{AltScreen: true, WindowTitle: "Punchcard"}
	if r.tooSmall() {
		small := kit.Page{Width: max(r.width, 2)}
		small.Line(r.T("too_small"))
		view.Content = strings.Join(small.Lines, "\n")
		return view
	}
	width := min(r.width-2, maxPage)
	margin := strings.Repeat(" ", (r.width-width)/2)
	foot := kit.Page{Width: width}
	foot.Gap()
	for _, warning := range r.warnings() {
		foot.Warn(warning)
	}
	foot.Lines = append(foot.Lines, r.help(width)...)
	const head = 2
	page := kit.Page{Width: width, Height: max(0, r.height-head-len(foot.Lines)-1)}
	r.Top().Draw(&page)
	for page.Room() > 0 {
		page.Gap()
	}
	lines := []string{r.header(), ""}
	for _, line := range append(page.Lines[:page.Height], foot.Lines...) {
		lines = append(lines, margin+line)
	}
	view.Content = strings.Join(append(lines, r.statusLine()), "\n")
	view.Cursor = page.Cursor
	if view.Cursor != nil {
		view.Cursor.X += len(margin)
		view.Cursor.Y += head
	}
	return view
}

// spread puts one text at each end of the screen's width.
func (r *Root) spread(left, right string) string {
	right = kit.Fit(right, min(kit.Width(right), r.width/2)) + " "
	return kit.Fit(" "+left, r.width-kit.Width(right)) + right
}

func (r *Root) header() string {
	who := string(r.Session.Staff.Name)
	if who != "" && r.Session.Secret == "" {
		who += " (" + r.T("unverified") + ")"
	}
	if r.chain.Name == "" {
		return kit.Inverse.Render(r.spread("Punchcard", ""))
	}
	where := kit.Join(string(r.chain.Name), r.BranchName(r.Here().Branch))
	return kit.Inverse.Render(r.spread(where, kit.Join(who, r.Words.Clock(r.Outbox.Now()))))
}

func (r *Root) statusLine() string {
	status := r.Outbox.Status()
	style := kit.Inverse
	if !status.Reachable() && status.Link != outbox.NotEnrolled {
		style = kit.Unsure
	}
	link := r.T("link." + string(status.Link))
	if status.Recovering {
		link = r.T("link.recovering")
	}
	return style.Render(r.spread(kit.Join(link, r.T("status.queued", "N", status.Queued)), string(r.Outbox.Enrolment().Desk)))
}

// warnings that last are kept to the first screen, where there is room.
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

// restoreNews lasts a day, which gives the other desks time to refill too.
func (r *Root) restoreNews(status outbox.Status) string {
	switch now := r.Outbox.Now(); {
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

// help never parts a key from its label.
func (r *Root) help(width int) []string {
	lines := []string{""}
	for _, action := range append(r.Top().Actions(), r.everywhere()...) {
		if action.Key == "" || action.Label == "" {
			continue
		}
		item := kit.Strong.Render(keyName(action.Key)) + " " + strings.TrimRight(kit.Fit(action.Label, width/2), " ")
		last := &lines[len(lines)-1]
		if joined := kit.Join(*last, item); kit.Width(joined) <= width {
			*last = joined
		} else {
			lines = append(lines, item)
		}
	}
	return lines
}
