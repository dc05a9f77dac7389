package tui_test

import (
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/outbox"
)

func (p *person) cash() api.Money {
	return Ask(p.hq, api.GetSummary, api.SummaryQuery{Day: today}).Cash()
}

// newcomer adds a member who holds nothing, and swipes their card.
func (p *person) newcomer() api.CardNumber {
	p.hq.Member("8800001")
	p.sync()
	p.swipe("8800001\r")
	return "8800001"
}

func TestAPackThatIsPaidAnotherWayAfterItsFirstVisitIsPaidOnce(t *testing.T) {
	p := atTheShop(t)
	number := p.newcomer()
	Do(p.hq, api.TopUps, api.TopUp{Who: api.Who{Card: number}, Where: east, Cash: 1000_00})
	p.sync()
	before := p.cash()
	p.swipe("8800001\r")
	p.press(tea.KeyF4, tea.KeyF5, enter, enter)
	p.Break(func(w http.ResponseWriter, r *http.Request, hq http.Handler) {
		if r.URL.Path == api.Sales.Kind.Path() {
			LoseReplies(w, r, hq)
		}
		Cut(w, r, hq)
	})
	p.press(enter)
	p.see("F3 Paid another way")
	p.until("HQ has the sale", func() bool { return p.hq.Left(number) == 10 })
	p.cut()
	p.redeem(number, "QUEUED")
	p.swipe("8800001\r")
	p.press(tea.KeyF4, tea.KeyF3, enter)
	p.see("QUEUED", "Paid 1000.00 (Cash)")
	p.swipe("8800001\r")
	p.see("9 left", "1100.00")

	p.mend()
	held := p.holds(number)
	Equal(t, len(held.Packs), 1)
	Equal(t, p.hq.Left(number), 9)
	Equal(t, held.Wallet.Total(), 1100_00)
	Equal(t, p.cash()-before, 1000_00)
	Equal(t, len(p.reviews()), 0)
}

func TestOfflineTheSaleOfAUsedPackCannotBeUndone(t *testing.T) {
	t.Parallel()
	undoTheSale := func(p *person) {
		p.press(enter, tea.KeyF5, down, enter, tea.KeyF4)
	}
	for name, cutFirst := range map[string]bool{"both are queued": true, "both are confirmed": false} {
		t.Run(name, func(t *testing.T) {
			p := atTheCounter(t)
			number := p.newcomer()
			if cutFirst {
				p.cut()
			}
			p.sellTen()
			p.redeem(number, "Facial x 1")
			p.quiet()
			p.cut()
			undoTheSale(p)
			p.see("This pack has been used since")
			Equal(t, len(p.Outbox.Entries()), 2)
		})
	}
	t.Run("an older pack pays for the visit", func(t *testing.T) {
		p := atTheCounter(t)
		p.cut()
		p.swipe(string(card) + "\r")
		p.sellTen()
		p.redeem(card, "QUEUED")
		undoTheSale(p)
		p.press(down, enter)
		p.see("QUEUED", "Undo")
		p.mend()
		Equal(t, p.hq.Left(card), 9)
		Equal(t, len(p.reviews()), 0)
	})
}

// sellTen sells the member on the screen the only pack, for cash.
func (p *person) sellTen() {
	p.press(tea.KeyF3)
	p.until("the sale is recorded", func() bool {
		p.press(enter)
		return p.shows("Sold")
	})
	p.quiet()
}

func TestTheReviewOfARefusedSaleOrTopUpCompletesItForTheRightMember(t *testing.T) {
	p := atTheShop(t)
	before := p.cash()
	p.cut()
	p.swipe("0012354\r") // two digits were swapped
	p.sellTen()
	p.swipe("0012354\r")
	p.press(tea.KeyF5)
	p.say("300\r")
	p.see("QUEUED")
	p.mend()
	p.press(enter, esc)
	p.until("both are reported", func() bool { return len(p.reviews()) == 2 })
	p.hq.Pass(24 * time.Hour)

	p.switchToManager()
	p.menu("Reviews")
	rows := map[api.Kind]string{api.Sales.Kind: "> .*Sold", api.TopUps.Kind: "> .*Top-up"}
	for _, review := range p.reviews() { // in either order, since the desk sends the two at once
		p.seeMatch(rows[review.Kind])
		p.press(enter)
		p.pick("Complete it")
		p.swipe(string(card) + "\r")
		p.press(enter)
		p.see("张三", "Take no more money")
		p.pick("Post it")
		p.done()
	}
	p.see("Nothing is waiting")
	Equal(t, p.hq.Left(card), 20)
	Equal(t, p.holds(card).Wallet.Cash, 800_00)
	Equal(t, p.cash()-before, 1300_00)
}

func TestACodeOfAnotherChainIsRefusedAndANewFolderOffered(t *testing.T) {
	p := atTheCounter(t)
	other := New(t, SQLite(t), api.Chain{Name: "Orchid", Timezone: "UTC", Cutoff: "04:00", Currency: "CNY"})
	code := other.Code("east")
	p.cut()
	p.redeem(card, "QUEUED")
	p.press(enter)
	p.menu("Enrol this desk again")
	p.send(tea.PasteMsg{Content: code})
	p.press(enter)
	p.see("has 1 unsent for its own", "--dir")

	p.mend()
	p.press(enter)
	p.pick("Move the old records")
	p.see("Orchid", "Swipe a card")
	aside, err := filepath.Glob(p.Dir + ".until-*")
	Check(t, err)
	kept, err := outbox.Open(aside[0], outbox.Options{})
	Check(t, err)
	defer kept.Close()
	Equal(t, len(p.Outbox.Entries()), 0)
	Equal(t, kept.Entries()[0].Seal != "", true)
	Equal(t, kept.Enrolment().Desk, "east-1")
}

func TestNotSavedStaysUntilSomeoneHasReadIt(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows does not let an open file be replaced")
	}
	p := withNextCard(t)
	path := filepath.Join(p.Dir, outbox.File)
	Check(t, os.WriteFile(path+".other", nil, 0o600))
	Check(t, os.Rename(path+".other", path))
	p.press(enter)
	p.see("NOT SAVED")
	p.swipe("8800003\r")
	p.see("NOT SAVED")
	p.keys("8800003\r", 100*ms)
	p.see("NOT SAVED")
	p.press(enter, enter)
	p.until("it is closed", func() bool { return !p.shows("NOT SAVED") })
}

func TestAnUndoThatHQWouldRefuseIsRefusedAtOnceWhenTheLineHasJustDied(t *testing.T) {
	p := atTheShop(t)
	p.newcomer()
	p.press(tea.KeyF5)
	p.say("200\r")
	p.done()
	p.press(tea.KeyF4, tea.KeyF3, enter, enter, enter)
	p.see("CONFIRMED", "Wallet 50.00")
	p.swipe("8800001\r")
	p.press(esc, tea.KeyF5, down, enter, tea.KeyF4, down)
	p.cut()
	p.press(enter)
	p.see("Some of this top-up has been spent")
	Equal(t, len(p.Outbox.Entries()), 2)
}
