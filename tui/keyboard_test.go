package tui_test

import (
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/outbox"
)

const (
	ms         = time.Millisecond
	readerPace = 8 * ms

	nextCard api.CardNumber = "8800003"
)

// after lets some time pass, in which HQ answers at once, and presses a key.
func (p *person) after(pause time.Duration, key rune) {
	for pause > 0 {
		step := min(pause, 50*ms)
		p.wait(step)
		p.quiet()
		pause -= step
	}
	p.send(keyOf(key))
}

// hold reads the screen, and keeps a key down until it has repeated for half a second.
func (p *person) hold(key rune, firstRepeat time.Duration) {
	p.press(key)
	p.after(firstRepeat, key)
	for range 15 {
		p.after(33*ms, key)
	}
}

// hasRecorded requires that the desk's operations, once every verdict has come, are of these kinds.
func (p *person) hasRecorded(kinds ...api.Kind) {
	p.hq.Helper()
	p.wait(readingTime)
	p.quiet()
	var recorded []api.Kind
	for _, entry := range p.Outbox.Entries() {
		if entry.Kind != api.Reviews.Kind {
			recorded = append(recorded, entry.Kind)
		}
	}
	Equal(p.hq, recorded, kinds)
}

// withNextCard is a shop whose desk also knows the member who is next in line.
func withNextCard(t *testing.T) *person {
	p := atTheShop(t)
	p.hq.Member(nextCard, "ten")
	p.sync()
	return p
}

func TestAReadersLateOrSecondEnterOnlyOpensTheMembersPage(t *testing.T) {
	p := atTheCounter(t)
	for _, burst := range []string{";0012345?", "%0012345^ZHANG?", "%E?\r;0012345?", "0012345"} {
		for _, late := range []time.Duration{300 * ms, 700 * ms, 5 * time.Second} {
			p.keys(burst, readerPace)
			p.after(late, enter)
			p.after(490*ms, enter)
			p.hasRecorded()
			p.see("张三   0012345", "Redeem Facial x 1")
		}
		p.keys(burst+"\r", readerPace)
		p.after(490*ms, enter)
		p.hasRecorded()
	}
}

func TestASwipeAndOneEnterRedeemWithNoDelay(t *testing.T) {
	p := atTheCounter(t)
	for number, burst := range map[api.CardNumber]string{"801": "801\r", "802": ";802?\r\n", "803": "%803^LI?\r", "804": "804\t"} {
		p.hq.Member(number, "ten")
		p.keys(burst, readerPace)
		p.after(700*ms, enter)
		Equal(t, p.topScreen(), "*flow.Outcome")
		p.see("CONFIRMED", "9 left")
	}
}

func TestAStallIsNotTimeToRead(t *testing.T) {
	p := atTheCounter(t)
	p.keys("001", readerPace)
	p.hands.Pass(2 * time.Second)
	p.keysAtOnce("2345\r", 0)
	p.wait(50 * ms)
	p.see("Redeem Facial x 1")
	p.wait(200 * ms)
	p.hands.Pass(2 * time.Second)
	p.send(keyOf(enter))
	p.hasRecorded()
	p.see("Enter came too soon")
}

func TestAHeldEnterPostsAndDoesNothingElse(t *testing.T) {
	for _, firstRepeat := range []time.Duration{250 * ms, 500 * ms, time.Second} {
		t.Run(firstRepeat.String(), func(t *testing.T) {
			p := atTheShop(t)
			p.press(tea.KeyF5)
			p.keys("100", 120*ms)
			p.hold(enter, firstRepeat) // on the way to the last field
			p.hasRecorded()
			p.hold(enter, firstRepeat)
			p.hasRecorded(api.TopUps.Kind)
			p.done()

			p.press(tea.KeyF3, enter, enter, enter)
			p.hold(enter, firstRepeat)
			p.hasRecorded(api.TopUps.Kind, api.Sales.Kind)
			p.done()
			p.press(enter) // one too many
			p.hasRecorded(api.TopUps.Kind, api.Sales.Kind)
		})
	}
}

