package flow

import (
	"context"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/intent"
	"example.com/punchcard/tui/kit"
)

type phase int

const (
	saving phase = iota
	notSaved
	sending
	// waiting means that a payment from a wallet or points has no verdict yet, so the member must stay at the counter.
	waiting
	// watched means that the verdict came while the member was at the counter.
	watched
	// recorded means that the cashier was told "queued", or is looking back.
	recorded
)

// An Outcome shows one entry: confirmed, refused or queued.
type Outcome struct {
	kit.Base
	entry outbox.Entry
	name  api.Name // in full; the outbox stores it masked
	phase phase
}

// Show opens an entry that was submitted earlier.
func Show(d *kit.Desk, entry outbox.Entry) {
	d.Open(&Outcome{Base: kit.Base{Desk: d}, entry: entry, name: entry.Name, phase: recorded})
}

// Start implements [kit.Screen].
func (s *Outcome) Start() { s.Refresh() }

// Refresh implements [kit.Screen].
func (s *Outcome) Refresh() {
	entry, saved := s.Outbox.Entry(s.entry.Key)
	if !saved || s.phase == saving {
		return
	}
	justDecided := entry.State != s.entry.State && entry.State != outbox.Queued
	s.entry = entry
	if !justDecided {
		return
	}
	s.Cache.Wake()
	if entry.Failed() {
		s.Bell()
	}
	if s.phase == sending || s.phase == waiting {
		s.phase = watched
		s.printSlip()
	}
}

// stopWaiting tells the cashier "queued" if there is still no verdict. The member can then
// leave, so a later refusal goes to a manager. Only a payment that is in doubt keeps them waiting.
func (s *Outcome) stopWaiting() {
	s.Refresh()
	if s.phase != sending {
		return
	}
	if s.IsOpen(s) && PaymentInDoubt(s.Desk, s.entry) {
		s.phase = waiting
		s.Bell()
		return
	}
	s.phase = recorded
	s.Outbox.Leave(s.entry.Key)
	s.printSlip()
}

// Leave implements [kit.Screen].
func (s *Outcome) Leave() {
	if s.phase != watched || s.entry.Review != outbox.ReviewAcknowledged {
		s.Outbox.Leave(s.entry.Key)
	}
}

// NotSaved reports that the entry could not be saved, so that only this screen knows of it.
func (s *Outcome) NotSaved() bool { return s.phase == notSaved }

// canAcknowledge reports whether the entry was refused with the member still at the counter,
// so that the cashier can deal with it and no manager needs to.
func (s *Outcome) canAcknowledge() bool {
	return s.phase == watched && s.entry.State == outbox.Refused && s.Outbox.Attended(s.entry.Key)
}

// done closes the screen. Pressing a key on a refusal is what acknowledges it.
func (s *Outcome) done() {
	if s.canAcknowledge() {
		key := s.entry.Key
		s.entry.Review = outbox.ReviewAcknowledged
		// If this cannot be stored, the manager gets a review that was not needed.
		kit.Attempt(s.Desk, func(context.Context) error { return s.Outbox.Acknowledge(key) }, func(error) {})
	}
	s.MarkRead(s)
	s.Back()
}

