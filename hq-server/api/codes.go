package api

import "net/http"

// Code says why a request was not accepted. Codes are stable; details are not.
type Code string

// A Meaning is a code's status, and what it tells a caller.
type Meaning struct {
	Status int
	Text   string
}

// Meanings explains every code.
var Meanings = map[Code]Meaning{}

// fault declares a code, with its HTTP status and its meaning.
func fault(code Code, status int, text string) Code {
	Meanings[code] = Meaning{status, text}
	return code
}

func refusal(code Code, text string) Code { return fault(code, http.StatusConflict, text) }

// Refusals. Each is a verdict, stored under the request's key.
var (
	UnknownCard      = refusal("unknown_card", "No member has this card.")
	UnknownMember    = refusal("unknown_member", "No member has this id.")
	UnknownBranch    = refusal("unknown_branch", "No branch has this code.")
	UnknownService   = refusal("unknown_service", "No service has this code.")
	UnknownProduct   = refusal("unknown_product", "No product has this code.")
	UnknownPack      = refusal("unknown_pack", "There is no such pack, or it is not this member's.")
	UnknownStaff     = refusal("unknown_staff", "Nobody on the staff has this code.")
	UnknownToken     = refusal("unknown_token", "No token or desk has this name.")
	UnknownOperation = refusal("unknown_operation", "There is no such operation at the caller's branches.")
	ReviewEnded      = refusal("review_ended", "A manager has already dealt with this review.")
	CodeTaken        = refusal("code_taken", "Something else has this code.")
	CardTaken        = refusal("card_taken", "Another member has this card number.")
	NoVisitsLeft     = refusal("no_visits_left", "Too few visits are left for this service.")
	PackExpired      = refusal("pack_expired", "The pack's last day is past.")
	PackNotStarted   = refusal("pack_not_started", "The pack's first day has not come.")
	LimitReached     = refusal("limit_reached", "A limit per day, week, month or member leaves no room.")
	PossibleRepeat   = refusal("possible_repeat", "The member had this service within 3 hours, and no order tells the two apart.")
	OrderConflict    = refusal("order_conflict", "This order was charged with another count, or more than 24 hours away.")
	OrderReversed    = refusal("order_reversed", "This order was charged, and then reversed.")
	ImplausibleTime  = refusal("implausible_time", "at is over 5 minutes ahead of HQ's clock, or 35 days behind.")
	AlreadyReversed  = refusal("already_reversed", "That operation or line has been reversed already.")
	NothingToReverse = refusal("nothing_to_reverse", "That operation is a refusal, a duplicate or a reversal, or moved no value.")
	PackInUse        = refusal("pack_in_use", "What that operation gave has been used since.")
	PackClosed       = refusal("pack_closed", "The pack or wallet has been refunded or given away, or its sale reversed.")
	Cancelled        = refusal("cancelled", "This key's reversal arrived before it.")
	WrongPayment     = refusal("wrong_payment", "The payments do not add up to the total.")
	ProductRetired   = refusal("product_retired", "This is no longer on sale, or not on these terms.")
	NeedsManager     = refusal("needs_manager", "This takes a right that nobody at the desk has, or a reason.")
)

// Refusals of stored money, points, coupons and goods.
var (
	NeedsMember     = refusal("needs_member", "A walk-in cannot have this; name a member.")
	NeedsPIN        = refusal("needs_pin", "The member has a PIN, and spending their money takes their consent.")
	NotEnoughMoney  = refusal("not_enough_money", "The wallet holds too little.")
	NotEnoughPoints = refusal("not_enough_points", "Too few points are available.")
	WalletFull      = refusal("wallet_full", "The top-up would take the wallet over the chain's cap.")
	UnknownHold     = refusal("unknown_hold", "There is no such hold at the caller's branches.")
	HoldClosed      = refusal("hold_closed", "The hold has been captured or released, or has timed out.")
	OverHold        = refusal("over_hold", "The capture is of more than the hold has.")
	UnknownBatch    = refusal("unknown_batch", "No batch of coupons has this code.")
	UnknownCoupon   = refusal("unknown_coupon", "No coupon has this code.")
	CouponUsed      = refusal("coupon_used", "The coupon has been used.")
	NotYourCoupon   = refusal("not_your_coupon", "The coupon is another member's.")
	CouponExpired   = refusal("coupon_expired", "The coupon's last day is past.")
	CouponTooEarly  = refusal("coupon_not_started", "The coupon's first day has not come.")
	CouponNoUse     = refusal("coupon_not_for_this", "The coupon is good for nothing in this sale.")
	UnderMinSpend   = refusal("under_min_spend", "The sale is below the coupon's minimum spend.")
	UnknownGoods    = refusal("unknown_goods", "No good has this code.")
	NotOnSale       = refusal("not_on_sale", "The good is retired, or its selling window is not open.")
	SoldOut         = refusal("sold_out", "The branch's stock, or the batch of coupons, has run out.")
	UnknownLine     = refusal("unknown_line", "That operation has no such line.")
)

