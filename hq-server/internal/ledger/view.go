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
	Kept       Kept
	Loaded     Loaded
	Pending    Pending
	LastLot    LotID
	LastMember MemberID
	// Guessing takes it that a request's key is new, and that no claim, counter or
	// nearby redemption exists but those that are loaded. The commit must prove it.
	Guessing bool

	fresh  map[served][]int // places in Pending.Redemptions
	missed bool
}

// Kept is the rows that one batch hands to the next.
type Kept struct {
	Cards    Table[api.CardNumber, Member]
	Members  Table[api.Key, Member]
	Lots     Table[LotID, Lot]
	Holdings Table[MemberID, []LotID]
	Named    Table[Ref, []LotID]
	Counters Table[Window, Counter]
}

// Loaded is the rows that only one batch holds.
type Loaded struct {
	Records Table[api.Key, Record]
	Holders Table[MemberID, Member]
	Firsts  Table[MemberID, OperationID]
	Entries Table[OperationID, []Entry]
	Uses    Table[OperationID, []Use]
	Takings Table[OperationID, []Taking]
	Claims  Table[ClaimKey, Claim]
	Probes  Table[Probe, []Redemption]
	Visits  Table[OperationID, Redemption]
	Reviews Table[api.Key, Review]
}

// List loads one lot of a list, or with the zero lot notes that the list is
// loaded. A lot that is loaded already is kept, since the batch may have changed it.
func List[Key comparable](v *View, lists *Table[Key, []LotID], key Key, lot Lot) {
	listed := lists.rows[key]
	if lot.ID != 0 && !slices.Contains(listed, lot.ID) {
		listed = append(listed, lot.ID)
	}
	lists.Put(key, listed)
	if v.Kept.Lots.rows[lot.ID].ID == 0 {
		v.Kept.Lots.Put(lot.ID, lot)
	}
}

// keptRows bounds what one batch hands to the next.
const keptRows = 200_000

// End makes the view ready for the next batch, whether or not this one was stored.
func (v *View) End(stored bool) {
	k := &v.Kept
	catchUp(&k.Holdings, v.Pending.held)
	catchUp(&k.Named, v.Pending.named)
	for _, end := range []func(bool){k.Cards.end, k.Members.end, k.Lots.end, k.Holdings.end, k.Named.end, k.Counters.end} {
		end(stored)
	}
	if len(k.Cards.rows)+len(k.Members.rows)+len(k.Lots.rows)+len(k.Named.rows)+len(k.Counters.rows) > keptRows {
		*k = Kept{}
	}
	// What every swipe fills is used again, since growing it took a tenth of the writer's time.
	l := v.Loaded
	p := v.Pending
	v.Loaded = Loaded{Records: l.Records.emptied(), Claims: l.Claims.emptied(), Probes: l.Probes.emptied()}
	v.Pending = Pending{
		Records: p.Records[:0], Entries: p.Entries[:0], Uses: p.Uses[:0], Claims: p.Claims[:0], Redemptions: p.Redemptions[:0],
		Lots: emptied(p.Lots),
	}
	v.fresh = emptied(v.fresh)
	v.missed = false
}

// Missed reports, once, that the view was asked for rows it has not loaded.
func (v *View) Missed() (missed bool) {
	missed = v.missed
	v.missed = false
	return missed
}

// Record finds an operation by its key.
func (v *View) Record(key api.Key) (Record, bool) {
	record := get(v, &v.Loaded.Records, key)
	return record, record.ID != 0
}

// FirstAnswer is [View.Record] for a request's own key.
func (v *View) FirstAnswer(key api.Key) (Record, bool) {
	record := guess(v, &v.Loaded.Records, key)
	return record, record.ID != 0
}

// Holder is the member who has a card, blocked or not, or the zero member.
func (v *View) Holder(card api.CardNumber) Member { return get(v, &v.Kept.Cards, card.Folded()) }

// MemberWithID finds a member whom a lot names.
func (v *View) MemberWithID(id MemberID) Member { return get(v, &v.Loaded.Holders, id) }

// Member finds a member, or refuses. A card that was blocked after the
// operation happened is still good for it.
func (d *Draft) Member(who api.Who) (member Member, err error) {
	if who.Card != "" {
		member = d.Holder(who.Card)
	}
	if who.Member != "" {
		named := get(d.View, &d.Kept.Members, who.Member)
		if named.ID == 0 {
			return named, api.NewProblem(api.UnknownMember, "there is no such member")
		}
		if named.ID != member.ID {
			member = named
		}
	}
	switch {
	case member.ID == 0:
		return member, api.NewProblem(api.UnknownCard, "no member has this card")
	case member.Blocked != 0 && (d.Op.At >= member.Blocked || d.Op.Source != api.FromDesk):
		return member, api.NewProblem(api.CardBlocked, "this card is blocked")
	default:
		return member, nil
	}
}

// FirstPurchase is the operation that first sold a member a pack or stored money.
func (v *View) FirstPurchase(member MemberID) OperationID {
	if stored := get(v, &v.Loaded.Firsts, member); stored != 0 {
		return stored
	}
	for _, entry := range v.Pending.Entries {
		if lot := v.Kept.Lots.rows[entry.Lot]; entry.Cause == Sold && lot.Member == member && !lot.Closed {
			return lot.Operation
		}
	}
	return 0
}

// rowsOf is an operation's rows of some kind, whether it is stored or of this batch.
func rowsOf[Row any](v *View, id OperationID, stored *Table[OperationID, []Row], pending []Row, of func(Row) OperationID) []Row {
	if len(v.Pending.Records) == 0 || id < v.Pending.Records[0].ID {
		return get(v, stored, id)
	}
	return slices.DeleteFunc(slices.Clone(pending), func(row Row) bool { return of(row) != id })
}

// EntriesOf lists an operation's entries.
func (v *View) EntriesOf(id OperationID) []Entry {
	return rowsOf(v, id, &v.Loaded.Entries, v.Pending.Entries, func(e Entry) OperationID { return e.Operation })
}

func (v *View) usesOf(id OperationID) []Use {
	return rowsOf(v, id, &v.Loaded.Uses, v.Pending.Uses, func(u Use) OperationID { return u.Operation })
}

func (v *View) takingsOf(id OperationID) []Taking {
	return rowsOf(v, id, &v.Loaded.Takings, v.Pending.Takings, func(t Taking) OperationID { return t.Operation })
}

// Redemption is what an operation redeemed, if anything.
func (v *View) Redemption(operation OperationID) Redemption {
	if i := slices.IndexFunc(v.Pending.Redemptions, func(r Redemption) bool { return r.Operation == operation }); i >= 0 {
		return v.Pending.Redemptions[i]
	}
	return get(v, &v.Loaded.Visits, operation)
}

// Review is the review that an operation opened, if it opened one.
func (v *View) Review(key api.Key) Review { return get(v, &v.Loaded.Reviews, key) }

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
	stored := guess(v, &v.Loaded.Probes, probe)
	found = slices.Clone(stored)
	for _, place := range v.fresh[served{probe.Member, probe.Service}] {
		if r := v.Pending.Redemptions[place]; r.SureOrder == probe.SureOrder && probe.From <= r.At && r.At <= probe.To {
			found = append(found, r)
		}
	}
	return found, len(stored) == probe.Limit
}
