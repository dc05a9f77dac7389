package httpapi

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/casing"
	standard "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/running/access"
)

const (
	jsonType     = "application/json"
	schemaPrefix = "#/components/schemas/"

	introduction = `Money is in minor units, instants are RFC 3339, and days are the chain's business days.

An operation is a POST with an Idempotency-Key. HQ stores its verdict for ever, a refusal too, and gives it again for the same key.

After a 408, a 429, a 5xx or no answer, the outcome is not known: send the same request under the same key.

Unknown fields in a request are refused. A later release may add fields to an answer, and codes.`
)

// Unconnected is a server without a ledger. It can describe its routes, but not answer them.
func Unconnected() *Server { return New(&access.Guard{}, nil, nil, nil) }

// OpenAPI is the route table as an OpenAPI 3.1 document.
func (s *Server) OpenAPI() ([]byte, error) { return json.MarshalIndent(s.describe(), "", "  ") }

type document struct{ *huma.OpenAPI }

func newRegistry() huma.Registry { return huma.NewMapRegistry(schemaPrefix, huma.DefaultSchemaNamer) }

func (s *Server) describe() document {
	d := document{&huma.OpenAPI{
		OpenAPI:  "3.1.0",
		Info:     &huma.Info{Title: "Punchcard HQ", Version: "1", Description: introduction},
		Security: []map[string][]string{{"token": {}}},
		Components: &huma.Components{
			Schemas:         newRegistry(),
			SecuritySchemes: map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}},
		},
	}}
	d.addProblems()
	for _, route := range s.Routes {
		d.AddOperation(d.operation(route))
	}
	for path, meaning := range map[string]string{"/healthz": "HQ is running.", "/readyz": "HQ can commit to its database."} {
		open := d.operation(Route{Method: http.MethodGet, Path: path, Result: reflect.TypeFor[api.Nothing]()})
		open.Tags = []string{"open"}
		open.Description = meaning
		open.Security = []map[string][]string{}
		open.Responses = map[string]*huma.Response{"200": open.Responses["200"], "default": problem("default")}
		d.AddOperation(open)
	}
	d.Webhooks = map[string]*huma.PathItem{"event": {Post: d.delivery()}}
	inRequests := s.requestSchemas()
	for name, schema := range d.Components.Schemas.Map() {
		portable(schema)
		if inRequests[name] == nil {
			relax(schema)
		}
	}
	return d
}

// requestSchemas holds, by name, every type that is a request or a part of one.
func (s *Server) requestSchemas() map[string]*huma.Schema {
	schemas := newRegistry()
	for _, route := range s.Routes {
		if route.Request != nil {
			schemas.Schema(route.Request, false, "")
		}
	}
	return schemas.Map()
}

func (d document) operation(route Route) *huma.Operation {
	group, who := holders(route.Right)
	op := &huma.Operation{
		Method: route.Method, Path: route.Path, Tags: []string{group}, Description: who,
		OperationID: casing.LowerCamel(route.Method + strings.TrimPrefix(route.Path, "/v1")),
		Responses:   d.responses(route),
	}
	d.addRequest(op, route.Request)
	if route.Keyed {
		op.Parameters = append(op.Parameters, &huma.Param{
			Name: api.KeyHeader, In: "header", Required: true, Schema: d.schema(reflect.TypeFor[api.Key]()),
			Description: "The operation's id. Use the same one for every retry.",
		})
	}
	return op
}

// holders says who has a right, and names the group of routes that take it.
func holders(right ledger.Rights) (group, who string) {
	var scopes, rights []string
	role := api.Cashier
	for _, grant := range access.Grants {
		if right&grant.Right == 0 {
			continue
		}
		scopes = append(scopes, string(grant.Scope))
		rights = append(rights, grant.What)
		if grant.Role.AtLeast(role) {
			role = grant.Role
		}
	}
	what := "(Right: " + strings.Join(rights, ". ") + ".)"
	switch {
	case len(rights) == 0:
		return "desk", "For Punchcard's own desks."
	case slices.Contains(scopes, ""):
		return string(role), fmt.Sprintf("For the owner's token, or a desk's %s. %s", role, what)
	default:
		return scopes[len(scopes)-1], fmt.Sprintf(
			"For a token with the scope %s, or a desk's %s. %s", strings.Join(scopes, " and "), role, what,
		)
	}
}

var pathField = regexp.MustCompile(`\{(\w+)\}`)

