package httpapi

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/books/closing"
	"example.com/punchcard/hq-server/internal/books/feed"
	"example.com/punchcard/hq-server/internal/books/reconcile"
	"example.com/punchcard/hq-server/internal/books/reports"
	"example.com/punchcard/hq-server/internal/books/statement"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/records/catalogue"
	"example.com/punchcard/hq-server/internal/records/imports"
	"example.com/punchcard/hq-server/internal/records/members"
	"example.com/punchcard/hq-server/internal/rules/coupons"
	"example.com/punchcard/hq-server/internal/rules/holds"
	"example.com/punchcard/hq-server/internal/rules/packs"
	"example.com/punchcard/hq-server/internal/rules/points"
	"example.com/punchcard/hq-server/internal/rules/refunds"
	"example.com/punchcard/hq-server/internal/rules/reviews"
	"example.com/punchcard/hq-server/internal/rules/stock"
	"example.com/punchcard/hq-server/internal/running/access"
	"example.com/punchcard/hq-server/internal/running/recovery"
	"example.com/punchcard/hq-server/internal/running/webhooks"
)

// route lists every route: its types, the right that it takes, and what it does.
// Each line is one of these:
//
//   - [rule]: an operation that moves value, decided by a pure function
//   - [edit]: an operation that moves none, and is plain SQL
//   - [read]: a query on one snapshot of the database
//   - [call]: any other request that has no key and no verdict
func (s *Server) route() {
	s.routeValue()
	s.routeMembers()
	s.routeBooks()
	s.routeSetUp()
	s.routeRecovery()
	s.routeOtherSystems()
}

func (s *Server) routeValue() {
	rule(s, api.Redemptions, ledger.MayRedeem, packs.Redeem)
	rule(s, api.Sales, ledger.MaySell, reviews.Sell)
	rule(s, api.Reversals, ledger.MayUndo, reviews.Reverse)
	rule(s, api.ServiceChanges, ledger.MayCorrect, packs.ChangeService)
	edit(s, api.Performers, ledger.MayCorrect, members.NamePerformer)

	rule(s, api.Reviews, ledger.MayRunDesk, reviews.Open)
	rule(s, api.ReviewCharges, ledger.MayResolve, reviews.Charge)
	rule(s, api.Resolutions, ledger.MayResolve, reviews.Resolve)
	read(s, api.GetReviews, ledger.MayReadReports, closing.Reviews)

	rule(s, api.TopUps, ledger.MaySell, reviews.TopUp)
	rule(s, api.Earnings, ledger.MayGive, points.Give)
	rule(s, api.Spendings, ledger.MaySpend, points.Spend)
	rule(s, api.Holds, ledger.MaySpend, holds.Hold)
	rule(s, api.Captures, ledger.MaySpend, holds.Capture)
	rule(s, api.Releases, ledger.MaySpend, holds.Release)
	rule(s, api.Coupons, ledger.MaySell, coupons.Claim)
	rule(s, api.StockReceipts, ledger.MayStock, stock.Receive)
	rule(s, api.StockCounts, ledger.MayStock, stock.Correct)
	read(s, api.GetGoods, ledger.MayLookUp, look(stock.Of))
	read(s, api.GetBatches, ledger.MayLookUp, reports.Batches)

	rule(s, api.Pauses, ledger.MayAdjust, packs.Pause)
	rule(s, api.Resumptions, ledger.MaySell, packs.Resume)
	rule(s, api.Extensions, ledger.MayAdjust, packs.Extend)
	rule(s, api.Adjustments, ledger.MayAdjust, packs.Adjust)
	rule(s, api.Transfers, ledger.MayAdjust, packs.Transfer)
	rule(s, api.Shares, ledger.MayAdjust, packs.Share)
	rule(s, api.Refunds, ledger.MayAdjust, refunds.Refund)
	read(s, api.GetPackQuote, ledger.MayLookUp, look(refunds.OfPack))
	read(s, api.GetWalletQuote, ledger.MayLookUp, throttled(s, look(refunds.OfWallet)))
}

