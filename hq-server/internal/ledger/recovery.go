package ledger

import (
	"slices"

	"example.com/punchcard/hq-server/api"
)

// A Recovery is how far HQ has got since it last went back in time.
type Recovery struct {
	// Open says that HQ still listens to its desks before it decides anything new.
	Open bool `json:"open,omitempty"`
	// Began is zero between `punchcard restore` and HQ's first being served.
	Began   api.Instant       `json:"began,omitempty"`
	Awaited []api.AwaitedDesk `json:"awaited,omitempty"`
	// Excused is the desks that have reported, and those that the owner goes on without.
	Excused []api.TokenName `json:"excused,omitempty"`
	// GaveUp says that refills wait no longer for an integration to send something again.
	GaveUp bool `json:"gave_up,omitempty"`
}

// Until is when HQ goes on by itself, or zero if the wait has not started.
func (r Recovery) Until() api.Instant {
	if r.Began == 0 {
		return 0
	}
	return r.Began.Add(api.RecoverFor)
}

// Listening reports whether a desk that is named now would hold new operations up.
func (r Recovery) Listening(now api.Instant) bool {
	return r.Open && (r.Began == 0 || now < r.Until())
}

// Awaits reports whether a desk has yet to report.
func (r Recovery) Awaits(name api.TokenName) bool {
	return slices.ContainsFunc(r.Awaited, func(desk api.AwaitedDesk) bool { return desk.Name == name })
}

// Awaiting is the recovery with one more desk to wait for.
func (r Recovery) Awaiting(desk api.AwaitedDesk) Recovery {
	if !r.Awaits(desk.Name) {
		r.Awaited = append(slices.Clone(r.Awaited), desk)
	}
	return r
}

// Excusing is the recovery without a desk to wait for.
func (r Recovery) Excusing(name api.TokenName) Recovery {
	r.Awaited = slices.DeleteFunc(slices.Clone(r.Awaited), func(desk api.AwaitedDesk) bool { return desk.Name == name })
	r.Excused = append(slices.Clone(r.Excused), name)
	return r
}

// AwaitedDesks lists the desks that have yet to report, but for those that have been revoked.
func (c *Catalogue) AwaitedDesks() []api.AwaitedDesk {
	desks := []api.AwaitedDesk{}
	for _, desk := range c.Recovery.Awaited {
		token := c.Tokens.Get(c.Tokens.ID(desk.Name))
		desk.Unknown = token.Kind != api.DeskToken
		if !token.Revoked {
			desks = append(desks, desk)
		}
	}
	return desks
}

// Recovering reports whether new operations on members and their value must wait.
func (c *Catalogue) Recovering(now api.Instant) bool {
	return c.Recovery.Listening(now) && len(c.AwaitedDesks()) > 0
}
