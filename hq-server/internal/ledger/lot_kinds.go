package ledger

import "example.com/punchcard/hq-server/api"

// LotKind is what a lot holds.
type LotKind string

// The kinds of lot.
var (
	// Visits is one item of a pack, or the free visits that came with it.
	Visits = lotKinds.declare("visits", LotTraits{
		Account: api.VisitsAccount, Liability: OwedInPacks,
		HasBalance: true, LiveWhenEmpty: true, Purchase: true, StopsErasure: true,
	})
	// A Pass never runs out. It counts its uses below zero.
	Pass = lotKinds.declare("pass", LotTraits{
		Account: api.VisitsAccount, Liability: OwedInPasses,
		BelowZero: true, LiveWhenEmpty: true, Purchase: true, StopsErasure: true,
	})
	// A Share lets its member use another member's pack, whose id is its Ref.
	Share = lotKinds.declare("share", LotTraits{Account: api.VisitsAccount, Liability: NoLiability})
	// Money is one top-up. Its quantity is what can be spent, and its value is the cash
	// in that: 500 with a bonus of 50 has quantity 550 and value 500. So spending
	// takes cash and bonus in proportion.
	Money = lotKinds.declare("money", LotTraits{
		Account: api.WalletAccount, Liability: OwedInWallet,
		HasBalance: true, Purchase: true, StopsErasure: true,
	})
	// HeldMoney is what a hold has set aside from one top-up.
	HeldMoney = lotKinds.declare("held_money", LotTraits{Account: api.WalletAccount, Liability: OwedInWallet, StopsErasure: true})
	// Points is one earning.
	Points = lotKinds.declare("points", LotTraits{Account: api.PointsAccount, Liability: OwedInPoints, HasBalance: true})
	// HeldPoints is what a hold has set aside from one earning.
	HeldPoints = lotKinds.declare("held_points", LotTraits{Account: api.PointsAccount, Liability: OwedInPoints})
	// A Shortfall is points that a member spent from an earning which was then reversed.
	Shortfall = lotKinds.declare("shortfall", LotTraits{Account: api.PointsAccount, Liability: OwedInPoints, BelowZero: true})
	// A Coupon holds 1 until it is used.
	Coupon = lotKinds.declare("coupon", LotTraits{Account: api.CouponsAccount, Liability: NoLiability, LiveWhenEmpty: true})
	// Stock is what one branch has of one good. It is no member's, so it has no account.
	Stock = lotKinds.declare("stock", LotTraits{Liability: NoLiability})
)

// LotTraits are what the journal and the books must know of a kind of lot.
type LotTraits struct {
	// Account is where a member's statement shows the lot's entries.
	Account api.Account
	// Liability is where the liability report counts the lot.
	Liability Liability
	// HasBalance says that a statement shows the balance after each of the lot's movements.
	HasBalance bool
	// BelowZero lets its quantity be negative. The CHECK on the table of lots must allow that too.
	BelowZero bool
	// LiveWhenEmpty keeps it on the member's card when nothing is left of it.
	LiveWhenEmpty bool
	// Purchase says that selling one can be a member's first purchase, which has a cooling-off period.
	Purchase bool
	// StopsErasure keeps a member from being erased while something is left of it.
	StopsErasure bool
}

// A Liability is a column of the liability report, or a pair of them for quantity and value.
type Liability int

// There is no default: a new kind of lot must choose.
const (
	NoLiability Liability = iota + 1
	OwedInPacks
	OwedInPasses
	OwedInWallet
	OwedInPoints
)

var lotKinds = declared[LotKind, LotTraits]{}

// Traits is zero for a kind that was never declared.
func (k LotKind) Traits() LotTraits { return lotKinds[k] }

// LotKinds lists every kind of lot.
func LotKinds() []LotKind { return lotKinds.all() }

// LotKindsWhere lists the kinds of lot whose traits pass a test.
func LotKindsWhere(wanted func(LotTraits) bool) []LotKind { return lotKinds.where(wanted) }
