package outbox

import (
	"slices"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

// needsReview reports whether a failed entry should go to a manager. One service must
// never have two reviews, because a manager could charge each of them.
func (o *Outbox) needsReview(failed Entry) bool {
	// A review is never itself reviewed, and an answer that fails leaves its review open.
	if failed.Kind == api.Reviews.Kind || failed.EndsReview() {
		return false
	}
	// If a sale was paid again in another way, the later sale says what money was taken,
	// so only that one is reviewed.
	if failed.Kind == api.Sales.Kind {
		return !o.isReplaced(failed)
	}
	// The undo of a refused swipe fails too. The swipe's own review tells of it.
	corrected, _ := o.Entry(failed.Corrects())
	return !corrected.Failed()
}

// isReplaced reports whether a later sale, which has not failed, takes the place of this one.
func (o *Outbox) isReplaced(sale Entry) bool {
	return slices.ContainsFunc(o.after(sale.Number), func(later *Entry) bool {
		return later.replacedSale() == sale.Key && !later.Failed()
	})
}

// queueReviews queues a review for each of these entries, whose refusal nobody saw.
func (o *Outbox) queueReviews(keys []api.Key) {
	if len(keys) == 0 {
		return
	}
	o.saving.Lock()
	defer o.saving.Unlock()
	var entries []Entry
	for _, key := range keys {
		entry, _ := o.Entry(key)
		if entry.Review != ReviewPending { // the cashier has just acknowledged it
			continue
		}
		entry.Review = ReviewReported
		entries = append(entries, entry, o.reviewOf(entry))
	}
	_ = o.store(entries...) // if this fails they stay pending, and are tried again
}

// reviewOf makes the entry that tells HQ of a failed one. It includes the cashier's
// later corrections: a facial that was then changed to a massage is reported as a
// massage, and a swipe that was then undone is reported as undone.
func (o *Outbox) reviewOf(failed Entry) Entry {
	review := api.Review{
		Operation: failed.Key, Kind: failed.Kind, Happened: failed.At, Card: failed.Card, Name: failed.Name,
		Staff: failed.Cashier(), Request: failed.Body, Problem: *failed.Problem,
	}
	swipe, isSwipe := api.RequestAs[api.Redeem](failed.Kind, failed.Body)
	latest := failed.Key // once the service is changed, further corrections name the change
	for _, later := range o.after(failed.Number) {
		if later.Corrects() != latest {
			continue
		}
		change, isChange := api.RequestAs[api.ChangeService](later.Kind, later.Body)
		if isSwipe && isChange {
			swipe.Service = change.Service
			review.Request = client.Prepare(api.Redemptions, swipe).Body
			latest = later.Key
		}
		if later.Kind == api.Reversals.Kind {
			review.Undone = true
		}
	}
	op := client.Prepare(api.Reviews, review)
	op.Key = api.ReviewKey(failed.Key)
	return Entry{Operation: op, Branch: failed.Branch, At: failed.At, State: Queued}
}
