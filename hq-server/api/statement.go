package api

import (
	"maps"
	"slices"
)

// GetStatement reads every movement of what a member holds, newest first.
var GetStatement = Call[StatementQuery, Statement]{"GET", "/v1/cards/{number}/statement"}

// Account is one kind of thing that a member holds.
type Account string

// The accounts.
var (
	VisitsAccount  = account("visits", counted)
	WalletAccount  = account("wallet", inMoney)
	PointsAccount  = account("points", counted)
	CouponsAccount = account("coupons", counted)
)

// A unit is what an account's changes and balances are measured in.
type unit int

const (
	counted unit = iota
	inMoney
)

var accountUnits = map[Account]unit{}

func account(name Account, measure unit) Account {
	accountUnits[name] = measure
	return name
}

// Accounts lists every account.
func Accounts() []Account { return slices.Sorted(maps.Keys(accountUnits)) }

// InMoney reports whether the account's changes and balances are amounts of money, and not counts.
func (a Account) InMoney() bool { return accountUnits[a] == inMoney }

// StatementQuery asks for a page of a statement.
type StatementQuery struct {
	After   Cursor     `json:"after,omitempty"`
	Number  CardNumber `json:"number"`
	Account Account    `json:"account,omitempty" enum:"visits,wallet,points,coupons" doc:"The default is all."`
}

// A Statement is a page of movements.
type Statement struct {
	Page[Movement]
	Silent []Desk `json:"silent_desks" doc:"Desks that may hold swipes which HQ has not seen."`
}

// A Movement is one line of a statement.
type Movement struct {
	ID        Key         `json:"id"`
	At        Instant     `json:"at"`
	Branch    BranchCode  `json:"branch,omitempty"`
	Account   Account     `json:"account"`
	Type      string      `json:"type" doc:"sold, earned, used, paused, extended, adjusted, transferred, refunded, expired, held, captured, released and so on."`
	Of        string      `json:"of" doc:"The id of the pack, top-up or earning, or the coupon's code."`
	Name      Name        `json:"name,omitempty" maxLength:"500" doc:"The coupon's or the pack's, with the item's services if it has several items."`
	Change    int64       `json:"change" doc:"In visits, minor units, points or coupons."`
	Balance   *int64      `json:"balance,omitempty" doc:"After it: the item's visits, the wallet or the available points. A pass has none."`
	State     State       `json:"state,omitempty" doc:"What has become of an earning or a hold."`
	LastDay   Day         `json:"last_day,omitempty"`
	Service   ServiceCode `json:"service,omitempty"`
	Order     Order       `json:"order,omitempty"`
	Card      CardNumber  `json:"card,omitempty" doc:"Who came."`
	Performer StaffCode   `json:"performer,omitempty"`
	Reason    Name        `json:"reason,omitempty"`
	Reversal  bool        `json:"reversal,omitempty" doc:"It undoes an earlier movement."`
	Reversed  bool        `json:"reversed,omitempty"`
	Late      bool        `json:"late,omitempty" doc:"It reached HQ over 10 minutes after it happened."`
	Actor
}
