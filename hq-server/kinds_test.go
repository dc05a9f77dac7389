package hq_test

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"testing"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/hq-server/internal/db"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/store"
)

// A trial runs the examples in one chain, and notes which kinds they have shown at work.
type trial struct {
	*Chain
	desk    *client.Client
	cashier api.Session

	kinds    map[api.Kind]bool
	lotKinds map[ledger.LotKind]bool
	purposes map[ledger.Purpose]bool
}

// TestEveryKindReachesEveryPlace leads whoever adds a kind of operation, lot or taking to
// all that must know of it. Each failure says what to add.
func TestEveryKindReachesEveryPlace(t *testing.T) {
	withCard(t, func(c *Chain) {
		c.Hire("amy", api.Cashier, "east")
		c.Hire("boss", api.Owner, "east")
		Do(c, api.GoodsAdditions, api.Goods{Code: "cream", Name: "Cream", Price: 80_00})
		tr := trial{Chain: c, kinds: map[api.Kind]bool{}, lotKinds: map[ledger.LotKind]bool{}, purposes: map[ledger.Purpose]bool{}}
		tr.desk = desk(c, "east")
		tr.cashier = signIn(c, tr.desk, "amy")
		tr.checkWhatGoesBelowZero()
		for _, name := range slices.Sorted(maps.Keys(examples)) {
			tr.run(name, examples[name])
		}
		tr.checkNothingIsUntried()
		tr.checkClosesReport()
	})
}

func (tr trial) checkNothingIsUntried() {
	for _, kind := range api.Kinds() {
		traits := kind.Traits()
		switch {
		case traits.Entries == 0 || traits.UndoneBy == 0:
			tr.Errorf("the route %q must choose Entries and UndoneBy in its api.Traits", kind)
		case slices.Contains(movingNothing, kind) && traits.Entries != api.NoEntries:
			tr.Errorf("%q writes entries, so it needs an example in kinds_examples_test.go, not a place in movingNothing", kind)
		case !tr.kinds[kind] && !slices.Contains(movingNothing, kind):
			tr.Errorf("add an example of %q to kinds_examples_test.go, or list it there in movingNothing", kind)
		}
	}
	for _, kind := range ledger.LotKinds() {
		if !tr.lotKinds[kind] {
			tr.Errorf("add an example to kinds_examples_test.go that leaves something in a lot of kind %q", kind)
		}
	}
	for _, purpose := range ledger.Purposes() {
		if !tr.purposes[purpose] {
			tr.Errorf("add an example to kinds_examples_test.go that takes money for %q", purpose)
		}
	}
}

// run has the cashier make an example with the owner's approval, holds what it wrote
// against its traits and the books, and then reverses it.
func (tr trial) run(name string, ex example) {
	who := newCustomer(tr.Chain)
	op := ex.prepare(tr.Chain, who)
	tr.kinds[op.Kind] = true
	before := tr.books()

	approval, err := client.Ask(tr.Context(), tr.desk, api.SignIns, api.SignIn{Staff: "boss", PIN: PIN, Approves: op.Digest()})
	Check(tr, err)
	op.Staff = tr.cashier.Sign(op.Digest())
	op.Approver = approval.Approval
	verdict, err := tr.desk.Send(tr.Context(), op)
	if api.HasCode(err, api.NotFound) {
		tr.Fatalf("route %q in httpapi/routes.go", op.Kind)
	}
	if err != nil {
		tr.Fatalf("the example %q failed: %v. If the log names a CHECK, is its kind of lot in ledger/lot_kinds.go?", name, err)
	}
	if refusal := verdict.Refusal(); refusal != nil {
		tr.Fatalf("the example %q was refused: %s", name, refusal.Detail)
	}
	tr.checkMatches(op.Kind, string(verdict.Body))

	after := tr.books()
	if watched := after.watched > before.watched; watched != ex.watched {
		tr.Errorf("%s: on the watch list is %t, want %t; see Watched in the api.Traits of %q", name, watched, ex.watched, op.Kind)
	}
	moves := tr.movesOf(op.Key)
	tr.checkEntries(name, op, moves)
	taken := tr.checkTakings(name, op)
	if after.staffMoney-before.staffMoney != taken {
		tr.Errorf("%s: the staff report lacks some of its %d; add a column for its purpose in reports/people.go", name, taken)
	}
	for _, lot := range moves {
		if lot.Live() && !tr.lotKinds[lot.Kind] {
			tr.lotKinds[lot.Kind] = true
			tr.checkLotKind(lot)
		}
	}
	if !tr.checkUndo(name, op) {
		return
	}
	if undone := tr.books(); !reflect.DeepEqual(undone.dayMoney, before.dayMoney) {
		tr.Errorf("%s: its reversal left the day's money at %+v, want %+v", name, undone.dayMoney, before.dayMoney)
	}
}

