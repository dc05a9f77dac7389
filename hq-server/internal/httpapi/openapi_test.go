package httpapi

import (
	"maps"
	"net/http"
	"reflect"
	"slices"
	"testing"

	"example.com/punchcard/hq-server/api"
)

func TestAFieldInAnOperationsPathIsNotInItsBody(t *testing.T) {
	s := Unconnected()
	route := Route{Method: http.MethodPost, Path: "/v1/things/{operation}/undo", Request: reflect.TypeFor[api.NamePerformer](), Keyed: true}
	s.Routes = append(s.Routes, route)
	d := s.describe()
	op := d.Paths[route.Path].Post
	body := op.RequestBody.Content[jsonType].Schema
	if inPath := op.Parameters[0]; inPath.Name != "operation" || inPath.In != "path" || inPath.Schema.MinLength == nil {
		t.Errorf("the first parameter is %+v", inPath)
	}
	if fields := slices.Sorted(maps.Keys(body.Properties)); !slices.Equal(fields, []string{"at", "performer"}) || len(body.Required) != 1 {
		t.Errorf("the body has %v, and requires %v", fields, body.Required)
	}
	if d.Components.Schemas.Map()["Reverse"].Properties["operation"] == nil {
		t.Error("the route that takes the whole type has lost the field")
	}
}
