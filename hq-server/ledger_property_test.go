package hq_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"example.com/punchcard/client"
	hq "example.com/punchcard/hq-server"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

// A shopRun is three members' random history at two new branches. Operations go
// to two HQs several at once, so that they meet in a batch, and the model then
// takes them in the order in which they were stored.
type shopRun struct {
	*Chain
	hqs      []*client.Client
	sweeper  *hq.HQ
	position *api.Cursor
	accepted map[api.Kind]int

	model    *shopModel
	members  []api.CardNumber
	branches []api.BranchCode
	goods    api.SaleLine
	batch    api.BatchCode

	planned []planned
	answer  shopAnswer // the one being judged
	keys    []api.Key
	sales   []plannedSale
	packIDs []api.PackID
	paused  []api.PackID
	stakes  []api.Capture
	coupons []*pot
}

type planned struct {
	client.Operation
	to   *client.Client
	rule func(*deed)
}

type plannedSale struct {
	key     api.Key
	request api.Sell
}

type shopAnswer struct {
	Code          api.Code
	Coupon        api.CouponCode
	Total, Amount int64
}

func agree[T any](t *rapid.T, what string, got, want T) {
	if difference := gocmp.Diff(want, got); difference != "" {
		t.Fatalf("%s (-model +HQ):\n%s", what, difference)
	}
}

func (r *shopRun) begin() {
	r.model = &shopModel{
		now: r.Instant(), packs: map[api.PackID]*packModel{}, deeds: map[api.Key]*deed{}, cancelled: map[api.Key]bool{},
		owed: map[api.CardNumber]int64{}, owes: map[api.BranchCode]int64{},
	}
	first := dayOf(r.Instant())
	name := string(client.NewKey())
	r.goods.Goods = api.GoodsCode(name)
	Do(r.Chain, api.GoodsAdditions, api.Goods{Code: r.goods.Goods, Name: "Cream", Price: 50_00, PerMember: goodsEach})
	batch := api.Batch{Percent: 50, Total: 4, PerMember: couponsEach, StartsOn: dateOf(first), EndsOn: dateOf(first + 2)}
	r.batch = addBatch(r.Chain, batch)
	r.model.pots = []*pot{{kind: "batch", left: 4, last: first + 2}}
	for i := range 2 {
		branch := api.BranchCode(fmt.Sprint(name, i))
		Do(r.Chain, api.Branches, api.Branch{Code: branch, Name: "Shop"})
		Do(r.Chain, api.StockReceipts, api.ReceiveStock{Where: api.Where{Branch: branch}, Goods: r.goods.Goods, Count: 2})
		r.branches = append(r.branches, branch)
		r.model.pots = append(r.model.pots, &pot{kind: "stock", name: string(branch), left: 2})
	}
	for range 3 {
		who := newcomer(r.Chain).Card
		r.members = append(r.members, who)
		r.model.pots = append(r.model.pots,
			&pot{kind: "goods allowed", owner: who, left: goodsEach}, &pot{kind: "coupons allowed", owner: who, left: couponsEach})
	}
}

func (r *shopRun) flush(t *rapid.T) {
	sent := r.planned
	r.planned = nil
	if len(sent) == 0 {
		return
	}
	atOnce(r.Chain, len(sent), func(i int) (*client.Client, client.Operation) { return sent[i].to, sent[i].Operation })
	judged := 0
	for more := true; more; {
		page := Ask(r.Chain, api.GetEvents, api.After{After: *r.position})
		for _, event := range page.Items {
			*r.position = event.Position
			if i := slices.IndexFunc(sent, func(p planned) bool { return p.Key == event.ID }); i >= 0 {
				r.judge(t, sent[i], event)
				judged++
			}
		}
		more = page.Next != ""
	}
	agree(t, "operations stored", judged, len(sent))
	r.checkCard(t, oneOf(t, r.members...))
}

func (r *shopRun) judge(t *rapid.T, op planned, event api.Event) {
	var request struct {
		At     api.Instant
		Branch api.BranchCode
	}
	r.answer = shopAnswer{}
	Check(r, cmp.Or(json.Unmarshal(event.Verdict, &r.answer), json.Unmarshal([]byte(op.Body), &request)))
	t.Logf("%s %s %s\n\t%s", op.Key, op.Kind, op.Body, event.Verdict)
	d := &deed{shopModel: r.model, key: op.Key, at: cmp.Or(request.At, r.Instant()), branch: request.Branch}
	if !d.refuseIf(d.cancelled[op.Key], api.Cancelled) {
		op.rule(d)
	}
	d.deeds[op.Key] = d
	if r.answer.Code != "" || len(d.refusals) > 0 {
		d.undone = nil
		if !slices.Contains(d.refusals, r.answer.Code) {
			t.Fatalf("%s %s: got %s, want the refusals %v", op.Kind, op.Body, event.Verdict, d.refusals)
		}
		return
	}
	if op.Kind == api.Sales.Kind || op.Kind == api.Refunds.Kind {
		agree(t, "the amount", r.answer.Total+r.answer.Amount, d.figure)
	}
	if d.undone == nil && len(d.moves) > 0 && op.Kind != api.Reversals.Kind {
		d.undone = map[int]bool{0: false}
	}
	r.accepted[op.Kind]++
	d.commit()
	if op.Kind == api.Coupons.Kind {
		r.coupons = append(r.coupons, d.moves[len(d.moves)-1].pot)
	}
}

