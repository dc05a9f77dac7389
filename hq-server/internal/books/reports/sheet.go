package reports

import (
	"cmp"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/books/totals"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/ledger/calendar"
	"example.com/punchcard/hq-server/internal/store"
)

// pageSize is how many rows a long report reads at a time. Each page is read in a
// transaction of its own, so a long download holds nothing up.
const pageSize = 5000

// A sheet is a page of a report being filled.
type sheet struct {
	store.Reading
	api.Table
	query api.ReportQuery
	span  totals.Span

	// The messages and terms that this page has used, so that each is looked up only once.
	said       map[messageID]string
	translated map[string]string
}

// newSheet is a page that has its title and headings, and no rows yet.
func newSheet(r store.Reading, query api.ReportQuery, chosen report) *sheet {
	s := &sheet{Reading: r, query: query, said: map[messageID]string{}, translated: map[string]string{}}
	s.Title = s.say(chosen.title).Text
	s.Rows = [][]api.Cell{}
	for _, c := range chosen.columns {
		s.Columns = append(s.Columns, api.Column{Heading: s.say(c.heading).Text, Type: c.holds})
	}
	return s
}

// setSpan works out the days and the branch that the report covers. By default the list of
// expiring packs looks 30 days ahead, and every other report covers the month so far.
func (s *sheet) setSpan() error {
	if s.query.Name == "expiring" {
		s.From = cmp.Or(s.query.From, s.Today())
		s.To = cmp.Or(s.query.To, s.From.Plus(30))
	} else {
		s.To = min(cmp.Or(s.query.To, s.Today()), s.Today())
		s.From = cmp.Or(s.query.From, calendar.Start(api.PerMonth, s.To))
	}
	if s.From > s.To || s.From < "1970" {
		return api.BadField("from", "must not be after %s, the last day asked for, or before 1970", s.To)
	}
	branch, err := s.Branch(s.query.Branch)
	if err != nil {
		return err
	}
	s.span = totals.Span{From: s.From, To: s.To, Branch: branch}
	return nil
}

func (s *sheet) add(cells ...api.Cell) { s.Rows = append(s.Rows, cells) }

// continueIfFull points to a next page, after the position last, if a query that was
// limited to pageSize rows read that many.
func (s *sheet) continueIfFull(read int, last int64) {
	if read >= pageSize {
		s.Next = api.CursorAt(last)
	}
}

func word[Text ~string](text Text) api.Cell { return api.Cell{Text: string(text)} }

func number[N ~int64](n N) api.Cell { return api.Cell{Number: int64(n), IsNumber: true} }

// stamp is an instant as the date and time in the chain's zone.
func (s *sheet) stamp(at api.Instant) api.Cell { return word(s.Calendar.Stamp(at)) }

func (s *sheet) branch(id ledger.BranchID) api.Cell {
	if id == 0 {
		return s.say("cell.unknown")
	}
	return word(s.Branches.Get(id).Name)
}

func (s *sheet) person(code api.StaffCode) api.Cell { return word(s.Staff.Get(s.Staff.ID(code)).Name) }

// by names who made an operation: the cashier, or else the desk or the integration.
func (s *sheet) by(actor api.Actor) api.Cell { return cmp.Or(s.person(actor.Staff), word(actor.Token)) }

// visits is a number of a lot's visits, or "unlimited" if the lot is a pass.
func (s *sheet) visits(lot ledger.Lot, visits ledger.Quantity) api.Cell {
	if lot.Kind == ledger.Pass {
		return s.say("cell.unlimited")
	}
	return number(visits)
}