// Actions implements [kit.Screen].
func (s *Outcome) Actions() []kit.Action {
	actions := []kit.Action{{Key: "enter", Label: s.T("key.done"), Do: s.done}, kit.Harmless("esc", "", s.done)}
	if s.canAcknowledge() || s.phase == notSaved {
		// No manager will hear of this once the screen is closed, whichever key closes it.
		actions[0].Care = intent.Acknowledges
		actions[1].Care = intent.Acknowledges
	}
	switch {
	case s.phase == saving || s.phase == sending:
		return nil
	case s.canAcknowledge() && s.offersAgain():
		actions[0].Label = s.T("repeat.no")
		return append(actions, kit.Action{Key: "f3", Label: s.T("repeat.yes"), Care: intent.Acknowledges, Do: func() {
			s.done()
			again(s.Desk, s.entry, s.name)
		}})
	case s.canAcknowledge() && s.entry.Problem.Code == api.NeedsManager:
		return append(actions, kit.Action{Key: "f3", Label: s.T("approve.title"), Care: intent.Acknowledges, Do: func() {
			s.done()
			op := client.Operation{Key: client.NewKey(), Kind: s.entry.Kind, Body: s.entry.Body}
			approveDraft(s.Desk, outbox.Entry{Operation: op, Who: s.entry.Who, Name: s.name, At: s.entry.At}, nil)
		}})
	case s.phase == notSaved || s.entry.Failed():
		return actions
	case PaymentInDoubt(s.Desk, s.entry): // Enter does nothing here, because cashiers press it from habit
		return []kit.Action{
			{Key: "f3", Label: s.T("unsettled.another_way"), Do: func() { payAnotherWay(s.Desk, s.entry, s.name) }},
			{Key: "f4", Label: s.T("undo.title"), Do: func() { Undo(s.Desk, s.entry, s.name) }},
			{Key: "esc", Label: s.T("key.back"), Do: s.done},
		}
	}
	actions = append(actions, kit.Harmless("f3", s.T("receipt.title"), func() { showReceipt(s.Desk, s.entry.Key) }))
	return append(actions, corrections(s.Desk, s.entry, s.name)...)
}

func (s *Outcome) offersAgain() bool {
	code := s.entry.Problem.Code
	mayBeMeant := code == api.PossibleRepeat || code == api.OrderReversed
	return mayBeMeant && handlers[s.entry.Kind].again != nil
}

// Draw implements [kit.Screen].
func (s *Outcome) Draw(p *kit.Page) {
	entry := s.entry
	var advice []string
	switch {
	case s.phase == notSaved:
		p.Banner(kit.Cross, s.T("state.not_saved"), "", "")
		advice = []string{s.T("outcome.not_saved")}
	case s.phase == saving || s.phase == sending:
		p.Banner(kit.Dots, s.T("state.sending"), "", "")
	case PaymentInDoubt(s.Desk, entry):
		p.Banner(kit.Hourglass, s.T("state.unsettled"), "", s.T("outcome.unconfirmed"))
		advice = []string{s.T("unsettled.advice")}
	case entry.State == outbox.Queued:
		p.Banner(kit.Hourglass, s.T("state.queued"), "", s.T("outcome.unconfirmed"))
		advice = []string{s.T("outcome.queued")}
	case entry.Failed():
		p.Banner(kit.Cross, StateOf(s.Desk, entry), "", s.T("outcome.nothing_taken"))
		advice = s.adviceOnFailure()
	default:
		left := headlineOf(s.Desk, entry)
		p.Banner(kit.Tick, StateOf(s.Desk, entry), left.number, left.sentence)
	}
	for _, line := range advice {
		p.Text(kit.Strong, line)
	}
	if len(advice) > 0 {
		p.Gap()
	}
	p.Line(kit.Join(string(s.name), string(CardOf(entry)), s.When(entry.At, s.Outbox.Now())))
	p.Line(Describe(s.Desk, entry)...)
	if s.Outbox.Undone(entry.Key) {
		p.Warn(s.T("outcome.undone"))
	}
}

func (s *Outcome) adviceOnFailure() []string {
	advice := Refusal(s.Desk, s.entry.Problem)
	if s.entry.NotRefilled {
		advice = append(advice, s.T("restore.was_confirmed"))
	}
	goesToManager := s.entry.Review != "" && s.entry.Review != outbox.ReviewAcknowledged
	switch {
	case s.canAcknowledge() && s.offersAgain():
		// The question takes the place of the first line, which explains the refusal.
		return append(advice[1:], s.T("repeat.question"))
	case !s.canAcknowledge() && goesToManager:
		return append(advice, s.T("outcome.for_manager"))
	default:
		return advice
	}
}
