package hq_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"example.com/punchcard/hq-server/api"
)

// The model's shop. Payments come in quarters and a coupon takes off half, so
// every share of a price is a whole number of points, and of cash for each visit.
const (
	pointPrice  = 1_25 // earns a point, and is what one pays for
	pointsLast  = 3    // days
	packVisits  = 5
	shortPack   = 3 // days; the other pack lasts for ever, and has a free visit
	goodsEach   = 3
	couponsEach = 2
)

func listPrice(line api.SaleLine) int64 {
	return map[bool]int64{line.Service != "": 150_00, line.Goods != "": 50_00, line.Product != "": 1000_00}[true]
}

func (m *shopModel) named(kind, name string) []*pot {
	return m.open(func(p *pot) bool { return p.kind == kind && p.name == name })
}

func (d *deed) sell(request api.Sell, fromWallet, fromPoints int64) {
	d.serves = true
	d.undone = map[int]bool{}
	who := request.Card
	half := d.useCoupon(request)
	packs := 0
	earned := &pot{kind: "points", owner: who, last: dayOf(d.at) + pointsLast - 1}
	for i, line := range request.Lines {
		d.line = i
		d.undone[i] = false
		total := listPrice(line) / half
		d.figure += total
		paid := total * (4 - fromWallet - fromPoints) / 4
		paid += d.take(d.of(who, "money"), total*fromWallet/4, api.NotEnoughMoney)
		d.take(d.of(who, "points"), total*fromPoints/4/pointPrice, api.NotEnoughPoints)
		if paid > 0 {
			d.fill(earned, paid/pointPrice)
		}
		if line.Goods != "" {
			d.allow(who, "goods allowed")
			d.take(d.named("stock", string(d.branch)), 1, api.SoldOut)
		}
		if line.Product != "" {
			packs++
			d.openPack(api.PackID(fmt.Sprint(d.key, ".", packs)), who, line.Product, paid)
		}
	}
}

// totalOf is what a line of a sale costs, after the coupon.
func totalOf(request api.Sell, line int) int64 {
	if request.Coupon != "" {
		return listPrice(request.Lines[line]) / 2
	}
	return listPrice(request.Lines[line])
}

// modelsReplacement reports whether the model can say what replacing the sale
// does. It stores no values, so it cannot change the price of a pack that has been used.
func (d *deed) modelsReplacement(request api.Sell) bool {
	stands := len(d.undone) > 0 && !slices.Contains(slices.Collect(maps.Values(d.undone)), true)
	return stands && !slices.ContainsFunc(d.moves, func(m move) bool {
		return m.kind == "visits" && m.per > 0 && m.left != packVisits && m.price != totalOf(request, m.line)
	})
}

// replace gives back a sale's money and points, and takes over all else that it moved.
func (d *deed) replace(original *deed, request api.Sell) {
	giveBack := &deed{shopModel: d.shopModel, branch: d.branch, serves: true}
	var kept []move
	for _, m := range original.moves {
		d.refuseIf(m.closed, api.PackClosed)
		if m.kind == "money" || m.kind == "points" {
			giveBack.moves = append(giveBack.moves, move{pot: m.pot, n: -m.n})
		} else {
			kept = append(kept, m)
		}
	}
	earn := &deed{shopModel: d.shopModel, branch: d.branch}
	earned := &pot{kind: "points", owner: request.Card, last: dayOf(d.at) + pointsLast - 1}
	d.serves = true
	d.undone = map[int]bool{}
	for line := range request.Lines {
		d.undone[line] = false
		d.figure += totalOf(request, line)
		earn.line = line
		earn.fill(earned, totalOf(request, line)/pointPrice)
	}
	d.then = func() {
		giveBack.commit()
		earn.commit()
		for _, m := range kept {
			if m.kind == "visits" && m.per > 0 {
				m.price = totalOf(request, m.line)
			}
		}
		for line := range original.undone {
			original.undone[line] = true
		}
		d.moves = append(kept, earn.moves...)
	}
}

