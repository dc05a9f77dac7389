package httpapi

import (
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/feed"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/webhooks"
)

func (s *Server) routeIntegrations() {
	read(s, api.GetOrder, ledger.MayLookUp|ledger.MayRedeem, feed.Order)
	read(s, api.GetMemberEvents, ledger.MayReadReports, feed.MemberEvents)

	kinds := webhooks.Kinds(s.needs)
	read(s, api.GetWebhooks, ledger.MayGrantAccess, webhooks.List)
	edit(s, api.Webhooks, ledger.MayGrantAccess, kinds.Add)
	edit(s, api.WebhookEdits, ledger.MayGrantAccess, kinds.Edit)
	edit(s, api.WebhookRotations, ledger.MayGrantAccess, webhooks.Rotate)
	edit(s, api.WebhookRemovals, ledger.MayGrantAccess, webhooks.Remove)
}
