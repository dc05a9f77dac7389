package api

// Operations on members and their cards. Merging and erasing are final.
var (
	Members     = operation[NewMember, AddedMember]("members", movesNothing)
	MemberEdits = operation[EditMember, Saved]("member-edits", movesNothing)
	Cards       = operation[NewCard, AddedMember]("cards", movesNothing)
	Blocks      = operation[OnCard, Saved]("card-blocks", movesNothing)
	Unblocks    = operation[OnCard, Saved]("card-unblocks", movesNothing)
	Merges      = operation[Merge, Saved]("member-merges", movesNothing)
	Erasures    = operation[OnCard, Saved]("member-erasures", movesNothing)
	MemberPINs  = operation[MemberPIN, Saved]("member-pins", movesNothing)
)

// Consents trades a member's PIN for their consent to one operation.
var Consents = Call[AskConsent, Consented]{"POST", "/v1/consents"}

// Calls that find members. GetRecentMembers and GetMemberChanges fill a desk's cache.
var (
	GetCard          = Call[CardQuery, Card]{"GET", "/v1/cards/{number}"}
	GetMembers       = Call[MemberQuery, Page[Card]]{"GET", "/v1/members"}
	GetRecentMembers = Call[After, Copies]{"GET", "/v1/recent-members"}
	GetMemberChanges = Call[After, Copies]{"GET", "/v1/member-changes"}
)

// MaxMatches is how many members a search gives.
const MaxMatches = 20

// MemberQuery is the text to search for: a card number, the start or end of a phone number, the start
// of a word of a name, or the start of the name's pinyin initials.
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

// AddedMember is the result of [NewMember], whose id is the member's, and of [NewCard].
type AddedMember struct {
	Verdict
	Card CardNumber `json:"card"`
}

// Matches implements [Refillable].
func (a AddedMember) Matches(lost AddedMember) Match { return promised(a.Card == lost.Card) }

// Card is a member and what they hold.
type Card struct {
	Member  Key           `json:"member"`
	Number  CardNumber    `json:"card"`
	Blocked bool          `json:"blocked,omitempty"`
	Others  []OtherCard   `json:"other_cards,omitempty"`
	Name    Name          `json:"name" pattern:"^" doc:"Empty once the member is erased."`
	Phone   Phone         `json:"phone,omitempty" pattern:"^" doc:"Masked, unless the caller may see reports."`
	HasPIN  bool          `json:"has_pin,omitempty" doc:"Spending their money takes their consent."`
	Packs   []Pack        `json:"packs"`
	Wallet  Wallet        `json:"wallet"`
	Points  PointsBalance `json:"points"`
	Coupons []Coupon      `json:"coupons,omitempty"`
}

// OtherCard is one more card of the same member.
type OtherCard struct {
	Number  CardNumber `json:"card"`
	Blocked bool       `json:"blocked,omitempty"`
}

// EditMember changes the details that it gives.
type EditMember struct {
	Card  CardNumber `json:"card"`
	Name  Name       `json:"name,omitempty"`
	Phone *Phone     `json:"phone,omitempty"`
}

// OnCard is something done to a card, or to its member.
type OnCard struct {
	Card   CardNumber `json:"card"`
	Reason Name       `json:"reason"`
}

// NewCard gives another card to the member who has the named one.
type NewCard struct {
	OnCard
	Number  CardNumber `json:"number,omitempty" doc:"Leave it out and HQ issues one."`
	Replace bool       `json:"replace,omitempty" doc:"Block the old card."`
}

// Merge moves all that a card's member has to another record of the same person.
type Merge struct {
	OnCard
	Into CardNumber `json:"into"`
}

// MemberPIN sets the PIN that a member must type before their money is spent. Only a manager can
// change or remove one.
type MemberPIN struct {
	Card CardNumber `json:"card"`
	PIN  PIN        `json:"pin,omitempty" doc:"Leave it out for none."`
}

// Consent shows that a member typed their PIN for one operation, and is of no use for any other.
type Consent string

// AskConsent is a member's PIN, and the key of the operation that is to spend their money.
type AskConsent struct {
	Card      CardNumber `json:"card"`
	PIN       PIN        `json:"pin"`
	Operation Key        `json:"operation"`
}

// Consented is the answer to [AskConsent].
type Consented struct {
	Consent Consent `json:"consent"`
}
