package tui_test

import (
	"os"
	"path/filepath"
	"testing"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

func (p *person) switchToOwner() {
	p.hq.Hire("oli", api.Owner)
	p.sync()
	p.press(tea.KeyF7)
	p.signIn(2)
}

// inSetUp has the owner in one section of the set-up.
func inSetUp(t *testing.T, section string) *person {
	p := atTheCounter(t)
	p.switchToOwner()
	p.menu("Set up the chain")
	p.pick(section)
	p.answered()
	return p
}

func (p *person) saved() api.Catalogue {
	p.hq.Helper()
	p.see(p.T("owner.saved"))
	p.answered()
	return Ask(p.hq, api.GetCatalogue, api.Nothing{})
}

func TestOnlyTheOwnerIsOfferedTheSetUp(t *testing.T) {
	p := atTheCounter(t)
	p.switchToManager()
	p.press(tea.KeyF2)
	p.lacks("Set up")
}

func TestTheOwnerAddsAndEditsServicesAndBranches(t *testing.T) {
	p := inSetUp(t, "Services")
	p.press(tea.KeyF3)
	p.say("facial\rNails\r")
	p.see("Type the amount")
	p.say("88")
	p.see("Something else has this code")
	p.press(down)
	p.say("2\r\r")
	Equal(t, p.saved().Services[2], api.Service{Code: "facial2", Name: "Nails", Price: 88_00})
	p.press(enter)
	p.say("\r160")
	Equal(t, p.saved().Services[0], api.Service{Code: "facial", Name: "Facial", Price: 160_00})
	p.press(esc)
	p.pick("Branches")
	p.press(tea.KeyF3)
	p.say("north\r城北店")
	Equal(t, p.saved().Branches[2], api.Branch{Code: "north", Name: "城北店"})
}

func TestEveryTermOfAProductIsSetAndNoEmptyFieldMeansUnlimited(t *testing.T) {
	p := inSetUp(t, "Packs")
	p.press(tea.KeyF3)
	p.say("mix\rMix\r2000")
	p.press(right, enter, enter)
	p.see("from 1 to 1200")
	p.say("6")
	p.press(right, enter, right, enter, enter, down, space, enter, enter)
	p.press(enter, space, down, space, enter, enter, enter, enter)
	p.see("from 1 to 1000000")
	p.say("10\r2\t\t3")
	p.press(right, enter, enter)
	p.see("from 1 to 1000000")
	p.say("1\r\r")
	p.press(tea.KeyF4, enter, down, space, enter, enter, left, enter, enter, enter, right)
	p.say("\r4")
	p.see("Massage Unlimited (4 a month)", "not saved yet")
	p.press(enter)
	want := api.Product{
		Code: "mix", Name: "Mix", Price: 2000_00, ValidMonths: 6, FromFirstUse: true, Branches: api.BranchList{"west"},
		Items: []api.Item{
			{
				Services: []api.ServiceCode{"facial", "massage"}, Visits: 10, Bonus: 2,
				Costs: map[api.ServiceCode]api.Visits{"massage": 3}, Limits: []api.Limit{{Per: api.PerDay, Max: 1}},
			},
			{Services: []api.ServiceCode{"massage"}, Limits: []api.Limit{{Per: api.PerMonth, Max: 4}}},
		},
	}
	stored := func() api.Product {
		product, _ := api.Find(p.saved().Products, want.Code)
		product.Version = 0
		return product
	}
	Equal(t, stored(), want)

	p.pick("Mix")
	p.press(tea.KeyF5, enter, enter, enter, enter, enter, enter, enter, enter, tea.KeyF3, up, right, enter, enter)
	want.Retired = true
	Equal(t, stored(), want)
}

func TestTheOwnerAddsGoodsAndCoupons(t *testing.T) {
	p := inSetUp(t, "Goods")
	p.press(tea.KeyF3)
	p.say("mask\rMask\r9.9")
	p.swipe(barcode + "\r")
	p.press(right)
	p.say("\r1")
	p.press(right)
	p.say("\r2027-01-16 10:00\r")
	from := *At("2027-01-16T10:00:00+08:00")
	Equal(t, p.saved().Goods, []api.Goods{{Code: "mask", Name: "Mask", Price: 9_90, Barcode: barcode, PerMember: 1, SellFrom: from}})
	p.press(esc)
	p.pick("Coupons")
	p.press(tea.KeyF3)
	p.say("ten\rTen off")
	p.press(right)
	p.say("\r10\r0\r50\r\r\r2027-02-01\r\r")
	batch := api.Batch{Code: "ten", Name: "Ten off", Percent: 10, Total: 50, PerMember: 1, StartsOn: today, EndsOn: "2027-02-01"}
	Equal(t, p.saved().Batches, []api.Batch{batch})
	p.pick("Ten off")
	p.say("80")
	p.press(right, enter)
	batch.Total = 80
	batch.Stopped = true
	Equal(t, p.saved().Batches, []api.Batch{batch})
}

func TestTheOwnerSetsWalletsAndPointsWithoutLosingEither(t *testing.T) {
	p := inSetUp(t, "Wallets")
	p.see("Bonus tier 1")
	p.press(right, enter, right)
	p.say("\r5000")
	p.press(right)
	p.say("\r1000\r100\r")
	before := p.saved().Settings
	p.press(down, enter)
	p.see("Sales earn points")
	p.press(right)
	p.say("\r10\r\r")
	Equal(t, p.saved().Settings, api.Settings{
		IdleLockMinutes: before.IdleLockMinutes, Wallets: true, WalletCap: 5000_00,
		BonusTiers: []api.Tier{{From: 1000_00, Bonus: 100_00}}, PointsPer: 10_00,
	})
}

func TestTheOwnerHiresACashierWhoCanThenSignIn(t *testing.T) {
	p := inSetUp(t, "Staff")
	p.press(tea.KeyF3)
	p.say("bo\rBo\r")
	p.press(enter, space, enter, enter)
	p.say("135790\r135790")
	p.saved()
	p.pick("oli")
	p.press(enter, left, enter, enter, space, enter, enter, enter)
	p.see("cannot remove yourself")
	p.sync()
	p.press(esc, esc, esc, tea.KeyF7)
	p.pick("Bo")
	p.say("135790")
	p.see("Swipe a card")
}

func TestTheOwnerMakesAnEnrolmentCodeAndRevokesADesk(t *testing.T) {
	p := inSetUp(t, "Desks")
	p.press(tea.KeyF5)
	p.see("That is this desk")
	p.press(tea.KeyF3, right, enter, enter)
	p.see("west-1", "PC-")
	p.press(tea.KeyF4)
	p.see("Saved as")
	files, _ := filepath.Glob(filepath.Join(p.Dir, "codes", "*"))
	code, err := os.ReadFile(files[0])
	Check(t, err)
	_, err = api.ParseCode(string(code))
	Check(t, err)
	p.press(esc)
	p.see("Not enrolled")
	p.press(down, tea.KeyF5, right, enter)
	p.saved()
	Equal(t, Ask(p.hq, api.GetDesks, api.Nothing{}).Items[1].Revoked, true)
}
