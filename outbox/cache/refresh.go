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
	for ticks := time.Tick(time.Second); ; {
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
		if err := c.Refresh(ctx); err == nil {
			refreshed = time.Now()
		}
	}
}

// Wake asks for a refresh soon.
func (c *Cache) Wake() { c.wake.Ring() }

// Refresh brings the copy up to date. Only one may run at a time.
func (c *Cache) Refresh(ctx context.Context) error {
	hq := c.box.Client()
	began := c.box.Now()
	status := c.box.Status()
	// A new enrolment may be with another branch, or another chain. After a restore, positions mean other operations.
	desk := string(c.box.Enrolment().Token.Derive(fmt.Sprint("cache", status.Restored)))
	if c.state.Desk != desk || status.Edition != c.Catalogue().Edition {
		if err := c.copyCatalogue(ctx, hq); err != nil {
			return err
		}
	}
	// Until the desks have refilled it, HQ knows less of the members than this copy does.
	if status.Recovering {
		return nil
	}
	if c.state.Desk != desk {
		if err := c.trim(0); err != nil {
			return err
		}
		if err := c.keep(nil, state{Desk: desk}); err != nil {
			return err
		}
	}
	for c.state.Position == "" || (c.state.Older != "" && c.cards < c.limit) {
		page, err := ask(ctx, hq, api.GetRecentMembers, api.After{After: c.state.Older})
		if err == nil {
			err = c.keep(page.Items, state{desk, cmp.Or(c.state.Position, page.Position), page.Next, cmp.Or(c.state.AsOf, began)})
		}
		if err != nil {
			return err
		}
	}
	for more := true; more; {
		page, err := ask(ctx, hq, api.GetMemberChanges, api.After{After: c.state.Position})
		next := state{Desk: desk, Position: page.Position, AsOf: began}
		more = page.Next != ""
		if more {
			next.AsOf = c.state.AsOf
		}
		if err == nil {
			err = c.keep(page.Items, next)
		}
		if err != nil {
			return err
		}
	}
	return nil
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

// keep stores copies before the state that says they are there.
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
	if err := each(c, func(card api.CardNumber, copied struct{ Active int64 }) { active[card] = copied.Active }); err != nil {
		return err
	}
	cards := slices.SortedFunc(maps.Keys(active), func(a, b api.CardNumber) int { return cmp.Compare(active[b], active[a]) })
	dropped := copies[*api.Copy]{}
	for _, card := range cards[min(keep, len(cards)):] {
		dropped[card] = nil
	}
	return c.shelve(dropped)
}
