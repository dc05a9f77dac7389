// Package totals keeps sums by business day, so that a report reads a few rows for each day and not
// every operation. A swipe does not update them. A job adds operations up afterwards, in commit order,
// so a late one simply adds to its own day. A reader adds the few that the job has not reached yet,
// and is always exact.
package totals

import (
	"fmt"
	"hash/crc32"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// A Key names one total. Its fact says what the other fields mean. The stored
// checksum is of keys as fmt prints them, so the fields must keep their order.
type Key struct {
	Fact   Fact
	Day    api.Day
	Branch ledger.BranchID
	Kind   string
	Cause  string
	Who    int64
}

// A Sum is so many operations, units and money.
type Sum struct {
	Count, Quantity int64
	Value           api.Money
}

// Plus adds two sums.
func (s Sum) Plus(other Sum) Sum {
	return Sum{s.Count + other.Count, s.Quantity + other.Quantity, s.Value + other.Value}
}

func (s Sum) negated() Sum { return Sum{-s.Count, -s.Quantity, -s.Value} }

type sums map[Key]Sum

func (s sums) add(key Key, sum Sum) {
	if sum != (Sum{}) {
		s[key] = s[key].Plus(sum)
	}
}

// AddedThrough is SQL for the last operation that the stored totals hold. The table
// named folded has one row, which says how far the adding up has got.
const AddedThrough = `COALESCE((SELECT through FROM folded WHERE id = 1), 0)`

// Progress is the last operation that the stored totals hold, and the last of all.
func Progress(tx *db.Tx) (through, head int64, err error) {
	_, err = tx.Get([]any{&through, &head}, `SELECT `+AddedThrough+`, `+store.LastOperationID)
	return through, head, err
}

// Reset drops the totals. Readers stay exact while they are worked out again.
func Reset(tx *db.Tx) error {
	return tx.Run(
		db.Statement(`DELETE FROM totals`),
		db.Statement(`DELETE FROM folded`),
		db.Statement(`INSERT INTO folded (id, through, reset_at, checksum) VALUES (1, 0, `+store.LastOperationID+`, 0)`),
	)
}

type total struct {
	Key
	Sum
}

// checksum is linear in the sum. So when something is added to the totals, their checksum
// grows by that of what was added, and need not be worked out again. It may overflow.
func (t total) checksum() int64 {
	name := crc32.ChecksumIEEE(fmt.Append(nil, t.Key))
	return int64(name|1) * (t.Count + 1_000_003*t.Quantity + 998_244_353*int64(t.Value))
}

// Checksums is the checksum of all that was added to the totals, and that of what they hold now.
func Checksums(tx *db.Tx) (added, held int64, err error) {
	err = tx.Run(db.Query(func(row db.Row) error {
		var t total
		err := row.Scan(&t.Fact, &t.Day, &t.Branch, &t.Kind, &t.Cause, &t.Who, &t.Count, &t.Quantity, &t.Value)
		held += t.checksum()
		return err
	}, `SELECT fact, day, branch_id, kind, cause, who, n, quantity, value FROM totals`))
	if err != nil {
		return 0, 0, err
	}
	_, err = tx.Get([]any{&added}, `SELECT checksum FROM folded`)
	return added, held, err
}
