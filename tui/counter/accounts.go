package counter

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/kit"
)

// An accountView is how the statement shows one account.
type accountView struct {
	account api.Account
	// offered reports whether this member's statement can be narrowed to the account.
	offered func(*kit.Desk, api.Card) bool
}

// accountViews is in the order in which Tab steps through them.
var accountViews = []accountView{
	{account: api.VisitsAccount, offered: func(*kit.Desk, api.Card) bool { return true }},
	{account: api.WalletAccount, offered: hasWallet},
	{account: api.PointsAccount, offered: hasPoints},
	{account: api.CouponsAccount, offered: func(_ *kit.Desk, card api.Card) bool { return len(card.Coupons) > 0 }},
}

// allAccounts asks for a statement of every account together.
const allAccounts api.Account = ""

// accountsOf lists the statements that a member can be shown, starting with [allAccounts].
func accountsOf(d *kit.Desk, card api.Card) []api.Account {
	accounts := []api.Account{allAccounts}
	for _, view := range accountViews {
		if view.offered(d, card) {
			accounts = append(accounts, view.account)
		}
	}
	return accounts
}

// offersUndo says of each type of movement whether the statement offers to undo it.
var offersUndo = map[string]bool{
	"sold": true, "earned": true, "used": true, "adjusted": true, "transferred": true, "shared": true, "refunded": true, "captured": true,

	"received": false, "imported": false, "used_before": false, "expired": false, "redated": false,
	"held": false, "released": false, "timed_out": false, "offset": false,
}

func canUndo(row api.Movement) bool { return !row.Reversal && !row.Reversed && offersUndo[row.Type] }
