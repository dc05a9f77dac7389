package flow

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/kit"
)

// The desk offers these only while HQ answers, so the member's page learns their effect from HQ.
func init() {
	register(api.Pauses, operation[api.OnPack, api.PackChange]{
		describe: func(d *kit.Desk, _ api.OnPack, changed api.PackChange) []string {
			return describePackChange(d, d.T("pack.pause"), changed.Pack)
		},
		slip:           memberGetsSlip,
		noEffectOnCard: true,
	})

	register(api.Resumptions, operation[api.OnPack, api.PackChange]{
		describe: func(d *kit.Desk, _ api.OnPack, changed api.PackChange) []string {
			return describePackChange(d, d.T("pack.resume"), changed.Pack)
		},
		slip:           memberGetsSlip,
		noEffectOnCard: true,
	})

	register(api.Extensions, operation[api.Extend, api.PackChange]{
		describe: func(d *kit.Desk, extend api.Extend, changed api.PackChange) []string {
			// The first line already gives the last day.
			return append([]string{d.T("entry.extend", "Day", extend.LastDay)}, packContents(d, changed.Pack)...)
		},
		slip:           memberGetsSlip,
		noEffectOnCard: true,
	})

	register(api.Adjustments, operation[api.Adjust, api.PackChange]{
		describe: func(d *kit.Desk, adjust api.Adjust, changed api.PackChange) []string {
			what := d.T("entry.take", "N", adjust.Take)
			if adjust.Add > 0 {
				what = d.T("entry.add", "N", adjust.Add)
			}
			return describePackChange(d, what, changed.Pack)
		},
		slip:           memberGetsSlip,
		noEffectOnCard: true,
	})

	register(api.Transfers, operation[api.Transfer, api.PackChange]{
		describe: func(d *kit.Desk, transfer api.Transfer, changed api.PackChange) []string {
			what := d.T("entry.transfer_all", "Card", transfer.To)
			if transfer.Visits > 0 {
				what = d.T("entry.transfer", "N", transfer.Visits, "Card", transfer.To)
			}
			return describePackChange(d, what, changed.Pack)
		},
		slip:           memberGetsSlip,
		noEffectOnCard: true,
	})

	register(api.Shares, operation[api.Share, api.PackChange]{
		describe: func(d *kit.Desk, share api.Share, changed api.PackChange) []string {
			what := d.T("entry.share", "Card", share.With)
			if share.Stop {
				what = d.T("entry.unshare", "Card", share.With)
			}
			return describePackChange(d, what, changed.Pack)
		},
		slip:           memberGetsSlip,
		noEffectOnCard: true,
	})
}

// describePackChange says what was done, and then how the pack stands.
func describePackChange(d *kit.Desk, what string, pack api.Pack) []string {
	lines := append([]string{what}, packContents(d, pack)...)
	if !pack.Paused {
		lines = append(lines, validUntil(d, pack.LastDay))
	}
	return lines
}

func packContents(d *kit.Desk, pack api.Pack) []string {
	lines := []string{string(pack.Name)}
	for _, item := range pack.Items {
		lines = append(lines, kit.Join(d.ServiceNames(item.Services), Left(d, item.Remaining)))
	}
	return lines
}
