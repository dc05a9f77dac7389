// Package sample makes up a chain and a month of its history, through the real ledger.
package sample

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"golang.org/x/sync/errgroup"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

// Members is how many there are.
const Members = 1200

// PIN is everyone's.
const PIN api.PIN = "1234"

// The cards to try, the desk's branch, and who is at the desk.
const (
	OnePack      api.CardNumber = "8800001"
	SeveralPacks api.CardNumber = "8800002"
	UsedUp       api.CardNumber = "8800003"
	WithWallet   api.CardNumber = "8800004"
	Barcode      api.CardNumber = "6901234567892"
	Branch       api.BranchCode = "east"
	Manager      api.StaffCode  = "mei"
)

// A Chain makes its names in Chinese or in English.
type Chain struct {
	Chinese bool
	// Travel, if it is set, moves HQ's clock, so that the history does not all arrive late.
	Travel func(time.Time)
}

func (c Chain) name(english, chinese api.Name) api.Name {
	if c.Chinese {
		return chinese
	}
	return english
}

// Details is for `init`.
func (c Chain) Details() api.Chain {
	return api.Chain{Name: c.name("Lotus Spa", "荷塘美容"), Timezone: "Asia/Shanghai", Cutoff: "04:00", Currency: "CNY"}
}

func (c Chain) branches() []api.Branch {
	return []api.Branch{
		{Code: Branch, Name: c.name("East", "城东店")},
		{Code: "west", Name: c.name("West", "城西店")},
		{Code: "north", Name: c.name("North", "城北店")},
		{Code: "south", Name: c.name("South", "城南店")},
		{Code: "harbour", Name: c.name("Harbour", "港湾店")},
		{Code: "park", Name: c.name("Park", "公园店")},
	}
}

func (c Chain) services() []api.Service {
	return []api.Service{
		{Code: "facial", Name: c.name("Facial", "面部护理"), Price: 198_00},
		{Code: "massage", Name: c.name("Massage", "全身按摩"), Price: 268_00},
		{Code: "yoga", Name: c.name("Yoga class", "瑜伽课"), Price: 80_00},
	}
}

func (c Chain) products() []api.Product {
	item := func(service api.ServiceCode, visits api.Visits, limits ...api.Limit) []api.Item {
		return []api.Item{{Services: []api.ServiceCode{service}, Visits: visits, Limits: limits}}
	}
	return []api.Product{
		{Code: "facials", Name: c.name("10 facials", "面部护理10次卡"), Price: 1500_00, ValidMonths: 12, Items: item("facial", 10)},
		{Code: "massages", Name: c.name("20 massages", "按摩20次卡"), Price: 3980_00, ValidDays: 365, Items: item("massage", 20)},
		{
			Code: "yoga", Name: c.name("Yoga quarter pass", "瑜伽季卡"), Price: 1280_00, ValidMonths: 3,
			Items: item("yoga", 0, api.Limit{Per: api.PerDay, Max: 1}),
		},
	}
}

func (c Chain) staff() []api.StaffForm {
	here := []api.BranchCode{Branch}
	return []api.StaffForm{
		{Staff: api.Staff{Code: "lin", Name: c.name("Lin", "小林"), Role: api.Cashier, Branches: here}, PIN: PIN},
		{
			Staff: api.Staff{Code: Manager, Name: c.name("Mei", "梅店长"), Role: api.Manager, Branches: []api.BranchCode{Branch, "west"}},
			PIN:   PIN,
		},
		{Staff: api.Staff{Code: "zhou", Name: c.name("Zhou", "周总"), Role: api.Owner}, PIN: PIN},
		{Staff: api.Staff{Code: "yun", Name: c.name("Yun", "小云"), Role: api.Performer, Branches: here}},
	}
}

func each[Request any](ctx context.Context, hq *client.Client, route api.Route[Request, api.Saved], requests []Request) error {
	for _, request := range requests {
		if _, err := client.Do(ctx, hq, route, request); err != nil {
			return err
		}
	}
	return nil
}

// Catalogue adds the branches, services, products and staff.
func (c Chain) Catalogue(ctx context.Context, hq *client.Client) error {
	return errors.Join(each(ctx, hq, api.Branches, c.branches()), each(ctx, hq, api.Services, c.services()),
		each(ctx, hq, api.Products, c.products()), each(ctx, hq, api.StaffAdditions, c.staff()))
}

// History adds the members, sells them packs a month ago, and replays their visits in order.
func (c Chain) History(ctx context.Context, hq *client.Client, now time.Time) error {
	const days, slots = 30, 20                                                   // half-hours from 10:00
	opening := now.Truncate(24*time.Hour).Add(2*time.Hour).AddDate(0, 0, 1-days) // 10:00 in Shanghai
	random := rand.New(rand.NewPCG(1, 2))
	branches := c.branches()
	products := c.products()
	var members, sales []client.Operation
	visits := make([][]client.Operation, days*slots)
	for i := range Members {
		who := api.Who{Card: api.CardNumber(fmt.Sprint(8800001 + i))}
		where := api.Where{Branch: branches[i%len(branches)].Code}
		members = append(
			members,
			client.Prepare(
				api.Members,
				api.NewMember{Card: who.Card, Name: c.person(random), Phone: api.Phone(fmt.Sprintf("1380000%04d", i))},
			),
		)
		bought := []api.Product{products[random.IntN(len(products))]}
		count := 1 + random.IntN(8)
		switch who.Card {
		case OnePack:
			bought = products[:1]
			count = 0
		case SeveralPacks:
			bought = products
			count = 3
		case UsedUp:
			bought = products[:1]
			count = 10
		}
		sale := api.Sell{Who: who, Where: where, When: api.When{At: new(api.InstantOf(now.AddDate(0, 0, -days-1)))}}
		for _, product := range bought {
			sale.Lines = append(sale.Lines, api.SaleLine{Product: product.Code})
		}
		sales = append(sales, client.Prepare(api.Sales, sale))
		open := days
		if who.Card <= WithWallet {
			open -= 2 // leave today to the newcomer
		}
		for _, day := range random.Perm(open)[:count] {
			slot := random.IntN(slots)
			at := opening.AddDate(0, 0, day).Add(time.Duration(slot) * 30 * time.Minute)
			if at.After(now) {
				continue
			}
			visits[day*slots+slot] = append(visits[day*slots+slot], client.Prepare(api.Redemptions, api.Redeem{
				Who: who, Where: where, When: api.When{At: new(api.InstantOf(at))}, Service: bought[0].Items[0].Services[0],
			}))
		}
	}
	for i, step := range append([][]client.Operation{members, sales}, visits...) {
		at := now.AddDate(0, 0, -days-1)
		slot := i - 2
		if slot >= 0 {
			at = opening.AddDate(0, 0, slot/slots).Add(time.Duration(slot%slots) * 30 * time.Minute)
		}
		if err := c.sendAt(ctx, hq, at, step); err != nil {
			return err
		}
	}
	return c.shop(ctx, hq, now)
}

func (c Chain) sendAt(ctx context.Context, hq *client.Client, at time.Time, operations []client.Operation) error {
	if c.Travel != nil && len(operations) > 0 {
		c.Travel(at)
	}
	var all errgroup.Group
	all.SetLimit(128)
	for _, op := range operations {
		all.Go(func() error {
			verdict, err := hq.Send(ctx, op)
			if refusal := verdict.Refusal(); refusal != nil {
				return refusal
			}
			return err
		})
	}
	return all.Wait()
}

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
