package api

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
)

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
	Points    Points    `json:"points,omitempty"`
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
	return &Problem{Status: cmp.Or(Meanings[code].Status, http.StatusConflict), Code: code, Detail: fmt.Sprintf(format, args...)}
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

// HasCode reports whether an error is, or wraps, a problem with one of the codes.
func HasCode(err error, codes ...Code) bool {
	problem, isProblem := errors.AsType[*Problem](err)
	return isProblem && slices.Contains(codes, problem.Code)
}

// IsRefusal tells a verdict from a fault.
func (p *Problem) IsRefusal() bool { return p.Status == http.StatusConflict }

func (p *Problem) Error() string { return p.Detail }
