package api

// DayCloses stores a branch's figures for a day. They never change.
var DayCloses = operation[CloseDay, DayClose]("day-closes", movesNothing)

// GetSummary reads a day's figures and warnings. [GetDay] lists its redemptions.
var GetSummary = Call[SummaryQuery, Summary]{"GET", "/v1/days/{day}/summary"}

// The refusals of a day's close.
var (
	DayClosed   = refusal("day_closed", "This branch's day has been closed already.")
	DayNotBegun = refusal("day_not_begun", "That business day has not begun.")
)

// SummaryQuery names a day.
type SummaryQuery struct {
	Day    Day        `json:"day"`
	Branch BranchCode `json:"branch,omitempty" doc:"The default is the caller's own, or all if it has none."`
}

// Figures are a day's money and redemptions, net of reversals.
type Figures struct {
	Sales       Money     `json:"sales"`
	TopUps      Money     `json:"top_ups"`
	Refunds     Money     `json:"refunds"`
	Takings     []Takings `json:"takings" doc:"Sales and top-ups less refunds, by way of payment."`
	Redemptions Tally     `json:"redemptions"`
}

// Takings is what came in by one way of paying.
type Takings struct {
	With   Method `json:"with"`
	Amount Money  `json:"amount"`
}

// Cash is what the till should have gained.
func (f Figures) Cash() Money {
	for _, takings := range f.Takings {
		if takings.With == Cash {
			return takings.Amount
		}
	}
	return 0
}

// A Tally adds up some redemptions, leaving out those that were reversed.
type Tally struct {
	Count  Count  `json:"count"`
	Visits Visits `json:"visits"`
	Value  Money  `json:"value"`
}

// A Subtotal is the redemptions of one service, person, hour or day.
type Subtotal struct {
	Name Name `json:"name" pattern:"^" doc:"Empty for nobody."`
	Tally
}

// Loose is a day's loose ends, which could still change its figures: open reviews and silent desks.
type Loose struct {
	OpenReviews Count  `json:"open_reviews"`
	Desks       []Desk `json:"silent_desks" doc:"Those that hold unsent operations, or have not been heard from."`
}

// Summary is a day as it stands now.
type Summary struct {
	Figures
	Loose
	ByService   []Subtotal   `json:"by_service"`
	ByCashier   []Subtotal   `json:"by_cashier"`
	ByPerformer []Subtotal   `json:"by_performer"`
	ByHour      []Subtotal   `json:"by_hour" doc:"In order, from the first hour that has any to the last."`
	ByDay       []Subtotal   `json:"by_day" doc:"The 30 days that end with this one."`
	Duplicates  Count        `json:"duplicates_stopped" doc:"Requests for an order that was charged already, and possible repeats."`
	Close       *DayClose    `json:"close,omitempty"`
	Additions   *Figures     `json:"additions,omitempty" doc:"What has come since the close, if anything has."`
	Unclosed    []BranchCode `json:"unclosed" doc:"The branches that had business and have not closed the day."`
	Records     []DeskDay    `json:"desk_records"`
	Check       *BooksCheck  `json:"check,omitempty" doc:"HQ's latest check of its own books."`
	Recovery    *Recovery    `json:"recovery,omitempty" doc:"What is left to do after a restore, if anything is."`
}

// CloseDay closes a branch's day, which may be today.
type CloseDay struct {
	Where
	Day     Day   `json:"day"`
	Counted Money `json:"counted_cash" doc:"In the till, without its float."`
	Note    Name  `json:"note,omitempty"`
}

// DayClose is the result of [CloseDay].
type DayClose struct {
	Verdict
	CloseDay
	Figures
	Loose
	At   Instant   `json:"at"`
	By   StaffCode `json:"by,omitempty"`
	Over Money     `json:"cash_over" doc:"Counted less expected; below zero if the till is short."`
}

// Matches implements [Refillable]. It always matches, so that a close keeps the figures which the
// manager saw, even if some desks have not yet sent their operations again.
func (DayClose) Matches(DayClose) Match { return SameAsLost }
