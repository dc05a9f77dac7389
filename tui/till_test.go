package tui_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

const barcode = "6901234567892"

var (
	zhang = api.Who{Card: card}
	east  = api.Where{Branch: "east"}
)

// openShop turns on wallets and points, stocks 5 creams at 80.00, and adds a coupon for 30.00 off 200.00.
func (p *person) openShop() {
	Do(p.hq, api.SettingEdits, api.Settings{
		IdleLockMinutes: 15, Wallets: true, BonusTiers: []api.Tier{{From: 1000_00, Bonus: 100_00}}, WalletCap: 5000_00,
		PointsPer: 10_00, PointWorth: 10,
	})
	Do(p.hq, api.GoodsAdditions, api.Goods{Code: "cream", Name: "Cream", Price: 80_00, Barcode: barcode})
	Do(p.hq, api.StockReceipts, api.ReceiveStock{Where: east, Goods: "cream", Count: 5})
	Do(
		p.hq, api.Batches,
		api.Batch{Code: "new-year", Name: "New Year", Amount: 30_00, MinSpend: 200_00, Total: 9, StartsOn: today, EndsOn: today.Plus(9)},
	)
	p.sync()
}

// atTheShop's member has 500.00 in their wallet, and is on the screen.
func atTheShop(t *testing.T) *person {
	p := atTheCounter(t)
	p.openShop()
	Do(p.hq, api.TopUps, api.TopUp{Who: zhang, Where: east, Cash: 500_00})
	p.sync()
	p.swipe("0012345\r")
	return p
}

func (p *person) creams() api.Count {
	return Ask(p.hq, api.GetGoods, api.GoodsQuery{Code: "cream"}).Stock["east"]
}

func (p *person) reviews() []api.OpenReview {
	return Ask(p.hq, api.GetReviews, api.ReviewQuery{}).Items
}

func TestAChainThatSellsOnlyPacksSeesNothingElse(t *testing.T) {
	p := atTheCounter(t)
	p.lacks("heckout")
	p.swipe("0012345\r")
	p.press(tea.KeyF2)
	p.lacks("heckout", "allet", "oints", "oupon", "Top up", "PIN")
}

func TestATopUpShowsItsBonusAsksIfRepeatedAndKeepsToTheCap(t *testing.T) {
	p := atTheShop(t)
	p.press(tea.KeyF5)
	p.say("1000")
	p.see("Wallet afterwards: 1600.00")
	p.press(right, enter)
	p.done("Bonus 100.00", "Paid 1000.00 (Bank card)", "Wallet 1600.00")
	p.press(tea.KeyF5)
	p.say("1000\r")
	p.see("Make another?")
	p.press(enter)
	p.answered()
	p.press(tea.KeyF5)
	p.say("3500.01\r")
	p.see("room for 3500.00 more")
	Equal(t, p.holds(card).Wallet, api.Wallet{Cash: 1500_00, Bonus: 100_00})
}

func TestABonusAboveTheTierNeedsAManagerNowOrLater(t *testing.T) {
	p := atTheShop(t)
	p.press(tea.KeyF5)
	p.say("100\t20\rbirthday\r")
	p.approve()
	p.done("Wallet 620.00")
	p.sync()
	p.cut()
	p.press(tea.KeyF5)
	p.say("200\t50\rfriend\r")
	p.see("QUEUED")
	p.press(enter)
	p.see("Wallet 870.00")
	p.mend()
	Equal(t, p.holds(card).Wallet.Bonus, 70_00)
	Equal(t, p.reviews()[0].Problem.Code, api.UnapprovedBonus)
}

func TestOneCheckoutWithACouponPointsWalletAndCashThenOneLineGoesBack(t *testing.T) {
	p := atTheShop(t)
	Do(p.hq, api.Earnings, api.Earn{Who: zhang, Where: east, Points: 300})
	p.menu("Issue a coupon")
	p.press(down, enter)
	p.done("Coupon: New Year")
	p.swipe(barcode + "\r")
	p.swipe(string(p.holds(card).Coupons[0].Code) + "\r")
	p.see("needs a spend of 200.00")
	p.press(right, tea.KeyF3, enter)
	p.see("To pay: 280.00")
	p.press(enter)
	p.say("200\r100")
	p.see("Take 160.00 (Cash)")
	p.press(down, right, enter, right, right, enter)
	p.say("60")
	p.see("Coupon -30.00", "Paid 100.00 (Cash)", "Paid 60.00 (WeChat Pay)", "Wallet 400.00")
	after := p.holds(card)
	Equal(t, after.Points.Available, 126)
	Equal(t, after.Coupons[0].State, api.Used)
	Equal(t, p.creams(), 3)

	p.press(tea.KeyF4, right, enter, enter, space, enter, enter, down, enter)
	p.see("Undo Cream x 2", "Hand back 51.61 (Cash)")
	Equal(t, p.creams(), 5)
	Equal(t, p.holds(card).Coupons[0].State, api.Used)
	p.swipe("0012345\r")
	p.press(esc, tea.KeyF5, down, enter, tea.KeyF4, enter, down, enter)
	p.see("Hand back 48.39 (Cash)")
	after = p.holds(card)
	Equal(t, after.Wallet.Total(), 500_00)
	Equal(t, after.Points.Available, 300)
	Equal(t, after.Coupons[0].State, api.Unused)
}

