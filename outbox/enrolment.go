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
	o.use(enrolment)
	return nil
}

func (o *Outbox) use(enrolment Enrolment) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.enrolment = enrolment
	o.client = client.Through(o.options.Transport(enrolment.Address), enrolment.Credentials)
	o.status.Link = Connecting
	o.status.Alarm = ""
	o.rollDue = true
	if enrolment.Token == "" {
		o.status.Link = NotEnrolled
	}
}

// Enrol trades a one-time code for the desk's token. The entries are kept, so HQ
// refuses a code for any chain but theirs, and for any branch but the queue's.
func (o *Outbox) Enrol(ctx context.Context, code string) error {
	credentials, err := api.ParseCode(code)
	if err != nil {
		return err
	}
	request := o.enrolmentRequest()
	desk, err := client.Do(ctx, client.Through(o.options.Transport(credentials.Address), credentials), api.Enrolments, request)
	if err != nil {
		return err
	}
	if desk.Secret == "" { // net/http sent it again by itself, and this is the replay
		return api.NewProblem(api.Unauthorized, "this enrolment code has been used")
	}
	if request.Chain == "" {
		if err := o.unbind(); err != nil {
			return err
		}
	}
	credentials.Token = desk.Secret
	enrolment := Enrolment{credentials, desk.Name, desk.Branch}
	text, err := json.Marshal(enrolment)
	if err == nil {
		err = writeFile(o.enrolmentPath(), text)
	}
	if err == nil {
		o.use(enrolment)
		o.SendNow()
	}
	return err
}

// enrolmentRequest tells HQ whose operations the outbox holds.
func (o *Outbox) enrolmentRequest() api.Enrol {
	o.mu.Lock()
	defer o.mu.Unlock()
	request := api.Enrol{Was: o.enrolment.Desk}
	for _, entry := range slices.Backward(o.entries) {
		if entry.unfinished() {
			request.QueuedAt = entry.Branch
		}
		if entry.Seal != "" {
			request.Settled = entry.Key
		}
	}
	if len(o.entries) > 0 {
		request.Chain = o.header.Chain
		request.Outbox = o.header.ID
	}
	return request
}

// unbind lets an outbox that holds nothing join any chain. Its first pulse binds it again.
func (o *Outbox) unbind() error {
	return o.changeHeader(func(h *header) {
		h.Chain = ""
		h.Vouched = vouched{}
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
