package api

import (
	"fmt"
	"slices"
)

// Operations on the catalogue. An edit replaces all fields of the thing with
// that code.
var (
	Branches     = operation[Branch, Saved]("branches", movesNothing)
	BranchEdits  = operation[Branch, Saved]("branch-edits", movesNothing)
	Services     = operation[Service, Saved]("services", movesNothing)
	ServiceEdits = operation[Service, Saved]("service-edits", movesNothing)
	Products     = operation[Product, Saved]("products", movesNothing)
	ProductEdits = operation[Product, Saved]("product-edits", movesNothing)
	SettingEdits = operation[Settings, Saved]("setting-edits", movesNothing)
)

// GetCatalogue reads the catalogue.
var GetCatalogue = Call[Nothing, Catalogue]{"GET", "/v1/catalogue"}

// Saved is the result of an operation that has nothing to report.
type Saved struct{ Verdict }

// Matches implements [Refillable].
func (Saved) Matches(Saved) Match { return SameAsLost }

// Catalogue is everything that a desk needs to know of its chain.
type Catalogue struct {
	Chain
	Edition  Edition   `json:"edition"`
	Settings Settings  `json:"settings"`
	Branches []Branch  `json:"branches"`
	Services []Service `json:"services"`
	Products []Product `json:"products"`
	Goods    []Goods   `json:"goods"`
	Batches  []Batch   `json:"coupon_batches"`
	Staff    []Staff   `json:"staff" doc:"Those who work where the caller does."`
}

// A Listed thing is in the catalogue under a code.
type Listed[Code ~string] interface{ Label() (Code, Name) }

func (b Branch) Label() (BranchCode, Name)   { return b.Code, b.Name }
func (s Service) Label() (ServiceCode, Name) { return s.Code, s.Name }
func (p Product) Label() (ProductCode, Name) { return p.Code, p.Name }
func (g Goods) Label() (GoodsCode, Name)     { return g.Code, g.Name }
func (b Batch) Label() (BatchCode, Name)     { return b.Code, b.Name }
func (s Staff) Label() (StaffCode, Name)     { return s.Code, s.Name }

// Find looks a thing up in one of the catalogue's lists.
func Find[Code ~string, Thing Listed[Code]](things []Thing, code Code) (thing Thing, found bool) {
	for _, thing := range things {
		if its, _ := thing.Label(); its == code {
			return thing, true
		}
	}
	return thing, false
}

// Edition changes whenever the catalogue, the settings, staff or tokens do.
type Edition string

// Chain is the facts that `punchcard init` sets, and that never change.
type Chain struct {
	Name     Name   `json:"name"`
	Timezone string `json:"timezone"`
	Cutoff   string `json:"cutoff" doc:"When the business day begins, as HH:MM."`
	Currency string `json:"currency"`
}

// Settings are the owner's choices for every desk.
type Settings struct {
	IdleLockMinutes    int `json:"idle_lock_minutes" minimum:"1" maximum:"720"`
	UnconfirmedPerCard int `json:"unconfirmed_per_card" minimum:"0" maximum:"1000" doc:"How many swipes of one card a desk may hold unconfirmed; 0 for no cap."`

	Wallets    bool   `json:"wallets,omitempty" doc:"Desks offer top-ups."`
	BonusTiers []Tier `json:"bonus_tiers,omitempty" maxItems:"20"`
	WalletCap  Money  `json:"wallet_cap,omitempty" doc:"The most cash that one member may store; 0 for no cap."`

	PointsPer  Money `json:"points_per,omitempty" doc:"A sale earns a point for each so much money paid; 0 for none."`
	PointWorth Money `json:"point_worth,omitempty" doc:"What a point pays for in a sale; 0 if points cannot pay."`
	PointsDays int   `json:"points_days,omitempty" minimum:"0" maximum:"36600" doc:"How many days points last; 0 for ever."`
}

// A Tier is the bonus for a top-up of at least some cash.
type Tier struct {
	From  Money `json:"from" minimum:"1"`
	Bonus Money `json:"bonus"`
}

// BonusFor is the largest bonus of the tiers that a top-up of so much cash reaches.
func (s Settings) BonusFor(cash Money) (bonus Money) {
	for _, tier := range s.BonusTiers {
		if cash >= tier.From {
			bonus = max(bonus, tier.Bonus)
		}
	}
	return bonus
}

