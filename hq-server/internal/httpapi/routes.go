package httpapi

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/access"
	"example.com/punchcard/hq-server/internal/catalogue"
	"example.com/punchcard/hq-server/internal/feed"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/ledger/packs"
	"example.com/punchcard/hq-server/internal/members"
	"example.com/punchcard/hq-server/internal/performers"
	"example.com/punchcard/hq-server/internal/reconcile"
	"example.com/punchcard/hq-server/internal/reports"
	"example.com/punchcard/hq-server/internal/reviews"
)

// route lists every route: its types, the right that it takes, and what it does.
func (s *Server) route() {
	rule(s, api.Redemptions, ledger.MayRedeem, packs.Redeem)
	rule(s, api.Sales, ledger.MaySell, packs.Sell)
	rule(s, api.Reversals, ledger.MayUndo, ledger.Reverse)
	rule(s, api.ServiceChanges, ledger.MayCorrect, packs.ChangeService)
	edit(s, api.Performers, ledger.MayCorrect, performers.Name)

	rule(s, api.Reviews, ledger.MayRunDesk, reviews.Open)
	rule(s, api.ReviewCharges, ledger.MayResolve, reviews.Charge)
	rule(s, api.Resolutions, ledger.MayResolve, reviews.Resolve)
	read(s, api.GetReviews, ledger.MayReadReports, reviews.List)

	edit(s, api.Members, ledger.MaySell, members.Add)
	read(s, api.GetCard, ledger.MayLookUp, throttled(s, members.ByCard))
	read(s, api.GetMembers, ledger.MayLookUp, throttled(s, members.Find))
	read(s, api.GetRecentMembers, ledger.MayRunDesk, members.Recent)
	read(s, api.GetMemberChanges, ledger.MayRunDesk, members.Changed)

	read(s, api.GetVerdict, ledger.MayLookUp, s.needs.Verdict)
	read(s, api.GetDay, ledger.MayReadReports, reports.Day)
	read(s, api.GetEvents, ledger.MayAudit, feed.Events)
	read(s, api.GetAudit, ledger.MayAudit, feed.Audit)
	read(s, api.GetReconciliation, ledger.MayAudit, reconcile.Run)

	read(s, api.GetCatalogue, ledger.MayLookUp, catalogue.Read)
	edit(s, api.Branches, ledger.MayEditCatalogue, catalogue.AddBranch)
	edit(s, api.BranchEdits, ledger.MayEditCatalogue, catalogue.EditBranch)
	edit(s, api.Services, ledger.MayEditCatalogue, catalogue.AddService)
	edit(s, api.ServiceEdits, ledger.MayEditCatalogue, catalogue.EditService)
	edit(s, api.Products, ledger.MayEditCatalogue, catalogue.AddProduct)
	edit(s, api.ProductEdits, ledger.MayEditCatalogue, catalogue.EditProduct)
	edit(s, api.SettingEdits, ledger.MayEditCatalogue, catalogue.EditSettings)

	edit(s, api.StaffAdditions, ledger.MayGrantAccess, access.AddStaff)
	edit(s, api.StaffEdits, ledger.MayGrantAccess, access.EditStaff)
	read(s, api.GetTokens, ledger.MayGrantAccess, access.Tokens)
	edit(s, api.Tokens, ledger.MayGrantAccess, access.AddToken)
	edit(s, api.Rotations, ledger.MayGrantAccess, access.Rotate)
	edit(s, api.Revocations, ledger.MayGrantAccess, access.Revoke)
	edit(s, api.EnrolmentCodes, ledger.MayGrantAccess, access.AddEnrolment)
	read(s, api.GetDesks, ledger.MayReadReports, access.Desks)

	edit(s, api.Enrolments, ledger.MayEnrol, access.Enrol)
	call(s, api.GetPulse, ledger.MayRunDesk, s.guard.Pulse)
	call(s, api.CheckIns, ledger.MayRunDesk, s.guard.CheckIn)
	call(s, api.SignIns, ledger.MayRunDesk, s.guard.SignIn)

	s.routeImports()
	s.routeIntegrations()
	s.routeRecovery()
}
