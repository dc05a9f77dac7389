// Package refill lets desks give a restored HQ back the operations that it has
// lost: it seals verdicts, tells each desk what is missing, and knows when to
// stop waiting for the others.
package refill

import (
	"crypto/hmac"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"strings"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/running/access"
)

// Facts are what a seal says beside the request and the verdict. They use codes,
// because a restored ledger gives its row ids out again.
type Facts struct {
	Status     int            `json:"s"`
	At         api.Instant    `json:"t"`
	Branch     api.BranchCode `json:"b"`
	Staff      api.StaffCode  `json:"c,omitempty"`
	Approver   api.StaffCode  `json:"a,omitempty"`
	Role       api.Role       `json:"r"`
	Unverified bool           `json:"u,omitempty"`
}

// FactsOf describes a verdict that was given to a desk.
func FactsOf(c *ledger.Catalogue, by ledger.Actor, status int, at api.Instant) Facts {
	facts := Facts{
		Status:     status,
		At:         at,
		Branch:     c.Branches.Get(by.Home).Code,
		Staff:      c.Staff.Get(by.Staff).Code,
		Approver:   c.Staff.Get(by.Approver).Code,
		Unverified: by.Unverified,
	}
	// The role is the highest whose rights the actor had.
	for _, role := range []api.Role{api.Cashier, api.Manager, api.Owner} {
		if by.May(access.RightsOf(role)) {
			facts.Role = role
		}
	}
	return facts
}

// Actor is who makes a refill. It has the rights that the operation had, whatever has become
// of the staff and their PINs. It may act at any branch, since that was checked the first time.
func (f Facts) Actor(c *ledger.Catalogue, desk ledger.Actor) ledger.Actor {
	desk.Staff = c.Staff.ID(f.Staff)
	desk.Approver = c.Staff.ID(f.Approver)
	desk.Unverified = f.Unverified
	desk.Rights = access.RightsOf(f.Role) | ledger.MayRunDesk
	desk.Home = c.Branches.ID(f.Branch)
	desk.Branches = nil
	return desk
}

// Seal signs the facts with a request and its verdict, under a secret that every backup has.
func (f Facts) Seal(c *ledger.Catalogue, request api.Digest, verdict string) api.Seal {
	text, _ := json.Marshal(f) // plain fields always marshal
	return sign(c, base64.RawURLEncoding.EncodeToString(text), request, verdict)
}

func sign(c *ledger.Catalogue, facts string, request api.Digest, verdict string) api.Seal {
	return api.Seal(facts + "." + string(c.Seed.Derive("seal "+facts+" "+string(request)+" "+verdict)))
}

// Unseal gives a seal's facts, if this chain's HQ made it for this request and verdict.
func Unseal(c *ledger.Catalogue, seal api.Seal, request api.Digest, verdict string) (facts Facts, err error) {
	encoded, _, _ := strings.Cut(string(seal), ".")
	if !hmac.Equal([]byte(seal), []byte(sign(c, encoded, request, verdict))) {
		return facts, api.NewProblem(api.WrongSeal, "this chain's HQ never gave that verdict to that request")
	}
	text, err := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil {
		return facts, fmt.Errorf("decoding a seal: %w", err)
	}
	if err := json.Unmarshal(text, &facts); err != nil {
		return facts, fmt.Errorf("reading a seal's facts: %w", err)
	}
	return facts, nil
}
