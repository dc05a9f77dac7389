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

// Restart empties the list and loads it again. It is for a change of day, branch or filter,
// after which the old rows must not stay on the screen.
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
		s.loading = false
		s.problem = err
		s.fetched = s.Clock()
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
	item, chosen := s.Chosen()
	switch {
	case chosen && details == nil:
		Table(p, s.list, p.Room(), head, s.Items, cells)
	case chosen:
		p.Above(func(p *Page) { Table(p, s.list, p.Room(), head, s.Items, cells) }, func(foot *Page) {
			foot.Gap()
			foot.Line(details(item)...)
			// Short details are padded, so that the table keeps its height from row to row. Long ones get half of the room.
			const leastHeight = 3
			height := max(leastHeight, min(len(foot.Lines), p.Room()/2))
			for len(foot.Lines) < height {
				foot.Gap()
			}
			foot.Lines = foot.Lines[:height]
		})
	case s.loading && s.Items == nil:
		p.Line(s.T("asking"))
	case s.problem == nil:
		p.Line(empty)
	}
}
