package counter

import (
	"context"
	"errors"
	"io/fs"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/kit"
	"example.com/punchcard/tui/reader"
)

// Enrol asks for the owner's one-time code.
type Enrol struct {
	*kit.Form
	code *kit.Field
}

// NewEnrol makes the screen.
func NewEnrol(d *kit.Desk) *Enrol {
	code := kit.Text("", 1000).Numeric()
	s := &Enrol{d.NewForm("", "", code), code}
	s.Submit = func() {
		text := code.Value()
		s.Wait()
		kit.Background(d, func(ctx context.Context) (struct{}, error) {
			ctx, stop := context.WithTimeout(ctx, kit.Patiently)
			defer stop()
			return struct{}{}, d.Outbox.Enrol(ctx, text)
		}, func(_ struct{}, err error) {
			if err != nil {
				s.Reject(code.Suggest(text), s.explain(err))
				return
			}
			d.Cache.Wake()
			d.Home()
		})
	}
	return s
}

func (s *Enrol) explain(err error) string {
	if problem, is := errors.AsType[*api.Problem](err); is && problem.Code == api.Unauthorized {
		return s.T("enrol.used")
	}
	if _, is := errors.AsType[*fs.PathError](err); is {
		return s.T("error.file")
	}
	return s.Explain(err)
}

// Swiped takes a code that an old console pasted as keys, or a scanner read.
func (s *Enrol) Swiped(swipe reader.Swipe) bool {
	s.code.Suggest(swipe.Raw)
	s.Submit()
	return true
}

// Draw words the form each time, since this is where the language is first switched.
func (s *Enrol) Draw(p *kit.Page) {
	s.Title, s.Verb, s.code.Label, s.Lines = s.T("enrol.title"), s.T("enrol.verb"), s.T("enrol.code"), []string{s.T("enrol.how")}
	if status := s.Outbox.Status(); status.Link == outbox.Revoked {
		s.Lines = append([]string{s.T("enrol.revoked", "N", status.Queued)}, s.Lines...)
	}
	s.Form.Draw(p)
}

// Actions implements [kit.Screen].
func (s *Enrol) Actions() []kit.Action {
	s.Verb = s.T("enrol.verb")
	return s.Form.Actions()
}