// checkMatches changes every number in a verdict that took money. A refill must not accept that in its place.
func (tr trial) checkMatches(kind api.Kind, verdict string) {
	receipt, isReceipt := api.ResultAs[api.Receipt](kind, verdict)
	// A resolution's result only repeats its request, so it cannot come out otherwise.
	if !isReceipt || receipt.Taken() == 0 || kind == api.Resolutions.Kind {
		return
	}
	tenfold := regexp.MustCompile(`":-?[1-9]\d*`).ReplaceAllString(verdict, "${0}0")
	if kind.Match(tenfold, verdict) != api.BreaksPromise {
		tr.Errorf("after a restore, %q could take other money than it did; compare the amounts in its result's Matches", kind)
	}
}

type books struct {
	dayMoney   api.Figures
	watched    int64
	staffMoney api.Money
}

func (tr trial) books() books {
	b := books{dayMoney: Ask(tr.Chain, api.GetSummary, api.SummaryQuery{Day: today}).Figures}
	b.dayMoney.Redemptions = api.Tally{}
	b.watched = tr.sumOf("watch", func(column api.Column) bool { return column.Heading == "adjusted or refunded" })
	b.staffMoney = api.Money(tr.sumOf("staff", func(column api.Column) bool {
		return column.Type == api.MoneyColumn && column.Heading != "their value" // that one is of redemptions
	}))
	return b
}

func (tr trial) sumOf(report api.ReportName, wanted func(api.Column) bool) (sum int64) {
	table := Ask(tr.Chain, api.GetReport, api.ReportQuery{Name: report})
	for _, row := range table.Rows {
		for i, column := range table.Columns {
			if wanted(column) {
				sum += row[i].Number
			}
		}
	}
	return sum
}

// A movedLot is an entry's cause, and its lot as it is now.
type movedLot struct {
	ledger.Lot
	cause ledger.Cause
	card  api.CardNumber // of the lot's member
}

func (tr trial) movesOf(key api.Key) []movedLot {
	return selectAll(tr.Chain, func(m *movedLot) []any { return append(store.LotFields(&m.Lot), &m.cause, &m.card) }, `
		SELECT `+store.LotColumns+`, cause, COALESCE(`+store.BestCard(`lots.member_id`)+`, '')
		FROM lots JOIN (
			SELECT lot_id, cause, number FROM entries WHERE operation_id = (SELECT id FROM operations WHERE key = $1)
		) AS e ON lot_id = id ORDER BY number`, key)
}

func selectAll[Row any](c *Chain, fields func(*Row) []any, sql string, args ...any) (rows []Row) {
	c.Helper()
	Check(c, byHand(c, func(tx *db.Tx) (err error) {
		rows, err = db.All(tx, fields, sql, args...)
		return err
	}))
	return rows
}

func (tr trial) checkEntries(name string, op client.Operation, moves []movedLot) {
	declared := op.Kind.Traits().Entries
	if (declared == api.NoEntries && len(moves) > 0) || (declared == api.AlwaysEntries && len(moves) == 0) {
		tr.Errorf("%s: it wrote %d entries; correct Entries in the api.Traits of %q", name, len(moves), op.Kind)
	}
	for _, m := range moves {
		if !slices.Contains(ledger.Causes(), m.cause) {
			tr.Errorf("%s: declare the cause %q in ledger/entry.go", name, m.cause)
		}
		if !slices.Contains(ledger.LotKinds(), m.Kind) {
			tr.Fatalf("%s: declare the kind of lot %q in ledger/lot_kinds.go", name, m.Kind)
		}
		if m.Member != 0 {
			tr.checkStatement(name, op.Key, m)
		}
	}
}

