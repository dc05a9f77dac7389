package sample

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

const (
	days        = 30
	slotsPerDay = 20 // half-hours from 10:00
)

// A history is the operations of a month, made up before any is sent.
type history struct {
	Chain
	random  *rand.Rand
	now     time.Time
	opening time.Time // of the first day
	soldAt  time.Time // when every member joined and bought their packs

	members []client.Operation
	sales   []client.Operation
	visits  [days][slotsPerDay][]client.Operation
}

// History adds the members, sells them packs a month ago, and replays their visits in order.
func (c Chain) History(ctx context.Context, hq *client.Client, now time.Time) error {
	opensToday := now.Truncate(24 * time.Hour).Add(2 * time.Hour) // 10:00 in Shanghai
	h := &history{
		Chain:   c,
		random:  rand.New(rand.NewPCG(1, 2)),
		now:     now,
		opening: opensToday.AddDate(0, 0, 1-days),
		soldAt:  now.AddDate(0, 0, -days-1),
	}
	for i := range Members {
		h.addMember(i)
	}
	if err := h.send(ctx, hq); err != nil {
		return err
	}
	return c.shop(ctx, hq, now)
}

// addMember makes up a member, their purchase and their visits.
func (h *history) addMember(i int) {
	branches := h.branches()
	who := api.Who{Card: api.CardNumber(fmt.Sprint(8800001 + i))}
	where := api.Where{Branch: branches[i%len(branches)].Code}
	member := api.NewMember{Card: who.Card, Name: h.person(h.random), Phone: api.Phone(fmt.Sprintf("1380000%04d", i))}
	h.members = append(h.members, client.Prepare(api.Members, member))

	bought, visits := h.choosePacks(who.Card)
	sale := api.Sell{Who: who, Where: where, When: api.When{At: new(api.InstantOf(h.soldAt))}}
	for _, product := range bought {
		sale.Lines = append(sale.Lines, api.SaleLine{Product: product.Code})
	}
	h.sales = append(h.sales, client.Prepare(api.Sales, sale))

	h.addVisits(api.Redeem{Who: who, Where: where, Service: bought[0].Items[0].Services[0]}, visits)
}

// choosePacks says what a member buys, and how often they come. It is by chance,
// except for the cards that the demo suggests.
func (h *history) choosePacks(card api.CardNumber) (bought []api.Product, visits int) {
	products := h.products()
	bought = []api.Product{products[h.random.IntN(len(products))]}
	visits = 1 + h.random.IntN(8)
	switch card {
	case OnePack:
		return products[:1], 0
	case SeveralPacks:
		return products, 3
	case UsedUp:
		return products[:1], 10
	default:
		return bought, visits
	}
}

// addVisits has a member come on some different days, leaving out any time that is still to come.
func (h *history) addVisits(swipe api.Redeem, visits int) {
	openDays := days
	if swipe.Card <= WithWallet {
		openDays -= 2 // a newcomer's own swipe of a suggested card must not look like a repeat
	}
	for _, day := range h.random.Perm(openDays)[:visits] {
		slot := h.random.IntN(slotsPerDay)
		at := h.timeOf(day, slot)
		if at.After(h.now) {
			continue
		}
		swipe.At = new(api.InstantOf(at))
		h.visits[day][slot] = append(h.visits[day][slot], client.Prepare(api.Redemptions, swipe))
	}
}

func (h *history) timeOf(day, slot int) time.Time {
	return h.opening.AddDate(0, 0, day).Add(time.Duration(slot) * 30 * time.Minute)
}

func (h *history) send(ctx context.Context, hq *client.Client) error {
	if err := h.sendAt(ctx, hq, h.soldAt, h.members); err != nil {
		return err
	}
	if err := h.sendAt(ctx, hq, h.soldAt, h.sales); err != nil {
		return err
	}
	for day := range days {
		for slot := range slotsPerDay {
			if err := h.sendAt(ctx, hq, h.timeOf(day, slot), h.visits[day][slot]); err != nil {
				return err
			}
		}
	}
	return nil
}

// sendAt moves HQ's clock to a time, and sends operations side by side. A refusal is an error.
func (c Chain) sendAt(ctx context.Context, hq *client.Client, at time.Time, operations []client.Operation) error {
	if c.Travel != nil && len(operations) > 0 {
		c.Travel(at)
	}
	var all errgroup.Group
	all.SetLimit(128)
	for _, op := range operations {
		all.Go(func() error {
			verdict, err := hq.Send(ctx, op)
			if err != nil {
				return fmt.Errorf("sending to %s: %w", op.Kind, err)
			}
			if refusal := verdict.Refusal(); refusal != nil {
				return fmt.Errorf("sending to %s: %w", op.Kind, refusal)
			}
			return nil
		})
	}
	return all.Wait()
}

// person makes up a name.
func (c Chain) person(random *rand.Rand) api.Name {
	surnames := [][2]api.Name{
		{"Zhang", "张"},
		{"Wang", "王"},
		{"Li", "李"},
		{"Chen", "陈"},
		{"Liu", "刘"},
		{"Yang", "杨"},
		{"Huang", "黄"},
		{"Zhou", "周"},
	}
	given := [][2]api.Name{
		{"Fang", "芳"},
		{"Jing", "静"},
		{"Xiaoyu", "晓雨"},
		{"Min", "敏"},
		{"Wei", "伟"},
		{"Lihua", "丽华"},
		{"Yan", "燕"},
		{"Jiayi", "佳怡"},
	}
	surname := surnames[random.IntN(len(surnames))]
	name := given[random.IntN(len(given))]
	return c.name(surname[0]+" "+name[0], surname[1]+name[1])
}
