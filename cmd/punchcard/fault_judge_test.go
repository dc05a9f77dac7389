package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/outbox"
)

// The promises that a fault run can find broken.
const (
	decidedTwice   = "a key was decided twice"
	orderTwice     = "an order was charged twice"
	repeatCharged  = "a second swipe was charged"
	overdrawn      = "a balance went below zero"
	overLimit      = "a daily limit was exceeded"
	wrongBalance   = "a balance is wrong"
	reversedTwice  = "a swipe was given back twice"
	lostAtDesk     = "a desk lost what it had accepted"
	lostAtHQ       = "HQ lacks a verdict that it gave"
	unreviewed     = "a late refusal has no review"
	wrongTime      = "a desk's clock reached the ledger"
	unknownToAll   = "HQ has an operation that nobody made"
	booksDisagree  = "the books do not reconcile"
	neverExercised = "the run never reached a guard"
)

// A judge replays the ledger's verdicts on books of its own, and shares no code with the rules.
type judge struct {
	jobs     map[api.Key]job
	verdicts map[api.Key]client.Verdict
	outcomes map[string]int

	packs   map[api.PackID]*judgedPack
	left    map[api.CardNumber]api.Visits
	wallets map[api.CardNumber]api.Money
	charged map[api.Order]bool
	visits  map[api.Key]api.Redemption // those that stand
	served  map[job][]api.Key          // by card and service

	mu       sync.Mutex
	findings map[string][]string
}

type judgedPack struct {
	left, perDay api.Visits
	used         map[api.Day]api.Visits
}

func (j *judge) expect(holds bool, promise string, details ...any) {
	if !holds {
		j.mu.Lock()
		defer j.mu.Unlock()
		j.findings[promise] = append(j.findings[promise], strings.TrimSpace(fmt.Sprintln(details...)))
	}
}

func (r *faultRun) judge(began time.Time) {
	j := &judge{
		jobs: map[api.Key]job{}, verdicts: map[api.Key]client.Verdict{}, outcomes: map[string]int{}, findings: map[string][]string{},
		packs: map[api.PackID]*judgedPack{}, left: map[api.CardNumber]api.Visits{}, charged: map[api.Order]bool{},
		visits: map[api.Key]api.Redemption{}, served: map[job][]api.Key{}, wallets: map[api.CardNumber]api.Money{},
	}
	for _, job := range r.script.jobs {
		j.jobs[job.Key] = job
	}
	Eventually(r, "HQ is ready", func() bool { return r.servers[0].status(r, "/readyz") == http.StatusOK })
	var reconciling sync.WaitGroup
	reconciling.Go(func() {
		books, err := client.Ask(r.Context(), r.Owner, api.GetReconciliation, api.Nothing{})
		j.expect(err == nil && len(books.Differences) == 0, booksDisagree, err, books.Differences[:min(3, len(books.Differences))])
	})
	for query := (api.After{After: "0"}); query.After != ""; {
		page := Ask(r.Chain, api.GetEvents, query)
		for _, event := range page.Items {
			j.replay(event, api.InstantOf(began))
		}
		query.After = page.Next
	}
	r.hearWitnesses(j)
	Check(r, r.script.eachCard(func(card api.CardNumber) error {
		found, err := client.Ask(r.Context(), r.Owner, api.GetCard, api.CardQuery{Number: card})
		var left api.Visits
		for _, pack := range found.Packs {
			left += *pack.Items[0].Remaining
		}
		j.expect(left == j.left[card], wrongBalance, card, "has", left, "and should have", j.left[card])
		j.expect(found.Wallet.Total() == j.wallets[card], wrongBalance, card, "has", found.Wallet, "and should have", j.wallets[card])
		return err
	}))
	reconciling.Wait()
	for _, outcome := range []string{"accepted", "replayed", "duplicate", "possible_repeat", "no_visits_left", "limit_reached", "not_enough_money", "reviews"} {
		j.expect(j.outcomes[outcome] > 0, neverExercised, outcome)
	}
	r.Logf("outcomes %v", j.outcomes)
	for promise, cases := range j.findings {
		r.Errorf("%s, %d times; first: %s", promise, len(cases), cases[0])
	}
}