func (r *shopRun) wait(t *rapid.T) {
	r.flush(t)
	r.Pass(oneOf(t, time.Minute, 13*time.Hour, 31*time.Hour))
	r.model.now = r.Instant()
	r.model.tidy()
	if oneOf(t, false, true) {
		Check(r, r.sweeper.Sweep(r.Context()))
	}
}

// merge happens at most once, and late, so that both records have a history.
func (r *shopRun) merge(t *rapid.T) {
	if len(r.members) < 3 || len(r.keys) < 30 {
		t.Skip()
	}
	r.flush(t)
	Check(r, r.sweeper.Sweep(r.Context())) // or one record's lapsed points could pay the other's shortfall
	from := r.members[1]
	into := r.members[0]
	Do(r.Chain, api.Merges, api.Merge{OnCard: forCard(api.Who{Card: from}), Into: into})
	r.model.merge(from, into)
	r.members = slices.Delete(r.members, 1, 2)
}

func (r *shopRun) checkCard(t *rapid.T, who api.CardNumber) api.Card {
	m := r.model
	got := cardOf(r.Chain, api.Who{Card: who})
	money, cash := leftIn(m.of(who, "money"))
	points, _ := leftIn(m.of(who, "points"))
	heldMoney, _ := m.held(who, "money")
	heldPoints, _ := m.held(who, "points")
	agree(t, "the wallet", got.Wallet, api.Wallet{Cash: api.Money(cash), Bonus: api.Money(money - cash), Held: api.Money(heldMoney)})
	agree(t, "the points", got.Points,
		api.PointsBalance{Total: api.Points(points + heldPoints), Available: api.Points(points), Shortfall: api.Points(m.owed[who])})
	agree(t, "the packs and coupons", holdingsOn(got), m.holdingsOf(who))
	return got
}

// holdings is what the model knows of a card's packs and coupons.
type holdings struct {
	Packs   []heldPack
	Coupons []heldCoupon
}

type heldPack struct {
	Left             int64
	LastDay          api.Day
	Paused, Borrowed bool
}

type heldCoupon struct {
	Code string
	Used bool
}

func holdingsOn(card api.Card) (shown holdings) {
	for _, pack := range card.Packs {
		shown.Packs = append(shown.Packs, heldPack{
			Left: int64(*pack.Items[0].Remaining), LastDay: cmp.Or(pack.LastDay, dateOf(0)), Paused: pack.Paused, Borrowed: pack.Borrowed,
		})
	}
	for _, coupon := range card.Coupons {
		shown.Coupons = append(shown.Coupons, heldCoupon{Code: string(coupon.Code), Used: coupon.State == api.Used})
	}
	return shown
}

func (m *shopModel) holdingsOf(who api.CardNumber) (modelled holdings) {
	for _, pack := range m.usable(who) {
		left, _ := leftIn(m.in(pack))
		modelled.Packs = append(modelled.Packs, heldPack{
			Left: left, LastDay: dateOf(pack.last), Paused: pack.paused != 0, Borrowed: pack.owner != who,
		})
	}
	for _, coupon := range m.of(who, "coupon") {
		modelled.Coupons = append(modelled.Coupons, heldCoupon{Code: coupon.name, Used: coupon.left == 0})
	}
	return modelled
}

func (r *shopRun) checkStatement(t *rapid.T, card api.Card) {
	balances := balancesOf(t, wholeStatement(r.Chain, api.StatementQuery{Number: card.Number}))
	agree(t, "the statement's wallet", balances["wallet"], int64(card.Wallet.Total()))
	agree(t, "the statement's points", balances["points"], int64(card.Points.Available))
	for _, pack := range card.Packs {
		agree(t, "the statement's visits", balances[string(pack.ID)], int64(*pack.Items[0].Remaining))
	}
}

// liability is the figures of a row of the liability report.
type liability struct{ Visits, VisitsValue, Passes, Cash, Total, Bonus, Points int64 }

