package main

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"time"

	"example.com/punchcard/hq-server/api"
)

// A mishap is something that is done to the chain between two jobs. They happen one at a time.
type mishap struct {
	before int // the number of the next job
	// underLoad lets the jobs go on meanwhile. Otherwise the next one waits for the mishap to end.
	underLoad bool
	happen    func(*faultRun)
}

// A plan is how much of everything a script has.
type plan struct{ operations, kills, restores, clockFaults int }

func newScript(seed uint64, p plan) *script {
	s := &script{
		dice: rand.New(rand.NewPCG(seed, seed)), packs: map[api.CardNumber][]api.PackID{}, openHold: map[api.CardNumber]job{},
	}
	var episodes []func()
	for n := range max(p.restores, p.clockFaults) {
		if n < p.clockFaults {
			episodes = append(episodes, func() { s.upsetClock(n) })
		}
		if n < p.restores {
			episodes = append(episodes, func() { s.loseLedger(n) })
		}
	}
	for n, write := range episodes {
		start := (n + 1) * p.operations / (len(episodes) + 2)
		s.trade(start - len(s.jobs))
		write()
	}
	s.trade(max(p.operations-len(s.jobs), jobsPerMember))
	s.spreadKills(p.kills)
	return s
}

func (s *script) then(happen func(*faultRun)) {
	s.mishaps = append(s.mishaps, mishap{before: len(s.jobs), happen: happen})
}

func (s *script) meanwhile(happen func(*faultRun)) {
	s.mishaps = append(s.mishaps, mishap{before: len(s.jobs), underLoad: true, happen: happen})
}

// awaitLastMishap keeps the next job back until the mishap before it is over.
func (s *script) awaitLastMishap() { s.then(func(*faultRun) {}) }

// spreadKills takes no notice of the other mishaps, so some kills fall in the middle of those.
func (s *script) spreadKills(kills int) {
	for turn := range kills {
		victim := s.dice.Int()
		s.mishaps = append(s.mishaps, mishap{
			before: (turn + 1) * len(s.jobs) / (kills + 1), underLoad: true, happen: func(r *faultRun) { r.kill(turn, victim) },
		})
	}
	slices.SortStableFunc(s.mishaps, func(a, b mishap) int { return cmp.Compare(a.before, b.before) })
}

var clockJumps = []time.Duration{8 * time.Hour, 400 * 24 * time.Hour, -16 * time.Hour, 20 * time.Minute, -40 * 24 * time.Hour}

// upsetClock cuts a desk off and sets its clock. In turn, its computer then stays on,
// restarts once, so that its times can be corrected, or twice, so that some cannot.
func (s *script) upsetClock(turn int) {
	desk := turn % len(deskSkews)
	restarts := turn % 3
	s.then(func(r *faultRun) { r.desks[desk].cutOff() })
	for step := range restarts + 1 {
		jump := clockJumps[(turn+step)%len(clockJumps)]
		s.then(func(r *faultRun) {
			r.desks[desk].setClock(jump)
			r.suffered["clock jump"]++
			if step < restarts {
				r.desks[desk].restartComputer()
				r.suffered["reboot"]++
			}
		})
		s.add(s.newVisit(s.anyMember()), desk)
		s.trade(80)
	}
	s.then(func(r *faultRun) { r.desks[desk].reconnect() })
}

// loseLedger has HQ go back to a backup, by hand and by `punchcard restore` in turn. One
// desk is cut off until HQ has gone on without it.
//
// Chance makes some double charges then, and this makes sure of one. A member who does
// nothing else is served at the late desk, and swipes again at another after the restore.
func (s *script) loseLedger(turn int) {
	late := s.anyDesk()
	other := (late + 1) % len(deskSkews)
	card := s.newMember()
	s.add(job{Kind: packSaleJob, Card: card, Product: smallPack, Watched: true}, other)
	s.then(func(r *faultRun) { r.desks[other].catchUp() })
	s.meanwhile((*faultRun).backUp)
	s.trade(300)
	s.awaitLastMishap()

	swipe := s.newVisit(card)
	swipe.Watched = true
	first := s.add(swipe, late)
	s.trade(300)
	s.then(func(r *faultRun) { r.loseTouchWith(late) })
	s.trade(100)
	s.meanwhile(func(r *faultRun) { r.restore(turn%2 == 0) })
	s.trade(100)
	s.awaitLastMishap()

	s.add(swipe, other)
	s.trade(400)
	s.then(func(r *faultRun) { r.desks[other].catchUp() })
	s.meanwhile(func(r *faultRun) { r.welcomeBack(late, first.Key) })
}
