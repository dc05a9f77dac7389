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
	PackClosed       = refusal("pack_closed", "The pack has been refunded, or its sale reversed.")
	Cancelled        = refusal("cancelled", "This key's reversal arrived before it.")
	WrongPayment     = refusal("wrong_payment", "The payments do not add up to the total.")
	ProductRetired   = refusal("product_retired", "This is no longer on sale, or not on these terms.")
	NeedsManager     = refusal("needs_manager", "This takes a right that nobody at the desk has, or a reason.")
)

// The codes of reviews that HQ opens itself, for what it has accepted.
const (
	UnapprovedDiscount Code = "unapproved_discount"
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
	NotFound     = fault("not_found", http.StatusNotFound, "There is no such route or thing.")
	TooSlow      = fault("too_slow", http.StatusRequestTimeout, "The body did not arrive in time.")
	TooLarge     = fault("too_large", http.StatusRequestEntityTooLarge, "The body is over 1 MiB.")
	KeyReused    = fault("key_reused", http.StatusUnprocessableEntity, "This key belongs to a different request.")
	RateLimited  = fault("rate_limited", http.StatusTooManyRequests, "Too many wrong tokens or unknown cards: wait, and try again.")
	Unavailable  = fault("unavailable", http.StatusServiceUnavailable, "The outcome is not known: send the same request again.")
)