// BranchList is some branches. An empty one stands for all.
type BranchList []BranchCode

// Has reports whether the list takes in a branch.
func (l BranchList) Has(branch BranchCode) bool { return len(l) == 0 || slices.Contains(l, branch) }

// A Branch is a shop.
type Branch struct {
	Code BranchCode `json:"code"`
	Name Name       `json:"name"`
}

// A Service is a thing done for a member.
type Service struct {
	Code  ServiceCode `json:"code"`
	Name  Name        `json:"name"`
	Price Money       `json:"price"`
}

// A Product is a kind of pack that is on sale: its price, validity and items. Editing it never changes
// a pack already sold.
type Product struct {
	Code         ProductCode `json:"code"`
	Name         Name        `json:"name"`
	Price        Money       `json:"price"`
	ValidDays    int         `json:"valid_days,omitempty" minimum:"1" maximum:"36600"`
	ValidMonths  int         `json:"valid_months,omitempty" minimum:"1" maximum:"1200"`
	FromFirstUse bool        `json:"from_first_use,omitempty" doc:"The validity begins at the first visit, not at the sale."`
	Branches     BranchList  `json:"branches,omitempty" maxItems:"1000" uniqueItems:"true" doc:"Where it can be used. The default is every branch."`
	Items        []Item      `json:"items" minItems:"1" maxItems:"20" nullable:"false"`
	Retired      bool        `json:"retired,omitempty"`
	Version      Version     `json:"version,omitempty" doc:"HQ sets it, anew at each edit."`
}

// Version identifies a product's terms as they were at some time.
type Version int64

// An Item is one line of a product.
type Item struct {
	Services []ServiceCode          `json:"services" minItems:"1" maxItems:"200" uniqueItems:"true" nullable:"false"`
	Visits   Visits                 `json:"visits,omitempty" minimum:"1" doc:"Leave it out for an unlimited pass."`
	Bonus    Visits                 `json:"bonus,omitempty" doc:"Free visits on top, kept apart from the paid ones."`
	Costs    map[ServiceCode]Visits `json:"costs,omitempty" maxProperties:"200" doc:"The services that take more than one visit."`
	Limits   []Limit                `json:"limits,omitempty" maxItems:"3"`
}

// Cost is how many visits a service takes.
func (i Item) Cost(service ServiceCode) Visits { return max(i.Costs[service], 1) }

func (i Item) check(field string) error {
	if i.Visits == 0 && (i.Bonus > 0 || len(i.Costs) > 0) {
		return BadField(field+".visits", "is required with bonus or costs")
	}
	for service, cost := range i.Costs {
		if cost < 1 || !slices.Contains(i.Services, service) {
			return BadField(field+".costs", "must give at least 1 visit, and only for the item's services")
		}
	}
	for n, limit := range i.Limits {
		if limit.Per == PerMember {
			return BadField(field+".limits", "are per day, week or month")
		}
		if slices.ContainsFunc(i.Limits[:n], func(other Limit) bool { return other.Per == limit.Per }) {
			return BadField(field+".limits", "has two limits per %s", limit.Per)
		}
	}
	return nil
}

// A Limit caps how often an item is used in a period, over all branches.
type Limit struct {
	Per Period `json:"per"`
	Max Visits `json:"max" minimum:"1"`
}

// Period is a business day, a week from Monday, or a calendar month.
type Period string

// The periods of a limit.
const (
	PerDay   Period = "day"
	PerWeek  Period = "week"
	PerMonth Period = "month"
	// PerMember is only for goods and coupons. It counts all that a member has ever had, and never
	// resets.
	PerMember Period = "member"
)

// Check reports terms that contradict themselves.
func (p Product) Check() error {
	if p.ValidDays > 0 && p.ValidMonths > 0 {
		return BadField("valid_months", "cannot be given together with valid_days")
	}
	if p.FromFirstUse && p.ValidDays+p.ValidMonths == 0 {
		return BadField("from_first_use", "needs valid_days or valid_months")
	}
	for i, item := range p.Items {
		if err := item.check(fmt.Sprintf("items[%d]", i)); err != nil {
			return err
		}
	}
	return nil
}
