package httpapi

import (
	"fmt"
	"net/http"
	"reflect"
	"sync"

	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/running/access"
)

type (
	jsonFile struct{}
	htmlPage struct{}
)

func (jsonFile) ContentType() string { return jsonType }
func (htmlPage) ContentType() string { return "text/html" }

// publish builds a file when it is first asked for, by which time the route table is whole.
func publish[File file](s *Server, path string, build func() ([]byte, error)) {
	var kind File
	built := sync.OnceValues(build)
	route := Route{Method: http.MethodGet, Path: path, Right: ledger.MayLookUp, Result: reflect.TypeFor[File]()}
	s.handle(route, func(w http.ResponseWriter, _ *http.Request, _ access.Caller) error {
		body, err := built()
		if err != nil {
			return fmt.Errorf("building %s: %w", path, err)
		}
		w.Header().Set("Content-Type", kind.ContentType())
		_, _ = w.Write(body) // a caller who has gone will ask again
		return nil
	})
}
