package hq_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"example.com/punchcard/client"
	hq "example.com/punchcard/hq-server"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

var atEast, cardHolder = api.Where{Branch: "east"}, api.Who{Card: card}

// runJob runs one of HQ's background jobs once, in an HQ of its own.
func runJob(c *Chain, job func(*hq.HQ) error) {
	c.Helper()
	ledger, err := hq.Open(c.Context(), c.Database, hq.Options{Now: c.Now, Log: c.Logger})
	Check(c, err)
	defer ledger.Close()
	Check(c, job(ledger))
}

func addUpTotals(c *Chain) { runJob(c, func(h *hq.HQ) error { return h.AddUpTotals(c.Context()) }) }

// linesOf is a report's rows as text, which must be the same before and after the totals are folded.
func linesOf(c *Chain, query api.ReportQuery) []string {
	c.Helper()
	read := func() (lines []string) {
		for _, row := range Ask(c, api.GetReport, query).Rows {
			var cells []string
			var numbers []int64
			for _, cell := range row {
				if cell.IsNumber {
					cell.Text = fmt.Sprint(cell.Number)
					numbers = append(numbers, cell.Number)
				}
				cells = append(cells, cell.Text)
			}
			// The liability report has a row for every kind of movement, even if there was none.
			allZero := slices.Equal(slices.Compact(numbers), []int64{0})
			if query.Name != "liability" || !allZero {
				lines = append(lines, strings.Join(cells, " "))
			}
		}
		return lines
	}
	unfolded := read()
	addUpTotals(c)
	Equal(c, read(), unfolded)
	return unfolded
}

func TestABranchOwesAnotherForWhatItServed(t *testing.T) {
	withCard(t, func(c *Chain) {
		swipe := Swipe(card, "")
		swipe.Branch = "west"
		swipe.Count = 3
		Do(c, api.Redemptions, swipe)
		Equal(c, linesOf(c, api.ReportQuery{Name: "settlement"}), []string{"East West 0 30000 -30000", "West East 30000 0 30000"})
		Equal(c, linesOf(c, api.ReportQuery{Name: "liability", Branch: "east"}), []string{
			"sold 10 100000 0 0 100000 0 0", "used -3 -30000 0 0 -30000 0 0", "closing 7 70000 0 0 70000 0 0",
		})
		Equal(c, len(linesOf(c, api.ReportQuery{Name: "liability", Branch: "west"})), 0)

		// West pays back 550.00 of East's sale, since the member is the cause.
		pack := Ask(c, api.GetCard, api.CardQuery{Number: card}).Packs[0].ID
		Do(c, api.Refunds, api.Refund{Where: swipe.Where, Pack: pack, Cause: api.MembersCause, Reason: "moving"})
		Equal(c, linesOf(c, api.ReportQuery{Name: "settlement", Branch: "west", Lang: "zh"}), []string{"West East 85000 0 85000"})
		Equal(
			c,
			linesOf(c, api.ReportQuery{Name: "takings", Lang: "zh"}),
			[]string{"2027-01-15 卡项 现金 100000", "2027-01-15 退款 现金 -55000"},
		)
	})
}

