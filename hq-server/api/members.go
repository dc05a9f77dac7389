package api

// Members adds a member with one card.
var Members = Route[NewMember, AddedMember]{"members"}

// Calls that find members. The last two fill a desk's cache.
var (
	GetCard          = Call[CardQuery, Card]{"GET", "/v1/cards/{number}"}
	GetMembers       = Call[MemberQuery, Page[Card]]{"GET", "/v1/members"}
	GetRecentMembers = Call[After, Copies]{"GET", "/v1/recent-members"}
	GetMemberChanges = Call[After, Copies]{"GET", "/v1/member-changes"}
)

// MaxMatches is how many members a search gives, beside one whose card it names.
const MaxMatches = 20

// MemberQuery is a card number, or part of a phone number, a name or its pinyin initials.
type MemberQuery struct {
	Text Name `json:"q"`
}

// Copies is a page of members for a desk's cache.
type Copies struct {
	Items    []Copy `json:"items"`
	Next     Cursor `json:"next,omitempty"`
	Position Cursor `json:"position" doc:"Ask for member changes after this."`
}

// A Copy is a card with its name and phone number masked.
type Copy struct {
	Card
	Active int64 `json:"active" doc:"Higher for a member who was active more recently."`
}

// CardQuery names a card.
type CardQuery struct {
	Number CardNumber `json:"number"`
}

// NewMember is a member to add.
type NewMember struct {
	Card  CardNumber `json:"card,omitempty" doc:"Leave it out and HQ issues a number."`
	Name  Name       `json:"name"`
	Phone Phone      `json:"phone,omitempty"`
}

// AddedMember is the result of [NewMember]. Its id is the member's.
type AddedMember struct {
	Verdict
	Card CardNumber `json:"card"`
}

// Card is a member and what they hold.
type Card struct {
	Member Key        `json:"member"`
	Number CardNumber `json:"card"`
	Name   Name       `json:"name"`
	Phone  Phone      `json:"phone,omitempty" doc:"Masked, unless the caller may see reports."`
	Packs  []Pack     `json:"packs"`
}

// A Pack is a product that was sold to a member.
type Pack struct {
	ID       PackID      `json:"id"`
	Product  ProductCode `json:"product"`
	Name     Name        `json:"name"`
	FirstDay Day         `json:"first_day,omitempty"`
	LastDay  Day         `json:"last_day,omitempty"`
	Items    []PackItem  `json:"items"`
}

// A PackItem is an item and what is left of it.
type PackItem struct {
	Item
	Remaining *Visits `json:"remaining,omitempty" doc:"An unlimited pass has none."`
}

// ValidOn reports whether the day is within the pack's validity.
func (p Pack) ValidOn(day Day) bool {
	return p.LastDay == "" || (p.FirstDay <= day && day <= p.LastDay)
}
