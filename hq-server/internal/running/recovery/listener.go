package recovery

import (
	"context"
	"log/slog"
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/running/access"
	"example.com/punchcard/hq-server/internal/running/refill"
	"example.com/punchcard/hq-server/internal/store"
)

// A Listener hears from the desks that the ledger has gone back, and that they
// have given back what they hold. It writes only in the time after a restore.
type Listener struct {
	Guard *access.Guard
	Log   *slog.Logger
}

func (l Listener) now() api.Instant { return api.InstantOf(l.Guard.Now()) }

func (l Listener) read(ctx context.Context, work func(*db.Tx, *ledger.Catalogue) error) error {
	return l.Guard.DB.Read(ctx, l.withCatalogue(work))
}

func (l Listener) write(ctx context.Context, work func(*db.Tx, *ledger.Catalogue) error) error {
	defer l.Guard.Edited()
	return l.Guard.DB.Write(ctx, l.withCatalogue(work))
}

func (l Listener) withCatalogue(work func(*db.Tx, *ledger.Catalogue) error) func(*db.Tx) error {
	return func(tx *db.Tx) error {
		current, err := l.Guard.Cache.Current(tx)
		if err != nil {
			return err
		}
		return work(tx, current)
	}
}

// Start starts the wait of a recovery that `punchcard restore` began.
func (l Listener) Start(ctx context.Context) error {
	return l.write(ctx, func(tx *db.Tx, c *ledger.Catalogue) error { return Start(tx, c, l.now()) })
}

// Notice is given proof that the ledger has lost something, and the time at which that
// happened. If HQ did not know that it had been restored, a recovery begins now.
func (l Listener) Notice(ctx context.Context, lost api.Instant) error {
	return l.write(ctx, func(tx *db.Tx, c *ledger.Catalogue) error {
		if !showsNewRestore(c.Recovery, lost) {
			return nil
		}
		l.Log.Warn("a desk has shown that the ledger went back: run `punchcard recovery`")
		// If HQ's clock is behind, the same proof must not begin another recovery.
		return Begin(tx, c, max(l.now(), lost))
	})
}

// NoticeRefill is [Listener.Notice] for an operation that a desk offers, and when it happened.
func (l Listener) NoticeRefill(ctx context.Context, key api.Key, lost api.Instant) error {
	// Only a wrong clock gives a time in the future. It would be later than the start of
	// every recovery, and so would begin a new one each time that it was offered.
	if lost > l.now() {
		return nil
	}
	var showsRestore bool
	err := l.read(ctx, func(tx *db.Tx, c *ledger.Catalogue) error {
		held, err := tx.Exists(`SELECT 1 FROM operations WHERE key = $1`, key)
		if err != nil {
			return err
		}
		showsRestore = !held && showsNewRestore(c.Recovery, lost)
		return nil
	})
	if err != nil || !showsRestore {
		return err
	}
	return l.Notice(ctx, lost)
}

// CallRoll answers a desk's roll call, and notes how far the desk has got.
func (l Listener) CallRoll(ctx context.Context, desk access.Caller, call api.RollCall) (api.Roll, error) {
	var roll api.Roll
	var known *ledger.Catalogue
	err := l.read(ctx, func(tx *db.Tx, c *ledger.Catalogue) (err error) {
		known = c
		roll, err = refill.RollOf(tx, c, call)
		return err
	})
	if err != nil {
		return roll, err
	}
	// HQ may be served without [Listener.Start]. The wait then starts here, before the
	// desk's report is stored, so that nobody sees a report in a recovery that has no end.
	if known.Recovery.Unstarted() {
		if err := l.Start(ctx); err != nil {
			return roll, err
		}
	}
	expectsReport := known.Recovery.Listening(l.now()) || known.Recovery.Awaits(desk.Token.Name)
	switch {
	case roll.WentBack && refill.IsGenuine(known, *call.Since):
		err = l.Notice(ctx, call.Since.ReceivedAt)
	case roll.WentBack, !expectsReport: // the mark proves nothing, or this is an ordinary day
		roll.Recovering = known.Recovering(l.now())
		return roll, nil
	default:
		err = l.write(ctx, func(tx *db.Tx, c *ledger.Catalogue) error {
			return report(tx, c, desk.Token.Name, progressOf(call, roll), l.now())
		})
	}
	if err != nil {
		return roll, err
	}
	err = l.read(ctx, func(_ *db.Tx, c *ledger.Catalogue) error {
		roll.Recovering = c.Recovering(l.now())
		return nil
	})
	return roll, err
}

// AwaitUnknown has the recovery wait for desks that were enrolled after the backup. That opens
// it again if it has ended. But if the owner has already chosen to go on without some
// desk, these are only listed, and hold nothing up.
func (l Listener) AwaitUnknown(ctx context.Context, desks []api.AwaitedDesk) error {
	return l.write(ctx, func(tx *db.Tx, c *ledger.Catalogue) error { return AwaitUnknown(tx, c, desks) })
}

// AwaitUnknown is [Listener.AwaitUnknown] within a transaction.
func AwaitUnknown(tx *db.Tx, c *ledger.Catalogue, desks []api.AwaitedDesk) error {
	state := c.Recovery
	ownerHasGoneOn := slices.ContainsFunc(state.Awaited, func(desk api.AwaitedDesk) bool { return desk.Skipped })
	for _, desk := range desks {
		if slices.Contains(state.Excused, desk.Name) || state.Awaits(desk.Name) {
			continue
		}
		state = state.Awaiting(desk)
		if desk.HoldsUp() && !ownerHasGoneOn {
			state.Open = true
		}
	}
	return tx.Run(store.SaveRecovery(state))
}
