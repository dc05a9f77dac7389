package outbox_test

import (
	"fmt"
	"testing"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/outbox"
)

var east = api.Where{Branch: "east"}

// queue makes an operation at a desk, signed by a manager, that nobody stays to watch.
func queue[Request, Result any](d *desk, route api.Route[Request, Result], request Request, by api.Session) api.Key {
	entry := outbox.Entry{Operation: client.Prepare(route, request), At: d.Now()}
	entry.Staff = by.Sign(entry.Digest())
	Check(d.chain, d.Add(entry))
	d.Leave(entry.Key)
	return entry.Key
}

func (m *mishap) reviews() []api.OpenReview {
	return Ask(m.Chain, api.GetReviews, api.ReviewQuery{Branch: "east"}).Items
}

// awaitReview waits for the only open review, which must have a code.
func (m *mishap) awaitReview(code api.Code) api.OpenReview {
	m.Helper()
	Eventually(m, "a review is opened", func() bool { return len(m.reviews()) > 0 })
	reviews := m.reviews()
	Equal(m, len(reviews), 1)
	Equal(m, reviews[0].Problem.Code, code)
	return reviews[0]
}

// bThenA has B come back first and be held up, and then A.
func (m *mishap) bThenA(atB func() api.Key) api.Key {
	m.Helper()
	m.reconnect(m.b)
	Eventually(m, "B knows that HQ is recovering", func() bool { return m.b.Status().Recovering })
	key := atB()
	Eventually(m, "only A is awaited", func() bool { return len(m.recovery().Awaited) == 1 })
	Equal(m, m.b.fate(key), []string{"queued"})
	m.reconnect(m.a)
	m.awaitRefill(m.a, m.b)
	return key
}

func TestARestoredHQListensToEveryDeskBeforeItDecides(t *testing.T) {
	t.Parallel()
	for _, byHand := range []bool{false, true} {
		t.Run(fmt.Sprint("by hand: ", byHand), func(t *testing.T) {
			withBackup(t, func(m *mishap) {
				decide(m.b, api.Members, api.NewMember{Name: "So that B has something to miss"})
				decide(m.a, api.Redemptions, Swipe(card, ""))
				m.byHand = byHand
				m.restore()
				callback := client.Prepare(api.Redemptions, Swipe(card, "1001"))
				anew := m.bThenA(func() api.Key {
					_, err := m.Owner.Send(m.Context(), callback)
					Problem(m, err, api.Recovering)
					Do(m.Chain, api.Services, api.Service{Code: "nails", Name: "Nails", Price: 1})
					Eventually(m, "the day's summary says how long HQ will wait", func() bool {
						return Ask(m.Chain, api.GetSummary, api.SummaryQuery{Day: today}).Recovery.Until == m.Instant().Add(api.RecoverFor)
					})
					return m.b.swipe(card)
				})
				verdict, err := m.Owner.Send(m.Context(), callback)
				Check(m, err)
				Equal(m, verdict.Refusal().Code, api.PossibleRepeat)
				Equal(m, m.b.fate(anew), []string{"refused possible_repeat"})
				Equal(m, m.Left(card), 9)
			})
		})
	}
}

func TestOneClosedShopCannotStopTheChainAndItsDoubleChargeIsSeen(t *testing.T) {
	t.Parallel()
	for name, goOn := range map[string]func(m *mishap){
		"the owner says so": func(m *mishap) { m.goOnWithout(m.a, m.b) },
		"the time runs out": func(m *mishap) {
			m.reconnect(m.b)
			Eventually(m, "only A is awaited", func() bool { return len(m.recovery().Awaited) == 1 })
			m.Pass(api.RecoverFor)
			Equal(m, m.recovery().Awaited, []api.AwaitedDesk{{Name: m.a.Enrolment().Desk, Branch: "east"}})
		},
	} {
		t.Run(name, func(t *testing.T) {
			withBackup(t, func(m *mishap) {
				first, _ := decide(m.a, api.Redemptions, Swipe(card, ""))
				m.b.cut()
				second := m.b.swipe(card)
				m.restore()
				goOn(m)
				m.awaitRefill(m.b)
				m.reconnect(m.a)
				review := m.awaitReview(api.ChargedTwice)
				Equal(m, review.Operation, first)
				Equal(m, review.Problem.Earlier[0].ID, second)
				Eventually(m, "no desk is awaited", func() bool { return len(m.recovery().Awaited) == 0 })
				Equal(m, m.recovery().Recovering, false) // a late desk does not stop the chain again
			})
		})
	}
}

