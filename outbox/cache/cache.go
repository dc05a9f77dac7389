// Package cache is a desk's copy of the chain's members, for
// when HQ is out of reach. It only advises: HQ decides everything, and a
// cache that cannot be read is thrown away.
package cache

import (
	"compress/flate"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/outbox/internal/bell"
	"example.com/punchcard/outbox/internal/vault"
)

// DefaultLimit is how many members a desk keeps.
const DefaultLimit = 50_000

const (
	layoutKey = "layout/1"
	stateKey  = "state"
	// catalogueKey is where release 0.1.0 kept the catalogue, which is now the outbox's.
	catalogueKey = "catalogue"
)

// A Cache is safe for concurrent use.
type Cache struct {
	box    *outbox.Outbox
	file   *vault.Vault
	limit  int
	cards  int // how many it holds
	packer *flate.Writer
	wake   bell.Bell

	mu    sync.Mutex
	state state
}

// state is how far the copy has got.
type state struct {
	Desk     string      `json:"desk"`     // a hash of the enrolment that it was copied under
	Position api.Cursor  `json:"position"` // in HQ's operations
	Older    api.Cursor  `json:"older"`    // where the first fill goes on; empty when it is done
	AsOf     api.Instant `json:"as_of"`
}

// Open opens a cache in a folder, to be filled from an outbox's HQ.
func Open(dir string, box *outbox.Outbox, limit int) (*Cache, error) {
	path := filepath.Join(dir, "cache.db")
	file, err := open(path)
	if errors.Is(err, vault.ErrDamaged) {
		err = vault.Create(path, map[string]json.RawMessage{layoutKey: json.RawMessage("true")})
		if err == nil {
			file, err = open(path)
		}
	}
	if err != nil {
		return nil, err
	}
	// What does not parse, as after an upgrade, is copied again.
	catalogue, _, _ := vault.Read[api.Catalogue](file, catalogueKey)
	if catalogue.Edition != "" && box.Catalogue().Edition == "" {
		_ = box.KeepCatalogue(catalogue) // it is still here for the next start
	}
	copied, _, _ := vault.Read[state](file, stateKey)
	c := &Cache{box: box, file: file, limit: limit, wake: bell.New(), state: copied}
	c.packer, _ = flate.NewWriter(nil, flate.DefaultCompression)                                    // only a wrong level fails
	_ = vault.Each(file, shelfPrefix, func(_ string, s struct{ Cards int }) { c.cards += s.Cards }) // it has just been checked
	return c, nil
}

// open takes a file of any other layout for a damaged one.
func open(path string) (*vault.Vault, error) {
	file, err := vault.Open(path)
	if err != nil {
		return nil, err
	}
	if _, ours, err := vault.Read[bool](file, layoutKey); !ours {
		return nil, errors.Join(vault.ErrDamaged, err, file.Close())
	}
	return file, nil
}

// Close closes the cache, once [Cache.Run] has returned.
func (c *Cache) Close() error { return c.file.Close() }

// Catalogue is the last one seen, which the cache refreshes and the outbox keeps.
func (c *Cache) Catalogue() *api.Catalogue { return c.box.Catalogue() }

// AsOf is a time before which every operation is in the copy.
func (c *Cache) AsOf() api.Instant {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.state.AsOf
}

// Card finds a member by card.
func (c *Cache) Card(number api.CardNumber) (api.Card, bool) {
	s, _, _ := vault.Read[shelf](c.file, shelfOf(number)) // what cannot be read is not found
	copied, found := unpack[api.Copy](s)[number.Folded()]
	return copied.Card, found
}

// Find matches a whole card number or the last four digits of a phone number,
// which is all that the copy knows.
func (c *Cache) Find(text string) (matches []api.Card) {
	if card, found := c.Card(api.CardNumber(text)); found {
		matches = append(matches, card)
	}
	digits := api.Phone(text).Digits()
	if len(digits) < 4 {
		return matches
	}
	var cards []api.CardNumber
	_ = each(c, func(card api.CardNumber, copied struct{ Phone string }) { // a part of the matches is still of use
		if strings.HasSuffix(copied.Phone, digits[len(digits)-4:]) && card != api.CardNumber(text).Folded() {
			cards = append(cards, card)
		}
	})
	slices.Sort(cards)
	for _, number := range cards[:min(len(cards), api.MaxMatches-len(matches))] {
		card, _ := c.Card(number)
		matches = append(matches, card)
	}
	return matches
}
