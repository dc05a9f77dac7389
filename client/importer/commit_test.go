package importer

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

type outcomes = map[api.ImportOutcome]int

func withChain(t *testing.T, test func(c *Chain)) {
	OnBothEngines(t, func(t *testing.T, database string) { test(New(t, database, Shanghai)) })
}

func operations(c *Chain) int { return len(Ask(c, api.GetEvents, api.After{}).Items) }

func hydrate(c *Chain) api.Redemption {
	swipe := Swipe("0042", api.Order(client.NewKey()))
	swipe.Service = "深层补水"
	return Do(c, api.Redemptions, swipe)
}

func TestAnImportOpensBalancesThatCanBeUsed(t *testing.T) {
	withChain(t, func(c *Chain) {
		before := operations(c)
		plan := preview(c, export, Options{})
		Equal(c, operations(c), before)
		Check(c, plan.Commit(""))
		Equal(c, plan.NewMembers, 3)
		Equal(c, plan.Outcomes[api.ImportAdded], 6)

		chen := cardOf(c, "0042")
		Equal(c, chen.Name, "陈小美")
		Equal(c, chen.Phone, "13900001111")
		Equal(c, chen.Wallet.Cash, 1080_25)
		Equal(c, chen.Wallet.Bonus, 50_00)
		Equal(c, chen.Points.Available, 300)
		Equal(c, chen.Packs[0].LastDay, "2034-08-27")
		Equal(c, c.Left("0042"), 9)
		Equal(c, chen.Packs[1].Product, "ten")
		Equal(c, Ask(c, api.GetMembers, api.MemberQuery{Text: "cxm"}).Items[0].Number, "0042")
		Equal(c, *hydrate(c).Remaining, 8)
		Equal(c, c.Redemptions("2027-01-15")[0].Value, 200_00)
		Equal(c, Ask(c, api.GetPackQuote, api.PackQuoteQuery{Pack: chen.Packs[0].ID, Cause: api.ShopsCause}).Amount, 1600_00)
		Equal(c, Do(c, api.Redemptions, Swipe("7700000010", "")).Remaining, nil)

		before = operations(c)
		rows := strings.Split(export, "\n")
		resaved := strings.ReplaceAll(strings.Join([]string{rows[0], rows[4], rows[3], rows[2], rows[1]}, "\r\n"), ",", "\t")
		Equal(c, commit(c, resaved, Options{Replace: true}).Outcomes, outcomes{})
		Equal(c, operations(c), before)
		Equal(c, c.Left("0042"), 8)
	})
}

func TestAFresherExportShowsItsDifferences(t *testing.T) {
	withChain(t, func(c *Chain) {
		commit(c, export, Options{})
		Do(c, api.Reversals, api.Reverse{Operation: hydrate(c).ID, Reason: "rehearsal"})
		Do(c, api.Redemptions, Swipe("7700000010", ""))
		fresher := strings.NewReplacer(",12,9,", ",12,6,", "2027-12-31", "2028-01-31", ",88,,", ",0,,7", "10 facials,Facial,10,0", "Neck,Massage,5,5").
			Replace(export) +
			"V-10,New,,,,,,,,,,,\n"

		plan := preview(c, fresher, Options{})
		Equal(c, found(c, plan, Difference), []string{"2  change.differs", "2  change.absent", "3  change.used_since", "5  change.differs"})
		for finding, err := range plan.Findings() {
			Check(c, err)
			Equal(c, finding.Text, "Card 0042, 补水12次: was imported as [深层补水 9 of 12, paid 2400.00, 2034-08-27, South-Gate]; "+
				"the file says [深层补水 6 of 12, paid 2400.00, 2034-08-27, South-Gate].")
			break
		}
		before := operations(c)
		Equal(c, causeOf(plan.Commit("")), "stop.differs")
		Equal(c, operations(c), before)

		plan = commit(c, fresher, Options{Replace: true})
		Equal(c, plan.Outcomes, outcomes{api.ImportAdded: 2, api.ImportReplaced: 1, api.ImportRemoved: 2, api.ImportUsedSince: 1})
		Equal(c, c.Left("0042"), 11)
		Equal(c, len(cardOf(c, "0042").Packs), 2)
		Equal(c, cardOf(c, "V-9").Wallet.Cash, 0)
		Equal(c, cardOf(c, "V-9").Points.Total, 7)
		Equal(c, cardOf(c, "7700000010").Packs[0].LastDay, "2027-12-31")
		Equal(c, commit(c, fresher, Options{}).Outcomes, outcomes{api.ImportUsedSince: 1})
	})
}