func TestASwipeThatTheOwnerHadReversedComesBackAsAReview(t *testing.T) {
	withBackup(t, func(m *mishap) {
		wrong, _ := decide(m.a, api.Redemptions, Swipe(card, ""))
		Do(m.Chain, api.Reversals, api.Reverse{Operation: wrong, Reason: "wrong"})
		decide(m.a, api.Redemptions, Swipe(card, ""))
		m.restore()
		m.reconnect(m.a, m.b)
		m.awaitReview(api.ChargedTwice)
	})
}

func TestACallbackThatIsSentAgainLongAfterARestoreIsSeen(t *testing.T) {
	withBackup(t, func(m *mishap) {
		decide(m.a, api.Redemptions, Swipe(card, ""))
		callback := client.Prepare(api.Redemptions, Swipe(card, "1001"))
		refused, err := m.Owner.Send(m.Context(), callback)
		Check(m, err)
		m.restore()
		m.Pass(5 * time.Hour)
		m.reconnect(m.a, m.b)
		m.awaitRefill(m.a)
		m.awaitRecovered()
		charged, err := m.Owner.Send(m.Context(), callback)
		Check(m, err)
		Equal(m, refused.Status, 409)
		Equal(m, charged.Status, 201)
		Equal(m, m.awaitReview(api.ChargedTwice).Operation, callback.Key)
	})
}

// endAReviewInCash has A's manager take 150.00 for a swipe that was refused, in a review that the backup has.
func (m *mishap) endAReviewInCash() (charge api.ChargeReview, cash api.Key) {
	m.a.swipe("empty")
	m.a.drain()
	m.Sell("empty", "ten")
	m.backUp()
	review := m.reviews()[0].ID
	paid := api.Resolve{Review: review, As: api.OtherPayment, Paid: &api.Payment{With: api.Cash, Amount: 150_00}}
	cash, _ = decide(m.a, api.Resolutions, paid, m.signIn(m.a))
	return api.ChargeReview{Review: review, Redeem: Swipe("empty", "")}, cash
}

func TestAReviewThatWasEndedStaysEnded(t *testing.T) {
	withBackup(t, func(m *mishap) {
		charge, _ := m.endAReviewInCash()
		m.restore()
		second := m.bThenA(func() api.Key { return queue(m.b, api.ReviewCharges, charge, m.signIn(m.b)) })
		Equal(m, m.b.fate(second), []string{"refused review_ended"})
		Equal(m, m.Left("empty"), 10)
		Equal(m, Ask(m.Chain, api.GetSummary, api.SummaryQuery{Day: today}).Cash(), 2150_00)
	})
}

func TestAReviewThatEndedTwiceBecomesOneThatShowsBoth(t *testing.T) {
	withBackup(t, func(m *mishap) {
		charge, cash := m.endAReviewInCash()
		m.restore()
		m.goOnWithout(m.a, m.b)
		second, _ := decide(m.b, api.ReviewCharges, charge, m.signIn(m.b))
		m.reconnect(m.a)
		review := m.awaitReview(api.ReviewEnded)
		Equal(m, review.Operation, cash)
		Equal(m, review.Problem.Earlier, []api.Earlier{{ID: second, At: m.Instant(), Branch: "east"}})
	})
}

// backUpWallet has the backup hold a wallet, and returns a sale that takes 200.00 from it.
func (m *mishap) backUpWallet(cash api.Money) api.Sell {
	Do(m.Chain, api.TopUps, api.TopUp{Who: api.Who{Card: card}, Where: east, Cash: cash})
	m.backUp()
	payment := sale(card, api.SaleLine{Service: "massage"})
	payment.Pay = []api.Payment{{With: api.WithWallet, Amount: 200_00}}
	return payment
}

// blockAfterBackup has A block a card whose wallet the backup has, and returns a payment from that wallet.
func (m *mishap) blockAfterBackup() api.Sell {
	payment := m.backUpWallet(500_00)
	decide(m.b, api.Sales, payment) // by the member, before the card was lost
	m.Pass(time.Minute)
	decide(m.a, api.Blocks, api.OnCard{Card: card, Reason: "lost"})
	return payment
}

