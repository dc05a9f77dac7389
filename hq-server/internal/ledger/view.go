package ledger

import (
	"slices"

	"example.com/punchcard/hq-server/api"
)

// A View is the part of the ledger that a batch has loaded, as changed by the
// operations accepted so far. It is plain data. Asked for a row that it has
// not loaded, it answers "none" and notes the key; the journal then drops what
// the rule decided, loads the row and runs the rule again.
type View struct {
	*Catalogue
	Loaded
	Pending Pending
	LastLot LotID

	fresh        map[served][]Redemption // this batch's
	unknownCards []api.CardNumber
}

// Loaded is a view's rows, for the journal to fill.
type Loaded struct {
	Records  Table[api.Key, Record]
	Cards    Table[api.CardNumber, Member]
	Members  Table[api.Key, Member]
	Lots     Table[LotID, Lot]
	Holdings Table[MemberID, []LotID]
	Entries  Table[OperationID, []Entry]
	Uses     Table[OperationID, []Use]
	Claims   Table[ClaimKey, Claim]
	Counters Table[Window, Counter]
	Probes   Table[Probe, []Redemption]
	Visits   Table[OperationID, Redemption]
	Reviews  Table[api.Key, Review]

	missed bool
}

// A Table holds one copy of each row that was loaded.
type Table[Key comparable, Row any] struct {
	rows    map[Key]Row
	missing []Key
}

// Put stores a row.
func (t *Table[Key, Row]) Put(key Key, row Row) {
	if t.rows == nil {
		t.rows = make(map[Key]Row, 64)
	}
	t.rows[key] = row
}

// Peek reads a row without asking for it to be loaded.
func (t *Table[Key, Row]) Peek(key Key) (row Row, asked bool) {
	row, asked = t.rows[key]
	return row, asked
}

// Missing hands over the keys to load. Those that are not then Put do not exist.
func (t *Table[Key, Row]) Missing() (keys []Key) {
	keys, t.missing = t.missing, nil
	return keys
}

func get[Key comparable, Row any](v *View, t *Table[Key, Row], key Key) Row {
	row, asked := t.rows[key]
	if !asked {
		t.Put(key, row)
		t.missing, v.missed = append(t.missing, key), true
	}
	return row
}

// Hold loads one of a member's lots, or the zero lot if they have none. A lot
// that is loaded already is kept, since the batch may have changed it.
func (v *View) Hold(member MemberID, lot Lot) {
	held := v.Holdings.rows[member]
	if lot.ID != 0 && !slices.Contains(held, lot.ID) {
		held = append(held, lot.ID)
	}
	v.Holdings.Put(member, held)
	if _, loaded := v.Lots.rows[lot.ID]; !loaded {
		v.Lots.Put(lot.ID, lot)
	}
}

// keptRows bounds what one batch hands to the next.
const keptRows = 200_000

// Next is the view for the batch after this one, if this one was committed and
// nothing else has been since. It keeps the rows that only effects can change.
func (v *View) Next() *View {
	next := &View{Catalogue: v.Catalogue}
	if len(v.Cards.rows)+len(v.Lots.rows)+len(v.Counters.rows) > keptRows {
		return next
	}
	for _, card := range v.unknownCards {
		if v.Cards.rows[card].ID == 0 {
			delete(v.Cards.rows, card) // it may be a new member's by then
		}
	}
	next.LastLot, next.Cards, next.Lots, next.Holdings, next.Counters = v.LastLot, v.Cards, v.Lots, v.Holdings, v.Counters
	return next
}

// Missed reports, once, that the view was asked for rows it has not loaded.
func (v *View) Missed() (missed bool) {
	missed, v.missed = v.missed, false
	return missed
}

// Record finds an operation by its key.
func (v *View) Record(key api.Key) (Record, bool) {
	record := get(v, &v.Records, key)
	return record, record.ID != 0
}

// Member finds a member, or refuses.
func (v *View) Member(who api.Who) (Member, error) {
	if who.Member != "" {
		if member := get(v, &v.Members, who.Member); member.ID != 0 {
			return member, nil
		}
		return Member{}, api.NewProblem(api.UnknownMember, "there is no such member")
	}
	card := who.Card.Folded()
	if member := get(v, &v.Cards, card); member.ID != 0 {
		return member, nil
	}
	v.unknownCards = append(v.unknownCards, card)
	return Member{}, api.NewProblem(api.UnknownCard, "no member has this card")
}

// Lot reads one lot.
func (v *View) Lot(id LotID) Lot { return get(v, &v.Lots, id) }

// LotsOf lists a member's open lots, in the order in which they are spent.
func (v *View) LotsOf(member MemberID) (lots []Lot) {
	for _, id := range get(v, &v.Holdings, member) {
		if lot := v.Lot(id); !lot.Closed {
			lots = append(lots, lot)
		}
	}
	slices.SortFunc(lots, ByExpiry)
	return lots
}

// Claim reads a claim's latest turn.
func (v *View) Claim(key ClaimKey) Claim {
	claim := get(v, &v.Claims, key)
	claim.ClaimKey = key
	return claim
}

// Reversed reports whether a line of an operation has been reversed.
func (v *View) Reversed(operation api.Key, line int) bool {
	return v.Claim(ReversalClaim(operation, line)).Turn > 0
}

// Used is a counter's uses so far.
func (v *View) Used(window Window) Quantity { return get(v, &v.Counters, window).Used }

// Redemption is what an operation redeemed, if anything.
func (v *View) Redemption(operation OperationID) Redemption { return get(v, &v.Visits, operation) }

// Review is the review that an operation opened, if it opened one.
func (v *View) Review(key api.Key) Review { return get(v, &v.Reviews, key) }

type served struct {
	member  MemberID
	service ServiceID
}

// A Probe asks for a member's redemptions of a service around some time.
type Probe struct {
	Member    MemberID
	Service   ServiceID
	SureOrder bool
	From, To  api.Instant
	Limit     int
}

// Redemptions answers a probe, reversed ones included, and says whether there
// may be more beyond its limit.
func (v *View) Redemptions(probe Probe) (found []Redemption, more bool) {
	stored := get(v, &v.Probes, probe)
	found = slices.Clone(stored)
	for _, r := range v.fresh[served{probe.Member, probe.Service}] {
		if r.SureOrder == probe.SureOrder && probe.From <= r.At && r.At <= probe.To {
			found = append(found, r)
		}
	}
	return found, len(stored) == probe.Limit
}
