package ledger

import (
	"slices"

	"example.com/punchcard/hq-server/api"
)

// A Recovery is how far HQ has got in collecting lost operations from its desks, since it was last
// restored.
type Recovery struct {
	// Open says that HQ still waits for its desks to report, before it decides anything new.
	Open bool `json:"open,omitempty"`
	// Began is when the wait started. It is zero after `punchcard restore`, until the server is next
	// started.
	Began   api.Instant       `json:"began,omitempty"`
	Awaited []api.AwaitedDesk `json:"awaited,omitempty"`
	// Excused is the desks that are no longer awaited: they have reported, or the owner has given them
	// up.
	Excused []api.TokenName `json:"excused,omitempty"`
}

// Unstarted reports whether `punchcard restore` has run and the server has not been started since.
func (r Recovery) Unstarted() bool { return r.Open && r.Began == 0 }

// Until is when HQ goes on by itself, or zero if the wait has not started.
func (r Recovery) Until() api.Instant {
	if r.Began == 0 {
		return 0
	}
	return r.Began.Add(api.RecoverFor)
}

// Listening reports whether HQ is still within the time in which it waits for desks.
func (r Recovery) Listening(now api.Instant) bool {
	return r.Open && (r.Began == 0 || now < r.Until())
}

// Awaits reports whether a desk has yet to report.
func (r Recovery) Awaits(name api.TokenName) bool {
	return slices.ContainsFunc(r.Awaited, func(desk api.AwaitedDesk) bool { return desk.Name == name })
}

// Awaiting returns a copy that waits for the desk, in place of any earlier desk of that name.
func (r Recovery) Awaiting(desk api.AwaitedDesk) Recovery {
	r.Awaited = append(r.without(desk.Name), desk)
	return r
}

func (r Recovery) without(name api.TokenName) []api.AwaitedDesk {
	return slices.DeleteFunc(slices.Clone(r.Awaited), func(desk api.AwaitedDesk) bool { return desk.Name == name })
}

// Excusing returns a copy that no longer waits for the desk.
func (r Recovery) Excusing(name api.TokenName) Recovery {
	r.Awaited = r.without(name)
	r.Excused = append(slices.Clone(r.Excused), name)
	return r
}

// AwaitedIn lists the desks that have yet to report in a recovery, as their tokens are now.
func (c *Catalogue) AwaitedIn(recovery Recovery) []api.AwaitedDesk {
	desks := []api.AwaitedDesk{}
	for _, desk := range recovery.Awaited {
		id := c.Tokens.ID(desk.Name)
		token := c.Tokens.Get(id)
		desk.Unknown = token.Kind != api.DeskToken
		if id != 0 {
			desk.Revoked = token.Revoked
		}
		neverADesk := token.Kind == api.EnrolmentToken && token.Revoked
		if !neverADesk {
			desks = append(desks, desk)
		}
	}
	return desks
}

// Recovering reports whether new operations on members and their value must wait.
func (c *Catalogue) Recovering(now api.Instant) bool {
	return c.Recovery.Listening(now) && slices.ContainsFunc(c.AwaitedIn(c.Recovery), api.AwaitedDesk.HoldsUp)
}
