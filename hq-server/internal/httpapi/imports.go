package httpapi

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/imports"
	"example.com/punchcard/hq-server/internal/ledger"
)

func (s *Server) routeImports() {
	read(s, api.ImportPreviews, ledger.MayAudit, imports.Preview)
	read(s, api.GetImportedMembers, ledger.MayAudit, imports.Members)
	rule(s, api.Imports, ledger.MayAudit, imports.Open)
	edit(s, api.ImportDetails, ledger.MayAudit, imports.FillDetails)
}
