package api

import "slices"

// Operations on staff and tokens. An edit replaces all of a person's fields, but keeps the PIN unless
// it gives a new one.
var (
	StaffAdditions = operation[StaffForm, Saved]("staff", movesNothing)
	StaffEdits     = operation[StaffForm, Saved]("staff-edits", movesNothing)
	Tokens         = operation[NewToken, Issued]("tokens", movesNothing)
	Rotations      = operation[NamedToken, Issued]("token-rotations", movesNothing)
	Revocations    = operation[NamedToken, Saved]("token-revocations", movesNothing)
	EnrolmentCodes = operation[NewEnrolment, Issued]("enrolment-codes", movesNothing)
	Enrolments     = operation[Enrol, Issued]("enrolments", movesNothing)
)

// Calls about desks and tokens.
var (
	GetTokens = Call[Nothing, Page[Token]]{"GET", "/v1/tokens"}
	GetDesks  = Call[Nothing, Page[Desk]]{"GET", "/v1/desks"}
	GetPulse  = Call[Nothing, Pulse]{"GET", "/v1/pulse"}
	CheckIns  = Call[CheckIn, Desk]{"POST", "/v1/check-ins"}
	SignIns   = Call[SignIn, Session]{"POST", "/v1/sign-ins"}
)

// Role is what someone on the staff may do. Each role includes those below it.
type Role string

// The roles, lowest first. A performer cannot sign in.
const (
	Performer Role = "performer"
	Cashier   Role = "cashier"
	Manager   Role = "manager"
	Owner     Role = "owner"
)

var rank = map[Role]int{Cashier: 1, Manager: 2, Owner: 3}

// AtLeast reports whether the role includes the other.
func (r Role) AtLeast(other Role) bool { return rank[r] >= rank[other] }

// Scope is what an integration's token may do.
type Scope string

// PIN is a staff member's secret. It is sent only to set it or to sign in.
type PIN string

// Secret is a token, an enrolment code or a session's key. HQ shows it once.
type Secret string

// Staff is a person who works for the chain.
type Staff struct {
	Code     StaffCode    `json:"code"`
	Name     Name         `json:"name"`
	Role     Role         `json:"role"`
	Branches []BranchCode `json:"branches,omitempty" maxItems:"1000" uniqueItems:"true" doc:"An owner works at every branch, and needs none."`
	Left     bool         `json:"left,omitempty" doc:"No longer works here."`
}

// WorksAt reports whether the person works at a branch now.
func (s Staff) WorksAt(branch BranchCode) bool {
	return !s.Left && (s.Role == Owner || slices.Contains(s.Branches, branch))
}

// StaffForm adds or edits someone on the staff.
type StaffForm struct {
	Staff
	PIN PIN `json:"pin,omitempty" doc:"A new PIN, which also ends a lock-out."`
}

// Check reports a person without a branch. Only an owner needs none.
func (s StaffForm) Check() error {
	if s.Role != Owner && len(s.Branches) == 0 {
		return BadField("branches", "must name at least one branch for a %s", s.Role)
	}
	return nil
}

// TokenKind is whom a token is for.
type TokenKind string

// The kinds of token. An enrolment token is a one-time code, which turns into a desk's token when it
// is used.
const (
	OwnerToken       TokenKind = "owner"
	IntegrationToken TokenKind = "integration"
	EnrolmentToken   TokenKind = "enrolment"
	DeskToken        TokenKind = "desk"
)

// Token describes a token without its secret.
type Token struct {
	Name      TokenName  `json:"name"`
	Kind      TokenKind  `json:"kind"`
	Branch    BranchCode `json:"branch,omitempty"`
	Scopes    []Scope    `json:"scopes,omitempty"`
	ExpiresAt Instant    `json:"expires_at,omitempty"`
	Revoked   bool       `json:"revoked,omitempty"`
	Suspended bool       `json:"suspended,omitempty" doc:"HQ was restored, and the owner has yet to confirm the token."`
}