func TestLiabilityExpiresAndRevivesWithoutASweep(t *testing.T) {
	withChain(t, func(c *Chain) {
		c.Member(card)
		pack := c.Sell(card, c.Product(api.Product{ValidDays: 17, Items: []api.Item{Facials(10)}})).Packs[0] // until 31 January
		Do(c, api.TopUps, api.TopUp{Who: cardHolder, Where: atEast, Cash: 200_00, Bonus: new(api.Money(50_00))})
		liability := func(from, to api.Day) []string {
			return linesOf(c, api.ReportQuery{Name: "liability", From: from, To: to})
		}
		const whole, lapsed = " 10 100000 0 20000 120000 5000 0", " 0 0 0 20000 20000 5000 0"
		c.Set("2027-01-31T23:00:00+08:00")
		Equal(c, liability("2027-01-16", ""), []string{"opening" + whole, "closing" + whole})
		Equal(c, linesOf(c, api.ReportQuery{Name: "expiring"}), []string{"0012345 张三 138 0013 8000 Special 10 100000 2027-01-31 East"})

		c.Set("2027-02-03T12:00:00+08:00")
		Equal(c, liability("", ""), []string{"opening" + whole, "expired -10 -100000 0 0 -100000 0 0", "closing" + lapsed})
		Do(c, api.Redemptions, swipeAt("2027-01-30T12:00:00+08:00", "")) // a desk was cut off
		Do(c, api.Extensions, api.Extend{OnPack: api.OnPack{Where: atEast, Pack: pack.ID, Reason: "ill"}, LastDay: "2027-03-31"})
		const nine = " 9 90000 0 20000 110000 5000 0"
		Equal(
			c, liability("", ""),
			[]string{"opening" + nine, "expired -9 -90000 0 0 -90000 0 0", "revived 9 90000 0 0 90000 0 0", "closing" + nine},
		)
		Equal(c, liability("2027-02-02", "2027-02-02"), []string{"opening" + lapsed, "closing" + lapsed})

		c.Set("2027-06-01T12:00:00+08:00")
		Equal(c, liability("2027-03-31", ""), []string{"opening" + nine, "expired -9 -90000 0 0 -90000 0 0", "closing" + lapsed})
		Equal(c, liability("", ""), []string{"opening" + lapsed, "closing" + lapsed})
	})
}

func TestLateSwipesAddToAClosedDayAndItsFiguresStand(t *testing.T) {
	withCard(t, func(c *Chain) {
		c.Hire("amy", api.Cashier, "east")
		counter := desk(c, "east")
		early := c.Instant()
		_, err := client.Ask(c.Context(), counter, api.CheckIns, api.CheckIn{
			Outbox: string(client.NewKey()), Run: 1, RunID: string(client.NewKey()), Queued: 2, Version: "1",
		})
		Check(c, err)
		first := accepted(c, counter, api.Redemptions, Swipe(card, "A"))
		Do(c, api.TopUps, api.TopUp{Who: cardHolder, Where: atEast, Cash: 300_00, With: "wechat"})
		c.Pass(time.Minute)
		closing := api.CloseDay{Where: atEast, Day: today, Counted: 990_00}
		closed := Do(c, api.DayCloses, closing)
		Equal(c, closed.Figures, api.Figures{
			Sales: 1000_00, TopUps: 300_00, Takings: []api.Takings{{With: api.Cash, Amount: 1000_00}, {With: "wechat", Amount: 300_00}},
			Redemptions: api.Tally{Count: 1, Visits: 1, Value: 100_00},
		})
		Equal(c, closed.Over, -10_00)
		Equal(c, len(closed.Desks), 1)
		Equal(c, closed.Desks[0].Name, "east-1")
		Equal(c, closed.Desks[0].Queued, 2)
		Equal(c, Ask(c, api.GetSummary, api.SummaryQuery{Day: today, Branch: "east"}).Additions, nil)
		refused(c, c.Owner, api.DayCloses, closing, api.DayClosed)
		refused(c, c.Owner, api.DayCloses, api.CloseDay{Where: atEast, Day: today.Plus(1)}, api.DayNotBegun)
		refused(c, counter, api.Performers, api.NamePerformer{Operation: first.ID, Performer: "amy"}, api.NeedsManager)
		accepted(c, counter, api.Performers, api.NamePerformer{When: api.When{At: &early}, Operation: first.ID, Performer: "amy"})

		for _, at := range []string{"2027-01-15T05:00:00+08:00", "2027-01-15T10:42:30+08:00"} {
			swipe := swipeAt(at, "")
			swipe.Again = []api.Key{first.ID}
			accepted(c, counter, api.Redemptions, swipe)
		}
		day := Ask(c, api.GetSummary, api.SummaryQuery{Day: today, Branch: "east"})
		Equal(c, *day.Close, closed)
		Equal(c, *day.Additions, api.Figures{Takings: []api.Takings{}, Redemptions: api.Tally{Count: 2, Visits: 2, Value: 200_00}})
		var late []bool
		for _, row := range c.Redemptions(today) {
			late = append(late, row.Late)
		}
		Equal(c, late, []bool{false, true, true})
		Equal(c, linesOf(c, api.ReportQuery{Name: "closes"}), []string{"2027-01-15 East 100000 30000 0 1 100000 99000 -1000  "})
	})
}

