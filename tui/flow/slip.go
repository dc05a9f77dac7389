package flow

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/kit"
	"example.com/punchcard/tui/receipt"
)

// slipOf masks the name and the card, since slips end up in bins.
func slipOf(d *kit.Desk, entry outbox.Entry, reprint bool) receipt.Slip {
	heading := []string{string(d.Cache.Catalogue().Name), d.BranchName(entry.Branch)}
	if reprint {
		heading = append(heading, d.T("receipt.copy"))
	}
	card := []rune(CardOf(entry))
	if entry.Kind != api.Members.Kind && len(card) > 4 {
		card = append([]rune("****"), card[len(card)-4:]...)
	}
	state := []string{StateOf(d, entry)}
	if _, left := visitsLeft(d, entry); left != "" {
		state = append(state, left)
	}
	if entry.State == outbox.Queued {
		state = append(state, d.T("receipt.unconfirmed"))
	}
	if d.Outbox.Undone(entry.Key) {
		state = append(state, d.T("outcome.undone"))
	}
	return receipt.Slip{Heading: heading, Sections: [][]string{
		append([]string{kit.Join(string(entry.Name), string(card))}, Describe(d, entry)...),
		state,
		{kit.Join(d.Stamp(entry.At), d.StaffName(entry.Cashier())), strings.ReplaceAll(string(entry.Key), "-", "")},
	}}
}

// printFirst prints a slip as soon as the member can leave, if there is a printer.
func (s *Outcome) printFirst() {
	forMember := s.entry.Kind != api.Performers.Kind && s.entry.Kind != api.Resolutions.Kind && s.entry.Kind != api.ReviewCharges.Kind
	if s.Settings.Printer.Target != "" && forMember && !s.entry.Failed() {
		Print(s.Desk, slipOf(s.Desk, s.entry, false))
	}
}

// Print has no way back to the outbox, so a dead printer cannot touch a swipe.
func Print(d *kit.Desk, slip receipt.Slip) {
	printer := d.Settings.Printer
	kit.Background(
		d,
		func(ctx context.Context) (struct{}, error) { return struct{}{}, printer.Print(ctx, slip) },
		func(_ struct{}, err error) {
			if err != nil {
				d.Notice = d.T("receipt.failed")
			}
		},
	)
}

type receiptScreen struct {
	kit.Base
	entry  outbox.Entry
	scroll int
}

func (s *receiptScreen) Refresh() { s.entry, _ = s.Outbox.Entry(s.entry.Key) }

func (s *receiptScreen) Input(key tea.KeyPressMsg) {
	s.scroll = max(0, s.scroll+map[string]int{"up": -1, "down": 1}[key.String()])
}

func (s *receiptScreen) Actions() []kit.Action {
	actions := []kit.Action{{Key: "f4", Label: s.T("receipt.save"), Do: s.save}, s.BackAction()}
	if s.Settings.Printer.Target == "" {
		return actions
	}
	return append(
		[]kit.Action{{Key: "f3", Label: s.T("receipt.reprint"), Do: func() { Print(s.Desk, slipOf(s.Desk, s.entry, true)) }}},
		actions...)
}

func (s *receiptScreen) save() {
	path := filepath.Join(s.Dir, "receipts", string(s.entry.Key)+".txt")
	text := slipOf(s.Desk, s.entry, false).Text(s.Settings.Printer.Paper)
	kit.Background(s.Desk, func(context.Context) (struct{}, error) {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return struct{}{}, err
		}
		return struct{}{}, os.WriteFile(path, text, 0o600)
	}, func(_ struct{}, err error) {
		if s.Notice = s.T("receipt.saved", "Path", path); err != nil {
			s.Notice = s.T("error.file")
		}
	})
}

func (s *receiptScreen) Draw(p *kit.Page) {
	p.Title(s.T("receipt.title"))
	lines := slipOf(s.Desk, s.entry, false).Lines(s.Settings.Printer.Paper)
	s.scroll = max(0, min(s.scroll, len(lines)-p.Room()))
	p.Lines = append(p.Lines, lines[s.scroll:]...)
}
