package kit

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
		actions = append(actions, s.Keys(item)...)
		actions = append(actions, s.UpDown())
	}
	return append(actions, s.BackAction())
}

// Draw implements [Screen].
func (s *Listing[Item]) Draw(p *Page) {
	title, columns := s.Heading()
	p.Title(title)
	s.Rows(p, s.T("list.empty"), columns, s.Cells, s.Details)
}
