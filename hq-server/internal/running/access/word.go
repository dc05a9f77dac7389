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

// Lock encrypts the roster, as a word that only this chain's HQ can read.
func (r Roster) Lock(c *ledger.Catalogue) (api.Word, error) {
	lock, err := cipherOf(c)
	if err != nil {
		return api.Word{}, err
	}
	text, err := json.Marshal(r)
	if err != nil {
		return api.Word{}, fmt.Errorf("writing the roster: %w", err)
	}
	return api.Word{Locked: lock.Seal(nil, nil, text, nil), Edition: c.Edition}, nil
}

// Unlock reads a word. One that is empty, or that this chain's HQ did not make, gives an empty roster.
func Unlock(c *ledger.Catalogue, word api.Word) (Roster, error) {
	var roster Roster
	lock, err := cipherOf(c)
	if err != nil {
		return roster, err
	}
	text, err := lock.Open(nil, nil, word.Locked, nil)
	if err != nil {
		return roster, nil //nolint:nilerr // the word is empty or not ours, which is no fault
	}
	if err := json.Unmarshal(text, &roster); err != nil {
		return roster, fmt.Errorf("reading the roster in a word: %w", err)
	}
	return roster, nil
}

// cipherOf derives its key from a secret that every backup has.
func cipherOf(c *ledger.Catalogue) (cipher.AEAD, error) {
	key := sha256.Sum256([]byte(c.Seed.Derive("word")))
	block, err := aes.NewCipher(key[:])
	if err != nil {
		return nil, fmt.Errorf("making the word's key: %w", err)
	}
	return cipher.NewGCMWithRandomNonce(block)
}