// Refusals in the life of a pack or a member.
var (
	NotHere        = refusal("not_at_this_branch", "The pack or coupon is for other branches.")
	PackPaused     = refusal("pack_paused", "The pack is paused.")
	PackNotPaused  = refusal("pack_not_paused", "The pack is not paused.")
	PackHasNoEnd   = refusal("pack_has_no_end", "The pack lasts for ever, or its validity has not begun.")
	WrongLastDay   = refusal("wrong_last_day", "That is the pack's last day already, or is before its first.")
	UnknownItem    = refusal("unknown_item", "The pack has no such item, or that item is a pass and counts no visits.")
	SameMember     = refusal("same_member", "Both cards are one member's.")
	AlreadyShared  = refusal("already_shared", "The pack is shared with this member already.")
	NotShared      = refusal("not_shared", "The pack is not shared with this member.")
	NoCoolingOff   = refusal("no_cooling_off", "The 7-day return is only for a first purchase, within 7 days.")
	PriceUnknown   = refusal("price_unknown", "What was paid is not known, so there is no quote; give the amount.")
	QuoteChanged   = refusal("quote_changed", "Something was used or given back since the quote; get a new one.")
	OverPaid       = refusal("more_than_paid", "The refund is of more than was paid.")
	HoldOpen       = refusal("hold_open", "Part of the wallet is held; end the hold first.")
	CardBlocked    = refusal("card_blocked", "This card is blocked: it was lost, replaced or erased.")
	CardNotBlocked = refusal("card_not_blocked", "This card is not blocked.")
	StillHolds     = refusal("still_holds_value", "The member has money or valid visits; refund or transfer them first.")
	MemberErased   = refusal("member_erased", "This member's details have been erased.")
)

// The codes of reviews that HQ opens itself while it decides an operation, such as a sale that it
// accepts although nobody approved the discount.
const (
	UnapprovedDiscount Code = "unapproved_discount"
	UnapprovedBonus    Code = "unapproved_bonus"
	LateCapture        Code = "late_capture"
	OldTerms           Code = "old_terms"
)

// Faults. None is a verdict, and nothing is stored.
var (
	Invalid      = fault("invalid", http.StatusBadRequest, "A missing key, bad JSON or a bad field, which is named.")
	Unauthorized = fault("unauthorized", http.StatusUnauthorized, "The token is missing, wrong or revoked.")
	Forbidden    = fault("forbidden", http.StatusForbidden, "The token lacks the right, or is for another branch.")
	WrongPIN     = fault("wrong_pin", http.StatusForbidden, "The PIN is wrong.")
	LockedOut    = fault("locked_out", http.StatusForbidden, "Too many wrong PINs: wait 15 minutes.")
	WrongBranch  = fault("wrong_branch", http.StatusForbidden, "The desk still holds operations of another branch.")
	WrongChain   = fault("wrong_chain", http.StatusForbidden, "The desk holds operations of another chain.")
	NotFound     = fault("not_found", http.StatusNotFound, "There is no such route or thing.")
	TooSlow      = fault("too_slow", http.StatusRequestTimeout, "The body did not arrive in time.")
	TooLarge     = fault("too_large", http.StatusRequestEntityTooLarge, "The body is over 1 MiB.")
	KeyReused    = fault("key_reused", http.StatusUnprocessableEntity, "This key belongs to a different request.")
	RateLimited  = fault("rate_limited", http.StatusTooManyRequests, "Too many wrong tokens or unknown cards: wait, and try again.")
	Unavailable  = fault("unavailable", http.StatusServiceUnavailable, "The outcome is not known: send the same request again.")
)
