package flow

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/kit"
)

// A handler is an [operation] whose functions take an entry, and read the request and
// the result out of it. That lets one map hold them all. A function is nil if the operation's is.
type handler struct {
	describe      func(*kit.Desk, outbox.Entry) []string
	onCard        func(cardUpdate, outbox.Entry)
	afterwards    func(*kit.Desk, outbox.Entry) headline
	again         func(*kit.Desk, outbox.Entry, repeat)
	complete      func(*kit.Desk, outbox.Entry, Completion)
	explainReview func(*kit.Desk, outbox.Entry, api.Problem) string
	whyNotUndo    func(*kit.Desk, outbox.Entry, []int) string
	visits        func(outbox.Entry) api.Redeem
	issuedCard    func(outbox.Entry) api.CardNumber
	issuedCoupon  func(outbox.Entry) api.CouponCode

	slip                slipPolicy
	noEffectOnCard      bool
	undoneBy            api.Undoer
	actsEvenIfDuplicate bool
	keepCopy            bool
}

// handlers gives the zero handler, which does nothing, for a kind that is not registered.
var handlers = map[api.Kind]handler{}

// register is called from init functions. It cannot be a variable's initialiser,
// because some operations look up others: an undo describes what it undoes.
func register[Request, Result any](route api.Route[Request, Result], op operation[Request, Result]) {
	if _, taken := handlers[route.Kind]; taken {
		panic("flow: " + string(route.Kind) + " is registered twice")
	}
	read := func(entry outbox.Entry) (Request, Result) {
		request, result, _ := outbox.Read(entry, route)
		return request, result
	}
	requestOf := func(entry outbox.Entry) Request {
		request, _ := read(entry)
		return request
	}
	resultOf := func(entry outbox.Entry) Result {
		_, result := read(entry)
		return result
	}
	h := handler{
		slip:                op.slip,
		noEffectOnCard:      op.noEffectOnCard,
		undoneBy:            route.Kind.Traits().UndoneBy,
		actsEvenIfDuplicate: op.actsEvenIfDuplicate,
		keepCopy:            op.keepCopy,
	}
	if op.noUndo {
		h.undoneBy = api.Nobody
	}
	if op.describe != nil {
		h.describe = func(d *kit.Desk, entry outbox.Entry) []string {
			request, result := read(entry)
			return op.describe(d, request, result)
		}
	}
	if op.onCard != nil {
		h.onCard = func(update cardUpdate, entry outbox.Entry) {
			request, result := read(entry)
			op.onCard(update, request, result)
		}
	}
	if op.afterwards != nil {
		h.afterwards = func(d *kit.Desk, entry outbox.Entry) headline { return op.afterwards(d, resultOf(entry)) }
	}
	if op.again != nil {
		h.again = func(d *kit.Desk, entry outbox.Entry, r repeat) { op.again(d, requestOf(entry), r) }
	}
	if op.complete != nil {
		h.complete = func(d *kit.Desk, entry outbox.Entry, c Completion) { op.complete(d, requestOf(entry), c) }
	}
	if op.explainReview != nil {
		h.explainReview = func(d *kit.Desk, entry outbox.Entry, problem api.Problem) string {
			return op.explainReview(d, requestOf(entry), problem)
		}
	}
	if op.whyNotUndo != nil {
		h.whyNotUndo = func(d *kit.Desk, entry outbox.Entry, lines []int) string {
			request, result := read(entry)
			return op.whyNotUndo(d, entry, request, result, lines)
		}
	}
	if op.visits != nil {
		h.visits = func(entry outbox.Entry) api.Redeem { return op.visits(requestOf(entry)) }
	}
	if op.issuedCard != nil {
		h.issuedCard = func(entry outbox.Entry) api.CardNumber { return op.issuedCard(resultOf(entry)) }
	}
	if op.issuedCoupon != nil {
		h.issuedCoupon = func(entry outbox.Entry) api.CouponCode { return op.issuedCoupon(resultOf(entry)) }
	}
	handlers[route.Kind] = h
}
