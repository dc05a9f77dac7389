package httpapi

import (
	"net/http"
	"strconv"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/journal"
)

// correctTime applies what a desk has learnt of its clock since it made a request.
// The fingerprint has been taken by then, so a retry is the same request either way.
func correctTime(command *journal.Command, header http.Header) error {
	if command.At == nil {
		return nil
	}
	if text := header.Get(api.ClockErrorHeader); text != "" {
		milliseconds, err := strconv.ParseInt(text, 10, 48)
		if err != nil {
			return api.BadField(api.ClockErrorHeader, "must be a whole number of milliseconds")
		}
		command.At = new(*command.At + api.Instant(milliseconds))
	}
	if text := header.Get(api.NotBeforeHeader); text != "" {
		if err := command.NotBefore.UnmarshalText([]byte(text)); err != nil {
			return api.BadField(api.NotBeforeHeader, "must be a time in RFC 3339")
		}
	}
	return nil
}
