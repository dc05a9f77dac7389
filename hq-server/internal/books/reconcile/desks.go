package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// OwnDay lists the calling desk's operations of a day that moved value. The desk checks that its
// outbox has them all.
func OwnDay(r store.Reading, query api.OwnDayQuery) (api.OwnDay, error) {
	rows, err := db.All(r.Tx, func(op *ledger.Operation) []any { return []any{&op.ID, &op.Key} }, `
		SELECT id, key FROM operations WHERE source = 'desk' AND day = $1 AND token_id = $2 AND id > $3
			AND (EXISTS (SELECT 1 FROM entries WHERE operation_id = id) OR EXISTS (SELECT 1 FROM takings WHERE operation_id = id))
		ORDER BY id LIMIT $4`, query.Day, r.Actor.Token, query.After.Position(), store.PageSize+1)
	page := store.PageOf(rows, func(op ledger.Operation) (api.Key, int64) { return op.Key, int64(op.ID) })
	return api.OwnDay{Page: page, From: r.Calendar.End(query.Day.Plus(-1)), Until: r.Calendar.End(query.Day)}, err
}

var statuses = db.NewLookup(`SELECT status FROM operations WHERE key = $1`,
	func(key api.Key) []any { return []any{key} }, func(status *int) []any { return []any{status} })

// Compare looks up each key that a desk could not match, and stores how its record of the day stands.
func Compare(ctx context.Context, database *db.DB, desk ledger.TokenID, result api.DeskDay, record api.DeskRecord) (api.DeskDay, error) {
	result.Day = record.Day
	result.Matched = record.Matched
	result.Queued = record.Queued
	result.Mismatches = []api.Mismatch{}
	err := database.Write(ctx, func(tx *db.Tx) error {
		mismatches, err := mismatchesOf(tx, record)
		if err != nil {
			return err
		}
		var last api.DeskDay
		if _, err := tx.Get(deskDayFields(&last), deskDay, record.Day, desk); err != nil {
			return err
		}
		for _, mismatch := range mismatches {
			// One that a manager has accepted stays accepted.
			accepted := mismatch
			accepted.Accepted = true
			mismatch.Accepted = slices.Contains(last.Mismatches, accepted)
			result.Mismatches = append(result.Mismatches, mismatch)
		}
		return saveDeskDay(tx, desk, result)
	})
	if err != nil {
		return result, fmt.Errorf("comparing a desk's record of %s: %w", record.Day, err)
	}
	return result, nil
}

// mismatchesOf lists the keys of a desk's record that HQ has another outcome for.
func mismatchesOf(tx *db.Tx, record api.DeskRecord) (mismatches []api.Mismatch, err error) {
	atHQ := map[api.Key]api.Outcome{}
	err = tx.Run(statuses.Of(slices.Concat(record.Confirmed, record.Failed, record.Absent), func(key api.Key, status int) {
		atHQ[key] = api.WasAccepted
		if status == http.StatusConflict {
			atHQ[key] = api.WasRefused
		}
	}))
	if err != nil {
		return nil, err
	}
	atDesk := map[api.Outcome][]api.Key{api.WasAccepted: record.Confirmed, api.WasRefused: record.Failed, api.IsAbsent: record.Absent}
	for outcome, keys := range atDesk {
		for _, key := range keys {
			mismatch := api.Mismatch{ID: key, Desk: outcome, HQ: cmp.Or(atHQ[key], api.IsAbsent)}
			if mismatch.Desk != mismatch.HQ {
				mismatches = append(mismatches, mismatch)
			}
		}
	}
	slices.SortFunc(mismatches, func(a, b api.Mismatch) int { return cmp.Compare(a.ID, b.ID) })
	return mismatches, nil
}

const deskDay = `SELECT fields FROM desk_days WHERE day = $1 AND token_id = $2`

func standing(m api.Mismatch) bool { return !m.Accepted }

func saveDeskDay(tx *db.Tx, desk ledger.TokenID, day api.DeskDay) error {
	return tx.Exec(`INSERT INTO desk_days VALUES ($1, $2, $3, $4) ON CONFLICT (day, token_id) DO UPDATE SET differs = $3, fields = $4`,
		day.Day, desk, slices.ContainsFunc(day.Mismatches, standing), db.JSON{Of: day})
}

func deskDayFields(d *api.DeskDay) []any { return []any{&db.JSON{Of: d}} }

// DeskDays is how each desk's record of a day compared with HQ's, at one branch, or at all branches
// for zero.
func DeskDays(r store.Reading, day api.Day, branch ledger.BranchID) ([]api.DeskDay, error) {
	days, err := db.All(r.Tx, deskDayFields, `SELECT fields FROM desk_days WHERE day = $1 ORDER BY token_id`, day)
	return slices.DeleteFunc(days, func(d api.DeskDay) bool { return branch != 0 && branchOf(r.Catalogue, d.Desk) != branch }), err
}

func branchOf(c *ledger.Catalogue, desk api.TokenName) ledger.BranchID {
	return c.Branches.ID(c.Tokens.Get(c.Tokens.ID(desk)).Branch)
}

// checkDesks lists the mismatches that no manager has accepted. A difference needs two
// figures, so the side that has the operation as accepted counts 1, and the other 0.
func (f *findings) checkDesks(r store.Reading) error {
	days, err := db.All(r.Tx, deskDayFields, `SELECT fields FROM desk_days WHERE differs ORDER BY day, token_id`)
	if err != nil {
		return fmt.Errorf("reading the desks' records: %w", err)
	}
	count := map[api.Outcome]int64{api.WasAccepted: 1}
	for _, day := range days {
		for _, m := range day.Mismatches {
			if standing(m) {
				f.add(finding{Difference: api.Difference{
					Figure:   fmt.Sprintf("%s at HQ, %s at the desk", m.HQ, m.Desk),
					Subject:  fmt.Sprintf("operation %s of desk %s on %s", m.ID, day.Desk, day.Day),
					Stored:   count[m.HQ],
					Computed: count[m.Desk],
					Branch:   r.Branches.Get(branchOf(r.Catalogue, day.Desk)).Code,
					Repair:   &api.Damage{Desk: day.Desk, Day: day.Day},
				}})
			}
		}
	}
	return nil
}
