package cache

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox/internal/vault"
)

const refreshEvery = 15 * time.Second

// Run keeps the copy fresh until ctx ends.
func (c *Cache) Run(ctx context.Context) {
	var refreshed time.Time
	ticks := time.Tick(time.Second)
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		case <-c.wake:
			refreshed = time.Time{}
		}
		status := c.box.Status()
		due := time.Since(refreshed) > refreshEvery || status.Edition != c.Catalogue().Edition
		if !status.Connected() || !due {
			continue
		}
		if err := c.Refresh(ctx); err != nil {
			continue // it is tried again at the next tick
		}
		refreshed = time.Now()
	}
}

// Wake asks for a refresh soon.
func (c *Cache) Wake() { c.wake.Ring() }

// Refresh brings the copy up to date. Only one may run at a time.
func (c *Cache) Refresh(ctx context.Context) error {
	hq := c.box.Client()
	began := c.box.Now()
	status := c.box.Status()
	// The copy starts again when this changes. A new enrolment may be with another branch or
	// another chain, and after a restore a position in HQ's ledger may mean another operation.
	desk := string(c.box.Enrolment().Token.Derive(fmt.Sprint("cache", status.Restored)))
	if c.state.Desk != desk || status.Edition != c.Catalogue().Edition {
		if err := c.copyCatalogue(ctx, hq); err != nil {
			return fmt.Errorf("copying the catalogue: %w", err)
		}
	}
	// Until the desks have refilled it, HQ knows less of the members than this copy does.
	if status.Recovering {
		return nil
	}
	if c.state.Desk != desk {
		if err := c.startAgain(desk); err != nil {
			return fmt.Errorf("emptying the copy of the members: %w", err)
		}
	}
	if err := c.fill(ctx, hq, began); err != nil {
		return fmt.Errorf("copying the members: %w", err)
	}
	if err := c.catchUp(ctx, hq, began); err != nil {
		return fmt.Errorf("copying the members' changes: %w", err)
	}
	return nil
}

// startAgain empties the copy, and marks it as that of a desk.
func (c *Cache) startAgain(desk string) error {
	if err := c.trim(0); err != nil {
		return err
	}
	return c.keep(nil, state{Desk: desk})
}

// fill makes the first copy, from the most recently active members to the least, until the
// cache is full. The first page's position is kept, so that catchUp starts from there.
func (c *Cache) fill(ctx context.Context, hq *client.Client, began api.Instant) error {
	for c.state.Position == "" || (c.state.Older != "" && c.cards < c.limit) {
		page, err := ask(ctx, hq, api.GetRecentMembers, api.After{After: c.state.Older})
		if err != nil {
			return err
		}
		next := state{
			Desk:     c.state.Desk,
			Position: cmp.Or(c.state.Position, page.Position),
			Older:    page.Next,
			AsOf:     cmp.Or(c.state.AsOf, began),
		}
		if err := c.keep(page.Items, next); err != nil {
			return err
		}
	}
	return nil
}

// catchUp copies the members who have changed since the copy's position. Only its last
// page makes the copy as fresh as the time when the refresh began.
func (c *Cache) catchUp(ctx context.Context, hq *client.Client, began api.Instant) error {
	for {
		page, err := ask(ctx, hq, api.GetMemberChanges, api.After{After: c.state.Position})
		if err != nil {
			return err
		}
		next := state{Desk: c.state.Desk, Position: page.Position, AsOf: c.state.AsOf}
		if page.Next == "" {
			next.AsOf = began
			return c.keep(page.Items, next)
		}
		if err := c.keep(page.Items, next); err != nil {
			return err
		}
	}
}

func ask[Request, Result any](ctx context.Context, hq *client.Client, call api.Call[Request, Result], request Request) (Result, error) {
	ctx, stop := context.WithTimeout(ctx, 30*time.Second)
	defer stop()
	return client.Ask(ctx, hq, call, request)
}

func (c *Cache) copyCatalogue(ctx context.Context, hq *client.Client) error {
	catalogue, err := ask(ctx, hq, api.GetCatalogue, api.Nothing{})
	if err != nil {
		return err
	}
	return c.box.KeepCatalogue(catalogue)
}

// keep stores copies, and then the state that says they are there. A crash in between only
// means that they are copied again.
func (c *Cache) keep(fresh []api.Copy, next state) error {
	changes := copies[*api.Copy]{}
	for i, copied := range fresh {
		changes[copied.Number.Folded()] = &fresh[i]
	}
	if err := c.shelve(changes); err != nil {
		return err
	}
	if err := vault.Write(c.file, map[string]state{stateKey: next}); err != nil {
		return err
	}
	c.mu.Lock()
	c.state = next
	c.mu.Unlock()
	if c.cards > c.limit+c.limit/10 { // the slack makes trimming rare
		return c.trim(c.limit)
	}
	return nil
}

// trim drops all but the most recently active members.
func (c *Cache) trim(keep int) error {
	active := copies[int64]{}
	err := each(c, func(card api.CardNumber, copied struct{ Active int64 }) { active[card] = copied.Active })
	if err != nil {
		return err
	}
	cards := slices.SortedFunc(maps.Keys(active), func(a, b api.CardNumber) int { return cmp.Compare(active[b], active[a]) })
	dropped := copies[*api.Copy]{}
	for _, card := range cards[min(keep, len(cards)):] {
		dropped[card] = nil
	}
	return c.shelve(dropped)
}
