package owner

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/kit"
)

// withSettings fetches the settings from HQ before it opens a form. An edit replaces
// all of them, so it must not start from the cache's copy, which may be old.
func withSettings(form func(*kit.Desk, api.Settings)) func(*kit.Desk) {
	return func(d *kit.Desk) {
		from := d.Top()
		kit.Ask(d, kit.Patiently, api.GetCatalogue, api.Nothing{}, func(catalogue api.Catalogue, err error) {
			if err != nil {
				d.Notice = d.Explain(err)
			} else if d.Top() == from {
				form(d, catalogue.Settings)
			}
		})
	}
}

// walletSettings shows each tier once the one before it is in use.
func walletSettings(d *kit.Desk, settings api.Settings) {
	const mostTiers = 20
	tiers := make([]api.Tier, mostTiers)
	copy(tiers, settings.BonusTiers)
	fields := []*kit.Field{
		kit.FlagField(d.T("top_up.title"), &settings.Wallets, d.T("choice.off"), d.T("choice.on")),
		d.Switch(d.T("settings.cap"), settings.WalletCap > 0, d.T("choice.no_limit"), d.T("choice.limited"),
			d.MoneyField(d.T("field.at_most"), &settings.WalletCap, 1, api.MaxMoney)),
	}
	for i := range tiers {
		tier := d.Switch(d.T("settings.tier", "N", i+1), tiers[i].From > 0, d.T("choice.off"), d.T("choice.on"),
			d.MoneyField(d.T("settings.tier_from"), &tiers[i].From, 1, api.MaxMoney),
			d.MoneyField(d.T("field.bonus"), &tiers[i].Bonus, 0, api.MaxMoney))
		fields = append(fields, tier.If(func() bool { return i <= len(settings.BonusTiers) || tiers[i-1].From > 0 }))
	}
	form := edit(d, d.T("owner.wallets"), api.SettingEdits, &settings, fields...)
	form.Submit = func() {
		changed := settings
		changed.BonusTiers = kit.Where(tiers, func(tier api.Tier) bool { return tier.From > 0 })
		save(form, api.SettingEdits, changed, nil)
	}
}

func pointsSettings(d *kit.Desk, s api.Settings) {
	edit(d, d.T("owner.points"), api.SettingEdits, &s,
		d.Switch(d.T("settings.earn"), s.PointsPer > 0, d.T("choice.no"), d.T("choice.yes"),
			d.MoneyField(d.T("settings.per"), &s.PointsPer, 1, api.MaxMoney)),
		d.Switch(d.T("settings.pay"), s.PointWorth > 0, d.T("choice.no"), d.T("choice.yes"),
			d.MoneyField(d.T("settings.worth"), &s.PointWorth, 1, api.MaxMoney)),
		d.Switch(d.T("settings.expire"), s.PointsDays > 0, d.T("choice.no"), d.T("choice.yes"),
			kit.CountField(d, d.T("product.days"), &s.PointsDays, 1, 36600)))
}

func deskSettings(d *kit.Desk, s api.Settings) {
	edit(d, d.T("owner.desk_rules"), api.SettingEdits, &s,
		kit.CountField(d, d.T("settings.idle"), &s.IdleLockMinutes, 1, 720),
		kit.LimitField(d, d.T("settings.unconfirmed"), &s.UnconfirmedPerCard, 1000))
}
