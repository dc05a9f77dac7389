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

// redeem is the cashier's one key press. Online, HQ is the judge of everything.
// What the desk asks first is what HQ cannot know yet, or cannot be asked.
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
	if s.done.Chosen > 0 {
		swipe.Performer = s.performers[s.done.Chosen-1].Code
	}
	if limit := s.Cache.Catalogue().Settings.UnconfirmedPerCard; limit > 0 && s.queuedSwipes >= limit {
		s.Notice = s.T("redeem.capped", "N", s.queuedSwipes)
		s.Bell()
		return
	}
	repeats := s.repeats(swipe.Service)
	swipe.Again = flow.Shown(repeats)
	record := func() {
		s.Home()
		swipe.When = s.Now()
		flow.Submit(s.Desk, flow.Draft(s.Desk, api.Redemptions, swipe, swipe.Who, s.card.Name))
	}
	doubts := flow.Refusal(s.Desk, repeats)[1:]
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

// repeats is this desk's own recent swipes of the service, as HQ would list them.
func (s *memberScreen) repeats(service api.ServiceCode) *api.Problem {
	repeats := &api.Problem{Code: api.PossibleRepeat}
	for _, entry := range flow.EntriesAbout(s.Desk, s.card) {
		swipe, visit, is := outbox.Read(entry, api.Redemptions)
		hqWillNotSay := entry.State == outbox.Queued || (entry.State == outbox.Confirmed && (s.source != fromHQ || !s.Reachable()))
		if is && hqWillNotSay && swipe.Service == service && entry.At.Apart(s.Outbox.Now()) <= api.RepeatWindow &&
			!s.Outbox.Undone(entry.Key) {
			repeats.Earlier = append(
				repeats.Earlier,
				api.Earlier{ID: cmp.Or(visit.Original, entry.Key), At: entry.At, Branch: entry.Branch},
			)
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
