// Package closing is the manager's day: its figures as they stand, and its close.
package closing

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/books/reconcile"
	"example.com/punchcard/hq-server/internal/books/totals"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/running/access"
	"example.com/punchcard/hq-server/internal/running/recovery"
	"example.com/punchcard/hq-server/internal/store"
)

// A day is one business day, at a branch or at all.
type day struct {
	store.Reading
	*totals.Books
	span totals.Span
}

func open(r store.Reading, on api.Day, branch ledger.BranchID) day {
	return day{r, totals.Open(r.Tx), totals.Span{From: on, To: on, Branch: branch}}
}

// Summary is a day as it stands now.
func Summary(r store.Reading, query api.SummaryQuery) (s api.Summary, err error) {
	branch, err := r.Branch(query.Branch)
	if err != nil {
		return s, err
	}
	d := open(r, query.Day, branch)
	s.Figures = d.figures()
	s.ByHour = d.byHour()
	s.ByDay = d.byDay()
	s.ByService = d.subtotals(totals.Services, func(id int64) api.Name { return r.Services.Get(ledger.ServiceID(id)).Name })
	s.ByCashier = d.subtotals(totals.Cashiers, r.NameOf)
	s.ByPerformer = d.subtotals(totals.Performers, r.NameOf)
	for key, sum := range d.Sum(d.span, totals.Watched) {
		if key.Cause == totals.Stopped {
			s.Duplicates += api.Count(sum.Count)
		}
	}
	if err := d.addCloses(&s); err != nil {
		return s, fmt.Errorf("reading the day's closes: %w", err)
	}
	if d.Err != nil {
		return s, fmt.Errorf("reading the day's totals: %w", d.Err)
	}
	return s, d.addWarnings(&s)
}

// addWarnings adds all that says whether the day's figures can be trusted.
func (d day) addWarnings(s *api.Summary) (err error) {
	s.Loose, err = d.loose()
	if err != nil {
		return err
	}
	s.Records, err = reconcile.DeskDays(d.Reading, d.span.From, d.span.Branch)
	if err != nil {
		return err
	}
	s.Check, err = reconcile.CheckFor(d.Reading)
	if err != nil {
		return err
	}
	s.Recovery, err = d.recovery()
	return err
}

// recovery is what is left to do after a restore, or nil if nothing is. While anything is left, the
// figures may lack some desk's work.
func (d day) recovery() (*api.Recovery, error) {
	left, err := recovery.Of(d.Reading, api.Nothing{})
	if err != nil || left.Done() {
		return nil, err
	}
	return &left, nil
}

func (d day) loose() (loose api.Loose, err error) {
	loose.OpenReviews, err = countReviews(d.Tx, d.span.Branch)
	if err != nil {
		return loose, fmt.Errorf("counting the open reviews: %w", err)
	}
	loose.Desks, err = access.SilentDesks(d.Reading, d.span.Branch)
	return loose, err
}

func who(key totals.Key) int64 { return key.Who }

// subtotals groups a day's redemptions by service or by person, the largest count first.
func (d day) subtotals(fact totals.Fact, nameOf func(int64) api.Name) []api.Subtotal {
	ids, sums := totals.Group(d.Sum(d.span, fact), who, cmp.Compare)
	subtotals := make([]api.Subtotal, len(ids))
	for i, id := range ids {
		subtotals[i] = api.Subtotal{Name: nameOf(id), Tally: tallyOf(sums[id], api.Tally{})}
	}
	slices.SortStableFunc(subtotals, func(a, b api.Subtotal) int { return cmp.Compare(b.Count, a.Count) })
	return subtotals
}

func (d day) byHour() []api.Subtotal {
	hours := []api.Subtotal{}
	quarters, sums := totals.Group(d.Sum(d.span, totals.Quarters), who, cmp.Compare)
	if len(quarters) == 0 {
		return hours
	}
	for quarter := quarters[0]; quarter <= quarters[len(quarters)-1]; quarter++ {
		name := api.Name(fmt.Sprintf("%02d:00", d.Calendar.Hour(api.Instant(quarter*totals.QuarterHour))))
		if len(hours) == 0 || hours[len(hours)-1].Name != name {
			hours = append(hours, api.Subtotal{Name: name})
		}
		hours[len(hours)-1].Tally = tallyOf(sums[quarter], hours[len(hours)-1].Tally)
	}
	return hours
}

func (d day) byDay() []api.Subtotal {
	days := make([]api.Subtotal, 30)
	month := d.span
	month.From = month.To.Plus(1 - len(days))
	_, sums := totals.Group(d.ByDay(month, totals.Services), func(key totals.Key) api.Day { return key.Day }, cmp.Compare)
	for i := range days {
		days[i] = api.Subtotal{Name: api.Name(month.From.Plus(i)), Tally: tallyOf(sums[month.From.Plus(i)], api.Tally{})}
	}
	return days
}

func (d day) addCloses(s *api.Summary) error {
	closes, err := Closes(d.Tx, d.span)
	if err != nil {
		return err
	}
	s.Unclosed = []api.BranchCode{}
	busy, _ := totals.Group(
		d.Sum(d.span, totals.Services, totals.Takings),
		func(key totals.Key) ledger.BranchID { return key.Branch },
		cmp.Compare,
	)
	for _, branch := range busy {
		code := d.Branches.Get(branch).Code
		if branch != 0 && !slices.ContainsFunc(closes, func(c api.DayClose) bool { return c.Branch == code }) {
			s.Unclosed = append(s.Unclosed, code)
		}
	}
	if d.span.Branch != 0 && len(closes) > 0 {
		s.Close = &closes[0]
		if !reflect.DeepEqual(s.Figures, s.Close.Figures) {
			s.Additions = new(since(s.Figures, s.Close.Figures))
		}
	}
	return nil
}
