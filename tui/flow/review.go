package flow

// This file is what a manager's review needs to know of the operation under review.

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/kit"
)

// CanComplete reports whether a manager can post a refused operation of this kind after all.
func CanComplete(kind api.Kind) bool { return handlers[kind].complete != nil }

// Complete submits a refused entry's request again, as the ending of its review.
// It must be of a kind that [CanComplete].
func Complete(d *kit.Desk, refused outbox.Entry, completion Completion) {
	handlers[refused.Kind].complete(d, refused, completion)
}

// ExplainReview says why an entry is under review.
func ExplainReview(d *kit.Desk, entry outbox.Entry, problem api.Problem) []string {
	explain := handlers[entry.Kind].explainReview
	if explain == nil {
		return Refusal(d, &problem)
	}
	explanation := explain(d, entry, problem)
	if explanation == "" {
		return Refusal(d, &problem)
	}
	return []string{explanation}
}
