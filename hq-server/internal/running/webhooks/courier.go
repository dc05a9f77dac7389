package webhooks

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/books/feed"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/store"
)

// One HQ process at a time has a receiver's turn, and sends it events. A turn takes the
// ledger's lock twice, to begin and to end, however many events it sends. If the process
// crashes, its turn runs out after the lease, and what it sent in that turn is sent again.
const (
	poll        = 250 * time.Millisecond
	longestTurn = 10 * time.Second
	quiet       = time.Second // a turn ends after this long without an operation
	lease       = longestTurn + 2*patience

	firstWait   = 5 * time.Second
	longestWait = time.Hour
)

// A Courier sends each receiver its events. Any number may run on one database.
type Courier struct {
	DB           *db.DB
	Now          func() time.Time
	Log          *slog.Logger
	AllowPrivate bool

	catalogue store.Cache
	sender    sender
}

// Run sends until ctx ends, and saves how far each receiver has got.
func (c *Courier) Run(ctx context.Context) {
	c.sender = newSender(c.AllowPrivate)
	defer c.sender.close()
	var turns sync.WaitGroup
	defer turns.Wait()
	wait := poll
	for sleep(ctx, wait) {
		begun, err := c.beginTurns(ctx)
		if err != nil {
			c.logHoldUp(ctx, err)
			wait = firstWait
			continue
		}
		wait = poll
		for _, r := range begun {
			turns.Go(func() {
				if err := c.takeTurn(ctx, r); err != nil {
					c.logHoldUp(ctx, err)
				}
			})
		}
	}
}

func (c *Courier) now() api.Instant { return api.InstantOf(c.Now()) }

// logHoldUp says nothing of an error that comes while HQ is stopping.
func (c *Courier) logHoldUp(ctx context.Context, err error) {
	if ctx.Err() == nil {
		c.Log.Error("webhooks are held up", "error", err)
	}
}

