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
	var failed [5]error
	s.Loose, failed[0] = d.loose()
	s.Records, failed[1] = reconcile.DeskDays(r, query.Day, branch)
	s.Check, failed[2] = reconcile.CheckFor(r)
	failed[3] = d.addCloses(&s)
	s.Recovery, failed[4] = d.recovery()
	return s, cmp.Or(d.Err, cmp.Or(failed[:]...))
}

// recovery is nil unless a restore has left something to do. Until then the figures may lack some desk's work.
func (d day) recovery() (*api.Recovery, error) {
	left, err := recovery.Of(d.Reading, api.Nothing{})
	if err != nil || left.Done() {
		return nil, err
	}
	return &left, nil
}

func (d day) figures() (f api.Figures) {
	takings := d.Sum(d.span, totals.Takings)
	for key, sum := range takings {
		switch ledger.Purpose(key.Kind) {
		case ledger.ForTopUp:
			f.TopUps += sum.Value
		case ledger.ForRefund:
			f.Refunds -= sum.Value
		default:
			f.Sales += sum.Value
		}
		f.Takings = plus(f.Takings, api.Method(key.Cause), sum.Value)
	}
	for _, sum := range d.Sum(d.span, totals.Services) {
		f.Redemptions = tallyOf(sum, f.Redemptions)
	}
	f.Takings = plus(f.Takings, api.Cash, 0)
	return f
}

// plus keeps the ways of paying in their usual order, and leaves out those that took nothing.
func plus(takings []api.Takings, with api.Method, amount api.Money) []api.Takings {
	sum := []api.Takings{}
	for _, method := range append(slices.Clone(api.Methods), api.WithWallet, api.WithPoints) {
		one := api.Takings{With: method}
		for _, other := range append(takings, api.Takings{With: with, Amount: amount}) {
			if other.With == method {
				one.Amount += other.Amount
			}
		}
		if one.Amount != 0 {
			sum = append(sum, one)
		}
	}
	return sum
}

func tallyOf(sum totals.Sum, before api.Tally) api.Tally {
	return api.Tally{
		Count:  before.Count + api.Count(sum.Count),
		Visits: before.Visits + api.Visits(sum.Quantity),
		Value:  before.Value + sum.Value,
	}
}

func (d day) loose() (loose api.Loose, err error) {
	loose.OpenReviews, err = countReviews(d.Tx, d.span.Branch)
	if err == nil {
		loose.Desks, err = access.SilentDesks(d.Reading, d.span.Branch)
	}
	return loose, err
}

func who(key totals.Key) int64 { return key.Who }

// subtotals has the most redemptions first.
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
	return err
}

func since(now, then api.Figures) api.Figures {
	now.Sales -= then.Sales
	now.TopUps -= then.TopUps
	now.Refunds -= then.Refunds
	closed := then.Redemptions
	now.Redemptions = tallyOf(
		totals.Sum{Count: -int64(closed.Count), Quantity: -int64(closed.Visits), Value: -closed.Value},
		now.Redemptions,
	)
	for _, takings := range then.Takings {
		now.Takings = plus(now.Takings, takings.With, -takings.Amount)
	}
	return now
}
