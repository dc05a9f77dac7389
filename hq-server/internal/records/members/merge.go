package members

import (
	"cmp"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/store"
)

// Merge makes two records of one person into one. No value moves, so it writes no entries: the lots
// keep their history, and only change their member. Claims and counters can never be changed, so they
// keep the old member's id. The surviving record lists that id in Former, and the rules look under
// both.
func Merge(e store.Edit, request api.Merge) (api.Saved, error) {
	from, err := find(e, request.Card)
	if err != nil {
		return api.Saved{}, err
	}
	into, err := find(e, request.Into)
	if err != nil {
		return api.Saved{}, err
	}
	if from.ID == into.ID {
		return api.Saved{}, api.NewProblem(api.SameMember, "both cards are one member's already")
	}
	// The surviving record takes over the PIN if it has none. Otherwise merging would be a way to
	// remove a PIN.
	const inheritPIN = `UPDATE members SET pin_hash = (SELECT pin_hash FROM members WHERE id = $1) WHERE id = $2 AND pin_hash = ''`
	steps := []db.Step{
		audited(e, request),
		db.Statement(inheritPIN, from.ID, into.ID),
		db.Statement(`UPDATE cards SET member_id = $2 WHERE member_id = $1`, from.ID, into.ID),
		db.Statement(`UPDATE lots SET member_id = $2 WHERE member_id = $1`, from.ID, into.ID),
		db.Statement(`UPDATE redemptions SET member_id = $2 WHERE member_id = $1`, from.ID, into.ID),
	}
	for _, id := range append(from.Former, from.ID) {
		into.Former = append(into.Former, id)
		steps = append(steps, db.Statement(`UPDATE members SET merged_into = $2, pin_hash = '' WHERE id = $1`, id, into.ID))
	}
	steps = append(steps, StoreDetails(from.ID, api.NewMember{}, e.Op.ID)...)
	steps = append(steps, db.Statement(`UPDATE members SET former = $2 WHERE id = $1`, into.ID, db.JSON{Of: into.Former}))
	into.details.Phone = cmp.Or(into.details.Phone, from.details.Phone)
	return into.save(e, steps...)
}
