// Package reports reads the ledger for people. A report is defined once, as
// columns and rows, and that serves the screen, the API, files and the command line.
package reports

import (
	"cmp"
	"slices"
	"strings"

	"example.com/punchcard/hq-server/api"
	"example.com/punchcard/hq-server/internal/books/totals"
	"example.com/punchcard/hq-server/internal/ledger"
	"example.com/punchcard/hq-server/internal/ledger/calendar"
	"example.com/punchcard/hq-server/internal/store"
)

// A phrase is English, a bar, and Chinese.
type phrase string

type column struct {
	heading phrase
	holds   api.ColumnType
}

func text(heading phrase) column  { return column{heading, api.TextColumn} }
func code(heading phrase) column  { return column{heading, api.CodeColumn} }
func count(heading phrase) column { return column{heading, api.CountColumn} }
func money(heading phrase) column { return column{heading, api.MoneyColumn} }

type report struct {
	title   phrase
	columns []column
	fill    func(*sheet) error
	// personal lists members, and is in the audit trail however it is read.
	personal bool
}

var reports = map[api.ReportName]report{
	"liability": liability, "settlement": settlement, "takings": takings, "staff": staff, "watch": watch, "closes": closes,
	"expiring": expiring, "running-out": runningOut, "redemptions": redemptions, api.StatementReport: cardStatement,
	"balances": balances, "cards": cards, "catalogue": wholeCatalogue, "lots": lots, "entries": entries, "payments": payments,
	"visits": visits, "operations": operations, "reviews": allReviews, "audit": audit,
}

// pageSize is a report's, where it has pages. No transaction outlasts a page, so
// a long download holds nothing up.
const pageSize = 5000

// A sheet is a page of a report being filled.
type sheet struct {
	store.Reading
	api.Table
	query api.ReportQuery
	span  totals.Span
}

// IsExport reports whether reading a report belongs in the audit trail.
func IsExport(query api.ReportQuery) bool { return query.For == "file" || reports[query.Name].personal }

// Read is a page of a report.
func Read(r store.Reading, query api.ReportQuery) (api.Table, error) {
	chosen, known := reports[query.Name]
	s := &sheet{Reading: r, query: query}
	switch whole := slices.Contains(api.Exports, query.Name); {
	case !known:
		return s.Table, api.NewProblem(api.NotFound, "there is no such report")
	case whole && !r.Actor.May(ledger.MayAudit):
		return s.Table, api.NewProblem(api.Forbidden, "only the owner can export the whole chain")
	case !whole && query.Name != api.StatementReport:
		if err := s.setSpan(); err != nil {
			return s.Table, err
		}
	}
	s.Title = s.say(chosen.title).Text
	s.Rows = [][]api.Cell{}
	for _, c := range chosen.columns {
		s.Columns = append(s.Columns, api.Column{Heading: s.say(c.heading).Text, Type: c.holds})
	}
	err := chosen.fill(s)
	return s.Table, err
}

func (s *sheet) setSpan() (err error) {
	if s.query.Name == "expiring" {
		s.From = cmp.Or(s.query.From, s.Today())
		s.To = cmp.Or(s.query.To, s.From.Plus(30))
	} else {
		s.To = min(cmp.Or(s.query.To, s.Today()), s.Today())
		s.From = cmp.Or(s.query.From, calendar.Start(api.PerMonth, s.To))
	}
	if s.From > s.To || s.From < "1970" {
		return api.BadField("from", "must not be after %s, the last day asked for, or before 1970", s.To)
	}
	s.span.From = s.From
	s.span.To = s.To
	s.span.Branch, err = s.Branch(s.query.Branch)
	return err
}

func (s *sheet) add(cells ...api.Cell) { s.Rows = append(s.Rows, cells) }

// turn ends a page of rows that were read with a limit of pageSize.
func (s *sheet) turn(read int, last int64) {
	if read >= pageSize {
		s.Next = api.CursorAt(last)
	}
}

func (s *sheet) say(p phrase) api.Cell {
	english, chinese, _ := strings.Cut(string(p), "|")
	if s.query.Lang == "zh" {
		return word(cmp.Or(chinese, english))
	}
	return word(english)
}

func word[Text ~string](text Text) api.Cell { return api.Cell{Text: string(text)} }

func number[N ~int64](n N) api.Cell { return api.Cell{Number: int64(n), IsNumber: true} }

// stamp is the chain's wall clock.
func (s *sheet) stamp(at api.Instant) api.Cell { return word(s.Calendar.Stamp(at)) }

func (s *sheet) branch(id ledger.BranchID) api.Cell {
	if id == 0 {
		return s.say("unknown|未知")
	}
	return word(s.Branches.Get(id).Name)
}

func (s *sheet) person(code api.StaffCode) api.Cell { return word(s.Staff.Get(s.Staff.ID(code)).Name) }

// by is the cashier, or else the desk or the integration.
func (s *sheet) by(actor api.Actor) api.Cell { return cmp.Or(s.person(actor.Staff), word(actor.Token)) }

// flags joins the phrases whose condition holds.
func (s *sheet) flags(holds []bool, phrases ...phrase) api.Cell {
	var said []string
	for i, p := range phrases {
		if holds[i] {
			said = append(said, s.say(p).Text)
		}
	}
	return word(strings.Join(said, ", "))
}

// term translates one of the ledger's own words.
func term[Text ~string](s *sheet, name Text) api.Cell {
	return s.say(phrase(strings.ReplaceAll(string(name), "_", " ") + "|" + terms[string(name)]))
}

var terms = map[string]string{
	"cash":        "现金",
	"card":        "银行卡",
	"wechat":      "微信",
	"alipay":      "支付宝",
	"voucher":     "代金券",
	"wallet":      "储值",
	"points":      "积分",
	"pack":        "卡项",
	"service":     "项目",
	"goods":       "商品",
	"top_up":      "充值",
	"refund":      "退款",
	"visits":      "次卡",
	"coupons":     "优惠券",
	"sold":        "售出",
	"earned":      "获得",
	"received":    "入库",
	"imported":    "导入",
	"adjusted":    "调整",
	"transferred": "转让",
	"shared":      "共享",
	"expired":     "过期",
	"used":        "使用",
	"used_before": "导入前已用",
	"refunded":    "退款",
	"held":        "冻结",
	"captured":    "扣除",
	"released":    "解冻",
	"timed_out":   "超时解冻",
	"offset":      "抵扣欠分",
	"redated":     "改期",
	"paused":      "暂停",
	"resumed":     "恢复",
	"extended":    "延期",
	"revived":     "恢复",
	"opening":     "期初",
	"closing":     "期末",
	"desk":        "前台",
	"integration": "接口",
}
