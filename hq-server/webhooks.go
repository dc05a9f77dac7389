package hq

import "context"

func (h *HQ) deliverWebhooks(context.Context) {}
