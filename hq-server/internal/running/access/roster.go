package access

import (
	"maps"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
)

// A Roster lists the tokens and the staff at one moment, with the time of each one's last change.
// The desks keep it, encrypted, as an [api.Word]. After a restore they hand it back, so
// that a token which was revoked after the backup does not start to work again.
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

// updatedBy takes from the other row each part that was changed there later than here.
// It also reports whether any part's value is different as a result.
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

// stampStaff gives the steps that note the time of each change that a form makes.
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
	if err != nil {
		return Roster{}, err
	}
	all := heard
	maps.Copy(all.Tokens, own.Tokens)
	maps.Copy(all.Staff, own.Staff)
	maps.DeleteFunc(all.Staff, func(_ api.StaffCode, row staffRow) bool { return row.PINHash == "" })
	all.Recovered = own.Recovered
	return all, nil
}

// readRosters reads the ledger's own tokens and staff, and those that it has only heard
// of: they were added after the backup, and a desk's word has told of them since.
func readRosters(tx *db.Tx) (own, heard Roster, err error) {
	own = newRoster()
	heard = newRoster()
	err = tx.Run(
		db.Query(func(row db.Row) error {
			var token tokenRow
			if err := row.Scan(&db.JSON{Of: &token.Token}, &token.Hash, &token.Changed); err != nil {
				return err
			}
			own.Tokens[token.Name] = token
			return nil
		}, `SELECT fields, hash, changed FROM tokens`),
		db.Query(func(row db.Row) error {
			var person staffRow
			changed := &person.Changed
			err := row.Scan(&db.JSON{Of: &person.Staff}, &person.PINHash, &changed.PIN, &changed.Left, &changed.Role, &changed.Branches)
			if err != nil {
				return err
			}
			own.Staff[person.Code] = person
			return nil
		}, `SELECT fields, pin_hash, pin_changed, left_changed, role_changed, branches_changed FROM staff`),
		db.Query(func(row db.Row) error {
			var recovery struct{ Began api.Instant }
			if err := row.Scan(&db.JSON{Of: &heard}, &db.JSON{Of: &recovery}); err != nil {
				return err
			}
			own.Recovered = recovery.Began
			return nil
		}, `SELECT heard, recovery FROM secrets, chain`),
	)
	return own, heard, err
}
