package main

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"example.com/punchcard/client"
	"example.com/punchcard/hq-server/api"
	. "example.com/punchcard/hq-server/hqtest"
	"example.com/punchcard/outbox"
)

// entriesBeforeCuts has one number for each cut: how many new entries the outbox accepts before it.
var entriesBeforeCuts = []int{1, 10, 40, 100, 250}

func TestANewOutboxKeepsItsFirstEntryThroughAPowerCut(t *testing.T) {
	withDisk(t, func(disk *disk) {
		desk := newPowerDesk(t, disk)
		desk.start()
		Check(t, desk.tasks.Encode(topUpTask("1")))
		desk.cutAfter(1)
		desk.checkFolder()
	})
}

func TestTheOutboxKeepsItsEnrolmentAndEveryEntryThroughPowerCuts(t *testing.T) {
	withDisk(t, func(disk *disk) {
		desk := newPowerDesk(t, disk)
		c := New(t, SQLite(t), Shanghai) // it reconciles its books when the test ends
		c.Member("1")

		desk.start()
		Check(t, desk.tasks.Encode(outboxTask{Code: c.Code("east")}))
		desk.cutAfter(1)
		Equal(t, desk.enrolment.Branch, "east")
		desk.checkFolder()

		for _, entries := range entriesBeforeCuts {
			desk.start()
			var feeding sync.WaitGroup
			feeding.Go(func() { desk.topUpUntilKilled("1") })
			desk.cutAfter(entries)
			feeding.Wait()
			desk.checkFolder()
		}

		// A cut may fall between HQ's verdict and the desk's saving of it. That entry too must count once.
		delivered := desk.deliverAll()
		card := Ask(c, api.GetCard, api.CardQuery{Number: "1"})
		Equal(t, card.Wallet.Total(), api.Money(delivered)*powerTopUp)
	})
}

func topUpTask(card api.CardNumber) outboxTask {
	topUp := api.TopUp{Who: api.Who{Card: card}, Where: api.Where{Branch: "east"}, Cash: powerTopUp}
	return outboxTask{Card: card, Operation: client.Prepare(api.TopUps, topUp)}
}

// A powerDesk runs an outbox's process on a disk that loses power, and remembers its receipts.
type powerDesk struct {
	machine
	disk   *disk
	folder string

	// These belong to the process that is running.
	process  *os.Process
	tasks    *json.Encoder
	receipts *json.Decoder
	log      *transcript
	kill     func()

	enrolment outbox.Enrolment
	accepted  []client.Operation
}

func newPowerDesk(t *testing.T, disk *disk) *powerDesk {
	folder := filepath.Join(disk.dir, "punchcard", "desk") // the outbox has to make both
	return &powerDesk{machine: newMachine(t, beAnOutbox+"="+folder), disk: disk, folder: folder}
}

func (d *powerDesk) start() {
	command := d.command()
	input, err := command.StdinPipe()
	Check(d, err)
	// The pipe that exec offers is closed when the process is waited for, and the last receipts would go with it.
	output, childsEnd, err := os.Pipe()
	Check(d, err)
	defer childsEnd.Close()
	d.Cleanup(func() { _ = output.Close() })
	d.log = &transcript{}
	command.Stdout = childsEnd
	command.Stderr = d.log
	Check(d, command.Start())
	d.process = command.Process
	d.tasks = json.NewEncoder(input)
	d.receipts = json.NewDecoder(output)
	d.kill = d.killer(command)
}

func (d *powerDesk) topUpUntilKilled(card api.CardNumber) {
	for {
		if err := d.tasks.Encode(topUpTask(card)); err != nil {
			return
		}
	}
}

// cutAfter cuts the power after so many receipts, and brings the disk back.
func (d *powerDesk) cutAfter(receipts int) {
	for range receipts {
		d.takeReceipt()
	}
	d.disk.cutPower(d.process)
	d.kill() // this waits for its end
	for d.receipts.More() {
		d.takeReceipt()
	}
	d.disk.restorePower()
}

func (d *powerDesk) takeReceipt() {
	var receipt outboxReceipt
	if err := d.receipts.Decode(&receipt); err != nil {
		d.kill() // which also waits for the end of its log
		d.Fatalf("the outbox gave no receipt: %v\n%s", err, d.log)
	}
	d.enrolment = receipt.Enrolment
	if receipt.Operation.Key != "" {
		d.accepted = append(d.accepted, receipt.Operation)
	}
}

// checkFolder opens the folder as a desk does when it starts, and requires everything that has a receipt, once.
func (d *powerDesk) checkFolder() {
	box, err := outbox.Open(d.folder, outbox.Options{})
	Check(d, err)
	defer box.Close()
	Equal(d, box.Enrolment(), d.enrolment)
	saved := map[api.Key][]client.Operation{}
	for _, entry := range box.Entries() {
		saved[entry.Key] = append(saved[entry.Key], entry.Operation)
	}
	for _, operation := range d.accepted {
		copies := saved[operation.Key]
		if len(copies) != 1 {
			d.Fatalf("after cut %d the outbox has %s %d times", d.disk.cuts, operation.Key, len(copies))
		}
		Equal(d, copies[0], operation)
	}
	if box.Status().Damaged != "" {
		d.Fatalf("after cut %d the outbox took its file for damaged", d.disk.cuts)
	}
	d.Logf("cut %d: all %d entries so far were kept", d.disk.cuts, len(d.accepted))
}

// deliverAll empties the queue, and returns how many entries there are. A few may
// have been saved just before a cut, too late for a receipt.
func (d *powerDesk) deliverAll() int {
	box, err := outbox.Open(d.folder, outbox.Options{})
	Check(d, err)
	defer box.Close()
	var delivering sync.WaitGroup
	defer delivering.Wait()
	ctx, stop := context.WithCancel(d.Context())
	defer stop()
	delivering.Go(func() { box.Run(ctx) })
	Eventually(d, "the queue is empty", func() bool { return box.Status().Queued == 0 })
	return len(box.Entries())
}
