package hq_test

import (
	"cmp"
	"maps"
	"slices"

	"example.com/punchcard/hq-server/api"
)

// A shopModel is several members' packs, money, points and coupons, and the stock
// that they buy from. It shares no code with HQ. Time has its effect at once, as
// under a sweeper that never sleeps, and no value is stored: every price is one
// that divides exactly, so what a pot is worth follows from what is left in it.
type shopModel struct {
	now       api.Instant
	pots      []*pot
	packs     map[api.PackID]*packModel
	holds     []*holdModel
	deeds     map[api.Key]*deed
	cancelled map[api.Key]bool
	owed      map[api.CardNumber]int64 // points
	owes      map[api.BranchCode]int64 // to the other branch, for what that one served
}

// A pot is anything that can run out, a member's allowance of a good included.
type pot struct {
	kind         string
	owner        api.CardNumber
	name         string
	branch       api.BranchCode
	left, lapsed int64
	price, per   int64 // so much cash for every so many
	last         int
	pack         *packModel
	closed       bool
}

func (p *pot) worth(n int64) int64 { return n * p.price / max(p.per, 1) }

type packModel struct {
	owner       api.CardNumber
	first, last int
	paused      api.Instant
}

type holdModel struct {
	key   api.Key
	owner api.CardNumber
	due   api.Instant
	parts []move
	ended bool
}

type move struct {
	*pot
	n             int64
	line          int // -1 for a sale's coupon
	opens, closes bool
}

// A deed is one operation. It changes nothing until it is known to have no refusals.
type deed struct {
	*shopModel
	key      api.Key
	at       api.Instant
	branch   api.BranchCode
	serves   bool // the branch that sold what it takes owes its own for that
	line     int
	moves    []move
	refusals []api.Code // all that apply, of which HQ may give any
	then     func()
	figure   int64 // what the verdict's total or amount must be
	undone   map[int]bool
}

func (d *deed) refuseIf(applies bool, codes ...api.Code) bool {
	if applies {
		d.refusals = append(d.refusals, codes...)
	}
	return applies
}

// open lists the open pots that are wanted, the first to expire first.
func (m *shopModel) open(wanted func(*pot) bool) []*pot {
	pots := slices.DeleteFunc(slices.Clone(m.pots), func(p *pot) bool { return p.closed || !wanted(p) })
	slices.SortStableFunc(pots, func(a, b *pot) int { return cmp.Or(a.last, 1<<30) - cmp.Or(b.last, 1<<30) })
	return pots
}

func (m *shopModel) of(owner api.CardNumber, kind string) []*pot {
	return m.open(func(p *pot) bool { return p.owner == owner && p.kind == kind })
}

func (m *shopModel) in(pack *packModel) []*pot {
	return m.open(func(p *pot) bool { return p.pack == pack && p.kind == "visits" })
}

func leftIn(pots []*pot) (left, worth int64) {
	for _, p := range pots {
		left += p.left
		worth += p.worth(p.left)
	}
	return left, worth
}

func (d *deed) leftOf(p *pot) int64 {
	left := p.left
	for _, m := range d.moves {
		if m.pot == p {
			left += m.n
		}
	}
	return left
}

// take returns the cash in what it took.
func (d *deed) take(pots []*pot, wanted int64, short ...api.Code) (cash int64) {
	for _, p := range pots {
		if n := min(wanted, d.leftOf(p)); n > 0 {
			d.moves = append(d.moves, move{pot: p, n: -n, line: d.line})
			wanted -= n
			cash += p.worth(n)
		}
	}
	d.refuseIf(wanted > 0, short...)
	return cash
}

func (d *deed) fill(p *pot, n int64) {
	p.branch = cmp.Or(p.branch, d.branch)
	d.moves = append(d.moves, move{pot: p, n: n, line: d.line, opens: true})
}

func (d *deed) shut(pots []*pot) {
	for _, p := range pots {
		d.moves = append(d.moves, move{pot: p, n: -p.left, closes: true})
	}
}