// addRequest puts each of a request's fields in the path, the query or the body.
func (d document) addRequest(op *huma.Operation, request reflect.Type) {
	rest := &huma.Schema{}
	if request != nil {
		rest = huma.SchemaFromType(d.Components.Schemas, request)
		portable(rest)
	}
	move := func(name, in string) {
		field := cmp.Or(rest.Properties[name], &huma.Schema{Type: huma.TypeString})
		op.Parameters = append(op.Parameters, &huma.Param{
			Name:        name,
			In:          in,
			Required:    in == "path" || slices.Contains(rest.Required, name),
			Description: field.Description,
			Schema:      field,
		})
		delete(rest.Properties, name)
		rest.Required = slices.DeleteFunc(rest.Required, func(other string) bool { return other == name })
	}
	for _, field := range pathField.FindAllStringSubmatch(op.Path, -1) {
		move(field[1], "path")
	}
	switch {
	case op.Method != http.MethodPost:
		for _, name := range slices.Sorted(maps.Keys(rest.Properties)) {
			move(name, "query")
		}
	case len(op.Parameters) > 0:
		op.RequestBody = &huma.RequestBody{Required: true, Content: content(jsonType, rest)}
	default:
		op.RequestBody = &huma.RequestBody{Required: true, Content: d.body(request)}
	}
}

// A file is a request or a result that has no schema.
type file interface{ ContentType() string }

// body describes a body of a type: as JSON, unless the type is a [file]. A nil type allows any body.
func (d document) body(of reflect.Type) map[string]*huma.MediaType {
	if of == nil {
		return content("*/*", nil)
	}
	if other, is := reflect.TypeAssert[file](reflect.New(of)); is {
		return content(other.ContentType(), nil)
	}
	return content(jsonType, d.schema(of))
}

func (d document) schema(of reflect.Type) *huma.Schema {
	return d.Components.Schemas.Schema(of, true, "")
}

func content(mediaType string, schema *huma.Schema) map[string]*huma.MediaType {
	return map[string]*huma.MediaType{mediaType: {Schema: schema}}
}

func (d document) delivery() *huma.Operation {
	op := &huma.Operation{
		Method: http.MethodPost, OperationID: "receiveEvent", Security: []map[string][]string{},
		Description: "HQ posts each event of GET /v1/events to each webhook, in order and at least once, signed as Standard Webhooks.",
		RequestBody: &huma.RequestBody{Required: true, Content: d.body(reflect.TypeFor[api.Delivery]())},
		Responses: map[string]*huma.Response{
			"2XX":     {Description: "Taken. HQ sends the next event."},
			"410":     {Description: "HQ pauses the webhook."},
			"default": {Description: "HQ sends the same event again later."},
		},
	}
	for _, header := range []struct{ name, meaning string }{
		{standard.HeaderWebhookID, "The same each time that this event is sent."},
		{standard.HeaderWebhookTimestamp, "When it was sent, in Unix seconds."},
		{standard.HeaderWebhookSignature, "One signature, or two for a day after a rotation."},
	} {
		op.Parameters = append(op.Parameters, &huma.Param{
			Name: header.name, In: "header", Required: true, Description: header.meaning, Schema: &huma.Schema{Type: huma.TypeString},
		})
	}
	return op
}

var shortClass = regexp.MustCompile(`\\([pP])([A-Z])`)

// portable writes Go's \pL as \p{L}: a schema's patterns are read as ECMAScript.
func portable(schema *huma.Schema) {
	schema.Pattern = shortClass.ReplaceAllString(schema.Pattern, `\$1{$2}`)
	for _, part := range partsOf(schema) {
		portable(part)
	}
}

// relax removes the limits that hold only in a request. In an answer, a figure may be
// a large sum or below zero, and a phone number may be masked.
func relax(answer *huma.Schema) {
	answer.Minimum = nil
	answer.Maximum = nil
	if answer.Pattern == api.Phone("").Schema(nil).Pattern {
		answer.Pattern += `|^\*+[0-9]*$`
	}
	for _, part := range partsOf(answer) {
		relax(part)
	}
}

func partsOf(schema *huma.Schema) []*huma.Schema {
	values, _ := schema.AdditionalProperties.(*huma.Schema)
	parts := append(slices.Collect(maps.Values(schema.Properties)), schema.Items, values)
	return slices.DeleteFunc(parts, func(part *huma.Schema) bool { return part == nil })
}
