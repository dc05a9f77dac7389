package counter

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
	"example.com/punchcard/tui/receipt"
)

// statementScreen answers "why does my card show 7?".
type statementScreen struct {
	kit.Pager[api.Movement]
	holder  member
	account api.Account
	silent  []api.Desk
}

func (m member) statement(account api.Account) {
	s := &statementScreen{holder: m, account: account}
	s.Desk = m.Desk
	s.Fetch = func(after api.Cursor, then func(api.Page[api.Movement], error)) {
		query := api.StatementQuery{Number: m.card.Number, Account: s.account, After: after}
		kit.Ask(m.Desk, kit.Patiently, api.GetStatement, query, func(statement api.Statement, err error) {
			s.silent = statement.Silent
			then(statement.Page, err)
		})
	}
	m.Open(s)
}

func (s *statementScreen) Actions() []kit.Action {
	actions := []kit.Action{s.UpDown()}
	if accounts := accountsOf(s.Desk, s.holder.card); len(accounts) > 2 {
		actions = append(actions, kit.Action{Key: "tab", Label: s.T("statement.account"), Do: func() {
			s.account = accounts[(slices.Index(accounts, s.account)+1)%len(accounts)]
			s.Restart()
		}})
	}
	if s.Settings.Printer.Target != "" && len(s.Items) > 0 {
		actions = append(
			actions,
			kit.Action{Key: "f3", Label: s.T("statement.print"), Do: func() { flow.Print(s.Desk, s.slip(mostPrinted)) }},
		)
	}
	row, chosen := s.Chosen()
	if chosen && canUndo(row) {
		actions = append(actions, kit.Action{Key: "f4", Label: s.T("undo.title"), Do: func() {
			card := s.holder.card
			flow.Reverse(s.Desk, row.ID, flow.WhoIs(card), card.Name, flow.Holder(s.Desk, card), kit.Join(s.cells(row)[:3]...))
		}})
	}
	if len(s.Items) > 0 {
		actions = append(actions, kit.Action{Key: "f5", Label: s.T("file.save"), Do: s.save})
	}
	return append(actions, s.BackAction())
}

// missing is what HQ's statement may lack: this desk's queue, and that of desks which are silent.
func (s *statementScreen) missing() (queued []string, silent string) {
	for _, entry := range slices.Backward(flow.EntriesAbout(s.Desk, s.holder.card)) {
		if entry.State == outbox.Queued && !slices.ContainsFunc(s.Items, func(m api.Movement) bool { return m.ID == entry.Key }) {
			queued = append(queued, kit.Join(s.When(entry.At, s.Outbox.Now()), s.T("state.queued"), flow.Describe(s.Desk, entry)[0]))
		}
	}
	others := kit.Where(s.silent, func(desk api.Desk) bool { return desk.Name != s.Outbox.Enrolment().Desk })
	names := kit.Each(others, func(desk api.Desk) string { return string(desk.Name) })
	return queued, kit.When(len(names) > 0, s.T("statement.silent", "Desks", strings.Join(names, ", ")))
}

func (s *statementScreen) title() string {
	return kit.Join(s.T("statement.title"), kit.When(s.account != allAccounts, s.T("account."+string(s.account))))
}

func (s *statementScreen) Draw(p *kit.Page) {
	const shown = 3
	p.Title(kit.Join(s.title(), flow.Holder(s.Desk, s.holder.card)))
	queued, silent := s.missing()
	p.Warn(silent)
	for _, line := range queued[:min(len(queued), shown)] {
		p.Warn(line)
	}
	p.Warn(kit.When(len(queued) > shown, s.T("repeat.more", "N", len(queued)-shown)))
	head := []string{s.T("field.time"), s.T("field.what"), kit.Right(s.T("statement.change")), kit.Right(s.T("statement.balance")), ""}
	s.Rows(p, s.T("statement.empty"), head, s.cells, s.details)
}

