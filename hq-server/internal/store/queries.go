package store

import (
	"strings"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
)

// The functions here that return SQL take SQL, such as a column's name or "$1".
// They must never be given a user's text.

// A Holder is the member who has a card.
type Holder struct {
	ledger.Member
	Name  api.Name // empty once the member is erased
	Phone api.Phone
}

// Holders finds the member of each card, whether or not the card is blocked.
var Holders = db.NewLookup(
	`SELECT `+MemberColumns+`, name, phone FROM `+CardsAndMembers+` WHERE folded = $1`,
	func(card api.CardNumber) []any { return []any{card.Folded()} },
	func(h *Holder) []any { return append(MemberFields(&h.Member), &h.Name, &h.Phone) },
)

// HolderOf is [Holders] for one card. The holder's ID is zero if nobody has it.
func HolderOf(tx *db.Tx, card api.CardNumber) (Holder, error) {
	var holder Holder
	err := tx.Run(Holders.Of([]api.CardNumber{card}, func(_ api.CardNumber, found Holder) { holder = found }))
	return holder, err
}

// MemberOfCard is SQL for the id of the member who has a folded card number.
func MemberOfCard(folded string) string {
	return `(SELECT member_id FROM cards WHERE folded = ` + folded + `)`
}

// BestCardFirst ends a query of cards, and keeps one that works if there is any.
const BestCardFirst = ` ORDER BY blocked, folded LIMIT 1`

// BestCard is SQL for the card number by which to show a member. It takes the
// member's id, or several with commas between them.
func BestCard(members string) string {
	return `(SELECT number FROM cards WHERE cards.member_id IN (` + members + `)` + BestCardFirst + `)`
}

// MemberNow is SQL for the id of the member who meets a condition or, if they
// have been merged, for that of the member whom they were merged into.
func MemberNow(condition string) string {
	return `(SELECT COALESCE(NULLIF(merged_into, 0), id) FROM members WHERE ` + condition + `)`
}

// ReversalClaims is SQL to follow FROM. It has a row for each reversed line of the
// operation with a key: part is the line, and operation_id is the reversal.
func ReversalClaims(key string) string { return claimsOn(ledger.OnReversal, key) }

// IsReversed is SQL for whether any line of the operation with a key has been reversed.
func IsReversed(key string) string { return `EXISTS (SELECT 1 FROM ` + ReversalClaims(key) + `)` }

// IsReviewEnded is SQL for whether a manager has ended the review with a key.
func IsReviewEnded(key string) string {
	return `EXISTS (SELECT 1 FROM ` + claimsOn(ledger.OnReview, key) + `)`
}

// CloseClaims is SQL to follow FROM. It has a row if a branch has closed a day,
// whose operation_id is that close.
func CloseClaims(day, branch string) string {
	return claimsOn(ledger.OnClose, day) + ` AND claims.member_id = 0 AND claims.part = ` + branch
}

func claimsOn(kind ledger.ClaimKind, ref string) string {
	return `claims WHERE claims.kind = ` + Quoted(kind) + ` AND claims.ref = ` + ref
}

// LastOperationID is SQL for the id at which the ledger ends, which is zero if it is empty.
const LastOperationID = `(SELECT COALESCE(MAX(id), 0) FROM operations)`

// LastOperation reads [LastOperationID].
func LastOperation(tx *db.Tx) (int64, error) {
	var last int64
	_, err := tx.Get([]any{&last}, `SELECT `+LastOperationID)
	return last, err
}

// Quoted writes one of the ledger's own words, such as a kind or a cause, as SQL.
func Quoted[Word ~string](word Word) string {
	return "'" + strings.ReplaceAll(string(word), "'", "''") + "'"
}

// List writes some of the ledger's own words as SQL to follow IN, such as ('pass', 'visits').
func List[Word ~string](words ...Word) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = Quoted(word)
	}
	return "(" + strings.Join(quoted, ", ") + ")"
}

// PackKinds is the [List] of the kinds of lot that a pack is made of.
var PackKinds = List(ledger.Visits, ledger.Pass)
