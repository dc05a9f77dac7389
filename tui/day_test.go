package tui_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

// aDayOfTrade has a sale for 1000.00 in cash, two visits of which one came late, and a duplicate.
func (p *person) aDayOfTrade() {
	late := Swipe(card, "SO-1")
	late.At = new(p.hq.Instant().Add(-2 * time.Hour))
	Do(p.hq, api.Redemptions, late)
	Do(p.hq, api.Redemptions, Swipe(card, "SO-2"))
	Do(p.hq, api.Redemptions, Swipe(card, "SO-2"))
}

// damage changes every lot by hand, and has HQ make its nightly check.
func (p *person) damage() {
	database, err := sql.Open("sqlite", p.hq.Database+"?_pragma=busy_timeout(5000)")
	Check(p.hq, err)
	defer database.Close()
	_, err = database.ExecContext(p.hq.Context(), `UPDATE lots SET remaining = 7`)
	Check(p.hq, err)
	Check(p.hq, p.hq.Sweeper().CheckBooks(p.hq.Context()))
}

func onTheDay(t *testing.T) *person {
	p := atTheCounter(t)
	p.aDayOfTrade()
	p.switchToManager()
	p.press(tea.KeyF6)
	p.see("Redeemed 2 (200.00)", "2 in all")
	return p
}

func (p *person) file(name string) string {
	p.hq.Helper()
	p.see("Saved as")
	text, err := os.ReadFile(filepath.Join(p.Dir, "reports", name))
	Check(p.hq, err)
	return string(text)
}

func TestTheDayIsOneScreenAndOneKeyAndWhatComesLaterIsAnAddition(t *testing.T) {
	p := onTheDay(t)
	p.see("Sales 1000.00", "Duplicates stopped 1", "All in order", "LATE")
	p.press(tea.KeyF7, enter)
	p.see("Type the amount")
	p.say("990")
	p.see("The cash is 10.00 short.")
	p.say("gave wrong change")
	p.see("Closed at 10:42 by meg.")
	p.lacks("F7")
	Do(p.hq, api.Redemptions, Swipe(card, "SO-3"))
	// The figures and the rows are separate answers, and may be a refresh apart. The rows
	// are read again only as the hands' clock moves, so it must run until both have come.
	p.until("the figures and the rows are read again", func() bool {
		p.wait(10 * time.Millisecond)
		return p.shows("More came later", "3 in all")
	})
	p.lacks("All in order")
	p.press(tea.KeyF5)
	p.see("Since the close: Redeemed 1 (100.00)")
	closed := Ask(p.hq, api.GetSummary, api.SummaryQuery{Day: today, Branch: "east"}).Close
	Equal(t, closed.Over, -10_00)
	Equal(t, closed.Redemptions.Count, 2)
	Equal(t, closed.Note, "gave wrong change")
}

func TestTheDayIsSearchedFilteredAndAnEntryOpenedAndReversed(t *testing.T) {
	p := onTheDay(t)
	p.press(tea.KeyF3)
	p.say("SO-2")
	p.see("Only: SO-2", "1 in all")
	p.press(tea.KeyF3, down, right, right, enter)
	p.see("Only: LATE", "Order SO-1")
	p.press(enter)
	p.see("over 10 minutes later")
	p.press(tea.KeyF4)
	p.say("never came")
	p.done()
	p.see("REVERSED LATE")
	p.press(tea.KeyF3, enter)
	p.see("2 in all")
	Equal(t, p.hq.Left(card), 9)
}

func TestTheCloseNamesASilentDesk(t *testing.T) {
	p := atTheCounter(t)
	p.redeem(card, "CONFIRMED")
	p.press(enter)
	p.otherDesk("east")
	p.switchToManager()
	p.press(tea.KeyF6)
	p.see("Silent or unsent: east-2")
	p.lacks("All in order")
	p.until("this desk has compared its record", func() bool {
		return len(Ask(p.hq, api.GetSummary, api.SummaryQuery{Day: today}).Records) == 1
	})
	p.press(tea.KeyF6)
	p.see("Its record matched HQ's at 10:42: 1 in all", "never been heard from")
	p.press(esc, tea.KeyF7)
	p.see("east-2")
}

func TestAFailedCheckIsOnTheManagersFirstScreenAndIsRepairedWithAReason(t *testing.T) {
	p := atTheCounter(t)
	p.damage()
	p.switchToManager()
	p.see("Differences in HQ's books: 1")
	p.press(tea.KeyF6)
	p.see("F6 Checks")
	p.press(tea.KeyF6)
	p.see("Remaining: 7 is stored, and the entries give 10")
	p.press(enter)
	p.see("Bought", "+10")
	p.press(tea.KeyF4)
	p.say("someone edited the database")
	p.see("HQ is checking again")
	Equal(t, p.hq.Left(card), 10)
}

func TestAReportIsShownForSomeDaysAndSaved(t *testing.T) {
	p := onTheDay(t)
	p.press(esc)
	p.menu("Reports")
	p.pick("Liability")
	p.see("2027-01-01 to 2027-01-15", "800.00")
	p.press(tea.KeyF3)
	p.say("2027-01-10\r2027-01-09")
	p.see("The end must come after")
	p.press(tea.KeyBackspace, tea.KeyBackspace)
	p.say("15")
	p.see("2027-01-10 to 2027-01-15")
	p.press(right, right, right)
	p.see("points")
	p.press(tea.KeyF4, down, enter)
	Equal(t, strings.Contains(p.file("liability-east-2027-01-10-2027-01-15.csv"), "800.00"), true)
}

func TestAStatementIsSavedAsTextOrByAManagerAsAWorkbook(t *testing.T) {
	p := atTheCounter(t)
	p.aDayOfTrade()
	save := func() {
		p.swipe("0012345\r")
		p.press(tea.KeyF6)
		p.see("F5 Save")
		p.press(tea.KeyF5, enter)
	}
	save()
	Equal(t, strings.Contains(p.file("statement-0012345.txt"), "SO-1"), true)
	p.press(esc, esc)
	p.switchToManager()
	save()
	Equal(t, p.file("statement-0012345.xlsx")[:2], "PK")
}

func TestTheOwnerSeesAllBranchesAtOnce(t *testing.T) {
	p := atTheCounter(t)
	p.aDayOfTrade()
	west := Swipe(card, "W-1")
	west.Branch = "west"
	Do(p.hq, api.Redemptions, west)
	Do(p.hq, api.Sales, api.Sell{Who: zhang, Where: west.Where, Lines: []api.SaleLine{{Product: "ten"}}})
	p.switchToOwner()
	p.press(tea.KeyF6, tab, tab)
	p.see("All branches", "3 in all", "Sales 2000.00", "Not closed yet: East/West")
	p.lacks("F7")
	p.press(esc)
	p.menu("Reports")
	p.press(enter, tab, tab)
	p.see("All branches", "1700.00")
}
