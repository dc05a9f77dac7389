package hq_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"example.com/punchcard/client"
	hq "example.com/punchcard/hq-server"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/hq-server/internal/running/access"
)

func TestTheManualPrintsTheTableOfRights(t *testing.T) {
	manual, err := os.ReadFile("../docs/access.md")
	Check(t, err)
	var table strings.Builder
	for _, grant := range access.Grants {
		table.WriteString("| " + grant.What)
		for _, role := range []api.Role{api.Cashier, api.Manager, api.Owner} {
			table.WriteString(map[bool]string{true: " | yes", false: " | no"}[role.AtLeast(grant.Role)])
		}
		table.WriteString(strings.Replace(" | `"+string(grant.Scope)+"` |\n", "``", "none", 1))
	}
	if !strings.Contains(strings.ReplaceAll(string(manual), "\r", ""), "--- |\n"+table.String()+"\n") {
		t.Errorf("docs/access.md should have these rows:\n%s", &table)
	}
}

func TestACashierUndoesOnlyTheirOwnWithinTenMinutes(t *testing.T) {
	withCard(t, func(c *Chain) {
		c.Hire("amy", api.Cashier, "east")
		c.Hire("bo", api.Cashier, "east")
		counter := desk(c, "east")
		amy := counter.As(signIn(c, counter, "amy"))
		bo := counter.As(signIn(c, counter, "bo"))
		happened := c.Instant()
		c.Pass(22 * time.Hour) // both are delivered the next morning, by which time the sessions have ended
		swipe := Swipe(card, "")
		swipe.At = &happened
		undo := reverse(accepted(c, amy, api.Redemptions, swipe).ID)
		undo.At = new(happened.Add(10*time.Minute + time.Second))
		refused(c, amy, api.Reversals, undo, api.NeedsManager)
		undo.At = new(happened.Add(2 * time.Minute))
		refused(c, bo, api.Reversals, undo, api.NeedsManager)
		accepted(c, amy, api.Reversals, undo)
		Equal(c, c.Left(card), 10)
		Equal(c, c.Redemptions(today)[0].Actor, api.Actor{Source: api.FromDesk, Token: "east-1", Staff: "amy"})
		refused(c, amy, api.Reversals, reverse("not-seen-yet"), api.NeedsManager)
	})
}

func TestAnApprovalIsGoodForOneRequest(t *testing.T) {
	withCard(t, func(c *Chain) {
		c.Hire("meg", api.Manager, "east")
		counter := desk(c, "east")
		cheap := sale(api.SaleLine{Product: "ten", Price: new(api.Money(900_00))})
		cheap.Reason = "friend"
		refused(c, counter, api.Sales, cheap, api.NeedsManager)

		op := client.Prepare(api.Sales, cheap)
		approval, err := client.Ask(c.Context(), counter, api.SignIns, api.SignIn{Staff: "meg", PIN: PIN, Approves: op.Digest()})
		Check(c, err)
		Equal(c, approval.Secret, "")
		op.Approver = approval.Approval
		otherKey := op
		otherBody := op
		otherKey.Key = client.NewKey()
		otherBody.Body = strings.Replace(op.Body, "90000", "1", 1)
		Equal(c, send(c, counter, otherKey).Refusal().Code, api.NeedsManager)
		Equal(c, send(c, counter, op).Status, http.StatusCreated)
		_, err = counter.Send(c.Context(), otherBody)
		Problem(c, err, api.KeyReused)
		events := Ask(c, api.GetEvents, api.After{}).Items
		Equal(c, events[len(events)-1].Approver, "meg")

		cheap.Reason = ""
		refused(c, counter.As(signIn(c, counter, "meg")), api.Sales, cheap, api.NeedsManager)
	})
}

func TestAClaimedNameGetsACashiersRightsAndAMark(t *testing.T) {
	withCard(t, func(c *Chain) {
		c.Hire("meg", api.Manager, "east")
		counter := desk(c, "east")
		meg := signIn(c, counter, "meg")
		forged := meg
		picked := api.Session{Staff: meg.Staff}
		forged.Secret = "guess"
		others := Do(c, api.Redemptions, Swipe(card, "1"))
		for _, session := range []api.Session{forged, picked} {
			refused(c, counter.As(session), api.Reversals, reverse(others.ID), api.NeedsManager)
		}
		// What was queued before the PIN changed, or before she left, still goes through.
		Do(c, api.StaffEdits, api.StaffForm{Staff: meg.Staff, PIN: "1357"})
		refused(c, counter.As(meg), api.Reversals, reverse(others.ID), api.NeedsManager)
		meg.Staff.Left = true
		Do(c, api.StaffEdits, api.StaffForm{Staff: meg.Staff})
		c.Pass(4 * time.Hour)
		accepted(c, counter.As(meg), api.Redemptions, Swipe(card, ""))
		Equal(c, c.Redemptions(today)[1].Actor, api.Actor{Source: api.FromDesk, Token: "east-1", Staff: "meg", Unverified: true})
		accepted(c, counter.As(picked), api.Reversals, reverse(c.Redemptions(today)[1].ID))
		Equal(c, *c.Redemptions(today)[1].ReversedBy, c.Redemptions(today)[1].Actor)
	})
}

