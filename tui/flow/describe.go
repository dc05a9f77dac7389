package flow

import (
	"encoding/json"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/kit"
)

// StateOf is an entry's state in a word.
func StateOf(d *kit.Desk, entry outbox.Entry) string {
	if isDuplicate(entry) && !handlers[entry.Kind].actsEvenIfDuplicate {
		return d.T("state.duplicate")
	}
	return d.T("state." + string(entry.State))
}

// isDuplicate reports whether HQ answered that the entry's service order had been charged already.
func isDuplicate(entry outbox.Entry) bool {
	var verdict api.Verdict
	_ = json.Unmarshal(entry.Result, &verdict) // there is none until the entry is confirmed
	return verdict.Duplicate
}

// CardOf is an entry's card. For a new member who brought none, it is the one that HQ issued.
func CardOf(entry outbox.Entry) api.CardNumber {
	issuedCard := handlers[entry.Kind].issuedCard
	if entry.Card == "" && issuedCard != nil {
		return issuedCard(entry)
	}
	return entry.Card
}

// Describe says what an entry asked for. The first line can stand alone.
func Describe(d *kit.Desk, entry outbox.Entry) []string {
	describe := handlers[entry.Kind].describe
	if describe == nil { // a newer HQ may list a review of a kind that this desk does not know
		return []string{d.T("entry.review")}
	}
	lines := describe(d, entry)
	var request struct{ Reason api.Name }
	_ = json.Unmarshal([]byte(entry.Body), &request) // most requests have no reason
	if request.Reason != "" {
		lines = append(lines, d.T("entry.reason", "Reason", request.Reason))
	}
	return kit.Filled(lines...)
}

// headlineOf is empty until the entry is confirmed.
func headlineOf(d *kit.Desk, entry outbox.Entry) headline {
	afterwards := handlers[entry.Kind].afterwards
	if afterwards == nil || entry.State != outbox.Confirmed {
		return headline{}
	}
	return afterwards(d, entry)
}

// Refusal explains a problem, and then names the redemptions that are in the way.
func Refusal(d *kit.Desk, problem *api.Problem) []string {
	const shown = 4
	lines := []string{d.Explain(problem)}
	var id string
	switch problem.Code {
	case api.OrderReversed:
		id = "repeat.reversed"
	case api.ChargedTwice:
		id = "repeat.also"
	case api.ReviewEnded, api.AlreadyReversed:
		id = "repeat.ended"
	default:
		id = "repeat.earlier"
	}
	for _, earlier := range problem.Earlier[:min(shown, len(problem.Earlier))] {
		lines = append(lines, d.T(id, "Time", d.When(earlier.At, d.Outbox.Now()), "Branch", d.BranchName(earlier.Branch)))
	}
	if len(problem.Earlier) > shown {
		lines = append(lines, d.T("repeat.more", "N", len(problem.Earlier)-shown))
	}
	return lines
}
