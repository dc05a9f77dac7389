// Package access decides who a caller is and what they may do: tokens, desks,
// staff and their PINs.
package access

import (
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
)

// A Grant says who has a right, beside the owner's token, which has them all.
type Grant struct {
	Right ledger.Rights
	What  string
	Role  api.Role  // the lowest that has it, at a desk
	Scope api.Scope // empty if no integration can have it
}

// Grants is the one table of rights. docs/access.md prints it.
var Grants = []Grant{
	{ledger.MayLookUp, "Look up members, the catalogue and verdicts", api.Cashier, "read"},
	{ledger.MayRedeem, "Redeem visits", api.Cashier, "redeem"},
	{ledger.MaySell, "Add members, block cards, sell at list price, top up and issue coupons", api.Cashier, "sell"},
	{ledger.MaySpend, "Spend and hold a member's money and points", api.Cashier, "spend"},
	{ledger.MayUndo, "Undo one's own swipe or sale within 10 minutes", api.Cashier, "reverse"},
	{ledger.MayCorrect, "Change a redemption's service or performer until its day is closed", api.Cashier, "reverse"},
	{ledger.MayDiscount, "Sell below list price, with a reason", api.Manager, "discount"},
	{ledger.MayGive, "Give points, or a bonus above the tier, with a reason", api.Manager, "give"},
	{ledger.MayAdjust, "Pause, extend, adjust, transfer, share and refund packs; reissue cards; merge and erase members", api.Manager, ""},
	{ledger.MayStock, "Receive and count stock", api.Manager, "stock"},
	{ledger.MayReverse, "Reverse or correct any operation of one's branches", api.Manager, "reverse"},
	{ledger.MayResolve, "Deal with the reviews of one's branches, and close their days", api.Manager, ""},
	{ledger.MayReadReports, "Read the lists of one's branches, and whole phone numbers", api.Manager, "reports"},
	{ledger.MayEditCatalogue, "Change branches, services, products, goods, coupon batches and settings", api.Owner, "catalogue"},
	{ledger.MayAudit, "Reconcile the books; read the audit trail and every operation", api.Owner, ""},
	{ledger.MayGrantAccess, "Manage staff, desks and tokens", api.Owner, ""},
}

// RightsOf is what someone with a role may do at a desk.
func RightsOf(role api.Role) ledger.Rights {
	return granted(func(g Grant) bool { return role.AtLeast(g.Role) })
}

func rightsOfToken(token api.Token) ledger.Rights {
	switch token.Kind {
	case api.OwnerToken:
		return RightsOf(api.Owner)
	case api.DeskToken:
		return RightsOf(api.Cashier) | ledger.MayRunDesk
	case api.EnrolmentToken:
		return ledger.MayEnrol
	default:
		return granted(func(g Grant) bool { return slices.Contains(token.Scopes, g.Scope) })
	}
}

func granted(has func(Grant) bool) (rights ledger.Rights) {
	for _, grant := range Grants {
		if has(grant) {
			rights |= grant.Right
		}
	}
	return rights
}
