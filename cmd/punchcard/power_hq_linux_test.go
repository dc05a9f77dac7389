package main

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
)

const powerCallers = 8

// verdictsBeforeCuts has one number for each cut: how many new verdicts HQ gives before it.
var verdictsBeforeCuts = []int64{1, 40, 200, 600}

func TestHQOnSQLiteKeepsEveryVerdictThroughPowerCuts(t *testing.T) {
	withDisk(t, func(disk *disk) {
		database := filepath.Join(disk.dir, "hq.db")
		r := newPowerRun(t, disk, database, nil)
		r.cutAfterVerdicts()
		r.cutDuringCheckpoint(database)
		r.cutAfterCheckpoint(database)
	})
}

func TestHQOnPostgresKeepsEveryVerdictThroughPowerCuts(t *testing.T) {
	withDisk(t, func(disk *disk) {
		postgres := OwnPostgresIn(t, disk.dir)
		disk.sync() // initdb was told not to
		r := newPowerRun(t, disk, postgres.URL(), postgres)
		r.cutAfterVerdicts()
	})
}

func sizeOf(t testing.TB, path string) int64 {
	file, err := os.Stat(path)
	Check(t, err)
	return file.Size()
}

// logHeaderOf reads the header of SQLite's write-ahead log, which changes only when the log starts again.
func logHeaderOf(t testing.TB, database string) (header [32]byte) {
	log, err := os.Open(database + "-wal")
	Check(t, err)
	defer log.Close()
	_, err = log.ReadAt(header[:], 0)
	Check(t, err)
	return header
}

// A powerRun is an HQ process whose ledger is on a disk that loses power, and its callers.
type powerRun struct {
	*deployment
	disk     *disk
	postgres *Cluster // nil on SQLite
	callers  []*powerCaller
	verdicts atomic.Int64 // how many the callers have been given under load
}

func newPowerRun(t *testing.T, disk *disk, database string, postgres *Cluster) *powerRun {
	r := &powerRun{deployment: deploy(t, database, 1), disk: disk, postgres: postgres}
	Do(r.Chain, api.Services, api.Service{Code: "facial", Name: "Facial", Price: 150_00})
	Do(r.Chain, api.Products, api.Product{Code: "ten", Name: "10 facials", Price: 1000_00, Items: []api.Item{Facials(10)}})
	for n := range powerCallers {
		card := api.CardNumber(fmt.Sprint(8_000_000 + n))
		r.Member(card)
		r.callers = append(r.callers, &powerCaller{hq: r.servers[0].client(r.Chain), card: card})
	}
	return r
}

func (r *powerRun) cutAfterVerdicts() {
	for _, more := range verdictsBeforeCuts {
		enough := r.verdicts.Load() + more
		r.cutWhen("HQ has given enough verdicts", func() bool { return r.verdicts.Load() >= enough })
	}
}

// cutDuringCheckpoint watches SQLite's main file, which only a checkpoint makes grow.
func (r *powerRun) cutDuringCheckpoint(database string) {
	firstSize := sizeOf(r, database)
	r.cutWhen("a checkpoint has begun", func() bool { return sizeOf(r, database) > firstSize })
}

// cutAfterCheckpoint waits until SQLite's log is being written over, when the older verdicts are
// only where the checkpoint put them. Each start of HQ makes a new log, so the header is read afresh.
func (r *powerRun) cutAfterCheckpoint(database string) {
	const verdictsInNewLog = 100
	firstHeader := logHeaderOf(r, database)
	verdictsInOldLog := r.verdicts.Load()
	r.cutWhen("the log has started again", func() bool {
		if logHeaderOf(r, database) == firstHeader {
			verdictsInOldLog = r.verdicts.Load()
		}
		return r.verdicts.Load() >= verdictsInOldLog+verdictsInNewLog
	})
}

// cutWhen sets the callers to work, cuts the power when the moment comes, and checks what is left after a restart.
func (r *powerRun) cutWhen(moment string, hasCome func() bool) {
	var working sync.WaitGroup
	for _, caller := range r.callers {
		working.Go(func() {
			for {
				if err := caller.send(r.Context()); err != nil {
					return // the power has gone
				}
				r.verdicts.Add(1)
			}
		})
	}
	Eventually(r, moment, hasCome)
	r.blackOut()
	working.Wait()
	r.restart()
	r.checkVerdicts()
	r.checkBalances()
	r.Logf("cut %d: all %d verdicts so far were kept", r.disk.cuts, r.verdicts.Load())
}

func (r *powerRun) blackOut() {
	hq := r.servers[0]
	cutPower := func() { r.disk.cutPower(hq.Process) }
	if r.postgres == nil {
		cutPower()
	} else {
		Check(r, r.postgres.KillAfter(cutPower))
	}
	hq.kill() // this waits for its end
}

func (r *powerRun) restart() {
	r.disk.restorePower()
	if r.postgres != nil {
		Check(r, r.postgres.Start())
	}
	r.servers[0] = r.office.startHQ(r.ports[0])
}

func (r *powerRun) checkVerdicts() {
	var replays errgroup.Group
	for _, caller := range r.callers {
		replays.Go(func() error { return caller.replay(r.Context()) })
	}
	if err := replays.Wait(); err != nil {
		r.Fatalf("after cut %d: %v", r.disk.cuts, err)
	}
}

func (r *powerRun) checkBalances() {
	for _, caller := range r.callers {
		// The operation that the cut interrupted may or may not have been saved. Sending it again removes the doubt.
		Check(r, caller.send(r.Context()))
		Check(r, caller.checkRefusals())
		card := Ask(r.Chain, api.GetCard, api.CardQuery{Number: caller.card})
		Equal(r, card.Wallet.Total(), caller.money)
		Equal(r, r.Left(caller.card), caller.visits)
	}
	books := Ask(r.Chain, api.GetReconciliation, api.Nothing{})
	if len(books.Differences) > 0 {
		r.Fatalf("after cut %d the books do not reconcile: %+v", r.disk.cuts, books.Differences)
	}
}
