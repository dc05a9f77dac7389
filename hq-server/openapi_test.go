package hq_test

import (
	"bytes"
	"encoding/json"
	"html"
	"maps"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"example.com/punchcard/client"
	hq "example.com/punchcard/hq-server"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

type openAPI struct {
	OpenAPI string
	Paths   map[string]map[string]struct {
		Parameters []struct {
			Name, In string
			Required bool
		}
	}
	Components struct{ Schemas map[string]json.RawMessage }
}

func TestTheDocumentHasEveryRouteAndEveryCode(t *testing.T) {
	t.Parallel()
	c := New(t, SQLite(t), Shanghai)
	served := raw(c, c.Credentials.Token, "GET", "/v1/openapi.json", "").body
	page := raw(c, c.Credentials.Token, "GET", "/v1/reference", "")
	unconnected, err := hq.OpenAPI()
	Check(t, err)
	Equal(t, served, string(unconnected))
	var document openAPI
	Check(t, json.Unmarshal(unconnected, &document))
	Equal(t, document.OpenAPI, "3.1.0")
	Equal(t, page.header.Get("Content-Type"), "text/html")

	var described []string
	for path, methods := range document.Paths {
		for method := range methods {
			described = append(described, strings.ToUpper(method)+" "+path)
		}
	}
	all := append(slices.Collect(maps.Keys(routes)), "GET /healthz", "GET /readyz")
	Equal(t, slices.Sorted(slices.Values(described)), slices.Sorted(slices.Values(all)))
	shown := html.UnescapeString(page.body)
	for _, route := range all {
		Equal(t, strings.Contains(shown, "<code>"+route+"</code>"), true)
	}
	for code, meaning := range api.Meanings {
		explained, _ := json.Marshal(meaning.Text)
		if !strings.Contains(served, "`"+string(code)+"`: "+string(explained[1:len(explained)-1])) ||
			!strings.Contains(shown, meaning.Text) {
			t.Errorf("%s is not explained", code)
		}
	}
	Equal(t, bytes.Contains(document.Components.Schemas["Item"], []byte(`"maximum": 1000000`)), true)
	parameters, _ := json.Marshal(document.Paths["/v1/redemptions"])
	Equal(
		t,
		string(parameters),
		`{"get":{"Parameters":[{"Name":"card","In":"query","Required":false},{"Name":"order","In":"query","Required":true}]},`+
			`"post":{"Parameters":[{"Name":"Idempotency-Key","In":"header","Required":true}]}}`,
	)
}

func TestEverySchemaIsValidOutsideGo(t *testing.T) {
	text, err := hq.OpenAPI()
	Check(t, err)
	var document openAPI
	Check(t, json.Unmarshal(text, &document))
	whole, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	Check(t, err)
	compiler := jsonschema.NewCompiler()
	Check(t, compiler.AddResource("urn:test", whole))
	for name := range document.Components.Schemas {
		_, err := compiler.Compile("urn:test#/components/schemas/" + name)
		Check(t, err)
	}
	Equal(t, regexp.MustCompile(`\\[pP][A-Z]`).FindAllString(string(text), -1), nil)
}

func TestTheReferenceLoadsNothingAndHasNoDeadLink(t *testing.T) {
	page, err := hq.Reference()
	Check(t, err)
	Equal(t, regexp.MustCompile(`<script|<link|src=|url\(|@import|href="[^#]`).FindAllString(string(page), -1), nil)
	links := regexp.MustCompile(`href="#([^"]*)"`).FindAllStringSubmatch(string(page), -1)
	Equal(t, len(links) > len(routes), true)
	for _, link := range links {
		if bytes.Count(page, []byte(` id="`+link[1]+`"`)) != 1 {
			t.Errorf("%s does not lead to one place", link[0])
		}
	}
}

func TestTheDocumentRejectsWrongAnswers(t *testing.T) {
	const (
		asJSON  = "application/json"
		added   = `{"id":"member-1","card":"1"}`
		refusal = `{"id":"member-1","status":409,"code":"card_taken","detail":"d"}`
	)
	post := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/v1/members", nil)
	Check(t, CheckAnswer(post, 201, asJSON, []byte(added)))
	Check(t, CheckAnswer(post, 409, api.ProblemType, []byte(refusal)))
	for fault, err := range map[string]error{
		"a missing field":       CheckAnswer(post, 201, asJSON, []byte(`{"id":"member-1"}`)),
		"an extra field":        CheckAnswer(post, 201, asJSON, []byte(`{"id":"member-1","card":"1","pin":"1"}`)),
		"a wrong type":          CheckAnswer(post, 201, asJSON, []byte(`{"id":"member-1","card":1}`)),
		"another status":        CheckAnswer(post, 202, asJSON, []byte(added)),
		"another content type":  CheckAnswer(post, 409, asJSON, []byte(refusal)),
		"another status's code": CheckAnswer(post, 400, api.ProblemType, []byte(refusal)),
		"an unknown code":       CheckAnswer(post, 409, api.ProblemType, []byte(strings.Replace(refusal, "card_taken", "other", 1))),
		"an unknown route":      CheckAnswer(httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/v1/other", nil), 200, asJSON, []byte(`{}`)),
		"an empty delivery":     CheckDelivery([]byte(`{}`)),
	} {
		if err == nil {
			t.Error("the document admits", fault)
		}
	}
}

func TestRealAnswersMatchTheDocument(t *testing.T) {
	withCard(t, func(c *Chain) {
		ledger, err := hq.Open(c.Context(), c.Database, hq.Options{Now: c.Now, Log: c.Logger})
		Check(c, err)
		server := httptest.NewServer(Documented(c, ledger))
		direct := c.Credentials.URL
		defer func() {
			c.Credentials.URL = direct
			c.Use(c.Credentials.Token)
			server.Close()
			ledger.Close()
		}()
		c.Credentials.URL = server.URL
		c.Use(c.Credentials.Token)

		callers := everyKindOfCaller(c)
		counter := desk(c, "east")
		done := accepted(c, counter, api.Redemptions, Swipe(card, "1")).ID
		review := accepted(c, counter, api.Reviews, api.Review{Operation: done}).ID
		Equal(c, Do(c, api.Redemptions, Swipe(card, "1")).Duplicate, true)
		refused(c, c.Owner, api.Redemptions, Swipe(card, ""), api.PossibleRepeat)
		refused(c, c.Owner, api.Redemptions, swipeAt("9999-12-31T23:00:00Z", ""), api.ImplausibleTime)
		largest := c.Product(api.Product{Items: []api.Item{Facials(api.MaxVisits)}})
		c.Member("largest", largest, largest, largest)
		Equal(c, Do(c, api.Redemptions, Swipe("largest", "")).OtherPacks, 2*api.MaxVisits)
		_, err = client.Ask(c.Context(), c.Owner, api.GetCard, api.CardQuery{Number: "nobody"})
		Problem(c, err, api.UnknownCard)
		Equal(c, raw(c, c.Credentials.Token, "POST", "/v1/members", `{"name":"A"}`, api.KeyHeader, string(done)).Code, api.KeyReused)
		Equal(c, raw(c, c.Credentials.Token, "POST", "/v1/members", strings.Repeat(" ", api.MaxBody+1)).Code, api.TooLarge)
		Equal(c, raw(c, "", "GET", "/readyz", "").status, http.StatusOK)
		// Operations go first, so that the lists have something in them.
		for _, pattern := range slices.Backward(slices.Sorted(maps.Keys(routes))) {
			method, path, _ := strings.Cut(pattern, " ")
			body := strings.NewReplacer("DONE", string(done), "REVIEW", string(review)).Replace(routes[pattern].request)
			if method == http.MethodGet && body != "" {
				path = body
				body = ""
			}
			for _, name := range []string{"none", "read", "owner", "owner-token"} {
				callers[name].getsPast(c, method, path, body)
			}
		}
	})
}