// beginTurns takes the receivers that have something waiting. It looks first
// without the lock, so an idle courier writes nothing.
func (c *Courier) beginTurns(ctx context.Context) ([]receiver, error) {
	var ready []receiver
	err := c.DB.Read(ctx, func(tx *db.Tx) (err error) {
		ready, err = c.readyReceivers(tx)
		return err
	})
	if err != nil || len(ready) == 0 {
		return nil, err
	}
	var begun []receiver
	err = c.DB.Write(ctx, func(tx *db.Tx) error {
		stillReady, err := c.readyReceivers(tx)
		if err != nil {
			return err
		}
		for _, r := range stillReady {
			r.turn = turn{Holder: rand.Text(), Until: c.now().Add(lease)}
			tx.Finally(db.Statement(saveReceiver, r.values()...))
			begun = append(begun, r)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("beginning turns: %w", err)
	}
	return begun, nil
}

// readyReceivers lists those that are behind the ledger, and may be sent events now.
func (c *Courier) readyReceivers(tx *db.Tx) ([]receiver, error) {
	all, err := receivers(tx)
	if err != nil {
		return nil, err
	}
	head, err := store.LastOperation(tx)
	if err != nil {
		return nil, err
	}
	var ready []receiver
	for _, r := range all {
		if r.due(c.now()) && r.Position.Position() < head {
			ready = append(ready, r)
		}
	}
	return ready, nil
}

// An outcome is how far a turn got, and the attempt that ended it, if one failed.
type outcome struct {
	position int64
	failing  api.Cursor
	failure  error
}

// takeTurn sends a receiver its events. It saves how far it got even if it could not read them all.
func (c *Courier) takeTurn(ctx context.Context, mine receiver) error {
	reached, readErr := c.sendWaiting(ctx, mine)
	saveErr := c.DB.Write(ctx, func(tx *db.Tx) error { return c.endTurn(tx, mine, reached) })
	return errors.Join(readErr, saveErr)
}

func (c *Courier) endTurn(tx *db.Tx, mine receiver, reached outcome) error {
	r, _, err := receiverNamed(tx, mine.Name)
	if err != nil {
		return err
	}
	if r.turn.Holder != mine.turn.Holder { // it has been removed, or has passed to another process
		return nil
	}
	if !r.turn.Moved {
		c.record(&r, reached, r.URL == mine.URL)
	}
	r.turn = turn{}
	tx.Finally(db.Statement(saveReceiver, r.values()...))
	return nil
}

// sendWaiting reads the receiver again with each event, so that nothing is sent
// once it has been paused or removed, or has passed to another process.
func (c *Courier) sendWaiting(ctx context.Context, mine receiver) (outcome, error) {
	reached := outcome{position: mine.Position.Position()}
	began := time.Now()
	lastBusy := began
	for time.Since(began) < longestTurn && time.Since(lastBusy) < quiet {
		r, events, through, err := c.next(ctx, mine.Name, reached.position)
		if err != nil {
			return reached, fmt.Errorf("reading the next event for %q: %w", mine.Name, err)
		}
		if r.turn != mine.turn || r.Paused || r.URL != mine.URL {
			break
		}
		for _, event := range events {
			failure := c.sender.send(ctx, r, event, c.now())
			if failure == nil {
				continue
			}
			stopping := ctx.Err() != nil // which is no fault of the receiver's
			if !stopping {
				reached = outcome{position: through - 1, failing: event.Position, failure: failure}
			}
			return reached, nil //nolint:nilerr // a failed delivery is part of the outcome, not an error of the turn
		}
		if through > reached.position {
			reached.position = through
			lastBusy = time.Now()
			continue
		}
		awake := sleep(ctx, poll)
		if !awake {
			break
		}
	}
	return reached, nil
}

// next reads a receiver as it is now, and at most one event for it. It also says which
// position it has read through, which is the event's own if there is one.
func (c *Courier) next(ctx context.Context, name api.TokenName, after int64) (r receiver, events []api.Event, through int64, err error) {
	err = c.DB.Read(ctx, func(tx *db.Tx) (err error) {
		r, _, err = receiverNamed(tx, name)
		if err != nil {
			return err
		}
		names, err := c.catalogue.Current(tx)
		if err != nil {
			return err
		}
		head, err := store.LastOperation(tx)
		if err != nil {
			return err
		}
		events, through, err = feed.Filter{Kinds: r.Kinds, Limit: 1}.Between(tx, names, after, head)
		return err
	})
	return r, events, through, err
}

// record notes a turn's outcome in the receiver. It leaves out a failure at a URL that the owner has since replaced.
func (c *Courier) record(r *receiver, reached outcome, sameURL bool) {
	if reached.position > r.Position.Position() {
		r.WebhookProgress = api.WebhookProgress{Position: api.CursorAt(reached.position)}
	}
	if reached.failure == nil || !sameURL {
		return
	}
	answer, _ := errors.AsType[rejection](reached.failure) // zero if the receiver did not answer
	r.Failures++
	r.Failing = reached.failing
	r.Failure = fmt.Sprintf("%.300s", reached.failure)
	wait := max(waitAfter(r.Failures), answer.wait)
	r.RetryAt = c.now().Add(min(wait, longestWait))
	if answer.status == http.StatusGone {
		r.Paused = true
	}
	c.Log.Warn("a webhook failed", "name", r.Name, "failures", r.Failures, "paused", r.Paused, "error", r.Failure)
}

// waitAfter is how long to wait after so many failures in a row. It follows from
// that stored count alone, so it survives a restart.
func waitAfter(failures int) (wait time.Duration) {
	waits := backoff.ExponentialBackOff{InitialInterval: firstWait, Multiplier: 2, RandomizationFactor: 0.2, MaxInterval: longestWait}
	for range failures {
		wait = waits.NextBackOff()
	}
	return wait
}

func sleep(ctx context.Context, d time.Duration) (awake bool) {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
