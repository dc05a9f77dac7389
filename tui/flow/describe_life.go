package flow

import (
	"cmp"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/kit"
)

// describePack describes an event in a pack's life.
func describePack(d *kit.Desk, entry outbox.Entry) []string {
	if refund, done, is := outbox.Read(entry, api.Refunds); is {
		return describeRefund(d, refund, done)
	}
	what := packEvent(d, entry)
	if what == "" {
		return nil
	}
	pack := resultOf[api.PackChange](entry).Pack
	lines := []string{what, string(pack.Name)}
	for _, item := range pack.Items {
		lines = append(lines, kit.Join(d.ServiceNames(item.Services), Left(d, item.Remaining)))
	}
	return append(lines, kit.When(!pack.Paused && entry.Kind != api.Extensions.Kind, validUntil(d, pack.LastDay)))
}

// Left says what is left of an item.
func Left(d *kit.Desk, remaining *api.Visits) string {
	if remaining == nil {
		return d.T("unlimited")
	}
	return d.T("outcome.left", "N", *remaining)
}

func packEvent(d *kit.Desk, entry outbox.Entry) string {
	if extend, _, is := outbox.Read(entry, api.Extensions); is {
		return d.T("entry.extend", "Day", extend.LastDay)
	}
	if adjust, _, is := outbox.Read(entry, api.Adjustments); is {
		return cmp.Or(kit.When(adjust.Add > 0, d.T("entry.add", "N", adjust.Add)), d.T("entry.take", "N", adjust.Take))
	}
	if gift, _, is := outbox.Read(entry, api.Transfers); is {
		some := kit.When(gift.Visits > 0, d.T("entry.transfer", "N", gift.Visits, "Card", gift.To))
		return cmp.Or(some, d.T("entry.transfer_all", "Card", gift.To))
	}
	if share, _, is := outbox.Read(entry, api.Shares); is {
		return cmp.Or(kit.When(share.Stop, d.T("entry.unshare", "Card", share.With)), d.T("entry.share", "Card", share.With))
	}
	return map[api.Kind]string{api.Pauses.Kind: d.T("pack.pause"), api.Resumptions.Kind: d.T("pack.resume")}[entry.Kind]
}

func describeRefund(d *kit.Desk, refund api.Refund, done api.Refunded) []string {
	amount := *cmp.Or(refund.Amount, &done.Amount)
	id := "entry.refund_pack"
	if refund.Pack == "" {
		id = "entry.refund_wallet"
	}
	lines := []string{
		d.T(id, "Amount", d.Money(amount), "Method", d.MethodName(cmp.Or(refund.With, api.Cash))),
		d.T("cause." + string(refund.Cause)),
	}
	if done.Quote != nil {
		return append(lines, Arithmetic(d, *done.Quote)...)
	}
	if refund.Quoted != nil {
		lines = append(lines, d.T("quote.amount", "Amount", d.Money(*refund.Quoted)))
	}
	return lines
}

// Arithmetic sets a quote out so that a member can check it.
func Arithmetic(d *kit.Desk, quote api.Quote) []string {
	lines := []string{d.T("quote.paid", "Amount", d.Money(quote.Paid))}
	for _, less := range quote.Less {
		fields := []any{"Amount", d.Money(less.Amount), "Price", d.Money(less.Price), "Used", less.Used, "Of", less.Of}
		if less.Basis == api.SpentShare || less.Basis == api.SpentInFull {
			fields = append(fields, "Used", d.Money(api.Money(less.Used)), "Of", d.Money(api.Money(less.Of)))
		}
		lines = append(lines, d.T("basis."+string(less.Basis), fields...))
	}
	return append(lines, d.T("quote.amount", "Amount", d.Money(quote.Amount)))
}

// describeMember describes a change to a member or their cards.
func describeMember(d *kit.Desk, entry outbox.Entry) []string {
	if card, added, is := outbox.Read(entry, api.Cards); is {
		return []string{
			d.T("entry.card", "Card", cmp.Or(added.Card, card.Number)),
			kit.When(card.Replace, d.T("entry.block", "Card", card.Card)),
		}
	}
	if card, _, is := outbox.Read(entry, api.Blocks); is {
		return []string{d.T("entry.block", "Card", card.Card)}
	}
	if card, _, is := outbox.Read(entry, api.Unblocks); is {
		return []string{d.T("entry.unblock", "Card", card.Card)}
	}
	if merge, _, is := outbox.Read(entry, api.Merges); is {
		return []string{d.T("entry.merge", "Card", merge.Card, "Into", merge.Into)}
	}
	switch entry.Kind {
	case api.Members.Kind:
		return []string{d.T("member.new")}
	case api.MemberEdits.Kind:
		return []string{d.T("member.edit")}
	case api.Erasures.Kind:
		return []string{d.T("member.erase")}
	default:
		return nil
	}
}
