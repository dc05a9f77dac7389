package counter

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"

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
	s := &Enrol{Form: d.NewForm("", "", code), code: code}
	s.Submit = func() {
		text := code.Value()
		s.Wait()
		kit.Attempt(d, func(ctx context.Context) error { return s.enrol(ctx, text) }, func(err error) {
			if err != nil {
				s.Reject(code.Suggest(text), s.explain(err))
				s.offerNewFolder(err)
				return
			}
			d.Cache.Wake()
			d.Home()
		})
	}
	return s
}

// offerNewFolder handles a code from another chain, by offering to set the old chain's files aside.
// If the old chain still has unsent entries they must stay, so it suggests another folder for the new chain.
func (s *Enrol) offerNewFolder(refusal error) {
	if !api.HasCode(refusal, api.WrongChain) {
		return
	}
	if unsent := s.Outbox.Unfinished(); unsent > 0 {
		s.Reject(s.code, s.T("enrol.other_chain_unsent", "N", unsent, "Path", filepath.Clean(s.Dir)+"-2"))
		return
	}
	code := s.code.Value()
	s.Choose(s.T("enrol.title"), []string{s.T("code.wrong_chain"), s.T("enrol.aside_how")},
		kit.Answer(s.T("choice.not_now"), nil),
		kit.Answer(s.T("enrol.aside"), func() { s.startAfresh(code) }))
}

func (s *Enrol) startAfresh(code string) {
	s.Wait()
	kit.Background(s.Desk, func(ctx context.Context) (string, error) {
		folder, err := s.Outbox.SetAside()
		if err != nil {
			return "", err
		}
		return folder, s.enrol(ctx, code)
	}, func(folder string, err error) {
		if err != nil {
			s.Reject(s.code, s.explain(err))
			s.Notice = s.explain(err) // in case a new enrolment screen has replaced this one
			return
		}
		s.Session = api.Session{}
		s.Cache.Wake()
		s.Home()
		s.Notice = s.T("enrol.aside_done", "Path", folder)
	})
}

func (s *Enrol) enrol(ctx context.Context, code string) error {
	ctx, stop := context.WithTimeout(ctx, kit.Patiently)
	defer stop()
	return s.Outbox.Enrol(ctx, code)
}

func (s *Enrol) explain(err error) string {
	if api.HasCode(err, api.Unauthorized) {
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

// Draw sets the form's texts each time, since a new user often switches the language on this screen.
func (s *Enrol) Draw(p *kit.Page) {
	s.Title = s.T("enrol.title")
	s.Verb = s.T("enrol.verb")
	s.code.Label = s.T("enrol.code")
	s.Lines = []string{s.T("enrol.how")}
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