func TestAWalkInsRefusedSaleKeepsItsLinesAndAFreeOneHasNoPayment(t *testing.T) {
	p := atTheShop(t)
	p.press(esc)
	p.swipe(barcode + "\r")
	p.press(right, right, right, right, right)
	p.swipe("4006381333931\r")
	p.see("neither a member's card nor a barcode", "Walk-in", "To pay: 480.00")
	p.press(enter, enter)
	p.see("REFUSED", "Not enough are left: 5")
	p.press(enter, left, left, left, left, tea.KeyF7)
	p.say("0\r")
	p.press(enter)
	p.see("No money changes hands")
	p.press(enter)
	p.say("samples")
	p.approve()
	p.done("Sold Cream x 2")
	Equal(t, p.topScreen(), "*counter.Home")
	Equal(t, p.creams(), 3)
}

func TestACardSwipedAtTheTillGetsTheSale(t *testing.T) {
	p := atTheShop(t)
	p.press(esc, tab, tea.KeyF3, enter)
	p.swipe("0012345\r")
	p.see("Checkout   张三")
	p.press(enter, enter)
	p.done("Paid 150.00 (Wallet)")
	Equal(t, p.holds(card).Wallet.Cash, 350_00)
}

func TestAWalletPaymentsReplyIsLostAndTheMemberPaysCash(t *testing.T) {
	p := atTheShop(t)
	p.press(tea.KeyF4, tea.KeyF3, enter, enter)
	p.Break(func(w http.ResponseWriter, r *http.Request, hq http.Handler) {
		if r.Method == http.MethodGet {
			hq.ServeHTTP(w, r)
		} else {
			LoseReplies(w, r, hq)
		}
	})
	p.press(enter)
	p.see("WAIT: NOT PAID YET")
	p.until("HQ has it", func() bool { return p.holds(card).Wallet.Cash == 350_00 })
	p.cut()
	p.hq.Pass(11 * time.Minute)
	p.swipe("0012345\r")
	p.see("is not settled")
	p.press(tea.KeyF3)
	p.see("WAIT: NOT PAID YET")
	p.press(tea.KeyF3)
	p.see("Take 150.00")
	p.press(enter)
	p.see("QUEUED", "Paid 150.00 (Cash)")
	p.mend()
	p.see("CONFIRMED")
	after := p.holds(card)
	Equal(t, after.Wallet.Cash, 500_00)
	Equal(t, after.Points.Total, 15)
	Equal(t, len(p.reviews()), 0)
}

func TestOfflineOnlyWhatNeedsNoHQIsSold(t *testing.T) {
	p := atTheShop(t)
	p.cut()
	p.swipe("0012345\r")
	p.swipe(barcode + "\r")
	p.press(enter)
	p.see("must wait for it")
	p.press(left, tea.KeyF3, enter, enter)
	p.see("The wallet cannot pay", "Take 150.00 (Cash)")
	p.press(enter)
	p.see("QUEUED")
	p.mend()
	Equal(t, p.holds(card).Wallet.Cash, 500_00)
	Equal(t, p.holds(card).Points.Total, 15)
	Equal(t, p.creams(), 5)
}

func TestACheckoutBegunOfflineSpendsTheWalletOnceHQIsBack(t *testing.T) {
	p := atTheShop(t)
	p.cut()
	p.swipe("0012345\r")
	p.swipe(barcode + "\r")
	p.mend()
	p.until("the wallet is offered", func() bool {
		p.press(enter)
		defer p.press(tea.KeyEscape)
		return !strings.Contains(p.screen(), "The wallet cannot pay")
	})
	p.press(enter, enter, enter)
	p.see("CONFIRMED")
	Equal(t, p.holds(card).Wallet.Cash, 420_00)
}

func TestAMemberMadeOfflineWithATakenCardGivesItsHolderNothing(t *testing.T) {
	p := atTheShop(t)
	p.cut()
	p.hq.Member("555")
	p.press(esc, tea.KeyF3)
	p.say("李四\r\r555")
	p.see("QUEUED")
	p.press(enter, tea.KeyF5)
	p.say("300\r")
	p.see("QUEUED")
	p.mend()
	p.until("both are reported", func() bool { return len(p.reviews()) == 2 })
	Equal(t, p.holds("555").Wallet, api.Wallet{})
}

