package store

import (
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
)

// ActorColumns are an operation's actor, for [ActorFields] to scan.
const ActorColumns = `source, token_id, staff_id, approver_id, unverified`

// ActorFields scans [ActorColumns].
func ActorFields(a *ledger.Actor) []any {
	return []any{&a.Source, &a.Token, &a.Staff, &a.Approver, &a.Unverified}
}

// LotColumns are a whole lot, for [LotFields] to scan.
const LotColumns = `id, operation_id, kind, member_id, ref, terms_id, item, free, parent_id, branch_id, seller_id, sold_on, ` +
	`list_price, gaps, first_day, last_day, paused, due, closed, issued, paid, remaining, value, version`

// LotFields scans [LotColumns].
func LotFields(l *ledger.Lot) []any {
	return []any{
		&l.ID, &l.Operation, &l.Kind, &l.Member, &l.Ref, &l.Terms, &l.Item, &l.Free, &l.Parent, &l.Branch, &l.Seller, &l.SoldOn,
		&l.ListPrice, &l.Unknowns, &l.FirstDay, &l.LastDay, &l.Paused, &l.Due, &l.Closed,
		&l.Issued, &l.Paid, &l.Remaining, &l.Value, &l.Version,
	}
}

const (
	// CardsAndMembers is each card beside its member.
	CardsAndMembers = `cards JOIN members ON id = member_id`
	// MemberColumns are those of [CardsAndMembers] that a rule needs, for [MemberFields] to scan.
	MemberColumns = `id, number, blocked, pin_hash <> '', former`
)

// MemberFields scans [MemberColumns].
func MemberFields(m *ledger.Member) []any {
	return []any{&m.ID, &m.Card, &m.Blocked, &m.HasPIN, &db.JSON{Of: &m.Former}}
}
