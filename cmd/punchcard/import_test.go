package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/xpty"

	"example.com/punchcard/client/importer"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

func importingInto(t *testing.T, content string) (*Chain, machine) {
	t.Parallel()
	c := New(t, SQLite(t), Shanghai)
	office := newMachine(t, "PUNCHCARD_HQ="+c.Credentials.URL, "PUNCHCARD_TOKEN="+string(c.Credentials.Token))
	Check(t, os.WriteFile(filepath.Join(office.dir, "old.csv"), []byte(content), 0o600))
	return c, office
}

func TestImportFromPreviewToReversal(t *testing.T) {
	c, office := importingInto(t, "卡号,姓名,套餐,次,到期日\n007,\x1b[2JAnn,ten,4,03/04/2034\n008,Bo,ten,many,\n")
	const command, answered = "import old.csv --map left=次", " --date-order dmy --skip-bad fix.csv"
	for _, step := range []struct {
		flags, says string
		exit        int
	}{
		{" --commit", "row 2, column 到期日: “03/04/2034” is ambiguous", 1},
		{" --lang zh", "第 3 行，次 列：“many”不是数字。", 1},
		{" --encoding nonsense --lang zh", "无法读取这种文字编码", 1},
		{answered, "007   Ann", 0},
		{answered, "New members: 1\nNew packs and balances: 1\nThis is a preview", 0},
		{answered + " --commit", "saved to fix.csv: 1.\nImported.", 0},
		{answered, "nothing to change", 0},
		{" --date-order mdy --skip-bad other.csv --commit", "Add --replace", 1},
	} {
		output, exit := office.try(strings.Fields(command + step.flags)...)
		if !strings.Contains(output, step.says) || exit != step.exit || strings.Contains(output, "\x1b") {
			t.Fatalf("%s: exit %d, and no %q in:\n%s", step.flags, exit, step.says, output)
		}
	}
	Equal(t, c.Left("007"), 4)

	var report struct {
		importer.Report
		Findings []importer.Finding
	}
	output := office.run(strings.Fields(command + " --date-order dmy --skip-bad other.csv --reverse --commit --json")...)
	Check(t, json.Unmarshal([]byte(output), &report))
	Equal(t, fmt.Sprint(report.Committed, report.Outcomes[api.ImportRemoved], c.Left("007")), "true 1 0")
	Equal(
		t,
		report.Findings[len(report.Findings)-1],
		importer.Finding{
			Severity: importer.Bad,
			Row:      3,
			Card:     "008",
			Column:   "次",
			Cause:    "cell.not_a_number",
			Text:     "“many” is not a number.",
		},
	)
}

func TestALongImportShowsItsProgress(t *testing.T) {
	var file strings.Builder
	for card := range 3000 {
		fmt.Fprintln(&file, card+1)
	}
	_, office := importingInto(t, "card\n"+file.String())
	pty, err := xpty.NewPty(80, 24)
	Check(t, err)
	defer pty.Close()
	command := office.command("import", "old.csv", "--commit")
	Check(t, pty.Start(command))
	office.killer(command)
	var seen strings.Builder
	for lines := bufio.NewScanner(pty); !strings.Contains(seen.String(), "Imported.") && lines.Scan(); {
		seen.Write(lines.Bytes())
		if strings.Contains(seen.String(), "error") {
			t.Fatal(seen.String())
		}
	}
	Equal(t, regexp.MustCompile(`Reading.*Checking.*Writing.*/3000.*New members: 3000`).MatchString(seen.String()), true)
}

func TestAnExportImportsIntoAnEmptyHQAsItWas(t *testing.T) {
	c, office := importingInto(t, "card,name,product,left,wallet,bonus,points\n'6222021234567890,=Ann,Old pack,4,10.5,2,3\n")
	office.run("import", "old.csv", "--commit")
	duo := c.Product(api.Product{Items: []api.Item{Facials(3), {Services: []api.ServiceCode{"facial", "massage"}}}})
	c.Member("00123", "ten", "ten", c.Product(api.Product{Name: "Month", ValidDays: 30, Items: []api.Item{Facials(2)}}), duo)
	c.Member("A-1")
	Do(c, api.Redemptions, Swipe("00123", ""))
	balances := func(m machine) []string {
		m.run("export", "check")
		content, err := os.ReadFile(filepath.Join(m.dir, "check", "balances.csv"))
		Check(t, err)
		return slices.Sorted(strings.Lines(strings.ReplaceAll(string(content), " ", ""))) // an import drops a phone number's gaps
	}
	want := balances(office)
	for format, language := range map[string]string{"csv": "zh", "xlsx": "en"} {
		office.run("export", format, "--format", format, "--lang", language)
		empty := newMachine(t)
		empty.run("init", "--name", "Again", "--timezone", "Asia/Shanghai", "--currency", "CNY")
		empty.run("import", filepath.Join(office.dir, format, "balances."+format), "--commit")
		Equal(t, balances(empty), want)
		empty.says(`"packs":5`, "import", filepath.Join(office.dir, format, "balances."+format), "--json")
	}
}
