// Package cache is a desk's copy of the chain's members, for
// when HQ is out of reach. It only advises: HQ decides everything, and a
// cache that cannot be read is thrown away.
package cache

import (
	"compress/flate"
	"encoding/json"
	"errors"
	"fmt"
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
	file, err := openOrReplace(path)
	if err != nil {
		return nil, fmt.Errorf("opening %s: %w", path, err)
	}
	handOverCatalogue(file, box)
	copied, _, _ := vault.Read[state](file, stateKey)           // what does not parse, as after an upgrade, is copied again
	packer, _ := flate.NewWriter(nil, flate.DefaultCompression) // only a wrong level fails
	c := &Cache{box: box, file: file, limit: limit, packer: packer, wake: bell.New(), state: copied}
	// This cannot fail, since opening the file has checked every record.
	_ = vault.Each(file, shelfPrefix, func(_ string, s struct{ Cards int }) { c.cards += s.Cards })
	return c, nil
}

// openOrReplace puts an empty cache in the place of one that cannot be used.
func openOrReplace(path string) (*vault.Vault, error) {
	file, err := open(path)
	if !errors.Is(err, vault.ErrDamaged) {
		return file, err
	}
	if err := vault.Create(path, map[string]json.RawMessage{layoutKey: json.RawMessage("true")}); err != nil {
		return nil, err
	}
	return open(path)
}

// open reports a file of any other layout as damaged.
func open(path string) (*vault.Vault, error) {
	file, err := vault.Open(path)
	if err != nil {
		return nil, err
	}
	_, hasLayout, err := vault.Read[bool](file, layoutKey)
	if !hasLayout {
		return nil, errors.Join(vault.ErrDamaged, err, file.Close())
	}
	return file, nil
}

// handOverCatalogue gives the outbox the catalogue of a release 0.1.0 cache, unless it has one.
func handOverCatalogue(file *vault.Vault, box *outbox.Outbox) {
	catalogue, _, _ := vault.Read[api.Catalogue](file, catalogueKey) // what does not parse is copied again
	if catalogue.Edition != "" && box.Catalogue().Edition == "" {
		_ = box.KeepCatalogue(catalogue) // if this fails, it is still here for the next start
	}
}

// Close closes the cache, once [Cache.Run] has returned.
func (c *Cache) Close() error { return c.file.Close() }

// Catalogue is the last one seen, which the cache refreshes and the outbox keeps.
func (c *Cache) Catalogue() *api.Catalogue { return c.box.Catalogue() }

// AsOf is how fresh the copy is: it has the effect of every operation before this time.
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
	byCard, found := c.Card(api.CardNumber(text))
	if found {
		matches = append(matches, byCard)
	}
	digits := api.Phone(text).Digits()
	if len(digits) < 4 {
		return matches
	}
	var cards []api.CardNumber
	lastFour := digits[len(digits)-4:]
	// After an error, the matches found so far are still of use.
	_ = each(c, func(card api.CardNumber, copied struct{ Phone string }) {
		if strings.HasSuffix(copied.Phone, lastFour) && card != api.CardNumber(text).Folded() {
			cards = append(cards, card)
		}
	})
	slices.Sort(cards)
	room := api.MaxMatches - len(matches)
	for _, number := range cards[:min(len(cards), room)] {
		card, _ := c.Card(number)
		matches = append(matches, card)
	}
	return matches
}
