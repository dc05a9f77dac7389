package hq_test

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/hq-server/internal/db"
)

func TestMain(m *testing.M) { Main(m) }

const (
	card  api.CardNumber = "0012345"
	today api.Day        = "2027-01-15"
)

// withCard runs a test on both engines, with a member who has 10 facials.
func withCard(t *testing.T, test func(c *Chain)) {
	t.Helper()
	withChain(t, func(c *Chain) {
		c.Member(card, "ten")
		test(c)
	})
}

// withChain runs a test on both engines. Whatever state it leaves, every report and export must read.
func withChain(t *testing.T, test func(c *Chain)) {
	t.Helper()
	OnBothEngines(t, func(t *testing.T, database string) {
		c := New(t, database, Shanghai)
		test(c)
		if c.Damaged {
			return
		}
		for _, name := range slices.Concat(api.Reports, api.Exports) {
			Ask(c, api.GetReport, api.ReportQuery{Name: name})
		}
	})
}

func enrol(c *Chain, branch api.BranchCode) (api.Credentials, api.TokenName) {
	c.Helper()
	credentials, err := api.ParseCode(c.Code(branch))
	Check(c, err)
	desk, err := client.Do(c.Context(), client.New(credentials), api.Enrolments, api.Enrol{})
	Check(c, err)
	credentials.Token = desk.Secret
	return credentials, desk.Name
}

func desk(c *Chain, branch api.BranchCode) *client.Client {
	c.Helper()
	credentials, _ := enrol(c, branch)
	return client.New(credentials)
}

func signIn(c *Chain, desk *client.Client, staff api.StaffCode) api.Session {
	c.Helper()
	session, err := client.Ask(c.Context(), desk, api.SignIns, api.SignIn{Staff: staff, PIN: PIN})
	Check(c, err)
	return session
}

func integration(c *Chain, branch api.BranchCode, scopes ...api.Scope) api.Credentials {
	c.Helper()
	token := Do(c, api.Tokens, api.NewToken{Name: api.TokenName(client.NewKey()), Branch: branch, Scopes: scopes})
	return api.Credentials{Address: c.Credentials.Address, Token: token.Secret}
}

func accepted[Request, Result any](c *Chain, by *client.Client, route api.Route[Request, Result], request Request) Result {
	c.Helper()
	result, err := client.Do(c.Context(), by, route, request)
	Check(c, err)
	return result
}

func refused[Request, Result any](
	c *Chain, by *client.Client, route api.Route[Request, Result], request Request, code api.Code,
) api.Problem {
	c.Helper()
	_, err := client.Do(c.Context(), by, route, request)
	return Problem(c, err, code)
}

func send(c *Chain, by *client.Client, op client.Operation) client.Verdict {
	c.Helper()
	verdict, err := by.Send(c.Context(), op)
	Check(c, err)
	return verdict
}

func reverse(operation api.Key) api.Reverse {
	return api.Reverse{Operation: operation, Reason: "mistake"}
}

func swipeAt(at string, order api.Order) api.Redeem {
	swipe := Swipe(card, order)
	swipe.At = At(at)
	return swipe
}

func idsOf(earlier []api.Earlier) (ids []api.Key) {
	for _, e := range earlier {
		ids = append(ids, e.ID)
	}
	return ids
}

// atOnce sends n operations together, and counts their outcomes.
func atOnce(c *Chain, n int, nth func(i int) (*client.Client, client.Operation)) (outcomes map[string]int, verdicts []client.Verdict) {
	verdicts = make([]client.Verdict, n)
	failures := make([]error, n)
	var all sync.WaitGroup
	for i := range n {
		by, op := nth(i)
		all.Go(func() { verdicts[i], failures[i] = by.Send(c.Context(), op) })
	}
	all.Wait()
	outcomes = map[string]int{}
	for i, verdict := range verdicts {
		Check(c, failures[i])
		if refusal := verdict.Refusal(); refusal != nil {
			outcomes[string(refusal.Code)]++
		} else {
			outcomes[http.StatusText(verdict.Status)]++
		}
	}
	return outcomes, verdicts
}

type answer struct {
	api.Problem
	status int
	header http.Header
	body   string
}

// raw sends what the typed client cannot. Headers come in pairs.
func raw(c *Chain, token api.Secret, method, path, body string, headers ...string) answer {
	c.Helper()
	request, err := http.NewRequestWithContext(c.Context(), method, c.Credentials.URL+path, strings.NewReader(body))
	Check(c, err)
	request.Header.Set("Authorization", "Bearer "+string(token))
	request.Header.Set(api.KeyHeader, string(client.NewKey()))
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := http.DefaultClient.Do(request)
	Check(c, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	Check(c, err)
	got := answer{status: response.StatusCode, header: response.Header, body: string(text)}
	if got.status >= http.StatusBadRequest {
		Check(c, json.Unmarshal(text, &got.Problem))
	}
	return got
}

// byHand goes behind HQ's back.
func byHand(c *Chain, work func(*db.Tx) error) error {
	c.Helper()
	database, err := db.Open(c.Context(), c.Database, false)
	Check(c, err)
	defer database.Close()
	return database.Write(c.Context(), work)
}

func execByHand(c *Chain, sql string) error {
	return byHand(c, func(tx *db.Tx) error { return tx.Exec(sql) })
}

func count(c *Chain, from string) (n int) {
	c.Helper()
	Check(c, byHand(c, func(tx *db.Tx) error {
		_, err := tx.Get([]any{&n}, "SELECT COUNT(*) FROM "+from)
		return err
	}))
	return n
}
