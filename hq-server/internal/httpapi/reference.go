package httpapi

import (
	"bytes"
	"cmp"
	_ "embed"
	"fmt"
	"html/template"
	"maps"
	"slices"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"example.com/punchcard/hq-server/api"
)

//go:embed reference.html
var referenceTemplate string

// Reference is the OpenAPI document as one page, which loads nothing and runs no script.
func (s *Server) Reference() ([]byte, error) {
	d := s.describe()
	groups := map[string][]*huma.Operation{}
	for _, path := range slices.Sorted(maps.Keys(d.Paths)) {
		for _, op := range []*huma.Operation{d.Paths[path].Get, d.Paths[path].Post} {
			if op != nil {
				groups[op.Tags[0]] = append(groups[op.Tags[0]], op)
			}
		}
	}
	codes := slices.SortedFunc(maps.Keys(api.Meanings), func(a, b api.Code) int {
		return cmp.Or(cmp.Compare(api.Meanings[a].Status, api.Meanings[b].Status), cmp.Compare(a, b))
	})
	layout, err := template.New("reference").Funcs(template.FuncMap{
		"paragraphs": func(text string) []string { return strings.Split(text, "\n\n") },
		"typeName":   func(ref string) string { return strings.TrimPrefix(ref, schemaPrefix) },
		"meaning":    func(code api.Code) api.Meaning { return api.Meanings[code] },
		"resolved":   d.resolved,
		"among":      slices.Contains[[]string],
		"limits":     limits,
	}).Parse(referenceTemplate)
	if err != nil {
		return nil, fmt.Errorf("reading the reference's template: %w", err)
	}
	var page bytes.Buffer
	err = layout.Execute(&page, struct {
		*huma.OpenAPI
		Groups map[string][]*huma.Operation
		Codes  []api.Code
	}{d.OpenAPI, groups, codes})
	if err != nil {
		return nil, fmt.Errorf("writing the reference: %w", err)
	}
	return page.Bytes(), nil
}

func (d document) resolved(schema *huma.Schema) *huma.Schema {
	return cmp.Or(d.Components.Schemas.SchemaFromRef(schema.Ref), schema)
}

// limits says in words which values a schema admits.
func limits(schema *huma.Schema) string {
	var said []string
	if schema.MaxItems != nil {
		said = append(said, fmt.Sprintf("up to %d items", *schema.MaxItems))
	}
	schema = cmp.Or(schema.Items, schema)
	if schema.Enum != nil {
		said = append(said, "one of "+strings.Trim(fmt.Sprint(schema.Enum), "[]"))
	}
	if schema.PatternDescription != "" {
		said = append(said, schema.PatternDescription)
	}
	if schema.MaxLength != nil && schema.MinLength == nil {
		said = append(said, fmt.Sprintf("up to %d characters", *schema.MaxLength))
	}
	if schema.Minimum != nil {
		said = append(said, fmt.Sprintf("at least %.0f", *schema.Minimum))
	}
	if schema.Maximum != nil {
		said = append(said, fmt.Sprintf("at most %.0f", *schema.Maximum))
	}
	return strings.Join(said, ", ")
}
