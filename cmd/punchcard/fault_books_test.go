package main

import (
	"fmt"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

// An accountKind is something that the judge counts, and the promise that breaks if it goes below zero.
// A limit is an account too, which starts full.
type accountKind struct {
	name    string
	promise string
	opening int64
}

var (
	packVisits     = accountKind{"visits of pack", overdrawn, 0}
	cardVisits     = accountKind{"visits of", overdrawn, 0}
	dailyRoom      = accountKind{"daily limit of", overLimit, visitsPerDay}
	packRefunds    = accountKind{"refunds left of", refundedTwice, 1}
	walletMoney    = accountKind{"wallet of", overdrawn, 0}
	heldMoney      = accountKind{"held money of", overdrawn, 0}
	freePoints     = accountKind{"points of", overdrawn, 0}
	heldPoints     = accountKind{"held points of", overdrawn, 0}
	holdEndings    = accountKind{"endings left of hold", holdEndedTwice, 0}
	welcomeCoupons = accountKind{"welcome coupon of", couponTwice, 1}
	flashRoom      = accountKind{"flash coupons left for", overMemberLimit, 1}
	goodsRoom      = accountKind{"goods left for", overMemberLimit, goodsPerMember}
	shopSupply     = accountKind{"supply of", oversold, 0}
)

type account struct {
	kind  accountKind
	whose string
}

func accountOf[Name ~string](kind accountKind, whose Name) account {
	return account{kind, string(whose)}
}

func (a account) String() string { return a.kind.name + " " + a.whose }

// A movement changes one account.
type movement struct {
	account
	by int64
}

func change[Name ~string, Amount ~int | ~int64](kind accountKind, whose Name, by Amount) movement {
	return movement{accountOf(kind, whose), int64(by)}
}

// A judgedResult is all that the judge takes from an accepted verdict. The rest it works out from the job.
type judgedResult struct {
	Pack        any         `json:"pack"` // for a swipe, the id of the pack that paid
	BusinessDay api.Day     `json:"business_day"`
	Remaining   *api.Visits `json:"remaining"`
	Amount      api.Money   `json:"amount"`
	Cancelled   bool        `json:"cancelled"`
}

func (r judgedResult) pack() api.PackID { return api.PackID(fmt.Sprint(r.Pack)) }

// judgedBooks is the judge's own account of every kind of value.
type judgedBooks struct {
	*findings
	moved     map[account]int64
	standing  map[api.Key][]movement // what a reversal would undo
	packOwner map[api.PackID]api.CardNumber
	daily     map[api.PackID]bool
	holds     map[api.Key]api.Stake
}

func newJudgedBooks(f *findings, s *script) *judgedBooks {
	b := &judgedBooks{
		findings: f, moved: map[account]int64{}, standing: map[api.Key][]movement{},
		packOwner: map[api.PackID]api.CardNumber{}, daily: map[api.PackID]bool{}, holds: map[api.Key]api.Stake{},
	}
	b.moved[accountOf(shopSupply, flashBatch)] = int64(s.flashCoupons())
	return b
}

func (b *judgedBooks) balance(a account) int64 { return a.kind.opening + b.moved[a] }

// book posts an accepted job.
func (b *judgedBooks) book(j job, result judgedResult) {
	if j.Kind == reversalJob {
		b.reverse(j, result)
		return
	}
	movements := b.movementsOf(j, result)
	for _, m := range movements {
		b.post(j, m)
	}
	b.standing[j.Key] = movements
}

func (b *judgedBooks) post(j job, m movement) {
	b.moved[m.account] += m.by
	// Reversing a sale whose points have been spent leaves the member owing them.
	mayOwe := j.Kind == reversalJob && m.kind == freePoints
	b.expect(m.by >= 0 || mayOwe || b.balance(m.account) >= 0, m.kind.promise, j.Key, "left the", m.account, "at", b.balance(m.account))
}

func (b *judgedBooks) reverse(j job, result judgedResult) {
	movements, stands := b.standing[j.Target]
	if result.Cancelled {
		b.expect(!stands, wrongBalance, j.Key, "cancelled", j.Target, "which stands")
		return
	}
	b.expect(stands, reversedTwice, j.Target)
	for _, m := range movements {
		b.post(j, movement{m.account, -m.by})
	}
	delete(b.standing, j.Target)
}

func (b *judgedBooks) movementsOf(j job, result judgedResult) []movement {
	earned := func(paid api.Money) movement { return change(freePoints, j.Card, paid/moneyPerPoint) }
	switch j.Kind {
	case swipeJob:
		return b.useVisit(j, result)
	case packSaleJob:
		b.packOwner[packMadeBy(j)] = j.Card
		b.daily[packMadeBy(j)] = j.Product == dailyPack
		return append(b.moveVisits(packMadeBy(j), visitsInPack[j.Product]), earned(packPrice))
	case transferJob:
		b.packOwner[packMadeBy(j)] = j.To
		return append(b.moveVisits(j.Pack, -visitsPerTransfer), b.moveVisits(packMadeBy(j), visitsPerTransfer)...)
	case refundJob:
		return b.refund(j, result)
	case topUpJob:
		return []movement{change(walletMoney, j.Card, j.Stake.Amount)}
	case paymentJob:
		return []movement{change(walletMoney, j.Card, -j.Stake.Amount), earned(servicePrice)}
	case earningJob:
		return []movement{change(freePoints, j.Card, j.Stake.Points)}
	case spendingJob:
		return []movement{change(freePoints, j.Card, -j.Stake.Points)}
	case holdJob:
		b.holds[j.Key] = j.Stake
		return []movement{
			change(walletMoney, j.Card, -j.Stake.Amount), change(heldMoney, j.Card, j.Stake.Amount),
			change(freePoints, j.Card, -j.Stake.Points), change(heldPoints, j.Card, j.Stake.Points),
			change(holdEndings, j.Key, 1),
		}
	case captureJob, releaseJob: // a release captures nothing
		held := b.holds[j.Target]
		return []movement{
			change(heldMoney, j.Card, -held.Amount), change(walletMoney, j.Card, held.Amount-j.Stake.Amount),
			change(heldPoints, j.Card, -held.Points), change(freePoints, j.Card, held.Points-j.Stake.Points),
			change(holdEndings, j.Target, -1),
		}
	case couponClaimJob:
		return []movement{change(shopSupply, flashBatch, -1), change(flashRoom, j.Card, -1)}
	case couponSaleJob:
		return []movement{change(welcomeCoupons, j.Card, -1), earned(servicePrice - couponWorth)}
	case deliveryJob:
		return []movement{change(shopSupply, faultGoods, goodsPerDelivery)}
	case goodsSaleJob:
		return []movement{change(shopSupply, faultGoods, -1), change(goodsRoom, j.Card, -1), earned(goodsPrice)}
	default:
		panic("no movements for a job of kind " + j.Kind)
	}
}

func (b *judgedBooks) moveVisits(pack api.PackID, visits api.Visits) []movement {
	return []movement{change(packVisits, pack, visits), change(cardVisits, b.packOwner[pack], visits)}
}

func (b *judgedBooks) useVisit(swipe job, result judgedResult) []movement {
	pack := result.pack()
	b.expect(b.packOwner[pack] == swipe.Card, wrongBalance, swipe.Key, "used", pack, "which is not the member's")
	movements := b.moveVisits(pack, -1)
	if b.daily[pack] {
		movements = append(movements, change(dailyRoom, fmt.Sprint(pack, " on ", result.BusinessDay), -1))
	}
	return movements
}

// refund expects the price of the visits that are left, give or take the rounding of each.
func (b *judgedBooks) refund(j job, result judgedResult) []movement {
	left := b.balance(accountOf(packVisits, j.Pack))
	visits := int64(visitsInPack[smallPack])
	excess := int64(result.Amount) - packPrice*left/visits
	b.expect(-visits <= excess && excess <= visits, wrongRefund, j.Key, "paid", result.Amount, "for", left)
	return append(b.moveVisits(j.Pack, api.Visits(-left)), change(packRefunds, j.Pack, -1))
}

func (b *judgedBooks) checkRemaining(swipe job, result judgedResult) {
	left := b.balance(accountOf(packVisits, result.pack()))
	b.expect(int64(*result.Remaining) == left, wrongBalance, swipe.Key, "said", *result.Remaining, "for", left)
}

// checkRefusal wants a job that was refused for a lack to have lacked it.
func (b *judgedBooks) checkRefusal(j job, code api.Code) {
	var wanted movement
	switch {
	case code == api.NoVisitsLeft && j.Kind == transferJob:
		wanted = change(packVisits, j.Pack, visitsPerTransfer)
	case code == api.NoVisitsLeft:
		wanted = change(cardVisits, j.Card, 1)
	case code == api.NotEnoughMoney:
		wanted = change(walletMoney, j.Card, j.Stake.Amount)
	case code == api.NotEnoughPoints:
		wanted = change(freePoints, j.Card, j.Stake.Points)
	case code == api.HoldClosed:
		wanted = change(holdEndings, j.Target, 1)
	case code == api.CouponUsed && j.Kind == couponSaleJob:
		wanted = change(welcomeCoupons, j.Card, 1)
	case code == api.SoldOut && j.Kind == couponClaimJob:
		wanted = change(shopSupply, flashBatch, 1)
	case code == api.SoldOut:
		wanted = change(shopSupply, faultGoods, 1)
	default:
		return
	}
	has := b.balance(wanted.account)
	b.expect(has < wanted.by, wrongBalance, j.Key, "was refused as", code, "with the", wanted.account, "at", has)
}

// compareWithHQ holds what HQ shows at the end against the judge's books.
func (b *judgedBooks) compareWithHQ(r *faultRun) {
	Check(r, r.script.eachCard(func(card api.CardNumber) error {
		found, err := client.Ask(r.Context(), r.Owner, api.GetCard, api.CardQuery{Number: card})
		if err == nil {
			b.compareCard(found)
		}
		return err
	}))
	stock := Ask(r.Chain, api.GetGoods, api.GoodsQuery{Code: faultGoods}).Stock["east"]
	b.compare(accountOf(shopSupply, faultGoods), int64(stock))
	for _, batch := range Ask(r.Chain, api.GetBatches, api.Nothing{}).Items {
		if batch.Code == flashBatch {
			b.compare(accountOf(shopSupply, flashBatch), int64(batch.Left))
		}
	}
}

func (b *judgedBooks) compareCard(card api.Card) {
	var visits int64
	for _, pack := range card.Packs {
		left := int64(*pack.Items[0].Remaining)
		b.compare(accountOf(packVisits, pack.ID), left)
		visits += left
	}
	unused := map[api.BatchCode]int64{}
	for _, coupon := range card.Coupons {
		if coupon.State == api.Unused {
			unused[coupon.Batch]++
		}
	}
	for kind, shown := range map[accountKind]int64{
		cardVisits:     visits,
		walletMoney:    int64(card.Wallet.Total()),
		heldMoney:      int64(card.Wallet.Held),
		freePoints:     int64(card.Points.Available - card.Points.Shortfall),
		heldPoints:     int64(card.Points.Total - card.Points.Available),
		welcomeCoupons: unused[welcomeBatch],
		flashRoom:      flashRoom.opening - unused[flashBatch],
	} {
		b.compare(accountOf(kind, card.Number), shown)
	}
}

func (b *judgedBooks) compare(a account, shown int64) {
	b.expect(shown == b.balance(a), wrongBalance, "the", a, "is", shown, "and should be", b.balance(a))
}
