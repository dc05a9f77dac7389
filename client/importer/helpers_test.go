package importer

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"example.com/punchcard/client/importer/wording"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

func TestMain(m *testing.M) { Main(m) }

// export has a member whose rows are apart, a pass, a pack that is used up, and a wallet alone.
const export = `card,name,phone,product,service,total,left,paid,expires,branch,wallet,bonus,points
0042,陈小美,13900001111,补水12次,深层补水,12,9,2400.00,2034-08-27,South Gate,1080.25,50,300
7700000010,Ann Lee,,Year pass,Facial|Massage,unlimited,unlimited,3650,2027-12-31,East,,,
0042,陈小美,13900001111,10 facials,Facial,10,0,900,,East,,,
V-9,周杰,13900002222,,,,,,,West,88,,
`

var exportTotals = Totals{Members: 3, Packs: 3, VisitsLeft: 9, Paid: 6950_00, Wallet: 1168_25, Bonus: 50_00, Points: 300}

func saved(t testing.TB, content string) string {
	path := filepath.Join(t.TempDir(), "export.csv")
	Check(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func preview(c *Chain, content string, options Options) *Plan {
	c.Helper()
	plan, err := Preview(c.Context(), c.Owner, saved(c, content), options)
	Check(c, err)
	c.Cleanup(plan.Close)
	return plan
}

func commit(c *Chain, content string, options Options) *Plan {
	c.Helper()
	plan := preview(c, content, options)
	Check(c, plan.Commit(""))
	return plan
}

// found lists a plan's findings of one severity.
func found(t testing.TB, plan *Plan, severity Severity) (findings []string) {
	for finding, err := range plan.Findings() {
		Check(t, err)
		if finding.Severity == severity {
			findings = append(findings, fmt.Sprint(finding.Row, " ", finding.Column, " ", finding.Cause))
		}
	}
	return findings
}

func causeOf(err error) string {
	if message, is := errors.AsType[*wording.Message](err); is {
		return message.ID
	}
	return fmt.Sprint(err)
}

func cardOf(c *Chain, number api.CardNumber) api.Card {
	c.Helper()
	return Ask(c, api.GetCard, api.CardQuery{Number: number})
}
