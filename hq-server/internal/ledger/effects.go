package ledger

import (
	"encoding/json"
	"net/http"
	"slices"

	"example.com/punchcard/hq-server/api"
)

// Effects are all that a rule can do. Only claims go with a refusal.
type Effects struct {
	Member      MemberID
	Branch      BranchID // if the request did not name it
	Reverses    OperationID
	Cancels     api.Key // a key to refuse when it comes
	Lots        []Lot
	Closes      []LotID
	Entries     []Entry
	Uses        []Use
	Claims      []Claim
	Redemptions []Redemption
	Review      *api.Review
}

// Open adds a lot, and the entry that fills it.
func (e *Effects) Open(view *View, line int, lot Lot) Lot {
	lot.ID = view.LastLot + LotID(len(e.Lots)) + 1
	e.Lots = append(e.Lots, lot)
	e.Entries = append(e.Entries, Entry{Line: line, Lot: lot.ID, Quantity: lot.Issued, Value: lot.Paid})
	lot.Remaining, lot.Value = lot.Issued, lot.Paid
	return lot
}

// Pending is what a batch has to write.
type Pending struct {
	Records     []Record
	Entries     []Entry
	Uses        []Use
	Claims      []Claim
	Redemptions []Redemption
	Reviews     []Review
	Lots        map[LotID]Lot // those that changed, as they were stored; zero for a new one
}

// Prepare asks for the rows that applying the effects will change.
func (v *View) Prepare(effects Effects) {
	for _, lot := range effects.Lots {
		get(v, &v.Holdings, lot.Member)
	}
	for _, entry := range effects.Entries {
		if entry.Lot <= v.LastLot {
			v.Lot(entry.Lot)
		}
	}
	for _, use := range effects.Uses {
		v.Used(use.Window)
	}
}

// Suppose shows the view as if some entries, uses and claims had been applied,
// so that a rule can build on another's effects, until it calls restore.
func (v *View) Suppose(effects Effects) (restore func()) {
	var undo []func()
	for _, entry := range effects.Entries {
		undo = append(undo, suppose(v, &v.Lots, entry.Lot, func(lot *Lot) { lot.move(entry) }))
	}
	for _, use := range effects.Uses {
		undo = append(undo, suppose(v, &v.Counters, use.Window, func(counter *Counter) { counter.Used += use.Quantity }))
	}
	for _, claim := range effects.Claims {
		undo = append(undo, suppose(v, &v.Claims, claim.ClaimKey, func(held *Claim) { *held = claim }))
	}
	return func() {
		for _, one := range slices.Backward(undo) {
			one()
		}
	}
}

func suppose[Key comparable, Row any](v *View, table *Table[Key, Row], key Key, change func(*Row)) (undo func()) {
	was := get(v, table, key)
	row := was
	change(&row)
	table.Put(key, row)
	return func() { table.Put(key, was) }
}

// Apply records an operation and its prepared effects, and returns the last
// record that it added.
func (v *View) Apply(record Record, effects Effects) Record {
	record.Member, record.Reverses = effects.Member, effects.Reverses
	if effects.Branch != 0 {
		record.Branch = effects.Branch
	}
	v.add(record)
	for _, lot := range effects.Lots {
		lot.Operation, v.LastLot = record.ID, lot.ID
		v.changeLot(record.ID, lot.ID, func(opened *Lot) { *opened = lot })
		v.Holdings.Put(lot.Member, append(v.Holdings.rows[lot.Member], lot.ID))
	}
	for _, id := range effects.Closes {
		v.changeLot(record.ID, id, func(lot *Lot) { lot.Closed = true })
	}
	v.move(record.ID, effects.Entries, effects.Uses)
	v.note(record, effects)
	if effects.Cancels != "" {
		record = cancellation(record.Operation, effects.Cancels)
		v.add(record)
	}
	return record
}

func (v *View) note(record Record, effects Effects) {
	for _, claim := range effects.Claims {
		v.Claims.Put(claim.ClaimKey, claim)
		v.Pending.Claims = append(v.Pending.Claims, claim)
	}
	for _, r := range effects.Redemptions {
		of := served{r.Member, r.Service}
		put(&v.fresh, of, append(v.fresh[of], r))
		v.Visits.Put(r.Operation, r)
		v.Pending.Redemptions = append(v.Pending.Redemptions, r)
	}
	if effects.Review != nil {
		review := Review{record.ID, record.Branch, effects.Review}
		v.Reviews.Put(record.Key, review)
		v.Pending.Reviews = append(v.Pending.Reviews, review)
	}
}

func (v *View) add(record Record) {
	v.Records.Put(record.Key, record)
	v.Pending.Records = append(v.Pending.Records, record)
}

func (v *View) move(operation OperationID, entries []Entry, uses []Use) {
	for i, entry := range entries {
		entries[i].Operation = operation
		v.changeLot(operation, entry.Lot, func(lot *Lot) { lot.move(entry) })
	}
	for i, use := range uses {
		last := v.Counters.rows[use.Window]
		uses[i].Operation, uses[i].Counter = operation, Counter{last.Turn + 1, use.Most, last.Used + use.Quantity}
		v.Counters.Put(use.Window, uses[i].Counter)
	}
	v.Entries.Put(operation, entries)
	v.Uses.Put(operation, uses)
	v.Pending.Entries = append(v.Pending.Entries, entries...)
	v.Pending.Uses = append(v.Pending.Uses, uses...)
}

func (v *View) changeLot(by OperationID, id LotID, change func(*Lot)) {
	lot := v.Lots.rows[id]
	if _, changed := v.Pending.Lots[id]; !changed {
		put(&v.Pending.Lots, id, lot)
	}
	change(&lot)
	lot.Version = by
	v.Lots.Put(id, lot)
}

func put[Key comparable, Row any](rows *map[Key]Row, key Key, row Row) {
	if *rows == nil {
		*rows = make(map[Key]Row, 64)
	}
	(*rows)[key] = row
}

// cancellation is the verdict that waits for a key whose reversal came first.
func cancellation(reversal Operation, key api.Key) Record {
	refusal := api.NewProblem(api.Cancelled, "this operation was cancelled before it arrived")
	refusal.ID = key
	body, _ := json.Marshal(refusal) // a Problem always marshals
	op := reversal
	op.ID, op.Key, op.Kind, op.Branch = reversal.ID+1, key, api.Kind(api.Cancelled), 0
	return Record{Operation: op, Fingerprint: []byte{}, Status: http.StatusConflict, Body: string(body)}
}
