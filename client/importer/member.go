package importer

import (
	"cmp"
	"slices"

	"example.com/punchcard/client/importer/wording"
	"example.com/punchcard/hq-server/api"
)

const maxItems = 20

// A member is the rows of one card, put together.
type member struct {
	api.Opening
	folded   api.CardNumber
	encoded  []byte
	rows     []Row
	packRows []int // where each pack starts
	faults   []fault
}

func (m *member) refuse(row int, field Field, cause error) {
	m.faults = append(m.faults, fault{row, field, cause})
}

// agreed is a fact about the member, which their rows may repeat or leave out.
func agreed[T comparable](m *member, field Field, of func(Row) T) (fact T) {
	var none T
	var first int
	for _, row := range m.rows {
		switch stated := of(row); {
		case stated == none:
		case fact == none:
			fact = stated
			first = row.Number
		case stated != fact:
			m.refuse(row.Number, field, wording.Say("row.disagrees", "Row", first))
		}
	}
	return fact
}

func (m *member) assemble(h header, known *catalogue) {
	m.Card = m.rows[0].Card
	agreed(m, Name, func(row Row) api.Name {
		m.Name = cmp.Or(m.Name, row.Name)
		return row.Name.Folded()
	})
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
	home := m.rows[0].Branch
	if orZero(m.Cash)+orZero(m.Bonus) > 0 && !slices.ContainsFunc(m.rows, func(row Row) bool { return row.Branch != home }) {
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
		*m.Packs, m.packRows = append(*m.Packs, pack), append(m.packRows, rows[0].Number)
	}
}

// packsOf takes rows of one product, expiry and branch for the items of one
// pack, until an item comes again. Sorting them first makes the result the
// same in whatever order the file has them.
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
