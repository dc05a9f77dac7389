package tui_test

import (
	"net/http"
	"path/filepath"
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
	Equal(t, []any{len(held.Packs), p.hq.Left(number), held.Wallet.Total(), p.cash() - before, len(p.reviews())},
		[]any{1, api.Visits(9), api.Money(1100_00), api.Money(1000_00), 0})
}

func TestOfflineTheSaleOfAUsedPackCannotBeUndone(t *testing.T) {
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
		Equal(t, []any{p.hq.Left(card), len(p.reviews())}, []any{api.Visits(9), 0})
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
	for _, what := range []string{"> .*Sold", "> .*Top-up"} {
		p.seeMatch(what)
		p.press(enter)
		p.pick("Complete it for the member")
		p.swipe(string(card) + "\r")
		p.press(enter)
		p.see("张三", "Take no more money")
		p.pick("Post it")
		p.done()
	}
	p.see("Nothing is waiting")
	Equal(
		t,
		[]any{p.hq.Left(card), p.holds(card).Wallet.Cash, p.cash() - before},
		[]any{api.Visits(20), api.Money(800_00), api.Money(1300_00)},
	)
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
	Equal(t, []any{len(p.Outbox.Entries()), kept.Entries()[0].Seal != "", kept.Enrolment().Desk}, []any{0, true, api.TokenName("east-1")})
}
