package hq_test

import (
	"flag"
	"net/http"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

// For a longer run: go test ./hq-server -run Model -rapid.checks=5000 -rapid.seed=0
func init() {
	_ = flag.Set("rapid.seed", "20270115")
	_ = flag.Set("rapid.checks", "120")
	_ = flag.Set("rapid.steps", "60")
	_ = flag.Set("rapid.nofailfile", "true")
}

var modelProducts = []modelPack{
	{services: []api.ServiceCode{"facial"}, visits: 5},
	{services: []api.ServiceCode{"facial", "massage"}, visits: 7, perDay: 2, last: 3},
	{services: []api.ServiceCode{"massage"}, perDay: 1, last: 2},
}

// A run is one member's random history, sent to two HQs and a desk in turn.
type run struct {
	*Chain
	model
	card     api.CardNumber
	products []api.ProductCode
	callers  []*client.Client // the last is a desk
	sent     []client.Operation
	verdicts []client.Verdict
	seen     map[string]bool
}

func (r *run) instant(t *rapid.T) *api.Instant {
	return new(r.Instant().Add(-time.Duration(rapid.IntRange(0, 40).Draw(t, "90 minutes ago")) * 90 * time.Minute))
}

func (r *run) expect(t *rapid.T, by *client.Client, op client.Operation, want string) {
	verdict := send(r.Chain, by, op)
	got := map[int]string{http.StatusCreated: "accepted", http.StatusOK: "duplicate"}[verdict.Status]
	if refusal := verdict.Refusal(); refusal != nil {
		got = string(refusal.Code)
		if slices.Contains([]api.Code{api.NoVisitsLeft, api.PackExpired, api.PackNotStarted}, refusal.Code) {
			got = "no pack"
		}
	}
	if got != want {
		t.Fatalf("%s: got %s, want %s", op.Body, verdict.Body, want)
	}
	r.sent = append(r.sent, op)
	r.verdicts = append(r.verdicts, verdict)
	r.seen[got] = true
}

func (r *run) sell(t *rapid.T) {
	i := rapid.IntRange(0, len(r.products)-1).Draw(t, "product")
	request := sale(api.SaleLine{Product: r.products[i]})
	pack := modelProducts[i]
	request.Card = r.card
	request.At = r.instant(t)
	if pack.last > 0 {
		pack.first = dayOf(*request.At)
		pack.last = dayOf(*request.At) + pack.last - 1
	}
	r.packs = append(r.packs, pack)
	r.expect(t, r.Owner, client.Prepare(api.Sales, request), "accepted")
}

func (r *run) swipe(t *rapid.T) {
	request := Swipe(r.card, rapid.SampledFrom([]api.Order{"", "A", "B", "C", "D"}).Draw(t, "order"))
	request.Service = rapid.SampledFrom([]api.ServiceCode{"facial", "massage"}).Draw(t, "service")
	request.Count = api.Visits(rapid.IntRange(1, 2).Draw(t, "count"))
	request.At = r.instant(t)
	for _, v := range r.visits[:rapid.IntRange(0, len(r.visits)).Draw(t, "shown")] {
		request.Again = append(request.Again, v.key)
	}
	by := rapid.IntRange(0, 2).Draw(t, "caller")
	op := client.Prepare(api.Redemptions, request)
	r.expect(t, r.callers[by], op, r.redeem(&modelVisit{Redeem: request, key: op.Key, typed: by == 2}))
}

func (r *run) undoOrRetry(t *rapid.T) {
	if len(r.sent) == 0 {
		t.Skip()
	}
	i := rapid.IntRange(0, len(r.sent)-1).Draw(t, "operation")
	by := r.callers[rapid.IntRange(0, 1).Draw(t, "caller")]
	if op := r.sent[i]; op.Kind != api.Sales.Kind && rapid.Bool().Draw(t, "undo") {
		r.expect(t, by, client.Prepare(api.Reversals, reverse(op.Key)), r.reverse(op.Key))
	} else if again := send(r.Chain, by, op); !again.Replayed || string(again.Body) != string(r.verdicts[i].Body) {
		t.Fatalf("a retry got %s, and the first try %s", again.Body, r.verdicts[i].Body)
	}
}

func (r *run) check(t *rapid.T) {
	for i, pack := range Ask(r.Chain, api.GetCard, api.CardQuery{Number: r.card}).Packs {
		if left := pack.Items[0].Remaining; left != nil && int(*left) != r.left(i) {
			t.Fatalf("pack %d has %d left, want %d", i, *left, r.left(i))
		}
	}
}

func TestRandomOperationsAgreeWithTheModel(t *testing.T) {
	OnBothEngines(t, func(t *testing.T, database string) {
		c := New(t, database, Shanghai)
		start := run{Chain: c, callers: []*client.Client{c.Owner, secondHQ(c), desk(c, "east")}, seen: map[string]bool{}}
		for _, pack := range modelProducts {
			item := api.Item{Services: pack.services, Visits: api.Visits(pack.visits)}
			if pack.perDay > 0 {
				item.Limits = []api.Limit{{Per: api.PerDay, Max: api.Visits(pack.perDay)}}
			}
			start.products = append(start.products, c.Product(api.Product{ValidDays: pack.last, Items: []api.Item{item}}))
		}
		rapid.Check(t, func(t *rapid.T) {
			r := start
			r.orders = map[modelOrder]*modelVisit{}
			r.ties = map[modelOrder]*modelVisit{}
			r.card = Do(c, api.Members, api.NewMember{Name: "A"}).Card
			t.Repeat(
				map[string]func(*rapid.T){
					"sell": r.sell, "swipe": r.swipe, "swipe more": r.swipe,
					"undo or retry": r.undoOrRetry, "": r.check,
				},
			)
		})
		Equal(t, len(start.seen), 9) // every outcome came up
	})
}
