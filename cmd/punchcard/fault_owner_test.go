package main

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

// The keys of the owner's steps begin with these, so that the judge can tell them apart in the ledger.
const (
	confirmStep = "confirm"
	withoutStep = "without"
	giveUpStep  = "give-up"
)

// A watchfulOwner keeps an eye on HQ's recovery, and ends its waits as the manual says.
// Nobody tells it of a restore: it goes by what HQ says.
type watchfulOwner struct {
	hq *client.Client
	// absent is the desk that is known to be out of reach, if there is one.
	absent atomic.Pointer[api.TokenName]
	// expectsMore is set while a desk or the mini-program has yet to send what a refill may need.
	expectsMore atomic.Bool
}

// watch ignores errors, since HQ is often down. The next look shows what is still to do.
func (o *watchfulOwner) watch(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(200 * time.Millisecond):
		}
		left, err := client.Ask(ctx, o.hq, api.GetRecovery, api.Nothing{})
		if err == nil {
			o.takeOneStep(ctx, left)
		}
	}
}

// takeOneStep confirms the mini-program first, so that only the recovery holds it back for a while.
func (o *watchfulOwner) takeOneStep(ctx context.Context, left api.Recovery) {
	absent := o.absent.Load()
	isAbsent := func(desk api.AwaitedDesk) bool { return absent != nil && desk.Name == *absent && desk.HoldsUp() }
	switch {
	case slices.Contains(left.Suspended, programName):
		o.send(ctx, confirmStep, api.RecoveryStep{Confirm: []api.TokenName{programName}})
	case slices.ContainsFunc(left.Awaited, isAbsent):
		o.send(ctx, withoutStep, api.RecoveryStep{Without: []api.TokenName{*absent}})
	case left.Waiting > 0 && !left.Recovering && !o.expectsMore.Load():
		o.send(ctx, giveUpStep, api.RecoveryStep{GiveUp: true})
	}
}

func (o *watchfulOwner) send(ctx context.Context, prefix api.Key, step api.RecoveryStep) {
	op := client.Prepare(api.RecoverySteps, step)
	op.Key = prefix + ":" + op.Key
	_, _ = o.hq.Send(ctx, op)
}
