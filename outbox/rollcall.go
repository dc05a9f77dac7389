package outbox

import (
	"context"
	"slices"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

// A checkpoint saves asking HQ about every entry at every roll call. Any ledger that
// still holds the mark also has the verdicts of all the entries numbered up to UpTo.
type checkpoint struct {
	Mark *api.Mark `json:"mark,omitempty"`
	UpTo uint64    `json:"up_to,omitempty"`
}

func (o *Outbox) checkpoint() checkpoint {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.header.Checkpoint
}

// setCheckpoint changes memory only. The header is saved with a later pulse, and if
// the desk stops before that, the older checkpoint only means more to ask.
func (o *Outbox) setCheckpoint(reached checkpoint) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.header.Checkpoint = reached
}

// A rollResult is what a roll call has found so far.
type rollResult struct {
	missing    []*Entry // the entries that must be refilled
	recovering bool     // HQ is waiting for its desks
	reached    checkpoint
	blocked    bool // an entry was queued or missing, and the checkpoint must stay before it
}

// callRoll asks HQ, a page at a time, whether it still has each verdict after the
// checkpoint. Of the desk's report, Tried goes with the first page. Last goes with the
// last page, and only if the earlier pages found nothing missing.
func (o *Outbox) callRoll(ctx context.Context, hq *client.Client, report api.RollCall) (rollResult, error) {
	found := rollResult{reached: o.checkpoint()}
	rest := o.after(found.reached.UpTo)
	for { // even with no entries there is one page, which asks after the mark
		page := rest[:min(len(rest), api.MaxRoll)]
		rest = rest[len(page):]
		call := api.RollCall{
			Since: found.reached.Mark,
			Tried: report.Tried,
			Last:  report.Last && len(rest) == 0 && len(found.missing) == 0,
		}
		report.Tried = false
		roll, err := askRoll(ctx, hq, call, page)
		if err != nil {
			return rollResult{}, err
		}
		// The ledger has lost the mark itself, so start again from the first entry.
		if roll.WentBack {
			o.noteRestore(checkpoint{Mark: roll.Mark})
			return o.callRoll(ctx, hq, api.RollCall{})
		}
		// The ledger has the mark, and has lost something later that the desk did not know of.
		if len(roll.Missing) > 0 && o.Status().Refilling == 0 {
			o.noteRestore(found.reached)
		}
		found.add(page, roll)
		o.setCheckpoint(found.reached)
		if len(rest) == 0 {
			return found, nil
		}
	}
}

// add takes in HQ's answer about one page.
func (r *rollResult) add(page []*Entry, roll api.Roll) {
	for _, entry := range page {
		if entry.Lost || slices.Contains(roll.Missing, entry.Key) {
			r.missing = append(r.missing, entry)
			r.blocked = true
		}
		if entry.State == Queued {
			r.blocked = true
		}
		if !r.blocked {
			r.reached.UpTo = entry.Number
		}
	}
	r.reached.Mark = roll.Mark
	r.recovering = roll.Recovering
}

// askRoll names those of the entries that have a sealed verdict.
func askRoll(ctx context.Context, hq *client.Client, call api.RollCall, entries []*Entry) (api.Roll, error) {
	for _, entry := range entries {
		if entry.Seal != "" {
			call.Keys = append(call.Keys, entry.Key)
		}
	}
	ctx, stop := context.WithTimeout(ctx, callLimit/2)
	defer stop()
	roll, err := client.Ask(ctx, hq, api.RollCalls, call)
	if err != nil {
		return api.Roll{}, err
	}
	if roll.Mark == nil { // a proxy may answer with JSON of its own
		return api.Roll{}, client.ErrNotHQ
	}
	return roll, nil
}

// noteRestore records that HQ's ledger has gone back, and the checkpoint that still holds.
func (o *Outbox) noteRestore(still checkpoint) {
	now := o.Now()
	// If the disk is full, memory still has the header.
	_ = o.changeHeader(func(h *header) {
		h.Checkpoint = still
		h.Restored = now
	})
	o.changed.Ring()
}
