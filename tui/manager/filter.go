package manager

import (
	"cmp"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/tui/kit"
)

// search opens an empty filter each time, so that F3 and then Enter shows the whole day again.
func (s *dayScreen) search() {
	var filter api.DayQuery
	day := s.day
	catalogue := s.Cache.Catalogue()
	form := s.Fill(s.T("home.search"), []string{s.T("day.search_how")}, func() {
		s.filter = filter
		s.day = min(day, s.Today())
		s.Restart()
	},
		s.NameField(s.T("home.search"), &filter.Text).Optional(),
		anyOf(s.Desk, s.T("day.mark"), &filter.Mark, []string{"reversed", "late", "repeated", "unverified"}, s.markName),
		anyOf(s.Desk, s.T("field.service"), &filter.Service, kit.Codes(catalogue.Services), s.ServiceName),
		anyOf(s.Desk, s.T("owner.staff"), &filter.Staff, kit.Codes(catalogue.Staff), s.StaffName),
		anyOf(s.Desk, s.T("day.source"), &filter.Source, []api.Source{api.FromDesk, api.FromIntegration}, s.sourceName),
		s.DayField(s.T("day.step"), &day).Aside())
	form.Verb = s.T("home.search")
}

func anyOf[Value ~string](d *kit.Desk, label string, into *Value, values []Value, name func(Value) string) *kit.Field {
	return kit.ChoiceField(label, into, append([]Value{""}, values...), func(value Value) string {
		return cmp.Or(name(value), d.T("choice.any"))
	}).Aside()
}

func (s *dayScreen) markName(mark string) string {
	return kit.When(mark != "", cmp.Or(s.T("day."+mark), s.T("unverified")))
}

func (s *dayScreen) sourceName(source api.Source) string { return s.T("source." + string(source)) }

// filterNotice names the filter that is hiding rows. It is empty if there is none.
func (s *dayScreen) filterNotice() string {
	f := s.filter
	by := kit.Join(string(f.Text), s.markName(f.Mark), s.ServiceName(f.Service), s.StaffName(f.Staff), s.sourceName(f.Source))
	return kit.When(by != "", s.T("day.only", "Filter", by))
}