func TestAMemberWhomAFresherExportDropsIsShown(t *testing.T) {
	withChain(t, func(c *Chain) {
		commit(c, export, Options{})
		Do(c, api.Cards, api.NewCard{OnCard: api.OnCard{Card: "0042", Reason: "a second card"}})
		without, _, _ := strings.Cut(export, "V-9")
		Equal(c, found(c, commit(c, without, Options{Replace: true}), Difference), []string{"0  change.unmentioned"})
		Equal(c, cardOf(c, "V-9").Wallet.Cash, 88_00)
		Equal(c, found(c, preview(c, "card,wallet\nV-9,88\n", Options{}), Difference), nil)

		Equal(c, commit(c, without+"V-9", Options{Replace: true}).Outcomes, outcomes{api.ImportRemoved: 1})
		Equal(c, found(c, preview(c, without, Options{}), Difference), nil)
	})
}

func TestWhatWasUnknownCanBeSuppliedAfterUse(t *testing.T) {
	withChain(t, func(c *Chain) {
		const sparse = "card,product,service,left,expires\n0042,补水12次,深层补水,9,2034-08-27\n0042,10 facials,Facial,0,\n"
		commit(c, sparse, Options{})
		hydrate(c)
		quote := api.PackQuoteQuery{Pack: cardOf(c, "0042").Packs[0].ID, Cause: api.ShopsCause}
		_, err := client.Ask(c.Context(), c.Owner, api.GetPackQuote, quote)
		Problem(c, err, api.PriceUnknown)

		plan := commit(c, export, Options{})
		Equal(c, plan.Outcomes[api.ImportCompleted], 2)
		Equal(c, plan.NewDetails, 1)
		Equal(c, c.Left("0042"), 8)
		Equal(c, Ask(c, api.GetMembers, api.MemberQuery{Text: "13900001111"}).Items[0].Name, "陈小美")
		Equal(c, Ask(c, api.GetPackQuote, quote).Amount, 1600_00)
		for _, file := range []string{export, sparse} {
			Equal(c, commit(c, file, Options{Replace: true}).Outcomes, outcomes{})
		}
		Do(c, api.Reversals, api.Reverse{Operation: plan.Operations[0], Reason: "wrong file"})
		Equal(c, Ask(c, api.GetPackQuote, quote).Amount, 1600_00)
		Equal(c, cardOf(c, "0042").Wallet.Cash, 0)
	})
}

func TestAnImportCanBeTakenBackAndMadeAgain(t *testing.T) {
	withChain(t, func(c *Chain) {
		commit(c, export, Options{})
		hydrate(c)
		Equal(
			c,
			commit(c, export+"404,Nobody,,,,,,,,,5,,\n", Options{Reverse: true}).Outcomes,
			outcomes{api.ImportRemoved: 5, api.ImportUsedSince: 1},
		)
		chen := cardOf(c, "0042")
		Equal(c, len(chen.Packs), 1)
		Equal(c, chen.Wallet.Cash, 0)
		Equal(c, chen.Points.Total, 0)
		Equal(c, len(cardOf(c, "7700000010").Packs), 0)

		again := commit(c, export, Options{})
		Equal(c, again.Outcomes, outcomes{api.ImportAdded: 5})
		Do(c, api.Reversals, api.Reverse{Operation: again.Operations[0], Reason: "wrong file"})
		Equal(c, cardOf(c, "0042"), chen)
		Equal(c, commit(c, export, Options{}).Outcomes, outcomes{api.ImportAdded: 5})
	})
}

func TestAFileThatLostItsZerosOrMeetsAStrangerIsRefused(t *testing.T) {
	withChain(t, func(c *Chain) {
		c.Member("7700000010")
		c.Member("5", "ten")
		Equal(c, found(c, preview(c, export, Options{}), Bad), []string{"3 card refusal.card_taken"})
		plan := commit(c, "card,name,product,left\n5,张 三,ten,2\n007,Bo,ten,2\n07,Cy,ten,3\n", Options{})
		Equal(c, found(c, plan, Note)[3:], []string{"2  note.holds_more"})
		Equal(c, c.Left("5"), 12)
		Equal(c, c.Left("007"), 2)
		Equal(c, c.Left("07"), 3)
		Equal(c, found(c, preview(c, "card,name,product,left\n7,Bo,ten,2\n", Options{}), Bad), []string{"2 card refusal.zeros_lost"})
	})
}

