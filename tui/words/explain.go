package words

import (
	"errors"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

// Explain says what went wrong and what to do next. It never shows an error's own text.
func (w *Words) Explain(err error) string {
	problem, fromHQ := errors.AsType[*api.Problem](err)
	switch {
	case errors.Is(err, api.ErrBadCode):
		return w.T("error.bad_code")
	case errors.Is(err, client.ErrWrongCertificate):
		return w.T("error.impostor")
	case !fromHQ:
		return w.T("error.unreachable")
	}
	// Every field gets a value, so that a message never shows "<no value>". Later values replace these.
	fields := []any{"Day", problem.Day, "Amount", w.Money(problem.Amount), "Points", problem.Points, "Left", 0, "Max", 0, "Per", ""}
	if problem.Remaining != nil {
		fields = append(fields, "Left", *problem.Remaining)
	}
	if problem.Limit != nil && problem.Limit.Per == api.PerMember {
		return w.T("error.per_member", "Max", problem.Limit.Max)
	}
	if problem.Limit != nil {
		fields = append(fields, "Max", problem.Limit.Max, "Per", w.T("per."+string(problem.Limit.Per)))
	}
	text := w.T("code."+string(problem.Code), fields...)
	if text == "" { // a code from a newer HQ
		return w.T("error.unknown")
	}
	return text
}
