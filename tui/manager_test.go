package tui_test

import (
	"fmt"
	"regexp"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

func TestTheManagerPagesThroughTheDayAndReversesARow(t *testing.T) {
	p := atTheCounter(t)
	p.hq.Sell(card, p.hq.Product(api.Product{Items: []api.Item{Facials(300)}}))
	for i := range 250 {
		Do(p.hq, api.Redemptions, Swipe(card, api.Order(fmt.Sprint("SO-", i))))
	}
	p.switchToManager()
	p.press(tea.KeyF6)
	p.see("200+ in all", "Order SO-249")
	p.press(tea.KeyF4)
	p.say("complaint")
	p.see("CONFIRMED")
	p.press(enter)
	p.see("REVERSED")
	for range 16 {
		p.press(tea.KeyPgDown)
	}
	p.see("250 in all", "Order SO-89")
	p.press(tab)
	p.see("West", "No redemptions")
	p.press(tea.KeyLeft)
	p.see("2027-01-14")
}

func TestEveryWayToEndAReview(t *testing.T) {
	p := atTheCounter(t)
	Do(p.hq, api.Redemptions, Swipe(card, "SO-1"))
	p.cut()
	p.redeem(card, "QUEUED")
	for _, unknown := range []string{"901", "902", "903", "904"} {
		p.swipe(unknown + "\r")
		p.press(down, enter)
		p.see("QUEUED")
	}
	p.mend()
	p.see("kept for a manager")
	p.press(enter)
	waiting := func() []api.OpenReview { return Ask(p.hq, api.GetReviews, api.ReviewQuery{}).Items }
	p.until("all are reported", func() bool { return len(waiting()) == 5 })
	p.hq.Pass(4 * time.Hour)
	p.switchToManager()
	p.see("Reviews waiting for you: 5")
	p.menu("Reviews")
	endings := map[api.CardNumber]func(){
		card:  func() { p.choose(2) },
		"901": func() { p.choose(1) },
		"902": func() {
			p.choose(2)
			p.swipe("0012345\r")
			p.press(enter)
			p.pick("10 facials")
		},
		"903": func() { p.choose(3); p.say("150\r") },
		"904": func() { p.choose(4); p.say(""); p.see("Type a reason"); p.say("goodwill") },
	}
	for _, review := range waiting() {
		p.until("the list is fresh", func() bool { return regexp.MustCompile(`> .* ` + string(review.Card)).MatchString(p.screen()) })
		p.press(enter)
		endings[review.Card]()
		p.see("CONFIRMED")
		p.press(enter)
	}
	p.see("Nothing is waiting")
	Equal(t, p.hq.Left(card), 7)
}

func TestARefusalThatTheCashierSwipesPastBecomesAReview(t *testing.T) {
	p := atTheCounter(t)
	Do(p.hq, api.Redemptions, Swipe(card, "SO-1"))
	p.redeem(card, "REFUSED")
	p.swipe("0012345\r")
	p.until("it is reported", func() bool { return len(Ask(p.hq, api.GetReviews, api.ReviewQuery{}).Items) == 1 })
}
