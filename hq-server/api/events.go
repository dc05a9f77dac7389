package api

import (
	"encoding/json"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
)

// Calls that follow the ledger.
var (
	GetEvents       = Call[After, Page[Event]]{"GET", "/v1/operations"}
	GetMemberEvents = Call[FeedQuery, Feed]{"GET", "/v1/events"}
	GetOrder        = Call[OrderQuery, Page[OrderLine]]{"GET", "/v1/redemptions"}
)

// HistoryChanged is the answer to a [Bookmark] that HQ's ledger no longer holds.
var HistoryChanged = fault("history_changed", http.StatusGone, "HQ was restored from an older backup: read on from an earlier bookmark.")

// Event is an operation and its verdict, in commit order.
type Event struct {
	Position    Cursor          `json:"position" doc:"Pass it as \"after\" to read what follows."`
	ID          Key             `json:"id"`
	Kind        Kind            `json:"kind" doc:"The operation's path under /v1/."`
	At          Instant         `json:"at"`
	ReceivedAt  Instant         `json:"received_at"`
	BusinessDay Day             `json:"business_day,omitempty" doc:"Only a refusal for an implausible time may lack it."`
	Branch      BranchCode      `json:"branch,omitempty"`
	Member      Key             `json:"member,omitempty" doc:"Stays the same when a card is replaced."`
	Card        CardNumber      `json:"card,omitempty" doc:"The member's card now."`
	Reverses    Key             `json:"reverses,omitempty" doc:"The operation that this one undid."`
	Status      int             `json:"status"`
	Verdict     json.RawMessage `json:"verdict" doc:"What the operation's route answered."`
	Actor
}

// A Bookmark is a position in the ledger, followed by a checksum of the operation at that position,
// such as "42-9f86d081". The checksum lets HQ notice that a restore has changed the ledger since. A
// bare position, such as "42", is taken too, but is not checked.
type Bookmark string

func (Bookmark) Schema(huma.Registry) *huma.Schema {
	return text(27, `^([0-9]{1,18}(-[0-9a-f]{8})?)?$`, "a bookmark or an event's position")
}

// FeedQuery asks what has happened to members since a bookmark.
type FeedQuery struct {
	After  Bookmark   `json:"after,omitempty" doc:"The default is the beginning."`
	Branch BranchCode `json:"branch,omitempty" doc:"The default is the caller's own, or all if it has none."`
}

// Feed is a page of the operations that changed something for a member. It leaves out refusals and
// duplicates, so a service that was reported twice appears only once.
type Feed struct {
	Items    []Event  `json:"items"`
	Bookmark Bookmark `json:"bookmark" doc:"Store it, and pass it as \"after\" next time, even if there were no items."`
	More     bool     `json:"more" doc:"Ask again at once."`
}

// OrderQuery names a service order.
type OrderQuery struct {
	Order Order      `json:"order"`
	Card  CardNumber `json:"card,omitempty" doc:"Only this member's. Ticket numbers come round again."`
}

// OrderState is where one service of an order stands.
type OrderState string

// The states of an order's service.
const (
	Charged   OrderState = "charged"
	Reversed  OrderState = "reversed"
	Suspected OrderState = "suspected"
)

// An OrderLine is one member's service in an order, and the operation that paid for it.
type OrderLine struct {
	Service ServiceCode `json:"service"`
	State   OrderState  `json:"state" enum:"charged,reversed,suspected" doc:"Suspected: the order was refused as a possible repeat of this operation."`
	Event
}
