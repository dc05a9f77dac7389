package httpapi

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"reflect"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"

	"example.com/punchcard/hq-server/api"
)

// Without strict casing, {"count":1,"COUNT":-7} passes the schema and decodes as -7.
func init() { huma.ValidateStrictCasing = true }

// fields is a request as it was sent: a JSON object.
type fields = map[string]any

func readBody(w http.ResponseWriter, r *http.Request) (body []byte, sent fields, err error) {
	body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, api.MaxBody))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, nil, api.NewProblem(api.TooLarge, "the body is over the limit of 1 MiB")
	}
	if err != nil {
		return nil, nil, api.NewProblem(api.TooSlow, "the body did not arrive")
	}
	// The parser's own error may quote the body, and the body may hold a PIN.
	err = json.Unmarshal(body, &sent)
	if err != nil || sent == nil {
		return nil, nil, api.BadField("body", "is not a JSON object")
	}
	dropNulls(sent)
	return body, sent, nil
}

// dropNulls makes a null field the same as one that was left out.
func dropNulls(value any) {
	switch value := value.(type) {
	case fields:
		for name, field := range value {
			dropNulls(field)
			if field == nil {
				delete(value, name)
			}
		}
	case []any:
		for _, item := range value {
			dropNulls(item)
		}
	}
}

// readURL gathers the fields of a GET from its query string and its path. An empty one counts as left out.
func readURL(r *http.Request, pattern string) fields {
	sent := fields{}
	for name, values := range r.URL.Query() {
		if values[0] != "" {
			sent[name] = values[0]
		}
	}
	readPath(r, pattern, sent)
	return sent
}

// readPath adds a field for each {name} in the route's pattern.
func readPath(r *http.Request, pattern string, into fields) {
	for segment := range strings.SplitSeq(pattern, "/") {
		name := strings.Trim(segment, "{}")
		if name != segment {
			into[name] = r.PathValue(name)
		}
	}
}

// decoder checks fields against a type's schema, and builds the request from
// what it checked. Decoding the body itself would let a name given twice bring
// in a value that the schema never saw.
//
// The schema is built on first use, since most commands call only one route. Each
// route has a registry of its own, because a registry has no lock.
func decoder[Request any]() func(fields) (Request, error) {
	built := sync.OnceValues(func() (huma.Registry, *huma.Schema) {
		schemas := newRegistry()
		return schemas, schemas.Schema(reflect.TypeFor[Request](), false, "")
	})
	return func(sent fields) (request Request, err error) {
		schemas, schema := built()
		var found huma.ValidateResult
		huma.Validate(schemas, schema, huma.NewPathBuffer(make([]byte, 0, 32), 0), huma.ModeWriteToServer, sent, &found)
		if len(found.Errors) > 0 {
			return request, invalid(found.Errors[0])
		}
		checked, err := json.Marshal(sent)
		if err != nil {
			return request, invalid(err)
		}
		if err := json.Unmarshal(checked, &request); err != nil {
			return request, invalid(err)
		}
		if whole, has := any(request).(interface{ Check() error }); has {
			return request, whole.Check()
		}
		return request, nil
	}
}

// invalid names the field and never repeats its value.
func invalid(err error) *api.Problem {
	if wrongType, is := errors.AsType[*json.UnmarshalTypeError](err); is {
		return api.BadField(wrongType.Field, "has the wrong type, or is too large")
	}
	detail, is := errors.AsType[*huma.ErrorDetail](err)
	if !is {
		return api.BadField("at", "is not an RFC 3339 time") // times are the only text that is parsed further
	}
	var missing string
	matched, _ := fmt.Sscanf(detail.Message, "expected required property %s", &missing) // any other message matches nothing
	if matched == 1 {
		return api.BadField(strings.TrimPrefix(detail.Location+"."+missing, "."), "is required")
	}
	return api.BadField(fmt.Sprintf("%.100s", cmp.Or(detail.Location, "body")), "is not valid: %s", detail.Message)
}
