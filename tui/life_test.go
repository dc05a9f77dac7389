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
)

const sister api.CardNumber = "777"

// withASister has the member on the screen, and Li Si, who has no pack.
func withASister(t *testing.T) *person {
	p := atTheCounter(t)
	Do(p.hq, api.Members, api.NewMember{Card: sister, Name: "李四"})
	p.swipe("0012345\r")
	return p
}

func (p *person) onPack(action string) {
	p.hq.Helper()
	p.menu(p.T("pack.title"))
	p.pick(action)
}

// because gives a reason, has the manager approve, and sees it confirmed.
func (p *person) because(reason string, texts ...string) {
	p.hq.Helper()
	p.say(reason)
	p.approve()
	p.done(texts...)
}

func TestAPackIsPausedResumedExtendedAndAdjusted(t *testing.T) {
	p := atTheCounter(t)
	p.hq.Member("5", p.hq.Product(api.Product{ValidDays: 30, Items: []api.Item{Facials(10)}}))
	p.swipe(";5?\r")
	p.onPack("Pause")
	p.because("travel")
	p.see("PAUSED", "No visits can be used")
	p.hq.Pass(5 * 24 * time.Hour)
	p.see("Who is at the desk?")
	p.signIn(0)
	p.swipe(";5?\r")
	p.onPack("Resume")
	p.press(enter)
	p.done("Valid until 2027-02-18")
	p.onPack("Extend")
	p.say("3/1")
	p.see("year first")
	p.press(tea.KeyBackspace, tea.KeyBackspace, tea.KeyBackspace)
	p.say("2027/3/1")
	p.because("illness")
	p.onPack("Add or take")
	p.say("\r2")
	p.because("complaint", "12 left")
	p.see("12/10 (2 free)")
	p.onPack("Add or take")
	p.press(right)
	p.say("\r13\rmistake")
	p.approve()
	p.see("REFUSED", "12 left")
	Equal(t, p.holds("5").Packs[0].LastDay, "2027-03-01")
	Equal(t, p.hq.Left("5"), 12)
}

func TestVisitsAreTransferredAndAPackIsShared(t *testing.T) {
	p := withASister(t)
	p.onPack("Transfer")
	p.swipe("0012345\r")
	p.press(enter)
	p.see("the same member's")
	p.answered()
	p.onPack("Transfer")
	p.swipe("777\r")
	p.press(enter)
	p.see("To: 李四")
	p.press(right)
	p.say("\r3")
	p.because("gift", "7 left")
	Equal(t, p.hq.Left(card), 7)
	Equal(t, p.hq.Left(sister), 3)
	p.onPack("Share")
	p.say("777")
	p.see("With: 李四")
	p.because("sisters")
	Equal(t, p.hq.Left(sister), 10)
	p.onPack("Stop sharing with card 777")
	p.because("moved away")
	Equal(t, p.hq.Left(sister), 3)
}

func TestARefundShowsItsArithmeticAndIsRefusedIfTheQuoteChanges(t *testing.T) {
	p := withASister(t)
	use := Swipe(card, "A")
	use.Count = 3
	Do(p.hq, api.Redemptions, use)
	p.onPack("Refund")
	p.pick("The member's own")
	p.see("Less 3 used at the list price of 150.00: 450.00", "Quote: 550.00")
	Do(p.hq, api.Redemptions, Swipe(card, "B"))
	p.say("\r\rmoving")
	p.approve()
	p.see("REFUSED", "since the quote")
	p.press(enter)
	p.answered()
	p.onPack("Refund")
	p.pick("The shop")
	p.see("Quote: 600.00")
	p.say("620\r")
	p.because("closing", "Hand back 620.00 (Cash)")
	Equal(t, len(p.holds(card).Packs), 0)
}

func TestAWalletIsRefunded(t *testing.T) {
	p := atTheShop(t)
	p.menu("Refund the wallet")
	p.pick("The shop")
	p.see("Quote: 500.00")
	p.say("\r")
	p.because("closing", "Hand back 500.00")
	Equal(t, p.holds(card).Wallet, api.Wallet{})
}