func TestATerminalsOwnWordThatAKeyRepeatsIsBelieved(t *testing.T) {
	p := atTheCounter(t)
	p.swipe("0012345\r")
	p.wait(readingTime)
	p.send(tea.KeyPressMsg{Code: enter, IsRepeat: true})
	p.hasRecorded()
}

func TestARefusalIsSeenOnlyByAPressAfterItCouldBeRead(t *testing.T) {
	p := atTheCounter(t)
	Do(p.hq, api.Redemptions, Swipe(card, "SO-1"))
	p.swipe("0012345\r")
	p.hold(enter, 500*ms)
	Equal(t, p.shows("REFUSED"), true)
	for _, key := range []rune{enter, esc, tea.KeyF3} {
		p.swipe("0012345\r")
		p.press(enter)
		p.after(900*ms, key)
		p.wait(readingTime)
		Equal(t, p.shows("REFUSED"), true)
	}
	p.until("those that were swiped past are reported", func() bool { return len(p.reviews()) == 3 })
	p.press(enter)
	p.until("the last is stored as seen", func() bool {
		for _, entry := range p.Outbox.Entries() {
			if entry.Review == outbox.ReviewAcknowledged {
				return true
			}
		}
		return false
	})
}

func TestASlowReaderInAFieldChargesNobody(t *testing.T) {
	p := withNextCard(t)
	for _, field := range [][]rune{{}, {tab}, {tab, tab}, {tab, tab, tab}} {
		for _, burst := range []string{"8800003\r", ";8800003?\r", "0019999\r", "204\r", "04A3B2C1\r"} {
			for _, pace := range []time.Duration{50 * ms, 400 * ms} {
				p.swipe("0012345\r")
				p.press(field...)
				p.keys(burst, pace)
				p.hasRecorded()
			}
		}
	}
}

func TestAfterAMisplacedSwipeTheEnterOfHabitSparesThePreviousMember(t *testing.T) {
	p := withNextCard(t)
	for _, burst := range []string{"8800003\r", "8800003\t", "8800003"} {
		p.keys("\t\tA7", 150*ms)
		p.keys(burst, 100*ms)
		p.press(enter)
		p.hasRecorded()
		p.swipe("0012345\r")
	}

	p.swipe(";E?\r")
	p.press(enter)
	p.hasRecorded()

	p.swipe("0012345\r")
	p.keys("8800003\r", 100*ms)
	p.see("8800003", "Redeem Facial x 1")
	p.press(enter)
	p.see("CONFIRMED")
	Equal(t, p.hq.Left(card), 10)
	Equal(t, p.hq.Left(nextCard), 9)
}

func TestAnOrderNumberThatLooksLikeACardTakesASecondEnter(t *testing.T) {
	p := atTheCounter(t)
	p.swipe("0012345\r")
	p.say("\t\t20270115")
	p.see("press Enter once more")
	p.press(enter)
	p.see("CONFIRMED", "Order 20270115")
}

func TestAnAmountThatIsACardOrFarBeyondTheUsualIsQuestioned(t *testing.T) {
	p := withNextCard(t)
	p.hq.Member("1234")
	p.hq.Member("1000")
	Do(p.hq, api.SettingEdits, api.Settings{IdleLockMinutes: 15, Wallets: true})
	p.sync()
	p.press(tea.KeyF5)
	for typed, doubt := range map[string]string{
		"8800003": "8800003 is a member's card number", "1234": "1234 is a member's card number", "10001": "10001.00 is far more",
	} {
		p.keys(typed+"\r", 100*ms)
		p.press(enter)
		p.hasRecorded()
		p.see(doubt)
		p.press(enter)
	}
	p.say("1000\r")
	p.done("Paid 1000.00")
	p.press(tea.KeyF5)
	p.say("20000\r")
	p.pick("Yes, go on")
	p.done("Paid 20000.00")
}

