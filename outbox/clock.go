package outbox

import (
	"encoding/json"
	"time"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox/internal/uptime"
)

// An Uptime is how long the computer has been on, and since which start.
type Uptime = uptime.Reading

// A Boot names one start of the computer.
type Boot = uptime.Boot

// SystemUptime reads the computer's own [Uptime].
func SystemUptime() Uptime { return uptime.Read() }

// An anchor is HQ's time at one moment of the computer's uptime. The desk tells the
// time from it, so that setting the computer's clock changes nothing.
type anchor struct {
	Uptime Uptime      `json:"uptime"`
	Time   api.Instant `json:"time"`
	// NotBefore is set if the time is a guess. The computer has started since it last
	// heard from HQ, so only its own clock can say how long it was off. This is the last
	// time that the desk was sure of.
	NotBefore api.Instant `json:"not_before,omitempty"`
}

func (a anchor) timeAt(now Uptime) api.Instant { return a.Time.Add(now.Elapsed - a.Uptime.Elapsed) }

// Now is the time by HQ's clock, and never earlier than the last time that HQ gave.
func (o *Outbox) Now() api.Instant {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.header.timeAt(o.options.Uptime())
}

func (h header) timeAt(now Uptime) api.Instant { return max(h.Anchor.timeAt(now), h.Pulse.Now) }

// today goes on counting days while HQ is out of reach. It only advises, so an hour
// of daylight saving does not matter.
func (h header) today(now api.Instant) api.Day {
	if h.Pulse.DayEnds == 0 || now < h.Pulse.DayEnds {
		return h.Pulse.Today
	}
	return h.Pulse.Today.Plus(1 + int(now.Apart(h.Pulse.DayEnds)/(24*time.Hour)))
}

// anchorAtStart is the stored anchor if the computer has been on ever since, and otherwise a guess.
func (o *Outbox) anchorAtStart() anchor {
	stored := o.header.Anchor
	now := o.options.Uptime()
	if stored.Uptime.Boot == now.Boot && stored.Uptime.Elapsed <= now.Elapsed {
		return stored
	}
	sure := o.header.Pulse.Now
	for _, entry := range o.entries {
		if entry.State == Queued && entry.NotBefore == 0 {
			sure = max(sure, entry.At)
		}
	}
	guess := api.InstantOf(o.options.Clock().Add(o.header.Offset))
	return anchor{Uptime: now, Time: max(guess, sure), NotBefore: sure}
}

// A correction is how the last guess ended.
type correction struct {
	endedAt    api.Instant // by the guess
	clockError api.Instant
}

func (c correction) apply(entry *Entry) {
	entry.At += c.clockError
	entry.ClockError = time.Duration(c.clockError) * time.Millisecond
	entry.NotBefore = 0
	entry.Boot = ""
}

// checkTime marks a new entry whose time was read from a guess. If HQ's pulse has
// come since it was read, it corrects it instead. The caller holds both locks.
func (o *Outbox) checkTime(entry *Entry) {
	guess := o.header.Anchor
	if guess.NotBefore == 0 && o.corrected.clockError.Apart(0) <= 2*time.Minute {
		return
	}
	request := api.When{At: new(entry.At)}
	_ = json.Unmarshal([]byte(entry.Body), &request) // it was made here
	at := *request.At
	justCorrected := o.header.timeAt(o.options.Uptime()).Apart(o.corrected.endedAt+o.corrected.clockError) < time.Minute
	switch {
	// An earlier time is that of another operation, which the entry replaces.
	case guess.NotBefore != 0 && at >= guess.Time:
		entry.NotBefore = guess.NotBefore
		entry.Boot = guess.Uptime.Boot
	case at.Apart(o.corrected.endedAt) < time.Minute && justCorrected:
		o.corrected.apply(entry)
	}
}

// correctGuesses gives their true times to the entries that were made since the
// computer started. Those of an earlier start stay doubtful.
func (o *Outbox) correctGuesses(sure anchor) error {
	o.saving.Lock()
	defer o.saving.Unlock()
	o.mu.Lock()
	guess := o.header.Anchor
	o.header.Anchor = sure
	o.mu.Unlock()
	if guess.NotBefore == 0 {
		return nil
	}
	endedAt := guess.timeAt(sure.Uptime)
	o.corrected = correction{endedAt: endedAt, clockError: sure.Time - endedAt}
	var corrected []Entry
	for _, stored := range o.Entries() {
		entry := *stored
		if entry.State == Queued && entry.NotBefore != 0 && entry.Boot == guess.Uptime.Boot {
			o.corrected.apply(&entry)
			corrected = append(corrected, entry)
		}
	}
	return o.store(corrected...)
}
