package hq_test

import (
	"cmp"
	"slices"
	"time"

	"example.com/punchcard/hq-server/api"
)

// A model is one member's ledger done the slow and obvious way: a list of what
// happened, counted again for every question. It shares no code with HQ.
type model struct {
	packs  []modelPack
	visits []*modelVisit
	orders map[modelOrder]*modelVisit // who has the order
	ties   map[modelOrder]*modelVisit
}

type modelPack struct {
	services    []api.ServiceCode
	visits      int // 0 for a pass
	perDay      int
	first, last int // days since 1970; last is 0 for ever
}

type modelOrder struct {
	order   api.Order
	service api.ServiceCode
}

type modelVisit struct {
	api.Redeem
	key      api.Key
	typed    bool
	taken    map[int]int // by pack
	reversed bool
}

// dayOf is for Shanghai, which is 8 hours ahead all year, with a 04:00 cutoff.
func dayOf(at api.Instant) int { return int((at.Time().Unix() + 4*3600) / 86400) }

func (m *model) used(pack int, when func(*modelVisit) bool) (n int) {
	for _, v := range m.visits {
		if !v.reversed && when(v) {
			n += v.taken[pack]
		}
	}
	return n
}

func (m *model) left(pack int) int {
	if m.packs[pack].visits == 0 {
		return 1000
	}
	return m.packs[pack].visits - m.used(pack, func(*modelVisit) bool { return true })
}

func gap(a, b *modelVisit) time.Duration { return a.At.Time().Sub(b.At.Time()).Abs() }

// redeem gives "accepted", "duplicate", a refusal's code, or "no pack" for the
// refusals that differ only in their wording.
func (m *model) redeem(v *modelVisit) string {
	order := modelOrder{v.Order, v.Service}
	first := m.orders[order]
	switch {
	case first == nil:
	case first.reversed && !slices.Contains(v.Again, first.key):
		return "order_reversed"
	case !first.reversed && (first.Count != v.Count || gap(first, v) > 24*time.Hour):
		return "order_conflict"
	case !first.reversed:
		return "duplicate"
	}
	if refusal := m.draw(v); refusal != "" {
		return refusal
	}
	if m.repeats(v, order) {
		return "possible_repeat"
	}
	m.visits = append(m.visits, v)
	if v.Order != "" {
		m.orders[order] = v
		delete(m.ties, order)
	}
	return "accepted"
}

func (m *model) draw(v *modelVisit) (refusal string) {
	day := dayOf(*v.At)
	wanted := int(v.Count)
	held := 0
	byExpiry := make([]int, len(m.packs))
	for i := range byExpiry {
		byExpiry[i] = i
	}
	slices.SortStableFunc(byExpiry, func(a, b int) int { return cmp.Or(m.packs[a].last, 1<<30) - cmp.Or(m.packs[b].last, 1<<30) })
	v.taken = map[int]int{}
	for _, i := range byExpiry {
		if pack := m.packs[i]; slices.Contains(pack.services, v.Service) && (pack.last == 0 || (pack.first <= day && day <= pack.last)) {
			room := cmp.Or(pack.perDay, 1000) - m.used(i, func(other *modelVisit) bool { return dayOf(*other.At) == day })
			v.taken[i] = min(wanted, m.left(i), room)
			wanted -= v.taken[i]
			held += m.left(i)
		}
	}
	switch {
	case wanted == 0:
		return ""
	case held >= int(v.Count):
		return "limit_reached"
	default:
		return "no pack"
	}
}

func (m *model) repeats(v *modelVisit, order modelOrder) (refused bool) {
	var nearest *modelVisit
	for _, other := range m.visits {
		unsure := v.Order == "" || other.Order == "" || v.typed || other.typed
		if !other.reversed && other.Service == v.Service && unsure && gap(v, other) <= 3*time.Hour {
			refused = refused || !slices.Contains(v.Again, other.key)
			if nearest == nil || gap(v, other) <= gap(v, nearest) {
				nearest = other
			}
		}
	}
	if tie := m.ties[order]; tie != nil && !tie.reversed {
		return refused || !slices.Contains(v.Again, tie.key)
	}
	if refused && v.Order != "" && m.orders[order] == nil {
		m.ties[order] = nearest
	}
	return refused
}

func (m *model) reverse(key api.Key) string {
	i := slices.IndexFunc(m.visits, func(v *modelVisit) bool { return v.key == key })
	switch {
	case i < 0:
		return "nothing_to_reverse"
	case m.visits[i].reversed:
		return "already_reversed"
	default:
		m.visits[i].reversed = true
		return "accepted"
	}
}
