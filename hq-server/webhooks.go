package hq

import (
	"context"

	"example.com/punchcard/hq-server/internal/webhooks"
)

func (h *HQ) deliverWebhooks(ctx context.Context) {
	courier := webhooks.Courier{DB: h.db, Now: h.options.Now, Log: h.log, AllowPrivate: h.options.PrivateWebhooks}
	courier.Run(ctx)
}
