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
	pulse, err := patiently(ctx, o, hq, api.GetPulse, api.Nothing{})
	if err != nil || pulse.Edition == "" { // a proxy may answer with JSON of its own
		// Not for a pulse that is only late, or a slow line would never get past the roll call.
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
	if !o.believe(hq, pulse) {
		return false
	}
	o.notePulse(pulse, anchor{Uptime: after, Time: pulse.Now.Add(took / 2)})
	o.setLink(hq, Online)
	return true
}

// believe reports whether a pulse is from the outbox's own chain. If it is not, as
// when another desk's enrolment was copied into the folder, the desk asks for a code.
func (o *Outbox) believe(from *client.Client, pulse api.Pulse) bool {
	o.mu.Lock()
	current := from == o.client
	foreign := o.header.Chain != "" && pulse.Chain != "" && pulse.Chain != o.header.Chain
	o.mu.Unlock()
	if current && foreign {
		o.use(Enrolment{})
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
	timeIsNews := known.Anchor.NotBefore != 0 || now.Time.Apart(known.Anchor.timeAt(now.Uptime)) > time.Second ||
		(offset-known.Offset).Abs() > time.Second
	ledgerIsNews := pulse.Edition != known.Pulse.Edition || pulse.Recovering != known.Pulse.Recovering
	stale := pulse.Now.Apart(known.Pulse.Now) > time.Minute || pulse.Today != known.Pulse.Today || pulse.Chain != known.Pulse.Chain
	if !timeIsNews && !ledgerIsNews && !stale {
		return
	}
	// If the disk is full, memory still has the header, and the guesses go as doubtful.
	_ = o.correctGuesses(now)
	_ = o.changeHeader(func(h *header) {
		h.Offset = offset
		h.Pulse = pulse
		if h.Chain == "" {
			h.Chain = pulse.Chain
		}
	})
	_ = o.prune(pulse.Now)
	if ledgerIsNews {
		o.reconnected.Ring()
		o.retrySoon()
	}
	o.changed.Ring()
}

func linkAfter(err error) Link {
	if problem, is := errors.AsType[*api.Problem](err); is && problem.Code == api.Unauthorized {
		return Revoked
	}
	if errors.Is(err, client.ErrWrongCertificate) {
		return Impostor
	}
	return Offline
}
