package hq

import "example.com/punchcard/hq-server/internal/httpapi"

// OpenAPI describes HQ's routes and webhooks as OpenAPI 3.1. It needs no ledger.
func OpenAPI() ([]byte, error) { return httpapi.Unconnected().OpenAPI() }

// Reference is [OpenAPI] as one HTML page.
func Reference() ([]byte, error) { return httpapi.Unconnected().Reference() }
