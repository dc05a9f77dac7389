package importer

import (
	"fmt"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/traditionalchinese"

	"example.com/punchcard/client/importer/cell"
	"example.com/punchcard/client/importer/table"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

func workbook(t *testing.T, sheets map[string][][]any) string {
	book := excelize.NewFile()
	for name, rows := range sheets {
		_, err := book.NewSheet(name)
		Check(t, err)
		for i, row := range rows {
			Check(t, book.SetSheetRow(name, fmt.Sprint("B", i+2), &row))
		}
	}
	content, err := book.WriteToBuffer()
	Check(t, err)
	return content.String()
}

func TestFilesAsPeopleSaveThemReadAsACleanOne(t *testing.T) {
	c := New(t, SQLite(t), Shanghai)
	understood := func(plan *Plan) []Row {
		for i := range plan.FirstRows {
			plan.FirstRows[i].Number = 0
			plan.FirstRows[i].NotAPack = ""
		}
		return plan.FirstRows
	}
	clean := preview(c, export, Options{})
	Equal(t, clean.Totals, exportTotals)
	for name, content := range map[string]string{
		"a report": `会员资产明细
导出时间：2027-01-15,门店：全部

序号,会员卡号,会员信息,,套餐,,,,,,,资产,,
,,会员姓名,联系电话,套餐名称,适用项目,购买次数,剩余次数(次),实收金额（元）,有效期,开卡门店,本金余额,赠送金,可用积分
1,="0042",陈小美,139-0000-1111,补水12次,深层补水,12次,9次,"￥2,400.00",2033-08-28 至 2034-08-27,South Gate,"1,080.25元",50,300
2,7700000010	,Ann Lee,无,Year pass,Facial｜Massage,不限,不限,3650,2027年12月31日,East,-,,
小计,,,,,,,9,6050,,,,,
,,会员姓名,联系电话,套餐名称,适用项目,购买次数,剩余次数(次),实收金额（元）,有效期,开卡门店,本金余额,赠送金,可用积分
3,'0042,陈小美,13900001111,10 facials,Facial,10,0,900,永久,East,,,
,,,,,,,,,,,,,
4,V-9,周杰,13900002222,储值卡,,0,0,,,West,88,,
合计,,,,,,,9,6950,,,1168.25,50,300
制表人：小王
`,
		"European": "\ufeffsep=;\r" + `Points;Bonus;Balance;Store;Valid until;Price paid;Used;Sessions purchased;Treatment;Package;Mobile;Client;Card No.
300;50,00;1.080,25;South Gate;27.08.2034;2.400;3;12;深层补水;补水12次;13900001111;陈小美;0042
;;;East;31.12.2027;3.650;;unlimited;Facial|Massage;Year pass;;Ann Lee;7700000010
;;;East;never;900;10;10;Facial;10 facials;13900001111;陈小美;0042
;;88;West;;;;;;;13900002222;周杰;V-9`,
		"a workbook": workbook(t, map[string][][]any{"Notes": {{"Read me"}}, "Data": {
			{"卡号", "姓名", "手机", "卡项", "项目", "总次数", "剩余次数", "实付金额", "有效期至", "售卡门店", "储值余额", "赠送余额", "积分"},
			{"0042", "陈小美", 13900001111, "补水12次", "深层补水", 12, 9, 2400, 49183, "South Gate", 1080.2500000000002, 50, 300},
			{7700000010, "Ann Lee", nil, "Year pass", "Facial|Massage", "不限", "不限", 3650, "2027/12/31", "East"},
			{"0042", "陈小美", "13900001111", "10 facials", "Facial", 10, 0, 900, nil, "East"},
			{"V-9", "周杰", 13900002222, nil, nil, nil, nil, nil, nil, "West", 88},
		}}),
	} {
		t.Run(name, func(t *testing.T) {
			plan := preview(c, content, Options{})
			Equal(t, found(t, plan, Bad), nil)
			Equal(t, understood(plan), understood(clean))
			Equal(t, plan.Totals, clean.Totals)
			Equal(t, strings.Contains(fmt.Sprint(found(t, plan, Note)), "disagree"), false)
		})
	}
	big5, err := traditionalchinese.Big5.NewEncoder().String("會員卡號\t姓\t名\t療程名稱\t剩餘堂數\t到期日\n0042\t陳\t小美\t臉部保養\t9堂\t123/08/27\n")
	Check(t, err)
	Equal(t, preview(c, big5, Options{}).FirstRows,
		[]Row{{Number: 2, Card: "0042", Name: "陳小美", Product: "臉部保養", Left: new(api.Visits(9)), LastDay: "2034-08-27"}})
}

func TestEveryFaultOfEveryRowIsReported(t *testing.T) {
	plan := preview(New(t, SQLite(t), Shanghai), `card,name,product,total,left,used,paid,expires,wallet,status,notes
1,Ann,P,10,11,,,,,,
6.2E+18,Bo,P,ten,1,,-5,03/04/2034,,,

,Cy,P,10,1,,,,,,
4,Di,P,10,1,,,,5,,
5,Ed,P,10,,,,,,,
4,Fay,P,10,1,,,,6,,
6,Gil,P,10,1,2,,,,,
7,Hal,P,10,unlimited,,,,,,
8,Ivy,P,10,1,,1,500,,,,
9,Jo,P,10,1,,,,,已退卡,
010,Kim,P,10,1,,,,,,
10,Kim,P,10,1,,,,,,
11,Lu,P,10,1,,,,,,"dry skin
12,Mo,P,10,1,,,,,,
`, Options{})
	Equal(t, found(t, plan, Bad), []string{
		"2 left row.more_left_than_sold",
		"3 card cell.damaged_card", "3 total cell.not_a_number", "3 paid cell.negative", "3 expires cell.ambiguous_date",
		"5 card cell.no_card", "7 left row.no_visits", "8 name row.disagrees", "8 wallet row.disagrees", "9 left row.visits_disagree",
		"10 left row.counted_and_unlimited", "11  row.too_wide", "12 status row.ended", "14 card row.zeros_differ", "15  row.open_quote",
	})
	Equal(t, plan.BadRows, 11)
	Equal(t, plan.SkippedRows, 12)
	Equal(t, plan.Totals.Members, 1)
}

func TestWhatIsMissingIsUnknownAndSaidToBe(t *testing.T) {
	c := New(t, SQLite(t), Shanghai)
	plan := preview(c, "card,left,wallet\n1,4,10\n1,3,10\nTotal,7,20\n", Options{})
	Equal(t, plan.Totals, Totals{Members: 1, Packs: 2, VisitsLeft: 7, Wallet: 10_00, PaidUnknown: 2, TotalUnknown: 2, BranchUnknown: 2})
	Equal(t, found(t, plan, Note),
		[]string{"0  note.paid_unknown", "0  note.total_unknown", "0  note.branch_unknown", "4 wallet note.totals_disagree"})
	Equal(t, found(t, preview(c, "card\n1\n", Options{}), Note), []string{"0  note.no_packs"})
}

func TestWhatAnImportDoesNotBringIsNeverPassedOverInSilence(t *testing.T) {
	plan := preview(New(t, SQLite(t), Shanghai), `卡号,卡类型,总次数,剩余次数,实付,门店,余额,剩余金额,状态
1,钻石卡,,,,East,0,,正常
2,钻石卡,0,0,,East,5,,已挂失
3,年卡,,,3000,East,5,,
4,年卡,0,0,3000,East,,,
5,十次卡,0,0,0,East,,,
`, Options{})
	Equal(t, found(t, plan, Bad), []string{"4 剩余次数 row.no_visits", "5 剩余次数 row.no_visits"})
	Equal(
		t, found(t, plan, Note),
		[]string{"0  note.column_left_out", "0  note.total_unknown", "2 卡类型 note.not_a_pack", "3 状态 note.stopped"},
	)
}

func TestTheCatalogueIsUsedWhereItFits(t *testing.T) {
	c := New(t, SQLite(t), Shanghai)
	Equal(t, preview(c, export, Options{}).Additions, Additions{
		[]*api.Branch{{Code: "South-Gate", Name: "South Gate"}},
		[]*api.Service{{Code: "深层补水", Name: "深层补水", Price: 200_00}},
		[]*api.Product{
			{
				Code:    "补水12次",
				Name:    "补水12次",
				Price:   2400_00,
				Retired: true,
				Items:   []api.Item{{Services: []api.ServiceCode{"深层补水"}, Visits: 12}},
			},
			{
				Code:    "Year-pass",
				Name:    "Year pass",
				Price:   3650_00,
				Retired: true,
				Items:   []api.Item{{Services: []api.ServiceCode{"facial", "massage"}}},
			},
		},
	})
	Equal(t, preview(c, "card,product,left,branch\n1,TEN,3,east\n2,10Facials,3,WEST.\n", Options{}).Additions, newReport().Additions)
	Do(c, api.Services, api.Service{Code: "s1", Name: "Scrub"})
	Equal(t, preview(c, "card,product,service,left\n1,P,s1,3\n1,P,Scrub,3\n", Options{}).Totals.Packs, 2)
	c.Product(api.Product{Name: "Duo", Items: []api.Item{Facials(5), {Services: []api.ServiceCode{"massage"}, Visits: 2}}})
	plan := preview(c, "card,product,service,left\n1,Duo,massage,1\n2,Duo,,1\n1,Duo,facial,5\n3,Duo,massage,2\n", Options{})
	Equal(t, plan.Additions, newReport().Additions)
	Equal(t, plan.Totals.Packs, 2)
	Equal(t, found(t, plan, Bad), []string{"3 service row.which_service"})
}

func TestFaultsOfTheWholeFile(t *testing.T) {
	c := New(t, SQLite(t), Shanghai)
	members := [][]any{{"card", "name"}, {1, "Ann"}}
	twoSheets := workbook(t, map[string][][]any{"A": members, "B": members})
	var notes strings.Builder
	for i := range maxAdditions {
		fmt.Fprintf(&notes, "%d,note %d,1\n", i, i)
	}
	for _, test := range []struct {
		cause, content string
		options        Options
	}{
		{"<nil>", "标题\n代号,叫法\n1,Ann\n", Options{Mapping: Mapping{Card: "A", Name: "叫法"}}},
		{"<nil>", twoSheets, Options{Sheet: "b"}},
		{"file.no_header", "代号,叫法\n1,Ann\n", Options{}},
		{"file.no_header", "1,Ann\n2,Bo\n", Options{Mapping: Mapping{Card: "A"}}},
		{"file.no_rows", "card,name\n,\n", Options{}},
		{"file.column_twice", "card,balance,Balance\n1,2,3\n", Options{}},
		{"file.unknown_field", export, Options{Mapping: Mapping{"visits": "left"}}},
		{"file.unknown_column", export, Options{Mapping: Mapping{Left: "余次"}}},
		{"file.several_sheets", twoSheets, Options{}},
		{"file.unknown_sheet", twoSheets, Options{Sheet: "C"}},
		{"file.too_many_rows", "card\n" + strings.Repeat("1\n", table.MaxRows+1), Options{}},
		{"file.too_many_rows_of_card", "card\n" + strings.Repeat("1\n", api.MaxOpeningPacks+1), Options{}},
		{"file.too_many_additions", "card,product,left\n" + notes.String(), Options{}},
	} {
		plan, err := Preview(t.Context(), c.Owner, saved(t, test.content), test.options)
		Equal(t, causeOf(err), test.cause)
		if err == nil {
			Equal(t, plan.Totals.Members, 1)
			plan.Close()
		}
	}
}

func FuzzRows(f *testing.F) {
	lines := strings.Split(export, "\n")
	for _, line := range lines {
		f.Add(line + ",3")
	}
	h := readHeader(1, strings.Split(lines[0]+",used", ","), nil)
	f.Fuzz(func(t *testing.T, line string) {
		l := layout{header: h, numbers: cell.Numbers{Currency: "CNY"}}
		cells := strings.Split(line, ",")
		l.see(cells)
		row, faults := l.parse(table.Row{Number: 2, Cells: cells})
		if len(faults) > 0 {
			Equal(t, strings.HasPrefix(causeOf(faults[0].cause), "cell.") || strings.HasPrefix(causeOf(faults[0].cause), "row."), true)
			return
		}
		Equal(t, row.Left == nil, row.Product == "" || row.Unlimited)
		m := member{rows: []Row{row}}
		m.assemble(h, newCatalogue(api.Catalogue{}))
		Check(t, api.Import{Members: []api.Opening{m.Opening}}.Check())
	})
}

// FuzzFiles also finds any row that passes here and that HQ would call invalid.
// HQ's coverage varies from run to run, so give it -fuzzminimizetime 0.
func FuzzFiles(f *testing.F) {
	f.Add(export)
	f.Add("卡号;余次;已用;有效期\r1;2;3;03/04/35\r合计;2\r\"")
	c := New(f, SQLite(f), Shanghai)
	f.Fuzz(func(t *testing.T, content string) {
		plan, err := Preview(t.Context(), c.Owner, saved(t, content), Options{})
		if err != nil {
			Equal(t, causeOf(err)[:5], "file.")
			return
		}
		defer plan.Close()
		Equal(t, len(found(t, plan, Bad)) >= plan.BadRows, true)
		Equal(t, plan.Totals.Members > 0, plan.SkippedRows < plan.Rows)
	})
}