func (l *liability) add(t *rapid.T, cells []api.Cell) {
	columns := []*int64{&l.Visits, &l.VisitsValue, &l.Passes, &l.Cash, &l.Total, &l.Bonus, &l.Points}
	if len(cells) != len(columns) {
		t.Fatal("the liability report has a new column; add it to the type liability and to shopModel.closing")
	}
	for i, cell := range cells {
		*columns[i] += cell.Number
	}
}

func (m *shopModel) closing(members []api.CardNumber) liability {
	visits, value := leftIn(m.open(func(p *pot) bool {
		return p.kind == "visits" && (p.pack.paused != 0 || p.pack.last == 0 || p.pack.last >= dayOf(m.now))
	}))
	money, cash := leftIn(m.open(func(p *pot) bool { return p.kind == "money" }))
	points, _ := leftIn(m.open(func(p *pot) bool { return p.kind == "points" }))
	for _, who := range members {
		heldMoney, heldCash := m.held(who, "money")
		heldPoints, _ := m.held(who, "points")
		money += heldMoney
		cash += heldCash
		points = points + heldPoints - m.owed[who]
	}
	return liability{Visits: visits, VisitsValue: value, Cash: cash, Total: value + cash, Bonus: money - cash, Points: points}
}

func (r *shopRun) checkBooks(t *rapid.T) {
	var moved, closing liability
	from := dateOf(dayOf(r.Instant()) - 2)
	stock := Ask(r.Chain, api.GetGoods, api.GoodsQuery{Code: r.goods.Goods}).Stock
	for i, branch := range r.branches {
		for _, row := range Ask(r.Chain, api.GetReport, api.ReportQuery{Name: "liability", Branch: branch, From: from}).Rows {
			if row[0].Text == "closing" {
				closing.add(t, row[1:])
			} else {
				moved.add(t, row[1:])
			}
		}
		var net int64
		for _, row := range Ask(r.Chain, api.GetReport, api.ReportQuery{Name: "settlement", Branch: branch, From: "2027-01-01"}).Rows {
			net += row[4].Number
		}
		// The model's two figures are opposites, so HQ's sum to zero.
		agree(t, "the settlement", net, r.model.owes[r.branches[1-i]]-r.model.owes[branch])
		agree(t, "the stock", int64(stock[branch]), r.model.named("stock", string(branch))[0].left)
	}
	agree(t, "the liability's opening and movements", moved, closing)
	agree(t, "the closing liability", closing, r.model.closing(r.members))
}

func TestARandomShopAgreesWithTheModel(t *testing.T) {
	OnBothEngines(t, func(t *testing.T, database string) {
		c := New(t, database, Shanghai)
		setUp(c, api.Settings{PointsPer: pointPrice, PointWorth: pointPrice, PointsDays: pointsLast})
		withFree := Facials(packVisits)
		withFree.Bonus = 1
		product := api.Product{Code: "long", Name: "Pack", Price: 1000_00, Items: []api.Item{withFree}}
		Do(c, api.Products, product)
		product.Code = "short"
		product.ValidDays = shortPack
		product.Items[0].Bonus = 0
		Do(c, api.Products, product)
		second := secondHQ(c)
		// Mostly one HQ, because it keeps its rows only while nobody else writes.
		start := shopRun{Chain: c, hqs: []*client.Client{c.Owner, c.Owner, c.Owner, second}, sweeper: c.Sweeper()}
		start.position = new(api.Cursor)
		start.accepted = map[api.Kind]int{}
		rapid.Check(t, func(t *rapid.T) {
			r := start
			r.begin()
			t.Repeat(map[string]func(*rapid.T){
				"check out": r.checkOut, "check out more": r.checkOut, "visit": r.visit, "undo": r.undo, "undo more": r.undo,
				"undo yet more": r.undo, "top up": r.topUp, "points": r.movePoints, "hold": r.startHold, "end a hold": r.finishHold,
				"supply": r.supply, "redate": r.redate, "give or take": r.giveOrTake, "give more": r.giveOrTake,
				"refund": r.payBack, "wait": r.wait, "merge": r.merge, "pay another way": r.payAnotherWay,
				"redate alone": r.redateAlone, "redate alone more": r.redateAlone, "end another hold": r.finishHold,
			})
			r.flush(t)
			Check(c, r.sweeper.Sweep(c.Context()))
			for _, who := range r.members {
				r.checkStatement(t, r.checkCard(t, who))
			}
			r.checkBooks(t)
		})
		t.Log("accepted:", start.accepted)
		Equal(t, len(start.accepted), 19) // every kind of operation came up
	})
}