func (tr trial) checkStatement(name string, key api.Key, m movedLot) {
	account := m.Kind.Traits().Account
	if account == "" {
		tr.Errorf("%s: a member holds a lot of kind %q, so give that an Account in ledger/lot_kinds.go", name, m.Kind)
		return
	}
	statement, err := client.Ask(tr.Context(), tr.Owner, api.GetStatement, api.StatementQuery{Number: m.card, Account: account})
	if api.HasCode(err, api.Invalid) {
		tr.Errorf("%s: add %q to the enum of Account in api.StatementQuery", name, account)
		return
	}
	Check(tr, err)
	if !slices.ContainsFunc(statement.Items, func(row api.Movement) bool { return row.ID == key }) {
		tr.Errorf("%s: the member's statement has no row of it under %q; see statement/history.go", name, account)
	}
}

// checkTakings returns all the money that an operation took.
func (tr trial) checkTakings(name string, op client.Operation) (taken api.Money) {
	takings := selectAll(tr.Chain, func(t *ledger.Taking) []any { return []any{&t.For, &t.Amount, &t.Line} },
		`SELECT purpose, amount, line FROM takings WHERE operation_id = (SELECT id FROM operations WHERE key = $1)`, op.Key)
	for _, taking := range takings {
		taken += taking.Amount
		tr.purposes[taking.For] = true
		if !slices.Contains(ledger.Purposes(), taking.For) {
			tr.Errorf("%s: declare the purpose %q in ledger/taking.go", name, taking.For)
		}
		if taking.Line >= 0 && !slices.Contains(api.KindsWithResult[api.Receipt](), op.Kind) {
			tr.Errorf("%s: it takes money, so the result of %q must implement api.Receipt, for reconciliation", name, op.Kind)
		}
	}
	return taken
}

// checkUndo has the cashier try to undo an operation, and then the owner. It reports whether either could.
func (tr trial) checkUndo(name string, op client.Operation) bool {
	undo := client.Prepare(api.Reversals, reverse(op.Key))
	undo.Staff = tr.cashier.Sign(undo.Digest())
	undoneBy := api.ItsCashier
	refusal := send(tr.Chain, tr.desk, undo).Refusal()
	if refusal != nil && refusal.Code == api.NeedsManager {
		undoneBy = api.AManager
		refusal = send(tr.Chain, tr.Owner, client.Prepare(api.Reversals, reverse(op.Key))).Refusal()
	}
	if refusal != nil && refusal.Code != api.NothingToReverse {
		tr.Errorf("%s: its reversal was refused: %s; see ledger/undo.go", name, refusal.Detail)
		return false
	}
	if refusal != nil {
		undoneBy = api.Nobody
	}
	if undoneBy != op.Kind.Traits().UndoneBy {
		names := map[api.Undoer]string{api.Nobody: "Nobody", api.ItsCashier: "ItsCashier", api.AManager: "AManager"}
		tr.Errorf("%s: it can be undone by %s; correct UndoneBy in the api.Traits of %q", name, names[undoneBy], op.Kind)
	}
	return undoneBy != api.Nobody
}

// checkClosesReport closes the day, and looks for each of its sums of money in the report of closes.
func (tr trial) checkClosesReport() {
	// The examples were reversed, so one of each is made again to give every figure a value of its own.
	for _, name := range slices.Sorted(maps.Keys(examples)) {
		op := examples[name].prepare(tr.Chain, newCustomer(tr.Chain))
		if slices.Contains(api.KindsWithResult[api.Receipt](), op.Kind) {
			send(tr.Chain, tr.Owner, op)
		}
	}
	figures := reflect.ValueOf(Do(tr.Chain, api.DayCloses, api.CloseDay{Where: atEast, Day: today}).Figures)
	row := Ask(tr.Chain, api.GetReport, api.ReportQuery{Name: "closes"}).Rows[0]
	for field, value := range figures.Fields() {
		amount, isMoney := reflect.TypeAssert[api.Money](value)
		if isMoney && !slices.Contains(row, api.Cell{Number: int64(amount), IsNumber: true}) {
			tr.Errorf("add a column for api.Figures.%s to the report of closes in reports/money.go", field.Name)
		}
	}
}
