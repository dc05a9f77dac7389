package opening

import (
	"slices"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
)

// A step is what to do about one pack, wallet or points.
type step struct {
	outcome api.ImportOutcome
	was     *earlier // nil if it is new
	now     holding
}

// A holding is a pack, a wallet or points as the request states them. The zero holding means that the
// request has none.
type holding struct {
	pack   *int // its place in the request
	wallet api.Wallet
	points api.Points
}

func (s step) describe() api.OpeningChange {
	change := api.OpeningChange{Outcome: s.outcome, Pack: s.now.pack}
	switch {
	case s.was == nil:
		return change
	case s.was.head().InPack():
		change.WasPack = &s.was.pack
	case s.was.head().Kind == ledger.Money:
		change.WasWallet = new(walletOf(s.was.head().was))
	default:
		change.WasPoints = api.Points(s.was.head().was.Remaining)
	}
	return change
}

// A likeness is how what is stated now compares with what was imported.
type likeness int

const (
	same   likeness = iota // it says the same, or only leaves out a fact
	fuller                 // it also gives a fact that was unknown, such as the price
	different
)

// compare works out what to do for one member, from what the request states and what was imported
// before.
func compare(d *ledger.Draft, request api.Import, member api.Opening) account {
	a := account{
		Opening: member,
		holder:  d.Holder(member.Card).ID,
		person:  d.Claim(personClaim(d, member)),
		series:  seriesOf(d, member.Card),
	}
	var standing []*earlier
	standing, a.last = earlierIn(d, a.series)
	metBefore := a.person.Turn > 0
	switch {
	case a.holder != 0 && !metBefore && !a.Known:
		a.refusal = api.CardTaken
	case a.holder == 0 && metBefore && (a.last == 0 || len(standing) > 0): // unless that import was taken back
		a.refusal = api.ZerosLost
	}
	var packs []*earlier
	balances := map[ledger.LotKind]*earlier{}
	for _, e := range standing {
		head := e.head()
		if head.Member != a.holder { // the series is shared with a card that differs in its leading zeros
			continue
		}
		if head.InPack() {
			packs = append(packs, e)
		} else {
			balances[head.Kind] = e
		}
	}
	if a.Packs != nil {
		a.comparePacks(request, packs)
	}
	if a.Cash != nil || a.Bonus != nil {
		a.compareWallet(request, balances[ledger.Money])
	}
	if a.Points != nil {
		was := balances[ledger.Points]
		unchanged := was != nil && api.Points(was.head().was.Remaining) == *a.Points
		a.decide(request, was, holding{points: *a.Points}, sameIf(unchanged))
	}
	return a
}

func sameIf(equal bool) likeness {
	if equal {
		return same
	}
	return different
}

// decide adds the step for one pack or balance, given what was imported before (was, or nil) and what
// is stated now. It adds none if there is nothing to do or report.
func (a *account) decide(request api.Import, was *earlier, now holding, like likeness) {
	outcome := api.ImportReplaced
	gone := now == holding{}
	switch {
	case was == nil && (gone || request.Reverse), was != nil && like == same && !request.Reverse:
		return
	case was == nil:
		outcome = api.ImportAdded
	case like == fuller && !request.Reverse && was.whole():
		outcome = api.ImportCompleted
	case gone && was.head().InPack() && !request.Replace:
		outcome = api.ImportAbsent
	case was.used:
		outcome = api.ImportUsedSince
	case request.Reverse, request.Replace && gone:
		outcome = api.ImportRemoved
	case !request.Replace:
		outcome = api.ImportDiffers
	}
	a.steps = append(a.steps, step{outcome, was, now})
}

// whole reports whether nothing but use has changed the lots' quantities: none is closed, adjusted or
// partly given away. Only then can a price that was unknown still be shared among their units.
func (e *earlier) whole() bool {
	return !slices.ContainsFunc(e.lots, func(lot openedLot) bool { return lot.Closed || lot.Issued != lot.was.Issued })
}

func (a *account) compareWallet(request api.Import, was *earlier) {
	var before api.Wallet
	if was != nil {
		before = walletOf(was.head().was)
	}
	now := before
	if a.Cash != nil {
		now.Cash = *a.Cash
	}
	if a.Bonus != nil {
		now.Bonus = *a.Bonus
	}
	like := sameIf(now == before)
	if like == same && was != nil && was.head().Branch == 0 && a.Branch != "" {
		like = fuller
	}
	a.decide(request, was, holding{wallet: now}, like)
}

// comparePacks pairs each pack with an earlier one. It tries six tests in turn, the strictest first.
// The last two ignore the name, so that a product which has been renamed is not added twice.
func (a *account) comparePacks(request api.Import, earliers []*earlier) {
	packs := *a.Packs
	names := make([]api.Name, len(packs))
	paired := make([]*earlier, len(packs))
	for i, pack := range packs {
		names[i] = pack.Name.Folded()
	}
	named := func(e *earlier, i int) bool { return e.folded == names[i] || e.pack.Product == packs[i].Product }
	like := func(e *earlier, i int) likeness { return max(sameIf(named(e, i)), likenessOf(e.pack, packs[i])) }
	for _, pairs := range []func(e *earlier, i int) bool{
		func(e *earlier, i int) bool {
			return named(e, i) && max(like(e, i), likenessOf(packs[i], e.pack)) == same
		},
		func(e *earlier, i int) bool { return named(e, i) && like(e, i) != different },
		func(e *earlier, i int) bool { return named(e, i) && e.pack.LastDay == packs[i].LastDay },
		named,
		func(e *earlier, i int) bool { return slices.ContainsFunc(e.pack.Items, packs[i].Items[0].SameKind) },
		func(e *earlier, i int) bool {
			return e.pack.LastDay == packs[i].LastDay && figuresOf(e.pack.Items[0], packs[i].Items[0]) != different
		},
	} {
		for i := range packs {
			j := slices.IndexFunc(earliers, func(e *earlier) bool { return paired[i] == nil && pairs(e, i) })
			if j >= 0 {
				paired[i] = earliers[j]
				earliers = slices.Delete(earliers, j, j+1)
			}
		}
	}
	for i, was := range paired {
		if was == nil {
			a.decide(request, nil, holding{pack: &i}, different)
		} else {
			a.decide(request, was, holding{pack: &i}, like(was, i))
		}
	}
	for _, was := range earliers {
		if !request.Reverse {
			a.decide(request, was, holding{}, different)
		}
	}
}

func likenessOf(was, now api.OpeningPack) likeness {
	like := max(sameIf(was.LastDay == now.LastDay && len(was.Items) == len(now.Items)), factOf(was.Branch, now.Branch))
	for _, item := range now.Items {
		i := slices.IndexFunc(was.Items, item.SameKind)
		if i < 0 {
			return different
		}
		like = max(like, figuresOf(was.Items[i], item))
	}
	return like
}

func figuresOf(was, now api.OpeningItem) likeness {
	return max(sameIf(stated(was.Left) == stated(now.Left)), factOf(was.Total, now.Total), factOf(stated(was.Paid), stated(now.Paid)))
}

// An optional is a value that may be unknown, which is not the same as 0.
type optional[T any] struct {
	known bool
	value T
}

func stated[T any](value *T) optional[T] {
	if value == nil {
		return optional[T]{}
	}
	return optional[T]{true, *value}
}

// factOf compares one fact, for which the zero value means unknown.
func factOf[T comparable](was, now T) likeness {
	var unknown T
	if was == unknown && now != unknown {
		return fuller
	}
	return sameIf(was == now || now == unknown)
}
