package flow

import (
	"slices"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/kit"
)

// Sell submits a sale. It asks for the member's PIN if they have one and pay from their wallet,
// and for a manager's if there is a discount. Offline no PIN can be checked, so a
// discount goes through and HQ flags it.
func Sell(d *kit.Desk, sale api.Sell, name api.Name, hasPIN bool) {
	key := client.NewKey()
	submit := func(given api.Consented) {
		sale.Consent = given.Consent
		if sale.NeedsHQ() && !d.Reachable() {
			d.Notice = d.T("till.needs_hq")
		} else {
			submitSale(d, key, sale, name)
		}
	}
	if !hasPIN || paidWith(sale, api.WithWallet) == 0 {
		submit(api.Consented{})
		return
	}
	ask := api.AskConsent{Card: sale.Card, Operation: key}
	pin := d.PINField(d.T("field.pin"), &ask.PIN)
	form := d.NewForm(d.T("pin.title"), d.T("key.confirm"), pin)
	form.Lines = []string{d.T("pin.ask", "Name", name, "Amount", d.Money(paidWith(sale, api.WithWallet)))}
	form.Submit = func() {
		pin.Suggest("")
		kit.Ask(d, kit.Patiently, api.Consents, ask, Await(form, submit))
	}
	d.Open(form)
}

func submitSale(d *kit.Desk, key api.Key, sale api.Sell, name api.Name) {
	if sale.At == nil {
		sale.When = d.Now()
	}
	sale.Offline = !d.Reachable()
	draft := Draft(d, api.Sales, sale, sale.Who, name)
	draft.Key = key
	draft.At = *sale.At
	if draft.Who == (api.Who{}) {
		// The outbox keeps entries in order by member. Giving a walk-in one makes sure that an undo is sent after its sale.
		draft.Member = key
	}
	discounted := sale.Reason != ""
	if discounted && !sale.Offline && !d.IsManager() {
		approveDraft(d, draft, nil)
	} else {
		Submit(d, draft)
	}
}

func paidWith(sale api.Sell, methods ...api.Method) (amount api.Money) {
	for _, payment := range sale.Pay {
		if slices.Contains(methods, payment.With) {
			amount += payment.Amount
		}
	}
	return amount
}

// PaymentInDoubt reports whether an entry pays from a wallet or with points and is still
// queued. HQ may have taken the money or not, and the desk cannot tell.
func PaymentInDoubt(d *kit.Desk, entry outbox.Entry) bool {
	if entry.State != outbox.Queued {
		return false
	}
	return Spends(entry) && !d.Outbox.Undone(entry.Key)
}

// Spends reports whether an entry is a sale that is paid, at least in part, from a wallet or with points.
func Spends(entry outbox.Entry) bool {
	sale, _ := saleOf(entry)
	return sale.Spends()
}

// payAnotherWay replaces a sale whose payment is in doubt with the same sale, paid by cash
// or the like in place of the wallet and points. The replacement is one operation, so the
// member pays once whatever became of the first. It keeps the first sale's time, and HQ then
// lets any cashier at this desk make it, however long they have waited.
func payAnotherWay(d *kit.Desk, entry outbox.Entry, name api.Name) {
	sale, _ := saleOf(entry)
	instead := api.Payment{Amount: paidWith(sale, api.WithWallet, api.WithPoints)}
	lines := []string{kit.Join(string(name), string(entry.Card)), d.T("unsettled.take", "Amount", d.Money(instead.Amount))}
	form := d.Fill(d.T("unsettled.another_way"), lines, func() {
		closeOutcome(d)
		sale.Pay = append(kit.Where(sale.Pay, func(p api.Payment) bool { return p.With.Outside() }), instead)
		sale.Consent = ""
		sale.Replaces = entry.Key
		submitSale(d, client.NewKey(), sale, name)
	}, MethodField(d, &instead.With))
	form.Verb = d.T("sell.verb")
}
