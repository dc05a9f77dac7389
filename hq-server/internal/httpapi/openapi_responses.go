package httpapi

import (
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"example.com/punchcard/hq-server/api"
)

func (d document) responses(route Route) map[string]*huma.Response {
	result := d.body(route.Result)
	responses := map[string]*huma.Response{"200": {Description: "The answer.", Content: result}, "default": problem("default")}
	problems := []int{
		http.StatusBadRequest,
		http.StatusUnauthorized,
		http.StatusForbidden,
		http.StatusTooManyRequests,
		http.StatusServiceUnavailable,
	}
	if route.Method == http.MethodPost {
		problems = append(problems, http.StatusRequestTimeout, http.StatusRequestEntityTooLarge)
	}
	if pathField.MatchString(route.Path) {
		problems = append(problems, http.StatusNotFound)
	}
	if route.Keyed {
		problems = append(problems, http.StatusConflict, http.StatusUnprocessableEntity)
		responses["201"] = &huma.Response{Description: "Accepted.", Headers: replayed(), Content: result}
		responses["200"] = &huma.Response{
			Description: "Only with an order: it was accepted under another key, and this is that result, marked duplicate.",
			Headers:     replayed(), Content: result,
		}
	}
	for _, status := range problems {
		responses[strconv.Itoa(status)] = problem(strconv.Itoa(status))
	}
	return responses
}

func replayed() map[string]*huma.Header {
	return map[string]*huma.Header{api.ReplayedHeader: {
		Description: "This is the verdict that the key had already.", Schema: &huma.Schema{Type: huma.TypeString, Const: "true"},
	}}
}

func problem(status string) *huma.Response {
	return &huma.Response{Ref: "#/components/responses/problem-" + status}
}

// addProblems describes each status that a code has, and explains its codes.
func (d document) addProblems() {
	all := slices.Sorted(maps.Keys(api.Meanings))
	byStatus := map[int][]api.Code{}
	for _, code := range all {
		status := api.Meanings[code].Status
		byStatus[status] = append(byStatus[status], code)
		// A look-up gives such a code with a 404: see [look].
		if status == http.StatusConflict && meansUnknown(code) {
			byStatus[http.StatusNotFound] = append(byStatus[http.StatusNotFound], code)
		}
	}
	d.Components.Responses = map[string]*huma.Response{"problem-default": d.problemWith(all, "Any other problem.")}
	for status, codes := range byStatus {
		var meanings strings.Builder
		for _, code := range codes {
			fmt.Fprintf(&meanings, "\n- `%s`: %s", code, api.Meanings[code].Text)
		}
		response := d.problemWith(codes, "Not a verdict: nothing is stored under the key.\n"+meanings.String())
		switch status {
		case http.StatusConflict:
			response.Description = "Refused. This is the key's verdict, so a new attempt needs a new key.\n" + meanings.String()
			response.Headers = replayed()
		case http.StatusTooManyRequests, http.StatusServiceUnavailable:
			response.Description = "The outcome is not known.\n" + meanings.String()
			response.Headers = map[string]*huma.Header{
				"Retry-After": {Description: "Seconds.", Schema: &huma.Schema{Type: huma.TypeInteger}},
			}
		}
		d.Components.Responses["problem-"+strconv.Itoa(status)] = response
	}
}

func (d document) problemWith(codes []api.Code, description string) *huma.Response {
	code := &huma.Schema{Type: huma.TypeString}
	for _, one := range codes {
		code.Enum = append(code.Enum, one)
	}
	return &huma.Response{Description: description, Content: content(api.ProblemType, &huma.Schema{AllOf: []*huma.Schema{
		d.schema(reflect.TypeFor[api.Problem]()), {Type: huma.TypeObject, Properties: map[string]*huma.Schema{"code": code}},
	}})}
}