func TestABlockedCardDoesNotPayAfterARestore(t *testing.T) {
	withBackup(t, func(m *mishap) {
		payment := m.blockAfterBackup()
		m.restore()
		stolen := m.bThenA(func() api.Key { return queue(m.b, api.Sales, payment, api.Session{}) })
		Equal(m, m.b.fate(stolen), []string{"refused card_blocked"})
		Equal(m, m.cards(card)[0].Wallet.Cash, 300_00)
	})
}

func TestAPaymentFromBeforeABlockIsRefilledAfterIt(t *testing.T) {
	withBackup(t, func(m *mishap) {
		m.blockAfterBackup()
		m.restore()
		m.reconnect(m.a)
		m.awaitRefill(m.a)
		m.reconnect(m.b)
		m.awaitRefill(m.b)
		Equal(m, m.cards(card)[0].Wallet.Cash, 300_00)
		Equal(m, len(m.reviews()), 0)
	})
}

func TestWhatABlockedCardPaidBeforeItsDeskCameBackIsSeen(t *testing.T) {
	withBackup(t, func(m *mishap) {
		payment := m.blockAfterBackup()
		m.restore()
		m.goOnWithout(m.a, m.b)
		stolen, _ := decide(m.b, api.Sales, payment)
		m.Pass(time.Minute)
		decide(m.b, api.Blocks, api.OnCard{Card: card, Reason: "still lost"})
		m.reconnect(m.a)
		review := m.awaitReview(api.UsedWhenBlocked)
		Equal(m, review.Operation, stolen)
		Equal(m, review.Card, card)
		Equal(m, review.Problem.Amount, 200_00)
	})
}

func TestAPackIsNotRefundedTwiceUnseen(t *testing.T) {
	t.Parallel()
	refundAtA := func(m *mishap) (api.Refund, api.Key) {
		refund := api.Refund{Where: east, Pack: m.cards(card)[0].Packs[0].ID, Cause: "shop", Reason: "moved away"}
		first, _ := decide(m.a, api.Refunds, refund, m.signIn(m.a))
		m.restore()
		return refund, first
	}
	t.Run("B waits", func(t *testing.T) {
		withBackup(t, func(m *mishap) {
			refund, first := refundAtA(m)
			second := m.bThenA(func() api.Key { return queue(m.b, api.Refunds, refund, m.signIn(m.b)) })
			Equal(m, append(m.a.fate(first), m.b.fate(second)...), []string{"confirmed", "refused pack_closed"})
		})
	})
	t.Run("A is late", func(t *testing.T) {
		withBackup(t, func(m *mishap) {
			refund, first := refundAtA(m)
			m.goOnWithout(m.a, m.b)
			decide(m.b, api.Refunds, refund, m.signIn(m.b))
			m.reconnect(m.a)
			Equal(m, m.awaitReview(api.PackClosed).Operation, first)
		})
	})
}

func TestAMemberWhomOnlyAnotherDeskKnowsIsServedAfterARestore(t *testing.T) {
	withBackup(t, func(m *mishap) {
		decide(m.a, api.Members, api.NewMember{Card: "new", Name: "Li Si"})
		decide(m.a, api.Sales, sale("new", api.SaleLine{Product: "ten"}))
		m.restore()
		visit := m.bThenA(func() api.Key { return m.b.swipe("new") })
		Equal(m, m.b.fate(visit), []string{"confirmed"})
		Equal(m, m.Left("new"), 9)
		Equal(m, len(m.reviews()), 0)
	})
}

func TestARefillWaitsForAnIntegrationToSendAgainAfterHQHasGoneOn(t *testing.T) {
	withBackup(t, func(m *mishap) {
		sold := client.Prepare(api.Sales, sale("empty", api.SaleLine{Product: "ten"}))
		_, err := m.Owner.Send(m.Context(), sold)
		Check(m, err)
		visit, _ := decide(m.a, api.Redemptions, Swipe("empty", ""))
		m.restore()
		m.reconnect(m.a, m.b)
		m.awaitRecovered()
		m.awaitOffers(m.a)
		Equal(m, m.recovery().Waiting, 1)

		_, err = m.Owner.Send(m.Context(), sold)
		Check(m, err)
		m.awaitRefill(m.a)
		Equal(m, m.a.fate(visit), []string{"confirmed"})
		Equal(m, m.Left("empty"), 9)
		Equal(m, len(m.reviews()), 0)
	})
}

