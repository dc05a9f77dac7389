package api

import (
	"fmt"
	"slices"
)

// Operations on the catalogue. An edit replaces all fields of the thing with
// that code.
var (
	Branches     = Route[Branch, Saved]{"branches"}
	BranchEdits  = Route[Branch, Saved]{"branch-edits"}
	Services     = Route[Service, Saved]{"services"}
	ServiceEdits = Route[Service, Saved]{"service-edits"}
	Products     = Route[Product, Saved]{"products"}
	ProductEdits = Route[Product, Saved]{"product-edits"}
	SettingEdits = Route[Settings, Saved]{"setting-edits"}
)

// GetCatalogue reads the catalogue.
var GetCatalogue = Call[Nothing, Catalogue]{"GET", "/v1/catalogue"}

// Saved is the result of an operation that has nothing to report.
type Saved struct{ Verdict }

// Catalogue is everything that a desk needs to know of its chain.
type Catalogue struct {
	Chain
	Edition  Edition   `json:"edition"`
	Settings Settings  `json:"settings"`
	Branches []Branch  `json:"branches"`
	Services []Service `json:"services"`
	Products []Product `json:"products"`
	Staff    []Staff   `json:"staff" doc:"Those who work where the caller does."`
}

// Edition changes whenever the catalogue, the settings, staff or tokens do.
type Edition string

// Chain is what `punchcard init` fixes.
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
}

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

// A Product is terms on sale. Editing it never changes a pack already sold.
type Product struct {
	Code        ProductCode `json:"code"`
	Name        Name        `json:"name"`
	Price       Money       `json:"price"`
	ValidDays   int         `json:"valid_days,omitempty" minimum:"1" maximum:"36600"`
	ValidMonths int         `json:"valid_months,omitempty" minimum:"1" maximum:"1200"`
	Items       []Item      `json:"items" minItems:"1" maxItems:"20" nullable:"false"`
	Retired     bool        `json:"retired,omitempty"`
	Version     Version     `json:"version,omitempty" doc:"HQ sets it, anew at each edit."`
}

// Version identifies a product's terms as they were at some time.
type Version int64

// An Item is one line of a product.
type Item struct {
	Services []ServiceCode `json:"services" minItems:"1" maxItems:"200" uniqueItems:"true" nullable:"false"`
	Visits   Visits        `json:"visits,omitempty" minimum:"1" doc:"Leave it out for an unlimited pass."`
	Limits   []Limit       `json:"limits,omitempty" maxItems:"3"`
}

// A Limit caps an item's visits in a period, over all branches.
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
)

// Check reports terms that contradict themselves.
func (p Product) Check() error {
	if p.ValidDays > 0 && p.ValidMonths > 0 {
		return BadField("valid_months", "cannot be given together with valid_days")
	}
	for i, item := range p.Items {
		for j, limit := range item.Limits {
			if slices.ContainsFunc(item.Limits[:j], func(other Limit) bool { return other.Per == limit.Per }) {
				return BadField(fmt.Sprintf("items[%d].limits", i), "has two limits per %s", limit.Per)
			}
		}
	}
	return nil
}
