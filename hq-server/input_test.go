package hq_test

import (
	"net/http"
	"strings"
	"testing"

	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

const swipeWith = `{"card":"0012345","service":"facial","branch":"east",`

var badBodies = []struct{ kind, body, field string }{
	{"redemptions", ``, "body"},
	{"redemptions", `{"card":`, "body"},
	{"redemptions", `[]`, "body"},
	{"redemptions", `null`, "body"},
	{"redemptions", `{"service":"facial","branch":"east"}`, "card"},
	{"redemptions", `{"card":"0012345","service":"facial","branch":null}`, "branch"},
	{"redemptions", `{"card":12345,"service":"facial","branch":"east"}`, "card"},
	{"redemptions", `{"card":"` + strings.Repeat("1", 65) + `","service":"facial","branch":"east"}`, "card"},
	{"redemptions", swipeWith + `"count":0}`, "count"},
	{"redemptions", swipeWith + `"count":-1}`, "count"},
	{"redemptions", swipeWith + `"count":1.5}`, "count"},
	{"redemptions", swipeWith + `"count":1e30}`, "count"},
	{"redemptions", swipeWith + `"count":"1"}`, "count"},
	{"redemptions", swipeWith + `"count":1,"COUNT":-7}`, "COUNT"},
	{"redemptions", swipeWith + `"cuont":2}`, "cuont"},
	{"redemptions", swipeWith + `"order":"a\u0000b"}`, "order"},
	{"redemptions", swipeWith + `"order":"SO-1 "}`, "order"},
	{"redemptions", swipeWith + `"at":"yesterday"}`, "at"},
	{"redemptions", swipeWith + `"at":"2027-01-15T10:00:00"}`, "at"},
	{"redemptions", swipeWith + `"at":"9999-12-31T23:59:59-23:00"}`, "at"},
	{"redemptions", swipeWith + `"again":[null]}`, "again[0]"},
	{"members", `{"name":" "}`, "name"},
	{"members", `{"name":"a\u0000"}`, "name"},
	{"members", `{"name":"` + strings.Repeat("张", 201) + `"}`, "name"},
	{"members", `{"name":"A","card":"--"}`, "card"},
	{"members", `{"name":"A","phone":"call me"}`, "phone"},
	{"services", `{"code":"x","name":"X","price":1000000000001}`, "price"},
	{"services", `{"code":"","name":"X","price":1}`, "code"},
	{"products", `{"code":"x","name":"X","price":1,"items":[]}`, "items"},
	{"products", `{"code":"x","name":"X","price":1,"items":[{"services":["facial"],"visits":0}]}`, "items[0].visits"},
	{"products", `{"code":"x","name":"X","price":1,"items":[{"services":[{},{}]}]}`, "items[0].services"},
	{
		"products",
		`{"code":"x","name":"X","price":1,"items":[{"services":["facial"],"limits":[{"per":"year","max":1}]}]}`,
		"items[0].limits[0].per",
	},
	{
		"products",
		`{"code":"x","name":"X","price":1,"items":[{"services":["facial"],"limits":[{"per":"day","max":1},{"per":"day","max":2}]}]}`,
		"items[0].limits",
	},
	{"products", `{"code":"x","name":"X","price":1,"valid_days":1,"valid_months":1,"items":[{"services":["facial"]}]}`, "valid_months"},
	{"sales", `{"card":"0012345","branch":"east","lines":[{}]}`, "lines[0]"},
	{"sales", `{"card":"0012345","branch":"east","lines":[{"product":"ten","price":-1}]}`, "lines[0].price"},
	{"reversals", `{"operation":"some-key-1"}`, "reason"},
	{"top-ups", cardAtEast + `"cash":1,"with":"wallet"}`, "with"},
	{"top-ups", cardAtEast + `"cash":1,"bonus":1000000000000}`, "bonus"},
	{"points/earnings", cardAtEast + `"points":1,"expires_on":"2027-01-14"}`, "expires_on"},
	{"holds", cardAtEast + `"points":1,"amount":1}`, "points"},
	{"coupon-batches", someBatch + `"total":1,"amount":1,"percent":1}`, "amount"},
	{"pack-adjustments", somePack + `"add":1,"take":1}`, "add"},
	{"refunds", `{"branch":"east","cause":"shop","reason":"x"}`, "card"},
	{"review-resolutions", `{"review":"some-key-1","as":"written_off"}`, "reason"},
	{"staff", `{"code":"a","name":"A","role":"cashier"}`, "branches"},
	{"staff", `{"code":"a","name":"A","role":"owner","pin":"98x76"}`, "pin"},
}

func TestBadInputNamesItsFieldAndStoresNothing(t *testing.T) {
	withCard(t, func(c *Chain) {
		before := count(c, "operations")
		owner := c.Credentials.Token
		expect := func(got answer, field string) {
			c.Helper()
			if got.status != http.StatusBadRequest || got.Code != api.Invalid || got.Field != field || strings.Contains(got.body, "98x76") {
				c.Errorf("got %d %s, want a 400 for %s", got.status, got.body, field)
			}
		}
		for _, bad := range badBodies {
			expect(raw(c, owner, "POST", "/v1/"+bad.kind, bad.body), bad.field)
		}
		for _, key := range []string{"", "short", "has a space", `"unclosed`, strings.Repeat("k", 129)} {
			expect(raw(c, owner, "POST", "/v1/members", `{"name":"A"}`, api.KeyHeader, key), api.KeyHeader)
		}
		expect(raw(c, owner, "POST", "/v1/reversals", `{"operation":"my-own-key","reason":"x"}`, api.KeyHeader, "my-own-key"), "operation")
		for path, field := range map[string]string{
			"days/2027-02-30/redemptions": "day", "days/2027-01-15/redemptions?after=x": "after", "days/2027-01-15/redemptions?branch=north": "branch",
			"days/2027-01-15/redemptions?brnach=east": "brnach", "cards/1%002": "number", "members": "q",
		} {
			expect(raw(c, owner, "GET", "/v1/"+path, ""), field)
		}
		Equal(
			c, raw(c, owner, "POST", "/v1/members", `{"name":"A"}`+strings.Repeat(" ", api.MaxBody)).status,
			http.StatusRequestEntityTooLarge,
		)
		Equal(c, raw(c, owner, "GET", "/v1/cards/%FF1", "").status, http.StatusNotFound)
		Equal(c, count(c, "operations"), before)
	})
}

func TestANameGivenTwiceCannotSmuggleAValue(t *testing.T) {
	withCard(t, func(c *Chain) {
		sold := raw(
			c, c.Credentials.Token, "POST", "/v1/sales",
			`{"card":"0012345","branch":"east","lines":[{"price":-5}],"lines":[{"product":"ten"}]}`,
		)
		Equal(c, strings.Contains(sold.body, `"total":100000`), true)
	})
}

func TestTextStaysText(t *testing.T) {
	withChain(t, func(c *Chain) {
		name := api.Name("=1+1'); DROP TABLE lots;--\x1b[2J" + strings.Repeat("张", 100))
		Do(c, api.Members, api.NewMember{Card: "1'%", Name: name})
		Equal(c, Ask(c, api.GetCard, api.CardQuery{Number: "1'%"}).Name, name)
	})
}
