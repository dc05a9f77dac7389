package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

func officeOf(t *testing.T, c *Chain) machine {
	return newMachine(t, "PUNCHCARD_HQ="+c.Credentials.URL, "PUNCHCARD_TOKEN="+string(c.Credentials.Token))
}

const hostile = `=HYPERLINK("x","张")`

// trading has some of everything that a balances file can hold.
func trading(t *testing.T) *Chain {
	c := New(t, SQLite(t), Shanghai)
	east := api.Where{Branch: "east"}
	both := []api.ServiceCode{"facial", "massage"}
	c.Member("007", "ten", "ten", c.Product(api.Product{Name: "Month", ValidMonths: 1, Items: []api.Item{{Services: both}}}))
	Do(c, api.Members, api.NewMember{Card: "6200000000000000018", Name: hostile})
	c.Sell("6200000000000000018", c.Product(api.Product{Name: "Mixed", ValidDays: 90, Items: []api.Item{
		{Services: both[:1], Visits: 3, Bonus: 1}, {Services: both[1:], Visits: 2},
	}}))
	Do(c, api.Members, api.NewMember{Card: "9", Name: "Nothing"})
	Do(c, api.Redemptions, Swipe("6200000000000000018", "0012"))
	Do(c, api.TopUps, api.TopUp{Who: api.Who{Card: "007"}, Where: east, Cash: 200_50, Bonus: new(api.Money(20_00))})
	Do(c, api.Earnings, api.Earn{Who: api.Who{Card: "007"}, Where: east, Points: 35})
	return c
}

func owed(c *Chain) []api.Cell {
	rows := Ask(c, api.GetReport, api.ReportQuery{Name: "liability"}).Rows
	return rows[len(rows)-1]
}

func TestExportedBalancesImportWithTheSameTotals(t *testing.T) {
	t.Parallel()
	c := trading(t)
	office := officeOf(t, c)
	for _, flags := range [][2]string{{"csv", "en"}, {"xlsx", "zh"}} {
		dir := filepath.Join(office.dir, flags[0])
		office.says("balances."+flags[0]+": 7 rows", "export", dir, "--format", flags[0], "--lang", flags[1])
		files, err := os.ReadDir(dir)
		Check(t, err)
		Equal(t, len(files), len(api.Exports))

		other := New(t, SQLite(t), Shanghai)
		officeOf(t, other).run("import", filepath.Join(dir, "balances."+flags[0]), "--commit")
		Equal(t, owed(other), owed(c))
		Equal(t, Ask(other, api.GetCard, api.CardQuery{Number: "6200000000000000018"}).Name, hostile)
	}
}

func TestFilesKeepNumbersAndNamesAsText(t *testing.T) {
	t.Parallel()
	office := officeOf(t, trading(t))
	office.run("report", "redemptions", "--lang", "zh", "-o", "day.csv")
	text, err := os.ReadFile(filepath.Join(office.dir, "day.csv"))
	Check(t, err)
	for _, want := range []string{"\ufeff营业日,", `,"=""6200000000000000018""","'=HYPERLINK(""x"",""张"")",Facial,1,3,176.47,`, `"=""0012"""`, "\r\n"} {
		if !strings.Contains(string(text), want) {
			t.Errorf("no %q in %q", want, text)
		}
	}
	office.run("report", "redemptions", "-o", "day.xlsx")
	book, err := excelize.OpenFile(filepath.Join(office.dir, "day.xlsx"))
	Check(t, err)
	defer book.Close()
	rows, err := book.GetRows("Redemptions")
	Check(t, err)
	formula, err := book.GetCellFormula("Redemptions", "E2")
	Check(t, err)
	Equal(t, append(rows[1][3:9], formula), []string{"6200000000000000018", hostile, "Facial", "1", "3", "176.47", ""})
	office.says("must end in .csv or .xlsx", "report", "staff", "-o", "day.pdf")
}

func TestTheManagersCommands(t *testing.T) {
	t.Parallel()
	office := officeOf(t, trading(t))
	for _, step := range [][2]string{
		{"close-day east 2027-01-15", "Sales 4000.00, top-ups 200.50, refunds 0.00"},
		{"close-day east 2027-01-15", "Not closed"},
		{"close-day east 2027-01-15 --cash 4200", "Cash counted 4200.00, expected 4200.50, difference -0.50"},
		{"close-day east 2027-01-15 --cash 4200.50", "already"},
		{"close-day east 15.1.2027", "day is not valid"},
		{"report closes --json", `"rows":[["2027-01-15","East",400000,20050,0,1,420050,420000,-50,"",""]]`},
		{"report liability --lang zh", "25   2823.53     1000.00    200.50   4024.03     20.00    35"},
		{"report statement --card 007", "220.50"},
		{"report statement", "card is required"},
		{"repair --lot 1 --reason x", "nothing here"},
	} {
		office.says(step[1], strings.Fields(step[0])...)
	}
}