// allow uses one of an allowance, which a merge can leave in several pots.
func (d *deed) allow(who api.CardNumber, kind string) {
	var left int64
	for _, p := range d.of(who, kind) {
		left += d.leftOf(p)
	}
	d.refuseIf(left < 1, api.LimitReached)
	d.take(d.of(who, kind), 1)
}

// useCoupon returns what the prices are divided by.
func (d *deed) useCoupon(request api.Sell) int64 {
	if request.Coupon == "" {
		return 1
	}
	d.line = -1
	coupon := d.named("coupon", string(request.Coupon))
	if !d.refuseIf(len(coupon) == 0, api.UnknownCoupon) {
		d.refuseIf(coupon[0].owner != request.Card, api.NotYourCoupon)
		d.refuseIf(coupon[0].last < dayOf(d.now), api.CouponExpired)
		d.take(coupon, 1, api.CouponUsed)
	}
	return 2
}

func (d *deed) openPack(id api.PackID, owner api.CardNumber, product api.ProductCode, paid int64) {
	pack := &packModel{owner: owner}
	d.packs[id] = pack
	d.fill(&pot{kind: "visits", owner: owner, pack: pack, price: paid, per: packVisits}, packVisits)
	if product == "short" {
		pack.first = dayOf(d.at)
		pack.last = dayOf(d.at) + shortPack - 1
	} else {
		d.fill(&pot{kind: "visits", owner: owner, pack: pack}, 1)
	}
}

func (d *deed) claimCoupon(who api.CardNumber, code api.CouponCode) {
	batch := d.of("", "batch")
	d.refuseIf(batch[0].last < dayOf(d.now), api.CouponExpired)
	d.take(batch, 1, api.SoldOut)
	d.allow(who, "coupons allowed")
	d.fill(&pot{kind: "coupon", owner: who, name: string(code), last: batch[0].last}, 1)
}

// usable is a member's own packs and those shared with them, oldest first.
func (m *shopModel) usable(who api.CardNumber) (packs []*packModel) {
	for _, p := range m.open(func(p *pot) bool { return p.kind == "visits" }) {
		shared := slices.ContainsFunc(m.of(who, "share"), func(share *pot) bool { return share.pack == p.pack })
		if (p.owner == who || shared) && !slices.Contains(packs, p.pack) {
			packs = append(packs, p.pack)
		}
	}
	return packs
}

func (d *deed) redeem(request api.Redeem) {
	var pots []*pot
	packs := d.usable(request.Card)
	day := dayOf(d.at)
	slices.SortStableFunc(packs, func(a, b *packModel) int { return cmp.Or(a.last, 1<<30) - cmp.Or(b.last, 1<<30) })
	for _, pack := range packs {
		if (pack.paused == 0 || d.at < pack.paused) && (pack.last == 0 || (pack.first <= day && day <= pack.last)) {
			pots = append(pots, d.in(pack)...)
		}
	}
	d.serves = true
	d.take(pots, int64(request.Count), api.NoVisitsLeft, api.PackExpired, api.PackPaused, api.PackNotStarted)
}

// onPack runs a change only if the pack is there and open.
func (d *deed) onPack(id api.PackID, change func(*packModel)) {
	pack := d.packs[id]
	sold := pack != nil && slices.ContainsFunc(d.pots, func(p *pot) bool { return p.pack == pack })
	if !d.refuseIf(!sold, api.UnknownPack) && !d.refuseIf(len(d.in(pack)) == 0, api.PackClosed) {
		change(pack)
	}
}

func (d *deed) pause(pack *packModel) {
	if !d.refuseIf(pack.paused != 0, api.PackPaused) {
		d.refuseIf(pack.last != 0 && pack.last < dayOf(d.at), api.PackExpired)
	}
	d.then = func() { pack.paused = d.at }
}

func (d *deed) resume(pack *packModel) {
	d.refuseIf(pack.paused == 0, api.PackNotPaused)
	d.then = func() {
		if pack.last != 0 {
			pack.last += max(0, dayOf(d.at)-dayOf(pack.paused))
		}
		pack.paused = 0
	}
}

func (d *deed) extend(pack *packModel, last int) {
	d.refuseIf(pack.last == 0, api.PackHasNoEnd)
	d.refuseIf(last == pack.last || last < pack.first, api.WrongLastDay)
	d.then = func() { pack.last = last }
}

