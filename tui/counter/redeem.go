package counter

import (
	"cmp"
	"strconv"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/estimate"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
)

// redeem is the cashier's one key press. HQ decides whether the visit is allowed. The desk
// asks a question first only where HQ cannot: about a repeat of a swipe that is still queued,
// or, while offline, about a pack that looks empty.
func (s *memberScreen) redeem(chosen estimate.Offer) {
	visits, err := strconv.Atoi(s.visits.Value())
	if err != nil || visits < 1 {
		s.Notice = s.T("error.visits")
		s.fields.Focus = 0
		return
	}
	swipe := api.Redeem{
		Who: flow.WhoIs(s.card), Where: s.Here(), Service: chosen.Service, Count: api.Visits(visits),
		Order: api.Order(s.order.Value()),
	}
	if s.performer.Chosen > 0 {
		swipe.Performer = s.performers[s.performer.Chosen-1].Code
	}
	limit := s.Cache.Catalogue().Settings.UnconfirmedPerCard
	if limit > 0 && s.queuedSwipes >= limit {
		s.Complain(s.T("redeem.capped", "N", s.queuedSwipes))
		return
	}
	repeats := s.repeats(swipe.Service)
	swipe.Again = flow.EarlierIDs(repeats)
	record := func() {
		s.Home()
		swipe.When = s.Now()
		flow.Submit(s.Desk, flow.Draft(s.Desk, api.Redemptions, swipe, swipe.Who, s.card.Name))
	}
	doubts := flow.Refusal(s.Desk, repeats)[1:] // only the lines that list the earlier swipes
	if s.source == fromCache && !chosen.Covers(swipe.Count) {
		doubts = append(doubts, s.T("redeem.looks_empty", "Service", s.ServiceName(chosen.Service), "N", chosen.Left))
	}
	switch {
	case len(doubts) == 0:
		record()
	case len(repeats.Earlier) > 0:
		s.Choose(s.T("repeat.question"), doubts, kit.Decline(s.T("repeat.no"), s.Home), kit.Answer(s.T("repeat.yes"), record))
	default:
		s.Choose(s.T("redeem.anyway_question"), doubts, kit.Answer(s.T("repeat.no"), nil), kit.Answer(s.T("redeem.anyway"), record))
	}
}

// repeats lists this desk's recent swipes of the service that HQ cannot warn of, in the form of HQ's refusal.
func (s *memberScreen) repeats(service api.ServiceCode) *api.Problem {
	repeats := &api.Problem{Code: api.PossibleRepeat}
	hqIsAnswering := s.member().upToDate()
	for _, entry := range flow.EntriesAbout(s.Desk, s.card) {
		swipe, visit, isSwipe := outbox.Read(entry, api.Redemptions)
		if !isSwipe || swipe.Service != service || s.Outbox.Undone(entry.Key) {
			continue
		}
		recent := entry.At.Apart(s.Outbox.Now()) <= api.RepeatWindow
		hqCannotWarn := entry.State == outbox.Queued || (entry.State == outbox.Confirmed && !hqIsAnswering)
		if recent && hqCannotWarn {
			earlier := api.Earlier{ID: cmp.Or(visit.Original, entry.Key), At: entry.At, Branch: entry.Branch}
			repeats.Earlier = append(repeats.Earlier, earlier)
		}
	}
	return repeats
}

// countQueuedSwipes counts the member's swipes that wait for HQ, leaving out those that have been undone.
func countQueuedSwipes(d *kit.Desk, card api.Card) (count int) {
	for _, entry := range flow.EntriesAbout(d, card) {
		if entry.State == outbox.Queued && entry.Kind == api.Redemptions.Kind && !d.Outbox.Undone(entry.Key) {
			count++
		}
	}
	return count
}
