package tui_test

import (
	"flag"
	"os"
	"regexp"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/tui/kit"
	"example.com/punchcard/tui/words"
)

var update = flag.Bool("update", false, "rewrite the golden views")

// A tour visits every screen, and keeps what each shows at 80 by 24.
type tour struct {
	*person
	views strings.Builder
}

var (
	random  = regexp.MustCompile(`[0-9a-f]{32}|[0-9a-f]{8}-[0-9a-f]{4}[0-9a-f-]*|CP[0-9A-Z]{16}`)
	padding = regexp.MustCompile(`(?m) +$`)
)

// look waits for a message, and checks that the screen fits at several sizes.
func (t *tour) look(name, awaited string) {
	t.hq.Helper()
	t.answered()
	t.see(string([]rune(awaited)[:min(len([]rune(awaited)), 20)]))
	for _, size := range []tea.WindowSizeMsg{{Width: 200, Height: 60}, {Width: 60, Height: 20}, {Width: 80, Height: 24}} {
		t.send(size)
		lines := strings.Split(t.screen(), "\n")
		Equal(t.hq, len(lines), size.Height)
		for _, line := range lines {
			if kit.Width(line) > size.Width {
				t.hq.Errorf("%s is wider than %d: %q", name, size.Width, line)
			}
		}
	}
	screen := t.screen()
	if cursor := t.View().Cursor; cursor != nil && name != "reader test" {
		Equal(t.hq, strings.Contains(strings.Split(screen, "\n")[cursor.Y], "["), true)
	}
	t.views.WriteString("== " + name + "\n" + padding.ReplaceAllString(random.ReplaceAllString(screen, "KEY"), "") + "\n\n")
}

// peek opens an action of the menu, looks, and goes back.
func (t *tour) peek(id string) {
	t.hq.Helper()
	t.menu(t.T(id))
	t.look(id, "Esc")
	t.press(esc)
	t.answered()
}

func (t *tour) arrive() {
	t.look("enrol", t.T("enrol.title"))
	t.enrol()
	t.look("sign in", t.T("link.online"))
	t.press(enter)
	t.look("PIN", t.T("field.pin"))
	t.say(string(PIN))
	t.look("home", t.T("home.title"))
	t.press(tea.KeyF2)
	t.look("menu", t.T("reader.title"))
	t.press(esc)
	t.menu(t.T("reader.title"))
	t.swipe("%E?;0012345?\r")
	t.look("reader test", "0012345")
	t.press(esc)
	t.menu(t.T("printer.title"))
	t.look("printer", "58 mm")
	t.press(esc)
}

func (t *tour) serve() {
	t.say("zs")
	t.look("matches", t.T("find.title"))
	t.press(enter)
	t.look("member", "10/10")
	t.press(enter)
	t.look("confirmed", t.T("state.confirmed"))
	for i, name := range []string{"receipt", "undo", "change service", "performer"} {
		t.press(tea.KeyF3 + rune(i))
		t.look(name, "Esc")
		t.press(esc)
	}
	t.redeem(card, t.T("state.refused"))
	t.look("repeat", t.T("repeat.question"))
	t.press(enter)
	t.swipe("404\r")
	t.look("unknown card", t.T("code.unknown_card"))
	t.press(tea.KeyF3)
	t.look("new member", t.T("member.how"))
	t.swipe("0012345\r")
	t.press(tea.KeyF3)
	t.look("products", "1000.00")
	t.press(enter)
	t.look("payment", t.T("pay.cash"))
	t.say("900\r")
	t.look("reason", t.T("sell.discount"))
	t.say("生日")
	t.look("approval", t.T("approve.title"))
	t.press(esc)
}

func (t *tour) offlineAndAfter() {
	t.sync()
	t.cut()
	t.swipe("0012345\r")
	t.look("member from the cache", "9/10")
	t.press(enter)
	t.look("repeat offline", t.T("repeat.question"))
	t.swipe("404\r")
	t.look("card never seen", "?")
	t.press(down, enter)
	t.look("queued", t.T("outcome.unconfirmed"))
	t.press(tea.KeyF3)
	t.look("receipt of a queued swipe", t.T("receipt.unconfirmed"))
	t.press(esc)
	t.mend()
	t.until("it is reported", func() bool { return len(Ask(t.hq, api.GetReviews, api.ReviewQuery{}).Items) == 1 })
	t.mend()
	t.look("refused after the member left", t.T("state.refused"))
	t.press(enter, tea.KeyF5)
	t.look("outbox", t.T("outbox.send"))
	t.press(esc)
	t.switchToManager()
	t.look("manager's home", t.T("review.waiting", "N", 1))
	t.press(tea.KeyF6)
	t.see(t.T("totals.title"))
	t.look("day", "100.00")
	t.press(esc)
	t.menu(t.T("review.title"))
	t.look("reviews", "404")
	t.press(enter)
	t.look("review", t.T("review.later"))
	t.choose(2)
	t.look("another pack", t.T("review.other_pack"))
	t.press(esc)
	t.see("404")
	t.press(enter)
	t.choose(3)
	t.look("other payment", t.T("field.amount"))
	Do(t.hq, api.Revocations, api.NamedToken{Name: "east-1"})
	t.look("revoked", t.T("enrol.title"))
}

func (t *tour) compare(path string) {
	if *update {
		Check(t.hq, os.WriteFile(path, []byte(t.views.String()), 0o644))
	}
	golden, err := os.ReadFile(path)
	Check(t.hq, err)
	Equal(t.hq, t.views.String(), strings.ReplaceAll(string(golden), "\r", ""))
}

func TestEveryScreenInBothLanguages(t *testing.T) {
	t.Parallel()
	tours := map[string][]func(*tour){
		"views":  {(*tour).arrive, (*tour).serve, (*tour).offlineAndAfter},
		"shop":   {(*tour).till, (*tour).rewards, (*tour).paymentInDoubt},
		"member": {(*tour).packs, (*tour).cards},
		"owner":  {(*tour).setUp},
		"day":    {(*tour).day, (*tour).reports},
	}
	for name, legs := range tours {
		for _, language := range []words.Language{words.English, words.Chinese} {
			t.Run(name+"/"+string(language), func(t *testing.T) {
				t.Parallel()
				visit := &tour{person: newDesk(t, language)}
				for _, leg := range legs {
					leg(visit)
				}
				visit.compare("testdata/" + name + "." + string(language) + ".txt")
			})
		}
	}
}
