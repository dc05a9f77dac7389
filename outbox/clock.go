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

func (a anchor) isGuess() bool { return a.NotBefore != 0 }

func (a anchor) timeAt(now Uptime) api.Instant { return a.Time.Add(now.Elapsed - a.Uptime.Elapsed) }

// Now is the time by HQ's clock, and never earlier than the last time that HQ gave.
func (o *Outbox) Now() api.Instant {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.header.timeAt(o.options.Uptime())
}

func (h header) timeAt(now Uptime) api.Instant { return max(h.Anchor.timeAt(now), h.Pulse.Now) }

// today is the business day. While HQ is out of reach, it counts on from the last pulse in
// days of 24 hours. HQ decides each operation's day, so daylight saving can be ignored here.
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

// A clockFix is how wrong a guessed time turned out to be when HQ's pulse came.
type clockFix struct {
	guessed    api.Instant // what the desk took the time to be at that moment
	clockError api.Instant // HQ's time less that
}

// madeAt is when the pulse came, by HQ's clock.
func (f clockFix) madeAt() api.Instant { return f.guessed + f.clockError }

// apply gives an entry its true time. The request is signed and cannot change, so HQ is
// sent the error beside it.
func (f clockFix) apply(entry *Entry) {
	entry.At += f.clockError
	entry.ClockError = time.Duration(f.clockError) * time.Millisecond
	entry.NotBefore = 0
	entry.Boot = ""
}

// markOrFixTime marks a new entry as doubtful if its time was read from a guess. If HQ's
// pulse came between reading that time and saving the entry, it corrects the time
// instead. The caller holds both locks.
func (o *Outbox) markOrFixTime(entry *Entry) {
	current := o.header.Anchor
	// With an error this small, a guessed time could not be told from a true one below.
	if !current.isGuess() && o.lastFix.clockError.Apart(0) <= 2*time.Minute {
		return
	}
	at := requestedTime(entry)
	// A time from before the guess began is not guessed: it was copied from the operation that the entry replaces.
	if current.isGuess() && at >= current.Time {
		entry.NotBefore = current.NotBefore
		entry.Boot = current.Uptime.Boot
		return
	}
	justFixed := o.header.timeAt(o.options.Uptime()).Apart(o.lastFix.madeAt()) < time.Minute
	readBeforeFix := at.Apart(o.lastFix.guessed) < time.Minute
	if justFixed && readBeforeFix {
		o.lastFix.apply(entry)
	}
}

// requestedTime is the time that an entry's request names, or else the entry's own.
func requestedTime(entry *Entry) api.Instant {
	var request api.When
	_ = json.Unmarshal([]byte(entry.Body), &request) // the desk wrote it
	if request.At == nil {
		return entry.At
	}
	return *request.At
}

// setAnchor sets the desk's time by HQ's. If it was a guess until now, the entries queued since
// the computer started get their true times. Those of an earlier start stay doubtful.
func (o *Outbox) setAnchor(sure anchor) error {
	o.saving.Lock()
	defer o.saving.Unlock()
	o.mu.Lock()
	was := o.header.Anchor
	o.header.Anchor = sure
	o.mu.Unlock()
	if !was.isGuess() {
		return nil
	}
	guessed := was.timeAt(sure.Uptime)
	o.lastFix = clockFix{guessed: guessed, clockError: sure.Time - guessed}
	var fixed []Entry
	for _, stored := range o.Entries() {
		entry := *stored
		if entry.State == Queued && entry.NotBefore != 0 && entry.Boot == was.Uptime.Boot {
			o.lastFix.apply(&entry)
			fixed = append(fixed, entry)
		}
	}
	return o.store(fixed...)
}
