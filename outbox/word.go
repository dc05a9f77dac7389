package outbox

import (
	"context"
	"fmt"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox/internal/vault"
)

const wordKey = "word"

// exchangeWord trades the [api.Word] that the desk keeps for a new one, whenever HQ's
// edition has changed. The word is HQ's locked copy of who has access. If HQ was
// restored, it learns from the old word of a token that was revoked after the backup.
func (o *Outbox) exchangeWord(ctx context.Context, hq *client.Client) error {
	o.mu.Lock()
	current := o.header.Heard == o.header.Pulse.Edition
	o.mu.Unlock()
	if current {
		return nil
	}
	old, _, _ := vault.Read[api.Word](o.file, wordKey) // if it cannot be read, an empty one is sent
	ctx, stop := context.WithTimeout(ctx, callLimit)
	defer stop()
	word, err := client.Ask(ctx, hq, api.WordExchanges, old)
	if api.HasCode(err, api.TooLarge) {
		return nil // sending it again would not help, and an error would hold up HQ's recovery
	}
	if err != nil {
		return fmt.Errorf("exchanging HQ's word: %w", err)
	}
	if word.Edition == "" { // a proxy may answer with JSON of its own
		return client.ErrNotHQ
	}
	_ = o.keepWord(word) // if the disk is full, HQ has still had the old word, which is what a recovery needs
	return nil
}

func (o *Outbox) keepWord(word api.Word) error {
	if err := vault.Write(o.file, map[string]api.Word{wordKey: word}); err != nil {
		return err
	}
	return o.changeHeader(func(h *header) { h.Heard = word.Edition })
}
