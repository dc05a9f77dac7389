package client

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-resty/resty/v2"

	"example.com/punchcard/hq-server/api"
)

// Ask makes a call that is not an operation. HQ's own errors are [*api.Problem].
func Ask[Request, Result any](ctx context.Context, c *Client, call api.Call[Request, Result], request Request) (result Result, err error) {
	r := c.http.R().SetContext(ctx).SetHeader(api.StaffHeader, string(c.session.Sign(api.AnyRead)))
	if call.Method == http.MethodPost {
		r.SetBody(request)
	} else if err := putInURL(r, call.Path, request); err != nil {
		return result, fmt.Errorf("making the URL for %s: %w", call.Path, err)
	}
	response, err := r.Execute(call.Method, call.Path)
	if err != nil {
		return result, err
	}
	if response.StatusCode() != http.StatusOK {
		return result, problemOf(response)
	}
	if response.Header().Get("Content-Type") != "application/json" {
		return result, ErrNotHQ
	}
	if err := json.Unmarshal(response.Body(), &result); err != nil {
		return result, ErrNotHQ
	}
	return result, nil
}

// putInURL puts a request's fields, which are all text, in the path or the query.
func putInURL[Request any](r *resty.Request, path string, request Request) error {
	encoded, err := json.Marshal(request)
	if err != nil {
		return err
	}
	var fields map[string]string
	if err := json.Unmarshal(encoded, &fields); err != nil {
		return err
	}
	for name, value := range fields {
		if strings.Contains(path, "{"+name+"}") {
			r.SetPathParam(name, value)
		} else {
			r.SetQueryParam(name, value)
		}
	}
	return nil
}

// problemOf reads an answer that is not a success. It is an [*api.Problem] if it has the form
// that HQ gives its errors, and otherwise [ErrNotHQ].
func problemOf(response *resty.Response) error {
	var problem api.Problem
	err := json.Unmarshal(response.Body(), &problem)
	isProblem := err == nil && response.Header().Get("Content-Type") == api.ProblemType
	if !isProblem || problem.Code == "" || problem.Status != response.StatusCode() {
		return fmt.Errorf("%w (%s)", ErrNotHQ, response.Status())
	}
	return &problem
}
