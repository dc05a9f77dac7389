package counter

import (
	"strings"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
)

// A heldPack is one of the member's packs, for what can happen to it.
type heldPack struct {
	member
	pack api.Pack
}

func (m member) choosePack() {
	own := kit.Where(m.card.Packs, func(pack api.Pack) bool { return !pack.Borrowed })
	switch len(own) {
	case 0:
		m.Notice = m.T("pack.borrowed")
	case 1:
		heldPack{member: m, pack: own[0]}.menu()
	default:
		m.Browse(m.T("pack.which"), m.heading(), kit.Each(own, func(pack api.Pack) kit.Option {
			return kit.Option{Cells: packCells(m.Desk, pack), Do: heldPack{member: m, pack: pack}.menu}
		})...)
	}
}

func packCells(d *kit.Desk, pack api.Pack) []string {
	left := kit.Each(pack.Items, func(item api.PackItem) string { return leftOf(d, item) })
	return []string{string(pack.Name), strings.Join(left, ", "), validity(d, pack)}
}

func (h heldPack) summary() string { return kit.Join(packCells(h.Desk, h.pack)...) }

func (h heldPack) menu() {
	var options []kit.Option
	add := func(offered bool, label string, do func()) {
		if offered {
			options = append(options, kit.Answer(label, do))
		}
	}
	expired := h.pack.LastDay != "" && h.pack.LastDay < h.Today()
	add(!h.pack.Paused && !expired, h.T("pack.pause"), h.pause)
	add(h.pack.Paused, h.T("pack.resume"), h.resume)
	add(h.pack.LastDay != "", h.T("pack.extend"), h.extend)
	add(len(h.counted()) > 0, h.T("pack.adjust"), h.adjust)
	add(true, h.T("pack.transfer"), func() { h.withOther(h.T("pack.transfer"), h.transfer) })
	add(true, h.T("pack.share"), func() { h.withOther(h.T("pack.share"), h.share) })
	for _, card := range h.pack.SharedWith {
		add(true, h.T("entry.unshare", "Card", card), func() { h.unshare(card) })
	}
	add(true, h.T("refund.title"), func() { h.refund(h.pack) })
	h.Browse(h.T("pack.title"), h.heading(h.summary()), options...)
}

// change asks for some fields and a reason, and submits the draft that build makes of them with a manager's approval.
func (h heldPack) change(title, note string, build func(api.OnPack) outbox.Entry, fields ...*kit.Field) {
	var reason api.Name
	h.Fill(title, h.heading(h.summary(), note), func() {
		flow.SubmitAsManager(h.Desk, build(h.on(reason)), h.summary())
	}, append(fields, h.ReasonField(&reason))...)
}

func (h heldPack) on(reason api.Name) api.OnPack {
	return api.OnPack{Where: h.Here(), When: h.Now(), Pack: h.pack.ID, Reason: reason}
}

func (h heldPack) pause() {
	h.change(h.T("pack.pause"), h.T("pack.pause_how"), func(on api.OnPack) outbox.Entry { return draft(h.member, api.Pauses, on) })
}

// resume needs no manager: the member is at the counter, and wants their treatment.
func (h heldPack) resume() {
	reason := api.Name(h.T("pack.resume_reason"))
	h.Fill(h.T("pack.resume"), h.heading(h.summary()), func() {
		flow.Submit(h.Desk, draft(h.member, api.Resumptions, h.on(reason)))
	}, h.ReasonField(&reason))
}

func (h heldPack) extend() {
	var lastDay api.Day
	h.change(h.T("pack.extend"), "", func(on api.OnPack) outbox.Entry {
		return draft(h.member, api.Extensions, api.Extend{OnPack: on, LastDay: lastDay})
	}, h.DayField(h.T("pack.new_last_day"), &lastDay).Suggest(string(max(h.pack.LastDay, h.Today()).Plus(30))))
}

// counted lists the numbers, from 1, of the pack's items that have a count of visits. A pass has none.
func (h heldPack) counted() []int {
	return kit.Where(flow.Numbers(len(h.pack.Items)), func(n int) bool { return h.pack.Items[n-1].Remaining != nil })
}

// itemField is hidden if the pack has only one item, since HQ then needs no item number.
func (h heldPack) itemField(into *int) *kit.Field {
	return kit.ChoiceField(h.T("field.service"), into, h.counted(), func(n int) string {
		return kit.Join(h.ServiceNames(h.pack.Items[n-1].Services), leftOf(h.Desk, h.pack.Items[n-1]))
	}).Only(len(h.pack.Items) > 1)
}

func (h heldPack) adjust() {
	var request api.Adjust
	var take bool
	h.change(h.T("pack.adjust"), "", func(on api.OnPack) outbox.Entry {
		request.OnPack = on
		if take {
			request.Take = request.Add // the one count field is tied to Add
			request.Add = 0
		}
		return draft(h.member, api.Adjustments, request)
	}, h.itemField(&request.Item), kit.FlagField(h.T("field.change"), &take, h.T("pack.add"), h.T("pack.take")),
		kit.CountField(h.Desk, h.T("field.visits"), &request.Add, 1, api.MaxVisits))
}

func (h heldPack) withOther(title string, then func(api.Card)) {
	h.askOther(title, h.heading(h.summary(), h.T("member.swipe_other")), then)
}

func (h heldPack) transfer(to api.Card) {
	request := api.Transfer{To: to.Number}
	some := h.Switch(h.T("field.visits"), false, h.T("pack.all_left"), h.T("pack.some"),
		h.itemField(&request.Item), kit.CountField(h.Desk, h.T("pack.how_many"), &request.Visits, 1, api.MaxVisits))
	h.change(h.T("pack.transfer"), h.T("pack.to", "Member", flow.Holder(h.Desk, to)), func(on api.OnPack) outbox.Entry {
		request.OnPack = on
		return draft(h.member, api.Transfers, request)
	}, some.Only(len(h.counted()) > 0))
}

func (h heldPack) share(with api.Card) {
	h.change(h.T("pack.share"), h.T("pack.with", "Member", flow.Holder(h.Desk, with)), func(on api.OnPack) outbox.Entry {
		return draft(h.member, api.Shares, api.Share{OnPack: on, With: with.Number})
	})
}

func (h heldPack) unshare(card api.CardNumber) {
	h.change(h.T("entry.unshare", "Card", card), "", func(on api.OnPack) outbox.Entry {
		return draft(h.member, api.Shares, api.Share{OnPack: on, With: card, Stop: true})
	})
}
