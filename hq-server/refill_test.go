package hq_test

import (
	"net/http"
	"strings"
	"testing"

	"example.com/punchcard/client"
	hq "example.com/punchcard/hq-server"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

func offer(op client.Operation, verdict client.Verdict) api.Refill {
	return api.Refill{ID: op.Key, Kind: op.Kind, Request: op.Body, Verdict: string(verdict.Body), Seal: verdict.Seal}
}

// afterRestore is the chain and one of its desks, as a backup has them.
func afterRestore(c *Chain, file string, till api.Credentials) (*Chain, *client.Client) {
	database := SQLite(c)
	_, err := hq.Restore(c.Context(), database, file, false)
	Check(c, err)
	restored := servedFrom(c, database)
	till.Address = restored.Credentials.Address
	return restored, client.New(till)
}

func TestARefillCannotBeForged(t *testing.T) {
	t.Parallel()
	c := New(t, SQLite(t), Shanghai)
	other := New(t, SQLite(t), Shanghai)
	c.Member(card, "ten")
	other.Member(card, "ten")
	credentials, _ := enrol(c, "east")
	file := backUp(c)
	till := client.New(credentials)
	swipe := client.Prepare(api.Redemptions, Swipe(card, ""))
	repeat := client.Prepare(api.Redemptions, Swipe(card, ""))
	charged := offer(swipe, send(c, till, swipe))
	refusal := offer(repeat, send(c, till, repeat))
	Equal(t, send(c, c.Owner, swipe).Seal, "")
	facts, signature, _ := strings.Cut(string(charged.Seal), ".")
	_, refusalsSignature, _ := strings.Cut(string(refusal.Seal), ".")

	restored, till := afterRestore(c, file, credentials)
	for _, forge := range []func(*api.Refill){
		func(r *api.Refill) { r.ID = client.NewKey() },
		func(r *api.Refill) { r.Kind = api.ReviewCharges.Kind },
		func(r *api.Refill) { r.Request = strings.Replace(r.Request, "{", `{"count":5,`, 1) },
		func(r *api.Refill) { r.Verdict = strings.Replace(r.Verdict, `"remaining":9`, `"remaining":99`, 1) },
		func(r *api.Refill) { r.Seal = api.Seal("e30." + signature) },
		func(r *api.Refill) {
			*r = refusal
			r.Seal = api.Seal(facts + "." + refusalsSignature)
		},
		func(r *api.Refill) { *r = offer(swipe, send(other, desk(other, "east"), swipe)) },
	} {
		forged := charged
		forge(&forged)
		_, err := client.Ask(t.Context(), till, api.Refills, forged)
		Problem(t, err, api.WrongSeal)
	}
	// The refusal goes first, when nothing stands in its swipe's way.
	for _, genuine := range []api.Refill{refusal, charged, charged} {
		refilled, err := client.Ask(t.Context(), till, api.Refills, genuine)
		Check(t, err)
		Equal(t, refilled.Verdict, genuine.Verdict)
		Equal(t, refilled.Seal, genuine.Seal)
	}
	Equal(t, restored.Left(card), 9)
	Equal(t, send(restored, till, repeat).Refusal().Code, api.PossibleRepeat)
}

func TestARefusedEditStaysRefusedAndAResentOrderIsChargedOnce(t *testing.T) {
	t.Parallel()
	c := New(t, SQLite(t), Shanghai)
	c.Member(card, "ten")
	credentials, _ := enrol(c, "east")
	file := backUp(c)
	till := client.New(credentials)
	swipe := client.Prepare(api.Redemptions, Swipe(card, "1"))
	block := client.Prepare(api.Blocks, api.OnCard{Card: card, Reason: "lost"})
	charged := offer(swipe, send(c, till, swipe))
	Do(c, api.Blocks, api.OnCard{Card: card, Reason: "lost"})
	refusal := offer(block, send(c, till, block))

	restored, till := afterRestore(c, file, credentials)
	Do(restored, api.RecoverySteps, api.RecoveryStep{Without: []api.TokenName{"east-1"}})
	Do(restored, api.Redemptions, Swipe(card, "1"))
	for status, lost := range map[int]api.Refill{http.StatusOK: charged, http.StatusConflict: refusal} {
		refilled, err := client.Ask(t.Context(), till, api.Refills, lost)
		Check(t, err)
		Equal(t, refilled.Status, status)
	}
	Equal(t, restored.Left(card), 9)
	Equal(t, Ask(restored, api.GetCard, api.CardQuery{Number: card}).Blocked, false)
}

func TestADeskCannotStopTheChainByMakingUpARestore(t *testing.T) {
	withCard(t, func(c *Chain) {
		till := desk(c, "east")
		desk(c, "west")
		roll, err := client.Ask(c.Context(), till, api.RollCalls, api.RollCall{})
		Check(c, err)
		roll.Mark.Position = "999"
		roll, err = client.Ask(c.Context(), till, api.RollCalls, api.RollCall{Since: roll.Mark})
		Check(c, err)
		_, err = client.Ask(
			c.Context(),
			till,
			api.WordExchanges,
			api.Word{Locked: []byte(`{"tokens":{"owner":{"changed":"2030-01-01T00:00:00Z"}}}`)},
		)
		Check(c, err)
		swipe := client.Prepare(api.Redemptions, Swipe(card, ""))
		_, err = client.Ask(c.Context(), till, api.Refills, offer(swipe, send(c, till, swipe))) // which HQ still has
		Check(c, err)
		Equal(c, roll.WentBack, true)
		Equal(c, Ask(c, api.GetRecovery, api.Nothing{}).Done(), true)
	})
}
