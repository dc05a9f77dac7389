package ledger

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"

	"example.com/punchcard/hq-server/api"
)

// Pending is what a batch has to write.
type Pending struct {
	Records     []Record
	Members     []NewMember
	Entries     []Entry
	Uses        []Use
	Claims      []Claim
	Takings     []Taking
	Redemptions []Redemption
	Reviews     []Review
	Lots        map[LotID]Lot // those that changed, as they were stored; zero for a new one

	redeemed map[served][]int // places in Redemptions
	// held and named are lots that this batch adds to a list which it had not loaded. They are kept
	// here because the database will not list them until the batch is committed.
	held  map[MemberID][]LotID
	named map[Ref][]LotID
}

// Apply records an operation and its effects, and returns the last record that it added.
func (v *View) Apply(record Record, effects Effects) Record {
	record.Member = effects.Member
	record.Reverses = effects.Reverses
	record.Branch = cmp.Or(effects.Branch, record.Branch)
	v.addRecord(record)
	for _, member := range effects.Members {
		member.Version = record.ID
		v.LastMember = member.ID
		found := Member{ID: member.ID, Card: member.Card}
		v.Kept.Cards.Put(member.Card.Folded(), found)
		v.Kept.Members.Put(member.Key, found)
		v.Loaded.Holders.Put(member.ID, found)
		v.Kept.Holdings.Put(member.ID, nil)
		v.Pending.Members = append(v.Pending.Members, member)
	}
	for _, lot := range effects.lots {
		lot.Version = record.ID
		v.putLot(lot)
	}
	v.addMovements(effects)
	v.addFacts(record, effects)
	for _, key := range effects.Cancels {
		record = cancellation(record.Operation, key)
		v.addRecord(record)
	}
	return record
}

func (v *View) addRecord(record Record) {
	v.Loaded.Records.Put(record.Key, record)
	v.Pending.Records = append(v.Pending.Records, record)
}

// putLot keeps a lot as it now is, and brings the lists that it is in up to date.
func (v *View) putLot(lot Lot) {
	was := v.Kept.Lots.rows[lot.ID]
	_, changedBefore := v.Pending.Lots[lot.ID]
	if !changedBefore {
		put(&v.Pending.Lots, lot.ID, was)
	}
	v.Kept.Lots.Put(lot.ID, lot)
	if was.ID == 0 {
		v.LastLot = max(v.LastLot, lot.ID)
		enlist(&v.Kept.Named, &v.Pending.named, lot.Ref, lot.ID)
	}
	if lot.Member == 0 || was.Live() == lot.Live() {
		return
	}
	if lot.Live() {
		enlist(&v.Kept.Holdings, &v.Pending.held, lot.Member, lot.ID)
		return
	}
	held, loaded := v.Kept.Holdings.Peek(lot.Member)
	if loaded {
		v.Kept.Holdings.Put(lot.Member, slices.DeleteFunc(held, func(id LotID) bool { return id == lot.ID }))
	}
}

// enlist adds a lot to the key's list if that list is loaded. Otherwise it notes the lot in pending.
func enlist[Key comparable](lists *Table[Key, []LotID], pending *map[Key][]LotID, key Key, id LotID) {
	if listed, loaded := lists.Peek(key); loaded {
		lists.Put(key, append(listed, id))
	} else {
		put(pending, key, append((*pending)[key], id))
	}
}

// catchUp adds the pending lots to the lists that were loaded later in the batch.
// The database did not have those lots yet, so the next batch would not know of them.
func catchUp[Key comparable](lists *Table[Key, []LotID], pending map[Key][]LotID) {
	for key, ids := range pending {
		if listed, loaded := lists.Peek(key); loaded {
			lists.Put(key, append(listed, ids...))
		}
	}
}

func (v *View) addMovements(effects Effects) {
	for _, use := range effects.Uses {
		v.Kept.Counters.Put(use.Window, use.Counter)
	}
	v.Pending.Entries = append(v.Pending.Entries, effects.Entries...)
	v.Pending.Uses = append(v.Pending.Uses, effects.Uses...)
	v.Pending.Takings = append(v.Pending.Takings, effects.Takings...)
}

func (v *View) addFacts(record Record, effects Effects) {
	for _, claim := range effects.Claims {
		v.Loaded.Claims.Put(claim.ClaimKey, claim)
		v.Pending.Claims = append(v.Pending.Claims, claim)
	}
	for _, r := range effects.Redemptions {
		of := served{r.Member, r.Service}
		place := len(v.Pending.Redemptions)
		put(&v.Pending.redeemed, of, append(v.Pending.redeemed[of], place))
		v.Pending.Redemptions = append(v.Pending.Redemptions, r)
	}
	if effects.Review != nil {
		review := Review{record.ID, record.Branch, effects.Review}
		v.Loaded.Reviews.Put(record.Key, review)
		v.Pending.Reviews = append(v.Pending.Reviews, review)
	}
}

// cancellation is a refusal stored under a key that has not arrived yet, because the
// operation that undoes or replaces it came first. The key will find it as its verdict.
func cancellation(reversal Operation, key api.Key) Record {
	refusal := api.NewProblem(api.Cancelled, "this operation was cancelled before it arrived")
	refusal.ID = key
	body, _ := json.Marshal(refusal) // a Problem always marshals
	op := reversal
	op.ID = reversal.ID + 1
	op.Key = key
	op.Kind = api.Kind(api.Cancelled)
	op.Branch = 0
	return Record{Operation: op, Fingerprint: []byte{}, Status: http.StatusConflict, Body: string(body)}
}
