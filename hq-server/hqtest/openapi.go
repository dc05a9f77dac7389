package hqtest

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"mime"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	hq "example.com/punchcard/hq-server"
)

// Documented wraps HQ's handler, and fails the test for any answer that the
// OpenAPI document does not describe.
func Documented(t testing.TB, ledger http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := httptest.NewRecorder()
		ledger.ServeHTTP(answer, r)
		judge(t, r, answer.Code, answer.Header(), answer.Body.Bytes())
		maps.Copy(w.Header(), answer.Header())
		w.WriteHeader(answer.Code)
		_, _ = answer.Body.WriteTo(w)
	})
}

// documented is [Documented] for a client.
type documented struct {
	testing.TB
	http.RoundTripper
}

func (d documented) RoundTrip(r *http.Request) (*http.Response, error) {
	answer, err := d.RoundTripper.RoundTrip(r)
	if err != nil {
		return nil, err
	}
	defer answer.Body.Close()
	body, err := io.ReadAll(answer.Body)
	answer.Body = io.NopCloser(bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	judge(d, r, answer.StatusCode, answer.Header, body)
	return answer, nil
}

func judge(t testing.TB, r *http.Request, status int, header http.Header, body []byte) {
	if err := CheckAnswer(r, status, header.Get("Content-Type"), body); err != nil {
		t.Errorf("%s %s answered %d %.500s\nagainst the OpenAPI document: %v", r.Method, r.URL.Path, status, body, err)
	}
}

// CheckAnswer judges an answer by the OpenAPI document, with a validator that
// shares no code with what wrote it.
func CheckAnswer(r *http.Request, status int, contentType string, body []byte) error {
	c, err := theContract()
	if err != nil {
		return err
	}
	_, route := c.routes.Handler(r)
	method, path, documented := strings.Cut(route, " ")
	if !documented {
		if status >= http.StatusMultipleChoices || !strings.HasPrefix(r.URL.Path, "/v1/") {
			return nil
		}
		return errors.New("it has no such route")
	}
	method = strings.ToLower(method)
	responses := c.Paths[path][method].Responses
	listed := strconv.Itoa(status)
	if _, has := responses[listed]; !has && status >= http.StatusBadRequest {
		listed = "default"
	}
	described := responses[listed]
	at := "#/paths/" + escape(path) + "/" + method + "/responses/" + listed
	if described.Ref != "" {
		at = described.Ref
		described = c.Components.Responses[strings.TrimPrefix(at, "#/components/responses/")]
	}
	mediaType, _, _ := mime.ParseMediaType(contentType)
	content := cmp.Or(described.Content[mediaType], described.Content["*/*"])
	switch {
	case content == nil:
		return fmt.Errorf("the route has no status %d with %q", status, mediaType)
	case content.Schema == nil:
		return nil
	default:
		return c.check(at+"/content/"+escape(mediaType)+"/schema", body)
	}
}

// CheckDelivery judges the body of a webhook's request.
func CheckDelivery(body []byte) error {
	c, err := theContract()
	if err != nil {
		return err
	}
	return c.check("#/webhooks/event/post/requestBody/content/application~1json/schema", body)
}

var escape = strings.NewReplacer("/", "~1", "{", "%7B", "}", "%7D").Replace

type response struct {
	Ref     string `json:"$ref"`
	Content map[string]*struct{ Schema json.RawMessage }
}

type contract struct {
	Paths      map[string]map[string]struct{ Responses map[string]response }
	Components struct{ Responses map[string]response }

	routes    http.ServeMux
	compiling sync.Mutex
	compiler  *jsonschema.Compiler
}

const documentURL = "urn:punchcard:openapi"

var theContract = sync.OnceValues(func() (*contract, error) {
	c := &contract{compiler: jsonschema.NewCompiler()}
	text, unwritten := hq.OpenAPI()
	document, unread := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	if err := cmp.Or(unwritten, unread, json.Unmarshal(text, c)); err != nil {
		return nil, err
	}
	for path, methods := range c.Paths {
		for method := range methods {
			c.routes.Handle(strings.ToUpper(method)+" "+path, http.NotFoundHandler())
		}
	}
	c.compiler.AssertFormat()
	return c, c.compiler.AddResource(documentURL, document)
})

func (c *contract) check(pointer string, body []byte) error {
	c.compiling.Lock()
	schema, uncompiled := c.compiler.Compile(documentURL + pointer) // it keeps what it has compiled
	c.compiling.Unlock()
	value, unread := jsonschema.UnmarshalJSON(bytes.NewReader(body))
	if err := cmp.Or(uncompiled, unread); err != nil {
		return err
	}
	return schema.Validate(value)
}