func TestAMembersPINGuardsTheWalletAndReachesNoFile(t *testing.T) {
	p := atTheShop(t)
	p.menu("Member's PIN")
	p.say("90817263\r90817264")
	p.see("differ")
	p.say("90817263\r90817263")
	p.see("PIN setting is saved", "Choose the service")
	p.press(tea.KeyF4, tea.KeyF3, enter, enter, enter)
	p.say("1111")
	p.see("That PIN is wrong")
	p.say("90817263")
	p.done("Wallet 350.00")
	p.menu("Member's PIN")
	p.press(left, enter)
	p.approve()
	p.see("PIN setting is saved")
	Equal(t, p.holds(card).HasPIN, false)
	files, err := filepath.Glob(filepath.Join(p.Dir, "*.*"))
	Check(t, err)
	for _, file := range files {
		data, _ := os.ReadFile(file)
		Equal(t, strings.Contains(string(data), "90817263"), false)
	}
}

func TestPointsByHandAndTheirHistory(t *testing.T) {
	p := atTheShop(t)
	p.menu("Give points")
	p.say("100\rreferral")
	p.approve()
	p.done("Points 100")
	Do(p.hq, api.Holds, api.NewHold{Who: zhang, Where: east, Stake: api.Stake{Points: 20}})
	p.menu("Use points")
	p.say("30\rtowel")
	p.done("Points 50")
	p.see("(+20 held)")
	p.menu("Points history")
	p.see("Used: Points", "Held", "Valid", "Reason: towel")
	Equal(t, p.holds(card).Points, api.PointsBalance{Total: 70, Available: 50})
}

func TestAManagerReceivesAndCountsStock(t *testing.T) {
	p := atTheShop(t)
	p.press(esc)
	p.switchToManager()
	p.menu("Stock")
	p.see("> Cream")
	p.press(tea.KeyF3)
	p.say("12")
	p.done("In stock: 17 (was 5)")
	p.press(tea.KeyF4)
	p.say("")
	p.see("Type a whole number")
	p.say("16\rone broke")
	p.done()
	Equal(t, p.creams(), 16)
}

func TestTheNextCashierCanTakeOtherPaymentForAnOrder(t *testing.T) {
	p := atTheShop(t)
	p.hq.Hire("zoe", api.Cashier, "east")
	p.sync()
	p.press(tea.KeyF4, tea.KeyF3, enter, enter, up)
	p.Break(Cut)
	p.say("T7")
	p.cut()
	p.see("F3 Paid another way")
	p.press(esc, esc, tea.KeyF7)
	p.pick("zoe")
	p.press(enter, tea.KeyF5, enter, tea.KeyF3, enter)
	p.see("QUEUED", "Paid 150.00 (Cash)")
	before := Ask(p.hq, api.GetSummary, api.SummaryQuery{Day: today}).Cash()
	p.mend()
	p.see("CONFIRMED")
	cash := Ask(p.hq, api.GetSummary, api.SummaryQuery{Day: today}).Cash()
	Equal(t, p.holds(card).Wallet.Cash, 500_00)
	Equal(t, cash-before, 150_00)
	Equal(t, len(p.reviews()), 0)
}

func TestOtherPaymentThatNoManagerApprovesUndoesNothing(t *testing.T) {
	p := atTheShop(t)
	p.press(tea.KeyF4, tea.KeyF3, enter, tea.KeyF7)
	p.say("100\r")
	p.press(enter, enter)
	p.say("friend")
	p.Break(func(w http.ResponseWriter, r *http.Request, hq http.Handler) {
		if r.URL.Path == api.Sales.Kind.Path() {
			LoseReplies(w, r, hq)
		}
		hq.ServeHTTP(w, r)
	})
	p.approve()
	p.see("F3 Paid another way")
	p.press(tea.KeyF3)
	p.see("Take 100.00")
	p.mend()
	p.press(enter)
	p.see("PIN")
	p.press(esc)
	Equal(t, len(p.Outbox.Entries()), 1)
	Equal(t, p.holds(card).Wallet.Cash, 400_00)
}

func TestTheSamePointsAreTakenAgainOnlyOnPurpose(t *testing.T) {
	p := atTheShop(t)
	Do(p.hq, api.Earnings, api.Earn{Who: zhang, Where: east, Points: 100})
	for _, shown := range []string{"CONFIRMED", "Take them again?"} {
		p.swipe("0012345\r")
		p.menu("Use points")
		p.say("30\rtowel")
		p.see(shown)
	}
	Equal(t, p.holds(card).Points.Available, 70)
}

func TestASalesReversedOrderIsChargedAgainOnlyOnPurpose(t *testing.T) {
	p := atTheShop(t)
	first := Do(p.hq, api.Sales, api.Sell{Who: zhang, Where: east, Order: "T7", Lines: []api.SaleLine{{Service: "facial"}}})
	ring := func() {
		p.press(tea.KeyF4, tea.KeyF3, enter, enter, up)
		p.say("T7")
	}
	ring()
	p.see("ALREADY CHARGED", "nothing taken now", "(Cash)")
	p.lacks("(Wallet)")
	Do(p.hq, api.Reversals, api.Reverse{Operation: first.ID, Reason: "wrong way of payment"})
	p.swipe("0012345\r")
	ring()
	p.see("REFUSED", "and then undone")
	Equal(t, p.holds(card).Wallet.Cash, 500_00)
	p.press(tea.KeyF3)
	p.done("Wallet 350.00")
}
