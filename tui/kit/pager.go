package kit

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/hq-server/api"
)

// Fetch gets the page of one of HQ's lists that follows a cursor.
type Fetch[Item any] func(after api.Cursor, then func(api.Page[Item], error))

// A Pager is one of HQ's lists. It fetches more as the cursor nears the end, and
// stays live while the cursor is at the top.
type Pager[Item any] struct {
	Base
	api.Page[Item]
	Fetch Fetch[Item]

	list    List
	asked   int // only the latest request's answer counts
	loading bool
	fetched time.Time
	problem error
}

// Start implements [Screen].
func (s *Pager[Item]) Start() { s.load("") }

// Refresh implements [Screen].
func (s *Pager[Item]) Refresh() {
	if s.list.At == 0 && !s.loading && s.Clock().Sub(s.fetched) > 2*time.Second {
		s.load("")
	}
}

// Restart is for another day, branch or filter, whose rows must not be mistaken for these.
func (s *Pager[Item]) Restart() {
	s.Page = api.Page[Item]{}
	s.list.At = 0
	s.load("")
}

func (s *Pager[Item]) load(after api.Cursor) {
	s.asked++
	s.loading = true
	asked := s.asked
	s.Fetch(after, func(page api.Page[Item], err error) {
		if asked != s.asked {
			return
		}
		s.loading, s.problem, s.fetched = false, err, s.Clock()
		if err != nil {
			return
		}
		if after != "" {
			page.Items = append(s.Items, page.Items...)
		}
		s.Page = page
		s.list.At = max(0, min(s.list.At, len(page.Items)-1))
	})
}

// Input implements [Screen].
func (s *Pager[Item]) Input(key tea.KeyPressMsg) {
	s.list.Move(key, len(s.Items))
	if s.Next != "" && !s.loading && s.list.At > len(s.Items)-50 {
		s.load(s.Next)
	}
}

// At is the cursor's row.
func (s *Pager[Item]) At() int { return s.list.At }

// Chosen is the item under the cursor.
func (s *Pager[Item]) Chosen() (Item, bool) { return Chosen(s.list, s.Items) }

// Rows draws the table, with the chosen row's details under it.
func (s *Pager[Item]) Rows(p *Page, empty string, head []string, cells, details func(Item) []string) {
	if s.problem != nil {
		p.Warn(s.Explain(s.problem))
	}
	switch item, chosen := s.Chosen(); {
	case chosen && details == nil:
		Table(p, s.list, p.Room(), head, s.Items, cells)
	case chosen:
		const steady = 3 // so that the table keeps its height from row to row
		p.Above(func(p *Page) { Table(p, s.list, p.Room(), head, s.Items, cells) }, func(foot *Page) {
			foot.Gap()
			foot.Line(details(item)...)
			foot.Lines = append(foot.Lines, make([]string, steady)...)[:max(steady, min(len(foot.Lines), p.Room()/2))]
		})
	case s.loading && s.Items == nil:
		p.Line(s.T("asking"))
	case s.problem == nil:
		p.Line(empty)
	}
}

// A Listing is a screen of things to add to and change.
type Listing[Item any] struct {
	Pager[Item]
	Heading        func() (title string, columns []string)
	Cells, Details func(Item) []string
	Add            func()
	Keys           func(Item) []Action
}

// Show opens the listing.
func (s *Listing[Item]) Show(d *Desk, fetch Fetch[Item]) {
	s.Desk = d
	s.Fetch = fetch
	d.Open(s)
}

// Refresh implements [Screen]. A listing changes only when it is edited.
func (s *Listing[Item]) Refresh() {}

// Actions implements [Screen].
func (s *Listing[Item]) Actions() (actions []Action) {
	if s.Add != nil {
		actions = append(actions, Harmless("f3", s.T("key.add"), s.Add))
	}
	if item, chosen := s.Chosen(); chosen {
		actions = append(append(actions, s.Keys(item)...), s.UpDown())
	}
	return append(actions, s.BackAction())
}

// Draw implements [Screen].
func (s *Listing[Item]) Draw(p *Page) {
	title, columns := s.Heading()
	p.Title(title)
	s.Rows(p, s.T("list.empty"), columns, s.Cells, s.Details)
}
