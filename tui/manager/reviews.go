package manager

import (
	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/outbox"
	"example.com/punchcard/tui/flow"
	"example.com/punchcard/tui/kit"
)

type reviewsScreen struct{ branchPager[api.OpenReview] }

// Reviews opens the refusals that came after the member had left.
func Reviews(d *kit.Desk, branch api.BranchCode) {
	s := &reviewsScreen{}
	s.Desk = d
	s.branch = branch
	s.Fetch = func(after api.Cursor, then func(api.Page[api.OpenReview], error)) {
		kit.Ask(d, kit.Patiently, api.GetReviews, api.ReviewQuery{Branch: s.branch, After: after}, then)
	}
	if requireManager(d) {
		d.Open(s)
	}
}

func (s *reviewsScreen) Actions() (actions []kit.Action) {
	if review, chosen := s.Chosen(); chosen {
		actions = append(actions, s.UpDown(), kit.Action{Key: "enter", Label: s.T("review.decide"), Do: func() { decide(s.Desk, review) }})
	}
	return append(actions, s.branchActions()...)
}

func (s *reviewsScreen) Draw(p *kit.Page) {
	p.Title(kit.Join(s.T("review.title"), s.branchName()))
	head := []string{s.T("field.time"), s.T("field.member"), s.T("field.card"), s.T("field.what"), s.T("field.by")}
	s.Rows(p, s.T("review.empty"), head, func(r api.OpenReview) []string {
		return []string{
			s.When(r.Happened, s.Outbox.Now()), string(r.Name), string(r.Card), whatItWas(s.Desk, r)[0],
			s.StaffName(r.Staff),
		}
	}, func(r api.OpenReview) []string { return whatWentWrong(s.Desk, r) })
}

// whatItWas describes the operation under review. For the use of a blocked card there is only
// the amount, because HQ found it in the ledger, which does not keep requests.
func whatItWas(d *kit.Desk, review api.OpenReview) []string {
	if review.Problem.Code != api.UsedWhenBlocked {
		return flow.Describe(d, entryOf(review))
	}
	amount := review.Problem.Amount
	return []string{kit.Join(d.T("review.blocked_use"), kit.When(amount != 0, d.Money(amount)))}
}

func otherEnding(d *kit.Desk, other api.Earlier) string {
	return d.T("repeat.ended", "Time", d.When(other.At, d.Outbox.Now()), "Branch", d.BranchName(other.Branch))
}

func whatWentWrong(d *kit.Desk, review api.OpenReview) []string {
	if review.Undone {
		return []string{d.T("review.undone")}
	}
	problem := review.Problem
	if problem.Code == api.ReviewEnded && len(problem.Earlier) > 0 {
		return []string{d.T("review.ended_twice"), otherEnding(d, problem.Earlier[0])}
	}
	if problem.Code == api.UnknownMember && canComplete(review) {
		return []string{d.T("review.add_member_first")}
	}
	return flow.ExplainReview(d, entryOf(review), problem)
}

func entryOf(review api.OpenReview) outbox.Entry {
	return outbox.Entry{Operation: client.Operation{Key: review.Operation, Kind: review.Kind, Body: review.Request}}
}
