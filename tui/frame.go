package tui

import (
	"strings"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/kit"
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

// help lists the keys, breaking lines only between one key's label and the next key.
func (r *Root) help(width int) []string {
	lines := []string{""}
	for _, action := range append(r.Top().Actions(), r.globalActions()...) {
		if action.Key == "" || action.Label == "" {
			continue
		}
		item := kit.Strong.Render(keyName(action.Key)) + " " + strings.TrimRight(kit.Fit(action.Label, width/2), " ")
		last := &lines[len(lines)-1]
		joined := kit.Join(*last, item)
		if kit.Width(joined) <= width {
			*last = joined
		} else {
			lines = append(lines, item)
		}
	}
	return lines
}