func (d *deed) adjust(pack *packModel, request api.Adjust) {
	pots := d.in(pack)
	if request.Add > 0 {
		d.fill(&pot{kind: "visits", name: "added", owner: pack.owner, pack: pack, branch: pots[0].branch}, int64(request.Add))
	}
	slices.Reverse(pots)
	d.take(pots, int64(request.Take), api.NoVisitsLeft)
}

func (d *deed) transfer(pack *packModel, request api.Transfer) {
	left, _ := leftIn(d.in(pack))
	d.refuseIf(request.To == pack.owner, api.SameMember)
	d.take(d.in(pack), cmp.Or(int64(request.Visits), left, 1), api.NoVisitsLeft)
	given := &packModel{request.To, pack.first, pack.last, pack.paused}
	d.packs[api.PackID(d.key+".1")] = given
	for _, m := range d.moves {
		d.fill(&pot{kind: "visits", owner: request.To, pack: given, branch: m.branch, price: m.price, per: m.per}, -m.n)
	}
}

func (d *deed) share(pack *packModel, request api.Share) {
	shares := slices.DeleteFunc(d.of(request.With, "share"), func(p *pot) bool { return p.pack != pack })
	if request.Stop {
		d.refuseIf(len(shares) == 0, api.NotShared)
		d.shut(shares)
		return
	}
	d.refuseIf(request.With == pack.owner, api.SameMember)
	d.refuseIf(len(shares) > 0, api.AlreadyShared)
	d.fill(&pot{kind: "share", owner: request.With, pack: pack}, 1)
}

func (d *deed) refund(pots []*pot) {
	_, d.figure = leftIn(pots)
	d.serves = true
	d.shut(pots)
}

func (d *deed) refundWallet(who api.CardNumber) {
	pots := slices.DeleteFunc(d.of(who, "money"), func(p *pot) bool { return p.left == 0 })
	held, _ := d.held(who, "money")
	d.refuseIf(held > 0, api.HoldOpen)
	d.refuseIf(len(pots) == 0, api.NotEnoughMoney)
	d.refund(pots)
}

func (d *deed) hold(request api.NewHold) {
	d.take(d.of(request.Card, "points"), int64(request.Points), api.NotEnoughPoints)
	d.take(d.of(request.Card, "money"), int64(request.Amount), api.NotEnoughMoney)
	due := d.now.Add(time.Duration(request.Seconds) * time.Second)
	d.then = func() {
		d.holds = append(d.holds, &holdModel{key: d.key, owner: request.Card, due: due, parts: d.moves})
	}
}

// endHold captures so much of a hold, and gives the rest back.
func (d *deed) endHold(key api.Key, captured int64) {
	hold := d.holdWith(key)
	if d.refuseIf(hold == nil, api.UnknownHold) || d.refuseIf(hold.ended, api.HoldClosed) {
		return
	}
	d.branch = d.deeds[key].branch
	d.serves = true
	d.then = hold.giveBack
	for _, part := range hold.parts {
		if n := min(captured, -part.n); n > 0 {
			d.moves = append(d.moves, move{pot: part.pot, n: -n})
			captured -= n
		}
	}
	d.refuseIf(captured > 0, api.OverHold)
}

func (d *deed) restock(change func(left int64) int64) {
	shelf := d.named("stock", string(d.branch))[0]
	d.moves = []move{{pot: shelf, n: change(shelf.left)}}
}

// merge leaves one person with one member's allowances, less what both had used.
func (m *shopModel) merge(from, into api.CardNumber) {
	rename := func(owner *api.CardNumber) {
		if *owner == from {
			*owner = into
		}
	}
	for _, p := range m.pots {
		rename(&p.owner)
	}
	for _, pack := range m.packs {
		rename(&pack.owner)
	}
	for _, hold := range m.holds {
		rename(&hold.owner)
	}
	m.owed[into] += m.owed[from]
	m.pots = append(m.pots,
		&pot{kind: "goods allowed", owner: into, left: -goodsEach}, &pot{kind: "coupons allowed", owner: into, left: -couponsEach})
	m.tidy()
}
