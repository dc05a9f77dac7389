package hq_test

import (
	"net/http"
	"testing"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

// A reviewDesk is a desk at east, where the cashier amy works and the manager eve.
type reviewDesk struct {
	*Chain
	till *client.Client
}

func withReviewDesk(t *testing.T, test func(d reviewDesk)) {
	t.Helper()
	withChain(t, func(c *Chain) {
		c.Member(card)
		c.Hire("amy", api.Cashier, "east")
		c.Hire("eve", api.Manager, "east")
		test(reviewDesk{c, desk(c, "east")})
	})
}

func (d reviewDesk) as(staff api.StaffCode) *client.Client {
	d.Helper()
	return d.till.As(signIn(d.Chain, d.till, staff))
}

// report opens the review of one of amy's operations, as a desk does.
func (d reviewDesk) report(op client.Operation, undone bool) api.Key {
	d.Helper()
	review := api.Review{
		Operation: op.Key, Kind: op.Kind, Happened: d.Instant(), Staff: "amy", Request: op.Body, Undone: undone,
		Problem: *api.NewProblem(api.UnknownCard, "no member has this card"),
	}
	return accepted(d.Chain, d.till, api.Reviews, review).ID
}

// refusedLater sends an operation that must be refused, and returns its review.
func (d reviewDesk) refusedLater(op client.Operation) api.Key {
	d.Helper()
	Equal(d, send(d.Chain, d.till, op).Status, http.StatusConflict)
	return d.report(op, false)
}

var misread = api.Who{Card: "misread"}

func (d reviewDesk) offlineSale(lines ...api.SaleLine) api.Sell {
	request := buying(misread, lines...)
	request.At = new(d.Instant())
	request.Offline = true
	return request
}

func (d reviewDesk) offlineTopUp(cash, bonus api.Money) api.TopUp {
	request := toppingUp(misread, cash, bonus)
	request.At = new(d.Instant())
	request.Offline = true
	return request
}

func completing(request api.Sell, review api.Key) api.Sell {
	request.Who = cardHolder
	request.Review = review
	return request
}

func TestAReviewCompletesARefusedSaleAndTopUpForTheRightMember(t *testing.T) {
	withReviewDesk(t, func(d reviewDesk) {
		c := d.Chain
		sale := d.offlineSale(tenFacials)
		sale = completing(sale, d.refusedLater(client.Prepare(api.Sales, sale)))
		topUp := d.offlineTopUp(300_00, 0)
		topUp.Review = d.refusedLater(client.Prepare(api.TopUps, topUp))
		c.Pass(2 * oneDay)

		eve := d.as("eve")
		allRefused(c, c.Owner, gets(api.UnknownCard, api.TopUps, topUp))
		Equal(c, len(openReviews(c)), 2)
		topUp.Who = cardHolder
		sold := accepted(c, eve, api.Sales, sale)
		accepted(c, eve, api.TopUps, topUp)
		Equal(c, len(openReviews(c)), 0)
		Equal(c, c.Left(card), 10)
		Equal(c, cardOf(c, cardHolder).Wallet.Cash, 300_00)
		Equal(c, takingsOn(c, today), []api.Takings{{With: api.Cash, Amount: 1300_00}})
		Equal(c, linesOf(c, api.ReportQuery{Name: "staff", From: today}), []string{"amy 1 100000 30000 0 0 0 0 0"})

		ender := []api.Earlier{{ID: sold.ID, At: *sale.At, Branch: "east"}}
		Equal(c, refused(c, eve, api.Sales, sale, api.ReviewEnded).Earlier, ender)
		Equal(c, refused(c, eve, api.Resolutions, api.Resolve{Review: sale.Review, As: api.AlreadySettled}, api.ReviewEnded).Earlier, ender)
	})
}

func TestWhatHasChangedSinceDoesNotStopACompletion(t *testing.T) {
	withReviewDesk(t, func(d reviewDesk) {
		c := d.Chain
		product := api.Product{Code: "five", Name: "Five", Price: 500_00, Items: []api.Item{Facials(5)}}
		Do(c, api.Products, product)
		shown := Ask(c, api.GetCatalogue, api.Nothing{}).Products[1].Version
		sale := d.offlineSale(
			api.SaleLine{Product: "five", Version: shown},
			api.SaleLine{Product: "five"},
			api.SaleLine{Service: "facial", Price: new(api.Money(150_00))},
			stockUp(c, api.Goods{Code: "cream", SellUntil: c.Instant().Add(time.Hour)}, 1),
		)
		sale.Coupon = couponFor(c, cardHolder, api.Batch{Amount: 10_00})
		sale.Seller = "eve"
		sale = completing(sale, d.refusedLater(client.Prepare(api.Sales, sale)))
		topUp := d.offlineTopUp(300_00, 30_00)
		topUp.Review = d.refusedLater(client.Prepare(api.TopUps, topUp))
		topUp.Who = cardHolder

		product.Items = []api.Item{Facials(4)}
		product.Retired = true
		Do(c, api.ProductEdits, product)
		Do(c, api.ServiceEdits, api.Service{Code: "facial", Name: "Facial", Price: 180_00})
		setUp(c, api.Settings{WalletCap: 100_00})
		c.Pass(40 * oneDay)
		eve := d.as("eve")
		ahead := sale
		ahead.At = new(c.Instant().Add(time.Hour))
		allRefused(c, c.Owner, gets(api.ImplausibleTime, api.Sales, ahead))
		Equal(c, accepted(c, eve, api.Sales, sale).Total, 1190_00)
		Equal(c, accepted(c, eve, api.TopUps, topUp).Wallet.Total(), 330_00)
		Equal(c, c.Left(card), 9)
		Equal(c, len(openReviews(c)), 0)
		Equal(c, linesOf(c, api.ReportQuery{Name: "staff", From: today})[0], "amy 0 0 30000 0 0 0 0 0")
	})
}

func TestACompletionNeverPostsAnythingTwice(t *testing.T) {
	withReviewDesk(t, func(d reviewDesk) {
		c := d.Chain
		eve := d.as("eve")
		sale := d.offlineSale(tenFacials)
		discounted := completing(d.offlineSale(api.SaleLine{Product: "ten", Price: new(api.Money(1))}), "")
		flagged := accepted(c, d.till, api.Sales, discounted).ID
		ofTopUp := d.refusedLater(client.Prepare(api.TopUps, d.offlineTopUp(1, 0)))
		undone := d.report(client.Prepare(api.Sales, sale), true)

		paidAnotherWay := client.Prepare(api.Sales, sale)
		replaced := d.refusedLater(paidAnotherWay)
		accepted(c, d.till, api.Sales, inCashInstead(completing(sale, ""), paidAnotherWay.Key))
		allRefused(c, c.Owner,
			gets(api.NothingToComplete, api.Sales, completing(discounted, flagged)),
			gets(api.NothingToComplete, api.Sales, completing(sale, ofTopUp)),
			gets(api.NothingToComplete, api.Sales, completing(sale, undone)),
			gets(api.AlreadyReversed, api.Sales, completing(sale, replaced)),
			gets(api.UnknownOperation, api.Sales, completing(sale, "no-such-review")))

		neverTaken := client.Prepare(api.Sales, completing(sale, ""))
		reportedTwice := []api.Key{d.report(neverTaken, false), d.report(neverTaken, false)}
		accepted(c, eve, api.Sales, completing(sale, reportedTwice[0]))
		Equal(c, send(c, d.till, neverTaken).Refusal().Code, api.Cancelled)
		allRefused(c, c.Owner,
			gets(api.AlreadyReversed, api.Sales, completing(sale, reportedTwice[1])),
			gets(api.AlreadyReversed, api.Sales, inCashInstead(completing(sale, ""), neverTaken.Key)))
		Equal(c, c.Left(card), 30)

		// HQ took neither a sale nor its replacement, and both keys are cancelled at once.
		first := client.Prepare(api.Sales, completing(sale, ""))
		replacement := inCashInstead(completing(sale, ""), first.Key)
		second := client.Prepare(api.Sales, replacement)
		accepted(c, eve, api.Sales, completing(replacement, d.report(second, false)))
		Equal(c, send(c, d.till, first).Refusal().Code, api.Cancelled)
		Equal(c, send(c, d.till, second).Refusal().Code, api.Cancelled)

		sale.Order = "1001"
		review := d.refusedLater(client.Prepare(api.Sales, sale))
		byProgram := Do(c, api.Sales, completing(sale, ""))
		Equal(c, accepted(c, eve, api.Sales, completing(sale, review)).Original, byProgram.ID)
		allRefused(c, c.Owner, gets(api.ReviewEnded, api.Sales, completing(sale, review)))
		Equal(c, c.Left(card), 50)
	})
}

func TestOnlyAManagerOfItsBranchCompletesAReview(t *testing.T) {
	withReviewDesk(t, func(d reviewDesk) {
		c := d.Chain
		c.Hire("wes", api.Manager, "west")
		west := desk(c, "west")
		sale := d.offlineSale(tenFacials)
		sale = completing(sale, d.refusedLater(client.Prepare(api.Sales, sale)))
		atWest := sale
		atWest.Branch = "west"
		refused(c, d.as("amy"), api.Sales, sale, api.NeedsManager)
		allRefused(c, client.New(integration(c, "east", "sell", "reverse")), gets(api.NeedsManager, api.Sales, sale))
		refused(c, west.As(signIn(c, west, "wes")), api.Sales, atWest, api.UnknownOperation)
		allRefused(c, c.Owner, gets(api.NothingToComplete, api.Sales, atWest))
		sale.At = nil
		Equal(c, refused(c, c.Owner, api.Sales, sale, api.Invalid).Field, "at")
	})
}

func TestAReversalEndsTheReviewOfADoubleCharge(t *testing.T) {
	withReviewDesk(t, func(d reviewDesk) {
		c := d.Chain
		amy := d.as("amy")
		eve := d.as("eve")
		c.Sell(card, "ten")
		first := accepted(c, amy, api.Redemptions, Swipe(card, ""))
		repeat := visiting(cardHolder, 1)
		repeat.Again = []api.Key{first.ID}
		second := client.Prepare(api.Redemptions, repeat)
		send(c, d.till, second)
		undo := reverse(second.Key)
		undo.Review = d.report(second, false)
		senseless := undo
		senseless.Lines = []int{2}
		refused(c, amy, api.Reversals, undo, api.NeedsManager)
		allRefused(c, c.Owner, gets(api.UnknownLine, api.Reversals, senseless))
		reversal := accepted(c, eve, api.Reversals, undo)
		Equal(c, len(openReviews(c)), 0)
		undo.Operation = first.ID
		Equal(c, idsOf(refused(c, eve, api.Reversals, undo, api.ReviewEnded).Earlier), []api.Key{reversal.ID})
		Equal(c, c.Left(card), 9)
	})
}