func TestABalancesFileKeepsItsPacksOfSeveralItems(t *testing.T) {
	withChain(t, func(c *Chain) {
		const duo = `"=""007""",,,Duo,Scrub,5,5,500.00,2034-08-27,East,,,
"=""007""",,,Duo,Wax|Tint,不限,不限,,2034-08-27,East,,,
`
		const balances = "\ufeff卡号,姓名,手机,卡项,项目,总次数,剩余次数,实付金额,有效期至,售卡门店,储值余额,赠送余额,积分\n" +
			`"=""007""",'@Bo,'+852 9123 4567,'-Old,Scrub,,0,90.00,,,10.00,2.00,3` + "\n" + duo + duo
		Equal(c, commit(c, balances, Options{}).Totals, Totals{
			Members: 1, Packs: 3, VisitsLeft: 10, Paid: 1090_00, Wallet: 10_00, Bonus: 2_00, Points: 3,
			PaidUnknown: 2, TotalUnknown: 1, BranchUnknown: 1,
		})
		bo := cardOf(c, "007")
		Equal(c, bo.Name, "@Bo")
		Equal(c, bo.Phone, "+85291234567")
		Equal(c, bo.Packs[0].Name, "-Old")
		Equal(c, len(bo.Packs[1].Items), 2)
		Equal(c, len(bo.Packs[2].Items), 2)
		Equal(c, commit(c, balances, Options{}).Outcomes, outcomes{})
	})
}

func TestSkippedRowsAreSavedToBeFixed(t *testing.T) {
	c := New(t, SQLite(t), Shanghai)
	const content = "card;name;left;paid;expires\n001;=Ann;x;1.500;03/04/2034\n002;Bo;1;2,50;25/04/2034\n001;=Ann;2;;\n6.2E+18;Cy;1;;\n"
	plan := preview(c, content, Options{})
	fix := filepath.Join(t.TempDir(), "fix.csv")
	before := operations(c)
	Equal(t, causeOf(plan.Commit("")), "stop.bad_rows")
	Equal(t, causeOf(plan.Commit(saved(t, "mine"))), "stop.cannot_save")
	Equal(t, operations(c), before)
	Check(t, plan.Commit(fix))
	Equal(t, plan.NewMembers, 1)

	skipped, err := os.ReadFile(fix)
	Check(t, err)
	Equal(t, strings.Split(string(skipped), "\n")[:3], []string{
		"\ufeffcard,name,left,paid,expires,Row in the export,Why it was skipped",
		`"=""001""",'=Ann,x,1500.00,2034-04-03,2,“x” is not a number.`,
		`"=""001""",'=Ann,2,,,4,Another row of this card is bad.`,
	})
	Equal(t, found(t, preview(c, string(skipped), Options{}), Bad), []string{"2 left cell.not_a_number", "4 card cell.damaged_card"})
	commit(c, strings.NewReplacer(",x,", ",5,", "\n6.2E+18", "\n003").Replace(string(skipped)), Options{})
	Equal(t, cardOf(c, "001").Name, "=Ann")
	Equal(t, c.Left("001"), 7)
	Equal(t, c.Left("003"), 1)
}

// manyRows gives each member two rows, half the file apart.
func manyRows(rows int) string {
	var file strings.Builder
	file.WriteString("卡号,姓名,手机,卡项,项目,总次数,剩余次数,实付金额,有效期至,售卡门店,储值余额,积分\n")
	for i := range rows {
		member := i % (rows / 2)
		fmt.Fprintf(&file, "%08d,张%c,139%08[1]d,卡项%[3]d,项目%[3]d,10,%d,1500.00,2034-08-27,门店%d,20.50,3\n",
			member, rune('一'+member%3000), i%7, i%11, member%3)
	}
	return file.String()
}

func TestImportingAgainAfterACrashDoesTheRest(t *testing.T) {
	withChain(t, func(c *Chain) {
		line := c.Line()
		file := manyRows(1400)
		var imports atomic.Int32
		line.Break(func(w http.ResponseWriter, r *http.Request, hq http.Handler) {
			if r.URL.Path == api.Imports.Kind.Path() && imports.Add(1) > 1 {
				LoseReplies(w, r, hq)
			} else {
				hq.ServeHTTP(w, r)
			}
		})
		through, err := api.ParseCode(line.Code("east"))
		Check(c, err)
		through.Token = c.Credentials.Token
		plan, err := Preview(c.Context(), client.New(through), saved(c, file), Options{})
		Check(c, err)
		defer plan.Close()
		Equal(c, causeOf(plan.Commit("")), "stop.interrupted")

		rest := commit(c, file, Options{})
		Equal(c, 0 < rest.NewMembers && rest.NewMembers < 700-plan.NewMembers, true)
		var left api.Visits
		for member := range 700 {
			left += c.Left(api.CardNumber(fmt.Sprintf("%08d", member)))
		}
		Equal(c, left, rest.Totals.VisitsLeft)
	})
}

func BenchmarkImport(b *testing.B) {
	for _, rows := range []int{2000, 100_000} {
		b.Run(fmt.Sprint(rows), func(b *testing.B) {
			file := manyRows(rows)
			for b.Loop() {
				b.StopTimer()
				c := New(b, SQLite(b), Shanghai)
				b.StartTimer()
				Equal(b, commit(c, file, Options{}).NewMembers, rows/2)
			}
			b.ReportMetric(float64(rows*b.N)/b.Elapsed().Seconds(), "rows/s")
		})
	}
}
