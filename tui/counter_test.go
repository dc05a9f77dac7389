package tui_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/tui/receipt"
)

func TestASwipeAndOneKeyChargeOnceHoweverOftenItIsPressed(t *testing.T) {
	p := atTheCounter(t)
	p.swipe(";0012345?\r\n")
	Equal(t, len(p.Outbox.Entries()), 0)
	p.keys("\r\r\r", 50*time.Millisecond)
	p.see("CONFIRMED", "9 left")
	Equal(t, p.hq.Left(card), 9)
	Equal(t, p.hq.Redemptions(today)[0].Staff, "amy")
	Equal(t, len(p.Outbox.Entries()), 1)
}

func TestTwoPeopleOnOneCardWithAnOrderAndAPerformer(t *testing.T) {
	p := atTheCounter(t)
	p.swipe("0012345\r")
	p.keys("\t0\r", 120*time.Millisecond)
	p.see("1 or more")
	p.press(tea.KeyBackspace)
	p.keys("２\tso-7\t", 120*time.Millisecond)
	p.press(right, enter)
	p.see("8 left")
	row := p.hq.Redemptions(today)[0]
	Equal(t, row.Count, 2)
	Equal(t, row.Order, "so-7")
	Equal(t, row.Performer, "amy")
}

func TestWithSeveralServicesNoneIsPreselected(t *testing.T) {
	p := atTheCounter(t)
	p.hq.Sell(card, p.hq.Product(api.Product{Items: []api.Item{{Services: []api.ServiceCode{"massage"}, Visits: 3}}}))
	p.redeem(card, "Choose the service")
	p.press(down, down, enter)
	p.see("2 left", "Massage x 1")
}

func TestARepeatAsksAndNeedsItsOwnKey(t *testing.T) {
	p := atTheCounter(t)
	Do(p.hq, api.Redemptions, Swipe(card, "SO-1"))
	p.redeem(card, "Already redeemed at 10:42 at East.")
	p.until("the bell", func() bool { return p.bells == 1 })
	p.press(enter)
	p.redeem(card, "Charge it again?")
	Equal(t, p.hq.Left(card), 9)
	p.press(tea.KeyF3)
	p.see("CONFIRMED", "8 left")
	p.mend()
	Equal(t, len(Ask(p.hq, api.GetReviews, api.ReviewQuery{}).Items), 0)
}

func TestADuplicateSaysThatNothingWasTakenNow(t *testing.T) {
	p := atTheCounter(t)
	Do(p.hq, api.Redemptions, Swipe(card, "7"))
	p.swipe("0012345\r")
	p.say("\t\t7")
	p.see("ALREADY CHARGED", "nothing taken now")
	Equal(t, strings.Contains(p.screen(), "Undo"), false)
}

func TestAfterALostReplyTheDeskShowsTheFirstSwipeAndAsks(t *testing.T) {
	p := atTheCounter(t)
	p.swipe("0012345\r")
	p.Break(LoseReplies)
	p.press(enter)
	p.see("QUEUED")
	Equal(t, p.hq.Left(card), 9)
	p.redeem(card, "Already redeemed at 10:42 at East.")
	p.press(enter)
	p.mend()
	Equal(t, p.hq.Left(card), 9)

	p.cut()
	p.redeem(card, "Charge it again?")
	p.choose(1)
	p.see("QUEUED")
	p.mend()
	p.see("CONFIRMED", "8 left")
}

func TestAReaderOnAnyScreenMakesOneLookUpAndNothingElse(t *testing.T) {
	p := atTheCounter(t)
	p.switchToManager()
	p.redeem(card, "CONFIRMED")
	screens := map[string]func(){
		"home": func() { p.press(esc) }, "member": func() {}, "visits field": func() { p.press(tab) },
		"menu": func() { p.press(tea.KeyF2) }, "products": func() { p.press(tea.KeyF3) }, "price": func() { p.press(tea.KeyF3, enter) },
		"about to sell": func() { p.press(tea.KeyF3, enter, enter) }, "new member": func() { p.press(esc, tea.KeyF3) },
		"undo dialog": func() { p.press(esc, tea.KeyF4) }, "outbox": func() { p.press(esc, tea.KeyF5) },
		"outcome": func() { p.press(esc, tea.KeyF5, enter) }, "day": func() { p.press(esc, tea.KeyF6) },
	}
	p.swipe("0012345\r")
	for name, open := range screens {
		for _, burst := range []string{";0012345?\r", "%E?\r;0012345?\r\n", "；００１２３４５？\n", "0012345\t", "0012345\r\n"} {
			open()
			p.keys(burst, 8*time.Millisecond)
			before := p.Top()
			p.wait(time.Second)
			p.until(name+" gives way", func() bool { return p.Top() != before })
			p.see("张三   0012345", "Redeem Facial x 1")
			Equal(t, len(p.Outbox.Entries()), 1)
		}
	}
}

