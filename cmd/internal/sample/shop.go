package sample

import (
	"context"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

// shop turns on wallets and points, stocks some goods, and gives one member a little of everything.
func (c Chain) shop(ctx context.Context, hq *client.Client, now time.Time) error {
	today := api.DayOf(now)
	settings := api.Settings{
		IdleLockMinutes: 15, Wallets: true, PointsPer: 10_00, PointWorth: 10, PointsDays: 365,
		BonusTiers: []api.Tier{{From: 1000_00, Bonus: 100_00}, {From: 3000_00, Bonus: 500_00}},
	}
	goods := []api.Goods{
		{Code: "cream", Name: c.name("Hand cream", "护手霜"), Price: 68_00, Barcode: Barcode},
		{Code: "mask", Name: c.name("Face mask", "补水面膜"), Price: 128_00},
	}
	batch := api.Batch{
		Code: "welcome", Name: c.name("Welcome coupon", "新客券"), Amount: 30_00, MinSpend: 200_00, Total: 500,
		StartsOn: today.Plus(-1), EndsOn: today.Plus(60),
	}
	if err := saveAll(ctx, hq, api.SettingEdits, settings); err != nil {
		return err
	}
	if err := saveAll(ctx, hq, api.GoodsAdditions, goods...); err != nil {
		return err
	}
	if err := saveAll(ctx, hq, api.Batches, batch); err != nil {
		return err
	}
	who := api.Who{Card: WithWallet}
	where := api.Where{Branch: Branch}
	operations := []client.Operation{
		client.Prepare(api.TopUps, api.TopUp{Who: who, Where: where, Cash: 1000_00, With: "wechat"}),
		client.Prepare(api.Earnings, api.Earn{Who: who, Where: where, Points: 300, Reason: c.name("Birthday", "生日礼")}),
		client.Prepare(api.Coupons, api.ClaimCoupon{Who: who, Batch: batch.Code}),
	}
	for _, good := range goods {
		operations = append(operations, client.Prepare(api.StockReceipts, api.ReceiveStock{Where: where, Goods: good.Code, Count: 24}))
	}
	return c.sendAt(ctx, hq, now, operations)
}
