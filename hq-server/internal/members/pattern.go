package members

import (
	"strings"

	"example.com/punchcard/hq-server/api"
)

// Pattern is for `search LIKE … ESCAPE '\'`: it matches the members in whom [Find] would find the text.
func Pattern(text api.Name) string {
	return "%" + strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`).Replace(fold(string(text))) + "%"
}
