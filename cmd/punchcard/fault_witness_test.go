package main

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"

	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/outbox"
)

// hearProgram wants each answer in the ledger, to the byte, unless it is one that a restore
// took away. Even then the mini-program must have heard the verdict that stands now.
func (j *judge) hearProgram(program *faultyProgram) {
	for _, job := range j.inOrder {
		if job.atDesk() {
			continue
		}
		final := j.verdicts[job.Key].Body
		heardFinal := false
		for _, told := range program.told[job.Key] {
			stands := bytes.Equal(told.Body, final)
			j.expect(stands || j.wasLost(job.Key, told.Body), lostAtHQ, string(told.Body), "is now", string(final))
			heardFinal = heardFinal || stands
			if told.Replayed {
				j.reached["replayed answer"]++
			}
		}
		j.expect(heardFinal, lostAtHQ, job.Key, "was never answered with", string(final))
		if len(j.lost[job.Key]) > 0 {
			j.reached["lost and resent"]++
		}
	}
}

// hearDesks reads the outboxes, once their desks have stopped.
func (j *judge) hearDesks(r *faultRun) {
	var boxes []*outbox.Outbox
	for _, desk := range r.desks {
		box, err := outbox.Open(desk.dir, outbox.Options{})
		Check(r, err)
		Check(r, box.Close())
		j.expect(box.Status().Damaged == "", lostAtDesk, "its outbox is damaged")
		boxes = append(boxes, box)
	}
	for _, job := range j.inOrder {
		if job.atDesk() {
			entry, _ := boxes[job.desk].Entry(job.Key)
			j.hearEntry(job, entry)
			j.countEntry(entry)
		}
	}
}

// hearEntry makes no allowance for restores: a desk must end with the verdict that the ledger ends with.
func (j *judge) hearEntry(job job, entry outbox.Entry) {
	final, decided := j.verdicts[job.Key]
	var told []byte
	switch entry.State {
	case outbox.Confirmed:
		told = entry.Result
	case outbox.Refused:
		told, _ = json.Marshal(entry.Problem) // the api types always marshal
	default:
		j.expect(false, lostAtDesk, job.Key, entry.State)
		return
	}
	if !decided {
		j.expect(false, lostAtHQ, job.Key, "is missing; its desk has", string(told))
		return
	}
	j.expect(bytes.Equal(told, final.Body), deskMisled, string(told), "is now", string(final.Body))
	switch final.Status {
	case http.StatusConflict:
		j.expect(j.inReview(job) || j.wasUndoneInstead(job), unreviewed, job.Key, string(final.Body))
	case http.StatusOK:
		j.expect(j.services.chargedOrders[job.Order] || j.inReview(job), neverCharged, j.describeDuplicate(job))
	}
}

// inReview knows that the undo of a refused operation is in that operation's review.
func (j *judge) inReview(job job) bool {
	return len(j.reviews[job.Key]) > 0 || (job.Kind == reversalJob && len(j.reviews[job.Target]) > 0)
}

// wasUndoneInstead reports an operation that a restore lost, and whose undo came
// back first and cancelled it. The member is then as the two had left them.
func (j *judge) wasUndoneInstead(lost job) bool {
	if len(j.lost[lost.Key]) == 0 || outcomeOf(j.verdicts[lost.Key]) != string(api.Cancelled) {
		return false
	}
	return slices.ContainsFunc(j.inOrder, func(undo job) bool {
		return undo.Kind == reversalJob && undo.Target == lost.Key && j.verdicts[undo.Key].Status == http.StatusCreated
	})
}

func (j *judge) describeDuplicate(job job) string {
	var duplicate api.Verdict
	_ = json.Unmarshal(j.verdicts[job.Key].Body, &duplicate) // the desk has parsed it
	return string(job.Key+" is a duplicate of "+duplicate.Original+", which is now ") + string(j.verdicts[duplicate.Original].Body)
}

func (j *judge) countEntry(entry outbox.Entry) {
	for what, is := range map[string]bool{
		"at a desk":         true,
		"lost and refilled": len(j.lost[entry.Key]) > 0,
		"not refilled":      entry.NotRefilled,
		"corrected time":    entry.ClockError != 0,
		"doubtful time":     entry.NotBefore != 0,
	} {
		if is {
			j.reached[what]++
		}
	}
}
