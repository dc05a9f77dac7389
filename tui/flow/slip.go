package flow

import (
	"context"
	"strings"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/kit"
	"example.com/punchcard/tui/receipt"
)

// Heading is the top of every slip.
func Heading(d *kit.Desk, branch api.BranchCode) []string {
	return []string{string(d.Cache.Catalogue().Name), d.BranchName(branch)}
}

// MaskedCard hides all but a number's last four digits, because anyone may pick up a discarded slip.
func MaskedCard(number api.CardNumber) api.CardNumber {
	if digits := []rune(number); len(digits) > 4 {
		return "****" + api.CardNumber(digits[len(digits)-4:])
	}
	return number
}

func slipOf(d *kit.Desk, entry outbox.Entry, reprint bool) receipt.Slip {
	handler := handlers[entry.Kind]
	heading := Heading(d, entry.Branch)
	if reprint {
		heading = append(heading, d.T("receipt.copy"))
	}
	card := CardOf(entry)
	if handler.issuedCard == nil { // a new member may have only the slip to tell them their number
		card = MaskedCard(card)
	}
	var coupon api.CouponCode
	if handler.issuedCoupon != nil {
		coupon = handler.issuedCoupon(entry)
	}
	state := []string{StateOf(d, entry)}
	if left := headlineOf(d, entry).sentence; left != "" {
		state = append(state, left)
	}
	if entry.State == outbox.Queued {
		state = append(state, d.T("receipt.unconfirmed"))
	}
	if d.Outbox.Undone(entry.Key) {
		state = append(state, d.T("outcome.undone"))
	}
	return receipt.Slip{Heading: heading, Coupon: coupon, Sections: [][]string{
		append([]string{kit.Join(string(entry.Name), string(card))}, Describe(d, entry)...),
		state,
		{kit.Join(d.Stamp(entry.At), d.StaffName(entry.Cashier())), strings.ReplaceAll(string(entry.Key), "-", "")},
	}}
}

// printSlip prints a slip as soon as the member can leave, if there is a printer.
func (s *Outcome) printSlip() {
	if s.Settings.Printer.Target != "" && handlers[s.entry.Kind].slip == memberGetsSlip && !s.entry.Failed() {
		Print(s.Desk, slipOf(s.Desk, s.entry, false))
	}
}

// Print prints in the background. A failure is only a notice, so a dead printer cannot affect a swipe.
func Print(d *kit.Desk, slip receipt.Slip) {
	printer := d.Settings.Printer
	kit.Attempt(d, func(ctx context.Context) error { return printer.Print(ctx, slip) }, func(err error) {
		if err != nil {
			d.Notice = d.T("receipt.failed")
		}
	})
}

// showReceipt reads the entry again each time that it is drawn, because it may be confirmed meanwhile.
func showReceipt(d *kit.Desk, key api.Key) {
	slip := func(reprint bool) receipt.Slip {
		entry, _ := d.Outbox.Entry(key)
		return slipOf(d, entry, reprint)
	}
	d.Read(func(p *kit.Page) {
		p.Title(d.T("receipt.title"))
		p.Lines = append(p.Lines, slip(false).Lines(d.Settings.Printer.Paper)...)
	}, func() (actions []kit.Action) {
		if d.Settings.Printer.Target != "" {
			actions = append(actions, kit.Action{Key: "f3", Label: d.T("receipt.reprint"), Do: func() { Print(d, slip(true)) }})
		}
		save := func() { SaveText(d, "receipts", string(key), slip(false).Text(d.Settings.Printer.Paper)) }
		return append(actions, kit.Action{Key: "f4", Label: d.T("receipt.save"), Do: save})
	})
}
