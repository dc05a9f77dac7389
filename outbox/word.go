package outbox

import (
	"context"
	"errors"
	"fmt"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox/internal/vault"
)

const wordKey = "word"

// exchangeWord hands HQ's last word on access back, for a new one, whenever the
// edition has changed. If that is because HQ was restored, it learns from the
// word whom it had shut out since the backup.
func (o *Outbox) exchangeWord(ctx context.Context, hq *client.Client) error {
	o.mu.Lock()
	current := o.header.Heard == o.header.Pulse.Edition
	o.mu.Unlock()
	if current {
		return nil
	}
	word, _, _ := vault.Read[api.Word](o.file, wordKey) // one that cannot be read has nothing to say
	ctx, stop := context.WithTimeout(ctx, callLimit)
	defer stop()
	word, err := client.Ask(ctx, hq, api.WordExchanges, word)
	if fault, fromHQ := errors.AsType[*api.Problem](err); fromHQ && fault.Code == api.TooLarge {
		return nil // HQ can never hear it, and a recovery must not wait for that
	}
	if err != nil {
		return fmt.Errorf("exchanging HQ's word: %w", err)
	}
	if word.Edition == "" { // a proxy may answer with JSON of its own
		return client.ErrNotHQ
	}
	// If the disk is full, HQ has still heard the old word, which is what must not fail.
	if vault.Write(o.file, map[string]api.Word{wordKey: word}) == nil {
		_ = o.changeHeader(func(h *header) { h.Heard = word.Edition })
	}
	return nil
}