func TestManagersSeeTheirOwnBranchesAndCashiersSeeMaskedPhones(t *testing.T) {
	withCard(t, func(c *Chain) {
		Do(c, api.Branches, api.Branch{Code: "north", Name: "North"})
		c.Hire("meg", api.Manager, "east", "west")
		counter := desk(c, "east")
		meg := counter.As(signIn(c, counter, "meg"))
		day := func(branch api.BranchCode) error {
			_, err := client.Ask(c.Context(), meg, api.GetDay, api.DayQuery{Day: today, Branch: branch})
			return err
		}
		Check(c, errors.Join(day("east"), day("west")))
		Problem(c, day("north"), api.Forbidden)
		north := Swipe(card, "")
		north.Branch = "north"
		refused(c, meg, api.Reversals, reverse(Do(c, api.Redemptions, north).ID), api.NeedsManager)
		own, err := client.Ask(c.Context(), meg, api.GetDay, api.DayQuery{Day: today})
		Check(c, err)
		Equal(c, len(own.Items), 0)

		for by, want := range map[*client.Client]api.Phone{counter: "****8000", meg: "138 0013 8000"} {
			found, err := client.Ask(c.Context(), by, api.GetCard, api.CardQuery{Number: card})
			Check(c, err)
			Equal(c, found.Phone, want)
		}
		copies, err := client.Ask(c.Context(), meg, api.GetRecentMembers, api.After{})
		Check(c, err)
		Equal(c, copies.Items[0].Name, "张*")
		Equal(c, copies.Items[0].Phone, "****8000")
		c.Pass(17 * time.Hour)
		Problem(c, day("east"), api.Forbidden)
	})
}

func TestTheLockOutHoldsAcrossHQsAndAgainstGuessesSentAtOnce(t *testing.T) {
	withChain(t, func(c *Chain) {
		c.Hire("amy", api.Cashier, "east")
		credentials, _ := enrol(c, "east")
		both := []*client.Client{
			client.New(credentials),
			client.New(api.Credentials{Address: c.Serve(hq.Network{}), Token: credentials.Token}),
		}
		try := func(i int, pin api.PIN) error {
			_, err := client.Ask(c.Context(), both[i%2], api.SignIns, api.SignIn{Staff: "amy", PIN: pin})
			return err
		}
		failures := make([]error, 20)
		var guesses sync.WaitGroup
		for i := range failures {
			guesses.Go(func() { failures[i] = try(i, api.PIN(fmt.Sprint(1000+i))) })
		}
		guesses.Wait()
		codes := map[api.Code]int{}
		for _, err := range failures {
			problem, _ := errors.AsType[*api.Problem](err)
			codes[problem.Code]++
		}
		Equal(c, codes, map[api.Code]int{api.WrongPIN: 5, api.LockedOut: 15})
		Problem(c, try(0, PIN), api.LockedOut)
		c.Pass(15 * time.Minute)
		Check(c, try(1, PIN))
		_, err := client.Ask(c.Context(), desk(c, "west"), api.SignIns, api.SignIn{Staff: "amy", PIN: PIN})
		Problem(c, err, api.WrongPIN)
	})
}

func TestAnEnrolmentCodeWorksOnceAndExpires(t *testing.T) {
	withChain(t, func(c *Chain) {
		holder := func(code string) *client.Client {
			credentials, err := api.ParseCode(" " + strings.ToLower(code[:40]) + "\r\n" + code[40:])
			Check(c, err)
			return client.New(credentials)
		}
		code := c.Code("east")
		stale := c.Code("east")
		_, err := api.ParseCode(strings.Replace(code, "-", "-A", 3))
		Equal(c, errors.Is(err, api.ErrBadCode), true)
		refused(c, holder(code), api.Enrolments, api.Enrol{QueuedAt: "west"}, api.WrongBranch)
		accepted(c, holder(code), api.Enrolments, api.Enrol{QueuedAt: "east"})
		refused(c, holder(code), api.Enrolments, api.Enrol{}, api.Unauthorized)
		c.Pass(24*time.Hour + time.Second)
		refused(c, holder(stale), api.Enrolments, api.Enrol{}, api.Unauthorized)
		refused(c, c.Owner, api.EnrolmentCodes, api.NewEnrolment{Branch: "east", Name: "owner"}, api.CodeTaken)
	})
}

