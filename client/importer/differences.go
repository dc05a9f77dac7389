package importer

import (
	"cmp"
	"fmt"
	"strings"

	"example.com/punchcard/client/importer/wording"
	"example.com/punchcard/hq-server/api"
)

// noteChange notes how a pack, a wallet or points were imported before, and what the file says of them now.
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
		// A figure that the file has no column for stays as it was.
		if m.Cash != nil {
			cash = *m.Cash
		}
		if m.Bonus != nil {
			bonus = *m.Bonus
		}
		now = p.describeWallet(cash, bonus)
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

// noteUnmentioned notes the members who were imported before and are missing from this file.
// If the file has under half of those imported before, it is taken to be only a part of the
// chain's members, and nothing is noted.
func (p *Plan) noteUnmentioned() error {
	knownInFile := p.Totals.Members - p.NewMembers
	if knownInFile == 0 || p.options.Reverse {
		return nil
	}
	all, err := p.spoolImported(2 * knownInFile)
	if err != nil || !all {
		return err
	}
	for card, err := range p.spool.unmentioned() {
		if err != nil {
			return err
		}
		if err := p.note(Difference, 0, card, "", wording.Say("change.unmentioned", "Card", card)); err != nil {
			return err
		}
	}
	return nil
}

// spoolImported copies the cards of the members of earlier imports from HQ to the spool. It
// gives up, and returns false, if there are no such members or more than most.
func (p *Plan) spoolImported(most int) (all bool, err error) {
	count := 0
	var next api.After
	for {
		page, err := ask(p.ctx, p.hq, api.GetImportedMembers, next)
		if err != nil {
			return false, err
		}
		soFar := count + len(page.Items)
		if soFar == 0 || soFar > most {
			return false, nil
		}
		for _, member := range page.Items {
			count++
			for _, card := range member.Cards {
				if err := p.spool.keepImported(count, card.Folded()); err != nil {
					return false, err
				}
			}
		}
		if page.Next == "" {
			return true, nil
		}
		next.After = page.Next
	}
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
