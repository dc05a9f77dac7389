package outbox

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

// Link is the state of the line to HQ.
type Link string

// The states of the line.
const (
	NotEnrolled Link = "not_enrolled"
	Connecting  Link = "connecting"
	Online      Link = "online"
	Offline     Link = "offline"
	Revoked     Link = "revoked"
	Impostor    Link = "impostor" // the server lacks HQ's pinned key
)

// Status is what the status line shows.
type Status struct {
	Link    Link
	Queued  int
	Alarm   api.Alarm // what HQ has noticed about this outbox
	Damaged string    // the damaged file that was set aside
	Today   api.Day
	Guessed bool // the time is by the computer's own clock, since it has restarted without HQ
	Edition api.Edition
	Heard   api.Edition // the edition of the [api.Word] that the desk keeps for HQ

	Recovering  bool        // HQ was restored, and gives no new verdicts until its desks have reported
	Restored    api.Instant // when the desk last found that HQ's ledger had gone back
	Refilling   int         // verdicts that HQ lost then, and has yet to take back
	NotRefilled int         // confirmed entries of the last 35 days that it could not take back
}

// Connected reports whether it is worth calling HQ.
func (s Status) Connected() bool { return s.Link == Online || s.Link == Connecting }

// Reachable reports whether it is worth waiting for a verdict, or asking about a
// member. An HQ that is recovering gives none, and may know less than the desk.
func (s Status) Reachable() bool { return s.Connected() && !s.Recovering }

// Status is the outbox's state now.
func (o *Outbox) Status() Status {
	o.mu.Lock()
	defer o.mu.Unlock()
	status := o.status
	status.Today = o.header.today(o.header.timeAt(o.options.Uptime()))
	status.Edition = o.header.Pulse.Edition
	status.Guessed = o.header.Anchor.isGuess()
	status.Heard = o.header.Heard
	status.Recovering = status.Link == Online && o.header.Pulse.Recovering
	status.Restored = o.header.Restored
	status.Refilling = len(o.missing)
	return status
}

// A pulse every 0.9 seconds that is late after 1 more notices a dead line within 2 seconds.
const (
	pulseEvery = 900 * time.Millisecond
	pulseLate  = time.Second
)

// callLimit is the longest that the desk waits for an answer.
const callLimit = 10 * time.Second

// watchLink asks for HQ's pulse about once a second, backing off while there is none.
func (o *Outbox) watchLink(ctx context.Context) {
	pause := newBackoff(pulseEvery/2, 3*time.Second)
	var wait time.Duration
	var checkedIn checkIn
	for o.redial.Wait(ctx, wait) {
		// If the file was deleted and cannot be put back, the next entry is not saved, and the cashier is told.
		_ = o.file.EnsureInPlace()
		online := false
		if o.Status().Link != NotEnrolled {
			online = o.pulse(ctx)
		}
		if !online {
			wait = pause.NextBackOff()
			checkedIn = checkIn{} // so that HQ hears at once when this desk is back
			continue
		}
		pause.Reset()
		wait = pulseEvery
		checkedIn = o.checkIn(ctx, checkedIn)
	}
}

func newBackoff(first, longest time.Duration) *backoff.ExponentialBackOff {
	return &backoff.ExponentialBackOff{InitialInterval: first, MaxInterval: longest, Multiplier: 2, RandomizationFactor: 0.3}
}

// askWatchingLink makes a call, and shows the line as down if the answer is late. It goes
// on waiting for the answer, so that a slow line still gets its work done.
func askWatchingLink[Request, Result any](
	ctx context.Context, o *Outbox, hq *client.Client, call api.Call[Request, Result], request Request,
) (Result, error) {
	ctx, stop := context.WithTimeout(ctx, callLimit/2)
	defer stop()
	late := time.AfterFunc(pulseLate, func() { o.setLink(hq, Offline) })
	defer late.Stop()
	return client.Ask(ctx, hq, call, request)
}

// setLink records what a call has found out about the line. It ignores a call that was
// made with the client of an earlier enrolment.
func (o *Outbox) setLink(from *client.Client, link Link) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if from != o.client || link == o.status.Link {
		return
	}
	o.status.Link = link
	o.retryNow = link == Online
	o.rollNow.Ring()
	o.wake.Ring()
	o.changed.Ring()
}
