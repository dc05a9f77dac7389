package outbox

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
)

// An Enrolment is who the desk is. It has its own file, so that the outbox holds no token.
type Enrolment struct {
	api.Credentials
	Desk   api.TokenName  `json:"desk"`
	Branch api.BranchCode `json:"branch"`
}

const enrolmentFile = "enrolment.json"

func (o *Outbox) enrolmentPath() string { return filepath.Join(o.dir, enrolmentFile) }

func (o *Outbox) loadEnrolment() error {
	text, err := os.ReadFile(o.enrolmentPath())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var enrolment Enrolment
	_ = json.Unmarshal(text, &enrolment) // a desk that cannot read it asks for a new code
	o.useEnrolment(enrolment)
	return nil
}

// useEnrolment changes who the desk is, in memory only. The zero enrolment has it ask for a code.
func (o *Outbox) useEnrolment(enrolment Enrolment) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.enrolment = enrolment
	o.client = o.clientFor(enrolment.Credentials)
	o.status.Link = Connecting
	o.status.Alarm = ""
	o.rollDue = true
	if enrolment.Token == "" {
		o.status.Link = NotEnrolled
	}
}

func (o *Outbox) clientFor(credentials api.Credentials) *client.Client {
	return client.Through(o.options.Transport(credentials.Address), credentials)
}

// Enrol trades a one-time code for the desk's token. The desk keeps its entries. So if it
// has any, HQ refuses a code of another chain, and if some are queued, of another branch.
func (o *Outbox) Enrol(ctx context.Context, code string) error {
	credentials, err := api.ParseCode(code)
	if err != nil {
		return err
	}
	request := o.enrolmentRequest()
	desk, err := client.Do(ctx, o.clientFor(credentials), api.Enrolments, request)
	if err != nil {
		return err
	}
	// HQ gives the secret only once. Without it, this is the answer to a repeat that net/http sent by itself.
	if desk.Secret == "" {
		return api.NewProblem(api.Unauthorized, "this enrolment code has been used")
	}
	if request.Chain == "" {
		if err := o.forgetChain(); err != nil {
			return err
		}
	}
	credentials.Token = desk.Secret
	enrolment := Enrolment{Credentials: credentials, Desk: desk.Name, Branch: desk.Branch}
	if err := writeEnrolment(o.enrolmentPath(), enrolment); err != nil {
		return err
	}
	o.useEnrolment(enrolment)
	o.SendNow()
	return nil
}

func writeEnrolment(path string, enrolment Enrolment) error {
	text, err := json.Marshal(enrolment)
	if err != nil {
		return err
	}
	return writeFile(path, text)
}

// enrolmentRequest tells HQ whose operations the outbox holds.
func (o *Outbox) enrolmentRequest() api.Enrol {
	o.mu.Lock()
	defer o.mu.Unlock()
	request := api.Enrol{Was: o.enrolment.Desk}
	for _, entry := range slices.Backward(o.entries) { // so that the oldest has the last say
		if entry.unfinished() {
			request.QueuedAt = entry.Branch
		}
		if entry.Seal != "" {
			request.Decided = entry.Key
		}
	}
	if len(o.entries) > 0 {
		request.Chain = o.header.Chain
		request.Outbox = o.header.ID
	}
	return request
}

// forgetChain lets an outbox that holds nothing join any chain. Its next pulse tells it which.
func (o *Outbox) forgetChain() error {
	return o.changeHeader(func(h *header) {
		h.Chain = ""
		h.Checkpoint = checkpoint{}
	})
}

// Enrolment is zero until the desk has enrolled.
func (o *Outbox) Enrolment() Enrolment {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.enrolment
}

// Client is for look-ups. Operations go through [Outbox.Add].
func (o *Outbox) Client() *client.Client {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.client
}
