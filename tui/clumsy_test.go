package tui_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/outbox"
)

var (
	shifts    = flag.Int("shifts", 2, "how many shifts the clumsy cashier works, each with its own seed")
	firstSeed = flag.Int("seed", 1, "the seed of the clumsy cashier's first shift")
)

const membersPerShift = 25

// A shift is a clumsy cashier with a bad reader at a real desk. The test makes up
// every key, so it knows which were meant. After each gesture the outbox must hold
// exactly what was asked for on purpose: nothing more, and nothing less.
type shift struct {
	*person
	dice
	cards   []api.CardNumber
	offline bool
	diary   []string

	meant []charge
	read  []api.Key // the refusals that the cashier read, and then closed
}

type charge struct {
	Kind api.Kind
	Card api.CardNumber
}

func TestOnlyADeliberatePressTakesValueOrHidesARefusal(t *testing.T) {
	t.Parallel()
	for seed := *firstSeed; seed < *firstSeed+*shifts; seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			s := &shift{person: atTheCounter(t), dice: dice{rand.New(rand.NewPCG(uint64(seed), 0))}}
			for i := range membersPerShift {
				s.cards = append(s.cards, api.CardNumber(fmt.Sprint(8800001+i)))
				s.hq.Member(s.cards[i], "ten")
			}
			s.openShop()
			for _, number := range s.cards {
				s.serve(number)
			}
			s.mend()
			s.judge()
			if len(s.meant) == 0 {
				t.Error("the cashier got nothing done, so the shift proves nothing")
			}
			t.Logf("%d gestures, %d charges, %d refusals read", len(s.diary), len(s.meant), len(s.read))
		})
	}
}

// serve begins one piece of work for a member. A mishap may cut it short at any step.
func (s *shift) serve(number api.CardNumber) {
	s.maybeChangeTheLine()
	s.play(s.badSwipe(number))
	if !s.shows(string(number), "Enter Redeem Facial x 1") || s.oneIn(2) {
		s.swipe(string(number) + "\r")
	}
	oneOf(s.dice, s.redeemVisit, s.redeemWithOrder, s.redeemTwice, s.topUp, s.sellPack)(number)
}

func (s *shift) redeemVisit(number api.CardNumber) {
	if s.mishap() {
		return
	}
	s.confirm(enter, charge{api.Redemptions.Kind, number}, "Enter Redeem Facial x 1")
	s.leaveResult(number)
}

func (s *shift) redeemWithOrder(number api.CardNumber) {
	s.keys("\t\t"+oneOf(s.dice, "", "A7"), 150*ms)
	s.redeemVisit(number)
}

// redeemTwice is refused, because another branch has just charged the same service.
func (s *shift) redeemTwice(number api.CardNumber) {
	Do(s.hq, api.Redemptions, Swipe(number, ""))
	s.redeemVisit(number)
}

func (s *shift) topUp(number api.CardNumber) {
	s.play(s.clumsyPress(tea.KeyF5, true))
	if s.mishap() {
		return
	}
	s.keys("200", 150*ms)
	s.play(s.clumsyPress(enter, false))
	if s.mishap() {
		return
	}
	s.confirm(enter, charge{api.TopUps.Kind, number}, "Wallet afterwards: 200.00")
	s.leaveResult(number)
}

func (s *shift) sellPack(number api.CardNumber) {
	s.play(s.clumsyPress(tea.KeyF3, true))
	s.play(s.clumsyPress(enter, true))
	if s.shows("Enter Next") {
		s.play(s.clumsyPress(enter, false))
	}
	if s.mishap() {
		return
	}
	s.confirm(enter, charge{api.Sales.Kind, number}, "Take 1000.00 (Cash)")
	s.leaveResult(number)
}

// confirm is the one press that may charge, and must. The screen has to say whom and for what.
func (s *shift) confirm(key rune, what charge, shown string) {
	if !s.shows(string(what.Card), shown) {
		s.fail("the cashier cannot confirm, for the screen lacks %s or %q", what.Card, shown)
	}
	s.meant = append(s.meant, what)
	s.play(s.clumsyPress(key, true))
}

