package hq

import (
	"context"

	"example.com/punchcard/hq-server/internal/httpapi"
	"example.com/punchcard/hq-server/internal/webhooks"
)

// OpenAPI describes HQ's routes and webhooks as OpenAPI 3.1. It needs no ledger.
func OpenAPI() ([]byte, error) { return httpapi.Unconnected().OpenAPI() }

// Reference is [OpenAPI] as one HTML page.
func Reference() ([]byte, error) { return httpapi.Unconnected().Reference() }

func (h *HQ) deliverWebhooks(ctx context.Context) {
	courier := webhooks.Courier{DB: h.db, Now: h.options.Now, Log: h.log, AllowPrivate: h.options.PrivateWebhooks}
	courier.Run(ctx)
}
