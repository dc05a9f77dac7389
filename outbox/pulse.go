package outbox

import (
	"context"
	"errors"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

// pulse asks whether HQ is there, and sets the desk's time by the answer.
func (o *Outbox) pulse(ctx context.Context) (online bool) {
	hq := o.Client()
	asked := time.Now()
	before := o.options.Uptime()
	pulse, err := askWatchingLink(ctx, o, hq, api.GetPulse, api.Nothing{})
	if err != nil || pulse.Edition == "" { // a proxy may answer with JSON of its own
		// HQ may be restored while it is away, so the queue must wait for a roll call. A pulse that
		// is only late does not come here, or on a slow line the queue would always be waiting.
		o.mu.Lock()
		o.rollDue = true
		o.mu.Unlock()
		o.setLink(hq, linkAfter(err))
		return false
	}
	after := o.options.Uptime()
	took := time.Since(asked)
	if (after.Elapsed - before.Elapsed).Abs() > took+time.Second {
		return o.pulse(ctx) // the machine slept, so the answer is of unknown age
	}
	accepted := o.acceptPulse(hq, pulse)
	if !accepted {
		return false
	}
	o.notePulse(pulse, anchor{Uptime: after, Time: pulse.Now.Add(took / 2)})
	o.setLink(hq, Online)
	return true
}

// acceptPulse reports whether a pulse is from the outbox's own chain, and was asked for
// under its present enrolment. A pulse from another chain ends that enrolment, so that the
// desk asks for a code. That happens when another desk's enrolment is copied into the folder.
func (o *Outbox) acceptPulse(from *client.Client, pulse api.Pulse) bool {
	o.mu.Lock()
	current := from == o.client
	foreign := o.header.Chain != "" && pulse.Chain != "" && pulse.Chain != o.header.Chain
	o.mu.Unlock()
	if current && foreign {
		o.useEnrolment(Enrolment{})
		o.changed.Ring()
	}
	return current && !foreign
}

// notePulse saves a pulse if it has news, and otherwise once a minute.
func (o *Outbox) notePulse(pulse api.Pulse, now anchor) {
	offset := now.Time.Time().Sub(o.options.Clock())
	o.mu.Lock()
	known := o.header
	o.mu.Unlock()
	drifted := now.Time.Apart(known.Anchor.timeAt(now.Uptime)) > time.Second
	clockWasSet := (offset - known.Offset).Abs() > time.Second
	timeIsNews := known.Anchor.isGuess() || drifted || clockWasSet
	ledgerIsNews := pulse.Edition != known.Pulse.Edition || pulse.Recovering != known.Pulse.Recovering
	stale := pulse.Now.Apart(known.Pulse.Now) > time.Minute || pulse.Today != known.Pulse.Today || pulse.Chain != known.Pulse.Chain
	if !timeIsNews && !ledgerIsNews && !stale {
		return
	}
	// If the disk is full, memory still has the new header. The entries whose times could not
	// be corrected are sent with those times marked as doubtful.
	_ = o.setAnchor(now)
	_ = o.changeHeader(func(h *header) {
		h.Offset = offset
		h.Pulse = pulse
		if h.Chain == "" {
			h.Chain = pulse.Chain
		}
	})
	_ = o.prune(pulse.Now)
	if ledgerIsNews {
		o.rollNow.Ring()
		o.retrySoon()
	}
	o.changed.Ring()
}

// linkAfter is the state of the line when a pulse has failed.
func linkAfter(err error) Link {
	if api.HasCode(err, api.Unauthorized) {
		return Revoked
	}
	if errors.Is(err, client.ErrWrongCertificate) {
		return Impostor
	}
	return Offline
}
