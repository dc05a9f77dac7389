package outbox

import (
	"encoding/json"
	"slices"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

// needsReview keeps one service from having two reviews, each of which a manager
// could charge. What failed to end a review leaves that one open, and a failed
// entry's corrections are in its own. But a sale that was paid another way hands
// its review on to the one that replaces it, since that has the money.
func (o *Outbox) needsReview(failed Entry) bool {
	target, _ := o.Entry(failed.Corrects())
	switch {
	case failed.Kind == api.Reviews.Kind, failed.EndsReview():
		return false
	case failed.Kind == api.Sales.Kind:
		return !slices.ContainsFunc(o.after(failed.Number), func(later *Entry) bool {
			return later.Kind == api.Sales.Kind && later.Corrects() == failed.Key && !later.Failed()
		})
	default:
		return !target.Failed()
	}
}

// EndsReview reports whether the entry is a manager's answer to a review.
func (e Entry) EndsReview() bool {
	var request struct{ Review api.Key }
	_ = json.Unmarshal([]byte(e.Body), &request) // it was made here
	return request.Review != ""
}

// report queues the reviews of entries whose refusal nobody saw.
func (o *Outbox) report(keys []api.Key) {
	if len(keys) == 0 {
		return
	}
	o.saving.Lock()
	defer o.saving.Unlock()
	var entries []Entry
	for _, key := range keys {
		if entry, _ := o.Entry(key); entry.Review == ReviewPending {
			entry.Review = ReviewReported
			entries = append(entries, entry, o.reportOf(entry))
		}
	}
	_ = o.store(entries...) // if this fails they stay pending, and are tried again
}

// reportOf describes a failed entry as the cashier last meant it.
func (o *Outbox) reportOf(failed Entry) Entry {
	review := api.Review{
		Operation: failed.Key, Kind: failed.Kind, Happened: failed.At, Card: failed.Card, Name: failed.Name,
		Staff: failed.Cashier(), Request: failed.Body, Problem: *failed.Problem,
	}
	swipe, _, isSwipe := Read(failed, api.Redemptions)
	latest := failed.Key
	for _, later := range o.after(failed.Number) {
		if later.Corrects() != latest {
			continue
		}
		if change, _, is := Read(*later, api.ServiceChanges); is && isSwipe {
			swipe.Service = change.Service
			latest = later.Key
			review.Request = client.Prepare(api.Redemptions, swipe).Body
		}
		review.Undone = review.Undone || later.Kind == api.Reversals.Kind
	}
	op := client.Prepare(api.Reviews, review)
	op.Key = api.ReviewKey(failed.Key)
	return Entry{Operation: op, Branch: failed.Branch, At: failed.At, State: Queued}
}