func TestARefundOfAPackOfUnknownPriceIsAlwaysQuestioned(t *testing.T) {
	p := atTheCounter(t)
	item := api.OpeningItem{Services: []api.ServiceCode{"facial"}, Left: new(api.Visits(7))}
	pack := api.OpeningPack{Product: "ten", Name: "10 facials", Branch: "east", Items: []api.OpeningItem{item}}
	Do(p.hq, api.Imports, api.Import{Members: []api.Opening{{Card: "555", Name: "李四", Packs: &[]api.OpeningPack{pack}}}})
	p.swipe("555\r")
	p.onPack("Refund")
	p.pick("The shop")
	p.answered()
	p.say("350\r\rmoving")
	p.see("350.00 will be paid back")
	p.pick("Yes, go on")
	p.approve()
	p.done("Hand back 350.00")
}

func TestAQuickPINIsTakenAndNeverShownOrLookedUp(t *testing.T) {
	p := atTheShop(t)
	var inURL atomic.Bool
	p.Break(func(w http.ResponseWriter, r *http.Request, hq http.Handler) {
		if strings.Contains(r.URL.Path, "/"+string(PIN)) || strings.Contains(r.URL.RawQuery, "="+string(PIN)) {
			inURL.Store(true)
		}
		hq.ServeHTTP(w, r)
	})
	quickPIN := func() {
		p.keys(string(PIN)+"\r\n", 30*ms)
		p.wait(readingTime)
		p.quiet()
		p.lacks(string(PIN))
	}
	p.menu("Give points")
	p.say("100\rreferral")
	quickPIN()
	p.done("Points 100")

	p.press(esc, tea.KeyF7)
	quickPIN() // before a name is chosen
	p.press(enter)
	quickPIN()
	p.see("Swipe a card")
	Equal(t, inURL.Load(), false)
}

func TestTheFocusMovesOnAfterASwipeIntoACardField(t *testing.T) {
	p := atTheCounter(t)
	p.swipe("0012345\r")
	p.menu(p.T("cards.title"))
	p.choose(1)
	p.swipe(";888?\r")
	p.say("lost")
	Equal(t, p.shows(p.T("approve.title")), true)
	p.approve()
	p.done()
	Equal(t, p.hq.Left("888"), 10)
}

func TestShiftDoesNotCutASwipeInTwo(t *testing.T) {
	p := atTheCounter(t)
	p.hq.Member("VIP88", "ten")
	p.swipe(";0012345\x00?\r")
	Equal(t, p.shows("0012345", "Redeem Facial x 1"), true)
	p.keys("\x00V\x00I", readerPace)
	p.send(keyOf(tea.KeyLeftShift))
	p.keysAtOnce("P88\r", readerPace)
	p.wait(50 * ms)
	p.quiet()
	Equal(t, p.shows("VIP88", "Redeem Facial x 1"), true)
}

func TestAWindowThatIsTooSmallTakesNoKeyButQuit(t *testing.T) {
	p := atTheCounter(t)
	p.swipe("0012345\r")
	p.send(tea.WindowSizeMsg{Width: 50, Height: 10})
	p.press(enter)
	p.send(tea.WindowSizeMsg{Width: 80, Height: 24})
	p.after(100*ms, enter)
	p.hasRecorded()

	p.send(tea.WindowSizeMsg{Width: 50, Height: 10})
	p.swipe("0012345\r")
	p.press(enter, tea.KeyF3)
	Equal(t, p.topScreen(), "*counter.Home")
	p.send(tea.KeyPressMsg{Code: 'c', Mod: tea.ModCtrl})
	p.until("the desk quits", func() bool { return p.quit })
}

func TestABriskCashierLosesNoKey(t *testing.T) {
	for _, pace := range []time.Duration{120 * ms, 200 * ms, 400 * ms} {
		t.Run(pace.String(), func(t *testing.T) {
			p := atTheShop(t)
			p.send(keyOf(tea.KeyF5))
			p.keysAtOnce("1000\r\r", pace)
			p.hasRecorded(api.TopUps.Kind)
			p.done("Paid 1000.00")
			p.send(keyOf(tea.KeyF3))
			p.keysAtOnce("\r\r\r\r", pace)
			p.hasRecorded(api.TopUps.Kind, api.Sales.Kind)
		})
	}
}