func TestABankCardAndAWrongLayoutGoNoFurther(t *testing.T) {
	p := atTheCounter(t)
	p.swipe("%B4111111111111111^ZHANG/SAN^2512?;4111111111111111=2512?\r")
	p.see("That is a bank card")
	p.swipe("àà&é\"'(\r")
	p.see("keyboard layout")
	Equal(t, p.topScreen(), "*counter.Home")
	Equal(t, strings.Contains(p.screen(), "4111"), false)
	Equal(t, len(p.Outbox.Entries()), 0)
}

func TestANameIsPlainTextOnScreenAndOnPaper(t *testing.T) {
	p := atTheCounter(t)
	Do(p.hq, api.Members, api.NewMember{Card: "666", Name: "\x1b[2J=A1\x07\u202e\u009b" + api.Name(strings.Repeat("长", 80)) + "\x1d"})
	p.hq.Sell("666", "ten")
	p.Settings.Printer = receipt.Printer{Target: filepath.Join(t.TempDir(), "slips")}
	p.swipe("666\r")
	p.see("[2J=A1")
	Equal(t, strings.ContainsAny(strings.ReplaceAll(p.View().Content, "\x1b[2J", "\a"), "\a\u202e\u009b\x1d"), false)
	p.press(enter)
	var slip []byte
	p.until("it prints", func() bool {
		slip, _ = os.ReadFile(p.Settings.Printer.Target)
		return len(slip) > 0
	})
	// The only control codes are the printer's own.
	Equal(t, strings.Count(string(slip), "\x1b"), 2)
	Equal(t, strings.Count(string(slip), "\x1d"), 1)
}

func TestADeadPrinterNeitherBlocksNorRepeatsASwipe(t *testing.T) {
	p := atTheCounter(t)
	p.Settings.Printer.Target = filepath.Join(t.TempDir(), "unplugged", "lp0")
	p.redeem(card, "CONFIRMED")
	p.see("The receipt did not print")
	p.press(tea.KeyF3, tea.KeyF3)
	p.see("The receipt did not print")
	p.press(tea.KeyF4)
	p.see("Saved as")
	saved, err := os.ReadFile(filepath.Join(p.Dir, "receipts", string(p.Outbox.Entries()[0].Key)+".txt"))
	Check(t, err)
	Equal(t, strings.Contains(string(saved), "9 left\r\n"), true)
	Equal(t, p.hq.Left(card), 9)
}

func TestUndoIsTheCashiersForTenMinutesAndThenAManagers(t *testing.T) {
	p := atTheCounter(t)
	p.redeem(card, "9 left")
	p.press(tea.KeyF4, down, enter)
	p.see("Undo Facial x 1", "10 left")
	p.redeem(card, "9 left")
	p.hq.Pass(11 * time.Minute)
	p.press(tea.KeyF4)
	p.say("wrong card")
	p.say("0000")
	p.see("That PIN is wrong")
	p.say(string(PIN))
	p.see("Reason: wrong card", "10 left")
}

func TestAWrongServiceAndThePerformerArePutRightLater(t *testing.T) {
	p := atTheCounter(t)
	p.redeem(card, "9 left")
	p.hq.Sell(card, p.hq.Product(api.Product{Items: []api.Item{{Services: []api.ServiceCode{"massage"}, Visits: 3}}}))
	p.hq.Pass(2 * time.Hour)
	p.press(enter, tea.KeyF5, enter, tea.KeyF5, down, enter)
	p.see("Service changed to Massage", "2 left")
	p.press(tea.KeyF6, down, down, enter)
	p.see("CONFIRMED", "Performed by meg")
	Equal(t, p.hq.Left(card), 12)
	Equal(t, p.hq.Redemptions(today)[1].Performer, "meg")
}