// NewToken asks for an integration's token.
type NewToken struct {
	Name   TokenName  `json:"name"`
	Scopes []Scope    `json:"scopes" minItems:"1" uniqueItems:"true" nullable:"false"`
	Branch BranchCode `json:"branch,omitempty" doc:"The default is every branch."`
}

// NamedToken names a token or a desk.
type NamedToken struct {
	Name TokenName `json:"name"`
}

// NewEnrolment asks for a one-time code for a desk.
type NewEnrolment struct {
	Branch BranchCode `json:"branch"`
	Name   TokenName  `json:"name,omitempty" doc:"A known desk's name enrols it again and ends its old token."`
	Hours  int        `json:"hours,omitempty" minimum:"1" maximum:"720" doc:"How long the code lasts. The default is 24."`
}

// Enrol trades an enrolment code, sent as the bearer token, for a desk's token.
type Enrol struct {
	QueuedAt BranchCode `json:"queued_at,omitempty" doc:"The branch of the operations that the desk still holds."`
	Was      TokenName  `json:"was,omitempty" doc:"The desk's name until now, if it had one."`
	Chain    ChainID    `json:"chain,omitempty" maxLength:"64" doc:"The chain whose operations the desk holds."`
	Outbox   string     `json:"outbox,omitempty" format:"uuid" doc:"In place of the chain, if the desk was never told that."`
	Decided  Key        `json:"settled,omitempty" doc:"With the outbox: an operation that the desk has a verdict for."`
}

// A ChainID tells one chain from all others, whatever their names. A restore keeps it.
type ChainID string

// Issued is a token with its secret.
type Issued struct {
	Verdict
	Token
	Secret Secret `json:"secret,omitempty" doc:"Only the first answer has it: HQ does not store it."`
}

// Matches implements [Refillable]. A stored verdict has no secret to compare.
func (Issued) Matches(Issued) Match { return SameAsLost }

// Forget takes the secret out of the result that HQ stores.
func (i *Issued) Forget() { i.Secret = "" }

// SignIn proves who is at a desk.
type SignIn struct {
	Staff    StaffCode `json:"staff"`
	PIN      PIN       `json:"pin"`
	Approves Digest    `json:"approves,omitempty" maxLength:"64" doc:"Ask for the approval of one request instead of a session."`
}

// Pulse is HQ's answer to "are you there?".
type Pulse struct {
	Now        Instant `json:"now"`
	Today      Day     `json:"today"`
	DayEnds    Instant `json:"day_ends,omitempty"`
	Edition    Edition `json:"edition"`
	Chain      ChainID `json:"chain,omitempty"`
	Recovering bool    `json:"recovering,omitempty" doc:"HQ was restored, and gives no new verdicts yet."`
}

// CheckIn is what a desk tells HQ of itself.
type CheckIn struct {
	Outbox  string  `json:"outbox" format:"uuid" doc:"Made with the outbox file."`
	Run     int64   `json:"run" minimum:"1" doc:"How many times the outbox has been opened."`
	RunID   string  `json:"run_id" format:"uuid" doc:"Made at each opening. Two ids for one run mean a copy."`
	Queued  int     `json:"queued" minimum:"0"`
	Version Name    `json:"version"`
	Clock   Instant `json:"clock" doc:"The desk's own clock, uncorrected."`
	Damaged bool    `json:"damaged,omitempty" doc:"The outbox file was damaged and has been rebuilt."`
}

// Alarm is something wrong with a desk's outbox. Enrolling again clears it.
type Alarm string

// The alarms.
const (
	OutboxReset   Alarm = "outbox_reset"
	OutboxCopied  Alarm = "outbox_copied"
	OutboxDamaged Alarm = "outbox_damaged"
)

// Desk is an enrolled terminal, as of its last check-in.
type Desk struct {
	Token
	LastContact Instant `json:"last_contact,omitempty"`
	Queued      int     `json:"queued"`
	Version     Name    `json:"version,omitempty"`
	ClockOffset int64   `json:"clock_offset_ms" doc:"How far the desk's clock is ahead of HQ's."`
	Alarm       Alarm   `json:"alarm,omitempty"`
}
