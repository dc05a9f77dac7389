package hq_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

const cardAtEast = `{"card":"0012345","branch":"east",`

// These names are fixed, so this test uses none of the Go types.
func TestStoredValueIsSpeltAsDocumented(t *testing.T) {
	withCard(t, func(c *Chain) {
		ask := func(method, path, body string, status int) (fields map[string]any) {
			c.Helper()
			got := raw(c, c.Credentials.Token, method, "/v1/"+path, body)
			if got.status != status {
				c.Fatalf("%s: got %d %s", path, got.status, got.body)
			}
			Check(c, json.Unmarshal([]byte(got.body), &fields))
			return fields
		}
		post := func(path, body string) map[string]any { return ask("POST", path, body, http.StatusCreated) }
		get := func(path string) map[string]any { return ask("GET", path, "", http.StatusOK) }
		post("top-ups", cardAtEast+`"cash":10000,"bonus":2000,"at":"2027-01-15T10:00:00+08:00"}`)
		post("top-ups", cardAtEast+`"cash":500}`)
		post("points/earnings", cardAtEast+`"points":100,"expires_on":"2027-12-31"}`)
		post("points/spendings", cardAtEast+`"points":10}`)
		post(fmt.Sprint("holds/", post("holds", cardAtEast+`"points":20,"ttl_seconds":60}`)["id"], "/capture"), `{}`)
		post(fmt.Sprint("holds/", post("holds", cardAtEast+`"amount":300}`)["id"], "/release"), `{}`)
		post("holds", cardAtEast+`"points":5}`)
		post("coupon-batches",
			`{"code":"b","name":"B","amount":1000,"min_spend":0,"total":5,"starts_on":"2027-01-01","ends_on":"2027-02-01"}`)
		coupon := post("coupons", `{"batch":"b","card":"0012345"}`)["coupon"]
		post("goods", `{"code":"cream","name":"Cream","price":5000,"per_member":2}`)
		post("stock-receipts", `{"goods":"cream","branch":"east","count":7}`)
		sold := post("sales", fmt.Sprintf(cardAtEast+`"lines":[{"goods":"cream","count":2},{"service":"facial"}],"coupon":%q,
			"pay":[{"with":"wallet","amount":6000},{"with":"cash","amount":18000}]}`, coupon))
		walkIn := post("sales", `{"branch":"east","lines":[{"service":"facial"}]}`)
		held := get("cards/0012345")
		quote := get(fmt.Sprint("packs/", held["packs"].([]any)[0].(map[string]any)["id"], "/refund-quote?cause=cooling_off"))
		Equal(c, fmt.Sprint(sold["total"]), "24000")
		Equal(c, fmt.Sprint(walkIn["total"]), "15000")
		Equal(c, fmt.Sprint(quote["amount"]), "100000")
		Equal(c, fmt.Sprint(held["wallet"]), "map[bonus:1000 cash:5500]")
		Equal(c, fmt.Sprint(held["points"]), "map[available:65 total:70]")
		Equal(c, fmt.Sprint(get("goods/cream")["stock"]), "map[east:5]")
		ask("GET", "packs/nothing.1/refund-quote?cause=shop", "", http.StatusNotFound)
	})
}

const (
	somePack  = `{"branch":"east","pack":"some-key.1","reason":"x",`
	someBatch = `{"code":"b","name":"B","starts_on":"2027-01-01","ends_on":"2027-02-01",`
)

// An amountField has # in its body where the amount goes.
type amountField struct{ kind, body, field string }

var positiveAmounts = []amountField{
	{"top-ups", cardAtEast + `"cash":#}`, "cash"},
	{"points/earnings", cardAtEast + `"points":#}`, "points"},
	{"points/spendings", cardAtEast + `"points":#}`, "points"},
	{"holds", cardAtEast + `"points":#}`, "points"},
	{"holds", cardAtEast + `"amount":#}`, "amount"},
	{"holds", cardAtEast + `"points":1,"ttl_seconds":#}`, "ttl_seconds"},
	{"holds/some-key/capture", `{"points":#}`, "points"},
	{"holds/some-key/capture", `{"amount":#}`, "amount"},
	{"sales", cardAtEast + `"lines":[{"service":"facial","count":#}]}`, "lines[0].count"},
	{"sales", cardAtEast + `"lines":[{"service":"facial"}],"pay":[{"with":"wallet","amount":#}]}`, "pay[0].amount"},
	{"coupon-batches", someBatch + `"total":1,"amount":#}`, "amount"},
	{"coupon-batches", someBatch + `"total":1,"percent":#}`, "percent"},
	{"coupon-batches", someBatch + `"amount":1,"total":#}`, "total"},
	{"goods", `{"code":"g","name":"G","price":1,"per_member":#}`, "per_member"},
	{"stock-receipts", `{"goods":"g","branch":"east","count":#}`, "count"},
	{"pack-adjustments", somePack + `"add":#}`, "add"},
	{"pack-adjustments", somePack + `"take":#}`, "take"},
	{"pack-transfers", somePack + `"to":"1","visits":#}`, "visits"},
}

var amountsOrZero = []amountField{
	{"top-ups", cardAtEast + `"cash":1,"bonus":#}`, "bonus"},
	{"refunds", somePack + `"cause":"shop","amount":#}`, "amount"},
	{"stock-counts", `{"goods":"g","branch":"east","reason":"x","count":#}`, "count"},
}

func TestAnAmountThatIsNoAmountGetsA400(t *testing.T) {
	withCard(t, func(c *Chain) {
		before := count(c, "operations")
		for _, amount := range slices.Concat(positiveAmounts, amountsOrZero) {
			for _, bad := range []string{"0", "-1", "1.5", "1000000000001", "9223372036854775808", "1e400", `"1"`} {
				if bad == "0" && slices.Contains(amountsOrZero, amount) {
					continue
				}
				got := raw(c, c.Credentials.Token, "POST", "/v1/"+amount.kind, strings.Replace(amount.body, "#", bad, 1))
				if got.status != http.StatusBadRequest || got.Code != api.Invalid || (got.Field != amount.field && bad != "1e400") {
					c.Errorf("%s with %s %s: got %s", amount.kind, amount.field, bad, got.body)
				}
			}
		}
		Equal(c, count(c, "operations"), before)
	})
}
