package access

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
)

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
