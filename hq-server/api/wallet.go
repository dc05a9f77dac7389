package api

import "time"

// Operations on stored money and points.
var (
	TopUps   = operation[TopUp, ToppedUp]("top-ups", Traits{Entries: AlwaysEntries, UndoneBy: ItsCashier, Issues: true})
	Earnings = operation[Earn, PointsMoved](
		"points/earnings",
		Traits{Entries: AlwaysEntries, UndoneBy: AManager, Issues: true, Watched: true},
	)
	Spendings = operation[Spend, PointsMoved]("points/spendings", Traits{Entries: AlwaysEntries, UndoneBy: ItsCashier})
	Holds     = operation[NewHold, Hold]("holds", Traits{Entries: AlwaysEntries, UndoneBy: ItsCashier})
	Captures  = operation[Capture, Hold]("holds/{id}/capture", Traits{Entries: AlwaysEntries, UndoneBy: ItsCashier})
	Releases  = operation[Release, Hold]("holds/{id}/release", Traits{Entries: AlwaysEntries, UndoneBy: Nobody})
)

// A Wallet is stored money that can be spent now.
type Wallet struct {
	Cash  Money `json:"cash"`
	Bonus Money `json:"bonus"`
	Held  Money `json:"held,omitempty" doc:"Set aside by holds, and not part of cash or bonus."`
}

// Total is all that can be spent.
func (w Wallet) Total() Money { return w.Cash + w.Bonus }

// TopUp stores money.
type TopUp struct {
	Who
	Where
	When
	Cash    Money     `json:"cash" minimum:"1"`
	Bonus   *Money    `json:"bonus,omitempty" doc:"The default is the chain's tier. More takes a manager."`
	With    Method    `json:"with,omitempty" doc:"The default is cash."`
	Seller  StaffCode `json:"seller,omitempty"`
	Reason  Name      `json:"reason,omitempty" doc:"Why the bonus is above the tier."`
	Offline bool      `json:"offline,omitempty" doc:"A desk took the money while HQ was out of reach."`
	Review  Key       `json:"review,omitempty" doc:"The review of a refused top-up, which this one completes and ends. It needs at."`
}

// Ends implements [ReviewEnding].
func (t TopUp) Ends() Key { return t.Review }

// Check reports a top-up that is paid from the ledger itself, is too large, or has a review without a time.
func (t TopUp) Check() error {
	if t.Bonus != nil && t.Cash+*t.Bonus > MaxMoney {
		return BadField("bonus", "and cash come to more than %d minor units", MaxMoney)
	}
	if err := t.With.checkOutside("with"); err != nil {
		return err
	}
	if err := t.checkCompletes(t.Review); err != nil {
		return err
	}
	return t.Who.Check()
}

// ToppedUp is the result of [TopUp].
type ToppedUp struct {
	Verdict
	Cash        Money  `json:"cash"`
	Bonus       Money  `json:"bonus"`
	Wallet      Wallet `json:"wallet"`
	BusinessDay Day    `json:"business_day"`
	Reason      Name   `json:"reason,omitempty"`
}

// Taken implements [Receipt].
func (t ToppedUp) Taken() Money { return t.Cash }

// Matches implements [Refillable].
func (t ToppedUp) Matches(lost ToppedUp) Match {
	return promised(t.Cash == lost.Cash && t.Bonus == lost.Bonus)
}

// PointsBalance is a member's points.
type PointsBalance struct {
	Total     Points `json:"total" doc:"Available and held."`
	Available Points `json:"available"`
	Shortfall Points `json:"shortfall,omitempty" doc:"Spent from an earning that was then reversed. Later earnings pay it."`
}

// Earn gives points by hand.
type Earn struct {
	Who
	Where
	When
	Points    Points `json:"points" minimum:"1"`
	ExpiresOn Day    `json:"expires_on,omitempty" doc:"Their last day. The default follows the chain's settings."`
	Reason    Name   `json:"reason,omitempty" doc:"Required at a desk."`
}

// Spend takes points, the soonest to expire first.
type Spend struct {
	Who
	Where
	When
	Points Points `json:"points" minimum:"1"`
	Reason Name   `json:"reason,omitempty"`
}

// PointsMoved is the result of [Earn] and of [Spend].
type PointsMoved struct {
	Verdict
	Points  Points        `json:"points"`
	From    []Drawn       `json:"from,omitempty" doc:"The earnings that a spending drew from."`
	Balance PointsBalance `json:"balance"`
	Reason  Name          `json:"reason,omitempty"`
}

// Matches implements [Refillable]. The request itself says how many points move.
func (PointsMoved) Matches(PointsMoved) Match { return SameAsLost }

// Drawn is some points of one earning.
type Drawn struct {
	Earning Key    `json:"earning"`
	Points  Points `json:"points"`
}

// HoldFor is how long a hold lasts unless it says otherwise.
const HoldFor = 15 * time.Minute

// Stake is some points or some money.
type Stake struct {
	Points Points `json:"points,omitempty" minimum:"1"`
	Amount Money  `json:"amount,omitempty" minimum:"1"`
}

// NewHold sets points or money aside for a payment that is confirmed later.
type NewHold struct {
	Who
	Where
	Stake
	Seconds int     `json:"ttl_seconds,omitempty" minimum:"1" maximum:"2592000" doc:"The default is 900."`
	Consent Consent `json:"consent,omitempty"`
}

// Check reports a hold on both points and money, or on neither.
func (h NewHold) Check() error {
	if (h.Points == 0) == (h.Amount == 0) {
		return BadField("points", "or amount is required, and not both")
	}
	return h.Who.Check()
}

// Release ends a hold, and gives it all back.
type Release struct {
	Hold Key `json:"id,omitempty" doc:"The path gives it."`
}

// Capture ends a hold by spending it, or the part given. The rest goes back.
type Capture struct {
	Release
	Stake
}

// Hold is the result of [NewHold], [Capture] and [Release].
type Hold struct {
	Verdict
	Stake
	Hold      Key     `json:"hold"`
	State     State   `json:"state"`
	ExpiresAt Instant `json:"expires_at"`
}

// Matches implements [Refillable].
func (h Hold) Matches(lost Hold) Match { return promised(h.Amount == lost.Amount) }

// State is what has become of an earning, a hold or a coupon.
type State string

// The states.
const (
	Valid     State = "valid"
	Unused    State = "unused"
	Used      State = "used"
	Expired   State = "expired"
	Held      State = "held"
	Captured  State = "captured"
	Released  State = "released"
	TakenBack State = "reversed"
)
