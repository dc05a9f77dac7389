package webhooks

import (
	"cmp"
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

// A turn takes the ledger's lock twice, to begin and to end, however many
// events it sends. What a crashed process sent in its last turn is sent again.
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
	for wait := poll; sleep(ctx, wait); {
		begun, err := c.beginTurns(ctx)
		wait = poll
		if c.failed(ctx, err) {
			wait = firstWait
		}
		for _, r := range begun {
			turns.Go(func() { c.failed(ctx, c.takeTurn(ctx, r)) })
		}
	}
}

func (c *Courier) now() api.Instant { return api.InstantOf(c.Now()) }

func (c *Courier) failed(ctx context.Context, err error) bool {
	if err != nil && ctx.Err() == nil {
		c.Log.Error("webhooks are held up", "error", err)
	}
	return err != nil
}

// beginTurns takes the receivers that have something waiting. It looks first
// without the lock, so an idle courier writes nothing.
func (c *Courier) beginTurns(ctx context.Context) (begun []receiver, err error) {
	look := func(tx *db.Tx) error {
		all, noReceivers := receivers(tx)
		head, noHead := feed.Head(tx)
		begun = nil
		for _, r := range all {
			if r.due(c.now()) && r.Position.Position() < head {
				r.turn = turn{Holder: rand.Text(), Until: c.now().Add(lease)}
				begun = append(begun, r)
			}
		}
		return cmp.Or(noReceivers, noHead)
	}
	if err := c.DB.Read(ctx, look); err != nil || len(begun) == 0 {
		return nil, err
	}
	err = c.DB.Write(ctx, func(tx *db.Tx) error {
		err := look(tx)
		for _, r := range begun {
			tx.Finally(db.Statement(saveReceiver, r.values()...))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return begun, nil
}

// An outcome is how far a turn got, and the attempt that ended it, if one failed.
type outcome struct {
	position int64
	failing  api.Cursor
	failure  error
}

func (c *Courier) takeTurn(ctx context.Context, mine receiver) error {
	reached, unread := c.sendWaiting(ctx, mine)
	return errors.Join(unread, c.DB.Write(ctx, func(tx *db.Tx) error {
		r, _, err := receiverNamed(tx, mine.Name)
		if err != nil || r.turn.Holder != mine.turn.Holder {
			return err
		}
		if !r.turn.Moved {
			c.record(&r, reached, r.URL == mine.URL)
		}
		r.turn = turn{}
		tx.Finally(db.Statement(saveReceiver, r.values()...))
		return nil
	}))
}

// sendWaiting reads the receiver again with each event, so that nothing is sent
// once it has been paused or removed, or has passed to another process.
func (c *Courier) sendWaiting(ctx context.Context, mine receiver) (outcome, error) {
	reached := outcome{position: mine.Position.Position()}
	for began, busy := time.Now(), time.Now(); time.Since(began) < longestTurn && time.Since(busy) < quiet; {
		r, events, through, err := c.next(ctx, mine.Name, reached.position)
		if err != nil || r.turn != mine.turn || r.Paused || r.URL != mine.URL {
			return reached, err
		}
		for _, event := range events {
			if err := c.sender.send(ctx, r, event, c.now()); ctx.Err() != nil && err != nil {
				return reached, nil //nolint:nilerr // HQ is stopping, which is no fault of the receiver's
			} else if err != nil {
				return outcome{through - 1, event.Position, err}, nil
			}
		}
		if through > reached.position {
			reached.position = through
			busy = time.Now()
		} else if !sleep(ctx, poll) {
			break
		}
	}
	return reached, nil
}

func (c *Courier) next(ctx context.Context, name api.TokenName, after int64) (r receiver, events []api.Event, through int64, err error) {
	err = c.DB.Read(ctx, func(tx *db.Tx) (err error) {
		r, _, err = receiverNamed(tx, name)
		if err != nil {
			return err
		}
		names, noCatalogue := c.catalogue.Current(tx)
		head, noHead := feed.Head(tx)
		err = cmp.Or(noCatalogue, noHead)
		if err == nil {
			events, through, err = feed.Filter{Kinds: r.Kinds, Limit: 1}.Between(tx, names, after, head)
		}
		return err
	})
	return r, events, through, err
}

// record leaves out a failure at a URL that the owner has since replaced.
func (c *Courier) record(r *receiver, reached outcome, sameURL bool) {
	if reached.position > r.Position.Position() {
		r.WebhookProgress = api.WebhookProgress{Position: api.CursorAt(reached.position)}
	}
	if reached.failure == nil || !sameURL {
		return
	}
	answer, _ := errors.AsType[rejection](reached.failure)
	r.Failures++
	r.Failing = reached.failing
	r.Failure = fmt.Sprintf("%.300s", reached.failure)
	r.RetryAt = c.now().Add(min(max(waitAfter(r.Failures), answer.wait), longestWait))
	r.Paused = r.Paused || answer.status == http.StatusGone
	c.Log.Warn("a webhook failed", "name", r.Name, "failures", r.Failures, "paused", r.Paused, "error", r.Failure)
}

// waitAfter follows from the stored count alone, so it survives a restart.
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
