// Package opening holds the rules for balances that come from another system.
package opening

import (
	"cmp"
	"fmt"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
)

// maxKey is the longest key that an import may have. A new member's id is that key, a colon and their
// line, and must still be a valid key.
const maxKey = 120

// An account is one member of an import, and what is to be done for them.
type account struct {
	api.Opening
	holder  ledger.MemberID // zero if the card is new
	person  ledger.Claim
	series  series
	last    int // the highest number in the series
	steps   []step
	refusal api.Code
}

// Import opens what is new, and leaves alone what is as it was imported before.
func Import(d *ledger.Draft, request api.Import) (api.Imported, error) {
	result := api.Imported{Verdict: d.Op.Verdict(), Outcomes: map[api.ImportOutcome]int{}}
	if len(d.Op.Key) > maxKey {
		return result, api.BadField(api.KeyHeader, "of an import may have %d characters", maxKey)
	}
	// All is read before anything is written, since a draft's look-ups go through all that it has written.
	accounts := make([]account, len(request.Members))
	for i, member := range request.Members {
		accounts[i] = compare(d, request, member)
	}
	w := writer{d, map[series]int{}}
	for line, a := range accounts {
		d.Line = line
		if a.refusal != "" {
			refusal := api.NewProblem(a.refusal, "%s", api.Meanings[a.refusal].Text)
			refusal.Field = fmt.Sprintf("members[%d].card", line)
			return result, refusal
		}
		if !request.Reverse {
			a.holder = admit(d, a)
		}
		for _, step := range a.steps {
			result.Outcomes[step.outcome]++
			if err := w.apply(a, step); err != nil {
				return result, err
			}
		}
	}
	result.NewMembers = len(d.Effects.Members)
	return result, nil
}

// Preview is what [Import] would do.
func Preview(d *ledger.Draft, request api.Import) (preview api.ImportPreview) {
	for _, member := range request.Members {
		a := compare(d, request, member)
		found := api.OpeningPreview{New: a.holder == 0 && !request.Reverse, Refusal: a.refusal}
		for _, step := range a.steps {
			found.Changes = append(found.Changes, step.describe())
		}
		found.HoldsMore = slices.ContainsFunc(
			d.LotsOf(a.holder, ledger.Visits, ledger.Pass, ledger.Money, ledger.Points),
			func(lot ledger.Lot) bool { return !imported(lot) },
		)
		preview.Members = append(preview.Members, found)
	}
	return preview
}

// personClaim is held by the first import of a name under a card number. It stores only
// a digest of the two, so that a member can be erased.
func personClaim(d *ledger.Draft, member api.Opening) ledger.ClaimKey {
	return ledger.ClaimKey{Kind: ledger.OnImport, Ref: digest(d, fmt.Sprintln("person", member.Card.Unpadded(), member.Name.Folded()))}
}

func digest(d *ledger.Draft, text string) string { return string(d.Seed.Derive(text))[:16] }

// admit returns the card's holder, and adds a member if the card is new.
func admit(d *ledger.Draft, a account) ledger.MemberID {
	if a.person.Turn == 0 {
		d.Take(d.Claim(a.person.ClaimKey))
	}
	if a.holder != 0 {
		return a.holder
	}
	return d.AddMember(ledger.NewMember{
		NewMember: api.NewMember{Card: a.Card, Name: cmp.Or(a.Name, api.Name(a.Card)), Phone: a.Phone},
		Key:       api.Key(fmt.Sprint(d.Op.Key, ":", d.Line+1)),
	})
}
