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
	anywhere = " west-manager west-token"
	editors  = owners + " catalogue west-token"
	here     = `{"card":"0012345","branch":"east"`
	onPack   = `{"pack":"none.1","branch":"east","reason":"r"`
	imported = `{"members":[{"card":"404404"}]}`
	onCard   = `{"card":"404","reason":"r"`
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
	"POST /v1/review-charges":     {swipe + `,"review":"REVIEW"}`, managers},
	"POST /v1/review-resolutions": {`{"review":"REVIEW","as":"already_settled"}`, managers},
	"GET /v1/reviews":             {"/v1/reviews?branch=east", managers + " reports"},
	"POST /v1/members":            {`{"name":"A"}`, staff + " sell" + anywhere},
	"GET /v1/cards/{number}":      {"/v1/cards/0012345", staff + " read" + anywhere},
	"GET /v1/members":             {"/v1/members?q=zs", staff + " read" + anywhere},
	"POST /v1/top-ups":            {here + `,"cash":1}`, staff + " sell"},
	"POST /v1/points/earnings":    {here + `,"points":1,"reason":"r"}`, managers + " give"},
	"POST /v1/points/spendings":   {here + `,"points":1}`, staff + " spend"},
	"POST /v1/holds":              {here + `,"points":1}`, staff + " spend"},
	"POST /v1/holds/{id}/capture": {`{}`, staff + " spend"},
	"POST /v1/holds/{id}/release": {`{}`, staff + " spend"},
	"POST /v1/coupons":            {`{"card":"404","batch":"b"}`, staff + " sell" + anywhere},
	"GET /v1/coupon-batches":      {"", staff + " read" + anywhere},
	"POST /v1/coupon-batches": {
		`{"code":"b","name":"B","amount":1,"total":1,"starts_on":"2027-01-01","ends_on":"2027-01-01"}`,
		editors,
	},
	"POST /v1/coupon-batch-edits":         {`{"code":"b","total":1}`, editors},
	"POST /v1/goods":                      {`{"code":"g","name":"G","price":1}`, editors},
	"POST /v1/goods-edits":                {`{"code":"g","name":"G","price":1}`, editors},
	"GET /v1/goods/{code}":                {"/v1/goods/g", staff + " read" + anywhere},
	"POST /v1/stock-receipts":             {`{"goods":"g","branch":"east","count":1}`, managers + " stock"},
	"POST /v1/stock-counts":               {`{"goods":"g","branch":"east","count":1,"reason":"r"}`, managers + " stock"},
	"POST /v1/pack-pauses":                {onPack + `}`, managers},
	"POST /v1/pack-resumptions":           {onPack + `}`, staff + " sell"},
	"POST /v1/pack-extensions":            {onPack + `,"last_day":"2028-01-01"}`, managers},
	"POST /v1/pack-adjustments":           {onPack + `,"add":1}`, managers},
	"POST /v1/pack-transfers":             {onPack + `,"to":"1"}`, managers},
	"POST /v1/pack-shares":                {onPack + `,"with":"1"}`, managers},
	"POST /v1/refunds":                    {onPack + `,"cause":"shop"}`, managers},
	"GET /v1/packs/{id}/refund-quote":     {"/v1/packs/DONE/refund-quote?cause=shop", staff + " read" + anywhere},
	"GET /v1/cards/{number}/refund-quote": {"/v1/cards/0012345/refund-quote?cause=shop", staff + " read" + anywhere},
	"GET /v1/cards/{number}/statement":    {"/v1/cards/0012345/statement", staff + " read" + anywhere},
	"POST /v1/member-edits":               {`{"card":"404"}`, staff + " sell" + anywhere},
	"POST /v1/member-pins":                {`{"card":"404"}`, staff + " sell" + anywhere},
	"POST /v1/consents":                   {`{}`, staff + " spend" + anywhere},
	"POST /v1/card-blocks":                {onCard + `}`, staff + " sell" + anywhere},
	"POST /v1/card-unblocks":              {onCard + `}`, managers + " west-manager"},
	"POST /v1/cards":                      {onCard + `}`, managers + " west-manager"},
	"POST /v1/member-merges":              {onCard + `,"into":"1"}`, managers + " west-manager"},
	"POST /v1/member-erasures":            {onCard + `}`, managers + " west-manager"},
	"GET /v1/recent-members":              {"", desks},
	"GET /v1/member-changes":              {"", desks},
	"GET /v1/operations/{id}":             {"/v1/operations/DONE", staff},
	"GET /v1/days/{day}/redemptions":      {"/v1/days/2027-01-15/redemptions?branch=east", managers + " reports"},
	"GET /v1/operations":                  {"", owners},
	"GET /v1/days/{day}/summary":          {"/v1/days/2027-01-15/summary?branch=east", managers + " reports"},
	"POST /v1/day-closes":                 {`{"branch":"east","day":"2028-01-01","counted_cash":0}`, managers},
	"GET /v1/reports/{name}":              {"/v1/reports/liability?branch=east", managers + " reports"},
	"POST /v1/repairs":                    {`{"lot":1,"reason":"r"}`, owners}, // a manager's are those that the nightly check found
	"GET /v1/days/{day}/own-operations":   {"/v1/days/2027-01-15/own-operations", desks},
	"POST /v1/desk-records":               {`{}`, desks},
	"GET /v1/audit":                       {"", owners},
	"GET /v1/reconciliation":              {"", owners},
	"GET /v1/catalogue":                   {"", staff + " read" + anywhere},
	"POST /v1/branches":                   {`{"code":"b","name":"B"}`, editors},
	"POST /v1/branch-edits":               {`{"code":"b","name":"B"}`, editors},
	"POST /v1/services":                   {`{"code":"s","name":"S","price":1}`, editors},
	"POST /v1/service-edits":              {`{"code":"s","name":"S","price":1}`, editors},
	"POST /v1/products":                   {product, editors},
	"POST /v1/product-edits":              {product, editors},
	"POST /v1/setting-edits":              {`{"idle_lock_minutes":1,"unconfirmed_per_card":0}`, editors},
	"POST /v1/staff":                      {person, owners},
	"POST /v1/staff-edits":                {person, owners},
	"GET /v1/tokens":                      {"", owners},
	"POST /v1/tokens":                     {`{"name":"t","scopes":["read"]}`, owners},
	"POST /v1/token-rotations":            {`{"name":"t"}`, owners},
	"POST /v1/token-revocations":          {`{"name":"t"}`, owners},
	"POST /v1/enrolment-codes":            {`{"branch":"east"}`, owners},
	"GET /v1/desks":                       {"", managers + " reports" + anywhere},
	"POST /v1/enrolments":                 {`{"queued_at":"elsewhere"}`, "enrolment-code"},
	"GET /v1/pulse":                       {"", desks},
	"POST /v1/check-ins":                  {`{}`, desks},
	"POST /v1/roll-calls":                 {`{}`, desks},
	"POST /v1/word-exchanges":             {`{}`, desks},
	"GET /v1/recovery":                    {"", managers + " reports" + anywhere},
	"POST /v1/recovery-steps":             {`{"give_up":true}`, owners},
	"POST /v1/refills":                    {`{}`, desks},
	"POST /v1/imports":                    {imported, owners},
	"POST /v1/import-details":             {imported, owners},
	"POST /v1/import-previews":            {imported, "owner-token"}, // staff sign every POST here as an operation, which this is not
	"GET /v1/imported-members":            {"", owners},
	"GET /v1/redemptions":                 {"/v1/redemptions?order=1", staff + anywhere},
	"GET /v1/events":                      {"/v1/events?branch=east", managers + " reports"},
	"GET /v1/openapi.json":                {"", staff + " read" + anywhere},
	"GET /v1/reference":                   {"", staff + " read" + anywhere},
	"GET /v1/webhooks":                    {"", owners},
	"POST /v1/webhooks":                   {`{"name":"w","url":"http://127.0.0.1/"}`, owners},
	"POST /v1/webhook-edits":              {`{"name":"w","url":"http://127.0.0.1/"}`, owners},
	"POST /v1/webhook-rotations":          {`{"name":"w"}`, owners},
	"POST /v1/webhook-removals":           {`{"name":"w"}`, owners},
	"POST /v1/sign-ins":                   {`{}`, desks},
}