// hearWitnesses compares the ledger with what each caller was told.
func (r *faultRun) hearWitnesses(j *judge) {
	agrees := func(key api.Key, told []byte) {
		j.expect(bytes.Equal(j.verdicts[key].Body, told), lostAtHQ, string(told), "is now", string(j.verdicts[key].Body))
	}
	var boxes []*outbox.Outbox
	for _, desk := range r.desks {
		box, err := outbox.Open(desk.dir, outbox.Options{})
		Check(r, err)
		Check(r, box.Close())
		j.expect(box.Status().Damaged == "", lostAtDesk, "its outbox is damaged")
		boxes = append(boxes, box)
	}
	for _, job := range r.script.jobs {
		if job.desk == miniProgram {
			j.expect(len(r.told[job.Key]) == job.copies, lostAtHQ, job.Key, "was never answered")
			for _, verdict := range r.told[job.Key] {
				if agrees(job.Key, verdict.Body); verdict.Replayed {
					j.outcomes["replayed"]++
				}
			}
			continue
		}
		j.outcomes["at desks"]++
		switch entry, _ := boxes[job.desk].Entry(job.Key); entry.State {
		case outbox.Confirmed:
			agrees(job.Key, entry.Result)
		case outbox.Refused:
			refusal, _ := json.Marshal(entry.Problem)
			agrees(job.Key, refusal)
			// The undo of a refused swipe is in that swipe's review.
			reviewed := func(key api.Key) bool { return j.verdicts[api.ReviewKey(key)].Status == http.StatusCreated }
			j.expect(reviewed(job.Key) || reviewed(job.Reverses), unreviewed, job.Key)
		default:
			j.expect(false, lostAtDesk, job.Key, entry.State)
		}
	}
}

func (j *judge) replay(event api.Event, began api.Instant) {
	_, seen := j.verdicts[event.ID]
	j.expect(!seen, decidedTwice, event.ID)
	verdict := client.Verdict{Status: event.Status, Body: event.Verdict}
	j.verdicts[event.ID] = verdict
	job, scripted := j.jobs[event.ID]
	if event.Kind == api.Reviews.Kind {
		j.outcomes["reviews"]++
	} else if !scripted {
		j.expect(event.ReceivedAt <= began, unknownToAll, event.ID)
	}
	if !scripted {
		return
	}
	outcome := outcomeOf(verdict)
	j.outcomes[outcome]++
	j.expect(began.Add(-time.Minute) < event.At && event.At < event.ReceivedAt.Add(time.Minute), wrongTime, event.ID, event.At.Time())
	j.expect(outcome != string(api.NoVisitsLeft) || j.left[job.Card] == 0, wrongBalance, event.ID, "was refused with visits left")
	j.expect(
		outcome != string(api.NotEnoughMoney) || j.wallets[job.Card] < servicePrice, wrongBalance, event.ID,
		"was refused with money left",
	)
	if outcome == "accepted" {
		j.expect(j.book(job, event.Verdict) == nil, lostAtHQ, "unreadable:", string(event.Verdict))
	}
}

func (j *judge) book(job job, verdict json.RawMessage) error {
	var result struct {
		api.Redemption
		Packs     []api.Pack
		Cancelled bool
	}
	if err := json.Unmarshal(verdict, &result); err != nil {
		return err
	}
	switch terms := faultProducts[job.Product]; {
	case job.Money != 0:
		j.wallets[job.Card] += job.Money
		j.expect(j.wallets[job.Card] >= 0, overdrawn, job.Key)
	case job.Product != "":
		j.packs[result.Packs[0].ID] = &judgedPack{terms.visits, terms.perDay, map[api.Day]api.Visits{}}
		j.left[job.Card] += terms.visits
	case job.Reverses == "":
		j.charge(job, result.Redemption)
	case !result.Cancelled:
		visit, stands := j.visits[job.Reverses]
		if j.expect(stands, reversedTwice, job.Reverses); stands {
			j.move(job.Card, visit, -1)
			delete(j.visits, job.Reverses)
		}
	}
	return nil
}

func (j *judge) charge(swipe job, visit api.Redemption) {
	j.expect(swipe.Order == "" || !j.charged[swipe.Order], orderTwice, swipe.Key)
	j.charged[swipe.Order] = true
	service := job{Card: swipe.Card, Service: swipe.Service}
	for _, key := range j.served[service] {
		earlier, stands := j.visits[key]
		toldApart := swipe.desk == miniProgram && j.jobs[key].desk == miniProgram
		j.expect(!stands || toldApart || earlier.At.Apart(visit.At) > 3*time.Hour, repeatCharged, swipe.Key, "after", key)
	}
	j.served[service], j.visits[swipe.Key] = append(j.served[service], swipe.Key), visit
	pack := j.move(swipe.Card, visit, 1)
	j.expect(pack.left >= 0, overdrawn, swipe.Key)
	j.expect(pack.perDay == 0 || pack.used[visit.BusinessDay] <= pack.perDay, overLimit, swipe.Key)
	j.expect(*visit.Remaining == pack.left, wrongBalance, swipe.Key, "said", *visit.Remaining, "for", pack.left)
}

func (j *judge) move(card api.CardNumber, visit api.Redemption, visits api.Visits) *judgedPack {
	pack := j.packs[visit.Pack]
	pack.left -= visits
	pack.used[visit.BusinessDay] += visits
	j.left[card] -= visits
	return pack
}