func (s *shift) leaveResult(number api.CardNumber) {
	if !s.shows("CONFIRMED") && !s.shows("QUEUED") && !s.shows("REFUSED") {
		s.fail("the result went away unread")
	}
	if s.mishap() {
		return
	}
	if !s.shows("REFUSED", "Enter Do not charge") {
		s.play(s.clumsyPress(enter, true))
		return
	}
	operations := s.operations()
	refused := operations[len(operations)-1].Key
	s.read = append(s.read, refused)
	if s.oneIn(3) {
		s.confirm(tea.KeyF3, charge{api.Redemptions.Kind, number}, "Charge it again?")
	} else {
		s.play(s.clumsyPress(oneOf(s.dice, enter, esc), true))
	}
	s.until("the refusal is stored as seen", func() bool {
		entry, _ := s.Outbox.Entry(refused)
		return entry.Review == outbox.ReviewAcknowledged
	})
}

// mishap now and then sends keys of which none is meant, and reports whether it did.
func (s *shift) mishap() bool {
	s.maybeChangeTheLine()
	if !s.oneIn(3) {
		return false
	}
	other := oneOf(s.dice, oneOf(s.dice, s.cards...), "7700123")
	s.play(oneOf(s.dice, s.badSwipe, s.badSwipe, s.typeAhead, s.blindWork)(other))
	// The cashier starts afresh. A swipe leaves any screen without answering it.
	s.swipe(string(card) + "\r")
	return true
}

func (s *shift) maybeChangeTheLine() {
	switch {
	case s.offline && s.oneIn(3):
		s.mend()
	case !s.offline && s.oneIn(12):
		s.cut()
	default:
		return
	}
	s.offline = !s.offline
	s.diary = append(s.diary, fmt.Sprint("offline is now ", s.offline))
}

// play sends a gesture to a screen that has been read. HQ may be slow to answer, and the
// desk may stall: it then does nothing at all, and gets what was sent meanwhile in one heap.
func (s *shift) play(g gesture) {
	s.wait(readingTime)
	answersFrom := oneOf(s.dice, 0, 0, s.millis(0, 1500))
	var stallsAt, stallsUntil time.Duration
	if s.oneIn(3) {
		stallsAt = s.millis(0, int(g.end().Milliseconds()))
		stallsUntil = stallsAt + s.millis(150, 2000)
	}
	s.diary = append(s.diary, fmt.Sprintf("%s (HQ answers from %v; stall from %v to %v)", g.story, answersFrom, stallsAt, stallsUntil))

	var now time.Duration
	for _, next := range g.strokes {
		for now < next.at {
			if now >= stallsAt && now < stallsUntil {
				s.hands.Pass(stallsUntil - now)
				now = stallsUntil
				continue
			}
			step := min(next.at-now, 50*ms)
			if now < stallsAt {
				step = min(step, stallsAt-now)
			}
			s.wait(step)
			now += step
			if now >= answersFrom {
				s.quiet()
			}
		}
		s.send(next.message)
	}
	s.wait(readingTime)
	s.quiet()
	s.judge()
}

func (s *shift) operations() []*outbox.Entry {
	return slices.DeleteFunc(s.Outbox.Entries(), func(entry *outbox.Entry) bool { return entry.Kind == api.Reviews.Kind })
}

func (s *shift) judge() {
	var recorded []charge
	for _, entry := range s.operations() {
		recorded = append(recorded, charge{entry.Kind, entry.Card})
		if entry.Review == outbox.ReviewAcknowledged && !slices.Contains(s.read, entry.Key) {
			s.fail("the refusal for %s is stored as seen, and nobody read it", entry.Card)
		}
	}
	if !slices.Equal(recorded, s.meant) {
		s.fail("the desk recorded\n%v\nand the cashier meant\n%v", recorded, s.meant)
	}
}

func (s *shift) fail(format string, values ...any) {
	lately := s.diary[max(0, len(s.diary)-5):]
	s.hq.Fatalf("%s\nafter:\n%s\n%s", fmt.Sprintf(format, values...), strings.Join(lately, "\n"), s.screen())
}
