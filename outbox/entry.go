package outbox

import (
	"encoding/json"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

// State is how far an entry has got.
type State string

// Only a verdict confirms or refuses. A parked entry is one that HQ will never take.
const (
	Queued    State = "queued"
	Confirmed State = "confirmed"
	Refused   State = "refused"
	Parked    State = "parked"
)

// Review is what became of a refused or parked entry.
type Review string

// A pending review goes to the manager unless the cashier acknowledges it in time.
const (
	ReviewPending      Review = "pending"
	ReviewAcknowledged Review = "acknowledged"
	ReviewReported     Review = "reported"
)

// An Entry is one operation that the desk accepted.
type Entry struct {
	client.Operation
	api.Who                // entries about one card or member are delivered in order
	Name    api.Name       `json:"name,omitempty"` // masked
	Branch  api.BranchCode `json:"branch"`
	At      api.Instant    `json:"at"`
	Boot    Boot           `json:"boot,omitempty"` // if At is a guess, the start of the computer since which it was made

	Number    uint64          `json:"number"`          // in the order of saving
	Place     uint64          `json:"place,omitempty"` // the number of the sale that it replaces, whose turn it takes
	State     State           `json:"state"`
	DecidedAt api.Instant     `json:"settled,omitempty"` // when it was confirmed, refused or parked
	Result    json.RawMessage `json:"result,omitempty"`
	Problem   *api.Problem    `json:"problem,omitempty"`
	Review    Review          `json:"review,omitempty"`

	// With these and the result, a restored HQ can be refilled.
	Seal    api.Seal        `json:"seal,omitempty"`
	Refusal json.RawMessage `json:"refusal,omitempty"`
	// Lost says that a restore lost the verdict. It stays set until the desk has heard the
	// answer to its refill, even if HQ has the key again, because the new verdict may differ.
	Lost bool `json:"lost,omitempty"`
	// NotRefilled says that the entry was confirmed, until a restore lost it for good.
	NotRefilled bool `json:"not_refilled,omitempty"`
}

// decide confirms or refuses the entry.
func (e *Entry) decide(verdict client.Verdict) {
	e.State = Confirmed
	e.Result = verdict.Body
	e.Refusal = nil
	e.Seal = verdict.Seal
	e.Problem = verdict.Refusal()
	if e.Problem != nil {
		e.State = Refused
		e.Result = nil
		e.Refusal = verdict.Body
	}
}

// park gives the entry up, because HQ will never take it.
func (e *Entry) park(fault *api.Problem) {
	e.State = Parked
	e.Problem = fault
	e.Result = nil
	e.Refusal = nil
	e.Seal = ""
}

// Cashier is the member of staff who signed the entry. Only HQ can check the signature.
func (e Entry) Cashier() api.StaffCode {
	code, _ := e.Staff.Claims()
	return code
}

// Failed reports that the entry has not happened, and never will.
func (e Entry) Failed() bool { return e.State == Refused || e.State == Parked }

// unfinished reports whether the courier still has to send the entry, or its review.
func (e *Entry) unfinished() bool { return e.State == Queued || e.Review == ReviewPending }

// About reports whether the entry is about a card or a member.
func (e Entry) About(who api.Who) bool {
	if e.Member != "" && who.Member != "" {
		return e.Member == who.Member
	}
	return e.Card != "" && e.Card.Folded() == who.Card.Folded()
}

// Read gives an entry's request, and its result if it is confirmed. It returns
// false if the entry is of another kind than the route's.
func Read[Request, Result any](e Entry, route api.Route[Request, Result]) (request Request, result Result, is bool) {
	if e.Kind != route.Kind {
		return request, result, false
	}
	// What does not parse is left zero: the request was made here, and the result was parsed on arrival.
	_ = json.Unmarshal([]byte(e.Body), &request)
	_ = json.Unmarshal(e.Result, &result)
	return request, result, true
}

// Corrects is the earlier operation that an entry is about, such as the swipe that
// it undoes. It is empty if there is none.
func (e Entry) Corrects() api.Key {
	request, is := api.RequestAs[api.Correction](e.Kind, e.Body)
	if !is {
		return ""
	}
	return request.Corrects()
}

// undoes is the earlier operation that no longer stands once this entry is confirmed, if any.
func (e *Entry) undoes() api.Key {
	request, is := api.RequestAs[api.Undoing](e.Kind, e.Body)
	if !is {
		return ""
	}
	return request.Undoes()
}

// replacedSale is the earlier sale that this entry pays for in another way, if any.
func (e *Entry) replacedSale() api.Key {
	sale, _ := api.RequestAs[api.Sell](e.Kind, e.Body) // any other kind gives the zero sale
	return sale.Replaces
}

// EndsReview reports whether the entry is a manager's answer to a review.
func (e Entry) EndsReview() bool {
	request, is := api.RequestAs[api.ReviewEnding](e.Kind, e.Body)
	return is && request.Ends() != ""
}
