package flow

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/kit"
)

// An operation is all that the desk does with one kind of operation. The files
// named op_*.go register one for each route. Who may undo it is not said here,
// because the route's [api.Traits] say that.
//
// Each function is given the entry's request, and its result. The result is the zero
// value unless HQ has confirmed the entry.
type operation[Request, Result any] struct {
	// Every registration sets describe, slip, and either onCard or noEffectOnCard.

	// describe says what was asked for. Lists show only the first line. Empty lines
	// are dropped, and the request's reason is added if it has one.
	describe func(*kit.Desk, Request, Result) []string
	slip     slipPolicy
	// onCard applies the operation to a copy of the card that does not include it
	// yet, because the operation is still queued or the copy is an old one.
	onCard func(cardUpdate, Request, Result)
	// noEffectOnCard says that the member's page stays as it is until HQ sends the card again.
	noEffectOnCard bool

	// The rest is optional.

	// afterwards is the balance that a confirmed operation left, or the money to hand over.
	afterwards func(*kit.Desk, Result) headline
	// again submits the request under a new key. HQ had refused it as a likely repeat,
	// and the cashier has answered that it is meant.
	again func(*kit.Desk, Request, repeat)
	// complete submits a refused request again, for a manager who is ending its review.
	// It is for an operation whose money is already in the till.
	complete func(*kit.Desk, Request, Completion)
	// explainReview says why the operation is under review, where the wording of the
	// problem's code would mislead. It is otherwise empty.
	explainReview func(*kit.Desk, Request, api.Problem) string
	// whyNotUndo is the reason that HQ will refuse an undo, if the desk can tell while it
	// is offline. The lines are those of a sale that are to be undone; none means all.
	whyNotUndo func(d *kit.Desk, entry outbox.Entry, request Request, result Result, lines []int) string
	// visits is what the request redeems. The desk then offers to change the service
	// and to name the performer.
	visits func(Request) api.Redeem
	// issuedCard is the number that HQ gave a new member. Their slip shows it unmasked.
	issuedCard func(Result) api.CardNumber
	// issuedCoupon is printed on the slip as a QR code.
	issuedCoupon func(Result) api.CouponCode

	// noUndo keeps the desk from offering an undo that the traits allow.
	noUndo bool
	// actsEvenIfDuplicate shows a verdict that is marked as a duplicate as "confirmed".
	actsEvenIfDuplicate bool
	// keepCopy has [Direct] store the confirmed operation in the outbox, from which a restored HQ is refilled.
	keepCopy bool
}

// A slipPolicy says whether a slip is printed without being asked for.
type slipPolicy int

// There is no default: a new operation must choose.
const (
	memberGetsSlip slipPolicy = iota + 1
	noSlip
)

// A headline is what the outcome's banner and the slip say beside "confirmed".
type headline struct {
	number   string // drawn large, if there is one
	sentence string
}

// A repeat is what is needed to send a refused request again.
type repeat struct {
	who     api.Who
	name    api.Name
	earlier []api.Key // the operations that the cashier was shown, and that this one is not a copy of
}

// A Completion is a manager's decision to post a refused operation after all.
type Completion struct {
	Review  api.Key
	Card    api.Card // whom it was for; zero for a walk-in
	When    api.When
	Earlier []api.Key // the operations that the refusal listed
}

func (c Completion) who() api.Who { return WhoIs(c.Card) }

// neverShown lists the kinds that are in no desk's outbox and in no review's
// description, and so need no registration.
var neverShown = []api.Kind{
	// The owner's screens send these with [Direct], or only the command line does.
	api.Branches.Kind, api.BranchEdits.Kind, api.Services.Kind, api.ServiceEdits.Kind, api.Products.Kind, api.ProductEdits.Kind,
	api.GoodsAdditions.Kind, api.GoodsEdits.Kind, api.Batches.Kind, api.BatchEdits.Kind, api.SettingEdits.Kind,
	api.StaffAdditions.Kind, api.StaffEdits.Kind, api.Tokens.Kind, api.Rotations.Kind, api.Revocations.Kind,
	api.EnrolmentCodes.Kind, api.Enrolments.Kind, api.RecoverySteps.Kind, api.Repairs.Kind,
	api.Webhooks.Kind, api.WebhookEdits.Kind, api.WebhookRotations.Kind, api.WebhookRemovals.Kind,
	api.Imports.Kind, api.ImportDetails.Kind,
	// A PIN must never be written to the desk's disk.
	api.MemberPINs.Kind,
	// Only integrations make these.
	api.Holds.Kind, api.Releases.Kind,
}