func (s *statementScreen) cells(m api.Movement) []string {
	change := kit.When(m.Change > 0, "+") + s.figure(m, m.Change)
	balance := ""
	if m.Balance != nil {
		balance = s.figure(m, *m.Balance)
	}
	if m.Change == 0 || m.Type == "shared" {
		change = ""
	}
	return []string{s.When(m.At, s.Outbox.Now()), s.what(m), kit.Right(change), kit.Right(balance), s.marks(m)}
}

func (s *statementScreen) figure(m api.Movement, quantity int64) string {
	if m.Account.InMoney() {
		return s.Money(api.Money(quantity))
	}
	return strconv.FormatInt(quantity, 10)
}

func (s *statementScreen) what(m api.Movement) string {
	verb := cmp.Or(s.T("moved."+string(m.Account)+"_"+m.Type), s.T("moved."+m.Type), m.Type)
	what := verb + " " + cmp.Or(s.ServiceName(m.Service), string(m.Name), s.T("account."+string(m.Account)))
	if m.Reversal {
		return s.T("entry.undo", "What", what)
	}
	return what
}

func (s *statementScreen) marks(m api.Movement) string {
	state := s.T("lot." + string(m.State))
	if m.Reversed {
		state = s.T("day.reversed")
	}
	return strings.TrimSpace(state + " " + kit.When(m.Late, s.T("day.late")))
}

func (s *statementScreen) details(m api.Movement) []string {
	return []string{s.particulars(m, m.Card)}
}

func (s *statementScreen) particulars(m api.Movement, card api.CardNumber) string {
	return kit.Join(
		s.BranchName(m.Branch), s.T("source."+string(m.Source))+" "+s.ActorName(m.Actor),
		kit.When(m.Service != "", string(m.Name)),
		kit.When(m.Card != "" && m.Card != s.holder.card.Number, s.T("day.card", "Card", card)),
		kit.When(m.Order != "", s.T("entry.order", "Order", m.Order)),
		kit.When(m.Performer != "", s.T("entry.performer", "Name", s.StaffName(m.Performer))),
		kit.When(m.Approver != "", s.T("entry.approver", "Name", s.StaffName(m.Approver))),
		kit.When(m.LastDay != "", s.T("entry.valid", "Day", m.LastDay)),
		kit.When(m.Reason != "", s.T("entry.reason", "Reason", m.Reason)),
	)
}

// mostPrinted is how many movements go on paper: a whole history could use up the roll.
const mostPrinted = 30

// save offers spreadsheets only to a manager, since HQ counts them among its reports.
func (s *statementScreen) save() {
	number := s.holder.card.Number
	options := []kit.Option{kit.Answer(s.T("file.text"), func() {
		name := flow.FileName(string(api.StatementReport), string(number))
		flow.SaveText(s.Desk, "reports", name, s.slip(len(s.Items)).Text(receipt.Wide))
	})}
	if s.IsManager() {
		options = append(flow.Sheets(s.Desk, api.ReportQuery{Name: api.StatementReport, Card: number}), options...)
	}
	s.Browse(s.T("file.save"), s.holder.heading(), options...)
}

func (s *statementScreen) slip(latest int) receipt.Slip {
	queued, silent := s.missing()
	who := kit.Join(string(s.holder.card.Name.Masked()), string(flow.MaskedCard(s.holder.card.Number)))
	top := slices.Concat([]string{s.title(), who, s.Stamp(s.Outbox.Now()), silent}, queued)
	sections := [][]string{kit.Filled(top...)}
	for _, m := range s.Items[:min(latest, len(s.Items))] {
		cells := kit.Each(s.cells(m), strings.TrimSpace)
		balance := kit.When(m.Balance != nil, s.T("statement.balance")+" "+cells[3])
		sections = append(sections, []string{
			kit.Join(s.Stamp(m.At), cells[4]), cells[1], kit.Join(cells[2], balance), s.particulars(m, flow.MaskedCard(m.Card)),
		})
	}
	if len(s.Items) > latest || s.Next != "" {
		sections = append(sections, []string{s.T("statement.older")})
	}
	return receipt.Slip{Heading: flow.Heading(s.Desk, s.Here().Branch), Sections: sections}
}