func (s *Server) routeMembers() {
	rule(s, api.Members, ledger.MaySell, members.Add)
	edit(s, api.MemberEdits, ledger.MaySell, members.Edit)
	edit(s, api.Blocks, ledger.MaySell, members.Block)
	edit(s, api.Unblocks, ledger.MayAdjust, members.Unblock)
	edit(s, api.Cards, ledger.MayAdjust, members.AddCard)
	edit(s, api.Merges, ledger.MayAdjust, members.Merge)
	edit(s, api.Erasures, ledger.MayAdjust, members.Erase)
	edit(s, api.MemberPINs, ledger.MaySell, access.SetMemberPIN)
	call(s, api.Consents, ledger.MaySpend, s.guard.Consent)
	read(s, api.GetStatement, ledger.MayLookUp, throttled(s, statement.Read))
	read(s, api.GetCard, ledger.MayLookUp, throttled(s, members.ByCard))
	read(s, api.GetMembers, ledger.MayLookUp, throttled(s, members.Find))
	read(s, api.GetRecentMembers, ledger.MayRunDesk, members.Recent)
	read(s, api.GetMemberChanges, ledger.MayRunDesk, members.Changed)
}

func (s *Server) routeBooks() {
	read(s, api.GetVerdict, ledger.MayLookUp, s.needs.Verdict)
	read(s, api.GetDay, ledger.MayReadReports, reports.Day)
	read(s, api.GetSummary, ledger.MayReadReports, closing.Summary)
	edit(s, api.DayCloses, ledger.MayResolve, closing.Close)
	call(s, api.GetReport, ledger.MayReadReports, s.report)
	read(s, api.GetEvents, ledger.MayAudit, feed.Events)
	read(s, api.GetAudit, ledger.MayAudit, feed.Audit)
	call(s, api.GetReconciliation, ledger.MayAudit, s.reconcile)
	edit(s, api.Repairs, ledger.MayResolve, reconcile.Repair)
	read(s, api.GetOwnDay, ledger.MayRunDesk, reconcile.OwnDay)
	call(s, api.DeskRecords, ledger.MayRunDesk, s.deskRecord)
}

func (s *Server) routeSetUp() {
	read(s, api.GetCatalogue, ledger.MayLookUp, catalogue.Read)
	edit(s, api.Branches, ledger.MayEditCatalogue, catalogue.AddBranch)
	edit(s, api.BranchEdits, ledger.MayEditCatalogue, catalogue.EditBranch)
	edit(s, api.Services, ledger.MayEditCatalogue, catalogue.AddService)
	edit(s, api.ServiceEdits, ledger.MayEditCatalogue, catalogue.EditService)
	edit(s, api.Products, ledger.MayEditCatalogue, catalogue.AddProduct)
	edit(s, api.ProductEdits, ledger.MayEditCatalogue, catalogue.EditProduct)
	edit(s, api.GoodsAdditions, ledger.MayEditCatalogue, catalogue.AddGoods)
	edit(s, api.GoodsEdits, ledger.MayEditCatalogue, catalogue.EditGoods)
	edit(s, api.Batches, ledger.MayEditCatalogue, catalogue.AddBatch)
	edit(s, api.BatchEdits, ledger.MayEditCatalogue, catalogue.EditBatch)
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
}

func (s *Server) routeRecovery() {
	call(s, api.RollCalls, ledger.MayRunDesk, s.recovery.CallRoll)
	call(s, api.Refills, ledger.MayRunDesk, s.refill)
	call(s, api.WordExchanges, ledger.MayRunDesk, s.exchangeWord)
	read(s, api.GetRecovery, ledger.MayReadReports, recovery.Of)
	edit(s, api.RecoverySteps, ledger.MayGrantAccess, recovery.Step)
}

func (s *Server) routeOtherSystems() {
	read(s, api.ImportPreviews, ledger.MayAudit, imports.Preview)
	read(s, api.GetImportedMembers, ledger.MayAudit, imports.Members)
	rule(s, api.Imports, ledger.MayAudit, imports.Open)
	edit(s, api.ImportDetails, ledger.MayAudit, imports.FillDetails)

	publish[jsonFile](s, "/v1/openapi.json", s.OpenAPI)
	publish[htmlPage](s, "/v1/reference", s.Reference)
	read(s, api.GetOrder, ledger.MayLookUp|ledger.MayRedeem, feed.Order)
	read(s, api.GetMemberEvents, ledger.MayReadReports, feed.MemberEvents)

	read(s, api.GetWebhooks, ledger.MayGrantAccess, webhooks.List)
	edit(s, api.Webhooks, ledger.MayGrantAccess, webhooks.Add)
	edit(s, api.WebhookEdits, ledger.MayGrantAccess, webhooks.Edit)
	edit(s, api.WebhookRotations, ledger.MayGrantAccess, webhooks.Rotate)
	edit(s, api.WebhookRemovals, ledger.MayGrantAccess, webhooks.Remove)
}