func TestRotationAndRevocationReachEveryHQ(t *testing.T) {
	withCard(t, func(c *Chain) {
		other := c.Serve(hq.Network{})
		works := func(address api.Address, token api.Secret) bool {
			_, err := client.Ask(
				c.Context(), client.New(api.Credentials{Address: address, Token: token}), api.GetCard,
				api.CardQuery{Number: card},
			)
			return err == nil
		}
		old := Do(c, api.Tokens, api.NewToken{Name: "mini", Scopes: []api.Scope{"read"}}).Secret
		Equal(c, works(other, old), true)
		fresh := Do(c, api.Rotations, api.NamedToken{Name: "mini"}).Secret
		Equal(c, works(c.Credentials.Address, old), false)
		Equal(c, works(other, fresh), true)
		Equal(c, works(other, old), false)
		Do(c, api.Revocations, api.NamedToken{Name: "mini"})
		Equal(c, works(c.Credentials.Address, fresh), false)
		Eventually(c, "the other HQ refuses the token", func() bool { return !works(other, fresh) })
	})
}

func TestAReplayRevealsNothingToWhoeverCouldNotHaveMadeTheRequest(t *testing.T) {
	withCard(t, func(c *Chain) {
		east := desk(c, "east")
		swipe := client.Prepare(api.Redemptions, Swipe(card, ""))
		undo := client.Prepare(api.Reversals, reverse(swipe.Key))
		token := client.Prepare(api.Tokens, api.NewToken{Name: "mini", Scopes: []api.Scope{"read"}})
		send(c, east, swipe)
		send(c, east, undo)
		send(c, c.Owner, token)
		for op, outsiders := range map[client.Operation][]*client.Client{
			swipe: {desk(c, "west"), client.New(integration(c, "", "read"))},
			undo:  {desk(c, "west"), client.New(integration(c, "west", "read", "reverse"))},
			token: {east},
		} {
			for _, outsider := range outsiders {
				_, err := outsider.Send(c.Context(), op)
				Problem(c, err, api.Forbidden)
				_, err = client.Ask(c.Context(), outsider, api.GetVerdict, api.VerdictQuery{ID: op.Key})
				Problem(c, err, api.NotFound)
			}
		}
		Equal(c, send(c, desk(c, "east"), undo).Replayed, true)
	})
}

func TestNoSecretIsStoredOrLogged(t *testing.T) {
	t.Parallel()
	c := New(t, SQLite(t), Shanghai)
	var log bytes.Buffer
	c.Logger = slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	c.Credentials.Address = c.Serve(hq.Network{})
	c.Member(card)
	c.Hire("amy", api.Cashier, "east")
	credentials, _ := enrol(c, "east")
	session := signIn(c, client.New(credentials), "amy")
	op := client.Prepare(api.Tokens, api.NewToken{Name: "mini", Scopes: []api.Scope{"read"}})
	var issued, replayed api.Issued
	Check(t, errors.Join(json.Unmarshal(send(c, c.Owner, op).Body, &issued), json.Unmarshal(send(c, c.Owner, op).Body, &replayed)))
	Equal(t, len(issued.Secret), 26)
	Equal(t, len(replayed.Secret), 0)

	Check(t, execByHand(c, `ALTER TABLE search_terms RENAME TO gone`))
	fault := raw(c, c.Credentials.Token, "GET", "/v1/members?q=13800138000", "")
	Equal(t, fault.status, http.StatusServiceUnavailable)
	Equal(t, log.Len() > 0, true)
	Equal(t, strings.Contains(log.String()+fault.body, "13800138000"), false)
	stored, err := os.ReadFile(c.Database + "-wal") // safe only because nothing is written after this
	Check(t, err)
	Equal(t, bytes.Contains(stored, []byte(`"mini"`)), true)
	for _, secret := range []api.Secret{c.Credentials.Token, credentials.Token, issued.Secret, session.Secret, api.Secret(PIN)} {
		Equal(t, bytes.Contains(append(stored, log.Bytes()...), []byte(secret)), false)
	}
}

