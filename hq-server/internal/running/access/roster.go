package access

import (
	"maps"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
)

// A Roster is who has access, as one moment of the ledger has it, and since when.
// The desks keep it as an [api.Word], so that a restore cannot let back in whom HQ has shut out.
type Roster struct {
	Tokens map[api.TokenName]tokenRow `json:"tokens"`
	Staff  map[api.StaffCode]staffRow `json:"staff"`
	// Recovered is when the ledger's last recovery began.
	Recovered api.Instant `json:"recovered,omitempty"`
}

func newRoster() Roster {
	return Roster{Tokens: map[api.TokenName]tokenRow{}, Staff: map[api.StaffCode]staffRow{}}
}

type tokenRow struct {
	api.Token
	Hash    string      `json:"hash"`
	Changed api.Instant `json:"changed"`
}

// A staffRow has a time for each thing that gives access. Otherwise an owner who put
// someone's branches right after a restore would cancel the news that they had left.
type staffRow struct {
	api.Staff
	PINHash string       `json:"pin_hash"`
	Changed staffChanges `json:"changed"`
}

type staffChanges struct{ PIN, Left, Role, Branches api.Instant }

func (c staffChanges) latest() api.Instant { return max(c.PIN, c.Left, c.Role, c.Branches) }

// updatedBy is the row with each part that the other has had changed later, and whether that made any difference.
func (r staffRow) updatedBy(other staffRow) (updated staffRow, differs bool) {
	updated = r
	if other.Changed.PIN > r.Changed.PIN {
		updated.PINHash = other.PINHash
		updated.Changed.PIN = other.Changed.PIN
	}
	if other.Changed.Left > r.Changed.Left {
		updated.Left = other.Left
		updated.Changed.Left = other.Changed.Left
	}
	if other.Changed.Role > r.Changed.Role {
		updated.Role = other.Role
		updated.Changed.Role = other.Changed.Role
	}
	if other.Changed.Branches > r.Changed.Branches {
		updated.Branches = other.Branches
		updated.Changed.Branches = other.Changed.Branches
	}
	same := updated.PINHash == r.PINHash && updated.Left == r.Left && updated.Role == r.Role && slices.Equal(updated.Branches, r.Branches)
	return updated, !same
}

// stamp is the step that notes when something was changed. The time always moves forward, whatever HQ's clock does.
func stamp(table, column string, id int64, now api.Instant) db.Step {
	later := `CASE WHEN ` + column + ` < $2 THEN $2 ELSE ` + column + ` + 1 END`
	return db.Statement(`UPDATE `+table+` SET `+column+` = `+later+` WHERE id = $1`, id, now)
}

// stampStaff is the steps that note what a form changes.
func stampStaff(id int64, was api.Staff, form api.StaffForm, now api.Instant) (steps []db.Step) {
	isNew := was.Code == ""
	note := func(changed bool, column string) {
		if changed || isNew {
			steps = append(steps, stamp("staff", column, id, now))
		}
	}
	note(form.PIN != "", "pin_changed")
	note(form.Left != was.Left, "left_changed")
	note(form.Role != was.Role, "role_changed")
	note(!slices.Equal(form.Branches, was.Branches), "branches_changed")
	return steps
}

// ReadRoster reads the tokens, and the staff who have a PIN. It includes those that HQ
// has only heard of, in case it is restored again, to a backup that has them.
func ReadRoster(tx *db.Tx) (Roster, error) {
	own, heard, err := readRosters(tx)
	maps.Copy(heard.Tokens, own.Tokens)
	maps.Copy(heard.Staff, own.Staff)
	maps.DeleteFunc(heard.Staff, func(_ api.StaffCode, row staffRow) bool { return row.PINHash == "" })
	heard.Recovered = own.Recovered
	return heard, err
}

func readRosters(tx *db.Tx) (own, heard Roster, err error) {
	own = newRoster()
	heard = newRoster()
	err = tx.Run(
		db.Query(func(row db.Row) error {
			var token tokenRow
			err := row.Scan(&db.JSON{Of: &token.Token}, &token.Hash, &token.Changed)
			own.Tokens[token.Name] = token
			return err
		}, `SELECT fields, hash, changed FROM tokens`),
		db.Query(func(row db.Row) error {
			var person staffRow
			changed := &person.Changed
			err := row.Scan(&db.JSON{Of: &person.Staff}, &person.PINHash, &changed.PIN, &changed.Left, &changed.Role, &changed.Branches)
			own.Staff[person.Code] = person
			return err
		}, `SELECT fields, pin_hash, pin_changed, left_changed, role_changed, branches_changed FROM staff`),
		db.Query(func(row db.Row) error {
			var recovery struct{ Began api.Instant }
			err := row.Scan(&db.JSON{Of: &heard}, &db.JSON{Of: &recovery})
			own.Recovered = recovery.Began
			return err
		}, `SELECT heard, recovery FROM secrets, chain`),
	)
	return own, heard, err
}
