// Package running holds what keeps HQ going: who may call it, backups, the time
// after a restore, expiry, metrics and webhooks.
package running