func TestGuessingIsSlowedWithoutLockingOutAKnownToken(t *testing.T) {
	withCard(t, func(c *Chain) {
		reader := integration(c, "", "read").Token
		until429 := func(token api.Secret) int {
			return slices.IndexFunc(make([]int, 1000), func(int) bool {
				return raw(c, token, "GET", "/v1/cards/404", "").status == http.StatusTooManyRequests
			})
		}
		Equal(c, until429("guess") >= 100, true)
		Equal(c, raw(c, reader, "GET", "/v1/cards/0012345", "").status, http.StatusOK)
		Equal(c, until429(reader) >= 30, true)
		Equal(c, raw(c, c.Credentials.Token, "GET", "/v1/cards/0012345", "").status, http.StatusOK)
	})
}

func TestADeskTrustsOnlyThePinnedCertificate(t *testing.T) {
	t.Parallel()
	c := New(t, SQLite(t), Shanghai)
	impostor := New(t, SQLite(t), Shanghai)
	real := c.Serve(hq.Network{OwnTLS: true})
	credentials, _ := enrol(c, "east")
	Equal(t, credentials.Address, real)
	Equal(t, strings.HasPrefix(real.URL, "https://"), true)

	credentials.URL = impostor.Serve(hq.Network{OwnTLS: true}).URL
	_, err := client.Ask(t.Context(), client.New(credentials), api.GetPulse, api.Nothing{})
	Equal(t, errors.Is(err, client.ErrWrongCertificate), true)
	credentials.Address = api.Address{URL: real.URL}
	_, err = client.Ask(t.Context(), client.New(credentials), api.GetPulse, api.Nothing{})
	failsWith(t, err, "certificate")
}

func TestTheAuditTrailSaysWhoChangedWhat(t *testing.T) {
	withChain(t, func(c *Chain) {
		c.Hire("olga", api.Owner)
		counter := desk(c, "east")
		accepted(c, counter.As(signIn(c, counter, "olga")), api.ServiceEdits, api.Service{Code: "facial", Name: "Facial", Price: 160_00})
		refused(c, counter, api.ServiceEdits, api.Service{Code: "facial", Name: "Facial"}, api.NeedsManager)
		trail := Ask(c, api.GetAudit, api.After{}).Items
		var kinds []api.Kind
		for _, change := range trail {
			kinds = append(kinds, change.Kind)
		}
		Equal(
			c, kinds,
			[]api.Kind{
				"branches", "branches", "services", "services", "products", "staff", "enrolment-codes", "enrolments",
				"service-edits",
			},
		)
		Equal(c, string(trail[5].After), `{"code":"olga","name":"olga","role":"owner","new_pin":true}`)
		Equal(c, trail[8], api.Change{
			ID: trail[8].ID, Kind: "service-edits", At: c.Instant(), Address: "127.0.0.1",
			Actor:  api.Actor{Source: api.FromDesk, Token: "east-1", Staff: "olga"},
			Before: json.RawMessage(`{"code":"facial","name":"Facial","price":15000}`),
			After:  json.RawMessage(`{"code":"facial","name":"Facial","price":16000}`),
		})
	})
}

func TestAnOfflineDiscountIsPostedAndWaitsForAManager(t *testing.T) {
	withCard(t, func(c *Chain) {
		cheap := sale(api.SaleLine{Product: "ten", Price: new(api.Money(900_00))})
		cheap.Offline = true
		refused(c, client.New(integration(c, "", "sell")), api.Sales, cheap, api.NeedsManager)
		sold := accepted(c, desk(c, "east"), api.Sales, cheap)
		Equal(c, sold.Total, 900_00)
		Equal(c, sold.Unapproved, 100_00)
		open := Ask(c, api.GetReviews, api.ReviewQuery{Branch: "east"}).Items
		Equal(c, len(open), 1)
		Equal(c, open[0].ID, sold.ID)
		Equal(c, open[0].Problem.Amount, 100_00)

		c.Hire("wes", api.Manager, "west")
		west := desk(c, "west")
		ending := api.Resolve{Review: sold.ID, As: api.WrittenOff, Reason: "agreed by phone"}
		refused(c, west.As(signIn(c, west, "wes")), api.Resolutions, ending, api.UnknownOperation)
		Do(c, api.Resolutions, ending)
		refused(c, c.Owner, api.ReviewCharges, api.ChargeReview{Review: sold.ID, Redeem: Swipe(card, "")}, api.ReviewEnded)
		Equal(c, len(Ask(c, api.GetReviews, api.ReviewQuery{}).Items), 0)
	})
}
