package api

import (
	"fmt"
	"net/http"
)

// Code says why a request was not accepted. Codes are stable; details are not.
type Code string

// Refusals. Each is a verdict, stored under the request's key.
const (
	UnknownCard      Code = "unknown_card"
	UnknownMember    Code = "unknown_member"
	UnknownBranch    Code = "unknown_branch"
	UnknownService   Code = "unknown_service"
	UnknownProduct   Code = "unknown_product"
	UnknownPack      Code = "unknown_pack"
	UnknownStaff     Code = "unknown_staff"
	UnknownToken     Code = "unknown_token"
	UnknownOperation Code = "unknown_operation"
	ReviewEnded      Code = "review_ended"
	CodeTaken        Code = "code_taken"
	CardTaken        Code = "card_taken"
	NoVisitsLeft     Code = "no_visits_left"
	PackExpired      Code = "pack_expired"
	PackNotStarted   Code = "pack_not_started"
	LimitReached     Code = "limit_reached"
	PossibleRepeat   Code = "possible_repeat"
	OrderConflict    Code = "order_conflict"
	OrderReversed    Code = "order_reversed"
	ImplausibleTime  Code = "implausible_time"
	AlreadyReversed  Code = "already_reversed"
	NothingToReverse Code = "nothing_to_reverse"
	PackInUse        Code = "pack_in_use"
	PackClosed       Code = "pack_closed"
	Cancelled        Code = "cancelled"
	WrongPayment     Code = "wrong_payment"
	ProductRetired   Code = "product_retired"
	NeedsManager     Code = "needs_manager"
)

// Faults. None is a verdict, and nothing is stored.
const (
	Invalid      Code = "invalid"
	Unauthorized Code = "unauthorized"
	Forbidden    Code = "forbidden"
	WrongPIN     Code = "wrong_pin"
	LockedOut    Code = "locked_out"
	WrongBranch  Code = "wrong_branch"
	NotFound     Code = "not_found"
	TooSlow      Code = "too_slow"
	TooLarge     Code = "too_large"
	KeyReused    Code = "key_reused"
	RateLimited  Code = "rate_limited"
	Unavailable  Code = "unavailable"
)

var faultStatus = map[Code]int{
	Invalid:      http.StatusBadRequest,
	Unauthorized: http.StatusUnauthorized,
	Forbidden:    http.StatusForbidden,
	WrongPIN:     http.StatusForbidden,
	LockedOut:    http.StatusForbidden,
	WrongBranch:  http.StatusForbidden,
	NotFound:     http.StatusNotFound,
	TooSlow:      http.StatusRequestTimeout,
	TooLarge:     http.StatusRequestEntityTooLarge,
	KeyReused:    http.StatusUnprocessableEntity,
	RateLimited:  http.StatusTooManyRequests,
	Unavailable:  http.StatusServiceUnavailable,
}

// ProblemType is the content type of every answer that is not a success.
const ProblemType = "application/problem+json"

// A Problem is a refusal or a fault, with the facts a cashier needs.
type Problem struct {
	ID        Key       `json:"id,omitempty"`
	Status    int       `json:"status"`
	Code      Code      `json:"code"`
	Detail    string    `json:"detail"`
	Field     string    `json:"field,omitempty"`
	Earlier   []Earlier `json:"earlier,omitempty" doc:"The redemptions in the way."`
	Remaining *Visits   `json:"remaining,omitempty"`
	Amount    Money     `json:"amount,omitempty"`
	Limit     *Limit    `json:"limit,omitempty"`
	Day       Day       `json:"day,omitempty" doc:"An expired pack's last day, or the first day of one that has not started."`
}

// Earlier is a redemption that a new one may be repeating.
type Earlier struct {
	ID     Key        `json:"id"`
	At     Instant    `json:"at"`
	Branch BranchCode `json:"branch"`
}

// NewProblem gives a code its status and a detail in English.
func NewProblem(code Code, format string, args ...any) *Problem {
	status, isFault := faultStatus[code]
	if !isFault {
		status = http.StatusConflict
	}
	return &Problem{Status: status, Code: code, Detail: fmt.Sprintf(format, args...)}
}

// BadField is the fault for a field that could never be right.
func BadField(field, format string, args ...any) *Problem {
	problem := NewProblem(Invalid, "%s %s", field, fmt.Sprintf(format, args...))
	problem.Field = field
	return problem
}

// Missing is the fault for a look-up that found nothing.
func Missing(code Code, detail string) *Problem {
	return &Problem{Status: http.StatusNotFound, Code: code, Detail: detail}
}

// IsRefusal tells a verdict from a fault.
func (p *Problem) IsRefusal() bool { return p.Status == http.StatusConflict }

func (p *Problem) Error() string { return p.Detail }