func TestAMemberIsFoundByInitialsAndOfflineByTheLastFourDigits(t *testing.T) {
	p := atTheCounter(t)
	p.say("zs")
	p.see("> 张三  ****8000  0012345")
	p.press(esc)
	p.cut()
	p.say("8000")
	p.see("> 张*")
	p.press(enter)
	p.see("Redeem Facial x 1")
}

func TestANewMemberBuysAPackAtADiscountThatAManagerApproves(t *testing.T) {
	p := atTheCounter(t)
	p.press(tea.KeyF3)
	p.say("李四\r13900001111")
	p.swipe(";777?\r")
	p.press(enter)
	p.see("CONFIRMED")
	p.press(enter)
	p.see("No visits can be used")
	p.press(tea.KeyF3, enter)
	p.say("900\r")
	p.say("opening offer")
	p.say(string(PIN))
	p.see("CONFIRMED", "Paid 900.00 (Cash)")
	p.press(enter)
	p.see("10 left")
	p.press(tea.KeyF3, enter, enter, enter)
	p.see("Sell another?")
	p.press(enter)
	Equal(t, p.hq.Left("777"), 10)
}

func TestOfflineAMemberWithoutPlasticJoinsBuysAndIsServed(t *testing.T) {
	p := atTheCounter(t)
	p.cut()
	p.press(tea.KeyF3)
	p.say("李四\r\r")
	p.see("QUEUED")
	p.press(enter)
	p.see("(number to come)")
	p.press(tea.KeyF3, enter, enter, enter)
	p.see("QUEUED")
	p.press(enter)
	p.see("10 left")
	p.press(down, enter)
	p.see("QUEUED", "Queued: 3")
	p.mend()
	p.see("9 left")
	Equal(t, p.hq.Redemptions(today)[0].Name, "李四")
}

func TestOfflineTheDeskCountsItsOwnQueueWarnsAndKeepsToTheCap(t *testing.T) {
	p := atTheCounter(t)
	p.hq.Member("111", p.hq.Product(api.Product{Items: []api.Item{Facials(1)}}))
	Do(p.hq, api.SettingEdits, api.Settings{IdleLockMinutes: 15, UnconfirmedPerCard: 2})
	p.sync()
	p.cut()
	p.redeem("111", "QUEUED")
	p.hq.Pass(4 * time.Hour)
	p.swipe("111\r")
	p.see("Balance as of 4 hours ago", "Facial   0 left")
	p.press(down, enter)
	p.see("HQ will probably refuse")
	p.choose(1)
	p.see("Queued: 2")
	p.swipe("111\r")
	p.press(down, enter)
	p.see("cap on unconfirmed swipes")
	p.swipe("999\r")
	p.see("never seen this card")
	p.press(down, enter)
	p.see("Queued: 3")
}

func TestALockedDeskKeepsTheSwipeAndOfflineTakesANameOnTrust(t *testing.T) {
	p := atTheCounter(t)
	p.hands.Pass(16 * time.Minute)
	p.see("Who is at the desk?")
	p.cut()
	p.swipe("0012345\r")
	p.see("Card read.")
	p.choose(1)
	p.say(string(PIN))
	p.see("Go on without a PIN")
	p.press(enter)
	p.see("meg (unverified)", "Redeem Facial x 1")
	p.press(enter)
	p.see("QUEUED")
	p.mend()
	p.press(enter, tea.KeyF6)
	p.see("This is for a manager who has signed in with a PIN")
	Equal(t, p.hq.Redemptions(today)[0].Unverified, true)
}

func TestOfflineANewMemberCannotTakeACardThatTheDeskKnows(t *testing.T) {
	p := atTheCounter(t)
	p.cut()
	p.press(tea.KeyF3)
	p.say("李四\r\r001-2345")
	p.see("Another member has this card number", "Queued: 0")
}