const aHold api.Key = "a-hold-at-east"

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
	scopes := []api.Scope{"read", "redeem", "sell", "spend", "discount", "give", "reverse", "stock", "reports", "catalogue"}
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
	key := client.NewKey()
	digest := api.AnyRead
	if method == http.MethodPost {
		digest = api.DigestOf(api.Kind(strings.TrimPrefix(path, "/v1/")), key, []byte(body))
		path = strings.Replace(path, "{id}", string(aHold), 1)
	}
	got := raw(c, by.token, method, path, body, api.KeyHeader, string(key), api.StaffHeader, string(by.session.Sign(digest)))
	if got.status >= http.StatusInternalServerError {
		c.Fatal(path, got.body)
	}
	return !slices.Contains(
		[]api.Code{api.Unauthorized, api.RateLimited, api.Forbidden, api.NeedsManager, api.NotFound, api.UnknownOperation, api.UnknownHold},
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
			pattern := route.Method + " " + route.Path
			patterns = append(patterns, pattern)
			if _, listed := routes[pattern]; !listed {
				c.Errorf("add %q to routes in routes_test.go, with a request and the callers who may make it", pattern)
			}
		}
		Equal(c, slices.Sorted(maps.Keys(routes)), slices.Sorted(slices.Values(patterns)))

		callers := everyKindOfCaller(c)
		counter := desk(c, "east")
		done := accepted(c, counter, api.Redemptions, Swipe(card, "")).ID
		review := accepted(c, counter, api.Reviews, api.Review{Operation: done}).ID
		hold := client.Prepare(
			api.Holds,
			api.NewHold{Who: api.Who{Card: card}, Where: api.Where{Branch: "east"}, Stake: api.Stake{Amount: 1}},
		)
		Do(c, api.TopUps, api.TopUp{Who: api.Who{Card: card}, Where: api.Where{Branch: "east"}, Cash: 1})
		hold.Key = aHold
		send(c, counter, hold)
		for pattern, route := range routes {
			method, path, _ := strings.Cut(pattern, " ")
			body := strings.NewReplacer("DONE", string(done), "REVIEW", string(review)).Replace(route.request)
			if method == http.MethodGet && body != "" {
				path = body
				body = ""
			}
			for name, by := range callers {
				if want := slices.Contains(strings.Fields(route.allowed), name); by.getsPast(c, method, path, body) != want {
					c.Errorf("%s as %s: allowed should be %t", pattern, name, want)
				}
			}
		}
		Equal(c, caller{}.getsPast(c, "GET", "/healthz", ""), true)
		Equal(c, caller{}.getsPast(c, "GET", "/readyz", ""), true)
	})
}