func (d *deed) commit() {
	for _, m := range d.moves {
		m.left += m.n
		m.closed = m.closes
		if !slices.Contains(d.pots, m.pot) {
			d.pots = append(d.pots, m.pot)
		}
		if d.serves && m.branch != d.branch {
			d.owes[m.branch] -= m.worth(m.n)
		}
	}
	if d.then != nil {
		d.then()
	}
	for _, p := range d.open(func(p *pot) bool { return p.kind == "points" && p.left < 0 }) {
		forgiven := min(-p.left, p.lapsed)
		d.owed[p.owner] += -p.left - forgiven
		p.left = 0
		p.lapsed -= forgiven
	}
	d.tidy()
}

func (m *shopModel) tidy() {
	m.payDebts()
	slices.SortStableFunc(m.holds, func(a, b *holdModel) int { return cmp.Compare(a.due, b.due) })
	for _, hold := range m.holds {
		if !hold.ended && hold.due <= m.now {
			hold.giveBack()
			m.payDebts()
		}
	}
	for _, p := range m.open(func(p *pot) bool { return p.kind == "points" && p.last < dayOf(m.now) }) {
		p.left, p.lapsed = 0, p.lapsed+p.left
	}
}

func (m *shopModel) payDebts() {
	for owner := range m.owed {
		for _, p := range m.of(owner, "points") {
			paid := min(p.left, m.owed[owner])
			p.left -= paid
			m.owed[owner] -= paid
		}
	}
}

func (h *holdModel) giveBack() {
	for _, part := range h.parts {
		part.left -= part.n
	}
	h.ended = true
}

func (m *shopModel) held(owner api.CardNumber, kind string) (n, cash int64) {
	for _, hold := range m.holds {
		for _, part := range hold.parts {
			if !hold.ended && hold.owner == owner && part.kind == kind {
				n -= part.n
				cash -= part.worth(part.n)
			}
		}
	}
	return n, cash
}

func (m *shopModel) holdWith(key api.Key) *holdModel {
	if i := slices.IndexFunc(m.holds, func(h *holdModel) bool { return h.key == key }); i >= 0 {
		return m.holds[i]
	}
	return nil
}

// linesOf is those that a reversal takes. The coupon goes back with the last.
func (d *deed) linesOf(target *deed, numbers []int) map[int]bool {
	standing := map[int]bool{}
	lines := map[int]bool{}
	for line, undone := range target.undone {
		if !undone {
			standing[line] = true
		}
	}
	d.refuseIf(len(standing) == 0, api.AlreadyReversed)
	for _, number := range numbers {
		undone, exists := target.undone[number-1]
		d.refuseIf(!exists, api.UnknownLine)
		d.refuseIf(undone, api.AlreadyReversed)
		lines[number-1] = true
	}
	if len(numbers) == 0 || len(standing) == len(lines) {
		maps.Copy(lines, standing)
		lines[-1] = true
	}
	return lines
}

func (d *deed) reverse(request api.Reverse) {
	target := d.deeds[request.Operation]
	if target == nil {
		d.refuseIf(len(request.Lines) > 0, api.UnknownOperation)
		d.then = func() { d.cancelled[request.Operation] = true }
		d.refuseIf(d.cancelled[request.Operation], api.NothingToReverse)
		return
	}
	if d.refuseIf(len(target.undone) == 0, api.NothingToReverse) {
		return
	}
	lines := d.linesOf(target, request.Lines)
	hold := d.holdWith(target.key)
	d.refuseIf(hold != nil && hold.ended, api.HoldClosed)
	d.branch = target.branch
	d.serves = target.serves
	for _, m := range target.moves {
		if lines[m.line] {
			d.refuseIf(m.closed && !m.closes, api.PackClosed)
			d.moves = append(d.moves, move{pot: m.pot, n: -m.n, closes: m.opens && m.kind != "points"})
		}
	}
	closing := func(p *pot) bool { return slices.ContainsFunc(d.moves, func(m move) bool { return m.pot == p }) }
	for _, m := range d.moves {
		inUse := map[bool]api.Code{true: api.CouponUsed, false: api.PackInUse}[m.kind == "coupon"]
		d.refuseIf(d.leftOf(m.pot) < 0 && m.kind != "points", inUse)
		if m.closes && m.kind == "visits" && m.name != "added" {
			d.refuseIf(len(slices.DeleteFunc(d.in(m.pack), closing)) > 0, api.PackInUse)
		}
	}
	d.then = func() {
		for line := range target.undone {
			target.undone[line] = target.undone[line] || lines[line]
		}
		if hold != nil {
			hold.ended = true
		}
	}
}
