package access

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
)

// A Roster is who has access, as one moment of the ledger has it. The desks keep
// it as an [api.Word], so that a restore cannot let back in whom HQ has shut out.
type Roster struct {
	Tokens map[api.TokenName]rosterRow[api.Token] `json:"tokens"`
	Staff  map[api.StaffCode]rosterRow[api.Staff] `json:"staff"`
}

type rosterRow[Holder any] struct {
	Fields  Holder      `json:"fields"`
	Hash    string      `json:"hash"` // of the secret or the PIN
	Changed api.Instant `json:"changed"`
}

// stamp is the step that notes when a row of the tokens or the staff was changed.
// It always moves forward, whatever HQ's clock does.
func stamp(table string, id int64, now api.Instant) db.Step {
	return db.Statement(`UPDATE `+table+` SET changed = CASE WHEN changed < $2 THEN $2 ELSE changed + 1 END WHERE id = $1`, id, now)
}

// ReadRoster reads the tokens, and the staff who have a PIN.
func ReadRoster(tx *db.Tx) (Roster, error) {
	roster := Roster{Tokens: map[api.TokenName]rosterRow[api.Token]{}, Staff: map[api.StaffCode]rosterRow[api.Staff]{}}
	err := tx.Run(
		readRows(roster.Tokens, `SELECT code, fields, hash, changed FROM tokens`),
		readRows(roster.Staff, `SELECT code, fields, pin_hash, changed FROM staff WHERE pin_hash <> ''`),
	)
	return roster, err
}

func readRows[Code ~string, Holder any](into map[Code]rosterRow[Holder], sql string) db.Step {
	return db.Query(func(row db.Row) error {
		var code Code
		var read rosterRow[Holder]
		err := row.Scan(&code, &db.JSON{Of: &read.Fields}, &read.Hash, &read.Changed)
		into[code] = read
		return err
	}, sql)
}

// Lock makes the roster a word that only this chain's HQ can read.
func (r Roster) Lock(c *ledger.Catalogue) (api.Word, error) {
	lock, err := lockOf(c)
	if err != nil {
		return api.Word{}, err
	}
	text, err := json.Marshal(r)
	if err != nil {
		return api.Word{}, fmt.Errorf("writing the roster: %w", err)
	}
	return api.Word{Locked: lock.Seal(nil, nil, text, nil), Edition: c.Edition}, nil
}

// Unlock reads a word. One that is empty, or that this chain's HQ did not make, says nothing.
func Unlock(c *ledger.Catalogue, word api.Word) (Roster, error) {
	var roster Roster
	lock, err := lockOf(c)
	if err != nil {
		return roster, err
	}
	text, foreign := lock.Open(nil, nil, word.Locked, nil)
	if foreign == nil {
		err = json.Unmarshal(text, &roster)
	}
	return roster, err
}

// lockOf derives its key from a secret that every backup has.
func lockOf(c *ledger.Catalogue) (cipher.AEAD, error) {
	key := sha256.Sum256([]byte(c.Seed.Derive("word")))
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return nil, fmt.Errorf("making the word's key: %w", err)
	}
	return cipher.NewGCMWithRandomNonce(block)
}
