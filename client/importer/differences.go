package importer

import (
	"cmp"
	"fmt"
	"strings"

	"example.com/punchcard/client/importer/wording"
	"example.com/punchcard/hq-server/api"
)

// noteChange puts a pack or a balance as it was imported beside what the file says now.
func (p *Plan) noteChange(m *member, change api.OpeningChange) error {
	row := m.rows[0].Number
	var what, was, now string
	switch {
	case change.WasPack != nil:
		what = string(change.WasPack.Name)
		was = p.describePack(*change.WasPack)
		if change.Pack != nil {
			row = m.packRows[*change.Pack]
			now = p.describePack((*m.Packs)[*change.Pack])
		}
	case change.WasWallet != nil:
		cash := change.WasWallet.Cash
		bonus := change.WasWallet.Bonus
		what = p.say("holding.wallet")
		was = p.describeWallet(cash, bonus)
		now = p.describeWallet(*cmp.Or(m.Cash, &cash), *cmp.Or(m.Bonus, &bonus))
		if change.Outcome == api.ImportCompleted {
			now += " (" + string(m.Branch) + ")"
		}
	default:
		what = p.say("holding.points")
		was = fmt.Sprint(change.WasPoints)
		now = fmt.Sprint(orZero(m.Points))
	}
	return p.note(Difference, row, m.folded, "",
		wording.Say("change."+string(change.Outcome), "Card", m.Card, "What", what, "Was", was, "Now", cmp.Or(now, "-")))
}

// noteUnmentioned lists the members whom a fresher export has dropped. A file
// that has under half of those imported before is taken for a part, and says nothing of the rest.
func (p *Plan) noteUnmentioned() error {
	imported := 0
	met := p.Totals.Members - p.NewMembers
	if met == 0 || p.options.Reverse {
		return nil
	}
	for next := (api.After{}); imported == 0 || next.After != ""; {
		page, err := ask(p.ctx, p.hq, api.GetImportedMembers, next)
		if err != nil || len(page.Items) == 0 && imported == 0 || imported+len(page.Items) > 2*met {
			return err
		}
		for _, member := range page.Items {
			imported++
			for _, card := range member.Cards {
				if err := insert(p.spool.addImported, imported, card.Folded()); err != nil {
					return err
				}
			}
		}
		next.After = page.Next
	}
	for card, err := range p.spool.unmentioned() {
		if err := cmp.Or(err, p.note(Difference, 0, card, "", wording.Say("change.unmentioned", "Card", card))); err != nil {
			return err
		}
	}
	return nil
}

func (p *Plan) describePack(pack api.OpeningPack) string {
	var parts []string
	for _, item := range pack.Items {
		visits := p.say("pack.unlimited")
		total := "?"
		paid := "?"
		if item.Total > 0 {
			total = fmt.Sprint(item.Total)
		}
		if item.Left != nil {
			visits = p.say("pack.visits", "Left", *item.Left, "Total", total)
		}
		if item.Paid != nil {
			paid = p.money(*item.Paid)
		}
		parts = append(parts, p.say("pack.item", "Services", strings.Trim(fmt.Sprint(item.Services), "[]"), "Visits", visits, "Paid", paid))
	}
	return p.say("pack.whole", "Items", strings.Join(parts, " + "),
		"Day", cmp.Or(string(pack.LastDay), p.say("pack.never")), "Branch", cmp.Or(pack.Branch, "?"))
}

func (p *Plan) describeWallet(cash, bonus api.Money) string {
	if bonus == 0 {
		return p.money(cash)
	}
	return p.say("holding.with_bonus", "Cash", p.money(cash), "Bonus", p.money(bonus))
}