func TestTheDaysTotalsAndFiltersAgreeWithItsList(t *testing.T) {
	withCard(t, func(c *Chain) {
		c.Hire("yun", api.Performer, "east")
		Do(c, api.Members, api.NewMember{Card: "77", Name: "李四"})
		c.Sell("77", "ten")
		counter := desk(c, "east")
		early := Do(c, api.Redemptions, swipeAt("2027-01-15T07:10:00+08:00", "A"))
		Do(c, api.Redemptions, swipeAt("2027-01-15T07:10:00+08:00", "A")) // a duplicate
		undone := accepted(c, counter, api.Redemptions, Swipe("77", "B"))
		refused(c, counter, api.Redemptions, Swipe("77", ""), api.PossibleRepeat)
		again := Swipe("77", "")
		again.Again = []api.Key{undone.ID}
		again.Count = 8
		again.Performer = "yun"
		repeated := accepted(c, counter, api.Redemptions, again)
		addUpTotals(c) // so that what follows corrects totals that are stored
		Do(c, api.Performers, api.NamePerformer{Operation: early.ID, Performer: "yun"})
		Do(c, api.Performers, api.NamePerformer{Operation: undone.ID, Performer: "yun"})
		Do(c, api.Reversals, reverse(undone.ID))

		day := Ask(c, api.GetSummary, api.SummaryQuery{Day: today})
		both := api.Tally{Count: 2, Visits: 9, Value: 900_00}
		one := api.Tally{Count: 1, Visits: 1, Value: 100_00}
		eight := api.Tally{Count: 1, Visits: 8, Value: 800_00}
		Equal(c, day.ByService, []api.Subtotal{{Name: "Facial", Tally: both}})
		Equal(c, day.ByPerformer, []api.Subtotal{{Name: "yun", Tally: both}})
		Equal(c, day.ByCashier, []api.Subtotal{{Name: "owner", Tally: one}, {Name: "east-1", Tally: eight}})
		Equal(c, day.ByHour, []api.Subtotal{{Name: "07:00", Tally: one}, {Name: "08:00"}, {Name: "09:00"}, {Name: "10:00", Tally: eight}})
		Equal(c, day.ByDay[29:], []api.Subtotal{{Name: api.Name(today), Tally: both}})
		Equal(c, day.Duplicates, 2)
		Equal(c, day.Unclosed, []api.BranchCode{"east"})
		Equal(c, linesOf(c, api.ReportQuery{Name: "watch"}), []string{"owner 1 1 0 0 1", "east-1 1 0 0 1 0"})
		Equal(c, linesOf(c, api.ReportQuery{Name: "staff"}), []string{"nobody named 2 200000 0 0 0 0 0 0", "yun 0 0 0 0 0 0 2 90000"})
		Equal(c, linesOf(c, api.ReportQuery{Name: "running-out"}), []string{"77 李四  10 facials 2 20000  East"})
		Equal(c, len(linesOf(c, api.ReportQuery{Name: "redemptions"})), 3)

		for query, want := range map[api.DayQuery][]api.Key{
			{Mark: "reversed"}: {undone.ID}, {Mark: "late"}: {early.ID}, {Mark: "repeated"}: {repeated.ID},
			{Mark: "unverified", First: "newest"}: {repeated.ID, undone.ID}, {Source: api.FromIntegration}: {early.ID},
			{Text: "ls"}: {undone.ID, repeated.ID}, {Text: "B"}: {undone.ID}, {Text: "001 2345"}: {early.ID}, {Text: "%"}: nil,
			{Service: "massage"}: nil, {Staff: "nobody"}: nil, {Staff: "yun", Service: "facial", Branch: "east"}: {early.ID, undone.ID, repeated.ID},
		} {
			var got []api.Key
			query.Day = today
			for _, row := range Ask(c, api.GetDay, query).Items {
				got = append(got, row.ID)
			}
			if fmt.Sprint(got) != fmt.Sprint(want) {
				c.Errorf("%+v gave %v, want %v", query, got, want)
			}
		}
	})
}