func TestASlowSwipeAtAResultGoesOnToThatCardAndAcknowledgesNothing(t *testing.T) {
	p := withNextCard(t)
	Do(p.hq, api.Redemptions, Swipe(card, "1"))
	p.press(enter)
	p.see("REFUSED")
	p.keys("8800003\r", 100*ms)
	p.see("8800003", "Redeem Facial x 1")
	p.press(enter)
	p.see("CONFIRMED")
	p.until("the refusal is reported", func() bool { return len(p.reviews()) == 1 })
	Equal(t, p.hq.Left(nextCard), 9)
}

// holdLookUps keeps HQ's answers about members on the line, until what it returns is called.
func (p *person) holdLookUps() (answer func()) {
	held := make(chan struct{})
	p.Break(func(w http.ResponseWriter, r *http.Request, hq http.Handler) {
		if strings.HasPrefix(r.URL.Path, "/v1/cards/") || r.URL.Path == api.GetMemberChanges.Path {
			<-held
		}
		hq.ServeHTTP(w, r)
	})
	return func() { close(held) }
}

func TestOnASlowLineASwipeAndOneEnterStillRedeem(t *testing.T) {
	p := atTheCounter(t)
	p.hq.Member(nextCard, "ten") // whom the desk's copy lacks
	answer := p.holdLookUps()
	p.keys("8800003\r", readerPace)
	p.wait(700 * ms)
	p.send(keyOf(enter))
	p.see("Enter did nothing")

	p.keys("0012345\r", readerPace)
	p.wait(50 * ms)
	p.see("The previous card was NOT charged", "Redeem Facial x 1")
	p.wait(650 * ms)
	answer()
	p.see("张三")
	p.send(keyOf(enter))
	p.see("CONFIRMED")
}

func TestAPINForAScreenThatHasNotOpenedIsDropped(t *testing.T) {
	p := atTheShop(t)
	p.press(tea.KeyF4, tea.KeyF3, enter, tea.KeyF7)
	p.say("100\r")
	p.press(enter, enter)
	p.say("MT20270104")
	p.keys(string(PIN)+"\r", 30*ms)
	p.wait(readingTime)
	p.see("This form is not confirmed yet")
	p.lacks(string(PIN))
}

func TestACardInTheCashCountIsQuestioned(t *testing.T) {
	p := withNextCard(t)
	p.press(esc)
	p.switchToManager()
	p.press(tea.KeyF6)
	p.see("F7 Close the day")
	p.press(tea.KeyF7)
	p.keys("8800003\r", 100*ms)
	p.press(enter)
	p.see("8800003 is a member's card number")
	Equal(t, Ask(p.hq, api.GetSummary, api.SummaryQuery{Day: today, Branch: "east"}).Close, nil)
}

func TestAFunctionKeyOnASlowLineIsNotFollowedByAVisit(t *testing.T) {
	p := atTheCounter(t)
	p.hq.Member(nextCard, "ten") // whom the desk's copy lacks
	answer := p.holdLookUps()
	p.keys("0012345\r", readerPace)
	p.wait(50 * ms)
	p.see("Redeem Facial x 1")
	p.press(tea.KeyF3)
	p.see("10 facials", "1000.00")

	p.keys("8800003\r", readerPace)
	p.press(tea.KeyF3)
	p.see("F3 came too soon")
	answer()
	p.see("10/10")
	p.press(enter)
	p.hasRecorded()
}

func TestASlowScanAtTheTillIsSaidToBeLost(t *testing.T) {
	p := atTheShop(t)
	p.swipe(barcode + "\r")
	p.keys(barcode+"\r", 100*ms)
	p.see("was NOT read")
	p.hasRecorded()
}
