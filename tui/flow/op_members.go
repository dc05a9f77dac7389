package flow

import (
	"cmp"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/kit"
)

func init() {
	register(api.Members, operation[api.NewMember, api.AddedMember]{
		describe:       func(d *kit.Desk, _ api.NewMember, _ api.AddedMember) []string { return []string{d.T("member.new")} },
		slip:           memberGetsSlip,
		noEffectOnCard: true,
		issuedCard:     func(added api.AddedMember) api.CardNumber { return added.Card },
	})

	register(api.MemberEdits, operation[api.EditMember, api.Saved]{
		describe:       func(d *kit.Desk, _ api.EditMember, _ api.Saved) []string { return []string{d.T("member.edit")} },
		slip:           noSlip,
		noEffectOnCard: true,
	})

	register(api.Cards, operation[api.NewCard, api.AddedMember]{
		describe: func(d *kit.Desk, card api.NewCard, added api.AddedMember) []string {
			return []string{
				d.T("entry.card", "Card", cmp.Or(added.Card, card.Number)),
				kit.When(card.Replace, d.T("entry.block", "Card", card.Card)),
			}
		},
		slip:           memberGetsSlip,
		noEffectOnCard: true,
	})

	register(api.Blocks, operation[api.OnCard, api.Saved]{
		describe: func(d *kit.Desk, on api.OnCard, _ api.Saved) []string {
			return []string{d.T("entry.block", "Card", on.Card)}
		},
		slip:   memberGetsSlip,
		onCard: func(u cardUpdate, on api.OnCard, _ api.Saved) { u.card.SetBlocked(on.Card, true) },
	})

	register(api.Unblocks, operation[api.OnCard, api.Saved]{
		describe: func(d *kit.Desk, on api.OnCard, _ api.Saved) []string {
			return []string{d.T("entry.unblock", "Card", on.Card)}
		},
		slip:   memberGetsSlip,
		onCard: func(u cardUpdate, on api.OnCard, _ api.Saved) { u.card.SetBlocked(on.Card, false) },
	})

	register(api.Merges, operation[api.Merge, api.Saved]{
		describe: func(d *kit.Desk, merge api.Merge, _ api.Saved) []string {
			return []string{d.T("entry.merge", "Card", merge.Card, "Into", merge.Into)}
		},
		slip:           memberGetsSlip,
		noEffectOnCard: true,
	})

	register(api.Erasures, operation[api.OnCard, api.Saved]{
		describe:       func(d *kit.Desk, _ api.OnCard, _ api.Saved) []string { return []string{d.T("member.erase")} },
		slip:           memberGetsSlip,
		noEffectOnCard: true,
	})
}
