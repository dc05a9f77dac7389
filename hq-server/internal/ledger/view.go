package ledger

import (
	"slices"

	"example.com/punchcard/hq-server/api"
)

// A View is the part of the ledger that a batch has loaded, as changed by the
// operations accepted so far. It is plain data. Asked for a row that it has
// not loaded, it answers "none" and notes the key. The journal then drops whatever
// the rule did, even a panic, loads the row and runs the rule again.
type View struct {
	*Catalogue
	Kept       Kept
	Loaded     Loaded
	Pending    Pending
	LastLot    LotID
	LastMember MemberID
	// Guessing makes the view assume, without asking the database, that a request's key is new, and
	// that no claim, counter or nearby redemption exists but those that are loaded. The commit must
	// prove that.
	Guessing bool
	// Missed says that the view has been asked for rows that it has not loaded.
	Missed bool
}

// Kept is the rows that stay cached from one batch to the next.
type Kept struct {
	Cards    Table[api.CardNumber, Member]
	Members  Table[api.Key, Member]
	Lots     Table[LotID, Lot]
	Holdings Table[MemberID, []LotID]
	Named    Table[Ref, []LotID]
	Counters Table[Window, Counter]
}

// Loaded is the rows that are dropped when the batch ends.
type Loaded struct {
	Records        Table[api.Key, Record]
	Holders        Table[MemberID, Member]
	FirstPurchases Table[MemberID, OperationID]
	Entries        Table[OperationID, []Entry]
	Uses           Table[OperationID, []Use]
	Takings        Table[OperationID, []Taking]
	Claims         Table[ClaimKey, Claim]
	Probes         Table[Probe, []Redemption]
	Visits         Table[OperationID, Redemption]
	Reviews        Table[api.Key, Review]
}

// LoadCard stores a card's member, and marks their holdings as loaded. So the caller must go on to
// pass each of their live lots to [View.LoadHolding], or the member will seem to hold nothing.
func (v *View) LoadCard(card api.CardNumber, member Member) {
	v.Kept.Cards.Put(card, member)
	held, _ := v.Kept.Holdings.Peek(member.ID)
	v.Kept.Holdings.Put(member.ID, held)
}

// LoadHolding loads one of a member's live lots.
func (v *View) LoadHolding(member MemberID, lot Lot) { loadListed(v, &v.Kept.Holdings, member, lot) }

// LoadNamed loads one of the lots that have a public name.
func (v *View) LoadNamed(ref Ref, lot Lot) { loadListed(v, &v.Kept.Named, ref, lot) }

func loadListed[Key comparable](v *View, lists *Table[Key, []LotID], key Key, lot Lot) {
	listed := lists.rows[key]
	if !slices.Contains(listed, lot.ID) {
		lists.Put(key, append(listed, lot.ID))
	}
	// A lot that is loaded already stays as it is, since the batch may have changed it.
	if v.Kept.Lots.rows[lot.ID].ID == 0 {
		v.Kept.Lots.Put(lot.ID, lot)
	}
}

// keptRows bounds what one batch hands to the next.
const keptRows = 200_000

// End makes the view ready for the next batch, whether or not this one was stored.
func (v *View) End(stored bool) {
	catchUp(&v.Kept.Holdings, v.Pending.held)
	catchUp(&v.Kept.Named, v.Pending.named)
	v.Kept.end(stored)
	v.Missed = false
	// The maps and slices that every swipe fills are used again, since growing them took a tenth of the writer's time.
	v.Loaded = Loaded{
		Records: v.Loaded.Records.emptied(),
		Claims:  v.Loaded.Claims.emptied(),
		Probes:  v.Loaded.Probes.emptied(),
	}
	v.Pending = Pending{
		Records:     v.Pending.Records[:0],
		Entries:     v.Pending.Entries[:0],
		Uses:        v.Pending.Uses[:0],
		Claims:      v.Pending.Claims[:0],
		Redemptions: v.Pending.Redemptions[:0],
		Lots:        emptied(v.Pending.Lots),
		redeemed:    emptied(v.Pending.redeemed),
	}
}

func (k *Kept) end(stored bool) {
	k.Cards.end(stored)
	k.Members.end(stored)
	k.Lots.end(stored)
	k.Holdings.end(stored)
	k.Named.end(stored)
	k.Counters.end(stored)
	rows := len(k.Cards.rows) + len(k.Members.rows) + len(k.Lots.rows) + len(k.Named.rows) + len(k.Counters.rows)
	if rows > keptRows {
		*k = Kept{}
	}
}

// Record finds an operation by its key.
func (v *View) Record(key api.Key) (Record, bool) {
	record := get(v, &v.Loaded.Records, key)
	return record, record.ID != 0
}

// FirstAnswer is [View.Record] for a request's own key, which may be guessed to be new.
func (v *View) FirstAnswer(key api.Key) (Record, bool) {
	record := guess(v, &v.Loaded.Records, key)
	return record, record.ID != 0
}

// Holder is the member who has a card, blocked or not, or the zero member.
func (v *View) Holder(card api.CardNumber) Member { return get(v, &v.Kept.Cards, card.Folded()) }

// MemberWithID finds a member whom a lot names.
func (v *View) MemberWithID(id MemberID) Member { return get(v, &v.Loaded.Holders, id) }

// FirstPurchase is the operation that first sold a member a pack or stored money.
func (v *View) FirstPurchase(member MemberID) OperationID {
	stored := get(v, &v.Loaded.FirstPurchases, member)
	if stored != 0 {
		return stored
	}
	for _, entry := range v.Pending.Entries {
		lot := v.Kept.Lots.rows[entry.Lot]
		if entry.Cause == Sold && lot.Member == member && lot.Kind.Traits().Purchase && !lot.Closed {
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
	for _, redemption := range v.Pending.Redemptions {
		if redemption.Operation == operation {
			return redemption
		}
	}
	return get(v, &v.Loaded.Visits, operation)
}

// Review is the review that an operation opened, if it opened one.
func (v *View) Review(key api.Key) Review { return get(v, &v.Loaded.Reviews, key) }

// served is a member and a service that they have had.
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
	for _, place := range v.Pending.redeemed[served{probe.Member, probe.Service}] {
		r := v.Pending.Redemptions[place]
		if r.SureOrder == probe.SureOrder && probe.From <= r.At && r.At <= probe.To {
			found = append(found, r)
		}
	}
	return found, len(stored) == probe.Limit
}
