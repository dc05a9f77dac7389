package cache

import (
	"bytes"
	"compress/flate"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"maps"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox/internal/vault"
)

// Copies are much alike, so they are compressed together, a shelf at a time. That
// makes the file, which is read whole at every start, a sixth of the size.
const (
	shelves     = 2048
	shelfPrefix = "shelf/"
)

type shelf struct {
	Cards  int    `json:"cards"`
	Packed []byte `json:"packed"`
}

// copies are what a shelf holds, or some fields of it, by folded card number.
type copies[Copy any] map[api.CardNumber]Copy

func shelfOf(card api.CardNumber) string {
	return fmt.Sprint(shelfPrefix, crc32.ChecksumIEEE([]byte(card.Folded()))%shelves)
}

// pack cannot fail: it writes JSON that has been parsed, to memory.
func (c *Cache) pack(held copies[json.RawMessage]) shelf {
	var packed bytes.Buffer
	c.packer.Reset(&packed)
	_ = json.NewEncoder(c.packer).Encode(held)
	_ = c.packer.Close()
	return shelf{Cards: len(held), Packed: packed.Bytes()}
}

// unpack gives nothing for a shelf that cannot be read: the cache only advises.
func unpack[Copy any](s shelf) copies[Copy] {
	held := copies[Copy]{}
	if s.Cards <= 0 {
		return held
	}
	unpacked := flate.NewReader(bytes.NewReader(s.Packed))
	if err := json.NewDecoder(unpacked).Decode(&held); err != nil {
		clear(held)
	}
	return held
}

// each visits every card in the cache, decoding only the fields that Copy has.
func each[Copy any](c *Cache, visit func(api.CardNumber, Copy)) error {
	return vault.Each(c.file, shelfPrefix, func(_ string, s shelf) {
		for card, copied := range unpack[Copy](s) {
			visit(card, copied)
		}
	})
}

// shelve stores copies, and removes those that are nil. It writes a few shelves
// at a time, since a transaction holds all that it changes in memory.
func (c *Cache) shelve(changes copies[*api.Copy]) error {
	cards := map[string][]api.CardNumber{}
	for card := range changes {
		key := shelfOf(card)
		cards[key] = append(cards[key], card)
	}
	for keys := range slices.Chunk(slices.Sorted(maps.Keys(cards)), 64) {
		changed := map[string]shelf{}
		added := 0
		for _, key := range keys {
			was, _, _ := vault.Read[shelf](c.file, key) // what cannot be read is replaced
			held := unpack[json.RawMessage](was)
			for _, card := range cards[key] {
				delete(held, card)
				if changes[card] != nil {
					held[card], _ = json.Marshal(changes[card]) // the api types always marshal
				}
			}
			changed[key] = c.pack(held)
			added += len(held) - was.Cards
		}
		if err := vault.Write(c.file, changed); err != nil {
			return err
		}
		c.cards += added
	}
	return nil
}
