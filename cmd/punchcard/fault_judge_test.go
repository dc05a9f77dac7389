package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

// The promises that a fault run can find broken.
const (
	decidedTwice    = "a key was decided twice"
	orderTwice      = "an order was charged twice"
	repeatCharged   = "a second swipe was charged"
	silentDouble    = "a service stands charged twice with no review"
	overdrawn       = "a balance went below zero"
	overLimit       = "a daily limit was exceeded"
	overMemberLimit = "a limit per member was exceeded"
	oversold        = "more was sold or issued than there was"
	couponTwice     = "a coupon was used twice"
	holdEndedTwice  = "a hold ended twice"
	refundedTwice   = "a pack was refunded twice"
	wrongRefund     = "a refund is not what its visits cost"
	wrongBalance    = "a balance is wrong"
	reversedTwice   = "an operation was given back twice"
	lostAtDesk      = "a desk lost what it had accepted"
	lostAtHQ        = "HQ lacks a verdict that it gave"
	deskMisled      = "a desk and the ledger have different verdicts"
	neverCharged    = "a service that a desk confirmed is neither charged nor in review"
	unreviewed      = "a late refusal has no review"
	decidedTooSoon  = "a restored HQ decided before it had heard its desks"
	wrongTime       = "a desk's clock reached the ledger"
	unknownToAll    = "HQ has an operation that nobody made"
	booksDisagree   = "the books do not reconcile"
	neverExercised  = "the run never reached a guard"
)

// A judge replays the final ledger's verdicts on books of its own, and shares no code with the rules.
type judge struct {
	*findings
	began    api.Instant
	inOrder  []job
	jobs     map[api.Key]job
	setbacks []*setback
	lost     map[api.Key][]json.RawMessage // the verdicts that restores took away

	verdicts map[api.Key]client.Verdict
	reviews  map[api.Key][]api.Review // by the operation that they are about
	books    *judgedBooks
	services *judgedServices
	reached  map[string]int

	// These follow the replay.
	lastSetback *setback
	listening   bool // HQ has been restored, and the owner has yet to go on without the late desk
}

// findings is the cases in which each promise was broken.
type findings struct {
	mu    sync.Mutex
	cases map[string][]string
}

func (f *findings) expect(holds bool, promise string, details ...any) {
	if holds {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.cases[promise] = append(f.cases[promise], strings.TrimSpace(fmt.Sprintln(details...)))
}

func newJudge(r *faultRun, began time.Time) *judge {
	j := &judge{
		findings: &findings{cases: map[string][]string{}}, began: api.InstantOf(began), setbacks: r.setbacks, inOrder: r.script.jobs,
		jobs: map[api.Key]job{}, lost: map[api.Key][]json.RawMessage{}, verdicts: map[api.Key]client.Verdict{},
		reviews: map[api.Key][]api.Review{}, reached: map[string]int{},
	}
	j.books = newJudgedBooks(j.findings, r.script)
	j.services = newJudgedServices(j.findings)
	for _, job := range r.script.jobs {
		j.jobs[job.Key] = job
	}
	for _, backup := range r.setbacks {
		for _, event := range backup.lost {
			j.lost[event.ID] = append(j.lost[event.ID], event.Verdict)
		}
	}
	return j
}

func (r *faultRun) judge(began time.Time) {
	j := newJudge(r, began)
	Eventually(r, "HQ is ready", func() bool { return r.servers[0].status(r, "/readyz") == http.StatusOK })
	// This comes first, since it also opens any review that HQ's audit has yet to get to.
	books, err := client.Ask(r.Context(), r.Owner, api.GetReconciliation, api.Nothing{})
	j.expect(err == nil && len(books.Differences) == 0, booksDisagree, err, books.Differences[:min(3, len(books.Differences))])
	r.readReviews(j)
	r.eachEvent(r.Owner, 0, j.replay)
	j.hearProgram(r.program)
	j.hearDesks(r)
	j.reached["double charge in review"] = j.services.requireReviews(j.reviews)
	j.books.compareWithHQ(r)
	j.requireReach()
	r.Logf("reached %s", j.describeReach())
	for _, promise := range slices.Sorted(maps.Keys(j.cases)) {
		r.Errorf("%s, %d times; first: %s", promise, len(j.cases[promise]), j.cases[promise][0])
	}
}

// readReviews reads what a manager would see. Nobody ends a review in this run.
func (r *faultRun) readReviews(j *judge) {
	var query api.ReviewQuery
	for {
		page := Ask(r.Chain, api.GetReviews, query)
		for _, open := range page.Items {
			j.reviews[open.Operation] = append(j.reviews[open.Operation], open.Review)
			j.reached["review"]++
		}
		if page.Next == "" {
			return
		}
		query.After = page.Next
	}
}

func (j *judge) replay(event api.Event) {
	_, seen := j.verdicts[event.ID]
	j.expect(!seen, decidedTwice, event.ID)
	j.verdicts[event.ID] = client.Verdict{Status: event.Status, Body: event.Verdict}
	j.followRecovery(event)
	job, scripted := j.jobs[event.ID]
	switch {
	case scripted:
		j.replayJob(job, event)
	case event.Kind != api.Reviews.Kind && event.Kind != api.RecoverySteps.Kind:
		j.expect(event.ReceivedAt <= j.began, unknownToAll, event.ID)
	}
}

// followRecovery notes where the ledger went back, and what the owner did about it.
func (j *judge) followRecovery(event api.Event) {
	for _, backup := range j.setbacks {
		if event.Position.Position() == backup.operations+1 {
			j.lastSetback = backup
			j.listening = !backup.byHand
		}
	}
	if event.Kind != api.RecoverySteps.Kind || event.Status != http.StatusCreated {
		return
	}
	step, _, _ := strings.Cut(string(event.ID), ":")
	j.reached[fmt.Sprintf("%s: %s", j.lastSetback, step)]++
	if step == withoutStep {
		j.listening = false
	}
}

func (j *judge) replayJob(job job, event api.Event) {
	outcome := outcomeOf(j.verdicts[job.Key])
	j.reached[fmt.Sprintf("%s: %s", job.Kind, outcome)]++
	refilled := job.atDesk() && len(j.lost[job.Key]) > 0
	j.expect(refilled || !j.listening, decidedTooSoon, job.Key)
	plausible := j.began.Add(-time.Minute) < event.At && event.At < event.ReceivedAt.Add(time.Minute)
	j.expect(plausible, wrongTime, job.Key, event.At.Time())

	// A verdict that came back word for word speaks of the balances in the ledger that was lost.
	current := !refilled || !j.wasLost(job.Key, event.Verdict)
	if outcome != "accepted" {
		if current {
			j.books.checkRefusal(job, api.Code(outcome))
		}
		return
	}
	var result judgedResult
	err := json.Unmarshal(event.Verdict, &result)
	j.expect(err == nil, lostAtHQ, "unreadable:", string(event.Verdict))
	j.books.book(job, result)
	if job.Kind == swipeJob && current {
		j.books.checkRemaining(job, result)
	}
	switch job.Kind {
	case swipeJob:
		j.services.charge(job, refilled)
	case reversalJob:
		j.services.reverse(job.Target)
	default:
	}
}

func (j *judge) wasLost(key api.Key, verdict []byte) bool {
	return slices.ContainsFunc(j.lost[key], func(lost json.RawMessage) bool { return bytes.Equal(lost, verdict) })
}
