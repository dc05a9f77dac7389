package main

import (
	"fmt"
	"sync"

	"golang.org/x/sync/errgroup"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

// What the fault run's shop has. Each member starts with one welcome coupon, and may claim one of the flash batch.
const (
	smallPack    api.ProductCode = "five"
	dailyPack    api.ProductCode = "daily"
	welcomeBatch api.BatchCode   = "welcome"
	flashBatch   api.BatchCode   = "flash"
	faultGoods   api.GoodsCode   = "cream"
	faultManager api.StaffCode   = "manager"
)

// The shop's prices and limits. Everything is scarce, so that members keep running out.
const (
	faultServices     = 24
	servicePrice      = 150_00
	packPrice         = 999_99
	visitsPerDay      = 4 // of the daily pack
	visitsPerTransfer = 2
	moneyPerPoint     = 100_00
	holdSeconds       = 30 * 24 * 60 * 60 // no hold times out during a run
	couponWorth       = 60_00
	goodsPrice        = 120_00
	goodsPerMember    = 1
	goodsPerDelivery  = 2
)

var visitsInPack = map[api.ProductCode]api.Visits{smallPack: 5, dailyPack: 50}

func serviceCode(n int) api.ServiceCode { return api.ServiceCode(fmt.Sprint("s", n)) }

// flashCoupons is how many the flash batch has.
func (s *script) flashCoupons() api.Count { return api.Count(len(s.cards) / 6) }

// setUp makes the catalogue and the members.
func (s *script) setUp(c *Chain) {
	var services []api.ServiceCode
	for n := range faultServices {
		services = append(services, serviceCode(n))
		Do(c, api.Services, api.Service{Code: serviceCode(n), Name: "Service", Price: servicePrice})
	}
	for code, visits := range visitsInPack {
		item := api.Item{Services: services, Visits: visits}
		if code == dailyPack {
			item.Limits = []api.Limit{{Per: api.PerDay, Max: visitsPerDay}}
		}
		Do(c, api.Products, api.Product{Code: code, Name: "Pack", Price: packPrice, Items: []api.Item{item}})
	}
	for code, total := range map[api.BatchCode]api.Count{welcomeBatch: api.Count(len(s.cards)), flashBatch: s.flashCoupons()} {
		Do(
			c,
			api.Batches,
			api.Batch{Code: code, Name: "Coupon", Amount: couponWorth, Total: total, StartsOn: "2020-01-01", EndsOn: "2099-12-31"},
		)
	}
	Do(c, api.GoodsAdditions, api.Goods{Code: faultGoods, Name: "Cream", Price: goodsPrice, PerMember: goodsPerMember})
	settings := Ask(c, api.GetCatalogue, api.Nothing{}).Settings
	settings.PointsPer = moneyPerPoint
	Do(c, api.SettingEdits, settings)
	c.Hire(faultManager, api.Manager, "east")
	s.addMembers(c)
}

// addMembers also writes the codes of their welcome coupons into the jobs, since only HQ can make one.
func (s *script) addMembers(c *Chain) {
	var mu sync.Mutex
	coupons := map[api.CardNumber]api.CouponCode{}
	Check(c, s.eachCard(func(card api.CardNumber) error {
		if _, err := client.Do(c.Context(), c.Owner, api.Members, api.NewMember{Card: card, Name: "Member"}); err != nil {
			return err
		}
		coupon, err := client.Do(c.Context(), c.Owner, api.Coupons, api.ClaimCoupon{Who: api.Who{Card: card}, Batch: welcomeBatch})
		mu.Lock()
		defer mu.Unlock()
		coupons[card] = coupon.Code
		return err
	}))
	for i, j := range s.jobs {
		if j.Kind == couponSaleJob {
			s.jobs[i].Coupon = coupons[j.Card]
		}
	}
}

func (s *script) eachCard(work func(api.CardNumber) error) error {
	var all errgroup.Group
	all.SetLimit(32)
	for _, card := range s.cards {
		all.Go(func() error { return work(card) })
	}
	return all.Wait()
}