func TestEveryReportCanBeReadAndEachExportIsAudited(t *testing.T) {
	withCard(t, func(c *Chain) {
		Do(c, api.Redemptions, Swipe(card, ""))
		audited := func() int { return len(Ask(c, api.GetAudit, api.After{}).Items) }
		for _, name := range append(append([]api.ReportName{api.StatementReport}, api.Reports...), api.Exports...) {
			before := audited()
			table := Ask(c, api.GetReport, api.ReportQuery{Name: name, Card: card, For: "file"})
			Equal(c, audited(), before+1)
			for _, row := range table.Rows {
				Equal(c, len(row), len(table.Columns))
			}
		}
		before := audited()
		Ask(c, api.GetReport, api.ReportQuery{Name: "liability"})
		Ask(c, api.GetReport, api.ReportQuery{Name: "redemptions"})
		Equal(c, audited(), before+1)
		_, err := client.Ask(c.Context(), client.New(integration(c, "", "reports")), api.GetReport, api.ReportQuery{Name: "balances"})
		Problem(c, err, api.Forbidden)
		_, err = client.Ask(
			c.Context(), client.New(integration(c, "", "reports")), api.GetReport, api.ReportQuery{Name: "statement", Card: card},
		)
		Problem(c, err, api.Forbidden)
		_, err = client.Ask(c.Context(), c.Owner, api.GetReport, api.ReportQuery{Name: "staff", From: "2027-02-01"})
		Problem(c, err, api.Invalid)
	})
}

func TestExportedBalancesGiveAStoppedClockAnEnd(t *testing.T) {
	withChain(t, func(c *Chain) {
		c.Member(card, c.Product(api.Product{ValidDays: 30, FromFirstUse: true, Items: []api.Item{Facials(0)}}))
		pack := c.Sell(card, c.Product(api.Product{ValidDays: 10, Items: []api.Item{Facials(5)}})).Packs[0].ID
		Do(c, api.Pauses, api.OnPack{Where: atEast, Pack: pack, Reason: "away"})
		Do(c, api.Members, api.NewMember{Card: "2", Name: "B"})
		Do(c, api.Blocks, api.OnCard{Card: "2", Reason: "lost"})
		c.Pass(48 * time.Hour)
		var got []string
		for _, row := range Ask(c, api.GetReport, api.ReportQuery{Name: "balances"}).Rows {
			got = append(got, row[8].Text+" "+row[13].Text)
		}
		Equal(c, got, []string{"2027-02-15 ", "2027-01-26 frozen", " lost"})
	})
}

func TestErasingForgetsAMemberWhomADeskCouldNotAdd(t *testing.T) {
	withChain(t, func(c *Chain) {
		failed := client.Prepare(api.Members, api.NewMember{Card: "555", Name: "李四", Phone: "139 1111 2222"})
		accepted(c, desk(c, "east"), api.Reviews, api.Review{Operation: failed.Key, Kind: failed.Kind, Card: "555", Request: failed.Body})
		Do(c, api.Members, api.NewMember{Card: "556", Name: "李四", Phone: "13911112222"})
		const naming = "reviews WHERE fields LIKE '%1111%'"
		Equal(c, count(c, naming), 1)
		Do(c, api.Erasures, api.OnCard{Card: "556", Reason: "asked"})
		Equal(c, count(c, "reviews WHERE fields LIKE '%李四%' OR fields LIKE '%139 1111%'"), 0)
	})
}

func TestErasingAMemberWithoutAPhoneLeavesAStrangersReview(t *testing.T) {
	withChain(t, func(c *Chain) {
		failed := client.Prepare(api.Members, api.NewMember{Card: "555", Name: "王五", Phone: "-"})
		review := api.Review{Operation: failed.Key, Kind: failed.Kind, Card: "555", Request: failed.Body}
		accepted(c, desk(c, "east"), api.Reviews, review)
		Do(c, api.Members, api.NewMember{Card: "556", Name: "李四"})
		Do(c, api.Erasures, api.OnCard{Card: "556", Reason: "asked"})
		Equal(c, count(c, "reviews WHERE fields LIKE '%王五%'"), 1)
	})
}
