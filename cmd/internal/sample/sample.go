// Package sample makes up a chain and a month of its history, through the real ledger.
package sample

import (
	"context"
	"fmt"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

// Members is how many members the chain has.
const Members = 1200

// PIN is the PIN of all the staff.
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

// Details are the chain's name, time zone and currency.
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

// saveAll makes one operation of each request, in order.
func saveAll[Request any](ctx context.Context, hq *client.Client, route api.Route[Request, api.Saved], requests ...Request) error {
	for _, request := range requests {
		if _, err := client.Do(ctx, hq, route, request); err != nil {
			return fmt.Errorf("saving %s: %w", route.Kind, err)
		}
	}
	return nil
}

// Catalogue adds the branches, services, products and staff.
func (c Chain) Catalogue(ctx context.Context, hq *client.Client) error {
	if err := saveAll(ctx, hq, api.Branches, c.branches()...); err != nil {
		return err
	}
	if err := saveAll(ctx, hq, api.Services, c.services()...); err != nil {
		return err
	}
	if err := saveAll(ctx, hq, api.Products, c.products()...); err != nil {
		return err
	}
	return saveAll(ctx, hq, api.StaffAdditions, c.staff()...)
}
