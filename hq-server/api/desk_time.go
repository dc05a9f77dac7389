package api

// The headers by which a desk says that an operation's "at" came from a clock
// that it could not check, as when its computer started while HQ was out of
// reach. They are outside the request, which is signed and must never change.
const (
	// ClockErrorHeader is the milliseconds to add to "at", now that the desk knows the time.
	ClockErrorHeader = "Punchcard-Clock-Error"
	// NotBeforeHeader is the earliest that it can have happened, if the desk never found out.
	NotBeforeHeader = "Punchcard-Not-Before"
)
