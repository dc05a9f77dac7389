package hq_test

import (
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"example.com/punchcard/client"
	hq "example.com/punchcard/hq-server"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

const (
	owners   = "owner-token owner"
	managers = owners + " manager"
	staff    = managers + " cashier nobody-signed-in"
	desks    = "owner manager cashier nobody-signed-in west-manager"
	swipe    = `{"card":"0012345","service":"facial","branch":"east"`
	product  = `{"code":"p","name":"P","price":1,"items":[{"services":["facial"]}]}`
	person   = `{"code":"p","name":"P","role":"owner"}`
)

// Who gets past the guards of each route, with a request about the east branch.
// DONE is a redemption that nobody signed in made there a moment ago.
var routes = map[string]struct{ request, allowed string }{
	"POST /v1/redemptions":     {swipe + `}`, staff + " redeem"},
	"POST /v1/sales":           {`{"card":"0012345","branch":"east","lines":[{"product":"ten"}]}`, staff + " sell"},
	"POST /v1/reversals":       {`{"operation":"DONE","reason":"r"}`, managers + " nobody-signed-in reverse"},
	"POST /v1/service-changes": {`{"operation":"DONE","service":"massage"}`, staff + " reverse"},
	"POST /v1/performers":      {`{"operation":"DONE","performer":"cashier"}`, staff + " reverse"},
	"POST /v1/reviews": {
		`{"operation":"DONE","kind":"k","happened":"2027-01-15T00:00:00Z","request":"","problem":{"status":1,"code":"c","detail":"d"}}`,
		desks,
	},
	"POST /v1/review-charges":        {swipe + `,"review":"REVIEW"}`, managers},
	"POST /v1/review-resolutions":    {`{"review":"REVIEW","as":"already_settled"}`, managers},
	"GET /v1/reviews":                {"/v1/reviews?branch=east", managers + " reports"},
	"POST /v1/members":               {`{"name":"A"}`, staff + " sell west-manager west-token"},
	"GET /v1/cards/{number}":         {"/v1/cards/0012345", staff + " read west-manager west-token"},
	"GET /v1/members":                {"/v1/members?q=zs", staff + " read west-manager west-token"},
	"GET /v1/recent-members":         {"", desks},
	"GET /v1/member-changes":         {"", desks},
	"GET /v1/operations/{id}":        {"/v1/operations/DONE", staff},
	"GET /v1/days/{day}/redemptions": {"/v1/days/2027-01-15/redemptions?branch=east", managers + " reports"},
	"GET /v1/operations":             {"", owners},
	"GET /v1/audit":                  {"", owners},
	"GET /v1/reconciliation":         {"", owners},
	"GET /v1/catalogue":              {"", staff + " read west-manager west-token"},
	"POST /v1/branches":              {`{"code":"b","name":"B"}`, owners + " catalogue west-token"},
	"POST /v1/branch-edits":          {`{"code":"b","name":"B"}`, owners + " catalogue west-token"},
	"POST /v1/services":              {`{"code":"s","name":"S","price":1}`, owners + " catalogue west-token"},
	"POST /v1/service-edits":         {`{"code":"s","name":"S","price":1}`, owners + " catalogue west-token"},
	"POST /v1/products":              {product, owners + " catalogue west-token"},
	"POST /v1/product-edits":         {product, owners + " catalogue west-token"},
	"POST /v1/setting-edits":         {`{"idle_lock_minutes":1,"unconfirmed_per_card":0}`, owners + " catalogue west-token"},
	"POST /v1/staff":                 {person, owners},
	"POST /v1/staff-edits":           {person, owners},
	"GET /v1/tokens":                 {"", owners},
	"POST /v1/tokens":                {`{"name":"t","scopes":["read"]}`, owners},
	"POST /v1/token-rotations":       {`{"name":"t"}`, owners},
	"POST /v1/token-revocations":     {`{"name":"t"}`, owners},
	"POST /v1/enrolment-codes":       {`{"branch":"east"}`, owners},
	"GET /v1/desks":                  {"", managers + " reports west-manager west-token"},
	"POST /v1/enrolments":            {`{"queued_at":"elsewhere"}`, "enrolment-code"},
	"GET /v1/pulse":                  {"", desks},
	"POST /v1/check-ins":             {`{}`, desks},
	"POST /v1/sign-ins":              {`{}`, desks},
}

type caller struct {
	token   api.Secret
	session api.Session
}

func everyKindOfCaller(c *Chain) map[string]caller {
	east, _ := enrol(c, "east")
	west, _ := enrol(c, "west")
	revoked, name := enrol(c, "east")
	Do(c, api.Revocations, api.NamedToken{Name: name})
	code, err := api.ParseCode(c.Code("east"))
	Check(c, err)
	scopes := []api.Scope{"read", "redeem", "sell", "discount", "reverse", "reports", "catalogue"}
	c.Hire("west-manager", api.Manager, "west")
	callers := map[string]caller{
		"none": {}, "wrong": {token: "wrong"}, "revoked": {token: revoked.Token}, "enrolment-code": {token: code.Token},
		"owner-token": {token: c.Credentials.Token}, "nobody-signed-in": {token: east.Token},
		"west-token":   {token: integration(c, "west", scopes...).Token},
		"west-manager": {west.Token, signIn(c, client.New(west), "west-manager")},
	}
	for _, scope := range scopes {
		callers[string(scope)] = caller{token: integration(c, "", scope).Token}
	}
	for _, role := range []api.Role{api.Cashier, api.Manager, api.Owner} {
		c.Hire(api.StaffCode(role), role, "east")
		callers[string(role)] = caller{east.Token, signIn(c, client.New(east), api.StaffCode(role))}
	}
	return callers
}

func (by caller) getsPast(c *Chain, method, path, body string) bool {
	key, digest := client.NewKey(), api.Reading
	if method == http.MethodPost {
		digest = api.DigestOf(api.Kind(strings.TrimPrefix(path, "/v1/")), key, []byte(body))
	}
	got := raw(c, by.token, method, path, body, api.KeyHeader, string(key), api.StaffHeader, string(by.session.Sign(digest)))
	if got.status >= http.StatusInternalServerError {
		c.Fatal(path, got.body)
	}
	return !slices.Contains(
		[]api.Code{api.Unauthorized, api.RateLimited, api.Forbidden, api.NeedsManager, api.NotFound, api.UnknownOperation},
		got.Code,
	)
}

func TestEveryRouteAsEveryKindOfCaller(t *testing.T) {
	withCard(t, func(c *Chain) {
		ledger, err := hq.Open(c.Context(), c.Database, hq.Options{})
		Check(c, err)
		ledger.Close()
		var patterns []string
		for _, route := range ledger.Routes {
			patterns = append(patterns, route.Method+" "+route.Path)
		}
		Equal(c, slices.Sorted(maps.Keys(routes)), slices.Sorted(slices.Values(patterns)))

		callers, counter := everyKindOfCaller(c), desk(c, "east")
		done := accepted(c, counter, api.Redemptions, Swipe(card, "")).ID
		review := accepted(c, counter, api.Reviews, api.Review{Operation: done}).ID
		for pattern, route := range routes {
			method, path, _ := strings.Cut(pattern, " ")
			body := strings.NewReplacer("DONE", string(done), "REVIEW", string(review)).Replace(route.request)
			if method == http.MethodGet && body != "" {
				path, body = body, ""
			}
			for name, by := range callers {
				if want := slices.Contains(strings.Fields(route.allowed), name); by.getsPast(c, method, path, body) != want {
					c.Errorf("%s as %s: allowed should be %t", pattern, name, want)
				}
			}
		}
		Equal(c, []bool{caller{}.getsPast(c, "GET", "/healthz", ""), caller{}.getsPast(c, "GET", "/readyz", "")}, []bool{true, true})
	})
}