func TestARefillDoesNotWaitForWhatHasBeenSpentSince(t *testing.T) {
	withBackup(t, func(m *mishap) {
		payment := m.backUpWallet(200_00)
		first, _ := decide(m.a, api.Sales, payment)
		m.restore()
		m.goOnWithout(m.a, m.b)
		decide(m.b, api.Sales, payment)
		m.reconnect(m.a)
		Equal(m, m.awaitReview(api.NotEnoughMoney).Operation, first)
	})
}

func TestAMergeThatARestoreUndidDoesNotExplainADoubleCharge(t *testing.T) {
	withBackup(t, func(m *mishap) {
		m.Sell("empty", "ten")
		m.backUp()
		decide(m.a, api.Merges, api.Merge{OnCard: api.OnCard{Card: "empty", Reason: "one person"}, Into: card}, m.signIn(m.a))
		decide(m.a, api.Redemptions, Swipe(card, ""))
		m.restore()
		m.goOnWithout(m.a, m.b)
		decide(m.b, api.Redemptions, Swipe("empty", ""))
		m.reconnect(m.a)
		m.awaitReview(api.ChargedTwice)
	})
}

// sendCallback has an integration charge a visit, which no desk can refill, and returns it for sending again.
func (m *mishap) sendCallback() client.Operation {
	visit := Swipe(card, "1001")
	visit.At = new(m.Instant())
	callback := client.Prepare(api.Redemptions, visit)
	_, err := m.Owner.Send(m.Context(), callback)
	Check(m, err)
	return callback
}

func TestAChargeInSpiteOfACallbackDoesNotStopItsBeingSentAgain(t *testing.T) {
	withBackup(t, func(m *mishap) {
		callback := m.sendCallback()
		second := Swipe(card, "")
		second.Again = []api.Key{callback.Key}
		decide(m.a, api.Redemptions, second)
		m.restore()
		m.reconnect(m.a, m.b)
		m.awaitRecovered()
		resent, err := m.Owner.Send(m.Context(), callback)
		Check(m, err)
		Ask(m.Chain, api.GetReconciliation, api.Nothing{})
		Equal(m, resent.Status, 201)
		Equal(m, m.Left(card), 8)
		Equal(m, len(m.reviews()), 0)
	})
}

func TestARefundWaitsForTheVisitThatItsQuoteAllowedFor(t *testing.T) {
	withBackup(t, func(m *mishap) {
		callback := m.sendCallback()
		refund := api.Refund{
			Where:  east,
			Pack:   m.cards(card)[0].Packs[0].ID,
			Cause:  "shop",
			Quoted: new(api.Money(900_00)),
			Reason: "moved",
		}
		refunded, _ := decide(m.a, api.Refunds, refund, m.signIn(m.a))
		m.restore()
		m.reconnect(m.a, m.b)
		m.awaitRecovered()
		m.awaitOffers(m.a)
		_, err := m.Owner.Send(m.Context(), callback)
		Check(m, err)
		m.awaitRefill(m.a)
		Equal(m, m.a.fate(refunded), []string{"confirmed"})
		Equal(m, m.Left(card), 0)
		Equal(m, len(m.reviews()), 0)
	})
}

func TestPuttingTheSameFileBackTwiceBeginsTheRecoveryAgain(t *testing.T) {
	withBackup(t, func(m *mishap) {
		m.byHand = true
		Do(m.Chain, api.Revocations, api.NamedToken{Name: "program"})
		m.awaitWord(m.b)
		m.restore()
		m.reconnect(m.b)
		Eventually(m, "only A is awaited", func() bool { return len(m.recovery().Awaited) == 1 })
		m.awaitWord(m.b)
		m.restore()
		m.reconnect(m.b)
		Eventually(m, "A is awaited again", func() bool { return m.recovery().Recovering })
	})
}

func TestWhatWasUndoneAndThenSpentElsewhereComesBackWithNoReview(t *testing.T) {
	withBackup(t, func(m *mishap) {
		payment := m.backUpWallet(200_00)
		wrong, _ := decide(m.a, api.Sales, payment)
		undo, _ := decide(m.a, api.Reversals, api.Reverse{Operation: wrong, Reason: "mistake"})
		decide(m.b, api.Sales, payment)
		m.restore()
		m.reconnect(m.b)
		m.awaitRefill(m.b)
		m.reconnect(m.a)
		m.awaitRefill(m.a)
		Equal(m, m.a.fate(wrong, undo), []string{"refused cancelled", "confirmed"})
		Equal(m, m.cards(card)[0].Wallet.Cash, 0)
		Equal(m, len(m.reviews()), 0)
		Equal(m, m.recovery().Waiting, 0)
	})
}