func TestALostCardIsBlockedOfflineAndThenReplaced(t *testing.T) {
	p := withASister(t)
	p.cut()
	p.menu("Cards")
	p.pick("Block")
	p.say("lost")
	p.see("QUEUED")
	p.swipe("0012345\r")
	p.see("This card is blocked")
	p.lacks("Redeem", "Sell")
	p.mend()
	p.swipe("0012345\r")
	p.menu("Cards")
	p.pick("Unblock")
	p.because("found")
	p.menu("Cards")
	p.pick("Replace")
	p.swipe(";888?\r")
	p.press(enter)
	p.because("worn", "New card 888")
	Equal(t, p.holds(card).Blocked, true)
	Equal(t, p.holds("888").Blocked, false)
	Equal(t, p.hq.Left("888"), 10)
}

func TestAMemberIsEditedMergedAndErased(t *testing.T) {
	p := withASister(t)
	p.menu("Edit name")
	p.say("张珊\r")
	p.done()
	Equal(t, p.holds(card).Name, "张珊")
	Equal(t, p.holds(card).Phone, "138 0013 8000")
	p.menu("Merge")
	p.say("777")
	p.see("Stays: 李四")
	p.say("one person")
	p.choose(1)
	p.approve()
	p.done()
	Equal(t, p.hq.Left(sister), 10)

	p.hq.Member("99")
	p.swipe("99\r")
	p.menu("Erase")
	p.say("she asked")
	p.choose(1)
	p.approve()
	p.done()
	p.see("have been erased")
	Equal(t, p.holds("99").Name, "")
}

func TestTheStatementAnswersWhyTheCardShowsWhatItDoes(t *testing.T) {
	p := withASister(t)
	p.Settings.Printer.Target = filepath.Join(t.TempDir(), "slips")
	late := Swipe(card, "SO-7")
	late.At = new(p.hq.Instant())
	p.otherDesk("west")
	p.hq.Pass(4 * time.Hour)
	Do(p.hq, api.Redemptions, late)
	p.press(tea.KeyF6)
	p.see("Redeemed: Facial", "LATE", "Order SO-7", "may hold swipes that are not shown: west-1")
	p.press(tea.KeyF3)
	p.until("it prints", func() bool {
		slip, _ := os.ReadFile(p.Settings.Printer.Target)
		return strings.Contains(string(slip), "Balance 9") && !strings.Contains(string(slip), string(card))
	})
	p.press(tea.KeyF4)
	p.see("needs a reason")
	p.because("never came", "10 left")
	p.see("Undo Redeemed: Facial", "REVERSED")
	p.cut()
	p.redeem(card, "QUEUED")
	p.swipe("0012345\r")
	p.press(tea.KeyF6)
	p.see("QUEUED   Facial x 1", "HQ is out of reach")
}

func TestOfflineTheBalanceMindsCostsBonusVisitsBranchesAndFamily(t *testing.T) {
	p := withASister(t)
	either := api.Item{
		Services: []api.ServiceCode{"facial", "massage"},
		Visits:   5,
		Bonus:    2,
		Costs:    map[api.ServiceCode]api.Visits{"massage": 2},
	}
	product := p.hq.Product(api.Product{Items: []api.Item{either}})
	p.hq.Member("55", p.hq.Product(api.Product{Branches: api.BranchList{"west"}, Items: []api.Item{Facials(20)}}))
	pack := p.hq.Sell("55", product).Packs[0].ID
	Do(p.hq, api.Shares, api.Share{OnPack: api.OnPack{Where: east, Pack: pack, Reason: "sisters"}, With: sister})
	p.sync()
	p.cut()
	p.swipe("777\r")
	p.press(down, down, enter)
	p.see("QUEUED", "Massage x 1")
	p.swipe("55\r")
	p.see("Facial   5 left", "5 left, enough for 2", "Only at West")
	p.press(tea.KeyF3)
	p.pick("Special")
	p.press(enter, enter)
	p.see("QUEUED")
	p.mend()
	p.swipe("777\r")
	p.see("Facial   5 left")
}
