package api

// Calls that check the books. A desk uses GetOwnDay and DeskRecords to compare its own record with
// HQ's.
var (
	GetReconciliation = Call[Nothing, Reconciliation]{"GET", "/v1/reconciliation"}
	GetOwnDay         = Call[OwnDayQuery, OwnDay]{"GET", "/v1/days/{day}/own-operations"}
	DeskRecords       = Call[DeskRecord, DeskDay]{"POST", "/v1/desk-records"}
)

// Repairs puts right a difference that reconciliation has found. HQ never repairs one by itself.
var Repairs = operation[Repair, Saved]("repairs", Traits{Entries: NoEntries, UndoneBy: Nobody, Watched: true})

// NothingToRepair refuses a repair.
var NothingToRepair = refusal("nothing_to_repair", "That agrees with its entries already, or its entries cannot be right.")

// MaxDifferences is how many one check lists.
const MaxDifferences = 200

// Reconciliation lists where the books disagree with their entries, or with a desk.
type Reconciliation struct {
	Differences []Difference `json:"differences"`
	More        Count        `json:"more,omitempty" doc:"How many there are beyond those listed."`
	Reviews     Count        `json:"reviews_opened,omitempty" doc:"For double charges that this check found. They are no fault in the books."`
}

// A Difference is one stored figure that its entries do not add up to.
type Difference struct {
	Figure   string        `json:"figure"`
	Subject  string        `json:"subject"`
	Branch   BranchCode    `json:"branch,omitempty" doc:"That sold the lot, or where the operation happened."`
	Stored   int64         `json:"stored"`
	Computed int64         `json:"computed"`
	Entries  []LedgerEntry `json:"entries,omitempty" doc:"The last ones of the lot, or those of the operation."`
	Repair   *Damage       `json:"repair,omitempty" doc:"What to name in a repair, if one can end this."`
}

// A LedgerEntry is an entry as it is stored.
type LedgerEntry struct {
	Operation Key     `json:"operation" pattern:"^" minLength:"0"`
	At        Instant `json:"at"`
	Lot       int64   `json:"lot"`
	Cause     string  `json:"cause"`
	Quantity  int64   `json:"quantity"`
	Value     Money   `json:"value"`
}

// Damage names one thing to repair.
type Damage struct {
	Lot    int64     `json:"lot,omitempty" minimum:"1" doc:"Make this lot what its entries add up to."`
	Totals bool      `json:"totals,omitempty" doc:"Work the daily totals out again."`
	Desk   TokenName `json:"desk,omitempty" doc:"Accept what differs between this desk's record of a day and HQ's."`
	Day    Day       `json:"day,omitempty"`
}

// Repair is a manager's answer to a difference.
type Repair struct {
	Damage
	Reason Name `json:"reason"`
}

// Check reports a repair that does not name exactly one thing.
func (r Repair) Check() error {
	switch r.Damage {
	case Damage{}:
	case Damage{Lot: r.Lot}, Damage{Totals: true}:
		return nil
	case Damage{Desk: r.Desk, Day: r.Day}:
		if r.Desk != "" && r.Day != "" {
			return nil
		}
	}
	return BadField("lot", "or totals, or desk and day, is required, and only one of them")
}

// BooksCheck is what HQ found when it reconciled by itself, after a day's cutoff.
type BooksCheck struct {
	Day Day     `json:"day"`
	At  Instant `json:"at"`
	Reconciliation
}

// OwnDayQuery asks for a page of what the calling desk did on a day.
type OwnDayQuery struct {
	After Cursor `json:"after,omitempty"`
	Day   Day    `json:"day"`
}

// OwnDay is the ids of a desk's operations that moved value on a day, and when that day began and
// ended.
type OwnDay struct {
	Page[Key]
	From  Instant `json:"from"`
	Until Instant `json:"until"`
}

// A DeskRecord is what a desk found when it compared its own record of a day with [OwnDay]: how many
// operations matched, and the keys of those that did not.
type DeskRecord struct {
	Day       Day   `json:"day"`
	Matched   Count `json:"matched"`
	Queued    Count `json:"queued"`
	Confirmed []Key `json:"confirmed,omitempty" maxItems:"2000" doc:"Confirmed at the desk, and not in HQ's list."`
	Failed    []Key `json:"failed,omitempty" maxItems:"2000" doc:"In HQ's list, and refused at the desk."`
	Absent    []Key `json:"absent,omitempty" maxItems:"2000" doc:"In HQ's list, and unknown to the desk."`
}

// DeskDay is how a desk's record of a day compared with HQ's.
type DeskDay struct {
	Desk       TokenName  `json:"desk"`
	Day        Day        `json:"day"`
	At         Instant    `json:"at"`
	Matched    Count      `json:"matched"`
	Queued     Count      `json:"queued"`
	Mismatches []Mismatch `json:"mismatches"`
}

// A Mismatch is one operation on which a desk and HQ disagree.
type Mismatch struct {
	ID       Key     `json:"id"`
	Desk     Outcome `json:"desk"`
	HQ       Outcome `json:"hq"`
	Accepted bool    `json:"accepted,omitempty" doc:"A manager has accepted the difference."`
}

// Outcome is what one side says of an operation.
type Outcome string

// The outcomes.
const (
	WasAccepted Outcome = "accepted"
	WasRefused  Outcome = "refused"
	IsAbsent    Outcome = "absent"
)
