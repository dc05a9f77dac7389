package importer

import (
	"cmp"
	"slices"

	"example.com/punchcard/client/importer/wording"
	"example.com/punchcard/hq-server/api"
)

// maxItems is the most items that one pack can have.
const maxItems = 20

// A member is the rows of one card, put together.
type member struct {
	api.Opening
	folded   api.CardNumber // the card number, in the form in which it is compared
	encoded  []byte         // the Opening as JSON
	rows     []Row
	packRows []int // the number of each pack's first row
	faults   []fault
}

func (m *member) refuse(row int, field Field, cause error) {
	m.faults = append(m.faults, fault{row, field, cause})
}

// agreed is a fact about the member, such as their phone number, as their first row to state
// it has it. Other rows may repeat it or leave it out, but one that contradicts it is a fault.
func agreed[T comparable](m *member, field Field, of func(Row) T) (fact T) {
	var none T
	var first int
	for _, row := range m.rows {
		stated := of(row)
		if stated == none {
			continue
		}
		if fact == none {
			fact = stated
			first = row.Number
		} else if stated != fact {
			m.refuse(row.Number, field, wording.Say("row.disagrees", "Row", first))
		}
	}
	return fact
}

// assemble fills in the member's Opening from their rows.
func (m *member) assemble(h header, known *catalogue) {
	m.Card = m.rows[0].Card
	// The name is kept as it is first written. The rows need only agree on its folded form.
	for _, row := range m.rows {
		m.Name = cmp.Or(m.Name, row.Name)
	}
	agreed(m, Name, func(row Row) api.Name { return row.Name.Folded() })
	m.Phone = agreed(m, Phone, func(row Row) api.Phone { return row.Phone })
	if h.has(Wallet) {
		m.Cash = new(agreed(m, Wallet, func(row Row) api.Money { return orZero(row.Wallet) }))
	}
	if h.has(Bonus) {
		m.Bonus = new(agreed(m, Bonus, func(row Row) api.Money { return orZero(row.Bonus) }))
	}
	if h.has(Points) {
		m.Points = new(agreed(m, Points, func(row Row) api.Points { return orZero(row.Points) }))
	}
	// A wallet's branch is known only if all of the member's rows name the same one.
	home := m.rows[0].Branch
	oneBranch := !slices.ContainsFunc(m.rows, func(row Row) bool { return row.Branch != home })
	if orZero(m.Cash)+orZero(m.Bonus) > 0 && oneBranch {
		m.Branch = known.branch(home)
	}
	if !h.hasPacks() {
		return
	}
	m.Packs = &[]api.OpeningPack{}
	for _, rows := range packsOf(m.rows, known) {
		pack, err := known.pack(rows)
		if err != nil {
			m.refuse(rows[0].Number, Service, err)
		}
		*m.Packs = append(*m.Packs, pack)
		m.packRows = append(m.packRows, rows[0].Number)
	}
}

// packsOf groups a member's rows into packs. Rows with the same product, expiry and branch are
// the items of one pack, but a row that repeats an item starts another pack. The rows are
// sorted first, so that the result is the same in whatever order the file has them.
func packsOf(rows []Row, known *catalogue) (packs [][]Row) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(row Row) bool { return row.Product == "" })
	slices.SortStableFunc(rows, func(a, b Row) int {
		return cmp.Or(slices.Compare(a.Services, b.Services), cmp.Compare(orZero(a.Total), orZero(b.Total)),
			cmp.Compare(orZero(a.Paid), orZero(b.Paid)), cmp.Compare(orZero(a.Left), orZero(b.Left)))
	})
	for _, row := range rows {
		i := slices.IndexFunc(packs, func(pack []Row) bool {
			return pack[0].Product == row.Product && pack[0].LastDay == row.LastDay && pack[0].Branch == row.Branch &&
				len(pack) < maxItems && !slices.ContainsFunc(pack, func(other Row) bool { return known.sameItem(row, other) })
		})
		if i < 0 {
			i = len(packs)
			packs = append(packs, nil)
		}
		packs[i] = append(packs[i], row)
	}
	slices.SortFunc(packs, func(a, b []Row) int { return cmp.Compare(a[0].Number, b[0].Number) })
	return packs
}
